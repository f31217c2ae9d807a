"""Line editing and history on a terminal, by prompt_toolkit.

The library runs on asyncio, so it has a thread of its own, and all that is printed goes through that
thread. News is printed above a half-typed line. With nothing typed it is bare text, with no cursor
movement for a screen reader to stumble on.
"""

import asyncio
import math
import os
import re
import signal
import sys
import textwrap
import threading
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TextIO, cast

import trio
from prompt_toolkit.application import Application
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.data_structures import Size
from prompt_toolkit.filters import Condition
from prompt_toolkit.input import create_input
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout import BufferControl, Layout, Window
from prompt_toolkit.layout.processors import ConditionalProcessor, PasswordProcessor
from prompt_toolkit.output import Output, create_output
from prompt_toolkit.output.vt100 import Vt100_Output
from prompt_toolkit.utils import get_cwidth

from p2p_selbu.text import clean
from p2p_selbu.ui.terminal import streams
from p2p_selbu.ui.terminal.charset import SPELL_OUT

_BACKGROUND_SECONDS = 0.2  # between looks at whether we have the terminal again
_CLOSE_SECONDS = 2
_TO_COPY = re.compile(r" /\w|:\\|selbu-p2p ")


@contextmanager
def open_editor(output: streams.Output) -> Iterator["LineEditor | None"]:
    """Open a line editor on the terminal, or give None if the library cannot drive this terminal.

    Call this under trio.
    """
    screen = _screen(output)
    if screen is None:
        yield None
        return
    with open(sys.stdin.fileno(), encoding="utf-8", closefd=False) as keyboard:
        editor = LineEditor(keyboard, screen)
        try:
            yield editor
        finally:
            editor.close()


class LineEditor:
    """A `Console` with the usual editing keys, and with earlier lines on the up and down arrows."""

    def __init__(self, keyboard: TextIO, screen: Output) -> None:
        self.entered_at = self.begun_at = -math.inf
        self._typing_since = math.inf
        self._keyboard, self._screen = keyboard, screen
        self._trio = trio.lowlevel.current_trio_token()
        self._send, self._lines = trio.open_memory_channel[tuple[str | None, float, float] | str](math.inf)
        self._is_hidden = False
        self._drawn = ""  # the typed text that is on the screen
        self._buffer = Buffer(multiline=False, accept_handler=self._accept, on_text_changed=self._note_typing)
        hiding = ConditionalProcessor(PasswordProcessor(char=""), Condition(lambda: self._is_hidden))
        line = BufferControl(self._buffer, input_processors=[hiding])
        self._app = Application[None](
            Layout(Window(line, wrap_lines=True, dont_extend_height=True)),
            key_bindings=self._keys(),
            erase_when_done=True,
            after_render=self._note_drawn,
            input=create_input(keyboard),
            output=screen,
        )
        # Windows' usual kind of loop would take the signals' wake-up socket from trio.
        self._loop = asyncio.SelectorEventLoop()
        self._task = self._loop.create_task(self._edit())
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    async def line(self, on_typing: Callable[[str], Awaitable[None]] | None = None) -> str | None:
        while isinstance(typed := await self._lines.receive(), str):  # half a line
            if on_typing:
                await on_typing(typed)
        line, self.begun_at, self.entered_at = typed
        return line

    def write(self, text: str) -> None:
        self._soon(lambda: self._show(_wrapped(text, self._screen.get_size().columns)))

    @contextmanager
    def hidden(self) -> Iterator[None]:
        self._soon(lambda: self._hide(True))
        try:
            yield
        finally:
            self._soon(lambda: self._hide(False))

    def close(self) -> None:
        """Prints what is left, and gives the terminal back as it was."""
        self._soon(self._task.cancel)
        self._thread.join(_CLOSE_SECONDS)

    def _soon(self, job: Callable[[], object]) -> None:
        with suppress(RuntimeError):  # closed
            self._loop.call_soon_threadsafe(job)

    # The rest runs on the editor's thread.

    def _run(self) -> None:
        with suppress(asyncio.CancelledError):
            self._loop.run_until_complete(self._task)
        self._loop.close()

    async def _edit(self) -> None:
        with suppress(EOFError, OSError):  # Ctrl-D, or the terminal is gone
            while True:
                # A background job that touched the terminal would be stopped, and the table with it.
                if not streams.is_in_background(self._keyboard):
                    await self._app.run_async(handle_sigint=False, set_exception_handler=False)
                    self._suspend()
                await asyncio.sleep(_BACKGROUND_SECONDS)
        self._deliver(None)
        await asyncio.Event().wait()  # there is still news to print

    def _suspend(self) -> None:
        if sys.platform != "win32":
            os.killpg(0, signal.SIGTSTP)

    def _keys(self) -> KeyBindings:
        """Bind Ctrl-C, Ctrl-D, Ctrl-Z and pasting. In raw mode the terminal no longer handles them."""
        keys = KeyBindings()
        keys.add("c-c")(lambda event: signal.raise_signal(signal.SIGINT))
        is_empty = Condition(lambda: not self._buffer.text)
        keys.add("c-d", filter=is_empty)(lambda event: event.app.exit(exception=EOFError))
        keys.add("c-z")(lambda event: event.app.exit())
        keys.add("<bracketed-paste>")(self._paste)
        # These would start a search that has no line to show itself in.
        for key in "c-r", "c-s", "c-i":
            keys.add(key)(lambda event: None)
        return keys

    def _paste(self, event: KeyPressEvent) -> None:
        *whole, rest = re.split(r"\r\n|\r|\n", event.data)
        for line in whole:
            self._buffer.insert_text(line)
            self._accept(self._buffer)
        self._buffer.insert_text(rest)

    def _accept(self, buffer: Buffer) -> bool:
        line = buffer.text
        self._deliver(line)
        if line == self._drawn and get_cwidth(line) < self._screen.get_size().columns:
            self._drawn = ""  # it stays as it stands, so that a screen reader does not read it again
            self._show("\n")
            self._app.renderer.reset()
        else:
            self._show("\n" if self._is_hidden else clean(line) + "\n")
        buffer.reset(append_to_history=not self._is_hidden)
        return True  # the buffer has been dealt with

    def _deliver(self, line: str | None) -> None:
        now = time.perf_counter()
        with suppress(trio.RunFinishedError):
            self._trio.run_sync_soon(self._send.send_nowait, (line, min(self._typing_since, now), now))
        self._typing_since = math.inf

    def _note_typing(self, buffer: Buffer) -> None:
        self._typing_since = min(self._typing_since, time.perf_counter()) if buffer.text else math.inf
        with suppress(trio.RunFinishedError):
            self._trio.run_sync_soon(self._send.send_nowait, "" if self._is_hidden else buffer.text)

    def _hide(self, is_hidden: bool) -> None:
        self._is_hidden = is_hidden
        self._buffer.reset()  # what was typed ahead is not the password, nor the other way round
        self._show("")

    def _show(self, text: str) -> None:
        if self._drawn:
            self._app.renderer.erase()
            self._drawn = ""
            self._app.invalidate()
        self._screen.write_raw(text.replace("\n", os.linesep))
        self._screen.flush()

    def _note_drawn(self, app: Application[None]) -> None:
        self._drawn = "" if self._is_hidden or app.is_done else self._buffer.text


def _wrapped(text: str, columns: int) -> str:
    """Break long lines between words. A line with a path or a command in it stays whole, for copying."""
    wrapper = textwrap.TextWrapper(max(columns - 1, 20), subsequent_indent="  ", break_on_hyphens=False)
    lines = text.split("\n")
    return "\n".join(
        line if len(line) < columns or _TO_COPY.search(line) else wrapper.fill(line) for line in lines
    )


class _QueuedStdout:
    """A stand-in for standard output that queues the library's writes, so that they never block."""

    def __init__(self, output: streams.Output) -> None:
        self._output = output

    def write(self, text: str) -> None:
        self._output.write(text.encode(sys.stdout.encoding, SPELL_OUT))

    def flush(self) -> None:
        pass


def _screen(output: streams.Output) -> Output | None:
    if sys.platform == "win32":
        from prompt_toolkit.output.win32 import NoConsoleScreenBufferError

        with suppress(NoConsoleScreenBufferError):  # NUL calls itself a terminal too
            return create_output(sys.stdout)
        return None
    return Vt100_Output(cast(TextIO, _QueuedStdout(output)), _size, enable_cpr=False)


def _size() -> Size:
    with suppress(OSError, ValueError):
        columns, rows = os.get_terminal_size(sys.stdout.fileno())
        return Size(rows or 24, columns or 80)
    return Size(24, 80)
