"""The seam between a screen and one person's stay at one table."""

from collections.abc import Callable
from typing import Protocol

import trio

from p2p_selbu.client.commands import Command
from p2p_selbu.client.notices import Notice

Emit = Callable[[Notice], None]
Commands = trio.abc.ReceiveChannel[Command]


class Session(Protocol):
    async def run(self, emit: Emit, commands: Commands) -> None:
        """Play until a moment after `End`, or until `Leave`. A failure raises a bare `Problem`.

        `emit` is called on trio's thread and must not block. Cancelling keeps the seat.
        """

    def rematch(self) -> "Session | None":
        """Once `End` is told: a new game with the same people and rules, if there can be one."""
