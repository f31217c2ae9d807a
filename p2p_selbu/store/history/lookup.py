"""Finds games in the home without listing the whole history, and adds those that were fetched."""

from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from p2p_selbu.game.evening import GameName
from p2p_selbu.store.history import marks
from p2p_selbu.store.history.index import PastGame, Scope
from p2p_selbu.store.history.scan import RecordScanner, list_files
from p2p_selbu.store.home import record_path, write_whole

# The most that the end of a game verifies. Bytes, not seconds, so that its processes all decide alike.
BYTES_AT_THE_END = 5_000_000


class Saved(NamedTuple):
    """A verified record in the home."""

    path: Path
    past: PastGame


def find(home: Path, tables: Iterable[bytes]) -> dict[GameName, Saved]:
    """Find every ending of these tables."""
    wanted = {table.hex() for table in tables}
    sound = records_of(home, refresh(home, tables=wanted)[0], wanted) if wanted else []
    return {past.name: Saved(home / name, past) for name, past in sound}


def keep(home: Path, data: bytes, past: PastGame) -> Path:
    """Store a record that was fetched and verified."""
    path = record_path(home, past.started, past.hash).with_suffix(marks.FETCHED)
    write_whole(path, data)
    note_verified(home, path, past)
    return path


def note_verified(home: Path, path: Path, past: PastGame) -> None:
    """Take a file as sound. The marks take it in when they are next read."""
    with RecordScanner(home, set(), Scope.NEW) as scanner:
        scanner.add_verdict(path, past)


def pile(home: Path) -> list[Path]:
    """List the files that have yet to be verified, if they are too many for `refresh`."""
    known, has_pile = refresh(home)
    return [home / name for name in sorted(known.uncovered(home, list_files(home)[0]))] if has_pile else []


def refresh(
    home: Path,
    *,
    new: Saved | None = None,
    tables: Collection[str] = (),
    verifies_if: Callable[[marks.Marks], bool] = lambda _: False,
) -> tuple[marks.Marks, bool]:
    """Bring the marks up to date. Gives them, and whether too much is left to verify for a game's end.

    New files are verified if they claim one of `tables`, or if they are few and `verifies_if` says so.
    """
    names, _ = list_files(home)
    stored = marks.read(home, names)
    known = stored or marks.Marks()
    with RecordScanner(home, known.uncovered(home, names), Scope.NEW if stored else Scope.TOTALS) as scanner:

        def found() -> marks.Marks:
            return known.plus(home, scanner.sound(), dict(scanner.unsound()))

        if new:
            scanner.add_verdict(*new)
        unverified = scanner.unverified_bytes
        if unverified <= BYTES_AT_THE_END and unverified and verifies_if(found()):
            scanner.verify()
        elif unverified and tables:
            from p2p_selbu.store.records import table_claimed_by

            scanner.verify(only=lambda path: table_claimed_by(path).hex() in tables)
    if (current := found()) != stored:
        marks.write(home, current)
    return current, unverified > BYTES_AT_THE_END


def records_of(home: Path, known: marks.Marks, tables: Collection[str]) -> list[tuple[str, PastGame]]:
    """Load the sound records of these tables, by file name, as they were written."""
    names = {name for name, each in known.files.items() if each.table in tables}
    if not names:
        return []
    with RecordScanner(home, names, Scope.LISTED) as scanner:
        scanner.verify()
    return list(scanner.sound())
