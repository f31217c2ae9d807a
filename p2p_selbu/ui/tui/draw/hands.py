"""Your own hand as cards, the bids to choose among, and everybody's hands in a replay."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from p2p_selbu.game.cards import Card
from p2p_selbu.game.events import Seat
from p2p_selbu.game.trick import Trump, is_doske, is_trump
from p2p_selbu.game.view import Move
from p2p_selbu.ui.terminal.width import first_fitting, width
from p2p_selbu.ui.texts import Texts
from p2p_selbu.ui.tui.draw import cards
from p2p_selbu.ui.tui.draw import ink as inks
from p2p_selbu.ui.tui.draw.canvas import Box, Canvas
from p2p_selbu.ui.tui.scene import Scene


@dataclass(frozen=True, slots=True)
class Choice:
    """The moves on offer, the one that is selected, and what the mouse does with them."""

    legal: tuple[Move, ...]  # empty when nothing is asked
    cursor: Move | None
    point: Callable[[Move], None]
    choose: Callable[[Move], None]


def own(canvas: Canvas, box: Box, hand: Sequence[Card], trump: Trump, choice: Choice, texts: Texts) -> None:
    """While a card is asked for, those that may be played rise a row and get a number."""
    height = box.h - 1
    w = cards.card_width(height)
    asked = any(isinstance(move, Card) for move in choice.legal)
    x = box.centred(len(hand) * (w + 1) - 1, height).x
    for place, card in enumerate(hand):
        column = Box(x + place * (w + 1), box.y, w, box.h)
        barred, pointed = asked and card not in choice.legal, asked and card == choice.cursor
        look: cards.Look = "dimmed" if barred else "lit" if pointed else "plain"
        cards.card(
            canvas,
            Box(column.x, box.y + (card not in choice.legal), w, height),
            card,
            look,
            _mark(card, trump),
        )
        canvas.spot(column, partial(choice.choose, card), partial(choice.point, card))
        if pointed and barred:
            canvas.centre(column.row(0), ("✗", inks.BAD))
        elif pointed:
            canvas.centre(column.row(height), (f"▲ {(place + 1) % 10} ▲", inks.GOLD))
        elif asked and not barred:
            canvas.centre(column.row(height), (str((place + 1) % 10), inks.QUIET))
    _legend(canvas, Box(box.x + 1, box.bottom - 2, x - box.x - 3, 2), hand, trump, texts)


def face_down(canvas: Canvas, box: Box, count: int, share: float) -> None:
    """The coming hand, which fills as the shuffle goes on."""
    w = cards.card_width(box.h - 1)
    x = box.centred(count * (w + 1) - 1, 1).x
    for place in range(round(count * share)):
        cards.back(canvas, Box(x + place * (w + 1), box.y + 1, w, box.h - 1), "")


def bids(canvas: Canvas, box: Box, questions: Sequence[str], choice: Choice) -> None:
    """The first wording of the question that fits, and a button for each bid."""
    labels = [f"[{bid}]" if bid == choice.cursor else f" {bid} " for bid in choice.legal]
    span = sum(len(label) + 1 for label in labels)
    question = next((text + " " for text in questions if width(text) + 1 + span <= box.w), "")
    x = canvas.write(box.centred(width(question) + span, 1).x, box.y, question, inks.GOLD)
    for bid, label in zip(choice.legal, labels, strict=True):
        canvas.write(x + 1, box.y, label, inks.CHOSEN if bid == choice.cursor else inks.BUTTON)
        canvas.spot(Box(x + 1, box.y, len(label)), partial(choice.choose, bid), partial(choice.point, bid))
        x += len(label) + 1


def all_open(canvas: Canvas, box: Box, held: Mapping[Seat, Sequence[Card]], scene: Scene) -> None:
    """`held` has the hands as dealt. A played card leaves a gap, so that the rest lie still."""
    round_ = scene.round
    if round_ is None or not held:
        return
    played = {
        play.card for plays in (*(trick.plays for trick in round_.taken), round_.trick) for play in plays
    }
    columns = 1 if len(held) <= box.h else 2
    rows = -(-len(held) // columns)
    column = box.w // columns
    step = 4 if 4 * round_.cards + 6 <= column else 3
    longest = max(width(scene.game.players[seat]) for seat in held) + 3
    names = max(0, min(longest, column - step * round_.cards - 1))
    pitch = 2 if 2 * rows - 1 <= box.h else 1
    top = box.y + (box.h - pitch * rows + pitch - 1) // 2
    for place, seat in enumerate(sorted(held)):
        x = box.x + column * (place // rows) + (column - names - step * round_.cards) // 2
        y = top + pitch * (place % rows)
        to_move = seat in scene.owing and bool(round_.bids)
        name = ("▸ " if to_move else "  ") + scene.game.players[seat]
        canvas.left(Box(x, y, names - 1), (name, inks.GOLD if to_move else inks.TEXT))
        for offset, card in enumerate(held[seat]):
            text, ink = (" · ", inks.FAINT) if card in played else cards.on_dark(card, round_.trump)
            canvas.write(x + names + step * offset, y, text, ink)


def _mark(card: Card, trump: Trump) -> str:
    return cards.TRUMP_MARK if is_trump(card, trump) else cards.DOSKE_MARK if is_doske(card, trump) else ""


def _legend(canvas: Canvas, box: Box, hand: Sequence[Card], trump: Trump, texts: Texts) -> None:
    names = {cards.TRUMP_MARK: [texts("tui.trump").lower()], cards.DOSKE_MARK: ["døske-kort", "døske"]}
    marks = [mark for mark in names if any(_mark(card, trump) == mark for card in hand)]
    if marks and box.w >= 7:
        words = [first_fitting(box.w - 2, *names[mark]) for mark in marks]
        place = Box(box.right - max(map(width, words)) - 2, box.bottom - len(marks), box.w, len(marks))
        canvas.lines(
            place,
            ([(mark + " ", inks.GOLD), (word, inks.QUIET)] for mark, word in zip(marks, words, strict=True)),
        )
