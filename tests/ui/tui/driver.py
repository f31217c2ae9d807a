"""Drives the real screen through Textual's pilot, with a session that the test controls."""

import asyncio
import functools
import threading
import time
from contextlib import asynccontextmanager
from pathlib import Path

import trio
import trio.testing

from p2p_selbu.client.commands import LeaveTable
from p2p_selbu.client.notices import CatchingUp
from p2p_selbu.client.settings import SessionSettings
from p2p_selbu.client.visit import Visit
from p2p_selbu.ui.options.presets import Presets
from p2p_selbu.ui.terminal.width import width
from p2p_selbu.ui.texts import Texts
from p2p_selbu.ui.tui.live import Live
from p2p_selbu.ui.tui.shell import Shell

PATIENCE = 20


def piloted(test):
    """Textual runs on asyncio, and pytest here runs async tests on trio."""

    @functools.wraps(test)
    def run(*args, **kwargs):
        asyncio.run(test(*args, **kwargs))

    return run


class FakeSession:
    """Tells what it is told to, and keeps the commands that it gets."""

    def __init__(self, again=None, **settings):
        self.settings = SessionSettings(home=Path(), interactive=True, **settings)
        self.commands = []
        self.running = threading.Event()
        self.cancelled = False
        self._again, self._failure = again, None

    async def run(self, emit, commands):
        self.emit, self._token = emit, trio.lowlevel.current_trio_token()
        try:
            with trio.CancelScope() as self._scope:
                self.running.set()
                async for command in commands:
                    self.commands.append(command)
                    if command == LeaveTable():
                        return
        except trio.Cancelled:
            self.cancelled = True
            raise
        if self._failure:
            raise self._failure

    def rematch(self):
        return self._again

    def stop(self, failure=None):
        self._failure = failure
        self._token.run_sync_soon(self._scope.cancel)

    def settle(self):
        if self.running.is_set():
            try:
                trio.from_thread.run(trio.testing.wait_all_tasks_blocked, trio_token=self._token)
            except (trio.RunFinishedError, trio.Cancelled):
                return


class Driver:
    def __init__(self, pilot):
        self.pilot, self.app, self.session = pilot, pilot.app, None

    @property
    def strips(self):
        """What the terminal shows, the text field included."""
        return self.app.screen._compositor.render_strips()

    @property
    def rows(self):
        return [strip.text for strip in self.strips]

    @property
    def text(self):
        return "\n".join(self.rows)

    @property
    def sent(self):
        self.session.settle()
        return self.session.commands

    async def tell(self, *notices):
        for notice in notices:
            self.session.emit(notice)
        await self.settle()

    async def recount(self, *notices):
        """Tell without the pauses."""
        await self.tell(CatchingUp(True), *notices, CatchingUp(False))

    def read(self):
        """Stands for the half second in which a person sees what has changed."""
        stale = self.app._stale
        stale.look()
        stale._changes, stale._click = [], (None, None, 0)

    async def press(self, *keys):
        self.read()
        await self.pilot.press(*keys)
        await self.settle()

    async def click(self, text):
        self.read()
        await self.pilot.click(offset=self.find(text))
        await self.settle()

    async def settle(self):
        await self.pilot.pause(0.001)
        await self.wait(lambda: self.app._frame_due is None)
        await self.pilot.pause(0.001)

    async def wait(self, holds):
        deadline = time.monotonic() + PATIENCE
        while not holds():
            assert time.monotonic() < deadline, self.text
            await asyncio.sleep(0.01)

    async def see(self, text):
        await self.wait(lambda: text in self.text)

    def find(self, text):
        """The column and row of the lowest place that shows the text."""
        for y, row in reversed(list(enumerate(self.rows))):
            if text in row:
                return width(row[: row.index(text)]), y
        raise AssertionError(f"{text!r} is not on the screen:\n{self.text}")


@asynccontextmanager
async def showing(content, size=(80, 24)):
    shell = Shell(content)
    async with shell.run_test(size=size) as pilot:
        driver = Driver(pilot)
        await driver.settle()
        yield driver
    if isinstance(shell.failure, Exception):
        raise shell.failure


@asynccontextmanager
async def seated(*notices, size=(80, 24), language="en", again=None, notes=(), **settings):
    live = Live(Visit(FakeSession(again, **settings)), Texts(language), Presets(None), notes)
    async with showing(live, size) as driver:
        driver.session = live._visit.session
        await driver.wait(driver.session.running.is_set)
        await driver.recount(*notices)
        yield driver
