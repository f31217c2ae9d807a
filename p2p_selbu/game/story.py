"""A game's events, told again so that every list by seat fits the roster as it is now."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from p2p_selbu.game.events import Bids, Deal, GameEvent, Score, Start
from p2p_selbu.game.state import Game

_T = TypeVar("_T")


def retold(event: GameEvent, today: Game) -> GameEvent:
    """The event with today's names, and with room in its lists for those who came later."""
    if not today.seated:
        return event
    seats = len(today.players)
    match event:
        case Start():
            return replace(
                event,
                players=today.players,
                owners=_padded(event.owners, seats),
                late=today.late,
                hand_sizes=today.hand_sizes,
                via=today.via,
            )
        case Deal() if event.foreheads:
            return replace(event, foreheads=_padded(event.foreheads, seats))
        case Bids():
            return replace(event, bids=_padded(event.bids, seats))
        case Score():
            return event.for_seats(seats)
    return event


def _padded(by_seat: Sequence[_T], seats: int) -> tuple[_T | None, ...]:
    return (*by_seat, *[None] * (seats - len(by_seat)))
