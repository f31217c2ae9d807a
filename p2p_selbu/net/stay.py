"""One stay at one table, from the journal and the port to the record."""

import getpass
import secrets
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import trio

from p2p_selbu.crypto.signing import Signer
from p2p_selbu.game.events import Result
from p2p_selbu.net import discovery, sockets
from p2p_selbu.net.addresses import Listen, parse_listen
from p2p_selbu.net.company import Company
from p2p_selbu.net.desk import Desk
from p2p_selbu.net.dialer import Dialer
from p2p_selbu.net.door import Door, Pass
from p2p_selbu.net.driver import Driver
from p2p_selbu.net.handshake import Identity
from p2p_selbu.net.notices import End, Fingerprint, Listening, Status
from p2p_selbu.net.options import Options
from p2p_selbu.net.peer import Peer
from p2p_selbu.store import history, records, seats
from p2p_selbu.store.journal import Contents, Journal, Opened, Owner, Seated
from p2p_selbu.store.journal_file import JournalFile
from p2p_selbu.table.charter import Charter
from p2p_selbu.table.node import Node
from p2p_selbu.table.table import Table
from p2p_selbu.table.tree import Tree
from p2p_selbu.table.wire import pack

LOOPBACK = "127.0.0.1"
LINGER_SECONDS = 15  # at the end, for a seat that lacks the last seal and may be restarting
_LEAVING_SECONDS = 3


class _Forgetful:
    """A spectator has no seat to lose, so its journal goes nowhere."""

    def append(self, data: bytes) -> None:
        pass


def new_owner(options: Options, password: str | None) -> Owner:
    name = options.name
    if name is None:
        with suppress(OSError, KeyError, ImportError):
            name = getpass.getuser()
    name = (name or "?").encode("utf-8", "replace").decode()
    return Owner(secrets.token_bytes(32), name[:200], password, max(0, time.time_ns() // 1_000_000))


class Stay:
    def __init__(self, desk: Desk, options: Options, file: JournalFile | None, journal: Journal) -> None:
        self.desk = desk
        self.journal = journal
        self.owner = journal.contents.owner
        self.signer = Signer(self.owner.seed)
        self.is_spent = False  # whether the journal has nothing more to give
        self._options = options
        self._file = file
        self._door: Door | None = None
        self._pass: Pass | None = None
        self._announcements: trio.MemorySendChannel[discovery.Announcement] | None = None

    @classmethod
    def fresh(cls, desk: Desk, options: Options, password: str | None, *, watch: bool = False) -> "Stay":
        owner = new_owner(options, password)
        if watch:
            return cls(desk, options, None, Journal(_Forgetful(), Contents(owner)))
        seats.sweep(options.home)
        return cls.taking(desk, options, JournalFile.create(options.home, owner))

    @classmethod
    def taking(cls, desk: Desk, options: Options, file: JournalFile) -> "Stay":
        return cls(desk, options, file, file.journal)

    def __enter__(self) -> "Stay":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        # A guest's key is worth keeping without a charter: the game may have begun with it.
        contents = self.journal.contents
        never_began = contents.charter is None and (not contents.reached or self.desk.has_left)
        if self._file and (self.is_spent or never_began):
            self._file.discard()
        elif self._file:
            self._file.close()

    @property
    def pass_(self) -> Pass:
        self._pass = self._pass or Pass(Identity(self.signer.private_key), self.owner.password)
        return self._pass

    @asynccontextmanager
    async def listening(self, *, prefer: int | None = None, search: bool = False) -> AsyncIterator[Door]:
        listen, last = self._options.listen, next(reversed(self.journal.contents.runs), None)
        where = parse_listen(listen)
        if last and listen is None and (before := parse_listen(last.listen)).is_loopback:
            listen, where = before.host, Listen(before.host, None)
        bound = await sockets.listen(where, prefer=last.port if last else prefer, search=search)
        try:
            self.journal.note(Opened(listen, bound.port))
            self.journal.sync()
            self._door = Door(bound, self.pass_)
            self._announcements, tables = trio.open_memory_channel[discovery.Announcement](float("inf"))
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._door.run)
                nursery.start_soon(discovery.announce, bound.port, bound.addresses, tables)
                first, *others = map(str, bound.addresses)
                self.desk.emit(Listening(first, tuple(others)))
                yield self._door
                nursery.cancel_scope.cancel()
        finally:
            for listener in bound.listeners:
                listener.socket.close()

    def announce(self, charter: Charter, *, started: bool = False) -> None:
        if self._announcements and self._file:
            table, has_password = charter.roster[0].key.hex()[:32], self.owner.password is not None
            told = discovery.Announcement(table, charter.names[0], len(charter.roster), started, has_password)
            self._announcements.send_nowait(told)

    def keep(self, charter: Charter) -> None:
        if self.journal.contents.charter is None:
            self.journal.note(Seated(pack(charter)))
            self.journal.sync()

    async def play(self, *, is_late: bool) -> None:
        charter, options, desk = self.journal.contents.charter, self._options, self.desk
        assert charter is not None
        table = Table(
            charter, self.owner.seed, charter.member_with(self.signer.public) if self._file else None
        )
        alone = options.bot is not None
        peer = Peer(
            table,
            self.journal,
            desk.helm,
            desk.emit,
            patience=options.patience,
            votes_alone=alone,
            now=trio.current_time(),
        )
        driver = Driver(peer, desk.emit)
        if is_late:
            await self._restore(peer)
            if not table.final and (ended := self._recorded_end(table)):
                peer.narrator.set_catching_up(True)
                return await self._finish(peer, *ended)
            peer.catch_up_first(trio.current_time())
        desk.open(driver.obey)
        async with trio.open_nursery() as nursery:
            dialer = self._link_up(driver, nursery)
            nursery.start_soon(driver.run)
            await driver.is_through.wait()
            if final := peer.final:
                people = tuple(sorted(charter.everyone - final.gone))
                addresses = tuple(dialer.addresses_of(people[0])) if dialer and people else ()
                port = self._door.bound.port if self._door else None
                desk.company = Company(charter, table.me, people, addresses, self.owner.password, port)
                await self._finish(peer, table.log.tree, final)
            await driver.linger(LINGER_SECONDS if final else _LEAVING_SECONDS)
            self.is_spent = True
            nursery.cancel_scope.cancel()
        if peer.called_off:
            raise peer.called_off
        return None

    async def _restore(self, peer: Peer) -> None:
        self.desk.close()
        if self._file and self._options.interactive:
            self.desk.emit(Status("table.restoring"))
        for _ in peer.restore():
            await trio.lowlevel.checkpoint()

    def _recorded_end(self, table: Table) -> tuple[Tree, Node] | None:
        """A record finishes the journal, unless it is of a minority that went on without us."""
        ends = records.of_table(self._options.home, table.log.table) if self._file else ()
        return next((end for end in ends if end[1].disputed.isdisjoint(table.local)), None)

    def _link_up(self, driver: Driver, nursery: trio.Nursery) -> Dialer | None:
        if self._door is None:
            return None
        addresses, charter = self._door.bound.addresses, driver.peer.table.charter
        self.desk.emit(Fingerprint(charter.fingerprint))
        self.announce(charter, started=True)
        self._door.porter = driver.porter
        driver.peer.set_addresses([str(address) for address in addresses])
        loopback_only = parse_listen(self.journal.contents.runs[-1].listen).is_loopback
        dialer = Dialer(
            driver.peer, self.pass_, self.journal.contents.reached, driver.serve, loopback_only=loopback_only
        )
        driver.on_rest = dialer.notice_changes
        nursery.start_soon(dialer.run)
        return dialer

    async def _finish(self, peer: Peer, tree: Tree, final: Node) -> None:
        home, record = self._options.home, records.Record.ending_at(final)
        path = records.save(home, tree, final)
        self.is_spent = True
        all_time = await trio.to_thread.run_sync(history.remember, home, path, record, abandon_on_cancel=True)
        result = record.events[-1]
        assert isinstance(result, Result)
        peer.narrator.finish(final)
        self.desk.emit(End(result, record.hash, str(path), all_time))
