"""A link with a queue in front, so that a slow or dead peer can hold up nobody else."""

import logging
from collections import deque
from collections.abc import Callable

import trio

from p2p_selbu.errors import Problem
from p2p_selbu.net.link import Link, cause
from p2p_selbu.protocol.wire.codec import MAX_BYTES
from p2p_selbu.ratelimit import TokenBucket

MAX_QUEUED = 2048
DEAD_SECONDS = 8
_KEEP_ALIVE_SECONDS = 2.5
_FRAMES_PER_WRITE = _FRAMES_PER_READ = 16
_GOODBYE_SECONDS = 1

_log = logging.getLogger(__name__)


class QueuedLink:
    """Sends without blocking, keeps the link alive, and closes it when it falls silent or too far behind."""

    def __init__(self, link: Link) -> None:
        link.limit_frames(MAX_BYTES)
        self.key = link.key
        self.is_flushed = True
        self._link = link
        self._queue: deque[bytes] = deque()
        self._has_frames = trio.Event()
        self._scope = trio.CancelScope()
        self._is_ending = False
        self._why = ""  # the first cause of its end

    def send(self, frame: bytes) -> None:
        if len(self._queue) >= MAX_QUEUED:
            self.close(f"we closed it, with {MAX_QUEUED} frames that they had not read")
        else:
            self._queue.append(frame)
            self.is_flushed = False
            self._has_frames.set()

    def end(self, last: bytes) -> None:
        """Send this last frame, and close once it and all before it are sent."""
        self.send(last)
        self._is_ending, self._why = True, self._why or "we closed it after our last frame"
        self._scope.relative_deadline = _GOODBYE_SECONDS

    def close(self, why: str = "we closed it") -> None:
        """Close the link at once. `why` is for the log."""
        self._why = self._why or why
        self._scope.cancel()

    async def run(self, on_frame: Callable[[bytes], None]) -> None:
        """Send and receive until the link is lost or closed. What `on_frame` raises goes to the caller."""
        try:
            with self._scope:
                async with trio.open_nursery() as nursery:
                    nursery.start_soon(self._write)
                    await self._read(on_frame)
                    self.close()
        finally:
            _log.info("link %s has ended: %s", self.key.hex()[:8], self._why or "we are leaving")
            self.is_flushed = True
            self._queue.clear()
            await self._link.aclose()

    async def _read(self, on_frame: Callable[[bytes], None]) -> None:
        keep_alives = TokenBucket(burst=20, per_second=2)
        while frames := await self._next_frames():
            for frame in frames:
                if not (frame or keep_alives.spend(trio.current_time())):
                    self.close("we closed it, after too many empty frames")
                if self._scope.cancel_called:
                    return
                if frame and not self._is_ending:
                    on_frame(frame)

    async def _next_frames(self) -> list[bytes]:
        """Wait for a frame, and give it with some that follow it. Gives none if the link is lost.

        One who catches up gets thousands.
        """
        frames = []
        try:
            with trio.fail_after(DEAD_SECONDS):
                frames.append(await self._link.receive())
            while len(frames) < _FRAMES_PER_READ and (frame := self._link.take()) is not None:
                frames.append(frame)
        except trio.TooSlowError:
            self._why = self._why or f"we closed it, after {DEAD_SECONDS} s without a frame"
        except Problem as problem:
            self._why = self._why or cause(problem)
        return frames

    async def _write(self) -> None:
        try:
            while self._queue or not self._is_ending:
                if not self._queue:
                    self.is_flushed, self._has_frames = True, trio.Event()
                    with trio.move_on_after(_KEEP_ALIVE_SECONDS):
                        await self._has_frames.wait()
                batch = [self._queue.popleft() for _ in range(min(len(self._queue), _FRAMES_PER_WRITE))]
                with trio.fail_after(DEAD_SECONDS):
                    await self._link.send(batch or [b""])
        except trio.TooSlowError:
            self.close(f"we closed it, since they read nothing for {DEAD_SECONDS} s")
        except Problem as problem:
            self.close(cause(problem))
        self.close()
