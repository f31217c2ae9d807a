"""A small cache of the all-time-highs and -lows, so that the end of a game need not read the whole history.

It names the files that it covers, and holds while all of those are still there. Every listing of the
history writes it anew, and so notices a covered file whose bytes have changed.
"""

import json
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec

from p2p_selbu import __version__
from p2p_selbu.errors import Problem
from p2p_selbu.store.history import stats
from p2p_selbu.store.history.index import PastGame
from p2p_selbu.store.home import read_limited, write_whole

_FILE_NAME = "history.marks"
_MAX_BYTES = 16 * 1024 * 1024  # some 250,000 games
_TABLE_DIGITS = 16


class Marks(msgspec.Struct, frozen=True):
    """The highest and lowest total of each contest, over the files that are named here."""

    version: Literal[3] = 3  # version 2 may have counted a disputed ending in place of the true one
    release: str = __version__  # the next may group the contests otherwise, or read more files
    tables: dict[str, str] = {}  # by the name of a sound record, the start of its table's id
    unsound: dict[str, tuple[int, int] | None] = {}  # by name, the file's size and time of writing
    starts: dict[str, int] = {}  # by name, when each game began that counts for an evening
    totals: list[tuple[stats.Contest, int, int]] = []

    @property
    def bounds(self) -> stats.Bounds:
        return {contest: (high, low) for contest, high, low in self.totals}

    def uncovered(self, home: Path, names: Collection[str]) -> set[str]:
        """Those of these file names that the marks know nothing of."""
        unchanged = {name for name, stamp in self.unsound.items() if stamp == _stamp(home / name)}
        return {name for name in names if name not in self.tables} - unchanged

    def files_of(self, games: Iterable[PastGame]) -> set[str]:
        """The names of the records of these tables that are already counted."""
        wanted = {past.table[:_TABLE_DIGITS] for past in games}
        return {name for name, table in self.tables.items() if table in wanted}

    def plus(self, home: Path, sound: Collection[tuple[str, PastGame]], unsound: Iterable[str]) -> "Marks":
        bounds = stats.bounds(stats.one_for_each_table(past for _, past in sound), self.bounds)
        return Marks(
            tables=self.tables | {name: past.table[:_TABLE_DIGITS] for name, past in sound},
            unsound=self.unsound | {name: _stamp(home / name) for name in unsound},
            starts=self.starts | starts(sound),
            totals=[(contest, high, low) for contest, (high, low) in bounds.items()],
        )


def starts(sound: Iterable[tuple[str, PastGame]]) -> dict[str, int]:
    return {name: past.started for name, past in sound if stats.is_settled(past.game)}


def read(home: Path, names: Collection[str]) -> Marks | None:
    """Read the stored marks. Gives None if there are none that hold for these files."""
    with suppress(Problem, OSError, ValueError, RecursionError, msgspec.DecodeError):
        marks = msgspec.convert(json.loads(read_limited(home / _FILE_NAME, _MAX_BYTES)), Marks)
        if marks.release == __version__ and all(name in names for name in marks.tables):
            return marks
    return None


def write(home: Path, marks: Marks) -> None:
    data = json.dumps(msgspec.to_builtins(marks)).encode()  # msgspec refuses a file name that is not UTF-8
    with suppress(Problem, OSError):  # without the file, the end of a game is only slower
        path = home / _FILE_NAME
        if not path.exists() or read_limited(path, _MAX_BYTES) != data:
            write_whole(path, data)


def _stamp(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = path.stat()
        return status.st_size, status.st_mtime_ns
    return None
