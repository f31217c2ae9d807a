"""Record files: reading one verifies it, and a finished game writes one."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from p2p_selbu import unforeseen
from p2p_selbu.errors import Problem, StorageError
from p2p_selbu.game.evening import Club, GameName
from p2p_selbu.game.events import GameEvent, Start
from p2p_selbu.game.state import Game
from p2p_selbu.protocol.node import Node
from p2p_selbu.protocol.record import (
    check_record,
    claimed_table,
    disputed,
    lasting_keys,
    paused,
    story,
    tables,
    write_record,
)
from p2p_selbu.protocol.tree import Tree
from p2p_selbu.store.home import (
    MAX_RECORD_BYTES,
    check_size,
    real_path,
    record_path,
    records_folder,
    write_whole,
)

_CHARTER_BYTES = 16 * 1024


class RecordCheckError(StorageError):
    """Checking a record raised an unforeseen error. That says nothing of the file."""


@dataclass(frozen=True)
class Record:
    """A finished game, as its record tells it."""

    table: str
    started: int  # Unix seconds
    hash: str
    events: tuple[GameEvent, ...]
    disputed: tuple[str, ...] = ()  # the names of those whom a minority went on without
    protocol: int = 1
    tonight: tuple[GameName, ...] = ()
    club: Club | None = None
    keys: tuple[tuple[bytes | None, ...], ...] = ()  # by seat, the lasting key of each of its `holders`
    paused: bool | None = None  # whether it stood for eight hours. None if no muster says that it did

    @property
    def name(self) -> GameName:
        return GameName(bytes.fromhex(self.table), bytes.fromhex(self.hash))

    @cached_property
    def game(self) -> Game:
        start, *events = self.events
        assert isinstance(start, Start)
        return Game.begin(start).after(*events)

    @classmethod
    def ending_at(cls, final: Node) -> "Record":
        first = final.history()[0].position.charter
        names = tuple(charter.names[member] for charter, member in disputed(final))
        return cls(
            first.id.hex(),
            first.started,
            final.hash.hex(),
            story(final),
            names,
            first.version,
            first.tonight,
            first.club,
            lasting_keys(final),
            paused(final),
        )


def read(path: Path, progress: Callable[[int, int], None] | None = None) -> Record:
    try:
        return _verify(path, progress)[2]
    except Problem:
        raise
    except Exception as error:
        unforeseen.report(error, f"checking the record {path.name}", tells=False)
        raise RecordCheckError("log.record", path=path) from None


def save(home: Path, tree: Tree, final: Node) -> Path:
    """Write a finished game's record in the home, and give its path."""
    path = record_path(home, final.position.charter.started, final.hash.hex())
    data = write_record(tree, final)
    try:
        write_whole(path, data)
    except Problem:
        # Windows will not replace a file that another of the game's processes is reading.
        if not path.is_file() or _start_of(path, MAX_RECORD_BYTES) != data:
            raise
    return real_path(path)


def of_table(home: Path, table_id: bytes) -> Iterator[tuple[Tree, Node]]:
    """The sound records of one table that are in the home."""
    for path in sorted([*records_folder(home).glob("*.selbu"), *home.glob("*.selbu")]):
        with contextlib.suppress(Problem), unforeseen.contained(f"checking the record {path.name}"):
            if table_claimed_by(path) == table_id:
                yield _verify(path, None)[:2]


def table_claimed_by(path: Path) -> bytes:
    """The table that a file's first bytes say it is a record of, or nothing. The rest is not verified."""
    with contextlib.suppress(Problem), unforeseen.contained(f"checking the record {path.name}"):
        if check_size(path, MAX_RECORD_BYTES):
            return claimed_table(_start_of(path, _CHARTER_BYTES))
    return b""


def messages(tree: Tree, final: Node) -> Iterator[bytes]:
    """A record's signed messages, each after those that it rests on."""
    for each, end in tables(tree, final):
        for node in reversed(list(end.lineage())):
            for ballot in map(each.ballot, node.closing if node.is_epoch else ()):
                yield from (entry.blob for entry in ballot.exhibits)
            yield from (entry.blob for entry in node.closing)


def _verify(path: Path, progress: Callable[[int, int], None] | None) -> tuple[Tree, Node, Record]:
    check_size(path, MAX_RECORD_BYTES)
    data = _start_of(path, MAX_RECORD_BYTES)
    try:
        return checked(data, progress)
    except Problem as problem:
        raise StorageError("record.invalid", path=path, problem=problem) from None


def checked(data: bytes, progress: Callable[[int, int], None] | None) -> tuple[Tree, Node, Record]:
    """Verify a record's bytes, or raise a `Problem` that says what is wrong."""
    tree, final = check_record(data, progress)
    record = Record.ending_at(final)
    _ = record.game  # so that a story which cannot be told fails here, and not in a report
    return tree, final, record


def _start_of(path: Path, size: int) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(size)
    except OSError as error:
        raise StorageError("record.unreadable", path=path, cause=error.strerror or error) from None
