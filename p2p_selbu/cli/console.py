"""Sets up the process's streams and signals, so that they work however it was started."""

import codecs
import errno
import io
import locale
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import FrameType

from p2p_selbu.ui.terminal.charset import SPELL_OUT
from p2p_selbu.ui.texts import Texts

_IS_WINDOWS = sys.platform == "win32"


def prepare_streams() -> None:
    # A closed stream gets the null device, or the next file opened would take its descriptor.
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=SPELL_OUT)
            with suppress(LookupError):  # only the single file gets this far with an unknown encoding
                stream.reconfigure(encoding=_encoding(stream), errors=SPELL_OUT)


def _encoding(stream: io.TextIOWrapper) -> str | None:
    """Chooses the encoding of an output stream, or None to keep Python's choice."""
    if asked := os.environ.get("PYTHONIOENCODING", "").partition(":")[0]:
        return asked  # the single file's Python reads no variables itself
    if _IS_WINDOWS:
        # Windows gives a pipe the local code page, though what we read from one is UTF-8.
        return None if stream.isatty() else "utf-8"
    if sys.flags.utf8_mode and os.environ.get("PYTHONUTF8") != "1":
        # From 3.15 on, Python writes UTF-8 whatever the locale (PEP 686). ASCII means that none is set.
        local = locale.getencoding()
        return None if codecs.lookup(local).name == "ascii" else local
    return None


def shows_tracebacks() -> bool:
    """Whether Python's development mode is asked for. The single file's Python does not look itself."""
    return bool(sys.flags.dev_mode or os.environ.get("PYTHONDEVMODE"))


def print_json(*values: dict[str, object]) -> None:
    """Prints each value as a line of JSON, in UTF-8 whatever the locale, for a program that reads it."""
    from p2p_selbu.ui.jsonl import writer

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    for value in values:
        print(writer.line(value))


def flush_streams() -> None:
    """Flushes the output, and drops what cannot be written, or Python would complain as it exits."""
    for stream in sys.stdout, sys.stderr:
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def is_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def usual_screen() -> str:
    return "tui" if is_terminal() and os.environ.get("TERM") != "dumb" else "plain"


def tell(text: str) -> None:
    """Write to standard error. If that fails there is nowhere left to say so."""
    with suppress(OSError):
        sys.stderr.write(text)
        sys.stderr.flush()


@contextmanager
def printing() -> Iterator[None]:
    """Ends the block quietly if the reader closes the pipe, as in `selbu-p2p rules | head`."""
    try:
        yield
        sys.stdout.flush()
    except OSError as error:
        # Windows calls a write to a closed pipe an invalid argument.
        is_closed_pipe = _IS_WINDOWS and error.errno == errno.EINVAL and not error.filename
        if not isinstance(error, BrokenPipeError) and not (is_closed_pipe and not sys.stdout.isatty()):
            raise


def wait_if_window_would_close(texts: Texts) -> None:
    """Waits for Enter if Windows would close the window, and the error in it, as after a double click."""
    with suppress(OSError, KeyboardInterrupt):
        if _IS_WINDOWS and sys.stdin.isatty() and sys.stderr.isatty():
            from p2p_selbu.cli import windows
            from p2p_selbu.ui.terminal import echo

            if windows.has_own_console():
                echo.drop_typed()
                tell(texts("cli.press-enter") + "\n")
                sys.stdin.buffer.readline()


def catch_stray_errors(report: Callable[[BaseException], None]) -> None:
    """Passes errors in other threads and in finalisers to `report`, in place of printing tracebacks."""

    def stray(error: BaseException | None) -> None:
        if isinstance(error, KeyboardInterrupt):
            # Python cannot raise out of a finaliser, so that Ctrl-C is sent again.
            threading.Timer(0.01, signal.raise_signal, [signal.SIGINT]).start()
        elif isinstance(error, Exception):
            report(error)

    if not shows_tracebacks():
        threading.excepthook = lambda caught: stray(caught.exc_value)
        sys.unraisablehook = lambda caught: stray(caught.exc_value)


class StopSignals:
    """Makes every request to stop act as Ctrl-C, which trio and the screens unwind from cleanly."""

    is_by_system = False  # whether it was another signal than Ctrl-C. Like the handlers, it is the process's.

    def __init__(self) -> None:
        self.status = 128 + signal.SIGINT
        signal.signal(signal.SIGINT, signal.default_int_handler)
        for name in "SIGTERM", "SIGHUP", "SIGBREAK":
            number = getattr(signal, name, None)
            if number is not None and signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, self._interrupt)

    def _interrupt(self, number: int, frame: FrameType | None) -> None:
        self.status, StopSignals.is_by_system = 128 + number, True
        if callable(handler := signal.getsignal(signal.SIGINT)):
            handler(signal.SIGINT, frame)
