"""The Textual app: one widget that shows a `Canvas`, and one text field that floats above it.

A frame is painted only after something has happened, and only its changed rows reach the terminal.
"""

import asyncio
import sys
import time
import unicodedata
from functools import lru_cache, partial
from typing import ClassVar

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual._time import get_time
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.driver import Driver
from textual.filter import LineFilter
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget
from textual.widgets import Input

from p2p_selbu.ui.tui.draw import inks
from p2p_selbu.ui.tui.draw.canvas import Action, Canvas
from p2p_selbu.ui.tui.draw.inks import Ink
from p2p_selbu.ui.tui.input.controls import Content, Field, Press, Timer
from p2p_selbu.ui.tui.input.stale import Cell, StaleInput

_SAVE_TITLE, _RESTORE_TITLE = "\x1b[22;0t", "\x1b[23;0t"
_LONGEST_TEXT = 4000  # characters in the field: far more than can be sent, so that the content can say so
_RETRY_SECONDS = 0.2


class Surface(Widget):
    """The widget that fills the window and shows the latest canvas."""

    def __init__(self) -> None:
        super().__init__()
        self.canvas = Canvas(0, 0, colour=True)

    def show(self, canvas: Canvas) -> None:
        old, self.canvas = self.canvas, canvas
        if old.box != canvas.box:
            self.refresh()
            return
        rows = [
            y for y in range(canvas.box.h) if (old.cells[y], old.inks[y]) != (canvas.cells[y], canvas.inks[y])
        ]
        if rows:
            self.refresh(*(Region(0, y, canvas.box.w, 1) for y in rows))

    def get_line_filters(self) -> list[LineFilter]:
        """Give none, since `_style` follows NO_COLOR, and Textual's filter would strip the QR code too."""
        return []

    def render_line(self, y: int) -> Strip:
        canvas, system = self.canvas, self.app.console.color_system
        if y >= canvas.box.h:
            return Strip.blank(self.size.width, Style())
        return Strip(
            [Segment(text, _style(ink, canvas.colour, system)) for text, ink in canvas.spans(y)], canvas.box.w
        )


class Act(Message):
    """Carries an action from another thread to the window's."""

    def __init__(self, action: Action) -> None:
        super().__init__()
        self.action = action


class Shell(App[None], inherit_bindings=False):
    """The window: hands keys and clicks to its content, and paints the content's frames."""

    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    AUTO_FOCUS = None
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "interrupt", priority=True)]
    CSS = f"""
    Screen {{ layers: table field; overflow: hidden; }}
    Surface {{ layer: table; width: 100%; height: 100%; }}
    Input, Input:focus {{
        layer: field; position: absolute; height: 1; padding: 0; border: none;
        color: {inks.STRONG.fg}; background: {inks.PLATE}; background-tint: transparent;
    }}
    Input > .input--cursor {{ color: {inks.AMBER}; background: {inks.COAL}; text-style: reverse; }}
    """

    def __init__(self, content: Content) -> None:
        super().__init__(ansi_color=True)  # so that NO_COLOR leaves the terminal's own two colours
        self.content = content
        self.surface = Surface()
        self.failure: BaseException | None = None
        self._stale = StaleInput(content)
        self._input = Input(select_on_focus=False)
        self._input.cursor_blink = False
        self._input.display = False
        self._field: Field | None = None
        self._window_title = ""
        self._frame_due: asyncio.TimerHandle | None = None
        self._painted_at = self._mouse_down_at = 0.0

    def get_driver_class(self) -> type[Driver]:
        if sys.platform != "win32":
            from p2p_selbu.ui.tui.input.unix_driver import UnixDriver

            return UnixDriver
        return super().get_driver_class()

    def compose(self) -> ComposeResult:
        yield self.surface
        yield self._input

    def on_mount(self) -> None:
        self._write(_SAVE_TITLE)
        self._act(partial(self.content.open, self))

    def on_unmount(self) -> None:
        if self._frame_due:
            self._frame_due.cancel()
        self._write("\x1b]2;\x07" + _RESTORE_TITLE)
        self.content.close()

    def post(self, action: Action) -> None:
        self.post_message(Act(action))

    def later(self, seconds: float, action: Action) -> Timer:
        return asyncio.get_running_loop().call_later(seconds, self._act, action)

    def finish(self, failure: BaseException | None = None) -> None:
        self.failure = self.failure or failure
        self.exit()

    def panic(self, *_: object) -> None:
        self.finish(RuntimeError("Textual lost the terminal"))

    def _handle_exception(self, error: Exception) -> None:
        """Close the window with the error. Textual would print every local variable, a hand among them."""
        self.finish(error)

    def action_interrupt(self) -> None:
        self.finish(KeyboardInterrupt())

    def on_act(self, message: Act) -> None:
        self._act(message.action)

    def on_resize(self) -> None:
        self._want_frame()

    async def on_event(self, event: events.Event) -> None:
        # Keys are taken here, in their order of arrival. Left to travel through the widgets, quick
        # typing could overtake the Enter or the `/` that decides what the next letter means.
        if isinstance(event, events.Key) and not event.is_forwarded and event.key != "ctrl+c":
            await self._key(event)
        elif isinstance(event, events.Paste):
            text = " ".join(line for line in event.text.replace("\t", " ").splitlines() if line)
            text = "".join(character for character in text if unicodedata.category(character) != "Cc")
            if not self._is_taken(Press("paste", _when(event), text[:_LONGEST_TEXT])) and self._field:
                self._type(text)
        else:
            if isinstance(event, events.MouseDown):
                self._mouse_down_at = _when(event)
            await super().on_event(event)

    def on_click(self, event: events.Click) -> None:
        cell = event.screen_x, event.screen_y
        spot = self.surface.canvas.spot_at(*cell)
        if spot and event.button == 1 and not self._is_taken(Press("click", self._mouse_down_at), cell):
            self._obey(spot.click)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        spot = self.surface.canvas.spot_at(event.screen_x, event.screen_y)
        if spot and spot.hover:
            self._obey(spot.hover)

    def on_mouse_scroll_down(self) -> None:
        self._obey(partial(self._press, "wheel_down"))

    def on_mouse_scroll_up(self) -> None:
        self._obey(partial(self._press, "wheel_up"))

    async def _key(self, event: events.Key) -> None:
        text = event.character or ""
        if "alt+" in event.key or (text and unicodedata.category(text[0]) == "Cc"):
            text = ""
        # By its letter where it has one, since `?` lies on different keys in different countries.
        name = text.strip().lower() or ("enter" if event.key == "ctrl+j" else event.key)
        if self._is_taken(Press(name, _when(event), text)):
            return
        field = self._field
        if field is None:
            self._obey(partial(self._press, name))
        elif name in ("enter", "escape"):
            self._obey(partial(field.submit if name == "enter" else field.cancel, self._input.value))
        elif text:
            self._type(text)
        else:
            self.screen.set_focus(self._input, scroll_visible=False)
            await self._check_bindings(event.key)

    def _type(self, text: str) -> None:
        self._input.replace(text[: _LONGEST_TEXT - len(self._input.value)], *self._input.selection)

    def _is_taken(self, press: Press, cell: Cell | None = None) -> bool:
        answers: list[bool] = []
        self._obey(lambda: answers.append(self._stale.is_stale(press, cell) or self.content.touched(press)))
        return any(answers)

    def _press(self, name: str) -> None:
        if key := next((key for key in self.content.offered() if name in key.names), None):
            key.action()

    def _obey(self, action: Action) -> None:
        """Do what a key or the mouse asks for."""

        def own() -> None:
            self._stale.look()
            action()
            self._stale.acted()

        self._act(own)

    def _act(self, action: Action) -> None:
        try:
            action()
            self._follow_field()
        except Exception as failure:  # raised again once the terminal is restored
            self.finish(failure)
        self._want_frame()

    def _follow_field(self) -> None:
        field = self.content.field
        if field is self._field:
            return
        self._field = field
        self._input.display = field is not None
        self._input.password = bool(field and field.secret)
        self._input.value = field.value if field else ""
        self._input.cursor_position = len(self._input.value)
        self.screen.set_focus(self._input if field else None, scroll_visible=False)

    def _want_frame(self) -> None:
        """Schedule the next frame, unless one is due as soon. Many actions in a row give one frame."""
        loop = asyncio.get_running_loop()
        wait = self._painted_at + self.content.frame_seconds - time.monotonic()
        if self._frame_due:
            if self._frame_due.when() <= loop.time() + max(wait, 0) + 0.01:
                return
            self._frame_due.cancel()
        self._frame_due = loop.call_later(max(wait, 0), self._paint)

    def _paint(self) -> None:
        if getattr(self._driver, "is_backed_up", False):  # the game goes on while the terminal is not read
            self._frame_due = asyncio.get_running_loop().call_later(_RETRY_SECONDS, self._paint)
            return
        self._frame_due, self._painted_at = None, time.monotonic()
        canvas = Canvas(*self.size, colour=not self.no_color)
        try:
            self.content.paint(canvas)
            self._stale.painted(canvas, time.monotonic())
        except Exception as failure:
            self.finish(failure)
        if canvas.field and canvas.field != self.surface.canvas.field:
            self._input.styles.offset = canvas.field.x, canvas.field.y
            self._input.styles.width = canvas.field.w
        self.surface.show(canvas)
        if self.content.title != self._window_title:
            self._window_title = self.content.title
            self._write(f"\x1b]2;{self._window_title}\x07")

    def _write(self, codes: str) -> None:
        """Send escape codes to the terminal through Textual's driver.

        It has no call for the window's title.
        """
        if self._driver is not None:
            self._driver.write(codes)


def _when(event: events.Event) -> float:
    """Give an event's time by `time.monotonic`. Textual has a clock of its own on Windows."""
    return time.monotonic() - (get_time() - event.time)


@lru_cache(maxsize=512)
def _style(ink: Ink, colour: bool, system: str | None) -> Style:
    if colour or ink == inks.QR_CODE:  # in a light terminal's own colours, the code would be a negative
        swaps = inks.AMONG_SIXTEEN if system == "standard" else {}
        fg, bg = (swaps.get(name, name) for name in (ink.fg, ink.bg or inks.ROOM))
        return Style(color=fg, bgcolor=bg, bold=ink.bold)
    return Style(bold=ink.bold and ink.mono != "dim", dim=ink.mono == "dim", reverse=ink.mono == "reverse")
