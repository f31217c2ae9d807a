import shlex
import signal
import sys
import threading

import pytest

from p2p_selbu.cli import program
from p2p_selbu.session import start
from p2p_selbu.ui import plain
from p2p_selbu.ui.jsonl import screen as json_lines


@pytest.fixture
def selbu(capsys, monkeypatch, tmp_path):
    """Runs the program in this process, and gives its status, standard output and standard error."""
    monkeypatch.setenv("SELBU_HOME", str(tmp_path))
    monkeypatch.setenv("LC_ALL", "C")
    monkeypatch.delenv("SELBU_PASSWORD", raising=False)
    # The program takes over these, and pytest needs them back.
    monkeypatch.setattr(signal, "signal", lambda number, handler: None)
    monkeypatch.setattr(sys, "unraisablehook", sys.unraisablehook)
    monkeypatch.setattr(threading, "excepthook", threading.excepthook)

    def selbu(line, *more):
        status = program.run([*shlex.split(line), *map(str, more)])
        return (status, *capsys.readouterr())

    return selbu


@pytest.fixture
def seated(selbu, monkeypatch):
    """Gives the screen's name, then the arguments that the session was made from."""
    calls = []
    for name in "host", "play", "join", "resume":
        monkeypatch.setattr(start, name, lambda *given, **more: (*given, *more.values()))
    monkeypatch.setattr(plain, "run", lambda session, *_, **__: calls.append(("plain", *session)))
    monkeypatch.setattr(json_lines, "run", lambda session, texts: calls.append(("json", *session)))

    def seated(line):
        assert selbu(line) == (0, "", "")
        return calls.pop()

    return seated
