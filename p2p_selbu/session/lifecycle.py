"""One person's time at one table, from the journal and the port to the record."""

import getpass
import secrets
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace

import trio

from p2p_selbu.client.commands import Command, InputEnded, Leave
from p2p_selbu.client.notices import End, Fingerprint, Listening, Status
from p2p_selbu.client.settings import SessionSettings
from p2p_selbu.crypto.signing import Signer
from p2p_selbu.errors import Problem
from p2p_selbu.game.events import Result
from p2p_selbu.net.addresses import parse_listen
from p2p_selbu.net.discovery.announcement import Announcement, table_id
from p2p_selbu.net.endpoint import Endpoint
from p2p_selbu.net.handshake import Identity, LinkAuth
from p2p_selbu.net.link import Link
from p2p_selbu.net.listener import ConnectionHandler, redirect_handler, turn_away
from p2p_selbu.peer.peer import Peer, StartFailed
from p2p_selbu.peer.rematch import RematchPlan
from p2p_selbu.protocol.charter import Charter
from p2p_selbu.protocol.codec import pack
from p2p_selbu.protocol.frames import Hello, Refusal, Started
from p2p_selbu.protocol.node import Node
from p2p_selbu.protocol.record import disputed
from p2p_selbu.protocol.replica import Replica
from p2p_selbu.protocol.tree import Tree
from p2p_selbu.session.driver import Driver
from p2p_selbu.session.journal_lease import Event, JournalLease, release_expired
from p2p_selbu.session.rematch import Ending, polling
from p2p_selbu.session.router import CommandHandler, CommandRouter
from p2p_selbu.store import records
from p2p_selbu.store.history import games as history
from p2p_selbu.store.history.evening import running_score
from p2p_selbu.store.journal.file import JournalFile
from p2p_selbu.store.journal.format import Contents, HeldBack, Journal, Opened, Owner, Seated
from p2p_selbu.store.verdicts import file as verdict_file
from p2p_selbu.text import read_name

_MAX_ASKED_NAME = 200
_NOT_YET = redirect_handler(lambda: None)


@dataclass(frozen=True, slots=True)
class Phase:
    """Who handles what just now: a lobby, a table, or nobody while we are between the two."""

    commands: CommandHandler | None = None  # None: they wait for the next phase
    connections: ConnectionHandler = _NOT_YET
    on_move: Callable[[], None] = lambda: None  # our addresses have changed
    oldest_version: Callable[[], int] = lambda: 1  # that a dialer must speak, until there is a charter


@dataclass(frozen=True, slots=True)
class FailedStart:
    """A game that was called off before the seats were drawn, because somebody left or was missing."""

    problem: StartFailed
    absent: list[str]  # those whom we know to be the cause
    has_host_left: bool
    ending: Ending


@dataclass(frozen=True, slots=True)
class Context:
    """What all the steps of one run of a session share."""

    settings: SessionSettings
    router: CommandRouter
    endings: list[Ending]  # of the games that it has finished, or is the rematch of


class _NoDisk:
    """A spectator has no seat to lose, so its journal goes nowhere."""

    def append(self, data: bytes) -> None:
        pass


def own_name(settings: SessionSettings) -> str:
    name = settings.name or settings.usual_name
    if name is None:
        with suppress(OSError, KeyError, ImportError):
            name = read_name(getpass.getuser())
    return (name or "?").encode("utf-8", "replace").decode()[:_MAX_ASKED_NAME]


async def tell_evening(context: Context) -> None:
    if evening := await trio.to_thread.run_sync(running_score, context.settings.home, abandon_on_cancel=True):
        context.router.emit(evening)


def _new_owner(settings: SessionSettings, password: str | None) -> Owner:
    return Owner(secrets.token_bytes(32), own_name(settings), password, max(0, time.time_ns() // 1_000_000))


class TableSession:
    """Holds one table's journal and port, sends commands and connections to the current phase, and plays."""

    def __init__(self, context: Context, journal: Journal, file: JournalFile | None, first: Event) -> None:
        self.journal = journal
        self.owner = journal.contents.owner
        self.lease = JournalLease(file, first)
        self.auth = LinkAuth(Identity(Signer(self.owner.seed).private_key), self.owner.password)
        self.router = context.router
        self._context, self.settings = context, context.settings
        self.has_seat = file is not None
        self._verdicts = verdict_file.open_beside(file.path, self.owner.seed) if file else None
        self._endpoint: Endpoint | None = None
        self._phase = Phase()

    @classmethod
    def fresh(cls, context: Context, password: str | None) -> "TableSession":
        release_expired(context.settings.home)
        file = JournalFile.create(context.settings.home, _new_owner(context.settings, password))
        return cls(context, file.journal, file, Event.CREATED)

    @classmethod
    def resuming(cls, context: Context, file: JournalFile) -> "TableSession":
        return cls(context, file.journal, file, Event.OPENED)

    @classmethod
    def watching(cls, context: Context, password: str | None) -> "TableSession":
        journal = Journal(_NoDisk(), Contents(_new_owner(context.settings, password)))
        return cls(context, journal, None, Event.CREATED)

    def __enter__(self) -> "TableSession":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        with suppress(Problem):  # what we have heard since we last signed
            self.journal.sync()
        self.lease.release()

    @property
    def address(self) -> str:
        """Where others are likeliest to find us."""
        return str(self._endpoint.addresses[0]) if self._endpoint else ""

    def enter(self, phase: Phase) -> None:
        self._phase = phase
        self.router.route_to(phase.commands)

    @asynccontextmanager
    async def listening(self, *, prefer: int | None = None, search: bool = False) -> AsyncIterator[None]:
        listen, last = self.settings.listen, next(reversed(self.journal.contents.runs), None)
        if last and listen is None and (before := parse_listen(last.listen)).is_loopback:
            listen = before.host
            self.settings = replace(self.settings, listen=listen)
        prefer = last.port if last else prefer
        async with Endpoint.open(
            parse_listen(listen),
            self.auth,
            self._accept,
            on_move=self._move,
            oldest_version=self._oldest_version,
            prefer=prefer,
            search=search,
        ) as endpoint:
            self._endpoint = endpoint
            self.journal.note(Opened(listen, endpoint.port))
            self.journal.sync()
            self._tell_addresses()
            yield

    def announce(self, charter: Charter, *, started: bool = False) -> None:
        """A game is known by its first charter, whoever has come or gone since."""
        if self._endpoint and self.has_seat:
            table, has_password = table_id(charter.roster[0].key), self.owner.password is not None
            self._endpoint.announce(
                Announcement(table, charter.names[0], len(charter.roster), started, has_password)
            )

    def keep(self, charter: Charter, old_release: tuple[str, ...] = ()) -> None:
        """Make the charter durable."""
        self.journal.note(Seated(pack(charter)))
        if old_release and self.journal.contents.version > 1:
            self.journal.note(HeldBack(old_release))
        self.journal.sync()
        self.lease.report(Event.SEATED)

    async def play(
        self, *, is_late: bool, watchers: Sequence[bytes] = (), is_leaving: bool = False, asks: bool = False
    ) -> FailedStart | None:
        """`watchers` are the keys of the spectators in our lobby, who know no address but ours.

        With `asks` we ask for a new seat, should ours be out. One who has never had a seat always does.
        """
        peer = self._peer()
        table, emit, is_done = peer.table, self.router.emit, trio.Event()
        if is_late and (recorded := await self._restore(peer)):
            peer.event_feed.set_catching_up(True)
            await self._finish(peer, *recorded)
            self.lease.report(Event.END_DELIVERED)
            return None
        was_over = table.final is not None
        own, key = peer.roster.own, self.auth.identity.key
        is_new = all(each.log.charter.person_with(key) is None for each in table.chain.followed)
        if self.has_seat and table.charter.version > 1 and (asks or is_new):
            own.ask()

        def announce_if_seated() -> None:
            if table.me is not None:
                self.announce(table.chain.first, started=True)
            elif self._endpoint:
                self._endpoint.withdraw()

        reached = self.journal.contents.reached
        driver = Driver(
            peer, emit, self._endpoint, reached=reached, watchers=watchers, on_new_table=announce_if_seated
        )

        def obey(command: Command) -> Problem | None:
            nonlocal is_leaving
            is_leaving |= isinstance(command, Leave)
            if isinstance(command, Leave | InputEnded):
                is_done.set()
            return driver.obey(command)

        self.enter(Phase(obey, driver.handler))
        if is_leaving:
            obey(Leave())
        elif self._endpoint:
            emit(Fingerprint(table.charter.fingerprint))
            announce_if_seated()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(driver.run)
            try:
                await driver.is_through.wait()
            finally:
                if own.was_refused:  # the next request needs a new key
                    self.lease.report(Event.TURNED_AWAY)
            ending = self._ending(table, driver)
            if final := peer.final:
                self._context.endings.append(ending)
                await self._finish(peer, table.log.tree, final)
            try:
                await driver.linger()
            finally:
                self.lease.report_end(table, final, was_over=was_over, may_return=own.is_needed_again)
            if final and ending.plan.others and self.settings.interactive and self.router.autoplay.has_input:
                await self._stay_on_end_screen(ending, is_done)
                self.lease.report_end(table, final, was_over=was_over)
            nursery.cancel_scope.cancel()
        if is_leaving:  # perhaps as it was being called off
            return None
        if isinstance(peer.called_off, StartFailed):
            absent = [table.charter.names[member] for member in sorted(peer.called_off.absent - {0})]
            return FailedStart(peer.called_off, absent, 0 in table.log.proven, self._ending(table, driver))
        if peer.called_off:
            raise peer.called_off
        return None

    async def _stay_on_end_screen(self, ending: Ending, is_done: trio.Event) -> None:
        """The links stay up for chat, and the open port tells the others that we have not said no."""
        self.lease.delete_if_unneeded()
        if self._endpoint:
            self._endpoint.withdraw()
        if not is_done.is_set():
            async with polling(ending, self.router.emit):
                await is_done.wait()

    async def _accept(self, link: Link, hello: Hello) -> None:
        for ending in self._context.endings[-1:]:
            ending.plan.hear_hello(hello)
        await self._phase.connections(link, hello)

    def _oldest_version(self) -> int:
        charter = self.journal.contents.charter
        return charter.version if charter else self._phase.oldest_version()

    def _tell_addresses(self) -> None:
        for notice in self._endpoint.take_notices() if self._endpoint else ():
            (self.router.emit_once if isinstance(notice, Listening) else self.router.emit)(notice)

    def _move(self) -> None:
        self._tell_addresses()
        self._phase.on_move()

    def _peer(self) -> Peer:
        charter = self.journal.contents.charter
        assert charter is not None
        me = charter.member_with(self.auth.identity.key) if self.has_seat else None
        return Peer(
            Replica(charter, self.owner.seed, me),
            self.journal,
            self.router.autoplay,
            self.router.emit,
            patience=self.settings.patience,
            votes_alone=self.settings.bot is not None,
            now=trio.current_time(),
            verdicts=self._verdicts,
        )

    async def _restore(self, peer: Peer) -> tuple[Tree, Node] | None:
        """Take up the game where the journal left it. Gives its end, if a record in the home has that."""
        table = peer.table

        async def name_the_table(link: Link, hello: Hello) -> None:
            await turn_away(
                link, Refusal("not-yet") if hello.purpose == "link" else Started(table.chain.first)
            )

        # It can take seconds, and another who is coming back may be asking which table this is.
        self.enter(Phase(None, name_the_table))
        if self.has_seat and self.settings.interactive:
            self.router.emit(Status("table.restoring"))
        for _ in peer.restore():
            await trio.lowlevel.checkpoint()
        if self.has_seat and not table.final:
            ends = records.of_table(self.settings.home, table.chain.first.id)
            while end := await trio.to_thread.run_sync(next, ends, None, abandon_on_cancel=True):
                left_out = {then.roster[then.person(member)].key for then, member in disputed(end[1])}
                if self.auth.identity.key not in left_out:
                    return end
                # A minority went on without us. To our table, their ballots say that they have left.
                for blob in records.messages(*end):
                    table.receive(blob)
                    await trio.lowlevel.checkpoint()
        peer.catch_up_first(trio.current_time())
        return None

    def _ending(self, table: Replica, driver: Driver) -> Ending:
        people = tuple(sorted(table.charter.everyone.difference(table.final.gone if table.final else ())))
        addresses = {person: driver.addresses_of(person) for person in people}
        port = self._endpoint.port if self._endpoint else None
        name = self.settings.name if table.me is None else table.charter.names[table.me]
        settings = replace(self.settings, name=name, password=self.owner.password)
        return Ending(
            RematchPlan(table.charter, table.me, people, table.chain.first), addresses, settings, port
        )

    async def _finish(self, peer: Peer, tree: Tree, final: Node) -> None:
        home, record = self.settings.home, records.Record.ending_at(final)
        path = records.save(home, tree, final)
        all_time = await trio.to_thread.run_sync(history.remember, home, path, record, abandon_on_cancel=True)
        result = record.events[-1]
        assert isinstance(result, Result)
        if len(record.game.people) > 1:
            await tell_evening(self._context)
        peer.event_feed.finish(final)
        self.router.emit(End(result, record.hash, str(path), all_time))
