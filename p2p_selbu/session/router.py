"""The screen's side of a sitting: one reader of commands, whichever stage the sitting is at."""

from collections.abc import Callable
from typing import TypeVar

import trio

from p2p_selbu.client.commands import Auto, Command, InputEnded, Leave
from p2p_selbu.client.interface import Commands, Emit
from p2p_selbu.client.notices import AutoChanged, Notice, Refused
from p2p_selbu.errors import CommandRefused, GameAborted, Problem
from p2p_selbu.peer.rematch import RematchPlan
from p2p_selbu.peer.turns import STAND_IN, Autoplay

# Gives the reason for a refusal. What it raises ends the sitting.
CommandHandler = Callable[[Command], Problem | None]
_C = TypeVar("_C", bound=Command)


class Left(Exception):
    """The person left before there was a game to leave."""


class CommandRouter:
    def __init__(self, emit: Emit, bot: str | None) -> None:
        self.emit = emit
        self.autoplay = Autoplay(bot or STAND_IN, is_auto=bot is not None)
        self.has_left = False
        self.company: RematchPlan | None = None  # once a game has ended
        self._handler: CommandHandler = self.before_the_game
        self._is_open = trio.Event()

    def open(self, handler: CommandHandler) -> None:
        self._handler = handler
        self._is_open.set()

    def close(self) -> None:
        """Commands wait while we are on our way in, rather than being refused as too early."""
        if self._is_open.is_set():
            self._is_open = trio.Event()

    async def run(self, commands: Commands) -> None:
        async for command in commands:
            await self._take(command)
        await self._take(InputEnded())

    def before_the_game(self, command: Command) -> Problem | None:
        match command:
            case Leave():
                self.has_left = True
                raise Left
            case Auto():
                self.autoplay.is_auto = command.on
                self.emit(AutoChanged(command.on))
            case InputEnded():
                pass
            case _:
                return CommandRefused("table.not-started")
        return None

    async def ask(self, question: Notice, kind: type[_C]) -> _C:
        send, receive = trio.open_memory_channel[_C](1)

        def handler(command: Command) -> Problem | None:
            if isinstance(command, kind):
                self.open(self.before_the_game)
                send.send_nowait(command)
                return None
            if isinstance(command, InputEnded):
                raise GameAborted("table.no-answer")
            return self.before_the_game(command)

        if not self.autoplay.has_input:
            raise GameAborted("table.no-answer")
        self.open(handler)
        self.emit(question)
        return await receive.receive()

    async def _take(self, command: Command) -> None:
        while not self._is_open.is_set():
            await self._is_open.wait()
        if isinstance(command, InputEnded):
            self.autoplay.has_input = False
        if refusal := self._handler(command):
            self.emit(Refused(refusal))
