"""Measures the full screen in a terminal of our own: start-up, memory and idling."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import sys
import termios
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from scripts.bench.figure import Figure
from scripts.bench.seats import (
    LOOPBACK,
    PROGRAM,
    SeatProcesses,
    megabytes,
    peak_megabytes,
    processor_seconds,
    seat_processes,
)
from tests.netns import Lan, why_not

_STARTS = 7
_IDLE_SECONDS = 20
_GAMES = 10
_SPECTATORS = 50
END_KEY = b"\x1b[F"
_DOWN_KEY = b"\x1b[B"
_ESCAPES = re.compile(rb"\x1b\[[0-9;?<>$ ]*[a-zA-Z]")


class Terminal:
    def __init__(self, pid: int, handle: int) -> None:
        self.pid, self._handle, self._shown = pid, handle, b""

    def press(self, keys: bytes) -> None:
        os.write(self._handle, keys)

    def drain(self, seconds: float) -> None:
        deadline = time.perf_counter() + seconds
        while select.select([self._handle], [], [], max(0, deadline - time.perf_counter()))[0]:
            self._shown = self._shown[-50_000:] + os.read(self._handle, 1 << 16)
            if time.perf_counter() > deadline:
                return

    def wait_for(self, pattern: bytes, *, pressing: bytes = b"") -> re.Match[bytes]:
        deadline = time.perf_counter() + 300
        while not (found := re.search(pattern, _ESCAPES.sub(b"", self._shown))):
            if time.perf_counter() > deadline:
                raise TimeoutError(f"the screen never showed {pattern!r}")
            self.press(pressing)
            self.drain(0.25 if pressing else 0.005)
        self._shown = b""
        return found


@contextmanager
def terminal(home: Path, *words: object, program: Sequence[str] = PROGRAM) -> Iterator[Terminal]:
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 80, 0, 0))
    command = [*program, *map(str, words)]
    environment = os.environ | {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8", "SELBU_HOME": str(home)}
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment) as process:
        try:
            yield Terminal(process.pid, ours)
        finally:
            process.kill()
            os.close(theirs)
            os.close(ours)


def start() -> Iterator[Figure]:
    ratios = []
    for _ in range(_STARTS):
        began = time.perf_counter()
        subprocess.run([sys.executable, "-c", "import textual.app"], check=True)
        importing = time.perf_counter() - began
        with seat_processes() as table:
            began = time.perf_counter()
            with terminal(table.home, "host", *LOOPBACK) as screen:
                shown_address(screen)
                ratios.append((time.perf_counter() - began) / importing)
    yield Figure("lobby on screen, against a Python that imports textual.app", median(ratios), "times", 3)
    imports = subprocess.run(
        [sys.executable, "-X", "importtime", *PROGRAM[1:], "--help"], capture_output=True, text=True
    )
    heavy = re.findall(
        r"\| +(cryptography|btclib_secp256k1|trio|ssl|zeroconf|textual)$", imports.stderr, re.MULTILINE
    )
    yield Figure("cryptography, network and screen packages that --help loads", len(heavy), "", 0)


def idle() -> Iterator[Figure]:
    with seat_processes() as table, terminal(table.home, "host", "--players", 5, *LOOPBACK) as screen:
        address = shown_address(screen)
        for _ in range(4):
            table.start("join", address, *LOOPBACK)
        table.until(lambda: screen.drain(0) or all(seat.ask for seat in table.seats))
        screen.drain(5)
        pids = screen.pid, table.seats[0].process.pid
        before = [processor_seconds(pid) for pid in pids]
        screen.drain(_IDLE_SECONDS)
        for what, pid, was in zip(("full screen", "JSON lines"), pids, before, strict=True):
            share = (processor_seconds(pid) - was) / _IDLE_SECONDS
            yield Figure(f"idle at a table of five, {what}", 100 * share, "% of core", 1)


def ten_games() -> Iterator[Figure]:
    """Measure memory over full five-seat games and rematches, with the strong bot, which takes the most."""
    sizes = []
    with (
        seat_processes() as table,
        terminal(table.home, "play", "--bots", 4, "--bot-level", "easy", "--bot", "strong") as screen,
    ):
        for _ in range(_GAMES):
            screen.wait_for(rb"[Rr]ematch", pressing=END_KEY)
            screen.drain(0.5)
            sizes.append(megabytes(screen.pid))
            screen.press(b"r")
            screen.wait_for(rb"play again")
            screen.drain(1)  # a question ignores the keys that come at once
            screen.press(_DOWN_KEY + b"\r")
            screen.wait_for(rb"Round")
    yield Figure(f"memory with the full screen, highest after each of {_GAMES} games", max(sizes), "MB", 100)
    yield Figure("  growth from the second game to the last", sizes[-1] - sizes[1], "MB")


def networked_game() -> Iterator[Figure]:
    """Measure the peak memory of a host that has the full screen, the strong bot and discovery at once."""
    if reason := why_not():
        print(f"no figure for a networked game: {reason}")
        return
    with Lan() as lan, seat_processes() as table:
        program = lan.add_host().command(PROGRAM)
        with terminal(table.home, "host", "--players", 5, "--bot", "strong", program=program) as screen:
            screen.wait_for(rb"join 10\.")
            for _ in range(4):  # with no address, so the host must answer their searches
                table.start("join", "--bot", "easy", prefix=lan.add_host().command([]))
            while not all(seat.seen("end") for seat in table.seats):
                if any(seat.process.poll() for seat in table.seats):
                    raise RuntimeError("a guest has failed")
                screen.press(END_KEY)
                screen.drain(0.1)
                table.read(0)
            screen.wait_for(rb"[Rr]ematch", pressing=END_KEY)
            peak = peak_megabytes(screen.pid)
    yield Figure("peak memory of a host with the full screen, strong bot and discovery", peak, "MB", 120)


def spectators() -> Iterator[Figure]:
    """Measure the memory of a host with the full screen and many spectators.

    A guest who never plays the last card keeps the table open.
    """
    with (
        seat_processes() as table,
        terminal(table.home, "host", "--players", 3, "--bots", 1, "--bot", "easy", *LOOPBACK) as screen,
    ):
        address = shown_address(screen)
        guest = table.start("join", address, *LOOPBACK)
        while len(guest.seen("deal")) < 20:
            table.until(lambda: screen.drain(0) or guest.ask)
            guest.send(**{"card" if guest.ask["what"] == "card" else "bid": guest.ask["legal"][0]})
            screen.press(END_KEY)
        screen.drain(2)
        alone = megabytes(screen.pid)
        _watch(table, screen, address)
        yield Figure(
            f"memory of a host with the full screen and {_SPECTATORS} spectators",
            megabytes(screen.pid),
            "MB",
            100,
        )
        yield Figure("  more than with none", megabytes(screen.pid) - alone, "MB")


def _watch(table: SeatProcesses, screen: Terminal, address: str) -> None:
    """Start the spectators and wait until they have the game.

    Five come at a time, to leave the host a turn.
    """
    for _ in range(_SPECTATORS // 5):
        for _ in range(5):
            table.start("join", address, "--watch", *LOOPBACK)
        table.until(lambda: screen.drain(0) or all(len(seat.seen("deal")) >= 20 for seat in table.seats))


def shown_address(screen: Terminal) -> str:
    return screen.wait_for(rb"join (127\.0\.0\.1:\d+)\D")[1].decode()
