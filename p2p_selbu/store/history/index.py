"""A cache of what verifying each record gave, so that a record is verified once.

A file's *stamp* (name, inode, size, times) gives the digest of its bytes, and the digest gives the
verdict. So a file that changes is noticed without being read, and one that was only renamed, copied
or restored from a backup is hashed again but not verified again.

The index grows with the history, so the end of a game does not rewrite it. It leaves each new verdict in
a small file of the same format in `history.new/`, and the next listing moves those into the index.

Every entry is true whoever wrote it and whenever, so processes share the files without a lock: each
replaces a file whole, and an entry lost in a race costs one more verification.
"""

import hashlib
import os
import time
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cache, partial
from pathlib import Path
from typing import Generic, TypeVar

import msgspec
from msgspec import structs

from p2p_selbu import __version__
from p2p_selbu.errors import Problem
from p2p_selbu.game.evening import Club, GameName
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.game.state import Game
from p2p_selbu.store.home import FileTooBig, check_size, write_whole

MAGIC = b"SELBU-RECORD"  # as in `protocol.record`, which cannot be imported without the cryptography

_FILE_NAME = "history.index"
_NEW_FOLDER = "history.new"
_HEADING = b"selbu-p2p history index 1"
_MAX_BYTES = 256 * 1024 * 1024  # some 80,000 games
_BLOCK = 64 * 1024
# File times move in steps, of two seconds on FAT. Within one, a change may leave the stamp as it was.
_CLOCK_STEP_NS = 2_000_000_000


class PastGame(msgspec.Struct, frozen=True, tag="game"):
    """What the history keeps of a sound record."""

    table: str
    started: int  # Unix seconds, by the host's clock
    hash: str
    game: Game  # as it ended
    disputed: tuple[str, ...] = ()  # the names of those whom a minority went on without
    protocol: int = 1  # an older release's entry says 1 for any table that it knows
    # From version 3, and as in `Record`:
    tonight: tuple[GameName, ...] = ()
    club: Club | None = None
    keys: tuple[tuple[bytes | None, ...], ...] = ()
    paused: bool | None = None

    @property
    def name(self) -> GameName:
        return GameName(bytes.fromhex(self.table), bytes.fromhex(self.hash))

    @property
    def has_evening(self) -> bool:
        """Whether its charter says which games it is settled with, as from version 3."""
        return bool(self.keys)

    def has_seated(self, key: bytes) -> bool:
        return any(key in holders for holders in self.keys)


class _StoredGame(PastGame, frozen=True, tag="game"):
    """A game as the index has it. Releases 1.0 and 2.0 leave out `disputed`, also when they rewrite ours."""

    disputed: tuple[str, ...] | None = None  # type: ignore[assignment]


class Fault(msgspec.Struct, frozen=True, tag="fault"):
    """The `Problem` that a file gave. It holds for one release: the next may be able to read the file."""

    key: str
    facts: dict[str, str]
    release: str


Verdict = PastGame | Fault
_VERDICT: "msgspec.json.Decoder[_StoredGame | Fault]" = msgspec.json.Decoder(_StoredGame | Fault)
_V = TypeVar("_V")


@dataclass
class _IndexBody(Generic[_V]):
    """An index file's body: a digest for each stamp, and a verdict for each digest.

    Release 1.0 may share the file. It would drop what it does not know from a game, and it refuses
    records that we can read. So we trust only the games in its `verdicts`, and keep our faults and the
    games with newer rules, a changed roster or a charged round in `verdicts_2`, which it ignores.
    Release 2.0 would do the same to a game of version 3, so those are in `verdicts_3`.
    """

    digests: dict[str, str] = field(default_factory=dict)
    verdicts: dict[str, _V] = field(default_factory=dict)
    verdicts_2: dict[str, _V] = field(default_factory=dict)
    verdicts_3: dict[str, _V] = field(default_factory=dict)

    @property
    def parts(self) -> tuple[dict[str, _V], ...]:
        return self.verdicts, self.verdicts_2, self.verdicts_3

    def only(self, digest: str) -> "_IndexBody[_V]":
        return _IndexBody({}, *({digest: part[digest]} if digest in part else {} for part in self.parts))


class Scope(Enum):
    """How much of the index is wanted. Only `ALL` rewrites the index file."""

    ALL = auto()
    TOTALS = auto()  # every game, but with only the last line of its score sheet
    LISTED = auto()  # only the games of the listed files
    NEW = auto()  # only the verdicts in `history.new/`


class Index:
    """The index in memory. It is read when this is made, and written by `save`."""

    def __init__(self, home: Path, scope: Scope) -> None:
        self._path, self._new_folder, self._scope = home / _FILE_NAME, home / _NEW_FOLDER, scope
        self.too_big: FileTooBig | None = None
        stored = _IndexBody[msgspec.Raw]()
        try:
            stored = stored if scope is Scope.NEW else _read(self._path)
        except FileTooBig as problem:
            self.too_big = problem
        self._stored_digests = stored.digests
        self._undecoded = stored if scope is Scope.LISTED else _IndexBody[msgspec.Raw]()
        self.verdicts = {} if scope is Scope.LISTED else _decode(stored, brief=scope is Scope.TOTALS)
        self._in_index = set(self.verdicts)
        self._in_new_folder: set[str] = set()
        self._digests: dict[str, str] = {}  # of the files that this process has seen
        self._seen: set[str] = set()

    def digest(self, path: Path, status: os.stat_result) -> str:
        """The hash of the file's bytes as they are now, from the index if it can be. Raises `OSError`."""
        times = status.st_mtime_ns, status.st_ctime_ns
        stamp = f"{path.name!a} {status.st_ino} {status.st_size} {times}"
        now = time.time_ns()
        digest = self._digests.get(stamp) or self._stored_digests.get(stamp) or _hash(path)
        if all(abs(now - moment) > _CLOCK_STEP_NS for moment in times):
            self._digests[stamp] = digest
        self._seen.add(digest)
        if digest not in self.verdicts:
            stored = _decode(self._undecoded.only(digest), brief=False)
            self.verdicts |= stored
            self._in_index |= stored.keys()
        if digest not in self.verdicts:
            with suppress(FileTooBig):
                new = _decode(_read(self._new_folder / digest), brief=False)
                self.verdicts |= new
                self._in_new_folder |= new.keys()
        return digest

    def save(self) -> None:
        """Keep what is known of the files that `digest` has seen, and what others added meanwhile."""
        ours = {digest: verdict for digest, verdict in self.verdicts.items() if digest in self._seen}
        with suppress(Problem, OSError):  # a home that cannot be written only makes the next listing slow
            if self._scope is not Scope.ALL or self.too_big:
                for digest in ours.keys() - self._in_index - self._in_new_folder:
                    _write(self._new_folder / digest, {}, {digest: ours[digest]})
                    self._in_new_folder.add(digest)
                return
            if self._digests != self._stored_digests or ours.keys() != self._in_index:
                newest = _read(self._path)
                for stored in newest.parts:
                    for digest in stored.keys() & self.verdicts.keys():
                        del stored[digest]
                _write(self._path, self._digests, _decode(newest, brief=False) | ours)
                self._stored_digests, self._in_index = dict(self._digests), set(ours)
            for path in self._new_folder.iterdir():
                if path.name in ours:
                    path.unlink()


def _hash(path: Path) -> str:
    """Hash the file with SHA-256.

    What does not begin as a record is refused for that alone, so the rest of it is not read.
    """
    with path.open("rb") as file:
        hashed = hashlib.sha256(start := file.read(_BLOCK))
        while start.startswith(MAGIC) and (block := file.read(_BLOCK)):
            hashed.update(block)
    return hashed.hexdigest()


def _read(path: Path) -> _IndexBody[msgspec.Raw]:
    """Read an index file. It gives nothing if it is missing, damaged or of another version.

    Only a sound one is held in memory.
    """
    with suppress(OSError, ValueError, msgspec.DecodeError):
        if check_size(path, _MAX_BYTES):
            with path.open("rb") as file:
                first_line, checksum = file.readline(_BLOCK), 0
                if first_line.startswith(_HEADING):
                    for block in iter(partial(file.read, _BLOCK), b""):
                        checksum = zlib.crc32(block, checksum)
                if first_line == _first_line(checksum):
                    size = file.tell() - file.seek(len(first_line))
                    return msgspec.json.decode(file.read(size), type=_IndexBody[msgspec.Raw])
    return _IndexBody()


def _decode(stored: _IndexBody[msgspec.Raw], *, brief: bool) -> dict[str, Verdict]:
    verdicts: dict[str, Verdict] = {}
    for digest, raw in (stored.verdicts | stored.verdicts_2 | stored.verdicts_3).items():
        with suppress(ValueError, msgspec.DecodeError):  # from a later release, perhaps
            verdict = _VERDICT.decode(raw)
            if isinstance(verdict, _StoredGame):
                if verdict.disputed is not None or _is_whole_in_older_releases(verdict.game):
                    game = _brief(verdict.game) if brief else verdict.game
                    whole = structs.replace(verdict, game=game, disputed=verdict.disputed or ())
                    verdicts[digest] = PastGame(*structs.astuple(whole))
            elif verdict.release == __version__ and digest in stored.verdicts_2:
                verdicts[digest] = verdict
    return verdicts


def _is_whole_in_older_releases(game: Game) -> bool:
    """Whether an older release's entry for the game lacks nothing.

    That is so if the game cannot be disputed, and no bot has cheated in it.
    """
    if any(out.why == "cheated" and game.owners[out.seat] is not None for out in game.out):
        return False
    gone = [out.seat for out in game.out if out.why in ("voted", "left") and not out.is_retired]
    if game.seated:  # a seat that has come back is no longer among those who are out
        return not gone and all(each.how in ("late", "friend", "bot") for each in game.seated)

    def people(seats: Iterable[int]) -> int:
        return len({seat if game.owners[seat] is None else game.owners[seat] for seat in seats})

    # In a dispute, those who go on are no more people than those whom they put out.
    return not gone or people(game.seats) > people(gone)


def _brief(game: Game) -> Game:
    """The game with its last score on every line of the sheet.

    That keeps the sheet's length and totals, in a tenth of the memory.
    """
    return replace(game, sheet=game.sheet[-1:] * len(game.sheet))


def _part_for(verdict: Verdict, contents: _IndexBody[Verdict]) -> dict[str, Verdict]:
    """Choose the oldest part of the index whose releases can read the verdict and write it back whole."""
    from p2p_selbu.protocol.versions import VERSIONS  # late, since most listings write nothing

    if not isinstance(verdict, PastGame):
        return contents.verdicts_2
    if VERSIONS[verdict.protocol].shares_evening:
        return contents.verdicts_3
    return contents.verdicts if _is_known_to_release_1(verdict.game) else contents.verdicts_2


def _is_known_to_release_1(game: Game) -> bool:
    is_charged = any(score.charged for score in game.sheet)
    return not (game.roster_changed or is_charged) and _are_known_to_release_1(game.rules)


@cache
def _are_known_to_release_1(rules: HouseRules) -> bool:
    from p2p_selbu.protocol.versions import VERSIONS, oldest_for  # late, since most listings write nothing

    return VERSIONS[oldest_for(rules)].is_release_1


def _write(path: Path, digests: dict[str, str], verdicts: Mapping[str, Verdict]) -> None:
    contents = _IndexBody[Verdict](digests)
    for digest, verdict in verdicts.items():
        _part_for(verdict, contents)[digest] = verdict
    body = msgspec.json.encode(contents)
    write_whole(path, _first_line(zlib.crc32(body)) + body)


def _first_line(checksum: int) -> bytes:
    return b"%s %08x\n" % (_HEADING, checksum)
