import shlex
import signal
import sys
import threading

import pytest

from p2p_selbu.cli import program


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
