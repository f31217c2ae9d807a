"""Accept links from other peers, up to the first frame, which says what each one wants."""

import logging
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

import trio

from p2p_selbu import unforeseen
from p2p_selbu.errors import Problem
from p2p_selbu.net import handshake, sockets
from p2p_selbu.net.handshake import HANDSHAKE_SECONDS, LinkAuth
from p2p_selbu.net.link import Link, cause
from p2p_selbu.protocol.versions import VERSIONS
from p2p_selbu.protocol.wire import frames
from p2p_selbu.protocol.wire.charter import check_vouched
from p2p_selbu.protocol.wire.codec import Garbled
from p2p_selbu.protocol.wire.frames import Control, Elsewhere, Hello, Refusal

MAX_HANDSHAKES = 64
_MAX_HELLO, _MAX_OLD_HELLO = 8192, 256  # with the appended fields, and without
_ACCEPT_PAUSE_SECONDS = 0.1

_log = logging.getLogger(__name__)

ConnectionHandler = Callable[[Link, Hello], Awaitable[None]]


async def turn_away(link: Link, answer: Control) -> None:
    """Send the only answer that this link gets. It closes when its handler returns."""
    _log.info("link %s: we close it with the answer %s", link.key.hex()[:8], frames.summary(answer))
    with suppress(Problem), trio.move_on_after(1):
        await link.send([frames.encode(answer)])


def redirect_handler(where: Callable[[], str | None]) -> ConnectionHandler:
    """Answers a new connection with the table's address, if known."""

    async def handler(link: Link, hello: Hello) -> None:
        address = where() if hello.purpose != "link" else None
        await turn_away(link, Elsewhere(address) if address else Refusal("not-yet"))

    return handler


async def _first_frame(link: Link) -> Control:
    """Read what a new link wants. Raises `Garbled` if it names a lasting key that has not signed its own."""
    abilities = VERSIONS[link.version]
    link.limit_frames(_MAX_HELLO if abilities.shares_evening else _MAX_OLD_HELLO)
    first = frames.decode(await link.receive())
    if not first.fits(abilities):
        raise Garbled(f"not a frame of version {link.version}")
    if isinstance(first, Hello):
        check_vouched(first.player, link.key, first.proof)
    return first


async def accept_all(
    listeners: Sequence[trio.SocketListener], handler: Callable[[trio.SocketStream], Awaitable[None]]
) -> None:
    """Run the handler for each connection, until cancelled."""

    async def accept(listener: trio.SocketListener) -> None:
        while True:
            try:
                nursery.start_soon(handler, await listener.accept())
            except OSError:  # out of file descriptors, for the moment
                await trio.sleep(_ACCEPT_PAUSE_SECONDS)

    async with trio.open_nursery() as nursery:
        for listener in listeners:
            nursery.start_soon(accept, listener)


def make_room(connections: dict[trio.CancelScope, str], limit: int) -> None:
    """If there are too many connections, cancel and forget the oldest of the host that has the most.

    Refusing new connections instead would let idle ones lock a seat out.
    """
    if len(connections) > limit:
        hosts = list(connections.values())
        greediest = max(set(hosts), key=hosts.count)
        oldest = next(scope for scope, host in connections.items() if host == greediest)
        del connections[oldest]
        oldest.cancel()


class Listener:
    """Shakes hands with each connection to our port, and gives the link and its `Hello` to a handler."""

    def __init__(self, auth: LinkAuth, handler: ConnectionHandler, oldest_version: Callable[[], int]) -> None:
        self._oldest_version = oldest_version
        self._handler = handler
        self._auth = auth
        self._unfinished: dict[trio.CancelScope, str] = {}

    async def run(self, listeners: Sequence[trio.SocketListener]) -> None:
        await accept_all(listeners, self._admit)

    @trio.lowlevel.enable_ki_protection
    async def _admit(self, stream: trio.SocketStream) -> None:
        link = hello = None
        host, why = sockets.remote_host(stream), "it took too long, or too many were waiting"
        try:
            with trio.move_on_after(HANDSHAKE_SECONDS) as scope:
                self._unfinished[scope] = host
                make_room(self._unfinished, MAX_HANDSHAKES)
                try:
                    link = await handshake.answer(stream, self._auth, self._oldest_version)
                    hello = await _first_frame(link)
                    why = f"its first frame is {frames.summary(hello)}, and not knock"
                except Problem as problem:
                    why = cause(problem)
                except Garbled as error:
                    why = f"its first frame is malformed: {error}"
                except Exception as error:
                    why = "it raised an unforeseen error"
                    unforeseen.report(error, f"shaking hands with {host}")
            self._unfinished.pop(scope, None)
            if link and isinstance(hello, Hello):
                name = link.key.hex()[:8]
                _log.info(
                    "link %s: from %s at version %d, %s", name, host, link.version, frames.summary(hello)
                )
                await self._handler(link, hello)
            else:
                _log.info("the handshake from %s has failed: %s", host, why)
        finally:
            await (link or stream).aclose()
