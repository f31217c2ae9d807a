"""The end screen: the winner, the differences, the margin and the titles."""

from collections.abc import Sequence

from p2p_selbu.game.state import Game
from p2p_selbu.ui.texts import Texts
from p2p_selbu.ui.tui.draw import bars, cards
from p2p_selbu.ui.tui.draw import ink as inks
from p2p_selbu.ui.tui.draw.canvas import Box, Canvas, Line, Span
from p2p_selbu.ui.tui.draw.cells import fit, pad, width, wrap
from p2p_selbu.ui.tui.draw.chart import chart
from p2p_selbu.ui.tui.draw.ink import Ink
from p2p_selbu.ui.tui.draw.scores import ranking
from p2p_selbu.ui.tui.scene import Scene


def end_screen(canvas: Canvas, scene: Scene, notes: Sequence[Span], texts: Texts) -> None:
    game, room = scene.game, canvas.box.inset(0, 1)
    bars.top(canvas, right=[(texts("tui.end.title", count=len(game.sheet)), inks.TEXT)])
    used = _result(canvas, room, game, notes, texts) + 1
    rows = min(room.h - used, 24)
    if game.sheet and rows >= max(12, len(game.players) + 4):
        box = Box(room.x, room.y + used, room.w, rows).centred(min(room.w, 80), rows)
        chart(canvas, canvas.panel(box, texts("tui.title.chart")), game, ranking(game)[0][1])


def _result(canvas: Canvas, box: Box, game: Game, notes: Sequence[Span], texts: Texts) -> int:
    """The winner, the table of differences, and `notes` below. Returns the rows that it took."""
    result = game.result
    assert result is not None
    room = min(box.w - 4, 76)
    if result.complete:
        names = texts.listed(game.players[seat] for seat in result.winners)
        headline = "★ " + texts("tui.end.wins", count=len(result.winners), names=names) + " ★"
    else:
        headline = texts("describe.end.incomplete")
    heads = wrap(headline, room)[:2]
    rows = _differences(game, room, texts)
    below: list[Line] = [[(line, ink)] for text, ink in notes for line in wrap(text, room)]
    spare = box.h - len(heads) - len(rows) - len(below) - 4
    big = 3 if result.complete and spare >= 3 else 0
    banner = Box(box.x + (box.w - room - 4) // 2, box.y + (spare > 3), room + 4, len(heads) + big + 2)
    canvas.fill(banner, inks.TEXT.on(inks.FELT))
    canvas.frame(banner, inks.CHALK)
    for offset, line in enumerate(heads, 1):
        canvas.centre(banner.row(offset), (line, inks.STRONG))
    if big:
        figure = Box(banner.x, banner.bottom - 4, banner.w, 3)
        cards.number(canvas, figure, str(result.totals[result.winners[0]]), inks.GOLD)
    gap: list[Line] = [()] * (spare >= 0)
    lines = [*gap, *rows, *gap, *below]
    canvas.lines(Box(banner.x + 2, banner.bottom, room, box.bottom - banner.bottom), lines)
    return banner.bottom + len(lines) - box.y


def _differences(game: Game, room: int, texts: Texts) -> list[Line]:
    result = game.result
    assert result is not None
    heads = [texts(f"tui.end.{name}") for name in ("total", "difference", "made")]
    sizes = [max(len(head), 6) + 2 for head in heads]
    names = min(max(12, *map(width, game.players)), room - sum(sizes) - 20)

    def row(place: str, name: str, figures: Sequence[object], note: str, ink: Ink) -> Line:
        numbers = "".join(str(figure).rjust(size) for figure, size in zip(figures, sizes, strict=True))
        return [
            (f"{place:>3} {pad(name, names)}{numbers}  ", ink),
            (note, ink if ink == inks.GOLD else inks.QUIET),
        ]

    lines = [row("", "", heads, "", inks.QUIET)]
    for place, seat in ranking(game):
        out, difference, won = game.why_out(seat), result.differences[seat], seat in result.winners
        words = [texts("tui.end.winner")] * won + ([texts(f"describe.end.{out.why}")] if out else [])
        words += [texts(f"tui.call.{title.term}") for title in game.titles if title.seat == seat]
        played = sum(score.bids[seat] is not None for score in game.sheet)
        figures = (
            result.totals[seat],
            "–" if difference is None else difference,
            f"{game.bids_made(seat)}/{played}",
        )
        lines.append(
            row(place, game.players[seat], figures, " ".join(words), inks.GOLD if won else inks.TEXT)
        )
    if result.complete:
        lines.append(row("", fit(texts("tui.end.margin"), names), ("", result.margin, ""), "", inks.STRONG))
    return lines
