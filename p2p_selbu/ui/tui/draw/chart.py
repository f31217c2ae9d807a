"""Everybody's total over the rounds. One line is heavy, so that it can be followed without colour."""

from itertools import pairwise

from p2p_selbu.game.events import Seat
from p2p_selbu.game.state import Game
from p2p_selbu.ui.terminal.width import width
from p2p_selbu.ui.tui.draw import ink as inks
from p2p_selbu.ui.tui.draw.canvas import Box, Canvas
from p2p_selbu.ui.tui.draw.ink import Ink

# Across, up or down, then the corners: from the left going up, on to the right; and the same going down.
_LIGHT, _HEAVY = "─│╯╭╮╰", "━┃┛┏┓┗"


def chart(canvas: Canvas, box: Box, game: Game, followed: Seat) -> None:
    seats = range(len(game.players))
    series = [
        [0, *(score.totals[seat] for score in game.sheet if score.bids[seat] is not None)] for seat in seats
    ]
    low = min(map(min, series))
    high = max(low + 1, *map(max, series))
    axis = max(len(str(low)), len(str(high))) + 2
    legend = min(max(map(width, game.players)), box.w // 6) + axis + 3
    plot = Box(box.x + axis, box.y, box.w - axis - legend, box.h - 2)
    rounds = max(len(game.sheet), 1)

    def row(total: int) -> int:
        return plot.bottom - 1 - round((total - low) * (plot.h - 1) / (high - low))

    def column(number: int) -> int:
        return plot.x + number * (plot.w - 1) // rounds

    canvas.write(plot.x - 1, plot.bottom, "└" + "─" * plot.w, inks.FAINT)
    for y in range(plot.y, plot.bottom):
        canvas.write(plot.x - 1, y, "│", inks.FAINT)
    for total in _ticks(low, high, plot.h // 3):
        canvas.right(Box(box.x, row(total), axis), (f"{total} ", inks.QUIET), ("┤", inks.FAINT))
    for number in _ticks(1, rounds, plot.w // 4):
        canvas.write(column(number), plot.bottom, "┬", inks.FAINT)
        canvas.write(column(number), plot.bottom + 1, str(number), inks.QUIET)

    for seat in sorted(seats, key=lambda seat: seat == followed):
        points = [(column(number), row(total)) for number, total in enumerate(series[seat])]
        _line(canvas, points, _HEAVY if seat == followed else _LIGHT, _ink(seat, followed))

    top_first = sorted(seats, key=lambda seat: -game.totals[seat])  # as the lines end, whatever their places
    y = box.y - 1
    for place, seat in enumerate(top_first):
        y = min(max(y + 1, row(game.totals[seat])), plot.bottom - len(seats) + place)
        label = f"{'◀' if seat == followed else ' '}{game.totals[seat]:>{axis - 1}} {game.players[seat]}"
        canvas.left(Box(plot.right + 1, y, legend - 1), (label, _ink(seat, followed)))


def _ink(seat: Seat, followed: Seat) -> Ink:
    return Ink(inks.SEATS[seat], bold=seat == followed)


def _ticks(low: int, high: int, most: int) -> range:
    steps = (factor * 10**power for power in range(9) for factor in (1, 2, 5))
    step = next(step for step in steps if high - low <= step * max(most, 1))
    return range(-(-low // step) * step, high + 1, step)


def _line(canvas: Canvas, points: list[tuple[int, int]], pieces: str, ink: Ink) -> None:
    """A slope becomes a stair with a step for each row that it crosses."""
    across, upright, *corners = tuple(pieces)
    for (x0, y0), (x1, y1) in pairwise(points):
        y = y0
        for x in range(x0, x1):
            goal = y0 + round((y1 - y0) * (x + 1 - x0) / (x1 - x0))
            if goal == y:
                canvas.write(x, y, across, ink)
                continue
            leaving, arriving = corners[:2] if goal < y else corners[2:]
            for between in range(min(y, goal) + 1, max(y, goal)):
                canvas.write(x, between, upright, ink)
            canvas.write(x, y, leaving, ink)
            canvas.write(x, goal, arriving, ink)
            y = goal
    canvas.write(*points[-1], "●", ink)
