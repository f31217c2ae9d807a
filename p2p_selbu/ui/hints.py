"""Puts the coach's hint into words, for the plain and the full screen."""

from p2p_selbu.client.notices import Hint
from p2p_selbu.game.cards import Card
from p2p_selbu.ui.texts import Texts


def lines(hint: Hint, texts: Texts, move: str | None = None) -> list[str]:
    """Give the advised move with its chance, and then the reason. `move` is the screen's wording of it."""
    key = "hint.card" if isinstance(hint.move, Card) else "hint.bid"
    advice = texts(key, move=move or hint.move, percent=round(100 * hint.chance))
    return [advice, texts(hint.reason, **dict(hint.facts))] if hint.reason else [advice]
