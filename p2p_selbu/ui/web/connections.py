"""Accepts the phones' connections, limits them, and has Hypercorn speak HTTP on each.

Hypercorn's own `serve` limits neither their number nor their age, and stops at one connection's error. Here
each gets one request, a few kilobytes and a few seconds.
"""

import logging
from collections.abc import Sequence
from typing import Any, cast

import trio
from hypercorn.app_wrappers import ASGIWrapper
from hypercorn.config import Config
from hypercorn.trio.tcp_server import TCPServer
from hypercorn.trio.worker_context import WorkerContext
from starlette.types import ASGIApp

from p2p_selbu.net import listener, sockets

MAX_CONNECTIONS = 128
HEAD_SECONDS = 4
_MAX_RECEIVED = 16 * 1024
_LIFE_SECONDS = 20  # longer than a stream of views
_REFUSAL_SECONDS = 0.5

_log = logging.getLogger(__name__)


class _CappedStream:
    """A stream that seems to end once too much has been received."""

    def __init__(self, stream: trio.SocketStream) -> None:
        self.socket, self.aclose = stream.socket, stream.aclose
        self.send_all, self.send_eof = stream.send_all, stream.send_eof
        self._stream, self._left = stream, _MAX_RECEIVED

    async def receive_some(self, max_bytes: int) -> bytes:
        if not self._left:
            await trio.sleep(_REFUSAL_SECONDS)  # for the answer to be sent first
            return b""
        data = await self._stream.receive_some(min(max_bytes, self._left))
        self._left -= len(data)
        return bytes(data)


async def serve(app: ASGIApp, listeners: Sequence[trio.SocketListener]) -> None:
    config = Config.from_mapping(
        errorlog=None,
        include_server_header=False,
        keep_alive_max_requests=1,
        keep_alive_timeout=HEAD_SECONDS,
        h11_max_incomplete_size=_MAX_RECEIVED // 2,
        h2_max_concurrent_streams=1,
    )
    wrapped, context = ASGIWrapper(cast(Any, app)), WorkerContext(None)
    hosts: dict[trio.CancelScope, str] = {}

    async def speak_http(stream: trio.SocketStream, scope: trio.CancelScope) -> None:
        try:
            await TCPServer(wrapped, config, context, {}, cast(Any, _CappedStream(stream))).run()
        except Exception as error:  # its text may quote the request, and so a secret
            _log.info("a connection to the page has failed with %s", type(error).__name__)
        scope.cancel()

    async def handle(stream: trio.SocketStream) -> None:
        async with trio.open_nursery() as nursery:
            hosts[nursery.cancel_scope] = sockets.remote_host(stream)
            listener.make_room(hosts, MAX_CONNECTIONS)
            nursery.start_soon(speak_http, stream, nursery.cancel_scope)
            try:
                await trio.sleep(_LIFE_SECONDS)
            finally:
                hosts.pop(nursery.cancel_scope, None)
                stream.socket.close()  # Hypercorn's writes cannot be cancelled
                nursery.cancel_scope.cancel()

    await listener.accept_all(listeners, handle)
