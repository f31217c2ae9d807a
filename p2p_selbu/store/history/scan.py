"""The files in a home that may be records, and which of them verify."""

import os
import stat
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, suppress
from pathlib import Path
from typing import NamedTuple

from p2p_selbu.errors import Problem, StorageError
from p2p_selbu.store.history import workers
from p2p_selbu.store.history.index import MAGIC, Fault, Index, PastGame, Scope
from p2p_selbu.store.home import MAX_RECORD_BYTES, FileTooBig, records_folder

_SYSTEM_FILES = frozenset({"desktop.ini", "thumbs.db"})
_SAVE_SECONDS = 5  # the most work that a killed rebuild of the index loses
_BYTES_FOR_WORKERS = 1_000_000  # less than this is verified before they could start


def list_files(home: Path) -> tuple[set[str], list[OSError]]:
    """List the possible records, by their paths within the home, and the folders that cannot be read.

    That is everything in the records folder and below, and whatever in the home looks like a record.
    """
    found, errors = set[str](), list[OSError]()
    for folder, folders, names in os.walk(records_folder(home), onerror=errors.append):
        folders[:] = filter(_is_candidate, folders)
        within = os.path.relpath(folder, home) + os.sep
        found.update(within + name for name in names if _is_candidate(name))
    _, _, names = next(os.walk(home, onerror=errors.append), ("", [], []))
    for name in filter(_is_candidate, names):
        if name.lower().endswith(".selbu") or _starts_as_record(home / name):
            found.add(name)
    return found, errors


class _File(NamedTuple):
    """A file that may be a record. These sort by the time of writing."""

    written: int
    digest: str
    name: str
    path: Path
    size: int


class RecordScanner(AbstractContextManager["RecordScanner"]):
    """Looks the named files up in the index, and verifies those that it has no verdict on.

    What it learns is saved in the index when its block ends, also at Ctrl-C.
    """

    def __init__(self, home: Path, names: set[str], scope: Scope, errors: Iterable[OSError] = ()) -> None:
        self._home = home
        self.index = Index(home, scope)
        self._unreadable: dict[Path, Problem] = {}
        for error in errors:
            self._skip(Path(error.filename), error.strerror)
        self._files = sorted(filter(None, map(self._identify, sorted(names))))

    def __exit__(self, *_: object) -> None:
        self.index.save()

    @property
    def unverified_bytes(self) -> int:
        return sum(file.size for file in self._unverified() if _starts_as_record(file.path))

    def add_verdict(self, path: Path, past: PastGame) -> None:
        """Take a file as sound without verifying it, because this process wrote it."""
        if file := self._identify(str(path)):
            self.index.verdicts[file.digest] = past

    def verify(
        self,
        progress: Callable[[int, int], None] | None = None,
        *,
        parallel: bool = False,
        only: Callable[[Path], bool] = lambda _: True,
    ) -> None:
        """Verify every file that the index has no verdict on, or those of them that `only` picks."""
        largest_first = sorted(self._unverified(), key=lambda file: -file.size)
        unverified = {file.path: file for file in largest_first if only(file.path)}
        if progress and unverified:
            progress(0, len(unverified))
        parallel = parallel and self.unverified_bytes > _BYTES_FOR_WORKERS
        saved = time.monotonic()
        with closing(workers.verify(list(unverified), parallel=parallel)) as outcomes:
            for done, (path, outcome) in enumerate(outcomes, 1):
                file = unverified[path]
                if isinstance(outcome, workers.Unreadable):
                    self._skip(path, outcome.cause)
                elif isinstance(outcome, workers.Unchecked):
                    self._unreadable[path] = StorageError("log.record", path=path)
                elif (now := self._identify(file.name)) and now.digest == file.digest:
                    self.index.verdicts[file.digest] = outcome  # or else it is still being copied
                if progress:
                    progress(done, len(unverified))
                if time.monotonic() - saved > _SAVE_SECONDS:
                    self.index.save()
                    saved = time.monotonic()

    def sound(self) -> Iterator[tuple[str, PastGame]]:
        """The files that verified, in the order in which they were written."""
        for file in self._files:
            if isinstance(verdict := self.index.verdicts.get(file.digest), PastGame):
                yield file.name, verdict

    def unsound(self) -> Iterator[tuple[str, Fault]]:
        for file in self._files:
            if isinstance(verdict := self.index.verdicts.get(file.digest), Fault):
                yield file.name, verdict

    def skipped(self) -> dict[Path, Problem]:
        faults: dict[Path, Problem] = {}
        for name, fault in self.unsound():
            path = self._home / name
            faults[path] = StorageError(
                "history.unsound", path=path, problem=Problem(fault.key, **fault.facts)
            )
        return faults | self._unreadable

    def _unverified(self) -> list[_File]:
        unknown = {file.digest: file for file in self._files if file.digest not in self.index.verdicts}
        return list(unknown.values())

    def _identify(self, name: str) -> _File | None:
        path = self._home / name
        try:
            status = path.stat()
            if status.st_size > MAX_RECORD_BYTES:
                self._unreadable[path] = FileTooBig(path, status.st_size, MAX_RECORD_BYTES)
            elif stat.S_ISREG(status.st_mode):  # a pipe would never end
                return _File(status.st_mtime_ns, self.index.digest(path, status), name, path, status.st_size)
        except OSError as error:
            self._skip(path, error.strerror)
        return None

    def _skip(self, path: Path, cause: object) -> None:
        if os.path.lexists(path):
            self._unreadable[path] = StorageError("history.unreadable", path=path, cause=cause)


def _starts_as_record(path: Path) -> bool:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(len(MAGIC)) == MAGIC
    return False


def _is_candidate(name: str) -> bool:
    """Whether a file of this name may be a record.

    What file managers leave behind is not, and neither is a record that is still being written.
    """
    return not name.startswith(".") and name.lower() not in _SYSTEM_FILES
