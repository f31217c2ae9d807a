"""The games played on this machine or copied to it. The records are the only truth."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import msgspec

from p2p_selbu.client.notices import Dispute
from p2p_selbu.errors import Problem, StorageError
from p2p_selbu.game.presets import PRESETS
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.game.standings import AllTime
from p2p_selbu.store.history import marks, stats
from p2p_selbu.store.history.index import PastGame, Scope
from p2p_selbu.store.history.scan import RecordScanner, list_files
from p2p_selbu.store.history.workers import summary
from p2p_selbu.store.home import FileTooBig, check_size, read_limited, real_path, records_folder, write_whole

if TYPE_CHECKING:
    from p2p_selbu.store.records import Record

_LAST_GAME = "last-game.json"
_LAST_GAME_BYTES = 1024 * 1024
# The most that the end of a game verifies. Bytes, not seconds, so that its processes all decide alike.
BYTES_AT_THE_END = 5_000_000


@dataclass(frozen=True, slots=True)
class History:
    """The games in a home, and the files that did not count."""

    games: tuple[PastGame, ...]  # oldest first, each once
    paths: dict[str, Path]  # a record of each, by the game's hash
    skipped: dict[Path, Problem]
    rivals: dict[str, list[PastGame]] = field(default_factory=dict)  # by table, its endings that do not count

    @classmethod
    def of(cls, home: Path, sound: Iterable[tuple[str, PastGame]], skipped: dict[Path, Problem]) -> "History":
        """Build the history from the sound files, given as they were written.

        Games that began in the same second keep that order.
        """
        endings: dict[str, PastGame] = {}
        paths: dict[str, Path] = {}
        for name, past in sound:
            # At version 1, a disputed record and an undisputed one can have the same hash.
            if past.hash not in endings or (endings[past.hash].disputed and not past.disputed):
                endings[past.hash], paths[past.hash] = past, home / name
        games = sorted(stats.one_for_each_table(endings.values()), key=lambda past: past.started)
        for past in games:
            del endings[past.hash]
        rivals: dict[str, list[PastGame]] = {}
        for past in endings.values():
            rivals.setdefault(past.table, []).append(past)
        return cls(tuple(games), paths, skipped, rivals)

    def disputes(self, games: Iterable[PastGame]) -> Iterator[Dispute]:
        """Give a `Dispute` for each of these games that is disputed or has another ending."""
        for past in games:
            if (rivals := self.rivals.get(past.table, [])) or past.disputed:
                is_clear = not past.disputed and all(each.disputed for each in rivals)
                record, *others = (str(real_path(self.paths[each.hash])) for each in (past, *rivals))
                yield Dispute(past.started, record, past.disputed, tuple(others), is_clear)


@dataclass(frozen=True, slots=True)
class _LastGame:
    """The rules of the last game played here, which `--again` needs. No record says where it was played."""

    version: Literal[1]
    rules: HouseRules
    players: int


def load(home: Path, progress: Callable[[int, int], None] | None = None) -> History:
    """Load the home's whole history. `progress(done, of)` counts the records that must be verified."""
    names, errors = list_files(home)
    with RecordScanner(home, names, Scope.ALL, errors) as scanner:
        scanner.verify(progress, parallel=True)
    sound, skipped = list(scanner.sound()), scanner.skipped()
    if home in skipped:
        raise StorageError("history.home-unreadable", home=home, cause=skipped[home].facts["cause"])
    if sound:
        marks.write(home, marks.Marks().plus(home, sound, dict(scanner.unsound())))
    if too_big := scanner.index.too_big:
        skipped[too_big.path] = too_big
    return History.of(home, sound, skipped)


def remember(home: Path, path: Path, record: "Record") -> tuple[AllTime, ...]:
    """Add a sound record that was just written to the history. Returns the all-time marks that it beats."""
    past = summary(record)
    with suppress(Problem):
        check_size(home / _LAST_GAME, _LAST_GAME_BYTES)
        last = _LastGame(1, past.game.rules, past.game.starters)
        write_whole(home / _LAST_GAME, msgspec.json.encode(last))
    names, _ = list_files(home)
    if known := marks.read(home, names):
        with RecordScanner(home, known.uncovered(home, names), Scope.NEW) as scanner:
            if (news := _compare(home, scanner, known, path, past)) is not None:
                return news
    with RecordScanner(home, names, Scope.TOTALS) as scanner:
        return _compare(home, scanner, marks.Marks(), path, past) or ()


def _compare(
    home: Path, scanner: RecordScanner, known: marks.Marks, path: Path, past: PastGame
) -> tuple[AllTime, ...] | None:
    """Find what the game beats in the known marks and the scanned files, or None if a table is in both.

    The game's own table stays out of the marks until a later game, because another process in this home may
    be about to ask the same question.
    """

    def others() -> marks.Marks:
        sound = [(name, other) for name, other in scanner.sound() if other.table != past.table]
        return known.plus(home, sound, dict(scanner.unsound()))

    scanner.add_verdict(path, past)
    unverified = scanner.unverified_bytes
    if 0 < unverified <= BYTES_AT_THE_END and stats.may_beat(past, others().bounds):
        scanner.verify()
    scanned = [other for _, other in scanner.sound()]
    if known.files_of([past, *scanned]):
        return None
    marks.write(home, found := others())
    if any(each.table == past.table and each.hash != past.hash for each in stats.one_for_each_table(scanned)):
        return ()  # another ending counts
    # With too much left to verify, any of it may hold the mark, so nothing is announced.
    return () if unverified > BYTES_AT_THE_END else stats.all_time(past, found.bounds)


def last_rules(home: Path) -> HouseRules:
    """The rules of the last game played here, or else of the newest record.

    An order of rounds that was only the default is left unset.
    """
    try:
        last = msgspec.json.decode(read_limited(home / _LAST_GAME, _LAST_GAME_BYTES), type=_LastGame)
        last.rules.check()
        rules, players = last.rules, last.players
    except FileTooBig:
        raise
    except (OSError, ValueError, RecursionError, msgspec.DecodeError, Problem):
        games = load(home).games
        if not games:
            raise StorageError("history.no-last-game", folder=records_folder(home)) from None
        rules, players = games[-1].game.rules, games[-1].game.starters
    # A game does not say whether its order was chosen. Plump and Oh Hell choose theirs, at any table.
    is_chosen = any(
        each.rounds == rules.rounds and (each.middle == rules.middle or each.bidding == rules.bidding)
        for each in PRESETS.values()
    )
    unsettled = replace(rules, rounds=None)
    return unsettled if unsettled.for_seats(players) == rules and not is_chosen else rules
