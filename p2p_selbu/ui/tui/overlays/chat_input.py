"""Lets the player write a line of chat."""

import math
from collections.abc import Callable

from p2p_selbu.client.commands import Say
from p2p_selbu.text import MAX_CHAT, clean
from p2p_selbu.ui.tui.input.controls import Field, Key, Press
from p2p_selbu.ui.tui.overlays.stack import Overlays

_SAME_BURST = 0.05  # seconds; no finger follows Enter this fast


class ChatInput:
    """Opens the text field, keeps what is not yet sent, and sends it with `say`, which may give False."""

    def __init__(self, overlays: Overlays, say: Callable[[Say], bool]) -> None:
        self._overlays, self._texts, self._say = overlays, overlays.texts, say
        self._draft = ""
        self._pressed_at = self._sent_at = -math.inf

    def key(self, *also: str) -> Key:
        return Key(("/", *also), self._open, self._texts("tui.key.chat"))

    def takes(self, press: Press) -> bool:
        """Put pasted text in the chat's field, and return whether the press was used for that.

        Some terminals type a paste, and its later lines must not become keys.
        """
        self._pressed_at = press.at
        is_next_line = press.at - self._sent_at < _SAME_BURST and press.name != "click"
        if self._overlays.field or not (press.name == "paste" or is_next_line):
            return False
        if press.text:
            self._draft += press.text
            self._open()
        return bool(press.text) or press.name == "enter"

    def _open(self) -> None:
        self._overlays.start_typing(Field(self._texts("tui.chat"), self._send, self._keep, self._draft))

    def _send(self, text: str) -> None:
        line = clean(text)
        if len(line) > MAX_CHAT:
            self._overlays.refuse(self._texts("chat.too-long", length=len(line), limit=MAX_CHAT))
            return
        self._sent_at = self._pressed_at
        if line and not self._say(Say(text)):
            self._overlays.refuse(self._texts("tui.chat.closed"))
            self._keep(text)
        else:
            self._keep("")

    def _keep(self, text: str) -> None:
        self._draft = text
        self._overlays.stop_typing()
