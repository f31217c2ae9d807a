"""Keeps this laptop's own evening in a file, and adds it up for the screens.

The file is no cache: no record says when it was played here. `history/evening.py` decides what it holds.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import msgspec

from p2p_selbu.client.notices import Evening
from p2p_selbu.errors import Problem
from p2p_selbu.game import settlement
from p2p_selbu.store import json_file
from p2p_selbu.store.history import bill, evening, lookup, names
from p2p_selbu.store.history.evening import OwnEvening
from p2p_selbu.store.history.games import History
from p2p_selbu.store.history.people import Spellings
from p2p_selbu.store.home import write_whole

_LOCK_SECONDS = 2
_HASH = re.compile("[0-9a-f]{64}")


def _is_sound(own: OwnEvening) -> bool:
    games = dict(own.names)
    return all(map(_HASH.fullmatch, (*own.left, *games, *filter(None, games.values()))))


FILE = json_file.Format("evening.json", 1, 1024 * 1024, OwnEvening, _is_sound)


def read(home: Path) -> OwnEvening:
    """Read the evening. A file that is missing, damaged or from a later release gives an empty one."""
    with suppress(Problem):
        return FILE.read(home) or OwnEvening()
    return OwnEvening()


def update(home: Path, change: Callable[[OwnEvening], OwnEvening]) -> None:
    """Change the evening. A later release's file is left as it is, and so is one that cannot be written."""
    path = home / FILE.name
    with suppress(Problem), json_file.locked(path, _LOCK_SECONDS):
        before = FILE.read_to_replace(home) or OwnEvening()
        if (after := change(before)) != before:
            write_whole(path, msgspec.json.encode(after))


def left(home: Path) -> tuple[bytes, ...]:
    """List the tables that we have sat at and have no undisputed ending of, newest first."""
    tables = read(home).left
    held = lookup.refresh(home)[0].counted() if tables else {}
    return tuple(bytes.fromhex(table) for table in tables if table not in held or held[table].is_disputed)


def running_score(home: Path, now: float, own: OwnEvening | None = None) -> Evening | None:
    """Add up the evening for a screen. Gives None if there is none, or if that cannot be done quickly."""
    own, now = own or read(home), int(now)
    same: Spellings = {}
    with suppress(Problem):
        same = names.read(home)
    with suppress(Problem, OSError):
        tables, is_agreed = set(dict(own.last.names)), own.last.kind == "agreed"
        known, has_pile = lookup.refresh(home, tables=tables, verifies_if=lambda _: not is_agreed)
        if not is_agreed:  # an agreed bill is the table's, whatever else was copied here
            if has_pile:
                return None  # any of it may belong to the evening
            tables = set(own.tables(known.counted(), now))
        while True:
            found = History.of(home, lookup.records_of(home, known, tables), {})
            result = evening.to_settle(own, found, same, now)
            named = {table for past in result.games[-1:] for table, _ in bill.named_by(past)}
            if not result.missing or named <= tables:
                break
            tables |= named
        if result.settled or result.missing:
            kroner = result.balances() if result.has_stake else {}
            return Evening(
                games=len(result.settled),
                points=tuple(result.points.items()),
                payments=tuple(settlement.payments(result.balances(Fraction(1)))),
                disputes=evening.disputes(own, found, result, now),
                kroner=tuple(kroner.items()),
                due=tuple(settlement.payments(kroner)),
                missing=len(result.missing),
                is_own=not result.is_agreed,
                notes=(*result.notes, *result.stake_notes),
            )
    return None
