"""Laptops in this process, each on the full screen's own thread, with their pages on loopback."""

import os
from contextlib import ExitStack

import pytest

from p2p_selbu.client.commands import ManagePhones
from p2p_selbu.client.notices import Refused
from p2p_selbu.client.preferences import PACES
from p2p_selbu.client.settings import SessionSettings, TableSettings
from p2p_selbu.client.visit import Visit
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.session import start
from p2p_selbu.ui.texts import Texts
from p2p_selbu.ui.tui.session_thread import SessionThread
from p2p_selbu.ui.web import server
from p2p_selbu.ui.web.laptop import Laptop
from tests.phones.phone import Phone, until


class Owner:
    """A laptop's own person."""

    def __init__(self, session, at_start, stack):
        self.visit = Visit(session, phones=Laptop(start.for_phone, Texts("en"), at_start))
        self.notices, self.outcomes, self._stack = [], [], stack
        self._thread = SessionThread(self.visit, self._hear, self.outcomes.append)
        self._thread.play()
        self.stop = self._thread.stop
        stack.callback(self.stop)

    def __repr__(self):
        return f"{self.outcomes} after {self.notices[-6:]}"

    @property
    def state(self):
        return self.visit.state

    @property
    def url(self):
        return until(lambda: self.state.phones, self).url

    @property
    def address(self):
        return until(lambda: self.state.listening, self).address

    def heard(self, kind):
        return [notice for notice in self.notices if isinstance(notice, kind)]

    def send(self, *commands):
        for command in commands:
            self.visit.sent(command)
            self._thread.send(command)

    def manage(self, action, subject=""):
        """Act on the phones, and wait until the screen is told of the change."""
        before = self.state.phones
        self.send(ManagePhones(action, subject))
        return until(lambda: self.state.phones != before and self.state.phones, self)

    def refusal(self, command):
        before = len(self.heard(Refused))
        self.send(command)
        return until(lambda: self.heard(Refused)[before:], self)[0].problem.key

    def phone(self, name, url=None):
        phone = Phone(url or self.url, name)
        self._stack.callback(phone.lock)
        until(lambda: phone.view, phone)
        return phone

    def rematch(self):
        count = len(self.outcomes)
        self.send(*self.visit.answer_rematch(True))
        until(lambda: len(self.outcomes) > count, self)
        self.visit.rematch()
        self._thread.play()

    def _hear(self, notice):
        self.visit.after(notice)
        self.notices.append(notice)


class Laptops:
    def __init__(self, folder, stack):
        self._folder, self._stack = folder, stack

    def home(self, name):
        return self._folder / name

    def settings(self, person, **more):
        usual = {"home": self.home(person), "name": person, "listen": "127.0.0.1:0", "interactive": True}
        return SessionSettings(**usual | more)

    def host(self, name="Kari", players=None, rules=None, phones="on", **more):
        table = TableSettings(rules=HouseRules(**{"max_cards": 1} | (rules or {})), players=players)
        return Owner(start.host(self.settings(name, **more), table), phones, self._stack)

    def join(self, name, address, phones="on", watch=False, **more):
        return Owner(start.join(self.settings(name, **more), address, watch=watch), phones, self._stack)

    def resume(self, name, **more):
        """As the bare `resume`, which is given no name."""
        return Owner(
            start.resume(self.settings(name, name=None, listen=None, **more)), "as-before", self._stack
        )


@pytest.fixture
def laptops(tmp_path, monkeypatch):
    # A range of this process's own, or a test beside it could take a port that is to be resumed.
    monkeypatch.setattr(server, "FIRST_PORT", 20_000 + os.getpid() % 100 * 100)
    monkeypatch.setitem(PACES, "normal", 0)
    with ExitStack() as stack:
        yield Laptops(tmp_path, stack)
