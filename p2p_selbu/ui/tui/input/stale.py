"""Tells which keys and clicks were meant for something that has just been replaced on the screen.

It compares what each key and each cell means from one frame to the next, so a new dialog needs no
code of its own. A key means its `target`, or else its label. A cell means its `name`, or else its text.
"""

import math
from dataclasses import dataclass

from p2p_selbu.ui.tui.draw.canvas import Canvas
from p2p_selbu.ui.tui.input.controls import Content, Field, Press
from p2p_selbu.ui.typed import REACTION_SECONDS

Cell = tuple[int, int]

_ANY = "any key"  # while a text field has the keyboard
_HARMLESS = ("up", "down", "tab", "shift+tab", "home", "end", "pageup", "pagedown")


@dataclass(slots=True)
class _Change:
    """The meanings before and after a change that the player did not make."""

    before: dict[str, object] | Canvas
    after: dict[str, object] | Canvas
    shown_at: float  # infinite until it is painted

    def prolong(self, at: float) -> None:
        self.shown_at = max(self.shown_at, at)


class StaleInput:
    """Remembers what has changed unasked, for as long as it takes a person to notice."""

    def __init__(self, content: Content) -> None:
        self._content = content
        self._keys: dict[str, object] = {}
        self._canvas = Canvas(0, 0, colour=True)
        self._changes: list[_Change] = []
        self._has_acted = False  # and so the next canvas shows the player's own doing
        self._has_chosen = False  # whether a press has counted since the last change, other than to scroll
        self._click: tuple[Cell | None, object, float] = (None, None, -math.inf)

    def look(self) -> None:
        """Note any change in the keys. Call this before input is acted on, since a frame may be due."""
        if (keys := self._offered()) != self._keys:
            self._changes.append(_Change(self._keys, keys, math.inf))
            self._keys, self._has_chosen = keys, False

    def acted(self) -> None:
        """Take the changes since the last `look` for the player's own, which are no surprise."""
        keys = self._offered()
        if keys != self._keys and self._has_chosen:  # the next keys are for what the player has just opened
            self._changes = [each for each in self._changes if isinstance(each.before, Canvas)]
        self._keys, self._has_acted = keys, True

    def painted(self, canvas: Canvas, now: float) -> None:
        self.look()
        if not self._has_acted or any(each.shown_at == math.inf for each in self._changes):
            self._changes.append(_Change(self._canvas, canvas, now))
        recent = (each for each in self._changes if now - each.shown_at < REACTION_SECONDS)
        self._changes = [_Change(each.before, each.after, min(each.shown_at, now)) for each in recent]
        self._canvas, self._has_acted = canvas, False

    def is_stale(self, press: Press, cell: Cell | None = None) -> bool:
        """Whether the press came before its meaning was shown, or too soon after that replaced another."""
        meaning = _meaning(self._canvas if cell else self._keys, press, cell)
        if cell:
            (last, meant, at), self._click = self._click, (cell, meaning, press.at)
            if last == cell and meant != meaning and press.at - at < REACTION_SECONDS:
                return True  # the second half of a double click
        for change in () if press.name in _HARMLESS else self._changes:
            meant = _meaning(change.before, press, cell)
            is_changed = meant not in (meaning, _meaning(change.after, press, cell))
            if is_changed and press.at < change.shown_at + (0 if meant is None else REACTION_SECONDS):
                if isinstance(meant, Field) and press.text:  # the rest of that line is no command either
                    change.prolong(press.at)
                return True
        self._has_chosen |= press.name not in _HARMLESS
        return False

    def _offered(self) -> dict[str, object]:
        if field := self._content.field:
            return {_ANY: field}
        return {name: key.target or key.label for key in self._content.offered()[::-1] for name in key.names}


def _meaning(shown: dict[str, object] | Canvas, press: Press, cell: Cell | None) -> object:
    """What the key, or the click at this cell, does. None if nothing."""
    if isinstance(shown, dict):
        return None if cell else shown.get(_ANY, shown.get(press.name))
    if not (cell and shown.box.holds(*cell) and (spot := shown.spot_at(*cell))):
        return None
    cells = shown.cells[cell[1]][spot.box.x : spot.box.right] if spot.box.h == 1 else ()
    return spot.name or "".join(filter(str.isalnum, cells))
