"""Our open port: the door behind it, the addresses that lead to it, and its notice on the LAN."""

import math
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import trio

from p2p_selbu.net import sockets
from p2p_selbu.net.addresses import Address, Listen, lan_addresses
from p2p_selbu.net.discovery import lan as discovery
from p2p_selbu.net.listener import LinkAuth, Listener

_MOVE_SECONDS = 5


class Endpoint:
    def __init__(self, where: Listen, bound: sockets.Bound, auth: LinkAuth) -> None:
        self.number = bound.port
        self.addresses = bound.addresses  # likeliest first
        self.is_loopback = where.is_loopback
        self.door = Listener(auth)
        self.on_move: Callable[[], None] = lambda: None
        self._where = where
        self._families = {listener.socket.family for listener in bound.listeners}
        self._table: discovery.Announcement | None = None
        self._announcements: trio.MemorySendChannel[discovery.Announcement] | None = None

    @classmethod
    @asynccontextmanager
    async def open(
        cls, where: Listen, auth: LinkAuth, *, prefer: int | None, search: bool
    ) -> AsyncIterator["Endpoint"]:
        bound = await sockets.listen(where, prefer=prefer, search=search)
        try:
            port = cls(where, bound, auth)
            async with trio.open_nursery() as nursery:
                nursery.start_soon(port.door.run, bound.listeners)
                nursery.start_soon(port.stay_findable)
                yield port
                nursery.cancel_scope.cancel()
        finally:
            for listener in bound.listeners:
                listener.socket.close()

    def announce(self, table: discovery.Announcement) -> None:
        self._table = table
        if self._announcements:
            self._announcements.send_nowait(table)

    async def stay_findable(self) -> None:
        """A laptop can get its Wi-Fi late, or wake up with a new address."""
        while True:
            self._announcements, tables = trio.open_memory_channel[discovery.Announcement](math.inf)
            if self._table:
                self.announce(self._table)
            async with trio.open_nursery() as nursery:
                nursery.start_soon(discovery.announce, self.number, self.addresses, tables)
                self.addresses = await self._new_addresses()
                nursery.cancel_scope.cancel()
            self.on_move()

    async def _new_addresses(self) -> tuple[Address, ...]:
        while True:
            await trio.sleep(_MOVE_SECONDS if self._where.host is None else math.inf)
            hosts = await trio.to_thread.run_sync(lan_addresses, abandon_on_cancel=True)
            addresses = tuple(
                Address(host, self.number)
                for host in hosts
                if (socket.AF_INET6 if ":" in host else socket.AF_INET) in self._families
            )[: sockets.MAX_OFFERED]
            if addresses and addresses != self.addresses:
                return addresses
