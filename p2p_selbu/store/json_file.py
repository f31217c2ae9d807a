"""Decodes, locks and saves the small JSON files in the home that carry a version.

A file of a later version is never replaced, and a damaged one only once it has been copied. `edited.py` saves
the files that people also edit.
"""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from p2p_selbu.errors import InvalidInput, Problem, StorageError
from p2p_selbu.store.home import read_limited, write_whole, writing

_Shape = TypeVar("_Shape")


class Versioned(msgspec.Struct):
    """The field that such a file has in every release."""

    version: int


class Damaged(StorageError):
    """A file holds `data`, which is neither of its version's shape nor of a later version."""

    def __init__(self, path: Path, data: bytes) -> None:
        self.copy = path.with_name(f"{path.stem}-{hashlib.sha256(data).hexdigest()[:8]}.damaged")
        super().__init__("home.damaged", path=path, copy=self.copy.name)
        self.data = data

    def keep_copy(self) -> None:
        write_whole(self.copy, self.data)


@dataclass(frozen=True)
class Format(Generic[_Shape]):
    """One such file. `is_sound` checks its values, and gives false or raises an `InvalidInput`."""

    name: str
    version: int
    max_bytes: int
    shape: type[_Shape]
    is_sound: Callable[[_Shape], bool]

    def read(self, home: Path) -> _Shape | None:
        """Read the file, or give None if there is none. Raises a `StorageError` if it cannot be used."""
        path = home / self.name
        try:
            data = read_limited(path, self.max_bytes)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise StorageError("record.unreadable", path=path, cause=error.strerror or error) from None
        text = data.removeprefix(b"\xef\xbb\xbf")
        if (heading := decode(text, Versioned)) and heading.version > self.version:
            raise StorageError("home.newer", path=path)
        with suppress(InvalidInput):
            if (file := decode(text, self.shape)) is not None and self.is_sound(file):
                return file
        raise Damaged(path, data)

    def read_to_replace(self, home: Path) -> _Shape | None:
        """Do as `read`, but keep a copy of a damaged file, and give None for it."""
        try:
            return self.read(home)
        except Damaged as damaged:
            damaged.keep_copy()
            return None

    def problems(self, home: Path) -> list[Problem]:
        """Say why the file cannot be used, if there is one that cannot."""
        try:
            self.read(home)
        except StorageError as problem:
            return [problem]
        return []


def decode(data: bytes, shape: type[_Shape]) -> _Shape | None:
    """Decode a file's bytes. Gives None if they are damaged, or of another shape."""
    with suppress(msgspec.DecodeError, ValueError, RecursionError):
        return msgspec.json.decode(data, type=shape)
    return None


@contextmanager
def locked(path: Path, seconds: float) -> Iterator[None]:
    """Keep other processes from changing the file. Raises a `StorageError` after waiting this long."""
    import filelock  # late, since the start menu only reads

    with writing(path), filelock.FileLock(path.with_suffix(".lock"), seconds, mode=0o600):
        yield


@contextmanager
def saving(path: Path, file: msgspec.Struct, *, always: bool = False) -> Iterator[None]:
    """Write the file, indented, after the block, if the block has changed it."""
    before = msgspec.json.encode(file)
    yield
    if (after := msgspec.json.encode(file)) != before or always:
        write_whole(path, msgspec.json.format(after) + b"\n")
