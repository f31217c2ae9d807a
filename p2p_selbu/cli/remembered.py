"""The name, language and preferences that a person has chosen, kept in `settings.json` in the home.

They hold on a terminal only: a pipe or a JSON program gets the same defaults whoever has used the machine.
"""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from p2p_selbu.cli import console
from p2p_selbu.client.preferences import PACES, Pace, Preferences
from p2p_selbu.client.profile import Profile
from p2p_selbu.errors import Problem, StorageError
from p2p_selbu.store.home import find_home, read_limited, write_whole, writing
from p2p_selbu.text import MAX_NAME, read_name
from p2p_selbu.ui.texts import Language, system_language

FILE = "settings.json"
_VERSION = 1
_MOST_BYTES = 65_536


def load(home: Path) -> Profile:
    """A value that is missing or makes no sense gives way to its default."""
    stored = _read(home / FILE)
    name, language, pace = (stored.get(key) for key in ("name", "language", "pace"))
    return Profile(
        name=read_name(name)[:MAX_NAME] or None if isinstance(name, str) else None,
        language=language if language in ("en", "nb") else None,
        preferences=Preferences(
            pace=next((known for known in PACES if known == pace), Preferences().pace),
            play_forced=stored.get("play_forced") is True,
        ),
    )


def save(home: Path, profile: Profile) -> None:
    """A damaged file is moved aside, and one from a later version is left alone."""
    path = home / FILE
    try:
        version = _read(path).get("version", _VERSION)
    except StorageError:
        version = _VERSION
        with writing(path):
            path.replace(path.with_suffix(".damaged"))
    if version > _VERSION:
        raise StorageError("start.settings.newer", path=path)
    stored = {
        "version": _VERSION,
        "name": profile.name,
        "language": profile.language,
        "pace": profile.preferences.pace,
        "play_forced": profile.preferences.play_forced,
    }
    write_whole(path, (json.dumps(stored, indent=2, ensure_ascii=False) + "\n").encode())


def settle(
    home: Path,
    ui: str | None,
    *,
    name: str | None = None,
    language: Language | None = None,
    pace: Pace | None = None,
    play_forced: bool | None = None,
) -> Profile:
    """What was given on the command line wins, and on a terminal it is remembered."""
    is_person = ui != "json" and console.is_terminal()
    old = _recall(home) if is_person else Profile()
    preferences = Preferences(
        pace=pace or old.preferences.pace,
        play_forced=old.preferences.play_forced if play_forced is None else play_forced,
    )
    profile = Profile(name or old.name, language or old.language, preferences)
    if is_person and profile != old:
        with suppress(Problem):  # no reason not to play
            save(home, profile)
    return profile


def keep_preferences(home: Path, preferences: Preferences) -> None:
    if console.is_terminal():
        save(home, replace(_recall(home), preferences=preferences))


def language(home: Path | None) -> Language:
    return (_recall(find_home(home)).language if console.is_terminal() else None) or system_language()


def _recall(home: Path) -> Profile:
    with suppress(StorageError):
        return load(home)
    return Profile()


def _read(path: Path) -> dict[str, Any]:
    try:
        stored = json.loads(read_limited(path, _MOST_BYTES))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, Problem, ValueError, RecursionError):
        stored = None
    if not isinstance(stored, dict) or not isinstance(stored.get("version"), int):
        raise StorageError("start.settings.damaged", path=path)
    return stored
