"""Runs the lobbies of `peer` on trio: their links, their clock and the person's commands."""

import math
import time
from collections.abc import Sequence
from contextlib import suppress

import trio

from p2p_selbu import unforeseen
from p2p_selbu.client.commands import Auto, Command, HoldStart, LeaveTable, PlayForced
from p2p_selbu.client.notices import FoundTable
from p2p_selbu.client.settings import TableSettings
from p2p_selbu.errors import GameStarted, Problem
from p2p_selbu.net.addresses import Address, parse_address, parse_listen
from p2p_selbu.net.dial import dial
from p2p_selbu.net.discovery import lan
from p2p_selbu.net.link import Link
from p2p_selbu.net.listener import redirect_handler, turn_away
from p2p_selbu.net.queued_link import QueuedLink
from p2p_selbu.peer.lobby.guest import LEAVING_SECONDS, AwaitedHost, GuestLobby, Lost, OpenLobby
from p2p_selbu.peer.lobby.host import HostLobby
from p2p_selbu.peer.lobby.rematch import RematchPlan
from p2p_selbu.peer.lobby.tonight import Remembered
from p2p_selbu.protocol.wire.frames import Hello
from p2p_selbu.session.lifecycle import Handlers, TableSession
from p2p_selbu.session.rematch import throwaway_auth
from p2p_selbu.session.router import Left
from p2p_selbu.store.journal.format import Reached

_LEAST_PATIENCE_SECONDS = 30
_DISCOVER_SECONDS = 3
_MAX_ADDRESSES = 16


class TooLate(GameStarted):
    """Raised when the game at this address has started while we dialled its lobby."""

    def __init__(self, address: Address) -> None:
        super().__init__("door.started")
        self.address = address


class HostLinks:
    """Takes guests' links while we host a lobby, and hands their frames to a `HostLobby`."""

    def __init__(
        self,
        session: TableSession,
        settings: TableSettings,
        rematch: RematchPlan | None,
        remembered: Remembered,
    ) -> None:
        self._session = session
        self._router = session.router
        self._changed = trio.Event()
        self.lobby = HostLobby(
            session.owner,
            settings,
            session.address,
            self._router.emit,
            time.time,
            rematch,
            remembered,
            is_attended=session.settings.interactive and self._router.autoplay.has_input,
        )

    async def gather(self) -> None:
        """Run the lobby until the charter is durable and on its way to the guests."""
        lobby, announced = self.lobby, None
        try:
            self._session.enter(Handlers(self._obey, self._accept, self._move, lambda: lobby.oldest_version))
            if self._router.holds_start:
                self._obey(HoldStart(True))
            self.refresh()
            while lobby.charter is None:
                if (charter := lobby.draft.charter).roster != announced:
                    announced = charter.roster
                    self._session.announce(charter)
                self._changed = trio.Event()
                await self._changed.wait()
            self._session.keep(lobby.charter, lobby.old_release)
        except BaseException:
            lobby.close(may_reopen=self._session.settings.is_shutting_down())
            self._session.enter(Handlers())
            raise
        lobby.announce_start()

    def refresh(self) -> None:
        self.lobby.refresh()
        self._after_change()

    def _after_change(self) -> None:
        if self.lobby.charter:
            self._session.enter(Handlers())
        self._changed.set()

    def _obey(self, command: Command) -> Problem | None:
        if isinstance(command, LeaveTable | Auto | PlayForced):
            return self._router.before_the_game(command)
        refusal = self.lobby.obey(command, trio.current_time())
        self._after_change()
        return refusal

    def _move(self) -> None:
        self.lobby.move_to(self._session.address)

    async def _accept(self, link: Link, hello: Hello) -> None:
        place = None
        with unforeseen.contained("seating a guest"):
            if answer := self.lobby.turn_away(link.key, hello, link.version, trio.current_time()):
                return await turn_away(link, answer)
            place = self.lobby.attach(wire := QueuedLink(link), link.key, hello, link.version)
        if place is None:
            return None
        self._after_change()
        try:
            # `gather` ends every link however it ends itself, and its last frame must get out.
            with trio.CancelScope(shield=True):
                await wire.run(lambda frame: self.lobby.receive(place, frame, trio.current_time()))
        finally:
            self.lobby.detach(place)
            self._changed.set()


class GuestLinks:
    """Finds and dials the host for a `GuestLobby`, while we wait in another's lobby."""

    def __init__(
        self,
        session: TableSession,
        host: OpenLobby | AwaitedHost,
        addresses: Sequence[Address],
        remembered: Remembered,
    ) -> None:
        settings = session.settings
        self._session = session
        self._router = session.router
        self._addresses = list(addresses)  # the one that worked last comes first
        self._discovered: list[Address] = []
        self._leaving = trio.CancelScope()
        # A person can leave when they like. A program must not wait for ever.
        patience = math.inf if settings.interactive else max(settings.patience, _LEAST_PATIENCE_SECONDS)
        self.lobby = GuestLobby(
            session.owner,
            host,
            self._router.emit,
            session.lease.report,
            watch=not session.is_player,
            patience=patience,
            now=trio.current_time(),
            remembered=remembered,
        )

    async def wait(self) -> None:
        """Wait in the lobby until the game has begun, and its charter is durable."""
        lobby, dial_at = self.lobby, trio.current_time()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._watch_the_clock)
            if not parse_listen(self._session.settings.listen).is_loopback:
                nursery.start_soon(self._discover)
            with self._leaving:
                while lobby.charter is None and not lobby.has_left:
                    self._after_change()
                    await trio.sleep_until(dial_at)
                    dial_at = await self._visit()
            if lobby.charter is None:
                lobby.give_up()
                raise Left
            self._session.keep(lobby.charter, lobby.old_release)
            nursery.cancel_scope.cancel()

    async def _visit(self) -> float:
        lobby = self.lobby
        if lobby.is_lost and not await self._find_host():
            return lobby.dial_failed(None, trio.current_time())
        try:
            link, answer = await dial(
                self._addresses[0], self._session.auth, lobby.offer_key(), key=lobby.host_key
            )
        except Problem as problem:
            return lobby.dial_failed(problem, trio.current_time())
        wire = QueuedLink(link)
        lobby.attach(wire, answer, link.version, trio.current_time())
        self._after_change()
        await wire.run(self._receive)
        try:
            return lobby.detach(trio.current_time())
        except GameStarted:
            raise TooLate(self._addresses[0]) from None

    async def _find_host(self) -> bool:
        """Look for the host at every known address, note where it answered, and return whether it did.

        All are tried at once, since one that has gone dead takes long to fail.
        """
        auth = throwaway_auth(self._session.owner.password)
        found: list[Reached] = []

        async def look(address: Address) -> None:
            with suppress(Problem), unforeseen.contained("looking for the host"):
                link, answer = await dial(address, auth, self.lobby.look)
                if not found and self.lobby.found(link.key, answer, trio.current_time()):
                    found.append(Reached(link.key, str(address)))
                    self._addresses = list(dict.fromkeys([address, *self._addresses]))[:_MAX_ADDRESSES]
                    nursery.cancel_scope.cancel()
                await link.aclose()

        async with trio.open_nursery() as nursery:
            for address in dict.fromkeys(self._addresses + self._discovered):
                nursery.start_soon(look, address)
        journal = self._session.journal
        if found and journal.contents.reached.get(found[0].key) != found[0].address:
            journal.note(found[0])
            journal.sync()
        return bool(found)

    async def _watch_the_clock(self) -> None:
        while True:
            await trio.sleep(1)
            self.lobby.tick(trio.current_time())
            self._after_change()

    async def _discover(self) -> None:
        """Search the LAN for a lost host, who may have come back on another address or port."""

        def note(tables: tuple[FoundTable, ...] | Problem) -> None:
            if not isinstance(tables, Problem):  # the endpoint has told of that
                found = [at for each in tables if each.host == self.lobby.host_name for at in each.addresses]
                self._discovered = [parse_address(at) for at in found][:_MAX_ADDRESSES]

        while True:
            await trio.sleep(_DISCOVER_SECONDS)
            if isinstance(self.lobby.state, Lost):
                with lan.watching_tables(note):
                    while isinstance(self.lobby.state, Lost):  # noqa: ASYNC110
                        await trio.sleep(_DISCOVER_SECONDS)

    def _receive(self, frame: bytes) -> None:
        self.lobby.receive(frame, trio.current_time())
        self._after_change()

    def _after_change(self) -> None:
        commands = self._obey if self.lobby.takes_commands else None
        self._session.enter(Handlers(commands, redirect_handler(self._host_address)))

    def _obey(self, command: Command) -> Problem | None:
        if isinstance(command, Auto | PlayForced):
            return self._router.before_the_game(command)
        refusal = self.lobby.obey(command, trio.current_time())
        if self.lobby.is_leaving:
            self._leaving.relative_deadline = 0 if self.lobby.has_left else LEAVING_SECONDS
        self._after_change()
        return refusal

    def _host_address(self) -> str | None:
        """Give the host's address to pass on: the one that worked for us, unless that is loopback."""
        if self.lobby.is_lost:
            return None
        if self._addresses[0].is_loopback:
            return self.lobby.draft.address if self.lobby.draft else None
        return str(self._addresses[0])
