"""Frames over an authenticated stream: a 4-byte length, then that many opaque bytes."""

import ssl
from collections.abc import Sequence
from contextlib import suppress

import trio

from p2p_selbu.errors import FrameTooBig, Problem, Unreachable

MAX_FRAME = 256 * 1024
STREAM_ERRORS = (trio.BrokenResourceError, trio.ClosedResourceError)

_HEADER = 4
_READ = 16 * 1024  # one TLS record
# OpenSSL's buffer grows to the largest write and never shrinks, so a whole log goes in slices.
_WRITE = 32 * 1024
_LINGER_SECONDS = 0.25


def lost(error: BaseException | None = None) -> Unreachable:
    """The problem of a stream that has ended. Its `detail` is what the system or TLS said."""
    while error and error.__cause__:
        error = error.__cause__
    if error is None or isinstance(error, ssl.SSLEOFError):
        return Unreachable("link.lost", detail="they closed it")
    return Unreachable("link.lost", detail=f"the connection broke: {error}")


def cause(problem: Problem) -> str:
    """Why a link failed, for the log."""
    facts = ", ".join(f"{name} {fact}" for name, fact in problem.facts.items())
    return str(problem.facts.get("detail") or (f"{problem.key} ({facts})" if facts else problem.key))


class Link:
    """An encrypted connection to a known key. One task may receive while any number send."""

    def __init__(self, stream: trio.SSLStream[trio.abc.Stream], key: bytes, version: int) -> None:
        self.key = key  # the peer's raw Ed25519 key, proved in the handshake
        self.version = version  # of the protocol, as both ends greeted
        self._max_frame = MAX_FRAME
        self._stream = stream
        self._received = bytearray()
        self._sending = trio.StrictFIFOLock()
        self._can_send = True
        self._closed = False

    def limit_frames(self, size: int) -> None:
        """Refuse to receive any frame of more than this many bytes from now on."""
        self._max_frame = size

    async def send(self, frames: Sequence[bytes]) -> None:
        """Send the frames together. Once a send has been cut short, every later one fails."""
        async with self._sending:
            if self._closed or not self._can_send:
                raise Unreachable("link.lost")
            self._can_send = False
            batch = bytearray()
            try:
                for frame in frames:
                    batch += len(frame).to_bytes(_HEADER)
                    batch += frame
                    while len(batch) >= _WRITE:
                        await self._stream.send_all(batch[:_WRITE])
                        del batch[:_WRITE]
                if batch:
                    await self._stream.send_all(batch)
            except STREAM_ERRORS as error:
                raise lost(error) from None
            self._can_send = True

    async def receive(self) -> bytes:
        """Wait for the next frame. Cancelling loses nothing."""
        if self._closed:
            raise Unreachable("link.lost")
        if self._whole_frame() is not None:
            # A flood of small frames must not keep the other tasks from their turn.
            await trio.lowlevel.checkpoint()
        while (frame := self.take()) is None:
            try:
                data = await self._stream.receive_some(_READ)
            except STREAM_ERRORS as error:
                raise lost(error) from None
            if not data:
                raise lost()
            self._received += data
        return frame

    def take(self) -> bytes | None:
        """The next frame, if all of it is here."""
        if (end := self._whole_frame()) is None:
            return None
        frame = bytes(self._received[_HEADER:end])
        del self._received[:end]
        return frame

    async def aclose(self) -> None:
        """Close within a quarter of a second, or at once when cancelled.

        TLS's own goodbye is left out: it can block, and a frame's length shows a cut anyway.
        """
        transport = self._stream.transport_stream
        was_sound, self._closed = self._can_send and not self._closed, True
        try:
            # Closing a socket with unread data resets it, which can destroy our last frame on
            # its way, and that is often the one that says why we close.
            if was_sound and isinstance(transport, trio.SocketStream):
                with suppress(*STREAM_ERRORS, trio.BusyResourceError), trio.move_on_after(_LINGER_SECONDS):
                    await transport.send_eof()
                    while await transport.receive_some(_READ):
                        pass
        finally:
            await trio.aclose_forcefully(transport)

    def _whole_frame(self) -> int | None:
        """Where the first frame ends, if all of it is here."""
        if len(self._received) < _HEADER:
            return None
        size = int.from_bytes(self._received[:_HEADER])
        if size > self._max_frame:
            raise FrameTooBig("link.frame-too-big", size=size, limit=self._max_frame)
        return _HEADER + size if len(self._received) >= _HEADER + size else None
