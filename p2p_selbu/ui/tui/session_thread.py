"""Runs a session on a thread of its own, since Textual needs asyncio and the session needs trio."""

import math
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress

import trio

from p2p_selbu.client.commands import Command
from p2p_selbu.client.interface import Emit, Session

_TIME_TO_STOP = 5.0


class SessionThread:
    """Runs a session on a new thread. `emit` and `done` are called there, `done` with any failure."""

    def __init__(self, session: Session, emit: Emit, done: Callable[[BaseException | None], None]) -> None:
        self._sender, self._commands = trio.open_memory_channel[Command](math.inf)
        self._scope = trio.CancelScope()
        self._token: Future[trio.lowlevel.TrioToken] = Future()
        self._thread = threading.Thread(target=self._run, args=(session, emit, done), daemon=True)
        self._thread.start()

    def send(self, command: Command) -> None:
        self._call(lambda: self._deliver(command))

    def stop(self) -> None:
        """Cancel the session, which keeps the seat, and wait for it to close its files."""
        self._call(self._scope.cancel)
        self._thread.join(_TIME_TO_STOP)

    def _call(self, function: Callable[[], None]) -> None:
        with suppress(trio.RunFinishedError):
            self._token.result(_TIME_TO_STOP).run_sync_soon(function)

    def _deliver(self, command: Command) -> None:
        with suppress(trio.BrokenResourceError):  # the session has stopped listening
            self._sender.send_nowait(command)

    def _run(self, session: Session, emit: Emit, done: Callable[[BaseException | None], None]) -> None:
        try:
            trio.run(self._serve, session, emit)
        except BaseException as failure:
            done(failure)
        else:
            done(None)

    async def _serve(self, session: Session, emit: Emit) -> None:
        self._token.set_result(trio.lowlevel.current_trio_token())
        with self._scope:
            await session.run(emit, self._commands)
