"""The arena's measurements. Each gives a row of numbers for a board, and a summary of such rows."""

import time
from collections.abc import Sequence
from random import Random
from statistics import fmean, quantiles

from p2p_selbu.bots.coach import hint
from p2p_selbu.bots.levels import LEVELS
from p2p_selbu.game.view import Move, View
from scripts.arena import figures
from scripts.arena.rounds import Board, Player, bot, play

SEATS = 4
Row = list[float]


def duel(board: Board, ours: Player, theirs: Player) -> Row:
    """Play two against two, then with the sides swapped. Gives each side's points and share of bids made."""
    row = [0.0] * 4
    for swap in (0, 1):
        sides = [(seat + swap) % 2 for seat in range(SEATS)]
        score = play(board, [(ours, theirs)[side] for side in sides])
        for seat, side in enumerate(sides):
            row[side] += (score.points[seat] or 0) / SEATS
            row[2 + side] += score.made(seat) / SEATS
    return row


def duel_summary(rows: Sequence[Row]) -> str:
    ours, theirs, we_made, they_made = zip(*rows, strict=True)
    times = f"{figures.ratio(ours, theirs):.3f}" if any(theirs) else "infinitely many"
    return (
        f"{2 * len(rows)} rounds: {times} times the points; {fmean(ours):.2f} against {fmean(theirs):.2f} "
        f"a round; bids made {fmean(we_made):.1%} against {fmean(they_made):.1%}"
    )


def sabotage(board: Board) -> Row:
    """Seat each level in turn among three `normal` bots, and give the share of their bids that they make."""
    guest = Random(board.name + "/guest").randrange(SEATS)
    row = []
    for level in LEVELS:
        score = play(board, [bot(level if seat == guest else "normal") for seat in range(SEATS)])
        row.append(fmean(score.made(seat) for seat in range(SEATS) if seat != guest))
    return row


def sabotage_summary(rows: Sequence[Row]) -> str:
    lines = [f"{len(rows)} rounds each. Bids made by the three others, and how far above sjobaep's figure:"]
    for column, level in enumerate(LEVELS):
        above = figures.mean([row[column] - row[LEVELS.index("sjobaep")] for row in rows])
        lines.append(f"  {level:8} {figures.mean([row[column] for row in rows]):.1%}  {above:+.1%}")
    return "\n".join(lines)


def coach(board: Board) -> Row:
    """Let every seat follow the hints.

    Gives, for each, the chance told with its bid and whether it made it.
    """
    told: dict[int | None, float] = {}

    def follower(view: View, rng: Random, board: Board) -> Move:
        if view.ask is None or view.ask.what != "bid":
            return bot("strong")(view, rng, board)
        advice = hint(view, rng)
        told[view.seat] = advice.chance
        return advice.move

    score = play(board, [follower] * SEATS)
    return [value for seat in range(SEATS) for value in (told[seat], float(score.made(seat)))]


def coach_summary(rows: Sequence[Row]) -> str:
    def line(title: str, columns: slice) -> str:
        told, made = ([fmean(row[columns][first::2]) for row in rows] for first in (0, 1))
        gap = figures.mean([each - other for each, other in zip(told, made, strict=True)])
        return f"{title} told {fmean(told):.1%} and made {fmean(made):.1%}: {gap:+.1%}"

    return f"{len(rows)} rounds: {line('all were', slice(None))}; {line('the dealer was', slice(-2, None))}"


def thinking(board: Board, level: str) -> Row:
    """Measure the processor seconds of each move that had a choice, with this level in every seat."""
    seconds = []

    def timed(view: View, rng: Random, board: Board) -> Move:
        began = time.process_time()
        move = bot(level)(view, rng, board)
        if view.ask and len(view.ask.legal) > 1:
            seconds.append(time.process_time() - began)
        return move

    play(board, [timed] * len(board.hands))
    return seconds


def thinking_summary(rows: Sequence[Row]) -> str:
    times = [1000 * seconds for row in rows for seconds in row]
    p99 = quantiles(times, n=100, method="inclusive")[-1]
    return (
        f"{len(times)} moves: mean {fmean(times):.1f} ms, 99% within {p99:.1f} ms, most {max(times):.1f} ms"
    )
