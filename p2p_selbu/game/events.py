"""What happens in a game. Folding these in order (`Game.after`) gives its whole public state.

Tuples "by seat" have one item for each seat at the table, and None where the seat takes no part.
"""

from dataclasses import dataclass, replace
from typing import Literal

from p2p_selbu.game.cards import Card
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.game.trick import Trump

Seat = int
BySeat = tuple[int | None, ...]
Balance = Literal["under", "exact", "over"]
Why = Literal["knockout", "left", "voted", "cheated"]
How = Literal["late", "friend", "bot", "stand-in", "back", "moved", "take-over"]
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
    # Only in a story that is told again after a change of roster:
    late: int = 0  # how many of the last seats are empty until their `Seated`
    hand_sizes: tuple[int, ...] = ()  # as they are now
    # By seat, for a phone, the name of the person whose laptop runs it. Empty if no phone has had a seat.
    via: tuple[str | None, ...] = ()
    club: str | None = None  # its name
    tonight: tuple[str, ...] = ()  # the hashes of the earlier games that are settled with this one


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
    """One of the table's words, such as ryk or metthet, is called because it has become true."""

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
    charged: tuple[Seat, ...] = ()  # these score a miss whatever they took: see `Charged`

    def made(self, seat: Seat) -> bool:
        return (
            self.bids[seat] is not None and self.bids[seat] == self.tricks[seat] and seat not in self.charged
        )

    def for_seats(self, seats: int) -> "Score":
        """This score, with room for the seats that came later. Their totals are 0 until then."""
        more = seats - len(self.totals)
        blank = (None,) * more
        return replace(
            self,
            bids=self.bids + blank,
            tricks=self.tricks + blank,
            points=self.points + blank,
            totals=self.totals + (0,) * more,
        )


@dataclass(frozen=True, slots=True)
class Out:
    """A seat is out. Any open round is void and is dealt again."""

    seat: Seat
    why: Why
    offence: str | None = None  # for a cheat: names the text `offence.<this>`
    is_retired: bool = False  # for one who left: they finished the round first, so none was void
    # For a cheat at a seat that a bot holds or plays, the person whose program signed:
    by: Seat | None = None
    by_name: str | None = None  # at the time, since that seat may pass to a friend


@dataclass(frozen=True, slots=True)
class Charged:
    """A bot was put out while its owner stayed. The owner scores the round that is dealt again as a miss."""

    seat: Seat  # the owner's
    bot: Seat


@dataclass(frozen=True, slots=True)
class Seated:
    """Between two rounds, a seat is added or gets a new holder.

    late      a latecomer gets a new seat           stand-in  a bot holds it for one who was voted out
    friend    the holder has given it to a friend   back      its person has taken it back from a bot
    bot       the holder has given it to a bot      moved     its bot is now run by another program
    take-over a bot held it for one person, and the table has given it to another key
    """

    seat: Seat
    name: str
    bot: str | None  # the level
    total: int
    round: int  # the first that it holds for
    how: How
    owner: Seat | None = None  # for a bot, the seat of the person who runs it
    before: str | None = None  # the name of whoever gave the seat to a friend, or had it taken over
    via: str | None = None  # for a phone, the name of the person whose laptop runs the seat

    @property
    def is_newcomer(self) -> bool:
        """Whether the holder has sat down with a new key, and so was not in the first lot."""
        return self.how in ("late", "friend", "take-over")

    @property
    def changes_person(self) -> bool:
        """Whether the seat passes to somebody else. One who takes it over under its name is its person."""
        return self.before not in (None, self.name)


@dataclass(frozen=True, slots=True)
class Result:
    """The end of the game. One that is not `complete` has no winners."""

    totals: tuple[int, ...]
    winners: tuple[Seat, ...]
    differences: BySeat
    margin: int
    complete: bool
    early: bool = False  # all agreed to end it before its last round. It is complete all the same.


GameEvent = (
    Start | Deal | Committed | Bid | Bids | Adjusted | Play | Trick | Call | Score | Out | Charged | Seated
    | Result
)  # fmt: skip
