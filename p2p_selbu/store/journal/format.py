"""The journal: all that a seat needs to take its place again, and to never contradict itself.

    "SELBU-JOURNAL\\n", version (2 bytes), then blocks
    block:  "SJB\\xff", length (4 bytes), items, check (16 bytes)
    check:  the start of HMAC-SHA-256 over the length and items, keyed with the seed (first block: no key)
    item:   length (4 bytes), then a signed message as on the wire, or a zero byte and a packed note

One block is written for each sync, so a power cut can tear only the last. Nothing that rests on a
block is sent before it is synced, which is why a torn one can be cut off. The check is keyed so that
a cheat cannot hide what looks like a later block in a message, and make a tear pass for damage.
"""

import hmac
import struct
from dataclasses import dataclass, field
from typing import Protocol

from p2p_selbu.crypto.signing import Signer
from p2p_selbu.errors import StorageError
from p2p_selbu.game.settlement import EVENING_GAP
from p2p_selbu.protocol.versions import VERSIONS, newest
from p2p_selbu.protocol.wire.charter import Charter, read_charter, vouch
from p2p_selbu.protocol.wire.codec import MAX_BYTES as MAX_ITEM_BYTES
from p2p_selbu.protocol.wire.codec import Count, Garbled, Hash, Shape, pack, unpack

MAGIC = b"SELBU-JOURNAL\n"
VERSION = newest()  # of the protocol. A journal may hold a charter of its own version, or an older one.
MAX_BYTES = 64 * 1024 * 1024  # thirty times the longest game

_HEAD_BYTES = len(MAGIC) + 2
_MARK = b"SJB\xff"
_NOTE = b"\x00"
_LENGTH = struct.Struct(">I")
_CHECK_BYTES = 16
_SEARCH_BYTES = 16 * 1024 * 1024  # hashed at most, in the search for a sound block behind a bad one
_SEARCH_MARKS = 1000


class Owner(Shape, frozen=True, tag="owner"):
    """The note that says whose journal it is. All the seat's keys and secrets follow from the seed."""

    APPENDED = 2

    seed: Hash
    name: str  # as it was asked for
    password: str | None
    created: Count  # Unix milliseconds
    lasting: Hash | None = None  # the seed of the person's lasting key
    via: Hash | None = None  # for a phone's seat, the lasting key of the laptop's person

    @property
    def vouched(self) -> tuple[bytes, bytes] | tuple[None, None]:
        """The person's lasting key, and its signature on this seat's key."""
        return vouch(self.lasting, Signer(self.seed).public) if self.lasting else (None, None)

    @property
    def player(self) -> bytes | None:
        return self.vouched[0]


class CharterNote(Shape, frozen=True, tag="seated"):
    """The charter of the one game that this seat signs for. A latecomer is not in it."""

    charter: bytes


class Opened(Shape, frozen=True, tag="opened"):
    """A note for each run of the program, with where it listened. Their count keeps chat numbers rising."""

    listen: str | None
    port: Count


class Reached(Shape, frozen=True, tag="reached"):
    """An address as it was typed, and the key that answered there."""

    key: Hash
    address: str


class OldReleaseNote(Shape, frozen=True, tag="old-release"):
    """Who had release 1.0, and so held the table to version 1. A journal of version 1 lacks it."""

    names: tuple[str, ...]


class Roster(Shape, frozen=True, tag="roster"):
    """Who is at the table since its roster changed, so that a list of games need not replay them."""

    players: tuple[str, ...]
    ours: str | None  # the name of our seat, also while a bot holds it
    is_seated: bool  # whether we hold it ourselves


class Clock(Shape, frozen=True, tag="clock"):
    """Our own clock at the start of a round, or after eight hours without one. From version 3."""

    time: Count  # Unix seconds


class TakeOverNote(Shape, frozen=True, tag="take-over"):
    """Whose held seat a latecomer asks for, so that `resume` asks for the same. With None, any seat."""

    name: str | None


JournalNote = Owner | CharterNote | Opened | Reached | OldReleaseNote | Roster | Clock | TakeOverNote


class Disk(Protocol):
    """Where a journal's blocks go."""

    def append(self, data: bytes) -> None:
        """Add the data at the end, and return only once it is durable."""


@dataclass(slots=True)
class Contents:
    """A journal as it was read: its notes, and the signed messages in order."""

    owner: Owner
    charter: Charter | None = None
    runs: list[Opened] = field(default_factory=list)
    reached: dict[bytes, str] = field(default_factory=dict)
    blobs: list[bytes] = field(default_factory=list)
    sound_bytes: int = 0  # anything past this is a torn tail
    version: int = VERSION
    old_release: tuple[str, ...] = ()
    roster: Roster | None = None
    clock: int | None = None
    paused_at: int | None = None  # the time before the first gap of eight hours
    take_over: str | None = None

    @property
    def players(self) -> tuple[str, ...]:
        return self.roster.players if self.roster else self.charter.names if self.charter else ()

    @property
    def has_paused(self) -> bool:
        return self.paused_at is not None

    def take(self, note: JournalNote) -> None:
        match note:
            case CharterNote() if self.charter is None:
                self.charter = read_charter(note.charter)
            case Opened():
                self.runs.append(note)
            case Reached():
                self.reached[note.key] = note.address
            case OldReleaseNote():
                self.old_release = note.names
            case Roster():
                self.roster = note
            case Clock():
                if (
                    self.paused_at is None
                    and self.clock is not None
                    and note.time - self.clock >= EVENING_GAP
                ):
                    self.paused_at = self.clock
                self.clock = note.time
            case TakeOverNote():
                self.take_over = note.name
            case _:
                raise Garbled("a journal has one owner and one charter")


class Journal:
    """Collects messages and notes, and writes them as one block at each `sync`."""

    def __init__(self, disk: Disk | None, contents: Contents) -> None:
        """Go on from these contents. `disk` is None for a spectator, who has no seat to lose."""
        self.contents = contents
        self._disk = disk
        self._unsynced: list[bytes] = []

    @property
    def unsynced_bytes(self) -> int:
        return sum(map(len, self._unsynced))

    def add(self, blob: bytes) -> None:
        self._unsynced.append(blob)

    def note(
        self, note: CharterNote | Opened | Reached | OldReleaseNote | Roster | Clock | TakeOverNote
    ) -> None:
        self.contents.take(note)
        self._unsynced.append(_NOTE + pack(note))

    def sync(self) -> None:
        if self._unsynced and self._disk is not None:
            self._disk.append(_block(self._unsynced, self.contents.owner.seed))
        self._unsynced.clear()


def first_bytes(owner: Owner, version: int = VERSION) -> bytes:
    return MAGIC + version.to_bytes(2) + _block([_NOTE + pack(owner)], b"")


def parse(data: bytes) -> Contents:
    if not data.startswith(MAGIC) or len(data) < _HEAD_BYTES:
        raise StorageError("journal.not-a-journal")
    if (version := int.from_bytes(data[len(MAGIC) : _HEAD_BYTES])) not in VERSIONS:
        raise StorageError("journal.version", found=version, known=VERSION)
    contents, offset = None, _HEAD_BYTES
    try:
        while block := _read_block(data, offset, contents.owner.seed if contents else b""):
            for item in _items(block[0]):
                if contents is None:
                    contents = Contents(unpack(item[1:], Owner), version=version)
                elif item.startswith(_NOTE):
                    contents.take(unpack(item[1:], JournalNote))
                else:
                    contents.blobs.append(item)
            offset = block[1]
    except Garbled:
        raise StorageError("journal.damaged", offset=offset) from None
    if contents is None or not _is_torn_tail(data, offset, contents.owner.seed):
        raise StorageError("journal.damaged", offset=offset)
    contents.sound_bytes = offset
    return contents


def _check(checked: bytes | memoryview, key: bytes) -> bytes:
    return hmac.digest(key, checked, "sha256")[:_CHECK_BYTES]


def _block(items: list[bytes], key: bytes) -> bytes:
    body = b"".join(_LENGTH.pack(len(item)) + item for item in items)
    checked = _LENGTH.pack(len(body)) + body
    return _MARK + checked + _check(checked, key)


def _read_block(data: bytes, offset: int, key: bytes) -> tuple[bytes, int] | None:
    """The block's items and where it ends, if a whole and sound one starts here."""
    start = offset + len(_MARK)
    end = start + _LENGTH.size + _length_at(data, start)
    if not data.startswith(_MARK, offset) or end + _CHECK_BYTES > len(data):
        return None
    if not data.startswith(_check(memoryview(data)[start:end], key), end):
        return None
    return data[start + _LENGTH.size : end], end + _CHECK_BYTES


def _is_torn_tail(data: bytes, start: int, key: bytes) -> bool:
    """Whether no sound block follows the bad one at `start`.

    Each false header can claim the rest of the file, so the search has a limit. Past it, only a block
    that is plainly cut short counts as torn: a cheat can fill its messages with false headers.
    """
    offset, marks, hashed = start, 0, 0
    while (offset := data.find(_MARK, offset + 1)) != -1:
        length = _length_at(data, offset + len(_MARK))
        marks, hashed = marks + 1, hashed + (length if offset + length < len(data) else 0)
        if marks > _SEARCH_MARKS or hashed > _SEARCH_BYTES:
            return _is_cut_short(data, start)
        if _read_block(data, offset, key):
            return False
    return True


def _is_cut_short(data: bytes, start: int) -> bool:
    """Whether the file ends inside the block at `start`, whose items lead there or to unwritten zeros."""
    offset = start + len(_MARK) + _LENGTH.size
    end = offset + _length_at(data, start + len(_MARK))
    if not data.startswith(_MARK, start) or end + _CHECK_BYTES < len(data):
        return False
    while offset < end and 0 < (length := _length_at(data, offset)) <= MAX_ITEM_BYTES:
        offset += _LENGTH.size + length
    return data.find(_MARK, offset) == -1


def _length_at(data: bytes, offset: int) -> int:
    return int.from_bytes(data[offset : offset + _LENGTH.size])


def _items(body: bytes) -> list[bytes]:
    items, offset = [], 0
    while offset < len(body):
        start = offset + _LENGTH.size
        offset = start + _length_at(body, offset)
        if offset > len(body):
            raise Garbled("an item runs past its block")
        items.append(body[start:offset])
    return items
