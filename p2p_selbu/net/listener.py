"""Both ends of a new link, up to the knock and its answer."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import trio

from p2p_selbu.errors import JoinRefused, Problem, Unreachable
from p2p_selbu.net import handshake, sockets
from p2p_selbu.net.addresses import Address
from p2p_selbu.net.handshake import Identity
from p2p_selbu.net.link import Link
from p2p_selbu.protocol import frames
from p2p_selbu.protocol.codec import MAX_BYTES, Garbled
from p2p_selbu.protocol.frames import Control, Elsewhere, Hello, Refusal

MAX_HANDSHAKES = 64
HANDSHAKE_SECONDS = 8
_MAX_KNOCK = 256
_ACCEPT_PAUSE_SECONDS = 0.1

ConnectionHandler = Callable[[Link, Hello], Awaitable[None]]


@dataclass(frozen=True, slots=True)
class LinkAuth:
    """What we show at every door, and ask at our own."""

    identity: Identity
    password: str | None


# Ctrl-C between two lines of a handshake can leave its clean-up to run after trio has gone.
@trio.lowlevel.enable_ki_protection
async def knock(
    address: Address, auth: LinkAuth, purpose: Hello, *, key: bytes | None = None
) -> tuple[Link, Control]:
    """A link and the first answer on it. With `key`, nobody else is told what we came for."""
    with trio.move_on_after(HANDSHAKE_SECONDS):
        link = await handshake.dial(await sockets.connect(address), auth.identity, auth.password)
        try:
            if key not in (None, link.key):
                raise JoinRefused("door.other-table")
            link.max_frame = MAX_BYTES
            await link.send([frames.encode(purpose)])
            return link, frames.decode(await link.receive())
        except BaseException as error:
            await link.aclose()
            if isinstance(error, Garbled):
                raise Problem("door.garbled", detail=str(error)) from None
            raise
    raise Unreachable("door.no-answer", address=str(address))


async def turn_away(link: Link, answer: Control) -> None:
    with suppress(Problem), trio.move_on_after(1):
        await link.send([frames.encode(answer)])


def signpost(where: Callable[[], str | None]) -> ConnectionHandler:
    """The porter of someone with no seat to offer, who can only say where the table is."""

    async def handler(link: Link, knocked: Hello) -> None:
        address = where() if knocked.purpose != "link" else None
        await turn_away(link, Elsewhere(address) if address else Refusal("not-yet"))

    return handler


class Listener:
    """Takes every connection to our port. The lobby, and then the table, puts its porter here."""

    def __init__(self, auth: LinkAuth) -> None:
        self.handler: ConnectionHandler = signpost(lambda: None)
        self._auth = auth
        self._unfinished: dict[trio.CancelScope, str] = {}

    async def run(self, listeners: Sequence[trio.SocketListener]) -> None:
        async with trio.open_nursery() as nursery:
            for listener in listeners:
                nursery.start_soon(self._accept, listener, nursery)

    async def _accept(self, listener: trio.SocketListener, nursery: trio.Nursery) -> None:
        while True:
            try:
                nursery.start_soon(self._admit, await listener.accept())
            except OSError:  # out of file descriptors, for the moment
                await trio.sleep(_ACCEPT_PAUSE_SECONDS)

    @trio.lowlevel.enable_ki_protection
    async def _admit(self, stream: trio.SocketStream) -> None:
        link = knocked = None
        try:
            with suppress(Problem, Garbled), trio.move_on_after(HANDSHAKE_SECONDS) as scope:
                self._unfinished[scope] = sockets.remote_host(stream)
                self._make_room()
                link = await handshake.answer(stream, self._auth.identity, self._auth.password)
                link.max_frame = _MAX_KNOCK
                knocked = frames.decode(await link.receive())
            self._unfinished.pop(scope, None)
            if link and isinstance(knocked, Hello):
                await self.handler(link, knocked)
        finally:
            await (link or stream).aclose()

    def _make_room(self) -> None:
        """Turning newcomers away would let idle connections lock a seat out, so the greediest host's
        oldest goes instead."""
        if len(self._unfinished) > MAX_HANDSHAKES:
            hosts = list(self._unfinished.values())
            greediest = max(set(hosts), key=hosts.count)
            oldest = next(scope for scope, host in self._unfinished.items() if host == greediest)
            del self._unfinished[oldest]
            oldest.cancel()
