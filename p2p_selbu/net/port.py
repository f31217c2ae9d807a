"""Our open port: the door behind it, the addresses that lead to it, and its notice on the LAN."""

import math
import socket
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager

import trio

from p2p_selbu.net import discovery, sockets
from p2p_selbu.net.addresses import Address, Listen, lan_addresses
from p2p_selbu.net.door import Door, Pass

_MOVE_SECONDS = 10


class Port:
    def __init__(self, where: Listen, bound: sockets.Bound, pass_: Pass) -> None:
        self.number = bound.port
        self.addresses = bound.addresses  # likeliest first
        self.is_loopback = where.is_loopback
        self.door = Door(pass_)
        self._where = where
        self._families = {listener.socket.family for listener in bound.listeners}
        self._announcements, self._to_announce = trio.open_memory_channel[discovery.Announcement](math.inf)

    @classmethod
    @asynccontextmanager
    async def open(
        cls, where: Listen, pass_: Pass, *, prefer: int | None, search: bool
    ) -> AsyncIterator["Port"]:
        bound = await sockets.listen(where, prefer=prefer, search=search)
        try:
            port = cls(where, bound, pass_)
            async with trio.open_nursery() as nursery:
                nursery.start_soon(port.door.run, bound.listeners)
                nursery.start_soon(discovery.announce, bound.port, bound.addresses, port._to_announce)
                yield port
                nursery.cancel_scope.cancel()
        finally:
            for listener in bound.listeners:
                listener.socket.close()

    def announce(self, table: discovery.Announcement) -> None:
        self._announcements.send_nowait(table)

    async def follow_moves(self, tell: Callable[[Sequence[Address]], None]) -> None:
        """A laptop can wake up with a new address, and the others must hear of it."""
        while self._where.host is None:
            await trio.sleep(_MOVE_SECONDS)
            hosts = await trio.to_thread.run_sync(lan_addresses, abandon_on_cancel=True)
            addresses = tuple(
                Address(host, self.number)
                for host in hosts
                if (socket.AF_INET6 if ":" in host else socket.AF_INET) in self._families
            )
            if addresses and addresses != self.addresses:
                self.addresses = addresses
                tell(addresses)
