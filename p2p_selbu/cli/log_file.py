"""`--log FILE`: writes what the package logs, in a form that is safe to hand to others.

An error's own message is left out, since it may quote a card or a seed. Its type and place are enough.
"""

import logging
import os
import platform
import sys
import time
import traceback
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path, PurePath
from typing import BinaryIO

from p2p_selbu import __version__, unforeseen
from p2p_selbu.cli.usage import PROGRAM
from p2p_selbu.errors import Problem, StorageError, first_cause
from p2p_selbu.ratelimit import TokenBucket

MAX_BYTES = 8 * 1024 * 1024  # in one run for ordinary lines, and as much again for errors
MAX_LINE = 1000
BURST = 200  # lines of one kind at once, and then one a second
_FRAMES = 40

_log = logging.getLogger(__name__)


@contextmanager
def writing(path: Path, command: str) -> Iterator[None]:
    """Add the package's log to the end of this file, and at last how the block ended."""
    logger = logging.getLogger(unforeseen.LOGGER)
    level = logger.level
    with _open(path) as file:
        logger.addHandler(handler := _FileHandler(file))
        logger.setLevel(logging.INFO)
        try:
            handler.begin(path, command)
            yield
            _log.info("the program has finished")
        except BaseException as error:
            cause = first_cause(error)
            if isinstance(cause, Exception) and not isinstance(cause, Problem):
                _log.error("the program stops at an unforeseen error", exc_info=error)
            else:
                _log.info("the program stops: %s", _name(cause))
            raise
        finally:
            logger.removeHandler(handler)
            logger.setLevel(level)
            handler.count_the_rest()


def _open(path: Path) -> BinaryIO:
    try:
        if path.is_file() and _holds_other_data(path):
            raise StorageError("log.not-a-log", path=path)
        # Opening a pipe that nobody reads would wait for ever, and so would writing to a full one.
        no_wait = getattr(os, "O_NONBLOCK", 0)
        return open(path, "ab", 0, opener=lambda name, flags: os.open(name, flags | no_wait, 0o666))
    except OSError as error:
        raise StorageError("log.unwritable", path=path, cause=error.strerror or error) from None


def _holds_other_data(path: Path) -> bool:
    """Whether the file looks like a game file, a preset or the settings, which log lines would spoil."""
    with path.open("rb") as file:
        start = file.read(4096)
    is_ours = f" {PROGRAM} ".encode() in start.partition(b"\n")[0] and start[:4].isdigit()
    return b"\0" in start or (bool(start) and not is_ours and path.suffix in (".toml", ".json", ".index"))


class _FileHandler(logging.Handler):
    """Writes each record at once, as one line with any traceback indented below it, within the limits."""

    def __init__(self, file: BinaryIO) -> None:
        super().__init__()
        self._file = file
        self._allowances = defaultdict[str, TokenBucket](lambda: TokenBucket(burst=BURST, per_second=1))
        self._left_out = Counter[str]()  # by the line's pattern
        self._written = Counter[bool]()  # bytes, by whether they are of errors
        self._traces: set[str] = set()

    def begin(self, path: Path, command: str) -> None:
        """Write the first line. It names no option, since one may be the password."""
        system = f"Python {platform.python_version()} on {sys.platform}"
        try:
            self._file.write(_line(f"{PROGRAM} {__version__}, {command or 'start menu'}, {system}").encode())
        except OSError as error:
            raise StorageError("log.unwritable", path=path, cause=error.strerror or error) from None

    def emit(self, record: logging.LogRecord) -> None:
        kind, is_error = str(record.msg), record.levelno >= logging.ERROR
        trace = "".join(_trace(record.exc_info[1])) if record.exc_info and record.exc_info[1] else ""
        trace = "" if trace in self._traces else trace
        if self._written[is_error] > MAX_BYTES or not (
            trace or self._allowances[kind].spend(time.monotonic())
        ):
            self._left_out[kind] += 1
            return
        self._traces.add(trace)
        gap = f" [after {count} more like it]" if (count := self._left_out.pop(kind, 0)) else ""
        text = _line(("ERROR " if is_error else "") + record.getMessage() + gap) + trace
        self._written[is_error] += self._write(text)
        if self._written[is_error] > MAX_BYTES:
            self._write(_line(f"the log is full, and takes no more {'errors' if is_error else 'but errors'}"))

    def count_the_rest(self) -> None:
        for kind, count in self._left_out.items():
            self._write(_line(f"{count} more were left out like this: {kind}"))

    def _write(self, text: str) -> int:
        with suppress(OSError):  # a disk that has filled up must not end the game
            self._file.write(data := text.encode())
        return len(data)


def _line(text: str) -> str:
    """Make a log line: the time, and the text with anything that could break or disguise it spelled out."""
    shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text[:MAX_LINE])
    return f"{datetime.now().astimezone().isoformat(timespec='milliseconds')} {shown}\n"


def _trace(error: BaseException, depth: int = 0) -> Iterator[str]:
    """Yield an error's traceback, after those of the errors that led to it or are grouped in it."""
    inner = error.exceptions if isinstance(error, BaseExceptionGroup) else ()
    before = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    for each in [*inner[:3], before] if depth < 5 else ():
        if each:
            yield from _trace(each, depth + 1)
    yield "    Traceback (most recent call last):\n"
    for frame in traceback.extract_tb(error.__traceback__, -_FRAMES):
        place = "/".join(PurePath(frame.filename).parts[-3:])  # the rest may hold the person's name
        yield f'      File "{place}", line {frame.lineno}, in {frame.name}\n'
        yield f"        {frame.line}\n" if frame.line else ""
    yield f"    {_name(error)}\n"


def _name(error: BaseException) -> str:
    if isinstance(error, Problem):
        return error.key
    return type(error).__name__ + (f": {error.strerror}" if isinstance(error, OSError) else "")
