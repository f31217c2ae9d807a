"""Verifies fetched records in other processes, which stand still while the table deals."""

import logging
import time
from collections.abc import Awaitable, Callable, Iterator, MutableSequence
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from typing import cast

import trio

from p2p_selbu import unforeseen
from p2p_selbu.errors import Problem
from p2p_selbu.peer.fetch.asking import FILE_SECONDS
from p2p_selbu.store import records
from p2p_selbu.store.history import workers
from p2p_selbu.store.history.index import PastGame

_Job = Callable[[bytes], PastGame | str]
_log = logging.getLogger(__name__)


class RecordChecker:
    """Starts workers, and tells them when to pause."""

    def __init__(self) -> None:
        self._paused_until: MutableSequence[float] = [0]  # monotonic; shared once there is a worker

    def pause(self, seconds: float) -> None:
        self._paused_until[0] = time.monotonic() + seconds

    @contextmanager
    def worker(self) -> Iterator[Callable[[bytes], Awaitable[PastGame | None]]]:
        """Run a worker for the block, and give the call that has it verify a record.

        That gives None unless the record is sound, and the worker must then be used no more.
        If the single file has been taken away, as on a USB stick, a thread does the work.
        """
        with self._process() if workers.can_start() else nullcontext(self._job) as job:

            async def verify(data: bytes) -> PastGame | None:
                outcome: PastGame | str = f"it took more than {FILE_SECONDS} s"
                with trio.move_on_after(FILE_SECONDS):
                    outcome = await trio.to_thread.run_sync(job, data, abandon_on_cancel=True)
                if isinstance(outcome, PastGame):
                    return outcome
                _log.info("a fetched record of %d bytes does not verify: %s", len(data), outcome)
                return None

            yield verify

    @property
    def _job(self) -> _Job:
        return partial(_verify, self._paused_until)

    @contextmanager
    def _process(self) -> Iterator[_Job]:
        if isinstance(self._paused_until, list):
            from multiprocessing import RawArray  # late, since most games fetch nothing

            self._paused_until = cast(MutableSequence[float], RawArray("d", self._paused_until))
        with workers.started(1, self._job) as (pipe,):

            def exchange(data: bytes) -> PastGame | str:
                with suppress(OSError, EOFError):
                    pipe.send(data)
                    return cast(PastGame | str, pipe.recv())
                return "the worker has stopped"

            yield exchange


def _verify(paused_until: MutableSequence[float], data: bytes) -> PastGame | str:
    """Verify a record in a worker, and give its summary or why it is refused."""

    def give_way(done: int, size: int) -> None:
        while time.monotonic() < paused_until[0]:
            time.sleep(0.02)

    try:
        with unforeseen.contained("checking a fetched record"):
            return workers.summary(records.checked(data, give_way)[2])
    except Problem as problem:
        return f"{problem.key} {problem.facts}"
    return "checking it raised an unforeseen error"
