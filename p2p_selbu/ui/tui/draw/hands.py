"""Paints your own hand as cards, the bids to choose among, and everybody's hands in a replay."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from p2p_selbu.client.scene import Scene
from p2p_selbu.game.cards import Card
from p2p_selbu.game.events import Seat
from p2p_selbu.game.trick import Trump
from p2p_selbu.game.view import Move
from p2p_selbu.ui.terminal.width import width, wrap
from p2p_selbu.ui.texts import Texts
from p2p_selbu.ui.tui.draw import cards, inks, marks
from p2p_selbu.ui.tui.draw.canvas import Box, Canvas, line_width


@dataclass(frozen=True, slots=True)
class OfferedMoves:
    """The moves on offer, the one that is selected, and what a click on one does."""

    legal: tuple[Move, ...]  # empty when nothing is asked
    cursor: Move | None
    choose: Callable[[Move], None]


def own(canvas: Canvas, box: Box, scene: Scene, choice: OfferedMoves, texts: Texts) -> None:
    """Paint the viewer's own hand, with the selected card a row higher.

    While a card is asked for, those that may not be played are dimmed.
    """
    round_, hand = scene.round, scene.view.hand
    if round_ is None:
        return
    if round_.is_forehead and not round_.bids:
        for offset, line in enumerate(wrap(texts("draw.forehead.own"), box.w - 2), box.h // 2 - 1):
            canvas.centre(box.row(offset), (line, inks.TEXT))
    mark = marks.trump_mark if scene.state.is_tutorial else marks.hand_mark  # it does not teach døske-kort
    asked = any(isinstance(move, Card) for move in choice.legal)
    columns = _columns(box, len(hand), outlined=not canvas.colour)
    for card, column in zip(hand, columns, strict=True):
        barred, selected = asked and card not in choice.legal, asked and card == choice.cursor
        look: cards.Look = "dimmed" if barred else "lit" if selected else "plain"
        face = Box(column.x, box.y + (look != "lit"), column.w, box.h - 1)
        cards.card(canvas, face, card, look, mark(card, round_.trump))
        canvas.spot(column, partial(choice.choose, card))
        if selected and barred:
            canvas.centre(column.row(0), ("✗", inks.BAD))
        elif selected:
            canvas.centre(column.row(face.h), (marks.SELECTED * 3, inks.GOLD))
    if hand:
        held = {mark(card, round_.trump) for card in hand}
        _legend(canvas, Box(box.x + 1, box.y, columns[0].x - box.x - 3, box.h), held, round_.trump, texts)


def face_down(canvas: Canvas, box: Box, count: int, share: float) -> None:
    """Paint the coming hand face down, with more cards as the shuffle goes on."""
    for column in _columns(box, count, outlined=True)[: round(count * share)]:
        cards.back(canvas, Box(column.x, box.y + 1, column.w, box.h - 1), "")


def bids(
    canvas: Canvas, box: Box, questions: Sequence[str], choice: OfferedMoves, hooked: int | None
) -> None:
    """Paint the first wording of the question that fits, and a button for each bid.

    The bid that the hook forbids is crossed out.
    """
    numbers = sorted(bid for bid in (*choice.legal, hooked) if isinstance(bid, int))
    buttons = [
        (f"✗{bid} ", inks.BAD) if bid == hooked
        else (f"[{bid}]", inks.CHOSEN) if bid == choice.cursor
        else (f" {bid} ", inks.BUTTON)
        for bid in numbers
    ]  # fmt: skip
    gap = int(line_width(buttons) + len(buttons) <= box.w)
    span = line_width(buttons) + gap * len(buttons)
    question = next((text + " " for text in questions if width(text) + 1 + span <= box.w), "")
    x = canvas.write(box.centred(width(question) + span, 1).x, box.y, question, inks.GOLD)
    for bid, (label, ink) in zip(numbers, buttons, strict=True):
        canvas.spot(Box(x + gap, box.y, len(label)), partial(choice.choose, bid))
        x = canvas.write(x + gap, box.y, label, ink)


def all_open(canvas: Canvas, box: Box, held: Mapping[Seat, Sequence[Card]], scene: Scene) -> None:
    """Paint every seat's hand face up, for a replay.

    `held` has the hands as dealt. A played card leaves a gap, so that the rest lie still.
    """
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
        to_move = scene.has_turn(seat)
        name = (f"{marks.TURN} " if to_move else "  ") + scene.game.players[seat]
        canvas.left(Box(x, y, names - 1), (name, inks.GOLD if to_move else inks.TEXT))
        for offset, card in enumerate(held[seat]):
            text, ink = (" · ", inks.FAINT) if card in played else cards.on_dark(card, round_.trump)
            canvas.write(x + names + step * offset, y, text, ink)


def _columns(box: Box, count: int, *, outlined: bool) -> list[Box]:
    """Work out a box for each card. Many cards get narrower, and those that need an outline overlap."""
    step = min(cards.card_width(box.h - 1) + 1, box.w // max(count, 1))
    w = max(step - 1, 5) if outlined else step - 1
    x = box.centred((count - 1) * step + w, 1).x
    return [Box(x + place * step, box.y, w, box.h) for place in range(count)]


def _legend(canvas: Canvas, box: Box, held: set[str], trump: Trump, texts: Texts) -> None:
    """Paint what the marks in the hand mean, if there is room beside it."""
    names = marks.trump_names(trump, texts) | {marks.DOSKE: "døske-kort" if box.w >= 12 else "døske"}
    size = max(map(len, held))
    lines = [[(f"{mark:>{size}} ", inks.GOLD), (names[mark], inks.QUIET)] for mark in names if mark in held]
    w = max(map(line_width, lines), default=0)
    if w <= box.w:
        canvas.lines(Box(box.right - w, box.bottom - len(lines), w, len(lines)), lines)
