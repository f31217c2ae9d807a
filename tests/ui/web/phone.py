"""A `PhoneScreen` with a clock and no session, read as its page reads it: from the bytes."""

import json

from p2p_selbu.client.commands import Away
from p2p_selbu.client.notices import Answered, End
from p2p_selbu.client.visit import Visit
from p2p_selbu.game.events import Result
from p2p_selbu.ui.web.screen import PhoneScreen
from p2p_selbu.ui.web.sheets import texts_for
from p2p_selbu.ui.web.view import Choice, encode
from tests.ui.scripted import Scripted


class Phone:
    def __init__(self, *notices, language="en", rematches=0):
        self.sent, self.now = [], 0.0
        self.visit = Visit(Scripted(None, None, *[None] * rematches))
        self.screen = PhoneScreen(self.visit, self.sent.append, lambda: "Ola")
        self.tell(*notices)
        self.screen.connect(texts_for(language), self.now)
        self.sent.clear()

    def tell(self, *notices):
        for notice in notices:
            self.screen.tell(notice, self.now)
            if isinstance(notice, Result):
                self.screen.tell(End(notice, "cd" * 32, "game.selbu"), self.now)
        return self

    def ask(self):
        """Ask for the move that the seat owes, and wait until the question is on view."""
        return self.tell(self.visit.state.view.ask).settle()

    def answer(self, move):
        return self.tell(Answered(move, "you"))

    def step(self):
        """Go on to the next view that comes by itself. False if none will."""
        wait = self.screen.wait(self.now)
        self.now += (wait or 0) + 1e-9
        return wait is not None

    def settle(self):
        self.screen.connect(texts_for(self.view["language"]), self.now)
        return self

    @property
    def bytes(self):
        return encode(self.screen.view(self.now))

    @property
    def view(self):
        return json.loads(self.bytes)

    @property
    def commands(self):
        return [each for each in self.sent if not isinstance(each, Away)]

    @property
    def buttons(self):
        """Each button's choice by its label. A dialog hides the others."""
        view = self.view
        shown = [view["dialog"], view["close"]] if "dialog" in view else view
        return {each["label"]: each["choice"] for each in parts(shown) if "choice" in each}

    def choose(self, choice, question=None, text=""):
        number = self.view.get("question", 0) if question is None else question
        return self.screen.choose(Choice(choice, number, text), self.now)

    def tap(self, *labels, text=""):
        for label in labels:
            assert self.choose(self.buttons[label], text=text)
        return self


def parts(value):
    """Every object in a view."""
    if isinstance(value, dict):
        yield value
    for each in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from parts(each)
