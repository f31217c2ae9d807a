"""How the seats of a game rank, and the news that a game set an all-time-high or an all-time-low."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from p2p_selbu.game.events import Seat
from p2p_selbu.game.state import Game

_STILL_IN, _KNOCKED_OUT, _NOT_RANKED = range(3)


class Standing(NamedTuple):
    """A seat and its place, from 1. A seat that left, was voted out or cheated has no place."""

    place: int | None
    seat: Seat


@dataclass(frozen=True, slots=True)
class AllTime:
    """A total that is higher or lower than any before it, and the seats that reached it."""

    kind: Literal["high", "low"]
    total: int
    seats: tuple[Seat, ...]
    previous: int


def ranking(game: Game) -> tuple[Standing, ...]:
    """The seats still in, then the knocked out, then the rest, each group by its totals.

    Equal totals in a group share a place.
    """

    def rank(seat: Seat) -> tuple[int, int]:
        out = game.why_out(seat)
        group = _STILL_IN if out is None else _KNOCKED_OUT if out.why == "knockout" else _NOT_RANKED
        return group, -game.totals[seat]

    seats = sorted(range(len(game.players)), key=rank)
    ranks = [rank(seat) for seat in seats]
    return tuple(
        Standing(None if each[0] == _NOT_RANKED else ranks.index(each) + 1, seat)
        for each, seat in zip(ranks, seats, strict=True)
    )
