"""How the seats of a game rank, who is in danger of a knockout, and a new all-time-high or -low."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from p2p_selbu.game.events import Seat
from p2p_selbu.game.state import Game

_STILL_IN, _KNOCKED_OUT, _NOT_RANKED = range(3)
_WARNING_ROUNDS = 3  # how long before a knockout the danger is told


class Standing(NamedTuple):
    """A seat and its place, from 1. A seat that left, was voted out or cheated has no place."""

    place: int | None
    seat: Seat


@dataclass(frozen=True, slots=True)
class Danger:
    """A knockout that is a few rounds off, and the seats that it would take."""

    after_round: int
    count: int  # how many must go
    seats: tuple[Seat, ...]  # who would go as things stand: more than `count` where the lot would decide


@dataclass(frozen=True, slots=True)
class AllTime:
    """A total that is higher or lower than any before it, and the seats that reached it."""

    kind: Literal["high", "low"]
    total: int
    seats: tuple[Seat, ...]
    previous: int


def ranking(game: Game) -> tuple[Standing, ...]:
    """Rank the seats: those still in, then the knocked out, then the rest, each group by its totals.

    Equal totals in a group share a place.
    """

    def rank(seat: Seat) -> tuple[int, int]:
        out = game.why_out(seat)
        group = _STILL_IN if out is None else _KNOCKED_OUT if out.why == "knockout" else _NOT_RANKED
        return group, -game.totals[seat]

    seats = sorted(game.seats_so_far, key=rank)
    ranks = [rank(seat) for seat in seats]
    return tuple(
        Standing(None if each[0] == _NOT_RANKED else ranks.index(each) + 1, seat)
        for each, seat in zip(ranks, seats, strict=True)
    )


def in_danger(game: Game) -> Danger | None:
    """Who is last, when a knockout is a few rounds off."""
    scored = len(game.sheet)
    # The round just scored counts too, since its knockouts come a moment after its score.
    for number in range(max(scored, 1), scored + _WARNING_ROUNDS + 1):
        if count := game.knockouts_after(number):
            best_to_go = sorted(map(game.merit, game.seats))[count - 1]
            return Danger(number, count, tuple(seat for seat in game.seats if game.merit(seat) <= best_to_go))
    return None
