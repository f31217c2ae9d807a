"""Saves the files that people also edit, link and protect, and keeps what they have made of them."""

import json
import os
import re
import shutil
import stat
import sys
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from p2p_selbu.errors import StorageError
from p2p_selbu.store.home import sync, write_whole, writing

_MARK = "\ufeff"  # the byte order mark
_ENCODINGS = "utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"


def text_of(data: bytes) -> str:
    """Decode a file as editors save it."""
    return data.decode(_encoding(data), "replace").removeprefix(_MARK)


def check_writable(path: Path) -> None:
    """Raise a `StorageError` if the file is read-only, also for root, or is a link to no ordinary file."""
    with writing(path):
        if path.exists():
            mode = path.stat().st_mode
            if not (stat.S_ISREG(mode) and mode & stat.S_IWUSR and os.access(path, os.R_OK | os.W_OK)):
                raise StorageError("home.read-only", path=path)
        elif path.is_symlink() and not Path(os.path.realpath(path)).parent.is_dir():
            raise StorageError("home.broken-link", path=path)


def rewrite(path: Path, text: str) -> None:
    """Give the file this text, in the encoding and with the line ends that it has. Links are followed."""
    check_writable(path)
    path = Path(os.path.realpath(path))
    with writing(path):
        if not path.exists():
            return write_whole(path, text.encode())
        old = path.read_bytes()
        before = old.decode(encoding := _encoding(old), "replace")
        line_end = re.search(r"\r\n|\r|\n|$", before)
        text = _MARK * before.startswith(_MARK) + text.replace("\n", (line_end and line_end[0]) or "\n")
        try:
            data = text.encode(encoding)
        except UnicodeEncodeError:  # a letter that Windows-1252 lacks
            data = text.encode("utf-8", "backslashreplace")
        if data != old and not _replace(path, data):
            _overwrite(path, old, data)
        return None


def rewrite_json(path: Path, fields: Mapping[str, object]) -> None:
    """Set these fields in a file's JSON object. Its other fields, their order and its indent stay."""
    check_writable(path)
    with writing(path):
        text = text_of(path.read_bytes()) if path.exists() else "{\n  }"
    indent = re.search(r"[\r\n]([ \t]*)\S", text)
    stored = json.loads(text) | dict(fields)
    rewrite(path, json.dumps(stored, ensure_ascii=False, indent=indent[1] if indent else None) + "\n")


def _encoding(data: bytes) -> str:
    for encoding in _ENCODINGS:
        with suppress(UnicodeDecodeError):
            text = data.decode(encoding)
            if "\0" not in text and (encoding == "utf-8" or text[0].isascii() or text[0] == _MARK):
                return encoding
    return "cp1252"


def _replace(path: Path, data: bytes) -> bool:
    """Replace the file in one step, unless a new file would lose its hard links, owner or Windows rights."""
    old = path.stat()
    if old.st_nlink > 1 or sys.platform == "win32" or not os.access(path.parent, os.W_OK):
        return False
    handle, draft = tempfile.mkstemp(dir=path.parent, prefix=".", suffix=".tmp")
    try:
        with open(handle, "wb") as file:
            new = os.fstat(handle)
            if (new.st_uid, new.st_gid) != (old.st_uid, old.st_gid):
                return False
            shutil.copystat(path, draft)
            file.write(data)
            file.flush()
            sync(handle)
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)
    return True


def _overwrite(path: Path, old: bytes, data: bytes) -> None:
    """Write over the file where it lies. If that fails, as on a full disk, the old bytes are put back."""

    def put(content: bytes) -> None:
        with path.open("r+b") as file:
            file.write(content)
            file.truncate()
            sync(file.fileno())

    try:
        put(data)
    except BaseException:
        put(old)
        raise
