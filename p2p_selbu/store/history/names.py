"""Merges spellings, such as Bjorn and Bjørn, into one person in the league, and keeps them in a file."""

import json
from collections.abc import Collection, Iterable, Sequence
from itertools import product
from pathlib import Path
from typing import Literal

import msgspec

from p2p_selbu.errors import InvalidInput, StorageError
from p2p_selbu.store import edited
from p2p_selbu.store.history.index import PastGame
from p2p_selbu.store.history.people import Spellings, name_key, who_is_who
from p2p_selbu.store.home import read_limited
from p2p_selbu.text import bare_letters

_FILE_NAME = "names.json"
_MAX_BYTES = 1024 * 1024


class _Names(msgspec.Struct):
    """The contents of the file of names. Each spelling in `same` counts under the name that it is given."""

    version: Literal[1]
    same: dict[str, str]


def read(home: Path) -> Spellings:
    """Read the merged spellings. Raises a `StorageError` if there is a file that cannot be used."""
    path = home / _FILE_NAME
    try:
        same = msgspec.convert(json.loads(edited.text_of(read_limited(path, _MAX_BYTES))), _Names).same
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError, RecursionError, msgspec.DecodeError) as error:
        raise StorageError("history.names-unreadable", path=path, cause=error) from None
    return {name_key(spelling): name for spelling, name in same.items()}


def merge(home: Path, spellings: Sequence[str], games: Sequence[PastGame]) -> str:
    """Count these names, and any already merged with them, under the last of them. Returns that name."""
    same = dict(read(home))
    known = {name_key(name): name for past in games for name in past.game.players}
    if unknown := [spelling for spelling in spellings if name_key(spelling) not in known]:
        raise InvalidInput("history.no-such-name", name=unknown[0])
    names = [known[name_key(spelling)] for spelling in spellings]
    if len(set(names)) < 2:
        raise InvalidInput("history.one-name", name=names[0])
    groups = {name_key(same.get(name_key(name), name)) for name in names}
    keys = groups | {key for key, name in same.items() if name_key(name) in groups}
    if both := two_people(keys, games):
        raise InvalidInput("history.same-table", first=both[0], second=both[1])
    _write(home, same | dict.fromkeys(keys, names[-1]))
    return names[-1]


def two_people(keys: Collection[str], games: Sequence[PastGame]) -> tuple[str, str] | None:
    """Find two of these spellings, given by `name_key`, whose people have played a round together."""
    people = who_is_who(games)
    spellings: dict[str, dict[str, str]] = {}  # by person
    for place, label in people.labels.items():
        if name_key(name := games[place.game].game.players[place.seat]) in keys:
            spellings.setdefault(name_key(label), {})[name_key(name)] = name
    for pair in people.together:
        ones, others = (spellings.get(name_key(people.labels[place]), {}) for place in pair)
        for one, other in product(ones, others):
            if one != other:
                return ones[one], others[other]
    return None


def split(home: Path, spelling: str) -> list[str]:
    """Undo the merging of a name. Returns the spellings that count apart again."""
    same = read(home)
    if name_key(spelling) not in same:
        raise InvalidInput("history.not-merged", name=spelling)
    group = name_key(same[name_key(spelling)])
    _write(home, {key: name for key, name in same.items() if name_key(name) != group})
    return sorted(key for key, name in same.items() if name_key(name) == group)


def alike(names: Iterable[str]) -> list[list[str]]:
    """The groups of names that differ only in accents, spaces or the spelling of æ, ø and å."""
    groups: dict[str, list[str]] = {}
    for name in names:
        groups.setdefault(bare_letters(name) or name, []).append(name)
    return [group for group in groups.values() if len(group) > 1]


def _write(home: Path, same: Spellings) -> None:
    edited.rewrite_json(home / _FILE_NAME, {"version": 1, "same": dict(sorted(same.items()))})
