"""The games played on this machine or copied to it. The records are the only truth."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import msgspec

from p2p_selbu.client.notices import Dispute
from p2p_selbu.errors import Problem, StorageError
from p2p_selbu.game.evening import GameName
from p2p_selbu.game.presets import as_chosen
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.game.standings import AllTime
from p2p_selbu.store import json_file
from p2p_selbu.store.history import lookup, marks, stats
from p2p_selbu.store.history.index import PastGame, Scope
from p2p_selbu.store.history.scan import RecordScanner, list_files
from p2p_selbu.store.history.workers import summary
from p2p_selbu.store.home import FileTooBig, real_path, records_folder, write_whole

if TYPE_CHECKING:
    from p2p_selbu.store.records import Record


@dataclass(frozen=True, slots=True)
class History:
    """The games in a home, and the files that did not count."""

    games: tuple[PastGame, ...]  # oldest first, each once
    paths: dict[str, Path]  # a record of each, by the game's hash
    skipped: dict[Path, Problem]
    rivals: dict[str, list[PastGame]] = field(default_factory=dict)  # by table, its endings that do not count
    whole: "History | None" = None  # if this is a part of it

    @classmethod
    def of(cls, home: Path, sound: Iterable[tuple[str, PastGame]], skipped: dict[Path, Problem]) -> "History":
        """Build the history from the sound files, given as they were written.

        Games of older releases that began in the same second keep that order.
        """
        endings: dict[str, PastGame] = {}
        paths: dict[str, Path] = {}
        for name, past in sound:
            # At version 1, a disputed record and an undisputed one can have the same hash.
            old = endings.get(past.hash)
            # A game is fetched only if all its files are.
            is_copy = old == past and paths[past.hash].name.endswith(marks.FETCHED)
            if not old or is_copy or (old.disputed and not past.disputed):
                endings[past.hash], paths[past.hash] = past, home / name
        return cls._choosing(list(endings.values()), paths, skipped)

    @classmethod
    def _choosing(
        cls, endings: list[PastGame], paths: dict[str, Path], skipped: dict[Path, Problem]
    ) -> "History":
        def order(past: PastGame) -> tuple[int, int, str]:
            is_shared = past.has_evening and not past.game.is_solo
            return past.started, len(past.tonight), past.hash * is_shared

        games = sorted(stats.one_for_each_table(endings), key=order)
        counted = {past.hash for past in games}
        rivals: dict[str, list[PastGame]] = {}
        for past in endings:
            if past.hash not in counted:
                rivals.setdefault(past.table, []).append(past)
        return cls(tuple(games), paths, skipped, rivals)

    @property
    def endings(self) -> list[PastGame]:
        return list(chain(self.games, *self.rivals.values()))

    def of_club(self, club_id: bytes, listed: Collection[GameName]) -> "History":
        """Keep the games among people whose charter has this club, and the older ones in its list.

        The result does not depend on the order in which the files came.
        """
        hashes = {each.hash.hex() for each in listed}
        endings = [
            past
            for past in sorted(self.endings, key=lambda past: past.hash)
            if (past.club.id == club_id if past.club else past.hash in hashes) and not past.game.is_solo
        ]
        return replace(self._choosing(endings, self.paths, self.skipped), whole=self.whole or self)

    def since(self, moment: datetime) -> "History":
        """Keep the games that began at this local time or later."""
        games = tuple(past for past in self.games if datetime.fromtimestamp(past.started) >= moment)
        return replace(self, games=games, whole=self.whole or self)

    def disputes(self, games: Iterable[PastGame]) -> Iterator[Dispute]:
        """Give a `Dispute` for each of these games that is disputed or has another ending."""
        for past in games:
            rivals = self.rivals.get(past.table, [])
            if past in rivals:  # a charter names it
                rivals = [each for each in self.endings if each.table == past.table and each != past]
            if rivals or past.disputed:
                is_clear = not past.disputed and all(each.disputed for each in rivals)
                record, *others = (str(real_path(self.paths[each.hash])) for each in (past, *rivals))
                yield Dispute(past.started, record, past.disputed, tuple(others), is_clear)


@dataclass(frozen=True, slots=True)
class _LastGame:
    """The last game played here, for `--again` and `replay`. No record says where it was played."""

    version: Literal[1]
    rules: HouseRules
    players: int
    table: str = ""  # releases 1.0 and 2.0 leave it out

    def is_sound(self) -> bool:
        self.rules.check()
        return True


LAST_GAME = json_file.Format("last-game.json", 1, 1024 * 1024, _LastGame, _LastGame.is_sound)


def load(home: Path, progress: Callable[[int, int], None] | None = None) -> History:
    """Load the home's whole history. `progress(done, of)` counts the records that must be verified."""
    names, errors = list_files(home)
    with RecordScanner(home, names, Scope.ALL, errors) as scanner:
        scanner.verify(progress, parallel=True)
    sound, skipped = list(scanner.sound()), scanner.skipped()
    if home in skipped:
        raise StorageError("history.home-unreadable", home=home, cause=skipped[home].facts["cause"])
    marks.write(home, marks.Marks().plus(home, sound, dict(scanner.unsound())))
    if too_big := scanner.index.too_big:
        skipped[too_big.path] = too_big
    return History.of(home, sound, skipped)


def remember(
    home: Path, path: Path, record: "Record", club_games: Collection[GameName] | None = None
) -> tuple[AllTime, ...]:
    """Add a sound record that was just written to the history. Returns the all-time marks that it beats.

    A club's game is compared with `club_games` alone.
    """
    past = summary(record)
    with suppress(Problem):
        LAST_GAME.read_to_replace(home)
        last = _LastGame(1, past.game.rules, past.game.starters, past.table)
        write_whole(home / LAST_GAME.name, msgspec.json.encode(last))
    known, has_pile = lookup.refresh(
        home,
        new=lookup.Saved(path, past),
        verifies_if=lambda known: stats.may_beat(past, known.bounds(past, club_games)),
    )
    counted = known.counted().get(past.table)
    if has_pile or (counted and counted.hash != past.hash):
        return ()  # a file that is not verified yet may hold the mark, or another ending counts
    return stats.all_time(past, known.bounds(past, club_games))


def last_played(home: Path, found: History, now: float) -> PastGame:
    """The game that ended here last, or else the newest that does not begin in the future."""
    last = None
    with suppress(Problem):
        last = LAST_GAME.read(home)
    ours = [past for past in found.games if last and past.table == last.table]
    return (ours or [past for past in found.games if past.started <= now] or found.games)[-1]


def last_rules(home: Path) -> HouseRules:
    """The rules of the last game played here, or else of the newest record.

    An order of rounds that was only the default is left unset.
    """
    nothing = StorageError("history.no-last-game", folder=records_folder(home))
    try:
        last = LAST_GAME.read(home)
    except FileTooBig:
        raise
    except StorageError as problem:
        last, nothing = None, problem
    if last:
        rules, players = last.rules, last.players
    elif games := load(home).games:
        rules, players = games[-1].game.rules, games[-1].game.starters
    else:
        raise nothing
    return as_chosen(rules, players)
