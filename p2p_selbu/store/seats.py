"""Which journal in a shared home is this person's."""

import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from p2p_selbu.crypto.signing import Signer
from p2p_selbu.errors import Problem
from p2p_selbu.store.journal import Contents
from p2p_selbu.store.journal_file import JournalFile, Shelved, shelved
from p2p_selbu.table.charter import Charter
from p2p_selbu.text import same_name

_LOBBY_LIFE_SECONDS = 24 * 3600
_CLOCK_SLACK_SECONDS = 600

_Sound = tuple[Shelved, Contents]


def newest(home: Path, name: str | None) -> JournalFile | Contents:
    """The seat in the newest unfinished game. Failing that, what we know of a lobby that we were in."""
    found = shelved(home)
    for each in found:
        if isinstance(each.contents, Problem):
            raise each.contents
        if (charter := each.contents.charter) and (seats := _named(_at(found, charter), charter, name)):
            return _take(seats, charter)
    for each, contents in _sound(found):
        if contents.reached and not each.in_use and (name is None or same_name(contents.owner.name, name)):
            return contents
    raise (
        Problem("resume.nothing", home=home)
        if name is None
        else Problem("resume.nobody", home=home, name=name)
    )


def at_table(home: Path, charter: Charter, name: str | None) -> JournalFile | None:
    found = shelved(home)
    seats = _named(_at(found, charter), charter, name)
    if seats and (name is not None or not all(each.in_use for each, _ in seats)):
        return _take(seats, charter)
    for each in found:
        if (
            isinstance(each.contents, Problem)
            and _age(each.path) < time.time() - charter.started + _CLOCK_SLACK_SECONDS
        ):
            raise each.contents
    return None


def last_seen_at(home: Path, address: str) -> list[Contents]:
    """The journals of those who came in by this address, newest first."""
    return [contents for _, contents in _sound(shelved(home)) if address in contents.reached.values()]


def sweep(home: Path) -> None:
    """A journal with no charter holds a key from a lobby. After a day no game can want it."""
    for each, contents in _sound(shelved(home)):
        if contents.charter is None and not each.in_use and _age(each.path) > _LOBBY_LIFE_SECONDS:
            with suppress(Problem):
                JournalFile(each.path).discard()


def _sound(found: Sequence[Shelved]) -> list[_Sound]:
    return [(each, each.contents) for each in found if isinstance(each.contents, Contents)]


def _at(found: Sequence[Shelved], charter: Charter) -> list[_Sound]:
    """By key, since a guest may have crashed before it could write the charter down."""
    return [
        (each, contents)
        for each, contents in _sound(found)
        if contents.charter in (None, charter) and _member(contents, charter) is not None
    ]


def _named(seats: list[_Sound], charter: Charter, name: str | None) -> list[_Sound]:
    if name is None:
        return seats
    # A second Kari sits as "Kari 2", and may well come back with the very same command.
    shown = [seat for seat in seats if same_name(_name(seat[1], charter), name)]
    asked = [seat for seat in seats if same_name(seat[1].owner.name, name)]
    return shown if not all(each.in_use for each, _ in shown) else asked or shown


def _take(seats: list[_Sound], charter: Charter) -> JournalFile:
    free = [seat for seat in seats if not seat[0].in_use] or seats[:1]
    if len(free) > 1:
        raise Problem("resume.which", names=sorted(_name(contents, charter) for _, contents in free))
    return JournalFile(free[0][0].path)


def _member(contents: Contents, charter: Charter) -> int | None:
    return charter.member_with(Signer(contents.owner.seed).public)


def _name(contents: Contents, charter: Charter) -> str:
    return charter.names[_member(contents, charter) or 0]


def _age(path: Path) -> float:
    try:
        return time.time() - path.stat().st_mtime
    except OSError:
        return 0
