"""Runs real `selbu-p2p` processes on the JSON lines, plays for them, and times every event."""

import json
import os
import selectors
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import psutil

PROGRAM = [sys.executable, "-m", "p2p_selbu"]
LOOPBACK = ["--listen", "127.0.0.1:0"]
_PATIENCE_SECONDS = 120

Event = dict[str, Any]


def processor_seconds(pid: int) -> float:
    """Read the processor time of all a process's threads, to the nanosecond.

    The usual counters are coarser.
    """
    threads = Path(f"/proc/{pid}/task").iterdir()
    return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9


def megabytes(pid: int) -> float:
    return psutil.Process(pid).memory_info().rss / 1e6


def peak_megabytes(pid: int) -> float:
    kibibytes = Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]
    return int(kibibytes) * 1024 / 1e6


class Seat:
    def __init__(self, command: Sequence[str]) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.events: list[Event] = []
        self._by_kind: defaultdict[str, list[Event]] = defaultdict(list)
        self.ask: Event | None = None
        self.hand: list[str] = []
        self._unread = b""

    def read(self) -> None:
        data, now = os.read(self.process.stdout.fileno(), 1 << 16), time.perf_counter()
        if not data:
            raise EOFError
        *lines, self._unread = (self._unread + data).split(b"\n")
        for event in map(json.loads, lines):
            self.events.append(event | {"at": now})
            self._by_kind[event["event"]].append(self.events[-1])
            if event["event"] == "ask":
                self.ask = event
            elif event["event"] == "deal":
                self.hand = event["hand"] or []

    def send(self, **line: object) -> float:
        self.ask, now = None, time.perf_counter()
        self.write(**line)
        return now

    def write(self, **line: object) -> None:
        """Send a JSON line that is not a move, and so leaves the ask open."""
        self.process.stdin.write(json.dumps(line).encode() + b"\n")

    def seen(self, kind: str) -> list[Event]:
        return self._by_kind[kind].copy()


class SeatProcesses:
    """The processes at one table. They run the same program and share a home."""

    def __init__(self, home: Path, stack: ExitStack, program: Sequence[str]) -> None:
        self.home = home
        self._program = program
        self.seats: list[Seat] = []
        self._stack = stack
        self._selector = stack.enter_context(selectors.DefaultSelector())

    def start(self, *words: object, prefix: Sequence[str] = (), home: Path | None = None) -> Seat:
        seat = Seat(
            [*prefix, *self._program, *map(str, words), "--ui", "json", "--home", str(home or self.home)]
        )
        self._stack.enter_context(seat.process)
        self._stack.callback(seat.process.kill)
        self._selector.register(seat.process.stdout, selectors.EVENT_READ, seat)
        self.seats.append(seat)
        return seat

    def gather(self, players: int, *rules: object, prefixes: Sequence[Sequence[str]] = ()) -> None:
        """Start a host and its guests: on loopback, or with `prefixes`, each in its own namespace."""
        listen, prefixes = [] if prefixes else LOOPBACK, prefixes or [()] * players
        host = self.start("host", "--players", players, "--name", "P0", *listen, *rules, prefix=prefixes[0])
        self.until(lambda: host.events)
        for number in range(1, players):
            self.start(
                "join", host.events[0]["address"], "--name", f"P{number}", *listen, prefix=prefixes[number]
            )

    def until(self, is_so: Callable[[], object]) -> None:
        while not is_so():
            if not self.read(_PATIENCE_SECONDS):
                raise TimeoutError("the table has stopped")

    def read(self, seconds: float) -> bool:
        """Take in what has been printed. False if nothing came in that time."""
        ready = self._selector.select(seconds)
        for key, _ in ready:
            try:
                key.data.read()
            except EOFError:
                self._selector.unregister(key.fileobj)
        return bool(ready)

    def all_see(self, kind: str, count: int) -> list[float]:
        """Wait until every seat has seen `count` such events, and give the time that each saw the last."""
        self.until(lambda: all(len(seat.seen(kind)) >= count for seat in self.seats))
        return [seat.seen(kind)[count - 1]["at"] for seat in self.seats]

    def bid(self) -> None:
        self.until(lambda: all(seat.ask for seat in self.seats))
        for seat in self.seats:
            seat.send(bid=0)

    def on_turn(self) -> Seat:
        self.until(lambda: any(seat.ask for seat in self.seats))
        return next(seat for seat in self.seats if seat.ask)

    def play(self, seat: Seat, card: str | None = None) -> float:
        """Play a card, and give the seconds from choosing it until every peer shows it."""
        count = len(seat.seen("play")) + 1
        chosen = seat.send(card=card or seat.ask["legal"][0])
        return max(self.all_see("play", count)) - chosen

    def processor_seconds(self) -> list[float]:
        return [processor_seconds(seat.process.pid) for seat in self.seats]


@contextmanager
def seat_processes(program: Sequence[str] = PROGRAM) -> Iterator[SeatProcesses]:
    with ExitStack() as stack:
        yield SeatProcesses(Path(stack.enter_context(tempfile.TemporaryDirectory())), stack, program)
