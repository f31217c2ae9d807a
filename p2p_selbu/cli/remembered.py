"""Loads and saves a person's name, language and preferences, in `settings.json` in the home.

They hold on a terminal only: a pipe or a JSON program gets the same defaults whoever has used the machine.
"""

import json
import os
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

import msgspec

from p2p_selbu.cli import console
from p2p_selbu.client.preferences import Pace, Preferences, Profile
from p2p_selbu.errors import InvalidInput, Problem, StorageError
from p2p_selbu.store import edited
from p2p_selbu.store.home import read_limited, writing
from p2p_selbu.text import MAX_NAME, read_name, same_name
from p2p_selbu.ui.options import values
from p2p_selbu.ui.texts import Language

FILE = "settings.json"
_VERSION = 1
_MOST_BYTES = 65_536


class _SettingsFile(msgspec.Struct):
    """The fields of `settings.json`."""

    version: int
    name: str | None = None
    language: str | None = None
    pace: Pace = Preferences().pace
    play_forced: bool = False


def load(home: Path) -> Profile:
    """Reads the profile. A value that is missing or makes no sense gives way to its default."""
    stored, language = _read(home / FILE), None
    with suppress(InvalidInput):
        language = values.language("language", stored.language or "")
    name = read_name(stored.name or "")[:MAX_NAME] or None
    return Profile(name, language, Preferences(stored.pace, stored.play_forced))


def save(home: Path, profile: Profile, before: Profile | None = None) -> None:
    """Writes the values that differ from `before`, or else from the file's, and leaves the rest as it is.

    A damaged file is moved aside, unless it is linked or protected. One from a later version is left alone.
    """
    path = home / FILE
    edited.check_writable(path)
    try:
        version = _read(path).version
    except StorageError:
        version = _VERSION
        with writing(path):
            if path.is_symlink() or path.stat().st_nlink > 1:
                raise
            asides = (path.with_suffix(f".damaged{n if n > 1 else ''}") for n in count(1))
            path.replace(next(aside for aside in asides if not os.path.lexists(aside)))
    if version > _VERSION:
        raise StorageError("start.settings.newer", path=path)
    old = _fields(before or load(home)) if path.exists() else {}
    edited.rewrite_json(path, dict(each for each in _fields(profile).items() if each not in old.items()))


def _fields(profile: Profile) -> dict[str, object]:
    chosen = profile.preferences
    stored = _SettingsFile(_VERSION, profile.name, profile.language, chosen.pace, chosen.play_forced)
    return msgspec.structs.asdict(stored)


def settle(
    home: Path,
    ui: str | None,
    *,
    name: str | None = None,
    language: Language | None = None,
    pace: Pace | None = None,
    play_forced: bool | None = None,
) -> Profile:
    """Lays what was given on the command line over what is remembered, and on a terminal saves the result.

    Another name than the saved one is another person's, who has borrowed the laptop. Then nothing is saved.
    """
    is_person = ui != "json" and console.is_terminal()
    old = recall(home) if is_person else Profile()
    preferences = Preferences(
        pace=pace or old.preferences.pace,
        play_forced=old.preferences.play_forced if play_forced is None else play_forced,
    )
    profile = Profile(name or old.name, language or old.language, preferences)
    if is_person and profile != old and not _is_borrowed(old, name):
        with suppress(Problem):  # no reason not to play
            save(home, profile)
    return profile


def keep_preferences(home: Path, preferences: Preferences, name: str | None = None) -> None:
    if console.is_terminal() and not _is_borrowed(old := recall(home), name):
        save(home, replace(old, preferences=preferences))


def _is_borrowed(saved: Profile, name: str | None) -> bool:
    return bool(name and saved.name and not same_name(name, saved.name))


def recall(home: Path) -> Profile:
    with suppress(StorageError):
        return load(home)
    return Profile()


def _read(path: Path) -> _SettingsFile:
    try:
        fields = msgspec.convert(
            json.loads(edited.text_of(read_limited(path, _MOST_BYTES))), dict[str, object]
        )
        stored = msgspec.convert({"version": fields.get("version")}, _SettingsFile)
    except (FileNotFoundError, NotADirectoryError):
        return _SettingsFile(_VERSION)
    except (OSError, Problem, ValueError, RecursionError, msgspec.ValidationError):
        raise StorageError("start.settings.damaged", path=path) from None
    for name in fields.keys() & stored.__struct_fields__:  # one by one, so that a bad value spoils no other
        with suppress(msgspec.ValidationError, UnicodeError):
            stored = msgspec.convert(msgspec.structs.asdict(stored) | {name: fields[name]}, _SettingsFile)
    return stored
