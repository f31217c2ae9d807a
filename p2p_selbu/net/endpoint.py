"""Our open port: its listener, the addresses that lead to it, and its announcement on the LAN."""

import math
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import trio

from p2p_selbu.client.notices import Listening, Status
from p2p_selbu.net import interfaces, sockets
from p2p_selbu.net.addresses import Address, Listen, numeric
from p2p_selbu.net.discovery import lan
from p2p_selbu.net.discovery.announcement import Announcement
from p2p_selbu.net.handshake import LinkAuth
from p2p_selbu.net.listener import ConnectionHandler, Listener

_MOVE_SECONDS = 2
_ANYWHERE = None, "0.0.0.0"


class Endpoint:
    """A port that we listen on. It follows this machine's addresses, and announces the table on them."""

    def __init__(self, where: Listen, bound: sockets.Bound, auth: LinkAuth) -> None:
        self.port = bound.port
        self.addresses = bound.addresses  # likeliest first
        self.is_loopback = where.is_loopback
        self.auth = auth
        self._where = where
        self._bound = bound
        self._has_network = where.host not in _ANYWHERE or interfaces.has_network(
            interfaces.find_interfaces()
        )
        self._told: Listening | None = None
        self._announced: Announcement | None = None
        self._announcements: trio.MemorySendChannel[Announcement | None] | None = None

    @classmethod
    @asynccontextmanager
    async def open(
        cls,
        where: Listen,
        auth: LinkAuth,
        handler: ConnectionHandler,
        *,
        on_move: Callable[[], None] = lambda: None,
        oldest_version: Callable[[], int] = lambda: 1,
        prefer: int | None,
        search: bool,
    ) -> AsyncIterator["Endpoint"]:
        """Listen on a port for as long as the block lasts.

        `on_move` is called when the network has changed.

        `oldest_version` is what a dialer must speak just now. See `sockets.listen` for the port.
        """
        bound = await sockets.listen(where, prefer=prefer, search=search)
        try:
            endpoint = cls(where, bound, auth)
            async with trio.open_nursery() as nursery:
                nursery.start_soon(Listener(auth, handler, oldest_version).run, bound.listeners)
                nursery.start_soon(endpoint._follow_addresses, on_move)
                yield endpoint
                nursery.cancel_scope.cancel()
        finally:
            for listener in bound.listeners:
                listener.socket.close()

    def take_notices(self) -> list[Listening | Status]:
        """What the person has not yet been told of where others can find us."""
        # Nobody types a link-local address while there is another.
        typed = [each for each in self.addresses[1:] if not interfaces.needs_zone(numeric(each.host))]
        told, self._told = (
            self._told,
            Listening(str(self.addresses[0]), tuple(map(str, typed)), self._has_network),
        )
        if told == self._told:
            return []
        if not self._has_network:
            return [self._told, Status("listen.no-network")] if not told or told.has_network else []
        if not self.is_loopback and lan.is_forbidden():
            return [self._told, Status("discovery.local-network")]
        if told and (told.address != self._told.address or not told.has_network):
            return [self._told, Status("listen.moved", address=self._told.address)]
        return [self._told]

    def announce(self, announcement: Announcement | None) -> None:
        """Announce this table on the LAN. None withdraws the announcement, until there is another."""
        if announcement != self._announced and self._announcements:
            self._announcements.send_nowait(announcement)
        self._announced = announcement

    async def _follow_addresses(self, on_move: Callable[[], None]) -> None:
        """Keep announcing on this machine's addresses, and call `on_move` when they change.

        A laptop can get its Wi-Fi late, or wake up with a new address.
        """
        while True:
            self._announcements, tables = trio.open_memory_channel[Announcement | None](math.inf)
            self._announcements.send_nowait(self._announced)
            async with trio.open_nursery() as nursery:
                nursery.start_soon(lan.announce, self.port, self.addresses, tables)
                await self._wait_for_a_move()
                nursery.cancel_scope.cancel()
            on_move()

    async def _wait_for_a_move(self) -> None:
        """Wait until our addresses change, or the network comes or goes.

        While there is no network we keep the old addresses, which may well come back.
        """

        def look() -> tuple[bool, tuple[Address, ...]]:
            has_network = interfaces.has_network(interfaces.find_interfaces())
            return has_network, (has_network and self._bound.on_the_lan()) or self.addresses

        before = self._has_network, self.addresses
        while (self._has_network, self.addresses) == before:
            await trio.sleep(_MOVE_SECONDS if self._where.host in _ANYWHERE else math.inf)
            self._has_network, self.addresses = await trio.to_thread.run_sync(look, abandon_on_cancel=True)
