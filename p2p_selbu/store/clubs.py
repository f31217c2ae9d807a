"""Remembers the clubs at whose tables this laptop has sat, and its last table's rules, in `clubs.json`.

Anyone who has watched a club's game knows its id, and could open a table with it. So a table is *accepted* as
the club's only if our person chose to host it, if a member sits there, or if we know of no member yet. All
who sit at an accepted table are members, and only they are given the club's games. A table below version 3
shows no lasting key and serves no game, so it is always accepted.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec

from p2p_selbu.client.clubs import KnownClub
from p2p_selbu.errors import Problem
from p2p_selbu.game.evening import MAX_CLUB_NAME, Club, GameName
from p2p_selbu.game.presets import as_chosen
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.store import json_file
from p2p_selbu.text import clean, fold

if TYPE_CHECKING:  # the start menu reads this file, and loads no cryptography
    from p2p_selbu.protocol.wire.charter import Charter
    from p2p_selbu.store.history.index import PastGame

MAX_GAMES = 20_000  # and as many members, to a club
_VERSION = 1
_LOCK_SECONDS = 2

_Key = Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{64}\Z")]


class _StoredClub(msgspec.Struct, frozen=True):
    """One club in the file. Ids and keys are in hex."""

    id: Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{32}\Z")]
    name: Annotated[str, msgspec.Meta(min_length=1, max_length=MAX_CLUB_NAME)]
    rules: HouseRules
    people: tuple[str, ...] = ()
    members: tuple[_Key, ...] = ()  # lasting keys, but none of this laptop's
    tables: tuple[str, ...] = ()  # the first tables of its games: those that we accepted, and those fetched

    @property
    def club(self) -> Club:
        return Club(bytes.fromhex(self.id), clean(self.name) or "?")

    def grown(self, members: Iterable[bytes], tables: Iterable[str]) -> "_StoredClub":
        all_members = tuple(dict.fromkeys([*self.members, *sorted(key.hex() for key in members)]))
        all_tables = tuple(dict.fromkeys([*self.tables, *tables]))
        return msgspec.structs.replace(self, members=all_members[:MAX_GAMES], tables=all_tables[-MAX_GAMES:])


class _ClubsFile(json_file.Versioned):
    """The fields of `clubs.json`."""

    clubs: list[_StoredClub]  # the one last sat at comes first
    last_rules: HouseRules | None = None
    last_club: str | None = None

    def is_sound(self) -> bool:
        for rules in [self.last_rules or HouseRules(), *(each.rules for each in self.clubs)]:
            rules.check()
        return True

    def find(self, club_id: bytes) -> _StoredClub | None:
        return next((each for each in self.clubs if each.id == club_id.hex()), None)

    def of_table(self, table_id: bytes) -> Club | None:
        return next((each.club for each in self.clubs if table_id.hex() in each.tables), None)

    def update(self, club: _StoredClub) -> None:
        self.clubs = [club if each.id == club.id else each for each in self.clubs]

    def note_table(self, rules: HouseRules, club: _StoredClub | None) -> None:
        self.last_rules, self.last_club = rules, club.id if club else None
        if club:
            self.clubs = [club, *(each for each in self.clubs if each.id != club.id)]


FILE = json_file.Format("clubs.json", _VERSION, 64 * 1024 * 1024, _ClubsFile, _ClubsFile.is_sound)


def known(home: Path, found: Iterable["PastGame"] = ()) -> tuple[KnownClub, ...]:
    """List the clubs, the one last sat at first. Of two with one name, the one with more games keeps it.

    Last come those that only the `found` games name, as on a new laptop or after damage to the file.
    """
    file, labels = _read(home), dict[str, str]()
    for past in sorted(found, key=lambda past: -past.started):
        if past.club and not file.find(past.club.id):
            game = past.game
            rules, people = as_chosen(game.rules, game.starters), tuple(game.players[s] for s in game.people)
            file.clubs.append(_StoredClub(past.club.id.hex(), past.club.name, rules, people))
    for each in sorted(file.clubs, key=lambda each: -len(each.tables)):
        name = label = each.club.name
        for number in range(2, len(file.clubs) + 2):
            if fold(label) in map(fold, labels.values()):
                label = f"{name} {number}"
        labels[each.id] = label
    return tuple(
        KnownClub(each.club, labels[each.id], each.rules, each.people, each.id == file.last_club)
        for each in file.clubs
    )


def trusts(home: Path, table_id: bytes, club_id: bytes, past: "PastGame") -> bool:
    """Whether no stranger can have invented this game: we accept the table, or a member has played it."""
    file = _read(home)
    members = club.members if (club := file.find(club_id)) else ()
    has_member = any(key and key.hex() in members for seat in past.keys for key in seat)
    return has_member or file.of_table(table_id) is not None


def last_rules(home: Path) -> HouseRules | None:
    """Give the rules of the last table that we hosted or joined. Practice has no such table."""
    return _read(home).last_rules


def of_table(home: Path, table_id: bytes) -> Club | None:
    """Find the club as whose we have accepted the game with this first table, at any version."""
    return _read(home).of_table(table_id)


def games(home: Path, club_id: bytes) -> dict[GameName, Path]:
    """Find the club's games that this laptop has, with those below version 3, whose charters name no club."""
    from p2p_selbu.store.history import lookup

    tables = set(club.tables if (club := _read(home).find(club_id)) else ())
    return {
        each.name: home / name
        for name, each in lookup.refresh(home)[0].files.items()
        if not each.is_practice and (each.club == club_id.hex() or each.table in tables)
    }


def remember(home: Path, first: "Charter", charter: "Charter", club: Club | None, *, is_chosen: bool) -> None:
    """Note that we sit in the game that began with `first`, and whose roster is now that of `charter`.

    `is_chosen` says that our person hosts it as the club's. With no `club`, the game keeps any that it has.
    """
    own, roster, table = _own_keys(home), charter.roster, first.id.hex()
    # A phone that this laptop runs goes wherever we do, so it shows no more than our own key.
    others = (each for each in roster if each.via is None or roster[each.via].player not in own)
    keys = {each.player for each in others if each.player} - own
    rules = as_chosen(first.rules, len(first.roster))
    with _changing(home) as file:
        new = None
        if club := club or file.of_table(first.id):
            old = file.find(club.id) or _StoredClub(club.id.hex(), club.name, rules)
            people = tuple(charter.names[member] for member in sorted(charter.everyone))
            new = msgspec.structs.replace(old, rules=rules, people=people)
            is_open = is_chosen or not new.members or not first.abilities.shares_evening
            if is_open or table in new.tables or any(key.hex() in new.members for key in keys):
                new = new.grown(keys, [table])
        file.note_table(rules, new)


def add(home: Path, club_id: bytes, found: Iterable["PastGame"]) -> None:
    """List verified games as the club's. Whoever has played one with a member is a member too."""
    own = _own_keys(home)
    with _changing(home) as file:
        if club := file.find(club_id):
            ours = [past for past in found if _may_be_of(club_id, past)]
            members = set(map(bytes.fromhex, club.members))
            for past in sorted(ours, key=lambda past: past.started):
                keys = {key for seat in past.keys for key in seat if key} - own
                members |= keys if keys & members else set()
            file.update(club.grown(members, (past.table for past in ours)))


def _may_be_of(club_id: bytes, past: "PastGame") -> bool:
    """Whether the game's charter names the club, or is of a version that can name none."""
    from p2p_selbu.protocol.versions import VERSIONS

    return past.club.id == club_id if past.club else not VERSIONS[past.protocol].shares_evening


def _own_keys(home: Path) -> frozenset[bytes]:
    from p2p_selbu.store import players

    return players.known(home)


def _read(home: Path) -> _ClubsFile:
    with suppress(Problem):
        if file := FILE.read(home):
            return file
    return _ClubsFile(_VERSION, [])


@contextmanager
def _changing(home: Path) -> Iterator[_ClubsFile]:
    """Lock and read the file, and write it afterwards if it has changed."""
    path = home / FILE.name
    with json_file.locked(path, _LOCK_SECONDS):
        file = FILE.read_to_replace(home) or _ClubsFile(_VERSION, [])
        with json_file.saving(path, file):
            yield file
