"""Lists the unfinished games in a home, which people may share, and finds this person's journal."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from p2p_selbu.crypto.signing import Signer
from p2p_selbu.errors import InvalidInput, JournalInUse, NothingToResume, Problem
from p2p_selbu.protocol.versions import is_enough, is_newest
from p2p_selbu.protocol.wire.charter import Charter, free_name
from p2p_selbu.protocol.wire.codec import pack
from p2p_selbu.store import phones
from p2p_selbu.store.journal.file import JournalFile, JournalInfo, later_journals, list_journals
from p2p_selbu.store.journal.format import CharterNote, Contents
from p2p_selbu.text import same_name

_RECENT_SECONDS = 24 * 3600
_CLOCK_SLACK_SECONDS = 600
_LOBBY_BYTES = 16 * 1024

_Sound = tuple[JournalInfo, Contents]


@dataclass(frozen=True, slots=True)
class UnfinishedGame:
    """A game in which this home holds a seat."""

    number: int  # from 1: newest first, and the old ones last
    table: str
    players: tuple[str, ...]
    yours: tuple[str, ...]  # the names of this home's seats
    started: int  # Unix seconds
    played: float  # when one of its journals was last written
    is_practice: bool
    in_use: bool  # every one of those seats
    is_old: bool  # not played for a day, and we were asking for a seat or a bot held ours
    only_phones: tuple[Path, ...] = ()  # their folders, if the person in `yours` has left and they play on


class OnlyPhonesLeft(NothingToResume):
    """The game to resume has no seat of this person's, but only those of the phones with these folders."""

    def __init__(self, home: Path, folders: tuple[Path, ...]) -> None:
        super().__init__("resume.nothing", home=home)
        self.folders = folders


def unfinished(home: Path, name: str | None) -> tuple[list[UnfinishedGame], list[Problem]]:
    """The games by their numbers, and what is wrong with each journal that cannot be read."""
    found = list_journals(home)
    damage = [each.contents for each in found if isinstance(each.contents, Problem) and not each.in_use]
    return _listed(home, _games(found, name), name), damage + later_journals(home) + phones.damage(home)


def current(games: Sequence[UnfinishedGame]) -> list[UnfinishedGame]:
    """The games to offer unasked. An old one is among them, and first, only if it was played last."""
    others = [game for game in games if not game.is_old]
    last = max(
        games, key=lambda game: (_is_recent(game.played), not game.is_practice, game.played), default=None
    )
    return [last, *others] if last and last.is_old else others


def usual(games: Sequence[UnfinishedGame]) -> UnfinishedGame | None:
    """The game to resume when none is named: the newest, but practice never hides a game among friends."""
    games = current(games)
    friends = next((game for game in games if not game.is_practice), None)
    return friends if friends and not friends.in_use else next(iter(games), None)


def numbered(home: Path, name: str | None, number: int) -> JournalFile:
    games = _games(list_journals(home), name)
    listed = _listed(home, games, name)
    if not 1 <= number <= len(listed):
        raise InvalidInput("resume.no-such-game", number=number)
    _require_own_seat(listed[number - 1], home)
    charter, seats = games[number - 1]
    return _take(seats, charter, name)


def usual_seat(home: Path, name: str | None) -> tuple[JournalFile | None, int]:
    """The seat in the `usual` game, and how many games there are."""
    found = list_journals(home)
    games = _games(found, name)
    if game := usual(_listed(home, games, name)):
        _require_own_seat(game, home)
    charter, seats = games[game.number - 1] if game else (None, [])
    # A damaged journal may be the one that is wanted, unless the name or the dates rule it out.
    if name is None:
        _report_damage(found, since=min((each.created for each, _ in seats), default=0))
    else:
        last_used = max((each.written for each, _ in seats), default=0)
        _report_damage([each for each in found if each.created > last_used], since=0)
    return _take(seats, charter, name) if charter else None, len(games)


def at_table(home: Path, charter: Charter, name: str | None) -> JournalFile | None:
    found = list_journals(home)
    seats = _named(_at(found, charter), charter, name)
    if seats and (name is not None or not all(each.in_use for each, _ in seats)):
        return _take(seats, charter, name)
    _report_damage(found, since=charter.started - _CLOCK_SLACK_SECONDS)
    return None


def vacant(home: Path, name: str | None, address: str | None) -> Contents | None:
    """What we know of a seat among other people that was in use today, and has nobody in it now.

    With an address, only a seat that came in by it. Its charter may be from another seat's journal.
    """
    for charter, seats in _games([each for each in list_journals(home) if _is_recent(each.written)], name):
        for each, contents in seats if _has_company(charter, seats) else ():
            if address in (None, *contents.reached.values()) and not each.in_use:
                return replace(contents, charter=charter)
    return None


def last_lobby(home: Path, name: str | None) -> Contents | None:
    """What we know of a lobby that we were waiting in, if no game among people has begun since.

    After a day it also gives way to any game that has been played since.
    """
    found = list_journals(home)
    games = _games(found, name)
    begun = max((each.created for game in games if _has_company(*game) for each, _ in game[1]), default=0)
    played = max((each.written for _, seats in games for each, _ in seats), default=0)
    guests = [
        contents
        for each, contents in _in_lobbies(found, name)
        if each.created > begun and (_is_recent(each.written) or each.written > played)
    ]
    together = [each.owner.name for each in guests if each.reached.keys() == guests[0].reached.keys()]
    if name is None and len(set(together)) > 1:
        raise Problem("resume.which", names=sorted(together))
    return next(iter(guests), None)


def in_lobby(home: Path, host: bytes, name: str) -> JournalFile | None:
    """Open the journal with the key that we had in this host's lobby, where its place may still be kept."""
    for each, contents in _in_lobbies(_small(home), name):
        if host in contents.reached and is_newest(contents.version):  # the table may get any version
            with suppress(Problem):
                return JournalFile(each.path)
    return None


def is_open_at(home: Path, charter: Charter, name: str) -> bool:
    """Whether a program that is running from this home came to this table, or its lobby, with this name."""
    return any(
        same_name(contents.owner.name, name)
        and (contents.charter == charter or charter.member_with(_key(contents)) is not None)
        for _, contents in _sound([each for each in list_journals(home) if each.in_use])
    )


def named_seat(home: Path, table: str, name: str | None) -> JournalFile:
    """The one seat in this game that the name means. Unlike `numbered`, it never goes on to a namesake's."""
    for charter, seats in _games(list_journals(home), name):
        if charter.id.hex() == table:
            seats = [seat for seat in seats if name and same_name(_name(seat[1], charter), name)] or seats
            names = sorted({_name(contents, charter) for _, contents in seats})
            if len(names) > 1:
                raise Problem("resume.which", names=names)
            return JournalFile(seats[0][0].path)
    raise Problem("forget.gone")


def lobby_keys(home: Path, name: str | None) -> list[Path]:
    """The journals of guests who left a lobby without learning whether its game began with them."""
    found = list_journals(home)
    listed = {each for _, seats in _games(found, name) for each, _ in seats}
    return [each.path for each, _ in _in_lobbies(found, name) if each not in listed]


def unused(home: Path) -> Iterator[JournalFile]:
    """Journals that a killed program left before their key had a game or was offered to any host.

    Today's are spared, since another program may have made one and not locked it yet.
    """
    for each, contents in _sound([each for each in _small(home) if not _is_recent(each.written)]):
        if contents.charter is None and not contents.reached and not each.in_use:
            with suppress(Problem):
                yield JournalFile(each.path)


def _is_old(seats: list[_Sound]) -> bool:
    return not any(_is_recent(each.written) or _is_seated(contents) for each, contents in seats)


def _is_seated(contents: Contents) -> bool:
    """Whether we hold a seat. We do not in a lobby, while we ask for one, or while a bot holds ours."""
    if contents.roster:
        return contents.roster.is_seated
    return contents.charter is not None and contents.charter.member_with(_key(contents)) is not None


def _has_company(charter: Charter, seats: list[_Sound]) -> bool:
    """Whether the game is more than one person's practice. Somebody may have come to a table of bots."""
    return not charter.is_solo or any(
        contents.roster or _key(contents) != charter.roster[0].key for _, contents in seats
    )


def _small(home: Path) -> list[JournalInfo]:
    """The journals small enough to be from a lobby, so that sitting down need not read whole games."""
    return [each for each in list_journals(home) if each.size < _LOBBY_BYTES]


def _sound(found: Sequence[JournalInfo]) -> list[_Sound]:
    return [(each, each.contents) for each in found if isinstance(each.contents, Contents)]


def _games(found: Sequence[JournalInfo], name: str | None) -> list[tuple[Charter, list[_Sound]]]:
    charters = {contents.charter.id: contents.charter for _, contents in _sound(found) if contents.charter}
    games = [(charter, _named(_at(found, charter), charter, name)) for charter in charters.values()]
    return sorted((game for game in games if game[1]), key=lambda game: _is_old(game[1]))


def _listed(home: Path, own: list[tuple[Charter, list[_Sound]]], name: str | None) -> list[UnfinishedGame]:
    """Number our own games, and after them those where we only run seats for phones."""
    listed = [_described(number, *game) for number, game in enumerate(own, 1)]
    folders: dict[tuple[str, str], list[Path]] = {}
    for folder, seat in reversed(phones.load(home).items()):
        if seat.table and (name is None or same_name(seat.laptop, name)):
            folders.setdefault((seat.table, seat.laptop), []).append(folder)
    for (table, laptop), ours in folders.items():
        found = [each for folder in ours for each in list_journals(folder)]
        for charter, seats in _games(found, None):
            is_theirs = charter.id.hex() == table and any(_is_seated(contents) for _, contents in seats)
            with_us = (each for first, each in own if first == charter)
            if is_theirs and not any(_named(each, charter, laptop) for each in with_us):
                game = _described(len(listed) + 1, charter, seats)
                listed.append(replace(game, yours=(laptop,), only_phones=tuple(reversed(ours))))
    return listed


def _require_own_seat(game: UnfinishedGame, home: Path) -> None:
    if game.only_phones:
        raise OnlyPhonesLeft(home, game.only_phones)


def _described(number: int, charter: Charter, seats: list[_Sound]) -> UnfinishedGame:
    _, latest = max(seats, key=lambda seat: seat[0].written)
    return UnfinishedGame(
        number=number,
        table=charter.id.hex(),
        players=latest.players or charter.names,
        yours=tuple(sorted(_name(contents, charter) for _, contents in seats)),
        started=charter.started,
        played=max(each.written for each, _ in seats),
        is_practice=not _has_company(charter, seats),
        in_use=all(each.in_use for each, _ in seats),
        is_old=_is_old(seats),
    )


def _in_lobbies(found: Sequence[JournalInfo], name: str | None) -> Iterator[_Sound]:
    for each, contents in _sound(found):
        is_named = name is None or same_name(contents.owner.name, name)
        if contents.charter is None and contents.reached and is_named and not each.in_use:
            yield each, contents


def _at(found: Sequence[JournalInfo], charter: Charter) -> list[_Sound]:
    """Find the journals of this table.

    They are also found by key, since a guest may have crashed before it could write the charter down.
    """
    return [
        (each, contents)
        for each, contents in _sound(found)
        if contents.charter == charter
        or (
            contents.charter is None
            and is_enough(contents.version, charter.version)
            and charter.seats_as_guest(_key(contents))
        )
    ]


def _named(seats: list[_Sound], charter: Charter, name: str | None) -> list[_Sound]:
    if name is None:
        return seats
    shown = [seat for seat in seats if same_name(_name(seat[1], charter), name)]
    # A second Kari sits as "Kari 2", and may well come back with the very same command.
    asked = [seat for seat in seats if same_name(seat[1].owner.name, name) and seat not in shown]
    asked.sort(key=lambda seat: _name(seat[1], charter))
    return sorted(shown, key=lambda seat: not _is_seated(seat[1])) + asked


def _take(seats: list[_Sound], charter: Charter, name: str | None) -> JournalFile:
    """Lock and open one of these journals: with a name the first that is free, and with none the only one."""
    free = [seat for seat in seats if not seat[0].in_use] or seats[:1]
    if name is None and len(free) > 1:
        raise Problem("resume.which", names=sorted(_name(contents, charter) for _, contents in free))
    try:
        file = JournalFile(free[0][0].path)
    except Problem as problem:
        # Two namesakes who come back at the same moment both see the first seat free.
        if not isinstance(problem, JournalInUse) or len(free) == 1:
            raise
        return _take(free[1:], charter, name)
    if file.journal.contents.charter is None:
        file.journal.note(CharterNote(pack(charter)))
    return file


def _report_damage(found: Sequence[JournalInfo], *, since: float) -> None:
    for each in found:
        if isinstance(each.contents, Problem) and each.written >= since and not each.in_use:
            raise each.contents


def _key(contents: Contents) -> bytes:
    return Signer(contents.owner.seed).public


def _name(contents: Contents, charter: Charter) -> str:
    if contents.roster and contents.roster.ours:
        return contents.roster.ours
    member = charter.member_with(_key(contents))
    return free_name(contents.owner.name, ()) if member is None else charter.names[member]


def _is_recent(moment: float) -> bool:
    """Whether the moment is within a day of now. It is in the future if the clock has been set back since."""
    return abs(time.time() - moment) < _RECENT_SECONDS
