"""Keeps the file of verdicts beside a journal, under its lock. Errors are ignored: it only saves time."""

import os
from contextlib import suppress
from pathlib import Path

from p2p_selbu.store.verdicts.format import HEAD, TAG_BYTES, Verdicts

MAX_BYTES = 1024 * 1024  # sixty times what the longest game of five needs
_SUFFIX = ".verdicts"


def open_beside(journal: Path, seed: bytes) -> Verdicts:
    """Open the verdicts beside this journal. A missing, foreign or outdated file is begun again."""
    path, kept = journal.with_suffix(_SUFFIX), b""
    _delete_orphans(journal)
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                kept = file.read(MAX_BYTES)
    tags = kept[len(HEAD) :] if kept.startswith(HEAD) else b""
    tags = tags[: len(tags) - len(tags) % TAG_BYTES]
    size = len(HEAD) + len(tags) if tags else 0

    def append(new: bytes) -> None:
        nonlocal size
        if not journal.exists():  # the game is over
            return
        with suppress(OSError):
            if not size:
                path.unlink(missing_ok=True)
            with open(
                path, "r+b" if size else "xb", opener=lambda name, flags: os.open(name, flags, 0o600)
            ) as file:
                file.seek(size)
                size += file.write(new if size else HEAD + new)

    return Verdicts(seed, tags, append)


def delete_beside(journal: Path) -> None:
    with suppress(OSError):
        journal.with_suffix(_SUFFIX).unlink()


def _delete_orphans(journal: Path) -> None:
    """Delete the verdict files that have no journal.

    Release 1.0 deletes a journal and leaves this file, in a folder that new games no longer use.
    """
    with suppress(OSError):
        for path in journal.parent.parent.glob(f"journals*/*{_SUFFIX}"):
            if not path.with_suffix(journal.suffix).exists():
                delete_beside(path)
