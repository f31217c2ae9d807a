"""Runs the lobbies of `peer` on trio: their links, their clock and the person's commands."""

import time

import trio

from p2p_selbu.client.commands import Auto, Command, Leave, PlayForced
from p2p_selbu.client.settings import TableSettings
from p2p_selbu.errors import Problem
from p2p_selbu.net.dial import dial
from p2p_selbu.net.link import Link
from p2p_selbu.net.listener import redirect_handler, turn_away
from p2p_selbu.net.queued_link import QueuedLink
from p2p_selbu.peer.guest_lobby import GuestLobby
from p2p_selbu.peer.host_lobby import HostLobby
from p2p_selbu.protocol.frames import Hello
from p2p_selbu.session.journal_lease import Event
from p2p_selbu.session.lifecycle import Phase, TableSession
from p2p_selbu.session.probe import ProbedTable


class HostLinks:
    """The phase in which we host a lobby: takes guests' links and hands their frames to a `HostLobby`."""

    def __init__(self, session: TableSession, settings: TableSettings) -> None:
        self._session = session
        self._router = session.router
        self._changed = trio.Event()
        self._lobby = HostLobby(session.owner, settings, session.address, self._router.emit, time.time)

    async def gather(self) -> list[bytes]:
        """Returns once the charter is durable and on its way to the guests. Gives the spectators' keys."""
        lobby = self._lobby
        try:
            self._session.enter(Phase(self._obey, self._accept, self._move))
            lobby.open()
            self._after_change()
            while lobby.charter is None:
                self._session.announce(lobby.draft.charter)
                self._changed = trio.Event()
                await self._changed.wait()
            self._session.keep(lobby.charter)
        except BaseException:
            lobby.close()
            self._session.enter(Phase())
            raise
        lobby.announce_start()
        return lobby.watchers

    def _after_change(self) -> None:
        if self._lobby.charter:
            self._session.enter(Phase())
        self._changed.set()

    def _obey(self, command: Command) -> Problem | None:
        if isinstance(command, Leave | Auto | PlayForced):
            return self._router.before_the_game(command)
        refusal = self._lobby.obey(command, trio.current_time())
        self._after_change()
        return refusal

    def _move(self) -> None:
        self._lobby.move_to(self._session.address)

    async def _accept(self, link: Link, hello: Hello) -> None:
        if answer := self._lobby.turn_away(link.key, hello):
            return await turn_away(link, answer)
        wire = QueuedLink(link)
        place = self._lobby.attach(wire, link.key, hello)
        self._after_change()
        try:
            # `gather` ends every link however it ends itself, and its last frame must get out.
            with trio.CancelScope(shield=True):
                await wire.run(lambda frame: self._lobby.receive(place, frame, trio.current_time()))
        finally:
            self._lobby.detach(place)
            self._changed.set()


class GuestLinks:
    """The phase in which we wait in another's lobby: dials the host for a `GuestLobby`."""

    def __init__(self, session: TableSession, host: ProbedTable, *, watch: bool) -> None:
        self._session = session
        self._router = session.router
        self._host = host
        key, owner = session.auth.identity.key, session.owner
        self._lobby = GuestLobby(
            key, owner.name, self._router.emit, watch=watch, has_password=owner.password is not None
        )

    async def wait(self) -> None:
        """Returns once the game has begun, and its charter is durable."""
        lobby, dial_at = self._lobby, trio.current_time()
        self._session.lease.report(Event.KEY_OFFERED)
        try:
            while lobby.charter is None:
                self._after_change()
                await trio.sleep_until(dial_at)
                dial_at = await self._visit()
        finally:
            if lobby.is_turned_away:
                self._session.lease.report(Event.TURNED_AWAY)
        self._session.keep(lobby.charter)

    async def _visit(self) -> float:
        lobby = self._lobby
        try:
            link, answer = await dial(self._host.address, self._session.auth, lobby.hello, key=self._host.key)
        except Problem as problem:
            return lobby.dial_failed(problem, trio.current_time())
        wire = QueuedLink(link)
        lobby.attach(wire, answer, trio.current_time())
        self._after_change()
        await wire.run(self._receive)
        return lobby.detach(trio.current_time())

    def _receive(self, frame: bytes) -> None:
        self._lobby.receive(frame, trio.current_time())
        self._after_change()

    def _after_change(self) -> None:
        commands = self._obey if self._lobby.takes_commands else None
        self._session.enter(Phase(commands, redirect_handler(self._host_address)))

    def _obey(self, command: Command) -> Problem | None:
        if isinstance(command, Leave):
            self._session.lease.report(Event.LEFT)
        if isinstance(command, Leave | Auto | PlayForced):
            return self._router.before_the_game(command)
        return self._lobby.obey(command, trio.current_time())

    def _host_address(self) -> str | None:
        """The one that worked for us, unless it works only on this machine."""
        if self._host.address.is_loopback:
            return self._lobby.draft.address if self._lobby.draft else None
        return str(self._host.address)
