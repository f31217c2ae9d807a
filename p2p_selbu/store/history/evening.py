"""The games of an evening, and what each person has won or owes in them."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from fractions import Fraction
from pathlib import Path

from p2p_selbu.client.notices import Evening
from p2p_selbu.errors import Problem
from p2p_selbu.game import settlement
from p2p_selbu.store.history import marks, names, stats
from p2p_selbu.store.history.games import BYTES_AT_THE_END, in_order
from p2p_selbu.store.history.index import PastGame, Scope
from p2p_selbu.store.history.scan import Listing, RecordScanner, list_files


def to_settle(games: Iterable[PastGame], since: datetime | None = None) -> list[PastGame]:
    """The last evening among these games, which come oldest first, or all that count since a local time."""
    counted = [past for past in games if stats.is_settled(past.game)]
    if since:
        return [past for past in counted if datetime.fromtimestamp(past.started) >= since]
    return counted[settlement.evening_start([past.started for past in counted]) :]


def running_score(home: Path) -> Evening | None:
    """What `settle` would say now. None if there is no evening, or if that cannot be told quickly."""
    same: stats.Spellings = {}
    with suppress(Problem):
        same = names.read(home)
    with suppress(Problem, OSError):
        if games := to_settle(_recent_games(home)):
            points = stats.points_won(games, same)
            payments = settlement.payments(settlement.in_ore(points, Fraction(1)))
            return Evening(len(games), tuple(settlement.best_first(points).items()), tuple(payments))
    return None


def _recent_games(home: Path) -> list[PastGame]:
    """Holds the last evening. The marks say when the games that they cover began, so few are looked up."""
    files = list_files(home).names
    known = marks.read(home, files) or marks.Marks()
    wanted = known.uncovered(home, files) | _last_evening(known.starts)
    while True:
        with RecordScanner.open(home, Listing(wanted), Scope.LISTED) as scanner:
            if scanner.unverified_bytes > BYTES_AT_THE_END:
                return []  # any of it may belong to the evening
            scanner.verify()
        sound = list(scanner.sound())
        # A record that was copied here later may close the gap to earlier games.
        needed = _last_evening(known.starts | marks.starts(sound))
        if needed <= wanted:
            return in_order(past for _, past in sound)
        wanted |= needed


def _last_evening(starts: Mapping[str, int]) -> set[str]:
    files = sorted(starts, key=starts.__getitem__)
    return set(files[settlement.evening_start([starts[name] for name in files]) :])
