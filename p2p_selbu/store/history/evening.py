"""The games of an evening, and what each person has won or owes in them."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from fractions import Fraction
from itertools import chain
from pathlib import Path

from p2p_selbu.client.notices import Dispute, Evening
from p2p_selbu.errors import Problem
from p2p_selbu.game import settlement
from p2p_selbu.store.history import marks, names, stats
from p2p_selbu.store.history.games import BYTES_AT_THE_END, History
from p2p_selbu.store.history.index import PastGame, Scope
from p2p_selbu.store.history.scan import RecordScanner, list_files


def to_settle(games: Iterable[PastGame], since: datetime | None = None) -> list[PastGame]:
    """Pick the games to settle: the last evening's, or all that count since a local time.

    `games` come oldest first.
    """
    counted = [past for past in games if stats.is_settled(past.game)]
    if since:
        return [past for past in counted if datetime.fromtimestamp(past.started) >= since]
    return counted[settlement.evening_start([past.started for past in counted]) :]


def disputes(found: History, since: datetime | None = None) -> tuple[Dispute, ...]:
    """The disputes about the games to settle, and about those that another ending would put among them."""
    endings = sorted(chain(found.games, *found.rivals.values()), key=lambda past: past.started)
    tables = {past.table for games in (found.games, endings) for past in to_settle(games, since)}
    return tuple(found.disputes(past for past in found.games if past.table in tables))


def running_score(home: Path) -> Evening | None:
    """What `settle` would say now. None if there is no evening, or if that cannot be told quickly."""
    same: stats.Spellings = {}
    with suppress(Problem):
        same = names.read(home)
    with suppress(Problem, OSError):
        found = _recent_games(home)
        if games := to_settle(found.games):
            points = stats.points_won(games, same)
            payments = settlement.payments(settlement.in_ore(points, Fraction(1)))
            ranked = tuple(settlement.best_first(points).items())
            return Evening(len(games), ranked, tuple(payments), disputes(found))
    return None


def _recent_games(home: Path) -> History:
    """Load a part of the history that holds the last evening.

    The marks say when the games that they cover began, so few are looked up.
    """
    files, _ = list_files(home)
    known = marks.read(home, files) or marks.Marks()
    wanted = known.uncovered(home, files) | _last_evening(known.starts)
    while True:
        with RecordScanner(home, wanted, Scope.LISTED) as scanner:
            if scanner.unverified_bytes > BYTES_AT_THE_END:
                return History((), {}, {})  # any of it may belong to the evening
            scanner.verify()
        sound = list(scanner.sound())
        found = History.of(home, sound, {})
        # A record that was copied here later may close the gap to earlier games, or unsettle its own game.
        starts = known.starts | marks.starts(sound)
        unsettled = {past.table for past in found.games if not stats.is_settled(past.game)}
        for name, past in sound:
            if past.table in unsettled:
                starts.pop(name, None)
        needed = _last_evening(starts) | known.files_of(found.games)
        if needed <= wanted:
            return found
        wanted |= needed


def _last_evening(starts: Mapping[str, int]) -> set[str]:
    files = sorted(starts, key=starts.__getitem__)
    return set(files[settlement.evening_start([starts[name] for name in files]) :])
