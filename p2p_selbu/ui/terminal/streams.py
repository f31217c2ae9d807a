"""Standard input and output for the line screens, so that neither can hold up the table.

Both go through daemon threads, since Windows cannot wait on a console or a pipe. The threads use
the unbuffered files: one caught holding a buffer's lock would abort the interpreter as it exits.
"""

import codecs
import errno
import os
import queue
import re
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import BinaryIO, TextIO, cast

import trio

from p2p_selbu.errors import InvalidInput, Problem, first_cause

MAX_LINE = 16_384  # characters
_CHUNK = 4096
_BACKLOG = 1000  # writes not yet taken, before input has to wait
_RETRY_SECONDS = 0.05
_FLUSH_SECONDS = 0.5
_LINE_END = re.compile(r"\r\n|\r|\n")


def run(screen: Callable[["Output"], Awaitable[None]]) -> None:
    """Run a line screen under trio. A failure comes out bare, and not in its nurseries' groups."""

    async def main() -> None:
        async with Output.open() as output:
            await screen(output)

    try:
        # Ctrl-C between any two instructions could leave a handshake or the journal half done.
        trio.run(main, restrict_keyboard_interrupt_to_checkpoints=True)
    except BaseExceptionGroup as group:
        error = first_cause(group)
        raise error from error.__cause__


class Input:
    """Lines, read only when asked for. Bytes that are not UTF-8 come as surrogates: see `charset.mend`."""

    def __init__(self) -> None:
        self._file = _unbuffered(sys.stdin)
        self._head = b""  # held until there is enough to look for a byte order mark
        self._decoder: codecs.IncrementalDecoder | None = None
        self._lines: deque[str] = deque()
        self._partial = ""
        self._after_return = False
        self._ended = False

    async def line(self) -> str | None:
        """The next line, or None at the end. One that is too long is skipped, with a `Problem`."""
        await trio.lowlevel.checkpoint()
        while not self._lines:
            if self._ended:
                return None
            self._take(await trio.to_thread.run_sync(self._read, abandon_on_cancel=True))
        line = self._lines.popleft()
        if len(line) > MAX_LINE:
            raise InvalidInput("input.too-long", longest=MAX_LINE)
        return line.lstrip("\ufeff")

    def _take(self, data: bytes) -> None:
        self._ended = not data
        text = self._decode(data)
        if text:
            fresh = text.removeprefix("\n") if self._after_return else text
            self._after_return = text.endswith("\r")
            *whole, partial = _LINE_END.split(self._partial + fresh)
            self._lines += whole
            self._partial = partial[: MAX_LINE + 1]
        if self._ended and self._partial:
            self._lines.append(self._partial)

    def _decode(self, data: bytes) -> str:
        if self._decoder is None:
            self._head += data
            if self._head in (b"\xff", b"\xfe") and data:
                return ""
            # Windows PowerShell's `>` saves UTF-16.
            if self._head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                self._decoder = codecs.getincrementaldecoder("utf-16")("replace")
            else:
                self._decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
            data = self._head
        return self._decoder.decode(data, self._ended)

    def _read(self) -> bytes:
        if sys.platform != "win32":
            # Reading the terminal from a background job would stop the whole process, and a bot with it.
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTTIN})
        while True:
            try:
                if (data := self._file.read(_CHUNK)) is not None:
                    return data
            except OSError as error:
                if error.errno != errno.EIO or not _is_in_background(self._file):
                    return b""
            except ValueError:  # closed
                return b""
            time.sleep(_RETRY_SECONDS)


class Output:
    """Writes at once and never blocks: what a slow reader has not taken waits in memory."""

    def __init__(self) -> None:
        self._file = _unbuffered(sys.stdout)
        self._queue: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._finished = threading.Event()

    def write(self, data: bytes) -> None:
        self._queue.put(data)

    async def room(self) -> None:
        """Wait for the reader, so that endless input cannot fill the memory with replies."""
        while self._queue.qsize() > _BACKLOG:  # noqa: ASYNC110
            await trio.sleep(_RETRY_SECONDS)

    @classmethod
    @asynccontextmanager
    async def open(cls) -> AsyncIterator["Output"]:
        """Everything written is delivered before the block ends, also when it ends in a failure."""
        output = cls()
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(lambda: trio.to_thread.run_sync(output._deliver, abandon_on_cancel=True))
                yield output
                output._queue.put(None)
        except BaseException:
            output._queue.put(None)
            with trio.move_on_after(_FLUSH_SECONDS, shield=True):
                await trio.to_thread.run_sync(output._finished.wait, abandon_on_cancel=True)
            raise

    def _deliver(self) -> None:
        try:
            while (data := self._queue.get()) is not None:
                while data:
                    written = self._file.write(data)
                    if written is None:  # whoever started us left the pipe non-blocking
                        time.sleep(_RETRY_SECONDS)
                    data = data[written or 0 :]
        except OSError as error:
            raise Problem("output.failed", cause=error.strerror) from None
        finally:
            self._finished.set()


def _unbuffered(stream: TextIO) -> BinaryIO:
    return cast(BinaryIO, getattr(stream.buffer, "raw", stream.buffer))


def _is_in_background(terminal: BinaryIO) -> bool:
    if sys.platform == "win32":
        return False
    try:
        return os.tcgetpgrp(terminal.fileno()) != os.getpgrp()
    except OSError:
        return False
