"""What happens in a game. Folding these in order (`Game.after`) gives its whole public state.

Tuples "by seat" have one item for each seat that started, and None where the seat takes no part.
"""

from dataclasses import dataclass
from typing import Literal

from p2p_selbu.game.cards import Card
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.game.trick import Trump

Seat = int
BySeat = tuple[int | None, ...]
Balance = Literal["under", "exact", "over"]
Why = Literal["knockout", "left", "voted", "cheated"]
Term = Literal[
    "ryk", "staa", "metthet", "likevekt", "vri", "flat-out", "perfect-vri", "perfect", "anti-perfect",
    "sjobaep",
]  # fmt: skip


@dataclass(frozen=True, slots=True)
class Start:
    table: str
    players: tuple[str, ...]
    rules: HouseRules
    dealer: Seat
    owners: BySeat  # for a bot, the seat of the person who runs it
    seat: Seat | None = None  # whose view this is


@dataclass(frozen=True, slots=True)
class Deal:
    round: int
    cards: int
    dealer: Seat
    seats: tuple[Seat, ...]
    trump: Trump
    hand: tuple[Card, ...] | None = None  # sorted; only in one seat's view


@dataclass(frozen=True, slots=True)
class Committed:
    seat: Seat


@dataclass(frozen=True, slots=True)
class Bids:
    bids: BySeat
    balance: Balance


@dataclass(frozen=True, slots=True)
class Adjusted:
    seat: Seat
    bid: int


@dataclass(frozen=True, slots=True)
class Play:
    seat: Seat
    card: Card


@dataclass(frozen=True, slots=True)
class Trick:
    winner: Seat


@dataclass(frozen=True, slots=True)
class Call:
    term: Term
    seat: Seat | None = None


@dataclass(frozen=True, slots=True)
class Score:
    round: int
    bids: BySeat
    tricks: BySeat
    points: BySeat
    totals: tuple[int, ...]

    def made(self, seat: Seat) -> bool:
        return self.bids[seat] is not None and self.bids[seat] == self.tricks[seat]


@dataclass(frozen=True, slots=True)
class Out:
    """A seat is out. Any open round is void and is dealt again."""

    seat: Seat
    why: Why
    offence: str | None = None  # for a cheat: names the text `offence.<this>`


@dataclass(frozen=True, slots=True)
class Result:
    totals: tuple[int, ...]
    winners: tuple[Seat, ...]
    differences: BySeat
    margin: int
    complete: bool


GameEvent = Start | Deal | Committed | Bids | Adjusted | Play | Trick | Call | Score | Out | Result
