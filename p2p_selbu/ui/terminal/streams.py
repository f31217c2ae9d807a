"""Standard input and output for the line screens, so that neither can hold up the table.

Both go through daemon threads, since Windows cannot wait on a console or a pipe. The threads use
the unbuffered files: one caught holding a buffer's lock would abort the interpreter as it exits.
"""

import codecs
import errno
import math
import os
import queue
import re
import select
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import IO, Any, BinaryIO, TextIO, cast

import trio

from p2p_selbu.errors import InvalidInput, Problem, first_cause

if sys.platform == "win32":
    import msvcrt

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
    """Reads lines from standard input, only when asked.

    Bytes that are not UTF-8 come as surrogates: see `charset.mend`.
    """

    def __init__(self) -> None:
        self.entered_at = -math.inf  # when the last line came, by `time.perf_counter`
        self._file = _own_stdin()
        self._is_terminal = _is_terminal(self._file)
        self._head = b""  # held until there is enough to look for a byte order mark
        self._decoder: codecs.IncrementalDecoder | None = None
        self._lines: deque[str] = deque()
        self._partial = ""
        self._after_return = False
        self._ended = False

    async def line(self) -> str | None:
        """Wait for the next line, or None at the end. One that is too long is skipped, with a `Problem`."""
        # A line that is there already is counted as entered with the one before it.
        was_waiting = self._is_terminal and self._has_input(0)
        await trio.lowlevel.checkpoint()
        while not self._lines:
            if self._ended:
                return None
            data, now = await trio.to_thread.run_sync(self._read, abandon_on_cancel=True)
            self._take(data)
            self.entered_at = self.entered_at if was_waiting else now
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

    def _has_input(self, seconds: float) -> bool:
        if sys.platform == "win32":
            if not (is_hit := msvcrt.kbhit()):
                time.sleep(seconds)
            return is_hit
        return bool(select.select([self._file], [], [], seconds)[0])

    def _read(self) -> tuple[bytes, float]:
        if sys.platform != "win32":
            # Reading the terminal from a background job would stop the whole process, and a bot with it.
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTTIN})
        while True:
            try:
                # A read left waiting on a terminal would take the next line from whatever runs after us.
                # On Windows it would also settle the echo before a password is asked for.
                is_ready = not self._is_terminal or self._has_input(_RETRY_SECONDS)
                trio.from_thread.check_cancelled()
                if not is_ready:
                    continue
                if (data := self._file.read(_CHUNK)) is not None:
                    return data, time.perf_counter()
            except OSError as error:
                if error.errno != errno.EIO or not is_in_background(self._file):
                    return b"", time.perf_counter()
            except ValueError:  # closed
                return b"", time.perf_counter()
            time.sleep(_RETRY_SECONDS)


class Output:
    """Writes to standard output without blocking: what a slow reader has not taken waits in memory."""

    def __init__(self) -> None:
        self._file = _unbuffered(sys.stdout)
        self._queue: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._finished = threading.Event()

    def write(self, data: bytes) -> None:
        self._queue.put(data)
        time.sleep(0)  # lets the writing thread have the interpreter now, and not once we are idle

    async def room(self) -> None:
        """Wait while much output is unread, so that endless input cannot fill the memory with replies."""
        while self._queue.qsize() > _BACKLOG:  # noqa: ASYNC110
            await trio.sleep(_RETRY_SECONDS)

    @classmethod
    @asynccontextmanager
    async def open(cls) -> AsyncIterator["Output"]:
        """Give an `Output`, and deliver all that was written before the block ends, also on a failure."""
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
            is_closed_pipe = sys.platform == "win32" and error.errno == errno.EINVAL
            cause = os.strerror(errno.EPIPE) if is_closed_pipe else error.strerror
            raise Problem("output.failed", cause=cause) from None
        finally:
            self._finished.set()


def _own_stdin() -> BinaryIO:
    """Give standard input, unbuffered, for one thread alone to read.

    On Windows a native library that is being loaded looks at standard input, and hangs for as long as
    another thread waits to read that pipe. So the pipe moves to a descriptor that no library knows of.
    """
    with suppress(OSError):
        if sys.platform == "win32" and sys.stdin.fileno() == 0 and not sys.stdin.isatty():
            sys.stdin = open(os.dup(0), encoding="utf-8", closefd=False)  # noqa: SIM115
            with open(os.devnull, "rb") as nothing:
                os.dup2(nothing.fileno(), 0)
    return _unbuffered(sys.stdin)


def _is_terminal(file: BinaryIO) -> bool:
    if sys.platform == "win32":  # where NUL calls itself a terminal too
        return type(file).__name__ == "_WindowsConsoleIO"
    return file.isatty()


def _unbuffered(stream: TextIO) -> BinaryIO:
    return cast(BinaryIO, getattr(stream.buffer, "raw", stream.buffer))


def is_in_background(terminal: IO[Any]) -> bool:
    if sys.platform == "win32":
        return False
    try:
        return os.tcgetpgrp(terminal.fileno()) != os.getpgrp()
    except OSError:
        return False
