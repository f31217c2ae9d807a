"""Runs a visit's sessions on a thread of their own, since Textual needs asyncio and they need trio."""

import math
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress

import trio

from p2p_selbu.client.commands import Command
from p2p_selbu.client.interface import Commands, Emit
from p2p_selbu.client.visit import Visit
from p2p_selbu.errors import first_cause

_TIME_TO_STOP = 5.0


class SessionThread:
    """Runs one event loop for a whole visit. `emit` and `done` are called on its thread.

    `done` is called each time that a session returns, or with the failure that ends the thread.
    """

    def __init__(self, visit: Visit, emit: Emit, done: Callable[[BaseException | None], None]) -> None:
        self._visit, self._emit, self._done = visit, emit, done
        self._begin, self._sessions = trio.open_memory_channel[Commands](math.inf)
        self._scope = trio.CancelScope()
        self._token: Future[trio.lowlevel.TrioToken] = Future()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def play(self) -> None:
        """Run the visit's present session, which gets the commands that are sent from now on."""
        self._sender, commands = trio.open_memory_channel[Command](math.inf)
        self._call(self._begin.send_nowait, commands)

    def send(self, command: Command) -> None:
        self._call(self._sender.send_nowait, command)

    def stop(self) -> None:
        """Cancel the session, which keeps the seat, and wait for it to close its files."""
        self._call(self._scope.cancel)
        self._thread.join(_TIME_TO_STOP)

    def _call(self, function: Callable[..., None], *arguments: object) -> None:
        with suppress(trio.RunFinishedError):
            self._token.result(_TIME_TO_STOP).run_sync_soon(function, *arguments)

    def _run(self) -> None:
        try:
            trio.run(self._serve)
        except BaseException as failure:
            self._done(first_cause(failure))

    async def _serve(self) -> None:
        self._token.set_result(trio.lowlevel.current_trio_token())
        with self._scope:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._visit.run_phones)
                async for commands in self._sessions:
                    await self._visit.play(self._emit, commands)
                    self._done(None)
