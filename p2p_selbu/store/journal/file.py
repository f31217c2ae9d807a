"""Journals as files in the home: one process holds each, and only its owner can read it."""

import contextlib
import secrets
import stat
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import filelock

from p2p_selbu import unforeseen
from p2p_selbu.errors import JournalInUse, Problem, StorageError
from p2p_selbu.protocol.versions import VERSIONS
from p2p_selbu.store.home import journals_folder, prepare, sync, write_whole, writing
from p2p_selbu.store.journal.format import (
    MAX_BYTES,
    VERSION,
    Contents,
    Journal,
    Owner,
    first_bytes,
    parse,
)
from p2p_selbu.store.verdicts import file as verdict_file

_GLANCE_SECONDS = 0.1


class JournalFile:
    """A journal that this process has locked, open for appending."""

    def __init__(self, path: Path) -> None:
        """Take the lock, read the file, and cut off a torn tail. A damaged file is left as it is."""
        self.path = path
        self._failure: Problem | None = None
        self._is_deleted = False
        self._lock = _take_lock(path)
        with contextlib.ExitStack() as undo:
            undo.callback(self._lock.release)
            contents = _read(path)
            with writing(path):
                self._file = undo.enter_context(path.open("r+b", buffering=0))
                self._file.truncate(contents.sound_bytes)
                self._file.seek(contents.sound_bytes)
                # A killed process may have written its last block without syncing it.
                sync(self._file.fileno())
            undo.pop_all()
        self.journal = Journal(self, contents)

    @classmethod
    def create(cls, home: Path, owner: Owner) -> "JournalFile":
        folder = journals_folder(home, VERSION)
        prepare(home)
        with writing(folder):
            folder.mkdir(mode=0o700, exist_ok=True)
        path = folder / f"{owner.created}-{secrets.token_hex(4)}.journal"
        write_whole(path, first_bytes(owner))
        return cls(path)

    def append(self, data: bytes) -> None:
        # A block after a torn one would turn a tail that can be cut off into damage.
        if self._failure:
            raise self._failure
        if self._is_deleted:  # the game is over, and its links stay up for chat
            return
        try:
            with writing(self.path):
                rest = memoryview(data)
                while rest:
                    rest = rest[self._file.write(rest) :]
                sync(self._file.fileno())
        except Problem as failure:
            self._failure = failure
            raise

    def close(self) -> None:
        self._file.close()
        self._lock.release()

    def delete(self) -> None:
        """Delete the journal, with its verdicts and its lock. Only `JournalLease` calls this."""
        self._is_deleted = True
        self._file.close()
        verdict_file.delete_beside(self.path)
        with contextlib.suppress(OSError):
            self.path.unlink()
        self._lock.release()
        with contextlib.suppress(OSError):
            _lock_path(self.path).unlink()


@dataclass(frozen=True, eq=False)
class JournalInfo:
    """What can be learned about a journal file without holding it."""

    path: Path
    written: float  # Unix seconds
    size: int

    @property
    def created(self) -> float:
        """When the journal was made, in Unix seconds.

        It is read from the name, which a damaged one has too.
        """
        milliseconds = self.path.name.partition("-")[0]
        return int(milliseconds) / 1000 if milliseconds.isdecimal() else self.written

    @cached_property
    def contents(self) -> Contents | Problem:
        """The journal's notes, or why it cannot be read.

        The messages are left out, since a home may hold many games that were never finished.
        """
        try:
            return replace(_read(self.path), blobs=[])
        except Problem as problem:
            return problem

    @cached_property
    def in_use(self) -> bool:
        if not self.path.exists():
            return True  # by a process that has just finished with it
        try:
            _take_lock(self.path, _GLANCE_SECONDS).release()
        except Problem as problem:
            return isinstance(problem, JournalInUse)
        return False


def list_journals(home: Path) -> list[JournalInfo]:
    """List the home's journals, newest first."""
    found = []
    paths = [path for version in VERSIONS for path in journals_folder(home, version).glob("*.journal")]
    for path in sorted(paths, key=lambda path: path.name, reverse=True):
        with contextlib.suppress(OSError):  # its game has just ended
            facts = path.stat()
            found.append(JournalInfo(path, facts.st_mtime, facts.st_size))
    return found


def later_journals(home: Path) -> list[Problem]:
    """Name each journal in the folder of a version that we do not know. None of them stops another game."""
    known = {journals_folder(home, version) for version in VERSIONS}
    paths = (path for path in sorted(home.glob("journals-[0-9]*/*.journal")) if path.parent not in known)
    return [Problem("home.newer", path=path) for path in paths]


def _read(path: Path) -> Contents:
    try:
        facts = path.stat()
        if not stat.S_ISREG(facts.st_mode):  # reading a pipe or a device may never end
            raise StorageError("journal.not-a-journal")
        if facts.st_size > MAX_BYTES:
            raise StorageError("journal.too-big", size=-(-facts.st_size // 2**20), limit=MAX_BYTES // 2**20)
        return parse(path.read_bytes())
    except OSError as error:
        raise StorageError("journal.unreadable", path=path, problem=error.strerror or error) from None
    except Problem as problem:
        raise StorageError("journal.unreadable", path=path, problem=problem) from None
    except Exception as error:
        unforeseen.report(error, f"reading the journal {path.name}", tells=False)
        raise StorageError("journal.unreadable", path=path, problem=Problem("log.journal")) from None


def _lock_path(path: Path) -> Path:
    return path.with_suffix(".lock")


def _take_lock(path: Path, seconds: float = 1) -> filelock.BaseFileLock:
    # The wait outlasts another process's look at whether the journal is in use.
    lock = filelock.FileLock(_lock_path(path), mode=0o600, thread_local=False)
    with writing(_lock_path(path)):
        try:
            lock.acquire(timeout=seconds, poll_interval=0.01)
        except filelock.Timeout:
            raise JournalInUse("journal.in-use", path=path) from None
    return lock
