"""Types at a live table with no window and no thread, which is quick, and gives each key its own time."""

import time

from p2p_selbu.client.notices import CatchingUp
from p2p_selbu.client.preferences import Preferences
from p2p_selbu.client.visit import Visit
from p2p_selbu.ui.options.presets import Presets
from p2p_selbu.ui.texts import Texts
from p2p_selbu.ui.tui.draw.canvas import Canvas
from p2p_selbu.ui.tui.input.controls import Press
from p2p_selbu.ui.tui.live import Live
from tests.ui.tui.driver import FakeSession

NAMED_KEYS = {
    "⏎": "enter",
    "⎋": "escape",
    "⌫": "backspace",
    "↓": "down",
    "↑": "up",
    "→": "right",
    "←": "left",
}


class Player:
    """Stands in for the window and for the session's thread."""

    def __init__(self, *told, language="en", home=None):
        self.sent, self.remembered = [], []
        visit = Visit(FakeSession(again=FakeSession()), Preferences(), self.remembered.append)
        self.live = Live(visit, Texts(language), Presets(home))
        self.live._window = self.live._thread = self
        self.now = 0
        self.tell(*told)

    def send(self, command):
        self.sent.append(command)

    def finish(self, failure=None):
        self.failure = failure

    def later(self, seconds, action):
        return None

    def post(self, action):
        pass

    def bell(self):
        pass

    def tell(self, *told):
        for notice in (CatchingUp(True), *told, CatchingUp(False)):
            self.live._receive(notice, time.monotonic())
        self.look()
        self.now = max(self.now, time.monotonic())

    def look(self, size=(80, 24)):
        canvas = Canvas(*size, colour=True)
        self.live.paint(canvas)
        return "\n".join("".join(row) for row in canvas.cells)

    def type(self, keys, gap=0.1):
        """`…` is a pause of five seconds."""
        for key in keys:
            self.now += 5 if key == "…" else gap
            name = "space" if key == " " else NAMED_KEYS.get(key, key)
            if key == "…" or self.live.touched(Press(name, self.now, "" if key in NAMED_KEYS else key)):
                continue
            if offered := next((each for each in self.live.offered() if name in each.names), None):
                offered.action()
        return self
