"""Textual's Unix driver, fixed for a terminal that is closed or sends something unreadable.

As it comes, its writer dies at the first failed write and the next ones then wait for ever, with the
journal still locked. It takes the SIGCONT that follows a hangup as a reason to start afresh. And one
`ø` from a Latin-1 keyboard ends the program.
"""

import io
import signal
import sys
from contextlib import suppress
from typing import Any, TextIO

assert sys.platform != "win32"

from textual.drivers.linux_driver import LinuxDriver  # noqa: E402


class _SafeOutput(io.StringIO):
    """Writes to the terminal, and ignores a write that fails."""

    def __init__(self, terminal: TextIO) -> None:
        super().__init__()
        self._terminal = terminal

    def write(self, text: str) -> int:
        with suppress(OSError):
            self._terminal.write(text)
        return len(text)

    def flush(self) -> None:
        with suppress(OSError):
            self._terminal.flush()


class UnixDriver(LinuxDriver):
    """Reads and writes the terminal on Linux and macOS."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._file: Any = _SafeOutput(self._file)
        for number in (signal.SIGTSTP, signal.SIGCONT):
            signal.signal(number, signal.SIG_DFL)

    def run_input_thread(self) -> None:
        with suppress(OSError):  # the hangup's signal ends the program
            while not self.exit_event.is_set():
                with suppress(ValueError):  # a byte that is not UTF-8, or a key code that cannot be read
                    super().run_input_thread()
                    return
