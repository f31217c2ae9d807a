"""The real program on a real terminal: however it ends, the terminal is as it was."""

import os
import select
import signal
import socket
import subprocess
import sys
import time

import pytest

termios = pytest.importorskip("termios")

PATIENCE = 60


class Terminal:
    def __init__(self, home, *arguments):
        self.master, self.slave = os.openpty()
        termios.tcsetwinsize(self.slave, (24, 80))
        self.modes = termios.tcgetattr(self.slave)
        self.output = b""
        self.process = subprocess.Popen(
            [sys.executable, "-m", "p2p_selbu", *arguments, "--home", home, "--lang", "en"],
            stdin=self.slave,
            stdout=self.slave,
            stderr=self.slave,
            env={**os.environ, "TERM": "xterm-256color", "COLUMNS": "80", "LINES": "24"},
            start_new_session=True,
        )

    def read_until(self, holds):
        deadline = time.monotonic() + PATIENCE
        while True:
            done = holds()
            while select.select([self.master], [], [], 0.05)[0]:
                self.output += os.read(self.master, 1 << 16)
            if done:
                return
            assert time.monotonic() < deadline, self.output[-2000:]

    def see(self, text):
        self.read_until(lambda: text.encode() in self.output)

    def last_words(self):
        """What is printed once the program has ended and given the terminal back."""
        self.read_until(lambda: self.process.poll() is not None)
        assert termios.tcgetattr(self.slave) == self.modes
        for on, off in (
            (b"[?1049h", b"[?1049l"),
            (b"[?25l", b"[?25h"),
            (b"[?1003h", b"[?1003l"),
            (b"[22;0t", b"[23;0t"),
        ):
            assert self.output.rindex(on) < self.output.rindex(off)
        assert b"Traceback" not in self.output
        return self.output.rpartition(b"[?1049l")[2].decode()


@pytest.fixture
def terminal(tmp_path):
    opened = []

    def start(*arguments):
        opened.append(Terminal(tmp_path, *arguments))
        return opened[-1]

    yield start
    for each in opened:
        each.process.kill()
        each.process.wait()
        os.close(each.slave)
        if each.master is not None:
            os.close(each.master)


def test_a_stray_byte_ends_nothing_but_ctrl_c_restores_the_terminal_and_the_seat_can_be_resumed(terminal):
    first = terminal("play")
    first.see("How many tricks")
    os.write(first.master, "ø".encode("latin-1"))
    first.read_until(lambda: os.write(first.master, b"0") and b"Enter bids 0" in first.output)
    os.write(first.master, b"\x03")
    assert "selbu-p2p resume" in first.last_words()
    assert first.process.returncode == 130

    second = terminal("resume", "--listen", "127.0.0.1:0")
    second.see("How many tricks")
    second.process.send_signal(signal.SIGTERM)
    assert "selbu-p2p resume" in second.last_words()
    assert second.process.returncode == 128 + signal.SIGTERM


def test_a_failure_is_told_on_the_restored_terminal(terminal):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        failing = terminal("join", address, "--listen", "127.0.0.1:0")
        assert address in failing.last_words()
    assert failing.process.returncode == 1


def test_the_program_ends_when_its_window_is_closed(terminal):
    closed = terminal("play")
    closed.see("How many tricks")
    os.close(closed.master)
    closed.master = None
    for number in (signal.SIGHUP, signal.SIGCONT):  # as the system sends them
        closed.process.send_signal(number)
    assert closed.process.wait(PATIENCE) == 128 + signal.SIGHUP
