"""The seam between the window and what it shows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from p2p_selbu.ui.tui.draw.canvas import Action, Canvas

PANEL_KEYS = ("escape", "q")
HELP_KEYS = ("?", "f1")


class Key(NamedTuple):
    """One list of these both answers the keyboard and fills the bottom row, so the two cannot differ."""

    names: tuple[str, ...]  # a small letter, or Textual's name for the key
    action: Action
    label: str = ""  # none keeps it off the bottom row
    cap: str = ""  # how the key is written, if not by its name
    spare: bool = False  # left off the bottom row first when that is full


@dataclass(frozen=True, eq=False)
class Field:
    """A line of text being typed. Both `submit` (Enter) and `cancel` (Esc) get the text."""

    label: str
    submit: Callable[[str], object]
    cancel: Callable[[str], object]
    value: str = ""
    secret: bool = False


class Timer(Protocol):
    def cancel(self) -> None: ...


class Window(Protocol):
    """The frame is painted again after every action."""

    def post(self, action: Action) -> None:
        """From any thread: do this on the window's."""

    def later(self, seconds: float, action: Action) -> Timer: ...

    def bell(self) -> None: ...

    def finish(self, failure: BaseException | None = None) -> None: ...


class Show(Protocol):
    @property
    def title(self) -> str: ...

    @property
    def field(self) -> Field | None: ...

    @property
    def frame_seconds(self) -> float:
        """The least time from one frame to the next."""

    def open(self, window: Window) -> None: ...

    def close(self) -> None: ...

    def touched(self) -> None:
        """A key or a click is about to be handled."""

    def offered(self) -> Sequence[Key]: ...

    def paint(self, canvas: Canvas) -> None: ...
