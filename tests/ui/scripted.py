"""A session that follows a script, to drive a line screen through real pipes or a real terminal."""

import json
import os
import select
import sys
from contextlib import suppress
from pathlib import Path

import pytest
import trio

from p2p_selbu.client.commands import Answer
from p2p_selbu.client.notices import Answered, Lobby
from p2p_selbu.client.settings import SessionSettings
from p2p_selbu.client.visit import Visit
from p2p_selbu.game.cards import BY_CODE
from p2p_selbu.game.events import Bids, Deal, Play, Start
from p2p_selbu.game.round import balance
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.game.view import View

NAMES = ("Kari", "Ola", "Bjørn")
needs_pty = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no pseudo-terminals")


def cards(codes):
    return tuple(BY_CODE[code] for code in codes.split())


def lobby(players=NAMES, you=0, **rules):
    return Lobby(
        players, (None,) * len(players), HouseRules(**rules), "1234 5678", "127.0.0.1:7580", you, None, False
    )


def dealt(hand, *, bids=None, led=None, trump="S2", seat=0, **rules):
    """Kari's round so far. She leads, unless Bjørn has `led` a card."""
    hand = tuple(sorted(cards(hand)))
    dealer = 1 if led else 2
    events = [
        Start("ab", NAMES, HouseRules(**rules).for_seats(3), dealer, (None,) * 3, seat),
        Deal(1, len(hand), dealer, (0, 1, 2), cards(trump), hand if seat == 0 else None),
    ]
    events += [Bids(bids, balance(bids, len(hand)))] if bids else []
    return events + ([Play(2, BY_CODE[led])] if led else [])


def new_visit():
    """For a narrator that is told its notices directly."""
    return Visit(Scripted(None, None))


def view_of(events):
    view = View.begin(events[0])
    for event in events[1:]:
        view = view.after(event)
    return view


class Stage:
    """What a script works with: the session's notices and commands, the keyboard and the screen."""

    def __init__(self, keyboard, screen):
        self.keyboard, self._screen = keyboard, screen
        self.view = None
        self._shown = b""
        self._seen = 0

    def emit(self, *notices):
        for notice in notices:
            self.emit_one(notice)

    def ask(self, events):
        """Tell the events, then ask what they call for."""
        self.view = view_of(events)
        self.emit(*events, self.view.ask)

    async def command(self):
        return await self.commands.receive()

    async def move(self):
        command = await self.command()
        assert isinstance(command, Answer)
        self.emit(Answered(command.move, "you"))
        return command.move

    def type(self, text):
        self.keyboard.write(text if isinstance(text, bytes) else f"{text}\n".encode())

    @property
    def shown(self):
        if isinstance(self._screen, int):
            with suppress(OSError):
                while select.select([self._screen], [], [], 0)[0]:
                    self._shown += os.read(self._screen, 65536)
        else:
            self._shown = self._screen.read_bytes()
        return self._shown

    @property
    def text(self):
        return self.shown.decode(errors="replace").replace("\r\n", "\n")

    @property
    def events(self):
        return [json.loads(line) for line in self.shown.decode().splitlines()]

    async def sees(self, text):
        """Wait until the text has been shown, after whatever was last waited for."""
        while (place := self.text.find(text, self._seen)) < 0:  # noqa: ASYNC110
            await trio.sleep(0.002)
        self._seen = place + len(text)


class Scripted:
    def __init__(self, stage, script, *later):
        self._stage, self._script, self._later = stage, script, later
        self.settings = SessionSettings(home=Path("unused"), interactive=sys.stdin.isatty())

    async def run(self, emit, commands):
        self._stage.emit_one, self._stage.commands = emit, commands
        with trio.move_on_after(20) as patience:
            await self._script(self._stage)
        assert not patience.cancelled_caught, f"stuck, having shown:\n{self._stage.text}"

    def rematch(self):
        return Scripted(self._stage, *self._later) if self._later else None
