"""Real processes with `--ui json`, driven as a bot writer would drive them."""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress

from tests.processes.story import named

PATIENCE = 120  # seconds; a loaded machine is slow, and only a failing test waits this long
PROGRAM = [sys.executable, "-m", "p2p_selbu"]
LOOPBACK = ("--listen", "127.0.0.1:0")


def fits(event, name, fields):
    return event["event"] == name and all(event.get(key) == value for key, value in fields.items())


def first_legal(ask):
    return {"card" if ask["what"] == "card" else "bid": ask["legal"][0]}


class Player:
    def __init__(self, words, *, stdin=subprocess.PIPE, **options):
        self.words = list(map(str, words))
        self.events = []
        self.on_event = lambda event: None  # called on the reader's thread, the moment that a line comes
        self._read_to = 0
        self._has_ended = False
        self._news = threading.Condition()
        quiet = {"LC_ALL": "C", "SELBU_PASSWORD": ""} | options.pop("env", {})
        pipes = {"stdin": stdin, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        self.process = subprocess.Popen(self.words, env=os.environ | quiet, **pipes, **options)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    @property
    def address(self):
        return self.saw("listening")["address"]

    @property
    def seat(self):
        return self.saw("start")["seat"]

    def send(self, **command):
        self.write(json.dumps(command).encode() + b"\n")

    def write(self, data):
        with suppress(BrokenPipeError):
            os.write(self.process.stdin.fileno(), data)

    def saw(self, name, /, **fields):
        """The first such event, whenever it came or comes."""
        return self.events[self._find(0, name, fields)]

    def next(self, name, /, **fields):
        """The first such event after the one that this gave last."""
        self._read_to = self._find(self._read_to, name, fields) + 1
        return self.events[self._read_to - 1]

    def play_on(self):
        """Answer the ask that is open, if any, and all that follow."""
        self.send(auto=True)

    def play_cards(self):
        """Play the first legal card whenever one is asked for. The bids are left to the test."""
        self.on_event = lambda event: fits(event, "ask", {"what": "card"}) and self.send(**first_legal(event))

    def stop(self, signal):
        self.process.send_signal(signal)
        return self.exit()

    def exit(self):
        """The exit status and standard error."""
        try:
            self.process.wait(PATIENCE)
        except subprocess.TimeoutExpired:
            raise AssertionError(f"no exit: {self}") from None
        self._reader.join()
        return self.process.returncode, self.process.stderr.read().decode()

    def finish(self):
        """All the events of a process that ends well."""
        assert (outcome := self.exit()) == (0, ""), f"{outcome}: {self}"
        return self.events

    def refusal(self):
        status, complaint = self.exit()
        assert (status, complaint.count("\n")) == (1, 1), complaint
        assert not named(self.events, "end")
        return complaint

    def close(self):
        self.process.kill()
        self.process.wait()
        self._reader.join()
        for pipe in filter(None, (self.process.stdin, self.process.stdout, self.process.stderr)):
            pipe.close()

    def __str__(self):
        return f"{' '.join(self.words[3:])} said last {self.events[-6:]}"

    def _find(self, start, name, fields):
        deadline = time.monotonic() + PATIENCE
        with self._news:
            while True:
                for at in range(start, len(self.events)):
                    if fits(self.events[at], name, fields):
                        return at
                start = len(self.events)
                assert not self._has_ended, f"no {name} {fields}: {self}; {self.process.stderr.read()}"
                assert self._news.wait(deadline - time.monotonic()), f"no {name} {fields} in time: {self}"

    def _read(self):
        try:
            for line in self.process.stdout:
                if line.endswith(b"\n"):  # a kill can cut the last one short
                    event = json.loads(line)
                    self.on_event(event)
                    with self._news:
                        self.events.append(event)
                        self._news.notify_all()
        finally:
            with self._news:
                self._has_ended = True
                self._news.notify_all()


class Party:
    """Starts players, each with a home of their own unless `shared`, and ends whoever is left."""

    def __init__(self, folder):
        self.folder = folder
        self.shared = False
        self._players = []

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        for player in self._players:
            player.close()

    def home(self, name):
        return self.folder / ("home" if self.shared else name)

    def seat(self, name, *words, on=None, listen=LOOPBACK, **options):
        """`on` is a host of a `netns.Lan`. Anywhere else a player listens on loopback alone."""
        words = [*PROGRAM, *words, "--ui", "json", "--name", name, "--home", self.home(name)]
        return self.start(on.command(words) if on else [*words, *listen], **options)

    def start(self, words, **options):
        self._players.append(Player(words, **options))
        return self._players[-1]

    def report(self, *words, on=None, home=None):
        words = [
            *PROGRAM,
            *map(str, words),
            "--json",
            "--home",
            str(self.home(home) if home else self.folder / "reports"),
        ]
        done = subprocess.run(on.command(words) if on else words, capture_output=True, timeout=PATIENCE)
        assert (done.returncode, done.stderr) == (0, b"")
        return json.loads(done.stdout)
