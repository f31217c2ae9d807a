"""Everything public about a table between two steps.

A game is a fixed sequence of steps. A position says who must speak and what each owes; when all
have, `steps.close` gives the next position. So there is no leader and no clock.

    charter -> lot -> shuffle (each in turn) -> shares -> commit -> reveal -> [adjust]
                         ^                                                       |
                         +------------ seal <- play (each card in turn) <--------+
                                        |
                                      over

Where bids go in turn, `bid` (each in turn) replaces `commit` and `reveal`. In a forehead round,
`show` replaces `shares` and `open` replaces `play`.

At version 2 a `muster` comes before each round's first shuffle. If it changes the roster, a `seal`
follows and the table is over. Its successor begins with `key`, where a seat has a new holder. From
version 3 a muster can also end the game, by the same `seal`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal, NamedTuple

from p2p_selbu.crypto.deck import Ciphertext, Deck, fresh_deck, unpack_deck
from p2p_selbu.crypto.group import POINT_SIZE, Point
from p2p_selbu.crypto.hashing import Context, digest
from p2p_selbu.crypto.keys import joint_key
from p2p_selbu.game.cards import Card, Suit
from p2p_selbu.game.events import Out, Seat, Seated
from p2p_selbu.game.round import Round, clockwise
from p2p_selbu.game.state import Game
from p2p_selbu.protocol.wire.charter import Charter, Members

Phase = Literal[
    "charter", "lot", "muster", "key", "shuffle", "shares", "show", "commit", "reveal", "bid", "adjust",
    "play", "open", "seal", "over",
]  # fmt: skip


@lru_cache(maxsize=2)
def _unpacked(deck: bytes) -> Deck:
    """Unpack a deck, and remember only the last two.

    A game has a hundred decks, five times as large unpacked, and only the newest is in use.
    """
    return unpack_deck(deck, len(deck) // (2 * POINT_SIZE))


class Pledge(NamedTuple):
    """A commitment, and the step that it is bound to."""

    context: Context
    commitment: bytes


@dataclass(frozen=True, slots=True)
class Change:
    """What a muster has made of the roster. Members and seats keep their numbers."""

    charter: Charter
    seating: tuple[int, ...]
    events: tuple[Out | Seated, ...]
    gone: Members
    held: Mapping[int, bytes]
    deck_keys: Mapping[int, Point]  # of the seats whose holders stay


@dataclass(frozen=True, slots=True)
class Position:
    """All that is public about a table between two steps. Its mappings are by member."""

    charter: Charter
    table_id: bytes
    step: int
    hash: bytes
    phase: Phase
    owing: tuple[int, ...]
    is_base: bool = False  # whether a round is dealt from here, or the table ends here
    may_finish: bool = False  # whether this is the muster straight after a score, which can end the game
    gone: Members = frozenset()  # put out by ballots, or retired at an earlier table
    voted_out: Members = frozenset()  # since the last round was scored
    held: Mapping[int, bytes] = field(default_factory=dict)  # for a seat that a bot holds, its person's key
    change: Change | None = None  # from a muster that ends the table
    deck_keys: Mapping[int, Point] = field(default_factory=dict)
    seating: tuple[int, ...] = ()  # the member in each seat
    game: Game | None = None  # from the lot on
    lots: Mapping[int, Pledge] = field(default_factory=dict)
    shuffled: bytes = b""  # the deck, packed; empty before a round's first shuffle
    hands: Mapping[int, Deck] = field(default_factory=dict)  # with all shares off but the keeper's
    # In a forehead round: the others' cards, by their owners, each lacking only this member's share.
    foreheads: Mapping[int, Mapping[int, Ciphertext]] = field(default_factory=dict)
    unlucky: tuple[Seat, ...] = ()
    bids: Mapping[int, Pledge] = field(default_factory=dict)
    played: frozenset[tuple[int, int]] = frozenset()  # (member, place)

    @classmethod
    def first(cls, charter: Charter) -> "Position":
        return cls(charter, charter.id, 0, charter.id, "charter", tuple(range(len(charter.roster))))

    @property
    def successor(self) -> bytes | None:
        """The id of the table that follows this end."""
        return digest("successor", self.hash) if self.change and self.phase == "over" else None

    def context(self, member: int) -> Context:
        return Context(self.table_id, self.step, self.hash, member)

    def seat(self, member: int) -> Seat:
        return self.seating.index(member)

    def held_member(self, key: bytes) -> int | None:
        """The member whose seat was given to a bot to hold for this key, also if that bot is now out."""
        return next((member for member, held in self.held.items() if held == key), None)

    @property
    def deck(self) -> Deck:
        return _unpacked(self.shuffled)

    @property
    def members(self) -> Members:
        """The members who are still in."""
        if self.game is None:
            return frozenset(range(len(self.charter.roster)))
        return frozenset(self.seating[seat] for seat in self.game.seats)

    @property
    def seated_game(self) -> Game:
        assert self.game is not None
        return self.game

    @property
    def round(self) -> Round:
        round_ = self.seated_game.round
        assert round_ is not None
        return round_

    @property
    def sealed(self) -> int:
        """How many rounds have been sealed, and so count."""
        return len(self.game.sheet) if self.game else 0

    def to_shuffle(self) -> tuple[Point, Deck]:
        """The joint key, and the deck that the next shuffler starts from."""
        joint = joint_key([self.deck_keys[member] for member in sorted(self.members)])
        return joint, self.deck or fresh_deck(joint)

    @property
    def hand_size(self) -> int:
        return self.seated_game.hand_sizes[self.sealed]

    @property
    def is_forehead(self) -> bool:
        return self.charter.rules.is_forehead(self.hand_size)

    def dealt(self) -> dict[int, Deck]:
        """Each member's cards: a run from the top of the shuffled deck, in member order."""
        size = self.hand_size
        return {m: self.deck[at * size : (at + 1) * size] for at, m in enumerate(sorted(self.members))}

    def kept_by(self, member: int) -> int:
        """Whose cards the member keeps the last share of: its own, or on the forehead the next seat's."""
        if not self.is_forehead:
            return member
        return self.seating[clockwise(self.seated_game.seats, self.seat(member) + 1)[0]]

    def to_share(self, member: int) -> list[Ciphertext]:
        """The cards that the member gives its shares of at the deal."""
        kept = self.kept_by(member)
        return [card for owner, hand in self.dealt().items() if owner != kept for card in hand]

    def viewers(self, keeper: int) -> list[int]:
        """Who must be shown the forehead card that this member keeps."""
        return sorted(self.members - {keeper, self.kept_by(keeper)})

    def to_show(self, keeper: int) -> tuple[Ciphertext, list[Point]]:
        """The forehead card that this member keeps, and its viewers' keys."""
        return self.dealt()[self.kept_by(keeper)][0], [self.deck_keys[each] for each in self.viewers(keeper)]

    def hand_digest(self, member: int) -> bytes:
        return digest("hand", *(card.encoded for card in self.hands[member]))

    def unplayed(self, member: int) -> list[int]:
        return [place for place in range(len(self.hands[member])) if (member, place) not in self.played]

    def void_owed(self, member: int, place: int, card: Card) -> tuple[Suit, list[int]] | None:
        """The void proof that this play owes, if any: the suit to lack, and the places to prove it of."""
        led = self.round.led
        if led is None or card.suit == led or led in self.round.voids(self.seat(member)):
            return None
        rest = [other for other in self.unplayed(member) if other != place]
        return (led, rest) if rest else None
