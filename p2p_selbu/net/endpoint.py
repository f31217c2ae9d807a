"""Our open port: its listener, the addresses that lead to it, and its announcement on the LAN."""

import math
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import trio

from p2p_selbu.net import sockets
from p2p_selbu.net.addresses import Address, Listen
from p2p_selbu.net.discovery import lan
from p2p_selbu.net.discovery.announcement import Announcement
from p2p_selbu.net.handshake import LinkAuth
from p2p_selbu.net.listener import ConnectionHandler, Listener

_MOVE_SECONDS = 5


class Endpoint:
    """A port that we listen on. It follows this machine's addresses, and announces the table on them."""

    def __init__(self, where: Listen, bound: sockets.Bound, auth: LinkAuth) -> None:
        self.port = bound.port
        self.addresses = bound.addresses  # likeliest first
        self.is_loopback = where.is_loopback
        self.auth = auth
        self._where = where
        self._bound = bound
        self._table: Announcement | None = None
        self._announcements: trio.MemorySendChannel[Announcement] | None = None

    @classmethod
    @asynccontextmanager
    async def open(
        cls,
        where: Listen,
        auth: LinkAuth,
        handler: ConnectionHandler,
        *,
        on_move: Callable[[], None] = lambda: None,
        prefer: int | None,
        search: bool,
    ) -> AsyncIterator["Endpoint"]:
        """`on_move` is called when `addresses` has changed. See `sockets.listen` for the port."""
        bound = await sockets.listen(where, prefer=prefer, search=search)
        try:
            endpoint = cls(where, bound, auth)
            async with trio.open_nursery() as nursery:
                nursery.start_soon(Listener(auth, handler).run, bound.listeners)
                nursery.start_soon(endpoint._follow_addresses, on_move)
                yield endpoint
                nursery.cancel_scope.cancel()
        finally:
            for listener in bound.listeners:
                listener.socket.close()

    def announce(self, table: Announcement) -> None:
        self._table = table
        if self._announcements:
            self._announcements.send_nowait(table)

    async def _follow_addresses(self, on_move: Callable[[], None]) -> None:
        """A laptop can get its Wi-Fi late, or wake up with a new address."""
        while True:
            self._announcements, tables = trio.open_memory_channel[Announcement](math.inf)
            if self._table:
                self.announce(self._table)
            async with trio.open_nursery() as nursery:
                nursery.start_soon(lan.announce, self.port, self.addresses, tables)
                self.addresses = await self._new_addresses()
                nursery.cancel_scope.cancel()
            on_move()

    async def _new_addresses(self) -> tuple[Address, ...]:
        while True:
            await trio.sleep(_MOVE_SECONDS if self._where.host is None else math.inf)
            addresses = await trio.to_thread.run_sync(self._bound.on_the_lan, abandon_on_cancel=True)
            if addresses and addresses != self.addresses:
                return addresses
