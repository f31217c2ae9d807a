"""The marks on the table, and what each of them means."""

from p2p_selbu.game.cards import Card
from p2p_selbu.game.trick import Trump, is_doske
from p2p_selbu.ui.texts import Texts

TRUMP = "★"
OVERTRUMF = "★★"
DOSKE = "~"
SELECTED = "▲"
TURN = "▸"
DANGER = "!"


def trump_mark(card: Card, trump: Trump) -> str:
    """Give a card's mark: one star for a trump, two for an overtrumf, and else none."""
    return {each.suit: mark for each, mark in zip(trump, (TRUMP, OVERTRUMF), strict=False)}.get(card.suit, "")


def hand_mark(card: Card, trump: Trump) -> str:
    return DOSKE if is_doske(card, trump) else trump_mark(card, trump)


def trump_names(trump: Trump, texts: Texts) -> dict[str, str]:
    """Map each of the round's trump marks to its name."""
    return (
        {TRUMP: "undertrumf", OVERTRUMF: "overtrumf"} if trump[1:] else {TRUMP: texts("draw.trump").lower()}
    )


def explained(texts: Texts) -> list[tuple[str, str]]:
    """List each mark with a sentence that explains it, for the help page."""
    marks = {
        "dealer": texts("draw.dealer-button"),
        "turn": TURN,
        "selected": SELECTED * 3,
        "led": texts("draw.led"),
        "holding": "› ‹",
        "standing": "✓ ✗",
        "trump": f"{TRUMP} {OVERTRUMF}",
        "doske": DOSKE,
        "danger": DANGER,
        "held": texts("draw.seat.held"),
        "charged": texts("draw.seat.charged"),
    }
    return [(mark, texts(f"draw.mark.{name}")) for name, mark in marks.items()]
