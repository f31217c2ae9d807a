"""A small cache with a line for each record, so that a lobby or the end of a game need not read the index.

It holds while all the files that it names are still there. Every listing of the history writes it anew, and
so notices a covered file whose bytes have changed.
"""

import hashlib
import json
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Literal

import msgspec

from p2p_selbu import __version__
from p2p_selbu.errors import Problem
from p2p_selbu.game.evening import GameName
from p2p_selbu.store.history import stats
from p2p_selbu.store.history.index import PastGame
from p2p_selbu.store.home import read_limited, write_whole

FETCHED = ".fetched.selbu"  # ends the name of a record that came from another laptop by itself
_FILE_NAME = "history.marks"
_MAX_BYTES = 32 * 1024 * 1024  # some 100,000 games


class Entry(msgspec.Struct, frozen=True, array_like=True):
    """What it takes to find a game, to place it in an evening, and to know its all-time marks."""

    table: str
    hash: str
    started: int
    preference: stats.Preference
    is_practice: bool
    is_settled: bool
    is_fetched: bool
    club: str  # its id, or nothing
    contest: str
    totals: tuple[int, int] | None  # the highest and the lowest, if the game can hold a mark

    @classmethod
    def of(cls, file_name: str, past: PastGame) -> "Entry":
        game, own = past.game, stats.own_extremes(past)
        return cls(
            past.table,
            past.hash,
            past.started,
            stats.preference(past),
            game.is_solo,
            stats.is_settled(game),
            file_name.endswith(FETCHED),
            past.club.id.hex() if past.club else "",
            _digest(stats.contest(game)),
            (own.high.total, own.low.total) if own else None,
        )

    @property
    def is_disputed(self) -> bool:
        return not self.preference[0]

    @property
    def name(self) -> GameName:
        return GameName(bytes.fromhex(self.table), bytes.fromhex(self.hash))


class Marks(msgspec.Struct, frozen=True):
    """An entry for each sound record, and the files that are known not to be sound."""

    version: Literal[3] = 3  # version 2 may have counted a disputed ending in place of the true one
    release: str = __version__  # the next may group the contests otherwise, or read more files
    files: dict[str, Entry] = {}  # by name, as they were written
    unsound: dict[str, tuple[int, int] | None] = {}  # by name, the file's size and time of writing

    def counted(self) -> dict[str, Entry]:
        """By table, the ending that counts."""
        return _counted(self.files.values())

    def bounds(self, past: PastGame, among: Collection[GameName] | None = None) -> stats.Bounds:
        """The marks that a game has to beat: those of all other games, or of those `among` these."""
        contest, tables = stats.contest(past.game), {each.table.hex() for each in among or ()}
        ours, entries = _digest(contest), list(self.files.values())
        if among is not None:  # as in a club's league, the order in which the files came has no say
            entries.sort(key=lambda each: each.hash)
        totals = [
            total
            for each in _counted(entries).values()
            if each.contest == ours and each.table != past.table and (among is None or each.table in tables)
            for total in each.totals or ()
        ]
        return {contest: (max(totals), min(totals))} if totals else {}

    def uncovered(self, home: Path, names: Collection[str]) -> set[str]:
        """Those of these file names that the marks know nothing of."""
        unchanged = {name for name, stamp in self.unsound.items() if stamp == _stamp(home / name)}
        return {name for name in names if name not in self.files} - unchanged

    def plus(self, home: Path, sound: Iterable[tuple[str, PastGame]], unsound: Iterable[str]) -> "Marks":
        return Marks(
            files=self.files | {name: Entry.of(name, past) for name, past in sound},
            unsound=self.unsound | {name: _stamp(home / name) for name in unsound},
        )


def read(home: Path, names: Collection[str]) -> Marks | None:
    """Read the stored marks. Gives None if there are none that hold for these files."""
    with suppress(Problem, OSError, ValueError, RecursionError, msgspec.DecodeError):
        marks = msgspec.convert(json.loads(read_limited(home / _FILE_NAME, _MAX_BYTES)), Marks)
        if marks.release == __version__ and marks.files and all(name in names for name in marks.files):
            return marks
    return None


def write(home: Path, marks: Marks) -> None:
    data = json.dumps(msgspec.to_builtins(marks)).encode()  # msgspec refuses a file name that is not UTF-8
    with suppress(Problem, OSError):  # without the file, the end of a game is only slower
        path = home / _FILE_NAME
        if marks.files and (not path.exists() or read_limited(path, _MAX_BYTES) != data):
            write_whole(path, data)


def _counted(entries: Iterable[Entry]) -> dict[str, Entry]:
    """Of equally good endings the first counts. It is fetched only if all its files are."""
    best: dict[str, Entry] = {}
    for each in entries:
        old = best.setdefault(each.table, each)
        is_copy = (each.hash, each.preference) == (old.hash, old.preference)
        if each.preference > old.preference or (is_copy and old.is_fetched):
            best[each.table] = each
    return best


@cache
def _digest(contest: stats.Contest) -> str:
    return hashlib.sha256(msgspec.json.encode(contest)).hexdigest()[:16]


def _stamp(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = path.stat()
        return status.st_size, status.st_mtime_ns
    return None
