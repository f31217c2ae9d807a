"""The files in a home that may be records, and which of them verify."""

import os
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from p2p_selbu import __version__
from p2p_selbu.errors import Problem, StorageError
from p2p_selbu.store.history.index import Fault, Index, PastGame, Verdict
from p2p_selbu.store.home import records_folder

if TYPE_CHECKING:
    from p2p_selbu.store.records import Record

_MAGIC = b"SELBU-RECORD"  # as in `protocol.record`, which cannot be imported without the cryptography
_SYSTEM_FILES = frozenset({"desktop.ini", "thumbs.db"})
_SAVE_SECONDS = 5  # the most work that a killed rebuild of the index loses


class _File(NamedTuple):
    """A file that may be a record. These sort by the time of writing."""

    written: int
    digest: str
    path: Path
    size: int


class RecordScanner:
    """Finds the record files in a home, and verifies those that the index has no verdict on."""

    def __init__(self, home: Path) -> None:
        self._index = Index(home)
        self._unreadable: dict[Path, Problem] = {}
        self._files = sorted(filter(None, map(self._identify, self._candidates(home))))

    @classmethod
    @contextmanager
    def open(cls, home: Path) -> Iterator["RecordScanner"]:
        """What is learned in the block goes into the index, also when Ctrl-C ends it."""
        scanner = cls(home)
        try:
            yield scanner
        finally:
            scanner._index.save()

    @property
    def unverified_bytes(self) -> int:
        return sum(file.size for file in self._unverified() if _starts_as_record(file.path))

    def add_verdict(self, path: Path, past: PastGame) -> None:
        if file := self._identify(path):
            self._index.verdicts[file.digest] = past

    def verify(self, progress: Callable[[int, int], None] | None = None) -> None:
        """Verify every file that the index has no verdict on."""
        unverified, saved = self._unverified(), time.monotonic()
        for done, file in enumerate(unverified):
            if progress:
                progress(done, len(unverified))
            self._verify_file(file)
            if time.monotonic() - saved > _SAVE_SECONDS:
                self._index.save()
                saved = time.monotonic()

    def sound(self) -> Iterator[tuple[Path, PastGame]]:
        """The files that verified, in the order in which they were written."""
        for file in self._files:
            if isinstance(verdict := self._index.verdicts.get(file.digest), PastGame):
                yield file.path, verdict

    def skipped(self) -> dict[Path, Problem]:
        faults = {
            file.path: StorageError(
                "history.unsound", path=file.path, problem=Problem(verdict.key, **verdict.facts)
            )
            for file in self._files
            if isinstance(verdict := self._index.verdicts.get(file.digest), Fault)
        }
        return faults | self._unreadable

    def _verify_file(self, file: _File) -> None:
        from p2p_selbu.store import records  # brings in the cryptography, which a warm index does without

        try:
            verdict: Verdict = summary(records.read(file.path))
        except Problem as problem:
            fault = problem.facts.get("problem")
            if not isinstance(fault, Problem):  # it could not be read, which may pass
                self._skip(file.path, problem.facts.get("cause"))
                return
            verdict = Fault(fault.key, {name: str(fact) for name, fact in fault.facts.items()}, __version__)
        now = self._identify(file.path)
        if now and now.digest == file.digest:  # or else it is still being copied
            self._index.verdicts[file.digest] = verdict

    def _unverified(self) -> list[_File]:
        unknown = {file.digest: file for file in self._files if file.digest not in self._index.verdicts}
        return list(unknown.values())

    def _candidates(self, home: Path) -> Iterator[Path]:
        """Everything in the records folder and below, and whatever in the home looks like a record."""
        for folder, folders, names in os.walk(records_folder(home), onerror=self._cannot_list):
            folders[:] = filter(_is_candidate, folders)
            yield from (Path(folder, name) for name in names if _is_candidate(name))
        _, _, names = next(os.walk(home, onerror=self._cannot_list), ("", [], []))
        paths = (home / name for name in names if _is_candidate(name))
        yield from (path for path in paths if path.suffix.lower() == ".selbu" or _starts_as_record(path))

    def _identify(self, path: Path) -> _File | None:
        try:
            status = path.stat()
            if stat.S_ISREG(status.st_mode):  # a pipe would never end
                return _File(status.st_mtime_ns, self._index.digest(path, status), path, status.st_size)
        except OSError as error:
            self._skip(path, error.strerror)
        return None

    def _cannot_list(self, error: OSError) -> None:
        self._skip(Path(error.filename), error.strerror)

    def _skip(self, path: Path, cause: object) -> None:
        if os.path.lexists(path):
            self._unreadable[path] = StorageError("history.unreadable", path=path, cause=cause)


def summary(record: "Record") -> PastGame:
    return PastGame(record.table, record.started, record.hash, record.game)


def _starts_as_record(path: Path) -> bool:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(len(_MAGIC)) == _MAGIC
    return False


def _is_candidate(name: str) -> bool:
    """False for what file managers leave behind, and for a record that is still being written."""
    return not name.startswith(".") and name.lower() not in _SYSTEM_FILES
