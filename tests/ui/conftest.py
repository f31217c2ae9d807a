import os
import sys
from contextlib import ExitStack

import pytest

from p2p_selbu.client.visit import Visit
from p2p_selbu.ui.jsonl import screen as json_lines
from p2p_selbu.ui.options.presets import Presets
from p2p_selbu.ui.texts import Texts
from tests.ui.scripted import Scripted, Stage


@pytest.fixture
def perform(monkeypatch, tmp_path):
    """Runs a screen on scripts, one for each session, and gives the stage."""
    monkeypatch.setenv("TERM", "xterm")
    with ExitStack() as files:

        def perform(screen, *scripts, terminal=False, language="en", encoding="utf-8", **options):
            if terminal:
                ours, theirs = os.openpty()
                stdout = open(os.dup(theirs), "w", encoding=encoding)  # noqa: SIM115
            else:
                theirs, ours = os.pipe()
                stdout = (tmp_path / "shown").open("w", encoding=encoding)
            monkeypatch.setattr(sys, "stdout", files.enter_context(stdout))
            monkeypatch.setattr(sys, "stdin", files.enter_context(open(theirs, encoding=encoding)))
            keyboard = files.enter_context(open(ours, "wb", buffering=0))
            perform.stage = stage = Stage(keyboard, ours if terminal else tmp_path / "shown")
            of_visit = {name: options.pop(name) for name in ("preferences", "remember") if name in options}
            presets = () if screen is json_lines else (Presets(None),)
            screen.run(Visit(Scripted(stage, *scripts), **of_visit), Texts(language), *presets, **options)
            return stage

        yield perform


@pytest.fixture(params=["on", "off"])
def with_and_without_editing(request, monkeypatch):
    monkeypatch.setenv("SELBU_EDITING", request.param)
