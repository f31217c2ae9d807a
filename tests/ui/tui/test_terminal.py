"""The real program on a real terminal: however it ends, the terminal is as it was."""

import os
import re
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
    def __init__(self, home, *arguments, **environment):
        self.master, self.slave = os.openpty()
        termios.tcsetwinsize(self.slave, (24, 80))
        self.modes = termios.tcgetattr(self.slave)
        self.output = b""
        self.process = subprocess.Popen(
            [sys.executable, "-m", "p2p_selbu", *arguments, "--home", home, "--lang", "en"],
            stdin=self.slave,
            stdout=self.slave,
            stderr=self.slave,
            env={**os.environ, "TERM": "xterm-256color", "COLUMNS": "", "LINES": "", **environment},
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

    @property
    def text(self):
        return re.sub(rb"\x1b\[[\d;]*m", b"", self.output)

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

    def start(*arguments, **environment):
        opened.append(Terminal(tmp_path, *arguments, **environment))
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
    first.see("“ø” does nothing")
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


@pytest.mark.parametrize("signals", [(signal.SIGHUP, signal.SIGCONT), ()], ids=["hangup", "no signal"])
def test_the_program_ends_when_its_window_is_closed(terminal, signals):
    closed = terminal("play")
    closed.see("How many tricks")
    for number in signals:
        closed.process.send_signal(number)
    os.close(closed.master)
    closed.master = None
    assert closed.process.wait(PATIENCE) == 128 + signal.SIGHUP


def test_sigterm_ends_the_program_while_its_terminal_takes_no_output(terminal):
    stopped = terminal("play")
    stopped.see("How many tricks")
    termios.tcflow(stopped.slave, termios.TCOOFF)
    os.write(stopped.master, b"?")
    stopped.process.send_signal(signal.SIGTERM)
    assert stopped.process.wait(PATIENCE) == 128 + signal.SIGTERM
    assert termios.tcgetattr(stopped.slave) == stopped.modes


def test_a_latin_1_terminal_gets_the_table_in_ascii_and_all_that_it_types_or_pastes_reaches_the_chat(
    terminal,
):
    old = terminal("play", "--name", "Kari", PYTHONIOENCODING="latin-1")
    old.see("How many tricks")
    assert b"??" not in old.output and b"\xe2\x96" not in old.output and b"+--" in old.output
    os.write(old.master, b"/\x1b[200~pizza at eight\r\nwho pays\x1b[201~\x1b[32;2u\x1b[49:33;2u\x1b[13;2u")
    old.read_until(lambda: b"Kari: pizza at eight who pays ! " in old.text)
    os.write(old.master, b"/one\rtwo\r\nbl\xe5\r")  # a paste that the terminal types
    old.read_until(lambda: b"Kari: bl\xe5 " in old.text)
    termios.tcsetwinsize(old.slave, (40, 120))  # for the panel with all the chat
    old.process.send_signal(signal.SIGWINCH)
    old.read_until(lambda: b"Kari: one " in old.text and b"Kari: two " in old.text)
