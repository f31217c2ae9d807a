"""Keeps the host's list of who is in a lobby, and decides which name each of them has. No I/O."""

from dataclasses import dataclass, field
from typing import Protocol

from p2p_selbu.bots.levels import LEVELS
from p2p_selbu.crypto.signing import Signer
from p2p_selbu.errors import CommandRefused
from p2p_selbu.game.rules import MAX_SEATS
from p2p_selbu.peer.chat import listening_allowance
from p2p_selbu.peer.lobby.rematch import RematchPlan
from p2p_selbu.peer.mesh import Wire
from p2p_selbu.protocol.seat_signer import bot_seed
from p2p_selbu.protocol.versions import newest
from p2p_selbu.protocol.wire.charter import Player, free_name
from p2p_selbu.protocol.wire.frames import Hello
from p2p_selbu.ratelimit import TokenBucket
from p2p_selbu.text import read_name

# From the old tales, so that nobody takes a bot for a guest.
_BOT_NAMES = (
    "Askeladden",
    "Huldra",
    "Nøkken",
    "Fossegrimen",
    "Draugen",
    "Tusse",
    "Dovregubben",
    "Smørbukk",
    "Veslefrikk",
)

_SAYS_NOTHING = Hello("sit")


class GuestWire(Wire, Protocol):
    """The link to a guest, which can be closed with a last frame that says why."""

    def end(self, last: bytes) -> None: ...


@dataclass(frozen=True, slots=True, eq=False)
class Occupant:
    """The host, a bot, a guest or a spectator in the lobby."""

    name: str  # in a rematch an old player's is the old one, though the charter may have another
    key: bytes = b""  # a bot's follows from its number in the roster
    level: str | None = None
    wire: GuestWire | None = None
    version: int = field(default_factory=newest)  # of its link
    hello: Hello = _SAYS_NOTHING  # what it has told us of itself
    allowance: TokenBucket = field(default_factory=listening_allowance)


class Occupants:
    """Lists a lobby's players in roster order, the host first, and its spectators."""

    def __init__(self, host: Occupant, rematch: RematchPlan | None) -> None:
        self.host = host
        self.players = [host]
        self.watchers: list[Occupant] = []
        self._rematch = rematch
        self._new_names: dict[bytes, str] = {}  # by key, for those who have changed theirs here

    @property
    def everyone(self) -> list[Occupant]:
        return self.players + self.watchers

    @property
    def arrival_names(self) -> list[str]:
        """The names that the players came in with, by which a rematch's plan knows them."""
        return [each.name for each in self.players]

    def list_for(self, hello: Hello) -> list[Occupant]:
        """Give the players if this hello asks for a seat, and otherwise the spectators."""
        return self.players if hello.purpose == "sit" else self.watchers

    def add(self, guest: Occupant) -> None:
        self.list_for(guest.hello).append(guest)

    def add_bot(self, level: str) -> None:
        if level not in LEVELS:
            raise CommandRefused("lobby.no-such-level", level=level, levels=LEVELS)
        if len(names := self.taken_names()) >= MAX_SEATS:
            raise CommandRefused("door.full")
        name = next((name for name in _BOT_NAMES if name not in names), _BOT_NAMES[0])
        self.players.append(Occupant(free_name(name, names), level=level))

    def replace(self, old: Occupant, guest: Occupant) -> None:
        """Put a guest who is back on a new link where they were in the list."""
        occupants = self.list_for(guest.hello)
        occupants[occupants.index(old)] = guest
        self._new_names.pop(old.key, None)

    def remove(self, occupant: Occupant) -> None:
        if occupant in self.watchers:
            self.watchers.remove(occupant)
        else:
            self.players.remove(occupant)
            self._new_names.pop(occupant.key, None)

    def rename(self, player: Occupant, wanted: str) -> None:
        """Give a player this name, with a number after it if it is taken."""
        self._new_names[player.key] = free_name(read_name(wanted), self.names_besides(player))

    def names_besides(self, player: Occupant) -> list[str]:
        """List the other players' names in the charter, and those of a rematch's reservations."""
        others = [self.charter_name(each) for each in self.players if each is not player]
        return others + (self._rematch.awaited(self.arrival_names) if self._rematch else [])

    def taken_names(self, guest: Hello | None = None) -> list[str]:
        """List the players' names, and those of a rematch's reservations that are not this guest's."""
        names = [self._new_names.get(each.key, each.name) for each in self.players]
        return names + (self._rematch.awaited(self.arrival_names, guest) if self._rematch else [])

    def charter_name(self, occupant: Occupant) -> str:
        """Give the name that the table sees: one chosen here, one wished for at a rematch, or its own."""
        if occupant.key in self._new_names or not (self._rematch and occupant in self.players):
            return self._new_names.get(occupant.key, occupant.name)
        return self._rematch.granted_name(occupant.name, [*self.arrival_names, *self._new_names.values()])

    def roster(self, seed: bytes) -> tuple[Player, ...]:
        """Make a charter's roster of the players. The bots' keys follow from the host's `seed`."""
        return tuple(
            Player(Signer(bot_seed(seed, member)).public, each.name, 0, each.level)
            if each.level
            else self._person(each)
            for member, each in enumerate(self.players)
        )

    def _person(self, person: Occupant) -> Player:
        hello = person.hello
        laptops = (
            m for m, each in enumerate(self.players) if each is not person and each.hello.player == hello.via
        )
        via = next(laptops, None) if hello.via else None
        return Player(person.key, self.charter_name(person), player=hello.player, proof=hello.proof, via=via)
