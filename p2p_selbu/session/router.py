"""Reads the screen's commands, and hands each to the phase that the session is in."""

from collections.abc import Callable
from typing import TypeVar

import trio

from p2p_selbu.client.commands import Auto, Away, Command, HoldStart, InputEnded, LeaveTable, PlayForced
from p2p_selbu.client.interface import Commands, Emit, Latest
from p2p_selbu.client.notices import Listening, Notice, Refused
from p2p_selbu.errors import CommandRefused, GameAborted, Problem
from p2p_selbu.peer.turns import Autoplay
from p2p_selbu.protocol.roster import STAND_IN_LEVEL

# Gives the reason for a refusal. What it raises ends the session.
CommandHandler = Callable[[Command], Problem | None]
_C = TypeVar("_C", bound=Command)


class Left(Exception):
    """Raised when the person leaves before the game has started."""


class CommandRouter:
    """Passes commands to the current handler, holds them while there is none, and reports refusals."""

    def __init__(self, emit: Emit, bot: str | None, plays_forced: bool = False) -> None:
        self.emit = emit
        self.listening = Latest(emit, Listening(""))  # a new lobby may well have the old port
        self.autoplay = Autoplay(bot or STAND_IN_LEVEL, is_auto=bot is not None, plays_forced=plays_forced)
        self.holds_start = False  # it outlasts a lobby whose start fails
        self._handler: CommandHandler | None = None
        self._has_changed = trio.Event()

    def route_to(self, handler: CommandHandler | None) -> None:
        """Send commands to this handler from now on. With None, they wait for the next phase."""
        self._handler = handler
        self._has_changed.set()

    async def run(self, commands: Commands) -> None:
        async for command in commands:
            await self._take(command)
        await self._take(InputEnded())

    def before_the_game(self, command: Command) -> Problem | None:
        match command:
            case LeaveTable():
                raise Left
            case Auto():
                self.emit(self.autoplay.set_auto(command.on))
            case PlayForced():
                self.emit(self.autoplay.set_plays_forced(command.on))
            case InputEnded():
                pass
            case _:
                return CommandRefused("table.not-started")
        return None

    async def ask(self, question: Notice, kind: type[_C]) -> _C:
        send, receive = trio.open_memory_channel[_C](1)

        def handler(command: Command) -> Problem | None:
            if isinstance(command, kind):
                self.route_to(self.before_the_game)
                send.send_nowait(command)
                return None
            if isinstance(command, InputEnded):
                raise GameAborted("table.no-answer")
            return self.before_the_game(command)

        if not self.autoplay.has_input:
            raise GameAborted("table.no-answer")
        self.route_to(handler)
        self.emit(question)
        return await receive.receive()

    async def _take(self, command: Command) -> None:
        if isinstance(command, Away):
            self.autoplay.set_away(command.on)
            return
        while self._handler is None:
            self._has_changed = trio.Event()
            await self._has_changed.wait()
        if isinstance(command, InputEnded):
            self.autoplay.end_input()
        if isinstance(command, HoldStart):
            self.holds_start = command.on
            self._handler(command)  # only a host's lobby has a use for it
        elif refusal := self._handler(command):
            self.emit(Refused(refusal))
