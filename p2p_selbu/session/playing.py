"""Plays one person's game at a table that has started, from the journal's messages to the record."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import trio

from p2p_selbu.client.commands import Command, InputEnded, LeaveTable
from p2p_selbu.client.notices import End, Fingerprint, Status
from p2p_selbu.errors import GameAborted, Problem
from p2p_selbu.game.events import Result
from p2p_selbu.net.link import Link
from p2p_selbu.net.listener import turn_away
from p2p_selbu.peer.failed_start import StartFailed
from p2p_selbu.peer.journal_events import Event, report_end, report_stop
from p2p_selbu.peer.next_table import ending_of
from p2p_selbu.peer.peer import Peer
from p2p_selbu.protocol.node import Node
from p2p_selbu.protocol.replica import Replica
from p2p_selbu.protocol.tree import Tree
from p2p_selbu.protocol.wire.charter import Charter
from p2p_selbu.protocol.wire.frames import Hello, Refusal, Started
from p2p_selbu.session.driver import Driver
from p2p_selbu.session.evening import EveningKeeper, tell_evening
from p2p_selbu.session.fetching import Fetching
from p2p_selbu.session.lifecycle import Handlers, TableSession
from p2p_selbu.session.rematch import PastTable, polling
from p2p_selbu.session.remembered import remember_table
from p2p_selbu.session.saved_end import is_our_end, left_out
from p2p_selbu.session.saving import SavedGame
from p2p_selbu.store import records
from p2p_selbu.store.history.evening import OwnEvening
from p2p_selbu.store.home import records_folder
from p2p_selbu.store.journal.format import Roster

UNANSWERED_SECONDS = 15  # time for every known address, and for three searches of the LAN


class Playing:
    """Plays a session's game, once its journal has the charter.

    `from_the_start` and `catching_up` return a `PastTable` if the start failed, so that the lobby can be
    opened again.
    """

    def __init__(self, session: TableSession) -> None:
        charter = session.journal.contents.charter
        assert charter is not None
        self._session = session
        self._emit = session.router.emit
        self._key = session.auth.key
        self._replica = Replica(
            charter,
            session.owner.seed,
            charter.member_with(self._key) if session.is_player else None,
            session.settings.shared,
        )
        self._peer = Peer(
            self._replica,
            session.journal,
            session.router.autoplay,
            self._emit,
            patience=session.settings.patience,
            votes_alone=session.settings.bot is not None,
            now=trio.current_time(),
            verdicts=session.verdicts,
        )
        self._evening = EveningKeeper(session, self._replica)
        self._saved: SavedGame | None = None
        self._noted: Charter | None = None  # the last that the club's file was told of
        self._is_leaving = False
        self._is_done = trio.Event()  # with the end screen

    async def from_the_start(
        self, *, watchers: Sequence[bytes] = (), is_leaving: bool = False
    ) -> PastTable | None:
        """Play a game that has just left its lobby. `watchers` are the keys of the spectators in ours."""
        self._is_leaving = is_leaving
        return await self._play(watchers, is_back=False)

    async def catching_up(self, *, asks: bool) -> PastTable | None:
        """Take up a game that has gone on without us. With `asks`, we ask for a seat if we have none."""
        session = self._session
        if recorded := await self._restore():
            self._peer.event_feed.set_catching_up(True)
            # Anyone who is no majority can make such a record, while those whom it leaves out play on.
            others = [name for key, name in left_out(recorded[1]).items() if key != self._key]
            if others:
                self._emit(Status("absence.seat-kept", names=others))
            await self._finish(*recorded)
            if not others:
                session.lease.report(Event.END_DELIVERED)
            return None
        may_offer = session.settings.interactive and session.settings.bot is None
        self._peer.come_back(
            trio.current_time(), asks=asks, watches=not session.is_player, may_offer=may_offer
        )
        return await self._play((), is_back=session.is_player)

    async def _restore(self) -> tuple[Tree, Node] | None:
        """Take up the game where the journal left it. Gives its end, if a record in the home has that."""
        session, replica = self._session, self._replica

        async def name_the_table(link: Link, hello: Hello) -> None:
            await turn_away(
                link, Refusal("not-yet") if hello.purpose == "link" else Started(replica.chain.first)
            )

        # It can take seconds, and another who is coming back may be asking which table this is.
        session.enter(Handlers(None, name_the_table))
        if session.is_player and session.settings.interactive:
            self._emit(Status("table.restoring"))
        for _ in self._peer.restore():
            await trio.lowlevel.checkpoint()
        # One who has only just come must link up all the same, to be in the rematch.
        is_new = replica.me is None and len(session.journal.contents.runs) <= 1
        if session.is_player and not (replica.final or is_new):
            saved = records.of_table(session.settings.home, replica.chain.first.id)
            ends = await trio.to_thread.run_sync(lambda: list(saved), abandon_on_cancel=True)
            if ours := [end for end in ends if is_our_end(replica, end[1])]:
                return min(ours, key=lambda end: len(left_out(end[1])))
            for end in ends:
                # A minority went on without us. To our table, their ballots say that they have left.
                for blob in records.messages(*end):
                    replica.receive(blob)
                    await trio.lowlevel.checkpoint()
        return None

    async def _play(self, watchers: Sequence[bytes], *, is_back: bool) -> PastTable | None:
        """Run the peer until the game is over or we have left it, and then save the record."""
        session, peer, replica = self._session, self._peer, self._replica
        driver = Driver(peer, session, watchers, self._on_new_base)

        def obey(command: Command) -> Problem | None:
            self._is_leaving |= isinstance(command, LeaveTable)
            if isinstance(command, LeaveTable | InputEnded):
                self._is_done.set()
            return driver.obey(command)

        session.enter(Handlers(obey, driver.handler))
        if self._is_leaving:
            obey(LeaveTable())
        elif session.endpoint:
            self._emit(Fingerprint(replica.charter.fingerprint))
            self._follow_roster()
        self._evening.look_at_clock()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(driver.run)
            nursery.start_soon(self._evening.watch_for_pause)
            if is_back and replica.me is None:
                nursery.start_soon(self._give_up_if_unanswered, driver)
            try:
                await driver.is_through.wait()
            finally:
                report_stop(peer, session.lease.report)
            past = self._past_table(driver)
            if final := peer.final:
                session.context.finished.append(past)
                evening = await self._finish(replica.log.tree, final, driver.fetching)
                session.context.finished[-1] = replace(past, evening=evening)
                tell = partial(tell_evening, session.context, evening)
                nursery.start_soon(driver.fetching.tell_arrivals, tell)
            elif not session.owner.via:  # the evening is the laptop's, which a phone does not take along
                self._evening.leave()
            try:
                await driver.linger()
            finally:
                report_end(peer, final, session.lease.report)
            is_attended = session.settings.interactive and session.router.autoplay.has_input
            # One whose seat a bot holds may still come back for the result, and a watcher for the rematch.
            if final and (past.ending.plan.others or past.ending.plan.may_have_guests) and is_attended:
                await self._stay_on_end_screen(past)
                report_end(peer, final, session.lease.report)
            if final:
                await driver.fetching.linger()
            nursery.cancel_scope.cancel()
        if self._is_leaving:  # perhaps as it was being called off
            return None
        if isinstance(peer.called_off, StartFailed):
            return self._past_table(driver)
        if peer.called_off:
            raise peer.called_off
        return None

    def _on_new_base(self) -> None:
        self._evening.on_new_base()
        self._follow_roster()

    def _follow_roster(self) -> None:
        """Update the announcement on the LAN, and the roster that the list of unfinished games shows."""
        session, replica, first = self._session, self._replica, self._replica.chain.first
        position, names = replica.viewpoint.base.position, replica.charter.names
        players = tuple(name for member, name in enumerate(names) if member not in position.gone)
        if replica.me is None or replica.final:
            session.withdraw()
        else:
            # Release 1.0 knows its own game among several by the number that it began with.
            session.announce(first, playing=len(names if first.abilities.is_release_1 else players))
        if len(replica.chain.followed) > 1:
            ours = position.held_member(self._key) if replica.me is None else replica.me
            roster = Roster(players, None if ours is None else names[ours], replica.me is not None)
            if roster != session.journal.contents.roster:
                session.journal.note(roster)
                session.journal.sync()
        is_news = replica.charter is not self._noted and (first.club or len(replica.chain.followed) > 1)
        if is_news and replica.me is not None and replica.viewpoint.base.is_base:
            self._noted = replica.charter
            remember_table(session, first.club, replica.charter)

    async def _give_up_if_unanswered(self, driver: Driver) -> None:
        """End the run if no link comes up. Nobody waits for one who has no seat just now."""
        await trio.sleep(UNANSWERED_SECONDS)
        if not (driver.has_been_linked or driver.is_through.is_set()):
            raise GameAborted("resume.no-answer", folder=records_folder(self._session.settings.home))

    async def _stay_on_end_screen(self, past: PastTable) -> None:
        """Keep the links up for chat until the person is done. Our open port says that we may rematch."""
        self._session.lease.delete_if_unneeded()
        self._session.withdraw()
        if not self._is_done.is_set():
            async with polling(past, self._emit):
                await self._is_done.wait()

    def _past_table(self, driver: Driver) -> PastTable:
        session = self._session
        ending = ending_of(self._peer, session.owner.name, watches=not session.is_player)
        return PastTable(
            ending,
            {person: driver.addresses_of(person) for person in ending.plan.charter.everyone},
            replace(
                session.settings,
                name=ending.plan.name,
                password=session.owner.password,
                lasting=session.owner.lasting,
            ),
            session.endpoint.port if session.endpoint else None,
        )

    async def _finish(self, tree: Tree, final: Node, fetching: Fetching | None = None) -> OwnEvening | None:
        """Save the game and tell its end. Gives the evening whose bill is shown."""
        self._saved = SavedGame.of(self._session.settings, tree, final)
        record, path = self._saved.record, self._saved.path
        evening = None if record.game.is_solo else self._evening.end(record)
        if fetching:
            await fetching.wait_for_tonight()
        # A spectator is sent none of the club's games.
        may_lack_games = (fetching and fetching.awaits_club) or (record.club and not self._session.is_player)
        all_time = await self._saved.all_time(self._evening.compare)
        if may_lack_games:
            all_time = ()  # one of those may hold the mark
        result = record.events[-1]
        assert isinstance(result, Result)
        if evening:
            await tell_evening(self._session.context, evening)
        self._peer.event_feed.finish(final)
        self._emit(End(result, record.hash, str(path), all_time, record.disputed))
        return evening
