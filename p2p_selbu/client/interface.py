"""What a screen needs of a session. The `session` package provides it."""

from collections.abc import AsyncIterable, Callable
from typing import Protocol

from p2p_selbu.client.commands import Command
from p2p_selbu.client.notices import Notice
from p2p_selbu.client.settings import SessionSettings

Emit = Callable[[Notice], None]
Commands = AsyncIterable[Command]


class Paused(KeyboardInterrupt):
    """The person chose to close the table and keep the seat. Unlike Ctrl-C, it leads back to the menu."""


class Session(Protocol):
    """One person's time at one table, from finding it to the end of the game."""

    @property
    def settings(self) -> SessionSettings: ...

    async def run(self, emit: Emit, commands: Commands) -> None:
        """Play until a moment after `End`, or until `LeaveTable`. A failure raises a bare `Problem`.

        `emit` is called on the event loop's thread and must not block. Cancelling keeps the seat.
        """

    def rematch(self) -> "Session | None":
        """Make a session for a new game with the same people and rules, if there can be one.

        Call it after `End`.
        """
