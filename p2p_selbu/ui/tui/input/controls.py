"""The interfaces between the window and what it shows, and the keys and presses that they pass."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from p2p_selbu.ui.tui.draw.canvas import Action, Canvas

PANEL_KEYS = ("escape", "q")
HELP_KEYS = ("?", "f1")


class Key(NamedTuple):
    """A key and what it does. The same list answers the keyboard and fills the bottom row."""

    names: tuple[str, ...]  # a small letter, or Textual's name for the key
    action: Action
    label: str = ""  # none keeps it off the bottom row
    cap: str = ""  # how the key is written, if not by its name
    spare: bool = False  # left off the bottom row first when that is full
    target: object = None  # what it acts on, if the label does not say; see `stale`


@dataclass(frozen=True, eq=False)
class Field:
    """A line of text being typed. Both `submit` (Enter) and `cancel` (Esc) get the text."""

    label: str
    submit: Callable[[str], object]
    cancel: Callable[[str], object]
    value: str = ""
    secret: bool = False


class Press(NamedTuple):
    """A key, a click or a paste."""

    name: str  # as in `Key.names`, or "click" or "paste"
    at: float  # by `time.monotonic`, when it was read from the terminal
    text: str = ""  # what it would write in a text field


class Timer(Protocol):
    """An action that is due later."""

    def cancel(self) -> None: ...


class Window(Protocol):
    """What the content can ask of the window. A frame is painted after every action."""

    def post(self, action: Action) -> None:
        """Run the action on the window's thread. Any thread may call this."""

    def later(self, seconds: float, action: Action) -> Timer: ...

    def bell(self) -> None: ...

    def finish(self, failure: BaseException | None = None) -> None: ...


class Content(Protocol):
    """What a window shows: a live table or a replay."""

    @property
    def title(self) -> str: ...

    @property
    def field(self) -> Field | None: ...

    @property
    def frame_seconds(self) -> float:
        """The least time from one frame to the next."""

    def open(self, window: Window) -> None: ...

    def close(self) -> None: ...

    def touched(self, press: Press) -> bool:
        """Look at a press before anything else does.

        True keeps it from the keys, the text field and the canvas.
        """

    def offered(self) -> Sequence[Key]: ...

    def paint(self, canvas: Canvas) -> None: ...
