"""Decodes, locks and saves the small JSON files in the home that carry a version.

What becomes of a damaged file depends on what it held, so each caller decides that. `edited.py` saves the
files that people also edit.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from p2p_selbu.store.home import write_whole, writing

_Shape = TypeVar("_Shape")


class Versioned(msgspec.Struct):
    """The field that such a file has in every release."""

    version: int


def decode(data: bytes, shape: type[_Shape]) -> _Shape | None:
    """Decode a file's bytes. Gives None if they are damaged, or of another shape."""
    with suppress(msgspec.DecodeError, ValueError, RecursionError):
        return msgspec.json.decode(data, type=shape)
    return None


def is_newer(data: bytes, known: int) -> bool:
    """Whether the file's version is later than the one that we know. Such a file must be left as it is."""
    file = decode(data, Versioned)
    return file is not None and file.version > known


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
