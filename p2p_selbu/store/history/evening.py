"""Decides which games a laptop brings to a lobby as its evening, and which it settles. It does no I/O.

A game is in the evening because it was played here or a charter names it. The hosts' clocks place only the
*copied* games: those that were neither played here nor fetched, as is every game just after an upgrade.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Literal

from msgspec import Struct, structs

from p2p_selbu.client.notices import Dispute, Status
from p2p_selbu.game.evening import MAX_TONIGHT
from p2p_selbu.game.settlement import EVENING_GAP, last_evening
from p2p_selbu.store.history import bill, stats
from p2p_selbu.store.history.games import History
from p2p_selbu.store.history.index import PastGame
from p2p_selbu.store.history.marks import Entry, Marks
from p2p_selbu.store.history.people import Spellings

Name = tuple[str, str]  # a game's table and hash. The hash is empty until we have seen the game's end
_MAX_PLAYED = 1000
_MAX_LEFT = 64


class GameList(Struct, frozen=True):
    """The games of an evening, oldest first, and when the last one ended here by our own clock."""

    names: tuple[Name, ...]
    time: int
    # "agreed": the last game's charter names the others. "paused": it is alone by our own measure.
    kind: Literal["agreed", "own", "paused"]

    @property
    def table(self) -> str:
        return self.names[-1][0] if self.names else ""

    def open_names(self, now: int) -> tuple[Name, ...]:
        """The games that a new one is settled with: none, once the evening is over."""
        return () if abs(now - self.time) >= EVENING_GAP or len(self.names) >= MAX_TONIGHT else self.names


class OwnEvening(Struct, frozen=True):
    """What a laptop remembers of the games that it has played."""

    version: Literal[1] = 1
    last: GameList = GameList((), 0, "own")
    # What the evening becomes if we leave the game that we have sat down to. A paused game is not left.
    begun: GameList | None = None
    played: dict[str, int] = {}  # by table, when the game ended here, or else when we sat down
    left: tuple[str, ...] = ()  # the tables whose end we have not seen, newest first

    @property
    def names(self) -> tuple[Name, ...]:
        return *self.last.names, *(self.begun.names if self.begun else ())

    def has_ended(self, table: str) -> bool:
        return table in self.played and table not in self.left

    def after_sitting_down(self, table: str, tonight: Iterable[Name], now: int) -> "OwnEvening":
        """Note a version 3 game that has begun, or goes on after a pause."""
        if self.has_ended(table):
            return self
        begun, seen = GameList((*tonight, (table, "")), now, "agreed"), self._having_played(table, now)
        return structs.replace(seen, begun=begun, left=(table, *seen.left)[:_MAX_LEFT])

    def after_leaving(self, table: str, now: int) -> "OwnEvening":
        if not self.begun or self.begun.table != table:
            return self
        time = now if abs(now - self.begun.time) < EVENING_GAP else self.begun.time
        return structs.replace(self, last=structs.replace(self.begun, time=time), begun=None)

    def after_end(self, past: PastGame, now: int, *, has_paused: bool = False) -> "OwnEvening":
        """Make a game among people the evening's last. `has_paused` is our own measure of a long pause."""
        name, seen = (past.table, past.hash), self._having_played(past.table, now)
        if past.has_evening and has_paused and past.paused is None and past.tonight:
            last = GameList((name,), now, "paused")  # no muster has followed the pause
        elif past.has_evening:
            last = GameList((*bill.named_by(past), name), now, "agreed")
        elif not stats.is_settled(past.game):
            return seen
        elif has_paused:
            last = GameList((name,), now, "paused")
        else:
            last = GameList((*(n for n in self.last.open_names(now) if n[0] != past.table), name), now, "own")
        return structs.replace(seen, last=last, begun=None)

    def after_watching(self, past: PastGame, now: int) -> "OwnEvening":
        """Do as `after_end`, unless the table that we watched leaves out our own last game of tonight."""
        is_apart = past.has_evening and self.last.table not in (past.table, *dict(bill.named_by(past)))
        return (
            self._having_played(past.table, now)
            if is_apart and self.last.open_names(now)
            else self.after_end(past, now)
        )

    def brought(self, known: Marks, now: int) -> tuple[Name, ...]:
        """The games to bring to a lobby."""
        games, held = self.begun or self.last, known.counted()
        if not (self.begun and self.begun.open_names(now)):
            tables, names = self.tables(held, now), dict(self.last.names)
            time = max((self.last.time if t in names else held[t].started for t in tables), default=0)
            # A charter may name several endings of one table, and a false one must not push out the true.
            ours = [name for name in self._standing(known) if name[0] in tables]
            copied = [(table, "") for table in tables if table not in names]
            at = tables.index(ours[0][0]) if ours else 0
            games = GameList((*copied[:at], *ours, *copied[at:]), time, "own")
        return tuple((t, hash_ or (held[t].hash if t in held else "")) for t, hash_ in games.open_names(now))

    def tables(self, held: Mapping[str, Entry], now: int) -> list[str]:
        """The tables to settle: the evening's and the copied games that join on, or a later evening's."""
        last = self.last
        # Removing its file drops a game from our own sum, but not from a bill that others have too.
        is_agreed = last.kind == "agreed"
        listed = [
            table for table in dict(last.names) if is_agreed or table in held or not self.has_ended(table)
        ]
        starts = {
            table: each.started for table, each in held.items() if each.is_settled and not each.is_fetched
        }
        if not listed:
            return last_evening(starts, now)
        start = held[listed[-1]].started if listed[-1] in held else last.time
        copied = {
            table: time
            for table, time in starts.items()
            if table not in self.played and table not in listed
            if time >= max(last.time, start)
            or (last.kind == "own" and not last.time < time <= start - EVENING_GAP)
        }
        end = min(last.time, now)
        ours = {table: min(self.played.get(table, end), end) for table in listed} | {listed[-1]: end}
        run = last_evening(ours | copied, now)
        others = [table for table in run if table in copied]
        if listed[-1] not in run:
            return others
        return [*(t for t in others if copied[t] < end), *listed, *(t for t in others if copied[t] >= end)]

    def _standing(self, known: Marks) -> list[Name]:
        """The evening's games, each with the ending that is settled here.

        Ours gives way if its file is removed, or if it is disputed and another is not. One that the last
        charter names does not, since it may only be waiting to be fetched.
        """
        held, files = known.counted(), {(each.table, each.hash): each for each in known.files.values()}
        names = list(self.last.names)
        for at, name in enumerate(names):
            ours, best = files.get(name), held.get(name[0])
            is_named = self.last.kind == "agreed" and at < len(names) - 1
            if best and not is_named and (not ours or ours.is_disputed > best.is_disputed):
                names[at] = best.table, best.hash
        return list(dict.fromkeys(names))

    def _having_played(self, table: str, now: int) -> "OwnEvening":
        played = [*((each, time) for each, time in self.played.items() if each != table), (table, now)]
        left = tuple(each for each in self.left if each != table)
        return structs.replace(self, played=dict(played[-_MAX_PLAYED:]), left=left)


def to_settle(own: OwnEvening, found: History, same: Spellings, now: int) -> bill.Bill:
    """Make the evening's bill: the one that a table has agreed on, if there is one that has all its games."""
    counted = {past.table: past for past in found.games}
    # The file may have come of a game that we left, or that was finished while our lid was closed.
    for games in own.begun, own.last:
        if games and games.table in own.left and games.table in counted:
            own = own.after_end(counted[games.table], games.time)
            break
    for past in found.endings:
        # Our own ending of the last game stands, unless it is disputed and another is not.
        if (past.table, past.hash) in own.last.names[-1:] and (
            not past.disputed or counted[past.table].disputed
        ):
            counted[past.table] = past
    held = _entries(found, counted.values())
    tables = own.tables(held, now)
    if own.last.table in tables:  # a copied game that names ours is later, whatever its host's clock said
        tables += [
            table
            for table, past in sorted(counted.items(), key=lambda item: len(item[1].tonight))
            if table not in tables and table not in own.played and not held[table].is_fetched
            if own.last.table in dict(bill.named_by(past))
        ]
    result = _bill(own, tables, counted, found, same)
    if own.begun and own.begun.table not in tables:
        return replace(result, notes=(*result.notes, Status("settle.begun")))
    return result


def _bill(
    own: OwnEvening, tables: Sequence[str], counted: Mapping[str, PastGame], found: History, same: Spellings
) -> bill.Bill:
    games = [counted[table] for table in tables if table in counted]
    if own.last.kind == "paused" and own.last.table in tables:
        alone = bill.own(games, same)
        return replace(alone, notes=(*alone.notes, Status("settle.paused-here")))
    for past in reversed(games):
        if past.has_evening and {past.table, *dict(bill.named_by(past))}.issuperset(tables):
            return bill.agreed(past, found.endings)
    hashes = dict(own.last.names)
    return bill.own(games, same, [hashes[table] or table for table in tables if table not in counted])


def disputes(own: OwnEvening, found: History, result: bill.Bill, now: int) -> tuple[Dispute, ...]:
    """The disputes about a bill's games, and about those that another ending would put among them."""
    billed = {past.table for past in result.games}
    finished = _entries(found, (past for past in found.endings if stats.is_settled(past.game)))
    more = set() if result.is_agreed else set(own.tables(finished, now)) - billed
    return tuple(found.disputes([*result.games, *(past for past in found.games if past.table in more)]))


def left_out(own: OwnEvening, found: History, result: bill.Bill, now: int) -> list[PastGame]:
    """The games that are not in the bill, but within eight hours of now or of the evening's end."""
    billed, moments = {past.table for past in result.games}, (now, own.last.time)
    return [
        past
        for past in found.games
        if own.last.names and past.table not in billed and stats.is_settled(past.game)
        if any(abs(own.played.get(past.table, past.started) - each) < EVENING_GAP for each in moments)
    ]


def _entries(found: History, games: Iterable[PastGame]) -> dict[str, Entry]:
    return {past.table: Entry.of(found.paths[past.hash].name, past) for past in games}
