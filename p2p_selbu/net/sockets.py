"""Open this peer's port, and reach another's."""

import errno
import os
import socket
import sys
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass

import trio

from p2p_selbu.errors import PortClosed, Problem, Unreachable
from p2p_selbu.net import interfaces
from p2p_selbu.net.addresses import DEFAULT_PORT, Address, Listen, numeric

MAX_OFFERED = 8
_PORTS_TO_SEARCH = 100
_BACKLOG = 512
_SYSTEM_LOOKUP_SECONDS = 1
_SECONDS_FOR_EACH_ADDRESS = 2

# Windows answers EACCES for the ranges that it has set aside for Hyper-V.
_TAKEN = (errno.EADDRINUSE, errno.EACCES)
_NO_SUCH_ADDRESS = (errno.EADDRNOTAVAIL, errno.EAFNOSUPPORT, errno.EPROTONOSUPPORT)


@dataclass(frozen=True, slots=True)
class Bound:
    """The listening sockets of one port."""

    listeners: list[trio.SocketListener]
    port: int
    hosts: list[str]  # that they are bound to

    @property
    def addresses(self) -> tuple[Address, ...]:
        """The addresses to offer to others, likeliest first. There is always one."""
        return self.on_the_lan() or (Address("127.0.0.1" if "0.0.0.0" in self.hosts else "::1", self.port),)

    def on_the_lan(self) -> tuple[Address, ...]:
        hosts = self.hosts
        if "0.0.0.0" in hosts or "::" in hosts:
            own = interfaces.likeliest_first(interfaces.find_interfaces())
            hosts = [host for host in own if ("::" if ":" in host else "0.0.0.0") in hosts]
        return tuple(Address(host, self.port) for host in hosts[:MAX_OFFERED])


async def listen(where: Listen, *, prefer: int | None, search: bool, first_port: int | None = None) -> Bound:
    """Listen on the given port, else on `prefer`, else (with `search`) from `first_port` up, else on any."""
    hosts = await _own_hosts(where.host)
    shown = where.host or "*"
    for port in _ports(where.port, prefer, (first_port or DEFAULT_PORT) if search else None):
        try:
            listeners = await _open(hosts, port)
        except OSError as error:
            if error.errno in _NO_SUCH_ADDRESS:
                raise Problem("listen.not-here", host=shown) from None
            if error.errno not in _TAKEN:
                raise Problem("listen.failed", host=shown, reason=_reason(error)) from None
            if where.port:
                key = "listen.in-use" if error.errno == errno.EADDRINUSE else "listen.forbidden"
                raise Problem(key, port=port) from None
        else:
            names = [listener.socket.getsockname() for listener in listeners]
            return Bound(listeners, names[0][1], list(map(_host_of, names)))
    raise Problem("listen.no-port", host=shown)


async def connect(address: Address) -> trio.SocketStream:
    """Open a TCP connection. The caller sets the timeout."""
    *firsts, last = await _hosts_to_try(address.host)
    for host in firsts:
        with suppress(OSError), trio.move_on_after(_SECONDS_FOR_EACH_ADDRESS):
            return await trio.open_tcp_stream(host, address.port)
    try:
        return await trio.open_tcp_stream(last, address.port)
    except (socket.gaierror, UnicodeError):
        raise Unreachable("connect.unknown-name", host=address.host) from None
    except OSError as error:
        # trio gathers the failure of each of a name's addresses in a group.
        causes = error.__cause__.exceptions if isinstance(error.__cause__, ExceptionGroup) else (error,)
        if any(isinstance(cause, ConnectionRefusedError) for cause in causes):
            raise PortClosed("connect.refused", address=str(address)) from None
        if any(map(interfaces.lacks_permission, causes)) and not address.is_loopback:
            raise Unreachable("connect.local-network", address=str(address)) from None
        raise Unreachable("connect.unreachable", address=str(address), reason=_reason(causes[0])) from None


def remote_host(stream: trio.SocketStream) -> str:
    """The address that a connection comes from, or "" when it is gone already."""
    with suppress(OSError):
        return _host_of(stream.socket.getpeername())
    return ""


def _ports(given: int | None, prefer: int | None, first: int | None) -> Iterator[int]:
    if given:
        yield given
        return
    if prefer:
        yield prefer
    if first and given is None:
        yield from range(first, first + _PORTS_TO_SEARCH)
    # The port that the system picks for IPv4 can be taken on IPv6.
    yield from [0] * 10


async def _own_hosts(host: str | None) -> list[str]:
    if host is None:
        return ["0.0.0.0", "::"]
    if host == "localhost":
        return ["127.0.0.1", "::1"]
    try:
        found = await trio.socket.getaddrinfo(host, 0, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise Problem("listen.not-here", host=host) from None
    return sorted(dict.fromkeys(_host_of(entry[4]) for entry in found), key=lambda own: ":" in own)


async def _open(hosts: list[str], port: int) -> list[trio.SocketListener]:
    """Listen on one port at each of the addresses that exists: IPv6 may be switched off."""
    listeners = []
    missing = OSError(errno.EADDRNOTAVAIL, "no address")
    with ExitStack() as opened:
        for host in hosts:
            try:
                family, *_, name = (await trio.socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))[0]
                # This lets a restart have its old port at once, and keeps an IPv6 socket to IPv6.
                sock = opened.enter_context(socket.create_server(name, family=family, backlog=_BACKLOG))
            except OSError as error:
                if error.errno not in _NO_SUCH_ADDRESS:
                    raise
                missing = error
            else:
                port = sock.getsockname()[1]
                listeners.append(trio.SocketListener(trio.socket.from_stdlib_socket(sock)))
        if not listeners:
            raise missing
        opened.pop_all()
    return listeners


async def _hosts_to_try(host: str) -> list[str]:
    if not host.endswith(".local"):
        return _with_zones(host)
    # A system that does not know mDNS may ask its DNS server, and wait long for nothing.
    with suppress(OSError, UnicodeError), trio.move_on_after(_SYSTEM_LOOKUP_SECONDS):
        await trio.socket.getaddrinfo(host, 0, type=socket.SOCK_STREAM)
        return [host]
    from p2p_selbu.net.discovery.lan import resolve

    return [each for found in await resolve(host) for each in _with_zones(found)] or [host]


def _with_zones(host: str) -> list[str]:
    if not interfaces.needs_zone(numeric(host)):
        return [host]
    return [f"{host}%{zone}" for zone in interfaces.zones(interfaces.find_interfaces())] or [host]


def _host_of(name: tuple[object, ...]) -> str:
    host = str(name[0]).partition("%")[0]
    zone = name[3] if len(name) == 4 else 0
    return f"{host}%{zone}" if zone else str(numeric(host) or host)


def _reason(error: BaseException) -> str:
    number = error.errno if isinstance(error, OSError) else None
    return os.strerror(number) if number and sys.platform != "win32" else str(error)
