"""Paints the chart of how far each player was behind the leader, round by round.

One line is heavy, so that it can be followed without colour. Where lines meet, the cell gets
the piece that joins them all, so that none is broken.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from p2p_selbu.game.events import Seat
from p2p_selbu.game.state import Game
from p2p_selbu.ui.terminal.width import width
from p2p_selbu.ui.tui.draw import inks
from p2p_selbu.ui.tui.draw.canvas import Box, Canvas
from p2p_selbu.ui.tui.draw.inks import Ink

Cell = tuple[int, int]

# A piece reaches each side of its cell with a weight: 0 for none, 1 for light and 2 for heavy.
# Its place in the string is the sum of each weight times the side's number.
_SIDES = {(-1, 0): 1, (1, 0): 3, (0, -1): 9, (0, 1): 27}
_PIECES = " ─━──╾━╼━│╯┙╰┴┵┕┶┷┃┚┛┖┸┹┗┺┻│╮┑╭┬┭┍┮┯│┤┥├┼┽┝┾┿╿┦┩┞╀╃┡╄╇┃┒┓┎┰┱┏┲┳╽┧┪┟╁╅┢╆╈┃┨┫┠╂╉┣╊╋"


def gaps(game: Game) -> list[dict[int, int]]:
    """Work out how far each seat was behind the leader: when it came, and after each round that it played."""
    series = [{} if seat in game.late_seats else {0: 0} for seat in game.seats_so_far]
    leading = [0]
    for number, score in enumerate(game.sheet, 1):
        seats = [seat for seat, bid in enumerate(score.bids) if bid is not None]
        leading.append(max(score.totals[seat] for seat in seats))
        for seat in seats:
            series[seat][number] = leading[number] - score.totals[seat]
    for each in game.seated:
        if each.how == "late":
            series[each.seat] = {each.round - 1: leading[each.round - 1] - each.total} | series[each.seat]
    return series


def chart(canvas: Canvas, box: Box, game: Game, followed: Seat) -> None:
    series, rounds = gaps(game), max(len(game.sheet), 1)
    seats = range(len(series))
    widest = max(1, *(max(line.values()) for line in series))
    last = [line[max(line)] for line in series]
    axis = len(str(widest)) + 3
    names = min(max(map(width, game.players)), box.w // 3, box.w - 2 * axis - rounds - 4)
    legend = names + axis + 3
    plot = Box(box.x + axis, box.y, box.w - axis - legend, box.h - 2)

    def row(gap: int) -> int:
        """Find the chart's row for a gap in points. Only a leader is on the top row."""
        return plot.y + max(round(gap * (plot.h - 1) / widest), gap > 0)

    def column(number: int) -> int:
        return plot.x + number * (plot.w - 1) // rounds

    canvas.write(plot.x - 1, plot.bottom, "└" + "─" * plot.w, inks.FAINT)
    for y in range(plot.y, plot.bottom):
        canvas.write(plot.x - 1, y, "│", inks.FAINT)
    for gap in _ticks(0, widest, plot.h // 3):
        canvas.right(Box(box.x, row(gap), axis), (f"{-gap} ", inks.QUIET), ("┤", inks.FAINT))
    for number in _ticks(1, rounds, plot.w // 4):
        canvas.write(column(number), plot.bottom, "┬", inks.FAINT)
        canvas.write(column(number), plot.bottom + 1, str(number), inks.QUIET)

    points = [[(column(number), row(gap)) for number, gap in series[seat].items()] for seat in seats]
    weights: dict[Cell, dict[int, int]] = defaultdict(dict)
    for seat in sorted(seats, key=lambda seat: (seat == followed, -last[seat])):
        for step in pairwise(_path(points[seat], (seat + 1) / (len(seats) + 1))):
            for (x, y), (next_x, next_y) in (step, step[::-1]):
                weights[x, y][_SIDES[next_x - x, next_y - y]] = 2 if seat == followed else 1
                piece = _PIECES[sum(side * weight for side, weight in weights[x, y].items())]
                canvas.write(x, y, piece, _ink(seat, followed))
    for seat in sorted(seats, key=lambda seat: seat == followed):
        canvas.write(*points[seat][-1], "✗" if game.why_out(seat) else "●", _ink(seat, followed))

    y = box.y - 1
    for place, seat in enumerate(sorted(seats, key=last.__getitem__)):
        y = min(max(y + 1, points[seat][-1][1]), plot.bottom - len(seats) + place)
        behind = "✗" if game.why_out(seat) else str(-last[seat])
        label = f"{'◀' if seat == followed else ' '}{behind:>{axis - 1}} {game.players[seat]}"
        canvas.left(Box(plot.right + 1, y, legend - 1), (label, _ink(seat, followed)))


def _ink(seat: Seat, followed: Seat) -> Ink:
    return Ink(inks.SEATS[seat], bold=seat == followed)


def _ticks(low: int, high: int, most: int) -> range:
    steps = (factor * 10**power for power in range(9) for factor in (1, 2, 5))
    step = next(step for step in steps if high - low <= step * max(most, 1))
    return range(-(-low // step) * step, high + 1, step)


def _path(points: Sequence[Cell], lane: float) -> Iterator[Cell]:
    """Yield every cell of a line through the points, which goes up or down once in each round.

    It does so at the share `lane` of the round's width, which differs by seat to keep the lines apart.
    """
    yield points[0]
    for (x0, y0), (x1, y1) in pairwise(points):
        turn = min(x0 + 1 + int(lane * (x1 - x0 - 1)), x1)
        down = 1 if y1 > y0 else -1
        yield from ((x, y0) for x in range(x0 + 1, turn + 1))
        yield from ((turn, y + down) for y in range(y0, y1, down))
        yield from ((x, y1) for x in range(turn + 1, x1 + 1))
