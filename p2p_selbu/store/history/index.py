"""A cache of what verifying each record gave, so that a record is verified once.

A file's *stamp* (name, inode, size, times) gives the digest of its bytes, and the digest gives the
verdict. So a file that changes is noticed without being read, and one that was only renamed, copied
or restored from a backup is hashed again but not verified again.

Every entry is true whoever wrote it and whenever, so processes share the file without a lock: each
replaces it whole, and an entry lost in a race costs one more verification.
"""

import hashlib
import os
import time
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from p2p_selbu import __version__
from p2p_selbu.errors import Problem
from p2p_selbu.game.state import Game
from p2p_selbu.store.home import write_whole

_FILE_NAME = "history.index"
_HEADING = b"selbu-p2p history index 1"
# File times move in steps, of two seconds on FAT. Within one, a change may leave the stamp as it was.
_CLOCK_STEP_NS = 2_000_000_000


class PastGame(msgspec.Struct, frozen=True, tag="game"):
    """What the history keeps of a sound record."""

    table: str
    started: int  # Unix seconds, by the host's clock
    hash: str
    game: Game  # as it ended


class Fault(msgspec.Struct, frozen=True, tag="fault"):
    """The `Problem` that a file gave. It holds for one release: the next may be able to read the file."""

    key: str
    facts: dict[str, str]
    release: str


Verdict = PastGame | Fault


@dataclass(slots=True)
class _Contents:
    """The index file's body: a digest for each stamp, and a verdict for each digest."""

    digests: dict[str, str] = field(default_factory=dict)
    verdicts: dict[str, Verdict] = field(default_factory=dict)


class Index:
    """The index file in memory. It is read when this is made, and written by `save`."""

    def __init__(self, home: Path) -> None:
        self._path = home / _FILE_NAME
        self._stored = _read(self._path)
        self._digests: dict[str, str] = {}  # of the files that this process has seen
        self._seen: set[str] = set()
        self.verdicts = dict(self._stored.verdicts)

    def digest(self, path: Path, status: os.stat_result) -> str:
        """The SHA-256 of the file as it is now. Raises `OSError`."""
        times = status.st_mtime_ns, status.st_ctime_ns
        stamp = f"{path.name!a} {status.st_ino} {status.st_size} {times}"
        is_settled = all(abs(time.time_ns() - moment) > _CLOCK_STEP_NS for moment in times)
        digest = self._digests.get(stamp) or self._stored.digests.get(stamp)
        if digest is None:
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
        if is_settled:
            self._digests[stamp] = digest
        self._seen.add(digest)
        return digest

    def save(self) -> None:
        """Keep what is known of the files that `digest` has seen, and what others added meanwhile."""
        ours = {digest: verdict for digest, verdict in self.verdicts.items() if digest in self._seen}
        if self._digests == self._stored.digests and ours.keys() == self._stored.verdicts.keys():
            return
        newest = _read(self._path).verdicts
        theirs = {digest: verdict for digest, verdict in newest.items() if digest not in self.verdicts}
        self._stored = _Contents(dict(self._digests), theirs | ours)
        body = msgspec.json.encode(self._stored)
        with suppress(Problem):  # a home that cannot be written only makes the next listing slow
            write_whole(self._path, _first_line(body) + b"\n" + body)


def _read(path: Path) -> _Contents:
    with suppress(OSError, ValueError, msgspec.DecodeError):
        first_line, _, body = path.read_bytes().partition(b"\n")
        if first_line == _first_line(body):
            stored = msgspec.json.decode(body, type=_Contents)
            return _Contents(stored.digests, {key: v for key, v in stored.verdicts.items() if _holds(v)})
    return _Contents()


def _holds(verdict: Verdict) -> bool:
    return isinstance(verdict, PastGame) or verdict.release == __version__


def _first_line(body: bytes) -> bytes:
    return b"%s %08x" % (_HEADING, zlib.crc32(body))
