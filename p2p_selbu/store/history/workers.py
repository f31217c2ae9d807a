"""Verifies many records, one in each of several processes. Threads would only take turns at the GIL."""

import os
import signal
import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from p2p_selbu import __version__
from p2p_selbu.errors import Problem
from p2p_selbu.store.history.index import Fault, PastGame, Verdict

if TYPE_CHECKING:
    from p2p_selbu.store.records import Record

_MOST_WORKERS = 6


class Unreadable(NamedTuple):
    """The file could not be read. That may pass, so it is no verdict."""

    cause: str


class Unchecked(NamedTuple):
    """Checking the file raised an unforeseen error. It is no verdict, so that each run reports it."""


CheckResult = Verdict | Unreadable | Unchecked


def summary(record: "Record") -> PastGame:
    from p2p_selbu.protocol.versions import VERSIONS

    keys = record.keys if VERSIONS[record.protocol].shares_evening else ()
    known = record.table, record.started, record.hash, record.game, record.disputed, record.protocol
    return PastGame(*known, record.tonight, record.club, keys, record.paused)


def verify(paths: list[Path], *, parallel: bool) -> Generator[tuple[Path, CheckResult], None, None]:
    """Verify the files, and give each outcome as it is found. Closing the generator stops the workers."""
    left = dict.fromkeys(paths)
    count = min(len(paths), most())
    if parallel and count > 1 and can_start():
        # If a worker cannot start, or dies, this process does the rest.
        with suppress(OSError, EOFError), started(count, _verify_file) as pipes:
            for path, outcome in _share_out(paths, pipes):
                if not isinstance(outcome, Unchecked):  # a worker's log goes nowhere, so we try it again
                    del left[path]
                    yield path, outcome
    for path in left:
        yield path, _verify_file(path)


def _verify_file(path: Path) -> CheckResult:
    from p2p_selbu.store import records  # brings in the cryptography, which a warm index does without

    try:
        return summary(records.read(path))
    except records.RecordCheckError:
        return Unchecked()
    except Problem as problem:
        fault = problem.facts.get("problem")
        if not isinstance(fault, Problem):
            return Unreadable(str(problem.facts.get("cause")))
        return Fault(fault.key, {name: str(fact) for name, fact in fault.facts.items()}, __version__)


def can_start() -> bool:
    """Whether our executable is still there. The single file may have been moved or replaced."""
    with suppress(OSError):
        is_frozen = getattr(sys, "frozen", False)
        return not is_frozen or os.path.getctime(sys.executable) <= os.path.getmtime(Path(__file__).parent)
    return False


def most() -> int:
    """How many workers are worth running at once."""
    return min(_cores(), _MOST_WORKERS)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _share_out(paths: list[Path], idle: list[Any]) -> Iterator[tuple[Path, CheckResult]]:
    from multiprocessing.connection import wait

    waiting, busy = paths[::-1], dict[Any, Path]()
    while waiting or busy:
        while waiting and idle:
            busy[pipe := idle.pop()] = waiting.pop()
            pipe.send(busy[pipe])
        ready: Any = wait(list(busy))[0]
        idle.append(ready)
        yield busy.pop(ready), ready.recv()


@contextmanager
def started(count: int, job: Callable[[Any], object]) -> Iterator[list[Any]]:
    """Start the workers, and give a pipe to each. A worker answers what it is sent with what `job` gives.

    They are spawned, since Windows cannot fork and macOS not safely.
    """
    from multiprocessing import get_context

    context, pipes = get_context("spawn"), []
    with ExitStack() as stack:
        with _ctrl_c_held_back():
            for _ in range(count):
                ours, theirs = context.Pipe()
                stack.enter_context(ours)
                with theirs:
                    worker = context.Process(target=_serve, args=(theirs, job), daemon=True)
                    worker.start()
                stack.callback(worker.join)
                stack.callback(worker.terminate)
                pipes.append(ours)
        yield pipes


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """Block Ctrl-C while workers start, so that they inherit the mask.

    Without it, one that is interrupted as it starts prints a traceback.
    """
    with ExitStack() as stack:
        if sys.platform != "win32":
            from multiprocessing import resource_tracker

            with redirect_stderr(sys.__stderr__):  # it passes that file on, and Textual's is none
                resource_tracker.ensure_running()  # it clears the mask when it starts
            before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield


def _serve(pipe: Any, job: Callable[[Any], object]) -> None:
    """Do the jobs that the parent sends, in a worker, until the parent has gone or a job raises."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(Exception):
        while True:
            pipe.send(job(pipe.recv()))
