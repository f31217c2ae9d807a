"""Paints the end screen: the winner, the differences, the margin, the titles, and who pays whom."""

from collections.abc import Sequence

from p2p_selbu.client.notices import Evening
from p2p_selbu.client.scene import Scene
from p2p_selbu.game.events import Result, Seat
from p2p_selbu.game.standings import ranking
from p2p_selbu.game.state import Game
from p2p_selbu.ui import captions
from p2p_selbu.ui.reports import settlement
from p2p_selbu.ui.terminal.width import pad, width, wrap
from p2p_selbu.ui.texts import Texts
from p2p_selbu.ui.tui.draw import bars, cards, inks
from p2p_selbu.ui.tui.draw.canvas import Box, Canvas, Line, Span, line_width, paragraph
from p2p_selbu.ui.tui.draw.chart import chart
from p2p_selbu.ui.tui.draw.inks import Ink
from p2p_selbu.ui.tui.draw.lobby import run_together, running_score
from p2p_selbu.ui.tui.draw.scores import place_label

_WIDEST = 78


def end_screen(canvas: Canvas, scene: Scene, notes: Sequence[Span], texts: Texts) -> None:
    """Paint the end screen, with `notes` below the table of results.

    What room is left goes to the winner's total, then to the chart.
    """
    game, result = scene.game, scene.game.result
    assert result is not None
    title = captions.end_title(game, texts)
    bars.top(canvas, right=[(title, inks.TEXT)])
    room = canvas.box.centred(min(canvas.box.w - 2, _WIDEST), canvas.box.h - 2)
    heads = wrap(_headline(game, result, scene.seat, texts), room.w - 4)[:2]
    rows = _differences(game, result, room.w, texts)
    below = [(line, ink) for text, ink in notes for line in wrap(text, room.w)]
    if evening := scene.state.evening:
        below[:0] = _payments(evening, room.w, room.h - len(heads) - 2 - len(rows) - len(below), texts)

    spare = room.h - len(heads) - 2 - len(rows) - len(below)
    titles = [
        (line, inks.QUIET) for text in captions.titles_explained(game, texts) for line in wrap(text, room.w)
    ]
    if len(titles) <= spare:
        below[:0], spare = titles, spare - len(titles)
    gap = int(spare >= 2)
    figure = 4 if result.complete and spare >= 6 else 0
    spare -= 2 * gap + figure
    graph = min(spare - 3, 22) if game.sheet and spare - 3 >= max(12, len(game.players) + 4) else 0
    banner = Box(room.x, room.y + max(spare - graph - bool(graph), 0) // 2, room.w, len(heads) + figure + 2)

    canvas.fill(banner, inks.TEXT.on(inks.FELT))
    canvas.frame(banner, inks.CHALK)
    for offset, line in enumerate(heads, 1):
        canvas.centre(banner.row(offset), (line, inks.STRONG))
    if figure:
        best = str(result.totals[result.winners[0]])
        cards.number(canvas, Box(banner.x, banner.bottom - 4, banner.w, 3), best, inks.GOLD)
    table = Box(room.x, banner.bottom + gap, room.w, len(rows))
    canvas.lines(table.centred(min(room.w, max(map(line_width, rows))), table.h), rows)
    y = table.bottom + gap
    for offset, span in enumerate(below):
        canvas.centre(Box(room.x, y + offset, room.w), span)
    if graph:
        inner = canvas.panel(Box(room.x, y + len(below) + 1, room.w, graph), texts("draw.title.chart"))
        chart(canvas, inner, game, ranking(game)[0].seat)


def _payments(evening: Evening, room: int, rows: int, texts: Texts) -> list[Span]:
    """Say who pays whom, in at most `rows` lines.

    The notes give way to a mark first, then the running score goes, and then the payments that do not fit.
    """

    def spans(lines: Sequence[str], ink: Ink) -> list[Span]:
        return [(line, ink) for text in lines for line in wrap(text, room)]

    hint = spans(settlement.hint_lines(evening, texts), inks.QUIET)
    noted = spans(settlement.note_lines(evening, texts), inks.BAD)
    mark = spans(settlement.mark_lines(evening, texts), inks.BAD)
    score = [
        (line, inks.BAD if evening.missing else inks.TEXT) for line in running_score(evening, room, texts)
    ]
    paid = [(line, inks.GOLD) for line in run_together(settlement.payment_lines(evening, texts), room, "  ")]
    # With no running score, something else must say that the sum is only ours, or that there is none.
    short = spans(
        [texts("settle.missing-short")] * bool(evening.missing) or [texts("settle.own")] * evening.is_own,
        inks.BAD,
    )
    fitting = paid[: max(rows - 1 - len(mark) - len(short), 0)]
    cut = [*short, *fitting, (texts("draw.end.payments"), inks.TEXT), *mark]
    ways = score + paid + noted + hint, score + paid + noted, score + paid + mark, short + paid + mark, cut
    return next((each for each in (*ways, mark or short) if len(each) <= rows), [])


def evening_page(evening: Evening, texts: Texts, room: int) -> list[Line]:
    lines: list[Line] = []
    for part, ink in (
        (running_score(evening, room, texts), inks.TEXT),
        (settlement.payment_lines(evening, texts), inks.GOLD),
        (settlement.note_lines(evening, texts), inks.BAD),
        (settlement.hint_lines(evening, texts), inks.QUIET),
    ):
        lines += [line for text in part for line in paragraph(text, room, ink)] + [()] * bool(part)
    return lines[:-1]


def _headline(game: Game, result: Result, own: Seat | None, texts: Texts) -> str:
    winners = captions.winners(game, own, texts)
    return f"★ {winners} ★" if result.complete else winners


def _differences(game: Game, result: Result, room: int, texts: Texts) -> list[Line]:
    heads = [texts(f"draw.end.{name}") for name in ("total", "difference", "made")]
    sizes = [max(len(head), 6) + 2 for head in heads]
    notes = [captions.end_note(game, seat, texts) for seat in range(len(game.players))]
    margin_note = texts("draw.end.margin.note")
    spare = room - sum(sizes) - max(map(width, [*notes, margin_note])) - 6
    names = min(max(8, *map(width, game.players)), max(10, spare))

    def row(place: str, name: str, figures: Sequence[object], ink: Ink, note: str = "") -> Line:
        numbers = "".join(str(figure).rjust(size) for figure, size in zip(figures, sizes, strict=True))
        return [(f"{place:>3} {pad(name, names)}{numbers}  ", ink), (note, inks.CHALK)]

    lines = [row("", "", heads, inks.QUIET)]
    for place, seat in ranking(game):
        difference, ink = result.differences[seat], inks.GOLD if seat in result.winners else inks.TEXT
        made = f"{game.bids_made(seat)}/{game.rounds_scored(seat)}"
        figures = result.totals[seat], "–" if difference is None else difference, made
        lines.append(row(place_label(place), game.players[seat], figures, ink, notes[seat]))
    if result.complete:
        lines.append(row("", texts("draw.end.margin"), ("", result.margin, ""), inks.STRONG, margin_note))
    return lines
