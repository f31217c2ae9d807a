"""Text out and lines in, for plain mode: through the line editor on a terminal, else the bare streams."""

import os
import sys
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Protocol

from p2p_selbu.text import fold
from p2p_selbu.ui.terminal import echo, streams
from p2p_selbu.ui.terminal.charset import SPELL_OUT
from p2p_selbu.ui.texts.words import words


class Console(Protocol):
    """Where plain mode writes, and where its lines come from."""

    @property
    def entered_at(self) -> float:
        """When the last line was entered, by `time.perf_counter`."""

    @property
    def begun_at(self) -> float:
        """When its first letter was typed, where that is known, and otherwise when it was entered."""

    async def line(self, on_typing: Callable[[str], Awaitable[None]] | None = None) -> str | None:
        """Wait for the next typed line. Gives None at the end of the input.

        `on_typing` is given the line so far at each change, where that is known.
        """

    def write(self, text: str) -> None:
        """Print the text, without ever blocking."""

    def hidden(self) -> AbstractContextManager[None]:
        """Hide what is typed inside this block: it is neither shown nor remembered."""


class _Streams(streams.Input):
    """A `Console` on bare standard input and output. A terminal does its own simple editing."""

    def __init__(self, output: streams.Output) -> None:
        super().__init__()
        self._output = output

    @property
    def begun_at(self) -> float:
        return self.entered_at

    async def line(self, on_typing: Callable[[str], Awaitable[None]] | None = None) -> str | None:
        return await super().line()

    def write(self, text: str) -> None:
        self._output.write(text.replace("\n", os.linesep).encode(sys.stdout.encoding, SPELL_OUT))

    def hidden(self) -> AbstractContextManager[None]:
        return echo.hidden()


@contextmanager
def open_console(output: streams.Output) -> Iterator[Console]:
    is_wanted = fold(os.environ.get("SELBU_EDITING", "")) not in ("0", *words("switch.off"))
    if is_wanted and sys.stdin.isatty() and sys.stdout.isatty() and os.environ.get("TERM") != "dumb":
        from p2p_selbu.ui.terminal.editor import open_editor

        with open_editor(output) as editor:
            if editor:
                yield editor
                return
    yield _Streams(output)
