"""Standard input and output as Windows has them."""

import dataclasses
import subprocess
import time
from pathlib import Path

import pytest

from scripts.wine import ROOT
from tests.processes.party import PATIENCE
from tests.processes.story import check_story

RECORD = ROOT / "protocol" / "vectors" / "game.selbu"
# Wine hands a Linux pipe on as it is. Only one that a Windows program has made behaves as Windows' own do.
INTO_A_CLOSED_PIPE = """
import os, subprocess, sys
reading, writing = os.pipe()
os.close(reading)
sys.exit(subprocess.call([sys.executable, "-m", "p2p_selbu", *sys.argv[1:]], stdout=writing))
"""


def python_with(windows, *words):
    return dataclasses.replace(windows, program=(*windows.program[:-2], *map(str, words)))


def test_a_hint_comes_while_standard_input_is_an_open_pipe(windows, party):
    player = windows.seat(
        party, "Kari", "play", "--bots", 1, "--bot-level", "easy", "--max-cards", 1, "--hints"
    )
    player.next("ask", what="bid")
    player.send(hint=True)
    player.next("hint")
    player.play_on()
    check_story(player.finish())


def test_the_strong_bot_plays_while_standard_input_is_an_open_pipe(windows, party):
    table = "--bots", 1, "--bot-level", "strong", "--max-cards", 1
    check_story(windows.seat(party, "Kari", "play", *table, "--bot", "easy").finish())


def test_every_native_library_loads_while_the_program_waits_for_a_line(windows, party, tmp_path):
    importer = python_with(windows, Path(__file__).with_name("import_late.py"), tmp_path)
    player = importer.seat(party, "Kari", "play", "--bots", 1, "--bot-level", "easy", "--max-cards", 1)
    player.next("ask", what="bid")
    player.send(bid=9)
    player.next("error")  # so the reader has started, and now waits again
    (tmp_path / "go").touch()
    deadline = time.monotonic() + PATIENCE
    while not (tmp_path / "done").exists():
        assert time.monotonic() < deadline, "an import hangs or has failed"
        time.sleep(0.1)
    assert {"numpy", "zeroconf"} <= {
        name.partition(".")[0] for name in (tmp_path / "done").read_text().split()
    }
    player.play_on()
    check_story(player.finish())


@pytest.mark.parametrize(
    "words",
    [("--help",), ("rules",), ("verify", RECORD, "--json"), ("replay", RECORD, "--ui", "plain")],
    ids=lambda words: words[0],
)
def test_a_report_into_a_closed_pipe_ends_quietly_with_status_0(windows, tmp_path, words):
    program = python_with(windows, "-c", INTO_A_CLOSED_PIPE).program
    home = ["env", f"SELBU_HOME={tmp_path}"]
    done = subprocess.run(
        [*home, *program, *words], stdin=subprocess.DEVNULL, capture_output=True, timeout=PATIENCE
    )
    assert (done.returncode, done.stderr) == (0, b"")


def test_piped_output_is_utf_8_as_piped_input_is(windows, tmp_path):
    table = "--bots", 1, "--bot-level", "easy", "--max-cards", 1, "--bot", "easy"
    shown = windows.output("play", "--ui", "plain", "--name", "Bjørn 猫", *table, home=tmp_path)
    assert "Bjørn 猫" in windows.output("history", "--csv", home=tmp_path)
    assert "猫" in shown
    assert "sjøbæp" in windows.output("rules", "sjøbæp", "--lang", "nb", home=tmp_path).lower()
    assert "blåbær-猫.selbu" in windows.run("verify", "blåbær-猫.selbu", home=tmp_path).stderr


@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGBREAK", 149)])
def test_ctrl_c_and_ctrl_break_stop_a_game_quietly_and_keep_the_seat(windows, party, tmp_path, name, status):
    stopped = python_with(windows, Path(__file__).with_name("raise_signal.py"), tmp_path / "go", name)
    player = stopped.seat(party, "Kari", "play", "--bots", 1, "--bot-level", "easy", "--max-cards", 1)
    player.next("ask", what="bid")
    (tmp_path / "go").touch()
    assert player.exit() == (status, "")
    check_story(windows.seat(party, "Kari", "resume", "--bot", "easy").finish())
