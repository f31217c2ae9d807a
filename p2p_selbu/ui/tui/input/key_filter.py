"""Tells keys that are meant for the screen from a word that is typed at it by mistake.

Characters that come in one go form a word. The word may name a move, or be a row of commands. Once it
is neither, it is stray: its later keys do nothing, and nor does the Enter that ends it.
"""

import math
from collections.abc import Callable, Sequence
from typing import Literal

from p2p_selbu.ui.terminal.width import fit
from p2p_selbu.ui.tui.input.controls import Key, Press
from p2p_selbu.ui.tui.overlays.panels import Menu
from p2p_selbu.ui.tui.overlays.stack import Overlays
from p2p_selbu.ui.tui.screens.table import TableScreen

_WORD_GAP = 1.5  # seconds without a key that end a word
_NUMBER_GAP = 0.7  # and a number, since one digit after another is often a change of mind
_ENTER_GAP = 4.0  # an Enter later than this is no longer the end of the word
_DOUBLE_ENTER = 1.0  # an Enter this soon after a menu's is one too many


class KeyFilter:
    """Hands typed moves to the table, lets commands through, and holds back stray words and early keys."""

    def __init__(self, table: TableScreen, overlays: Overlays, offered: Callable[[], Sequence[Key]]) -> None:
        self._table, self._overlays, self._offered = table, overlays, offered
        self._word = ""
        self._meaning: Literal["commands", "move", "stray"] = "commands"
        self._typed_at = self._chose_at = -math.inf

    def takes(self, press: Press) -> bool:
        """Handle a press, or hold it back. False leaves it to its key, the canvas or the text field."""
        overlays = self._overlays
        if press.name == "enter":
            if isinstance(overlays.panel, Menu) and overlays.panel.keeps_selection and not overlays.field:
                self._chose_at = press.at
            elif overlays.field or overlays.panel:
                self._table.deselect()  # or one Enter too many would play it
            elif press.at - self._chose_at < _DOUBLE_ENTER:
                self._chose_at = press.at  # the key may be held down
                return True
        if overlays.field:
            self._end_word()
            return False
        if press.text and press.name != "paste":
            return self._take_character(press)
        # `??` opens the help and closes it again, and its Enter must not start the game.
        is_row = self._meaning == "commands" and len(self._word) > 1 and overlays.panel is None
        ends_word = press.name == "enter" and press.at - self._typed_at < _ENTER_GAP
        is_refused = ends_word and (is_row or self._meaning == "stray")
        if is_refused:
            self._refuse()
        self._end_word()
        return is_refused or (press.name != "escape" and self._table.is_early(press))

    def _take_character(self, press: Press) -> bool:
        gap = _NUMBER_GAP if (self._word + press.name).isdigit() else _WORD_GAP
        if press.at - self._typed_at > gap or (press.name.isdigit() and self._meaning == "commands"):
            self._end_word()
        self._typed_at = press.at
        if press.name == "space" and self._meaning != "stray":
            return False
        before, self._word = self._word, self._word + press.text.lower()
        if self._meaning != "stray":
            if not (self._overlays.panel or self._table.is_early(press)) and self._table.type(self._word):
                self._meaning = "move"
                return True
            if self._is_key(press.name) and (self._meaning == "commands" or before.isdigit()):
                self._word, self._meaning = self._word.lstrip("0123456789"), "commands"
                return False
        if press.name in ("/", "?") and self._is_key(press.name):  # the ways out that a refusal names
            self._end_word()
            return False
        self._meaning = "stray"
        self._refuse()
        return True

    def _is_key(self, name: str) -> bool:
        return any(name in key.names for key in self._offered())

    def _end_word(self) -> None:
        self._word, self._meaning = "", "commands"

    def _refuse(self) -> None:
        self._table.deselect()
        key = "tui.stray.chat" if self._is_key("/") else "tui.stray"
        self._overlays.show_note(self._overlays.texts(key, text=fit(self._word, 16)))
