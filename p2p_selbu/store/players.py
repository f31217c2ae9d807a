"""Gives each person who plays on this laptop a lasting key, from one secret in `players.json` in the home.

A person is known here by name. The file lists each name that has played, with the name that its person had
first, and the key follows from the secret and that first name. A phone's follows from its id.
"""

import getpass
import hashlib
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from p2p_selbu.crypto.hashing import digest
from p2p_selbu.errors import Problem
from p2p_selbu.store import json_file
from p2p_selbu.store.home import writing
from p2p_selbu.text import name_key, read_name

_VERSION = 1
_MAX_NAMES = 1000  # a later name still gets its key, but keeps it through no change of name
_LOCK_SECONDS = 10
_SECRET = re.compile(rb"([0-9a-f]{64})-([0-9a-f]{8})")


class _PlayersFile(json_file.Versioned):
    """The fields of `players.json`."""

    secret: str  # in hex, with a dash and a checksum, so that it can be found in a damaged file
    names: dict[str, str]

    def is_sound(self) -> bool:
        return self.secret == _secret_in(self.secret.encode())


FILE = json_file.Format("players.json", _VERSION, 1024 * 1024, _PlayersFile, _PlayersFile.is_sound)


class Lasting(NamedTuple):
    """The seed of a person's lasting key, if they can have one now, and anything to tell them about it."""

    seed: bytes | None
    news: Problem | None = None


def login_name() -> str | None:
    with suppress(OSError, KeyError, ImportError):
        return read_name(getpass.getuser())
    return None


def of_person(home: Path, name: str) -> Lasting:
    """Give the lasting key of the person with this name. A new name is a new person."""
    return _lasting(home, "person", _name_key(name))


def of_phone(home: Path, phone_id: str) -> Lasting:
    return _lasting(home, "phone", phone_id)


def rename(home: Path, old: str, new: str) -> None:
    """Let a person keep their key under a new name. A name that has played here stays its own person's."""
    if (home / FILE.name).exists():
        with _changing(home) as (file, _):
            if first := file.names.get(_name_key(old)):
                file.names.setdefault(_name_key(new), first)


def known(home: Path) -> frozenset[bytes]:
    """List the public lasting keys of the people who have played here. Phones are not among them."""
    from p2p_selbu.crypto.signing import Signer  # late, since the start menu needs no cryptography

    with suppress(Problem):
        if file := FILE.read(home):
            return frozenset(Signer(_seed(file, "person", first)).public for first in file.names.values())
    return frozenset()


def _lasting(home: Path, kind: str, label: str) -> Lasting:
    try:
        with _changing(home) as (file, news):
            if kind == "person" and (label in file.names or len(file.names) < _MAX_NAMES):
                label = file.names.setdefault(label, label)
    except Problem as problem:  # no reason not to play
        return Lasting(None, Problem("players.no-key", problem=problem))
    return Lasting(_seed(file, kind, label), news)


@contextmanager
def _changing(home: Path) -> Iterator[tuple[_PlayersFile, Problem | None]]:
    """Lock and read the file, and write it afterwards if it has changed. A damaged one is kept beside it."""
    path, news = home / FILE.name, None
    with writing(home):
        home.mkdir(parents=True, exist_ok=True)
    with json_file.locked(path, _LOCK_SECONDS):
        try:
            file, secret = FILE.read(home), None
        except json_file.Damaged as damaged:
            damaged.keep_copy()
            file, secret = None, _secret_in(damaged.data)
            news = Problem("players.mended" if secret else "players.damaged", path=path, copy=damaged.copy)
        is_new = file is None
        file = file or _PlayersFile(_VERSION, secret or _checked(secrets.token_hex(32)), {})
        with json_file.saving(path, file, always=is_new):
            yield file, news


def _secret_in(data: bytes) -> str | None:
    """Find a secret whose checksum holds, also in a file that an editor has saved as UTF-16."""
    found = _SECRET.finditer(data.replace(b"\0", b""))
    return next((each[0].decode() for each in found if each[0].decode() == _checked(each[1].decode())), None)


def _checked(secret: str) -> str:
    return f"{secret}-{hashlib.sha256(secret.encode()).hexdigest()[:8]}"


def _seed(file: _PlayersFile, kind: str, label: str) -> bytes:
    return digest("lasting-key", bytes.fromhex(file.secret[:64]), kind.encode(), label.encode())


def _name_key(name: str) -> str:
    return name_key(name) or "?"
