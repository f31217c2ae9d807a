"""Shows the table code: five cards that the players compare aloud, with the long code beside it."""

from collections.abc import Sequence

from p2p_selbu.client.state import ClientState
from p2p_selbu.game.cards import Card
from p2p_selbu.ui.texts import Texts
from p2p_selbu.ui.tui.draw import cards, inks
from p2p_selbu.ui.tui.draw.canvas import Box, Canvas, Line, Span, paragraph


def chips(code: Sequence[Card]) -> list[Span]:
    return [span for card in code for span in ((" ", inks.TEXT), cards.chip(card))][1:]


def alone(canvas: Canvas, box: Box, code: Sequence[Card], texts: Texts) -> None:
    """Paint the code by itself, with a sentence on why it is there."""
    why = paragraph(texts("draw.code.why"), min(box.w - 4, 60))
    page = [[(texts("draw.code.read"), inks.GOLD)], (), chips(code), (), *why]
    for offset, line in enumerate(page, (box.h - len(page)) // 2):
        canvas.centre(box.row(offset), *line)


def lines(state: ClientState, texts: Texts, room: int) -> list[Line]:
    """Make the page that shows both codes.

    The five cards come when the game starts, for those who start it.
    """
    if state.has_only_long_code:
        return [*paragraph(texts("draw.long-code.only"), room), [(state.fingerprint or "", inks.TEXT)]]
    return [
        *([chips(state.table_code), ()] if state.table_code else []),
        *paragraph(texts("draw.code.about" if state.table_code else "draw.code.later"), room),
        (),
        *paragraph(texts("draw.long-code.about"), room, inks.QUIET),
        [(state.fingerprint or "", inks.TEXT)],
    ]
