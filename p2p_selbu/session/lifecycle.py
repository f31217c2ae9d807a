"""One stay at one table, from the journal and the port to the record."""

import getpass
import secrets
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from functools import cached_property

import trio

from p2p_selbu.client.notices import End, Fingerprint, Listening, Status
from p2p_selbu.client.settings import SessionSettings
from p2p_selbu.crypto.signing import Signer
from p2p_selbu.game.events import Result
from p2p_selbu.net.addresses import parse_listen
from p2p_selbu.net.discovery.announcement import Announcement
from p2p_selbu.net.endpoint import Endpoint
from p2p_selbu.net.handshake import Identity, LinkAuth
from p2p_selbu.net.listener import ConnectionHandler, redirect_handler, turn_away
from p2p_selbu.peer.peer import Peer
from p2p_selbu.peer.rematch import RematchPlan
from p2p_selbu.protocol.charter import Charter
from p2p_selbu.protocol.codec import pack
from p2p_selbu.protocol.frames import Refusal, Started
from p2p_selbu.protocol.node import Node
from p2p_selbu.protocol.replica import Replica
from p2p_selbu.protocol.tree import Tree
from p2p_selbu.session.driver import Driver
from p2p_selbu.session.reconnect import Reconnector
from p2p_selbu.session.router import CommandRouter
from p2p_selbu.store import records
from p2p_selbu.store.history import games as history
from p2p_selbu.store.journal import lookup
from p2p_selbu.store.journal.file import JournalFile
from p2p_selbu.store.journal.format import Contents, Journal, Opened, Owner, Seated

_MAX_ASKED_NAME = 200


class _Forgetful:
    """A spectator has no seat to lose, so its journal goes nowhere."""

    def append(self, data: bytes) -> None:
        pass


def own_name(options: SessionSettings) -> str:
    name = options.name
    if name is None:
        with suppress(OSError, KeyError, ImportError):
            name = getpass.getuser()
    return (name or "?").encode("utf-8", "replace").decode()[:_MAX_ASKED_NAME]


def _new_owner(options: SessionSettings, password: str | None) -> Owner:
    return Owner(secrets.token_bytes(32), own_name(options), password, max(0, time.time_ns() // 1_000_000))


class TableSession:
    def __init__(
        self, router: CommandRouter, options: SessionSettings, file: JournalFile | None, journal: Journal
    ) -> None:
        self.journal = journal
        self.owner = journal.contents.owner
        self.is_spent = False  # whether the journal is worth nothing if we stop now
        self._router = router
        self._options = options
        self._file = file
        self._signer = Signer(self.owner.seed)
        self._port: Endpoint | None = None
        self.handler: ConnectionHandler = redirect_handler(lambda: None)
        self.on_move: Callable[[], None] = lambda: None

    @classmethod
    def fresh(cls, router: CommandRouter, options: SessionSettings, password: str | None) -> "TableSession":
        lookup.sweep(options.home)
        stay = cls.taking(router, options, JournalFile.create(options.home, _new_owner(options, password)))
        stay.is_spent = True
        return stay

    @classmethod
    def taking(cls, router: CommandRouter, options: SessionSettings, file: JournalFile) -> "TableSession":
        return cls(router, options, file, file.journal)

    @classmethod
    def watching(
        cls, router: CommandRouter, options: SessionSettings, password: str | None
    ) -> "TableSession":
        return cls(router, options, None, Journal(_Forgetful(), Contents(_new_owner(options, password))))

    def __enter__(self) -> "TableSession":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if self._file and self.is_spent:
            self._file.discard()
        elif self._file:
            self._file.close()

    @cached_property
    def auth(self) -> LinkAuth:
        return LinkAuth(Identity(self._signer.private_key), self.owner.password)

    @asynccontextmanager
    async def listening(self, *, prefer: int | None = None, search: bool = False) -> AsyncIterator[Endpoint]:
        listen, last = self._options.listen, next(reversed(self.journal.contents.runs), None)
        if last and listen is None and (before := parse_listen(last.listen)).is_loopback:
            listen = before.host
        prefer = last.port if last else prefer
        async with Endpoint.open(
            parse_listen(listen),
            self.auth,
            lambda link, hello: self.handler(link, hello),
            on_move=lambda: self.on_move(),
            prefer=prefer,
            search=search,
        ) as port:
            self._port = port
            self.journal.note(Opened(listen, port.port))
            self.journal.sync()
            first, *others = map(str, port.addresses)
            self._router.emit(Listening(first, tuple(others)))
            yield port

    def announce(self, charter: Charter, *, started: bool = False) -> None:
        if self._port and self._file:
            table, has_password = charter.roster[0].key.hex()[:32], self.owner.password is not None
            self._port.announce(
                Announcement(table, charter.names[0], len(charter.roster), started, has_password)
            )

    def keep(self, charter: Charter) -> None:
        self.journal.note(Seated(pack(charter)))
        self.journal.sync()
        self.is_spent = False

    async def play(self, *, is_late: bool, watchers: Sequence[bytes] = ()) -> None:
        """`watchers` are the keys of the spectators in our lobby, who know no address but ours."""
        peer = self._peer()
        table, charter = peer.table, peer.table.charter
        if is_late and (recorded := await self._restore(peer)):
            peer.event_feed.set_catching_up(True)
            await self._finish(peer, *recorded)
            self.is_spent = True
            return
        was_over = table.final is not None
        driver = Driver(
            peer, self._router.emit, self._port, reached=self.journal.contents.reached, watchers=watchers
        )
        self._router.open(driver.obey)
        async with trio.open_nursery() as nursery:
            if self._port:
                self.handler = driver.handler
                self._router.emit(Fingerprint(charter.fingerprint))
                self.announce(charter, started=True)
            nursery.start_soon(driver.run)
            await driver.is_through.wait()
            if final := peer.final:
                self._router.company = self._company(table, final, driver)
                await self._finish(peer, table.log.tree, final)
            try:
                await driver.linger()
            finally:
                # An end that no other player has may be offered once more, by `resume`.
                self.is_spent = final is None or was_over or _is_shared(table, final)
            nursery.cancel_scope.cancel()
        if peer.called_off:
            raise peer.called_off

    def _peer(self) -> Peer:
        charter = self.journal.contents.charter
        assert charter is not None
        me = charter.member_with(self._signer.public) if self._file else None
        return Peer(
            Replica(charter, self.owner.seed, me),
            self.journal,
            self._router.autoplay,
            self._router.emit,
            patience=self._options.patience,
            votes_alone=self._options.bot is not None,
            now=trio.current_time(),
        )

    async def _restore(self, peer: Peer) -> tuple[Tree, Node] | None:
        """Take up the game where the journal left it. Gives its end, if a record in the home has that."""
        table = peer.table
        self._router.close()
        if self._port and self._file:
            # It can take seconds, and another who is coming back may be asking which table this is.
            self.handler = lambda link, knock: turn_away(
                link, Refusal("not-yet") if knock.purpose == "link" else Started(table.charter)
            )
        if self._file and self._options.interactive:
            self._router.emit(Status("table.restoring"))
        for _ in peer.restore():
            await trio.lowlevel.checkpoint()
        if self._file and not table.final:
            ends = records.of_table(self._options.home, table.log.table)
            while end := await trio.to_thread.run_sync(next, ends, None, abandon_on_cancel=True):
                if end[1].disputed.isdisjoint(table.local):
                    return end
                # A minority went on without us. To our table, their ballots say that they have left.
                for blob in records.messages(*end):
                    table.receive(blob)
                    await trio.lowlevel.checkpoint()
        peer.catch_up_first(trio.current_time())
        return None

    def _company(self, table: Replica, final: Node, driver: Driver) -> RematchPlan:
        people = tuple(sorted(table.charter.everyone - final.gone))
        addresses = tuple(driver.addresses_of(people[0])) if people else ()
        port = self._port.port if self._port else None
        return RematchPlan(table.charter, table.me, people, addresses, self.owner.password, port)

    async def _finish(self, peer: Peer, tree: Tree, final: Node) -> None:
        home, record = self._options.home, records.Record.ending_at(final)
        path = records.save(home, tree, final)
        all_time = await trio.to_thread.run_sync(history.remember, home, path, record, abandon_on_cancel=True)
        result = record.events[-1]
        assert isinstance(result, Result)
        peer.event_feed.finish(final)
        self._router.emit(End(result, record.hash, str(path), all_time))


def _is_shared(table: Replica, final: Node) -> bool:
    """Whether another player has the end too, or none needs it from us."""
    others = final.members - table.local - table.log.proven.keys()
    return not others or final.members.isdisjoint(table.local) or not others.isdisjoint(table.log.done[final])
