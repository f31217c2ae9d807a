"""The games played on this machine or copied to it. The records are the only truth."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import msgspec

from p2p_selbu.errors import Problem, StorageError
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.game.standings import AllTime
from p2p_selbu.store.history import stats
from p2p_selbu.store.history.index import PastGame
from p2p_selbu.store.history.scan import RecordScanner, summary
from p2p_selbu.store.home import records_folder, write_whole

if TYPE_CHECKING:
    from p2p_selbu.store.records import Record

_LAST_GAME = "last-game.json"
# The most that the end of a game verifies. Bytes, not seconds, so that its processes all decide alike.
_BYTES_AT_THE_END = 5_000_000


@dataclass(frozen=True, slots=True)
class History:
    """The games in a home, and the files that did not count."""

    games: tuple[PastGame, ...]  # oldest first, each once
    paths: dict[str, Path]  # a record of each, by the game's hash
    skipped: dict[Path, Problem]


@dataclass(frozen=True, slots=True)
class _LastGame:
    """The rules of the last game played here, which `--again` needs. No record says where it was played."""

    version: Literal[1]
    rules: HouseRules
    players: int


def load(home: Path, progress: Callable[[int, int], None] | None = None) -> History:
    """`progress(done, of)` counts the records that the index does not know yet."""
    with RecordScanner.open(home) as scanner:
        scanner.verify(progress)
        found = _history(scanner)
    if home in found.skipped:
        raise StorageError("history.home-unreadable", home=home, cause=found.skipped[home].facts["cause"])
    return found


def remember(home: Path, path: Path, record: "Record") -> tuple[AllTime, ...]:
    """Add a sound record that was just written to the history. Returns the all-time marks that it beats."""
    past = summary(record)
    with suppress(Problem):
        last = _LastGame(1, past.game.rules, len(past.game.players))
        write_whole(home / _LAST_GAME, msgspec.json.encode(last))

    with RecordScanner.open(home) as scanner:

        def other_games() -> list[PastGame]:
            return [other for other in _history(scanner).games if other.table != past.table]

        scanner.add_verdict(path, past)
        if scanner.unverified_bytes and stats.may_beat(past, other_games()):
            if scanner.unverified_bytes > _BYTES_AT_THE_END:
                return ()  # an unverified record may hold the mark, so announce nothing
            scanner.verify()
        return stats.all_time(past, other_games())


def last_rules(home: Path) -> HouseRules:
    """Of the last game played here, or else of the newest record. The default order of rounds is unset."""
    try:
        last = msgspec.json.decode((home / _LAST_GAME).read_bytes(), type=_LastGame)
        last.rules.check()
        rules, players = last.rules, last.players
    except (OSError, ValueError, msgspec.DecodeError, Problem):
        games = load(home).games
        if not games:
            raise StorageError("history.no-last-game", folder=records_folder(home)) from None
        rules, players = games[-1].game.rules, len(games[-1].game.players)
    unsettled = replace(rules, rounds=None)
    return unsettled if unsettled.for_seats(players) == rules else rules


def _history(scanner: RecordScanner) -> History:
    endings: dict[str, list[PastGame]] = {}
    paths: dict[str, Path] = {}
    for path, past in scanner.sound():
        endings.setdefault(past.table, []).append(past)
        paths.setdefault(past.hash, path)
    games = [max(group, key=_preference) for group in endings.values()]
    # The sort is stable, so games of one second keep the order in which their files were written.
    return History(tuple(sorted(games, key=lambda past: past.started)), paths, scanner.skipped())


def _preference(past: PastGame) -> tuple[bool, int, int, str]:
    """A split network can leave one table two sound records. The one with more people in it counts."""
    people = sum(past.game.owners[seat] is None for seat in past.game.seats)
    return stats.result(past.game).complete, people, len(past.game.sheet), past.hash
