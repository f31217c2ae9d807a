"""The charter: the rules, the roster and the start time that every seat signs.

A *member* is a place in the roster, and is how messages name their author. A *seat* is a place at
the table, which the lot gives each member later.
"""

from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import Annotated

import msgspec

from p2p_selbu.crypto.hashing import digest
from p2p_selbu.crypto.signing import Signer, is_signed, is_sound_key
from p2p_selbu.errors import Problem
from p2p_selbu.game.evening import GAME_BYTES, MAX_TONIGHT, Club, GameName, join_games, split_games
from p2p_selbu.game.rules import MAX_SEATS, MIN_SEATS, HouseRules
from p2p_selbu.protocol.versions import VERSIONS, Version
from p2p_selbu.protocol.wire.codec import (
    Count,
    Garbled,
    Hash,
    RulesMap,
    Shape,
    pack,
    read_rules,
    unpack,
    write_rules,
)
from p2p_selbu.text import MAX_NAME, clean, same_name

Member = Annotated[int, msgspec.Meta(ge=0, lt=MAX_SEATS)]
Members = frozenset[int]
Name = Annotated[str, msgspec.Meta(min_length=1, max_length=MAX_NAME)]
Signature = Annotated[bytes, msgspec.Meta(min_length=64, max_length=64)]
GameList = Annotated[bytes, msgspec.Meta(max_length=MAX_TONIGHT * GAME_BYTES)]

_LAST_START = 2**33  # far ahead, yet a date that every platform can show


class Player(Shape, frozen=True):
    """One member of the roster: a person or a bot."""

    APPENDED = 3

    key: Hash
    name: Name
    owner: Member | None = None  # for a bot, the person who runs it
    level: Name | None = None  # for a bot
    player: Hash | None = None  # the person's lasting key, also while a bot holds their seat
    proof: Signature | None = None  # of the lasting key, on the key that the person sat down with
    via: Member | None = None  # for a phone, the person whose laptop runs its seat. It is only shown.


class Charter(Shape, frozen=True, dict=True):
    """What a table has agreed on. Its hash is the id of a game's first table. Make one with `Charter.of`."""

    APPENDED = 2

    version: Count
    rules_map: RulesMap
    roster: Annotated[tuple[Player, ...], msgspec.Meta(min_length=1, max_length=MAX_SEATS)]
    started: Annotated[int, msgspec.Meta(ge=0, le=_LAST_START)]  # Unix seconds by the host's clock
    games: GameList = b""  # read it as `tonight`
    club_as_sent: Club | None = None  # read it as `club`

    @classmethod
    def of(
        cls,
        version: int,
        rules: HouseRules,
        roster: tuple[Player, ...],
        started: int,
        tonight: Iterable[GameName] = (),
        club: Club | None = None,
    ) -> "Charter":
        """Make a charter of this version, without the appended fields if it cannot carry them."""
        charter = cls(version, write_rules(version, rules), roster, started, join_games(tonight), club)
        return charter if charter.abilities.shares_evening else charter.shortened()

    def with_roster(self, roster: Iterable[Player]) -> "Charter":
        return msgspec.structs.replace(self, roster=tuple(roster))

    def shortened(self) -> "Charter":
        return Charter(self.version, self.rules_map, tuple(map(Player.shortened, self.roster)), self.started)

    @property
    def abilities(self) -> Version:
        return VERSIONS[self.version]

    @cached_property
    def rules(self) -> HouseRules:
        return read_rules(self.version, self.rules_map)

    @cached_property
    def tonight(self) -> tuple[GameName, ...]:
        """The earlier games that are settled with this one."""
        return read_games(self.games)

    @property
    def club(self) -> Club | None:
        """The club that the game counts in, with its name made safe to show."""
        sent = self.club_as_sent
        return sent and Club(sent.id, clean(sent.name) or "?")

    @cached_property
    def id(self) -> bytes:
        return digest("table", pack(self))

    @cached_property
    def fingerprint(self) -> str:
        """A 96-bit hash of the rules, the roster, tonight's games and the club, to compare aloud.

        It is so long because a host who makes two rosters needs only a collision.

        The start time is left out, so that the lobby can show it.
        """
        rules = write_rules(self.version, self.rules.for_seats(len(self.roster)))
        appended = (self.games, pack(self.club_as_sent)) if self.is_extended else ()
        text = digest("fingerprint", pack(rules), pack(self.roster), *appended).hex()
        return " ".join(text[at : at + 4] for at in range(0, 24, 4))

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Each member's name, made safe to show and unlike the others, whatever the host wrote."""
        names: list[str] = []
        for player in self.roster:
            names.append(free_name(player.name, names))
        return tuple(names)

    @property
    def via_names(self) -> tuple[str | None, ...]:
        """For each member who plays on a phone, the name of the person whose laptop runs the seat."""
        vias = (player.via if player.owner is None else None for player in self.roster)
        return tuple(None if via is None else self.names[via] for via in vias)

    @cached_property
    def everyone(self) -> Members:
        """The members who are people, and not bots."""
        return self.people(range(len(self.roster)))

    @property
    def is_solo(self) -> bool:
        """Whether one person's program runs every seat."""
        return len(self.everyone) == 1

    def member_with(self, key: bytes) -> int | None:
        return next((member for member, player in enumerate(self.roster) if player.key == key), None)

    def member_of(self, player: bytes | None) -> int | None:
        """The first member who has this lasting key, if any."""
        return next((m for m, each in enumerate(self.roster) if player and each.player == player), None)

    def person_with(self, key: bytes) -> int | None:
        """The person who has this key, if any. A bot that has moved signs with its owner's key too."""
        return next((m for m, each in enumerate(self.roster) if each.key == key and each.owner is None), None)

    def person(self, member: int) -> int:
        """The person whose program runs this member: itself, or a bot's owner."""
        owner = self.roster[member].owner
        return member if owner is None else owner

    def people(self, members: Iterable[int]) -> Members:
        return frozenset(map(self.person, members))

    def run_by(self, people: Iterable[int]) -> Members:
        """These members and their bots."""
        wanted = frozenset(people)
        return wanted | {member for member in range(len(self.roster)) if self.person(member) in wanted}

    def seats_as_guest(self, key: bytes) -> bool:
        """Whether the key has one seat here, and a person's. A host could write anything."""
        member = self.member_with(key)
        return member is not None and self.person(member) == member and self.run_by([member]) == {member}

    def check(self, *, seated: bool = True) -> None:
        """Raise `Garbled` unless the rules and the roster are sound.

        A draft in the lobby is not `seated`: it may be short of players, and open on the rounds.
        """
        try:
            self.rules.check()
        except Problem as problem:
            raise Garbled(f"house rules: {problem.key}") from None
        keys = {player.key for player in self.roster}
        owners = {player.owner for player in self.roster if player.owner is not None}
        if seated and (len(self.roster) < MIN_SEATS or self.rules.rounds is None):
            raise Garbled("the table is not ready to start")
        if len(keys) != len(self.roster) or not all(map(is_sound_key, keys)):
            raise Garbled("a key is weak or used twice")
        if any(owner >= len(self.roster) or self.roster[owner].owner is not None for owner in owners):
            raise Garbled("a bot is not run by a person")
        if any((player.owner is None) != (player.level is None) for player in self.roster):
            raise Garbled("a bot has no level, or a person has one")
        self._check_appended()

    def _check_appended(self) -> None:
        if not all(each.fits(self.abilities) for each in (self, *self.roster)):
            raise Garbled(f"not a charter of version {self.version}")
        _ = self.tonight
        for member, each in enumerate(self.roster):
            check_vouched(each.player, each.key, each.proof)
            if each.is_extended and each.owner is not None:
                raise Garbled("a bot has a lasting key or a laptop")
            if each.via is not None and each.via not in self.everyone - {member}:
                raise Garbled("a phone's seat is not run by another person")


def read_charter(data: bytes) -> Charter:
    charter: Charter = unpack(data, Charter)
    charter.check()
    return charter


def read_games(joined: bytes) -> tuple[GameName, ...]:
    """Read a `GameList`, and raise `Garbled` unless its games are whole and each is there once."""
    try:
        games = split_games(joined)
    except ValueError as error:
        raise Garbled(str(error)) from None
    if len(set(games)) < len(games):
        raise Garbled("a game is named twice")
    return games


@lru_cache(maxsize=32)
def vouch(lasting_seed: bytes, key: bytes) -> tuple[bytes, bytes]:
    """Give a person's lasting key, and its signature that the key of a seat or a link is theirs."""
    signer = Signer(lasting_seed)
    return signer.public, signer.sign("player", key)


@lru_cache(maxsize=64)  # the same ones come in every draft of a lobby, and in every knock
def is_vouched(player: bytes, key: bytes, proof: bytes) -> bool:
    return is_signed(player, "player", key, proof)


def check_vouched(player: bytes | None, key: bytes, proof: bytes | None) -> None:
    """Raise `Garbled` unless the lasting key has signed this key, or there is neither it nor a signature."""
    if (player or proof) and not (player and proof and is_vouched(player, key, proof)):
        raise Garbled("a lasting key has not signed the seat's")


def free_name(wanted: str, taken: Iterable[str]) -> str:
    """The name made safe, with a number if it is already at the table."""
    others = list(taken)
    stem = name = clean(clean(wanted)[:MAX_NAME]) or "?"
    number = 1
    while any(same_name(name, other) for other in others):
        number += 1
        name = f"{stem[: MAX_NAME - 1 - len(str(number))].rstrip()} {number}"
    return name
