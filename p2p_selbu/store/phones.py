"""Keeps the seats that this laptop runs for phones, so that `resume` can bring them back.

Each has a folder in `phones/`, with `seat.json` and its own journals. So no name that is typed, on the laptop
or on a phone, can lead to another's journal.
"""

import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec

from p2p_selbu.errors import Problem
from p2p_selbu.store import json_file
from p2p_selbu.store.home import read_limited, write_whole
from p2p_selbu.store.journal.file import later_journals, list_journals

_FILE = "seat.json"
_MAX_BYTES = 4096
RECENT_SECONDS = 12 * 3600


class SavedSeat(msgspec.Struct, frozen=True):
    """The fields of `seat.json`: whose seat it is, and where its page finds it."""

    version: Literal[1]
    name: str  # as it was typed on the phone
    secret: str
    laptop: str = ""  # the name of the laptop's own person
    table: str | None = None  # the first table id of its game
    listen: str | None = None
    port: int = 0
    invitation: str = ""


def folder_for(home: Path, label: str) -> Path:
    return home / "phones" / label


def save(folder: Path, seat: SavedSeat) -> None:
    write_whole(folder / _FILE, msgspec.json.encode(seat))


def load(home: Path) -> dict[Path, SavedSeat]:
    """Read the saved seats by their folders, the newest last. Old ones that hold no journal are deleted."""
    found = {}
    for path in sorted(home.glob(f"phones/*/{_FILE}")):
        with suppress(OSError, Problem):
            seat = json_file.decode(read_limited(path, _MAX_BYTES), SavedSeat)
            if seat and (is_recent(path.parent) or not delete_if_unneeded(path.parent)):
                found[path.parent] = seat
    return found


def damage(home: Path) -> list[Problem]:
    """Say which seats have a game to resume, and a file that cannot be read."""
    sound = load(home)
    folders = (each for each in sorted(home.glob("phones/*")) if each not in sound and can_resume(each))
    return [Problem("phones.damaged", path=folder / _FILE) for folder in folders]


def is_recent(folder: Path) -> bool:
    with suppress(OSError):
        return abs(time.time() - (folder / _FILE).stat().st_mtime) < RECENT_SECONDS
    return False


def can_resume(folder: Path) -> bool:
    """Whether the seat has a journal that no other program has open."""
    return any(not each.in_use for each in list_journals(folder))


def delete_if_unneeded(folder: Path) -> bool:
    """Delete a seat's folder unless it holds a journal, and return whether it is gone."""
    if is_unneeded := not (list_journals(folder) or later_journals(folder)):
        shutil.rmtree(folder, ignore_errors=True)
    return is_unneeded
