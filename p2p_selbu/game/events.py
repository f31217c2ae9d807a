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
    """The seats are drawn, and the game begins."""

    table: str
    players: tuple[str, ...]
    rules: HouseRules
    dealer: Seat
    owners: BySeat  # for a bot, the seat of the person who runs it
    seat: Seat | None = None  # whose view this is
    protocol: int = 1  # the version of its table


@dataclass(frozen=True, slots=True)
class Deal:
    """A round's cards are dealt, and its trump is known."""

    round: int
    cards: int
    dealer: Seat
    seats: tuple[Seat, ...]
    trump: Trump
    hand: tuple[Card, ...] | None = None  # sorted; only in one seat's view, and empty on the forehead
    shown: Trump = ()  # the cards turned up, which need not be trump
    foreheads: tuple[Card | None, ...] = ()  # by seat; only in one seat's view of a forehead round


@dataclass(frozen=True, slots=True)
class Committed:
    """A seat has locked its secret bid."""

    seat: Seat


@dataclass(frozen=True, slots=True)
class Bid:
    """A seat bids openly, in its turn."""

    seat: Seat
    bid: int


@dataclass(frozen=True, slots=True)
class Bids:
    """Every bid is shown."""

    bids: BySeat
    balance: Balance


@dataclass(frozen=True, slots=True)
class Adjusted:
    """A seat has moved its bid by one, under opp/ned."""

    seat: Seat
    bid: int


@dataclass(frozen=True, slots=True)
class Play:
    """A seat plays a card."""

    seat: Seat
    card: Card


@dataclass(frozen=True, slots=True)
class Trick:
    """A trick is full, and goes to its winner."""

    winner: Seat


@dataclass(frozen=True, slots=True)
class Call:
    """One of the table's words, such as ryk or metthet, has come to hold."""

    term: Term
    seat: Seat | None = None


@dataclass(frozen=True, slots=True)
class Score:
    """A round is over, and counts."""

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
    """The end of the game. One that is not `complete` has no winners."""

    totals: tuple[int, ...]
    winners: tuple[Seat, ...]
    differences: BySeat
    margin: int
    complete: bool


GameEvent = Start | Deal | Committed | Bid | Bids | Adjusted | Play | Trick | Call | Score | Out | Result
