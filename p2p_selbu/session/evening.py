"""Keeps this laptop's evening up to date during one game, and tells the screen the bill."""

import time
from functools import partial
from pathlib import Path

import trio

from p2p_selbu import unforeseen
from p2p_selbu.client.notices import Evening
from p2p_selbu.game.settlement import EVENING_GAP
from p2p_selbu.game.standings import AllTime
from p2p_selbu.protocol.replica import Replica
from p2p_selbu.protocol.versions import VERSIONS
from p2p_selbu.session.lifecycle import RunContext, TableSession
from p2p_selbu.store import clubs, tonight
from p2p_selbu.store.history import games
from p2p_selbu.store.history.evening import OwnEvening
from p2p_selbu.store.history.workers import summary
from p2p_selbu.store.journal.format import Clock
from p2p_selbu.store.records import Record

_LOOK_SECONDS = 0.5


def _now() -> int:
    return max(0, int(time.time()))


async def tell_evening(context: RunContext, own: OwnEvening | None = None) -> None:
    """Add up the evening, and tell the screen. If there is no sum, that withdraws the last game's."""
    evening = None
    with unforeseen.contained("adding up the evening"):
        add_up = partial(tonight.running_score, context.settings.home, _now(), own)
        evening = await trio.to_thread.run_sync(add_up, abandon_on_cancel=True)
    context.router.emit(evening or Evening(0, (), ()))


class EveningKeeper:
    """Notes in the evening's file that we sit down, leave or finish, and in the journal any long pause."""

    def __init__(self, session: TableSession, replica: Replica) -> None:
        self._session = session
        self._replica = replica
        self._home = session.settings.home
        self._noted_as_paused: bool | None = None  # None until we have noted that we sit here

    async def watch_for_pause(self) -> None:
        while True:
            self.look_at_clock()
            await trio.sleep(_LOOK_SECONDS)

    def look_at_clock(self, *, is_new_round: bool = False) -> None:
        """Note the time at each round, and when eight hours have passed without one."""
        journal, now = self._session.journal, _now()
        last = journal.contents.clock
        is_due = is_new_round or last is None or now - last >= EVENING_GAP
        # Older releases must still be able to read their own journals.
        if is_due and VERSIONS[journal.contents.version].shares_evening and not self._replica.final:
            journal.note(Clock(now))

    def on_new_base(self) -> None:
        self.look_at_clock(is_new_round=True)
        self._note_seat()

    def _note_seat(self) -> None:
        """Note that we sit here, and again after a pause that this laptop has slept through."""
        replica, first = self._replica, self._replica.chain.first
        has_company = replica.me is not None and not replica.charter.is_solo
        has_paused = self._session.journal.contents.has_paused
        if has_company and first.abilities.shares_evening and self._noted_as_paused != has_paused:
            self._noted_as_paused = has_paused
            earlier = () if has_paused else first.tonight
            names = [(game.table.hex(), game.hash.hex()) for game in earlier]
            tonight.update(self._home, lambda own: own.after_sitting_down(first.id.hex(), names, _now()))

    def leave(self) -> None:
        self.look_at_clock()
        self._note_seat()
        tonight.update(self._home, lambda own: own.after_leaving(self._replica.chain.first.id.hex(), _now()))

    def compare(self, path: Path, record: Record) -> tuple[AllTime, ...]:
        """Add the game to the history, and give the marks that it beats: its club's, if it has one."""
        club = None if record.game.is_solo else record.club or clubs.of_table(self._home, record.name.table)
        return games.remember(self._home, path, record, clubs.games(self._home, club.id) if club else None)

    def end(self, record: Record) -> OwnEvening:
        """Make the game the evening's last. Gives the evening for its end screen."""
        contents, final, past, now = (
            self._session.journal.contents,
            self._replica.final,
            summary(record),
            _now(),
        )
        was_there = final is not None and self._replica.me in final.members
        # If the others finished without us, the time that we were away was no pause, and the game is old.
        last_round = contents.clock if was_there or past.paused else contents.paused_at or contents.clock
        ended = last_round if last_round and now - last_round >= EVENING_GAP else now

        def after_end(own: OwnEvening) -> OwnEvening:
            return own.after_end(past, ended, has_paused=was_there and contents.has_paused)

        def change(own: OwnEvening) -> OwnEvening:
            if not self._session.is_player:
                return own.after_watching(past, now)
            is_old = own.has_ended(past.table) or ended < own.last.time <= now
            return own if is_old and own.last.table != past.table else after_end(own)

        shown = after_end(tonight.read(self._home))
        tonight.update(self._home, change)
        return shown
