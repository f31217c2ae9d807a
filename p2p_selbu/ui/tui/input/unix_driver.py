"""Textual's Unix driver, fixed for a terminal that goes away, is not read, or does not speak UTF-8.

As it comes, it spins on a closed terminal, and a write that blocks or fails stops the whole window with
the journal still locked. It also takes the SIGCONT that follows a hangup as a reason to start afresh.
"""

import io
import os
import re
import select
import signal
import sys
import threading
from collections import deque
from contextlib import suppress
from typing import Any, TextIO

assert sys.platform != "win32"

import termios  # noqa: E402

from textual._xterm_parser import XTermParser  # noqa: E402
from textual.drivers.linux_driver import LinuxDriver  # noqa: E402

from p2p_selbu.ui.tui.ascii import KEEP_CELLS  # noqa: E402
from p2p_selbu.ui.tui.input.keyboard import KeyboardDecoder  # noqa: E402

_QUIET_SECONDS = 0.05  # with no further byte for this long, an escape character is the Esc key
_DRAIN_SECONDS = 1.0
_BACKLOG = 1 << 16  # bytes
_KITTY_REQUEST = re.compile(r"\x1b\[>\d+u")


class _TerminalWriter(io.StringIO):
    """Writes to the terminal from a thread of its own, so that a write never blocks or fails."""

    def __init__(self, terminal: TextIO) -> None:
        super().__init__()
        self._descriptor, self._encoding = terminal.fileno(), terminal.encoding
        self._queue: deque[bytes | None] = deque()
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._deliver, daemon=True)
        self._thread.start()

    @property
    def is_backed_up(self) -> bool:
        with self._changed:
            return sum(len(data or b"") for data in self._queue) > _BACKLOG

    def write(self, text: str) -> int:
        self._put(text.encode(self._encoding, KEEP_CELLS))
        return len(text)

    def drop_backlog(self) -> None:
        """Drop the queued output if the terminal takes no more, so the codes that restore it fit."""
        with self._changed:
            if not self._changed.wait_for(lambda: not self._queue, _DRAIN_SECONDS):
                self._queue = deque([self._queue[0]])
                with suppress(termios.error):
                    termios.tcflush(self._descriptor, termios.TCOFLUSH)

    def finish(self) -> None:
        self._put(None)
        self._thread.join(_DRAIN_SECONDS)
        if self._thread.is_alive():
            # Whatever the program prints on its way out would block as well.
            with open(os.devnull, "wb") as nowhere:
                for descriptor in filter(os.isatty, (1, 2)):
                    os.dup2(nowhere.fileno(), descriptor)

    def _put(self, data: bytes | None) -> None:
        with self._changed:
            self._queue.append(data)
            self._changed.notify_all()

    def _deliver(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._queue)
                data = self._queue[0]
            if data is None:
                return
            with suppress(OSError):
                while data:
                    select.select([], [self._descriptor], [])  # it may have been left non-blocking
                    with suppress(BlockingIOError):
                        data = data[os.write(self._descriptor, data) :]
            with self._changed:
                self._queue.popleft()
                self._changed.notify_all()


class UnixDriver(LinuxDriver):
    """Reads and writes the terminal on Linux and macOS."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        terminal = sys.__stdout__ if os.isatty(1) else sys.__stderr__
        assert terminal is not None
        self._output = _TerminalWriter(terminal)
        self._file: Any = self._output
        for number in (signal.SIGTSTP, signal.SIGCONT):
            signal.signal(number, signal.SIG_DFL)

    @property
    def is_backed_up(self) -> bool:
        return self._output.is_backed_up

    def write(self, data: str) -> None:
        # Textual asks to have every key reported. A terminal that then leaves out the text loses what
        # Shift, AltGr and dead keys make, so we ask only for the keys that would be ambiguous.
        self._output.write(_KITTY_REQUEST.sub("\x1b[>1u", data))

    def stop_application_mode(self) -> None:
        self._output.drop_backlog()
        super().stop_application_mode()  # type: ignore[no-untyped-call,unused-ignore]

    def close(self) -> None:
        super().close()
        self._output.finish()

    def run_input_thread(self) -> None:
        with suppress(OSError, EOFError):
            while not self.exit_event.is_set():
                with suppress(ValueError):  # a report that Textual cannot read ends its parser
                    self._read_keys()
            return
        # A hangup's signal does not reach a program that its terminal does not control.
        os.kill(os.getpid(), signal.SIGHUP)
        self._app.call_later(self._app.run_action, "interrupt")

    def _read_keys(self) -> None:
        decoder, parser = KeyboardDecoder(), XTermParser()
        while not self.exit_event.is_set():
            data = b""
            if select.select([self.fileno], [], [], _QUIET_SECONDS)[0]:
                with suppress(BlockingIOError):
                    if not (data := os.read(self.fileno, 4096)):
                        raise EOFError
            text = decoder.decode(data)
            for message in parser.feed(text) if text else parser.tick():
                self.process_message(message)
