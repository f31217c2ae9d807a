"""What a screen needs of a session, which the `session` package provides, and how it gets its notices."""

from collections.abc import AsyncIterable, Callable
from typing import Generic, Protocol, TypeVar

from p2p_selbu.client.commands import Command
from p2p_selbu.client.notices import Notice
from p2p_selbu.client.settings import SessionSettings

Emit = Callable[[Notice], None]
Commands = AsyncIterable[Command]
_N = TypeVar("_N", bound=Notice)


class Latest(Generic[_N]):
    """Remembers the last notice of one kind, and emits the next only if it differs."""

    def __init__(self, emit: Emit, assumed: _N) -> None:
        """Begin with what a screen assumes before it is told anything."""
        self.notice = assumed
        self._emit = emit

    def tell(self, notice: _N) -> bool:
        """Emit the notice if it is news, and return whether it was."""
        if is_news := notice != self.notice:
            self.notice = notice
            self._emit(notice)
        return is_news


class Paused(KeyboardInterrupt):
    """The person chose to close the table and keep the seat. Unlike Ctrl-C, it leads back to the menu."""


class Session(Protocol):
    """One person's time at one table, from finding it to the end of the game."""

    @property
    def settings(self) -> SessionSettings:
        """The settings as given, and from `Listening` on, with the name, password and key that hold there."""

    async def run(self, emit: Emit, commands: Commands) -> None:
        """Play until a moment after `End`, or until `LeaveTable`. A failure raises a bare `Problem`.

        `emit` is called on the event loop's thread and must not block. Cancelling keeps the seat.
        """

    def rematch(self) -> "Session | None":
        """Make a session for a new game with the same people and rules, if there can be one.

        Call it after `End`.
        """
