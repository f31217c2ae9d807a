"""Short games in real processes, through standard input and output."""

import json
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cli import program

DOCS = Path(__file__).parents[2] / "docs"
SHORT = ("play", "--bots", "1", "--bot-level", "easy", "--max-cards", "1", "--name", "Bjørn")
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and descriptors")


def events_of(output):
    return [json.loads(line) for line in output.decode("utf-8").splitlines()]


def read_until(process, name):
    return next(event for line in process.stdout if (event := json.loads(line))["event"] == name)


def test_the_example_bot_plays_a_game_and_is_never_refused(tmp_path):
    rules = ("--bot-level", "easy", "--max-cards", "3", "--opp-ned", "--trump", "setesdal")
    done = subprocess.run(
        [sys.executable, DOCS / "example_bot.py", "play", *rules],
        capture_output=True,
        env=program.environment(tmp_path),
        timeout=120,
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert re.fullmatch(rb"Seat [0-3] of the totals \[\d+, \d+, \d+, \d+\]\s+", done.stdout)


def test_a_bot_needs_no_input_and_verify_repeats_its_end(tmp_path, selbu):
    done = program.run(tmp_path, *SHORT, "--ui", "json", "--bot", "easy", PYTHONIOENCODING="ascii")
    events = events_of(done.stdout)
    assert (done.returncode, done.stderr, events[-1]["event"]) == (0, b"", "end")
    assert "ask" not in {event["event"] for event in events}
    assert "Bjørn" in next(event for event in events if event["event"] == "start")["players"]
    verified = json.loads(selbu("verify --json", events[-1]["record"])[1])
    fields = "totals", "winners", "differences", "margin", "complete", "hash", "record"
    assert [verified[field] for field in fields] == [events[-1][field] for field in fields]


def test_a_person_whose_input_ends_exits_1_at_the_next_ask_and_can_resume_and_leave(tmp_path):
    first = program.run(tmp_path, *SHORT, "--ui", "json")
    assert (first.returncode, first.stderr.count(b"\n")) == (1, 1)
    [deal] = [event for event in events_of(first.stdout) if event["event"] == "deal"]
    with program.start(tmp_path, "resume", "--ui", "json", "--listen", "127.0.0.1:0") as again:
        assert json.loads(again.stdout.readline())["event"] == "listening"
        assert read_until(again, "deal") == deal
        assert read_until(again, "ask")["legal"] == [0, 1]
        again.stdin.write(b'{"leave": true}\n')
        again.stdin.flush()
        # Standard input stays open, so the thread that reads it is still waiting as the program exits.
        assert (again.wait(60), again.stderr.read()) == (0, b"")


def test_plain_lines_can_be_piped_ahead(tmp_path):
    # A suit alone names the one card in the hand. Each line of the wrong kind is refused and asked again.
    one_round = "sju\r\nnull\r\nkløver\r\nruter\r\nhjerter\r\nspar\r\n"
    done = program.run(tmp_path, *SHORT, typed=(one_round * 2).encode("cp1252"))
    shown = done.stdout.decode()
    assert (done.returncode, done.stderr) == (0, b"")
    assert shown.count("You cannot bid 7") == shown.count("Your bid of 0 is locked in.") == 2
    assert shown.count("You play the ") + shown.count("You lead the ") == 2
    assert "The margin is" in shown


@posix_only
@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_stops_the_game_quietly(tmp_path, stop, status):
    with program.start(tmp_path, *SHORT, "--ui", "json") as process:
        read_until(process, "ask")
        process.send_signal(stop)
        assert (process.wait(60), process.stderr.read()) == (status, b"")


@posix_only
def test_a_bot_plays_with_every_stream_closed(tmp_path):
    closing = ["sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh", *program.PROGRAM, *SHORT, "--bot", "easy"]
    assert subprocess.run(closing, env=program.environment(tmp_path), timeout=120).returncode == 0
    assert len(list(tmp_path.glob("records/*.selbu"))) == 1
