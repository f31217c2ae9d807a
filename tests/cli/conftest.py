import shlex
import signal
import sys
import threading
from dataclasses import replace
from types import SimpleNamespace

import pytest

from p2p_selbu.cli import program
from p2p_selbu.session import start
from p2p_selbu.store.history import games as history
from p2p_selbu.store.records import Record
from p2p_selbu.ui.jsonl import screen as json_lines
from p2p_selbu.ui.plain import screen as plain
from tests.game.scripted import Story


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

    def session(settings, *given, **more):
        return SimpleNamespace(settings=settings, made_from=(settings, *given, *more.values()))

    for name in "host", "play", "join", "resume":
        monkeypatch.setattr(start, name, session)
    monkeypatch.setattr(
        plain, "run", lambda visit, *_, **__: calls.append(("plain", *visit.session.made_from))
    )
    monkeypatch.setattr(
        json_lines, "run", lambda visit, texts: calls.append(("json", *visit.session.made_from))
    )

    def seated(line, said=""):
        assert selbu(line) == (0, "", said)
        return calls.pop()

    return seated


@pytest.fixture
def played(tmp_path):
    """Adds a game with these totals by name. Those whose names end in "bot" are the first seat's bots."""
    (tmp_path / "records").mkdir()

    def played(started=None, /, **totals):
        number = len(list(tmp_path.glob("records/*")))
        story = Story(tuple(totals), max_cards=1)
        story.skip_to(3, tuple(totals.values()))
        story.finish()
        start = replace(story.events[0], owners=tuple(0 if name.endswith("bot") else None for name in totals))
        path = tmp_path / "records" / f"{number}.selbu"
        path.write_text(str(number))
        history.remember(
            tmp_path, path, Record(f"t{number}", started or number, f"h{number}", (start, *story.events[1:]))
        )

    return played
