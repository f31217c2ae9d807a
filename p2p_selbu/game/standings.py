"""The news that a game set an all-time-high or an all-time-low."""

from dataclasses import dataclass
from typing import Literal

from p2p_selbu.game.events import Seat


@dataclass(frozen=True, slots=True)
class AllTime:
    """A total that beats the highest or the lowest so far."""

    kind: Literal["high", "low"]
    total: int
    seats: tuple[Seat, ...]
    previous: int
