import json
import os
import sys

import pytest

from p2p_selbu.client.interface import Paused
from p2p_selbu.client.notices import FoundTable
from p2p_selbu.errors import Problem
from p2p_selbu.game.events import Out
from p2p_selbu.net.discovery import lan as discovery
from p2p_selbu.store import records
from p2p_selbu.store.history import games as history
from p2p_selbu.ui.reports import rulebook
from tests.cli import program
from tests.game.changing import party
from tests.game.playing import play_game
from tests.protocol.playing import record_bytes


@pytest.fixture(scope="module")
def record(tmp_path_factory):
    path = tmp_path_factory.mktemp("home") / "records" / "game.selbu"
    path.parent.mkdir()
    path.write_bytes(record_bytes(3))
    return path


def test_verify_says_that_a_record_is_sound_and_gives_the_same_end_as_json(selbu, record):
    status, out, error = selbu("verify", record)
    assert (status, error) == (0, "")
    assert out.startswith("The game file is sound: every signature, proof and rule holds in 2 rounds")
    end = json.loads(selbu("verify --json", record)[1])
    assert (end["event"], end["complete"], end["record"]) == ("end", True, str(record))
    assert end["margin"] == sum(max(end["totals"]) - total for total in end["totals"])
    assert f"Hash: {end['hash']}" in out


def test_verify_says_who_went_out_and_why(selbu, monkeypatch):
    game = play_game(max_cards=2, outs={2: [Out(1, "cheated", "revoke")], 3: [Out(2, "voted")]})
    monkeypatch.setattr(records, "read", lambda path, progress: records.Record("ab", 0, "ff", game))
    status, out, _ = selbu("verify game.selbu")
    assert status == 0
    assert "Cheating: Ola" in out
    assert "voted to go on without Bjørn" in out
    assert json.loads(selbu("verify game.selbu --json")[1])["out"] == [
        {"seat": 1, "why": "cheated", "offence": "revoke"},
        {"seat": 2, "why": "voted"},
    ]


def test_verify_says_who_held_which_seat_when(selbu, monkeypatch):
    monkeypatch.setattr(records, "read", lambda path, progress: records.Record("ab", 0, "ff", party()))
    assert selbu("verify game.selbu")[1].splitlines()[2:15] == [
        "Who held which seat:",
        "  Seat 0  rounds 1-2  Kari",
        "          rounds 3-6  Liv, who was given the seat",
        "  Seat 1  rounds 1-6  Ola",
        "  Seat 2  rounds 1-3  Bjørn",
        "          rounds 4-5  a stand-in for Bjørn after a vote, run by Ola",
        "          round 6     Bjørn, who came back",
        "  Seat 3  rounds 1-2  Åse, a bot run by Kari",
        "          rounds 3-4  the same bot, run by Ola",
        "  Seat 4  rounds 2-3  Per, who came late",
        "Per has left the game.",
        "The table voted to go on without Åse.",
        "Round 5: Ola ran the bot Åse, and so scores a miss in the round that is dealt again.",
    ]
    end = json.loads(selbu("verify game.selbu --json")[1])
    assert end["holders"][4] == {
        "seat": 2,
        "name": "Bjørn",
        "how": "stand-in",
        "run_by": "Ola",
        "rounds": [4, 5],
    }
    assert (end["holders"][0]["how"], end["charged"]) == ("start", [{"round": 5, "seat": 1, "bot": 3}])


def test_a_game_whose_roster_changed_is_one_in_the_history_and_in_the_settlement(selbu, tmp_path):
    (path := tmp_path / "party.selbu").write_text("party")
    history.remember(tmp_path, path, records.Record("ab", 0, "ff", party()))
    listing = " ".join(selbu("history")[1].split())
    assert "Bjørn 54 (won), Liv 31 (after Kari), Ola 31," in listing
    assert "Per 10 (left, from round 2)" in listing and "ALL-TIME" not in listing
    assert [game["roster_changed"] for game in json.loads(selbu("history --json")[1])["games"]] == [True]
    balances = json.loads(selbu("settle --json")[1])["balances"]
    assert balances == {"Bjørn": 67, "Per": -21, "Liv": -23, "Ola": -23}


def test_verify_shows_its_progress_on_a_terminal(selbu, record, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "\rChecking the game file: " in selbu("verify", record)[2]


@pytest.mark.parametrize("command", ["verify", "verify --json", "replay"])
@pytest.mark.parametrize("name", ["missing.selbu", "short.selbu", "."])
def test_what_is_no_record_exits_1_with_one_line(selbu, record, tmp_path, command, name):
    (tmp_path / "short.selbu").write_bytes(record.read_bytes()[:500])
    status, out, error = selbu(command, tmp_path / name)
    assert (status, out, error.count("\n")) == (1, "", 1)
    assert "fault in the program" not in error


def test_replay_as_json_shows_every_hand(selbu, record):
    events = [json.loads(line) for line in selbu("replay --ui json", record)[1].splitlines()]
    played = sorted((event["seat"], event["card"]) for event in events if event["event"] == "play")
    hands = [event["hands"] for event in events if event["event"] == "deal"]
    assert sorted((seat, card) for deal in hands for seat in range(3) for card in deal[seat]) == played
    assert (events[0]["event"], len(played), events[-1]["event"]) == ("start", 6, "end")


def test_replay_is_plain_off_a_terminal(selbu, record):
    status, out, _ = selbu("replay", record)
    assert status == 0
    assert "The margin is" in out


def test_history_reads_the_home_that_is_given(selbu, record):
    [game] = json.loads(selbu("history --json --home", record.parent.parent)[1])["games"]
    assert sorted(game["players"]) == ["Bjørn", "Kari", "Ola"]
    assert json.loads(selbu("history --json")[1])["games"] == []


def test_rules_explains_a_word_of_several_parts(selbu):
    assert selbu("rules Flat out")[1].startswith("flat-out\n")
    assert selbu("rules jokers")[0] == 1


def test_tables_gives_the_command_to_join_or_says_to_ask(selbu, monkeypatch):
    found = [FoundTable("Åse", ("127.0.0.1:7580",), 1, False, True)]

    async def find_tables(*, until_first):
        return tuple(found)

    monkeypatch.setattr(discovery, "find_tables", find_tables)
    assert selbu("tables") == (0, "Åse's table (1 player, password): selbu-p2p join 127.0.0.1:7580\n", "")
    assert json.loads(selbu("tables --json")[1])["tables"][0]["addresses"] == ["127.0.0.1:7580"]
    found.clear()
    assert "ask the host for the address" in selbu("tables")[1]


@pytest.mark.parametrize(
    ("error", "status", "cause"),
    [
        (
            ExceptionGroup("", [ValueError(), ExceptionGroup("", [Problem("plain.over")])]),
            1,
            "The game is over.",
        ),
        (BaseExceptionGroup("", [Problem("plain.over"), KeyboardInterrupt()]), 130, ""),
        (Paused(), 0, ""),
        (ZeroDivisionError("two\nlines"), 1, "ZeroDivisionError: two lines (at test_reports.py:"),
        (OSError(28, "No space left on device", "journal"), 1, "journal: No space left on device"),
        (Problem("no.such.text"), 1, "no.such.text"),
    ],
)
@pytest.mark.skipif(sys.flags.dev_mode, reason="Python's development mode shows the traceback")
def test_no_failure_gives_a_traceback(selbu, monkeypatch, error, status, cause):
    def fail(texts):
        raise error

    monkeypatch.setattr(rulebook, "page", fail)
    got, _, said = selbu("rules")
    assert (got, said.count("\n")) == (status, bool(cause))
    assert cause in said


@pytest.mark.parametrize(("encoding", "word"), [("ascii", b"sjobaep"), ("cp1252", b"sj\xf8b\xe6p")])
def test_a_narrow_console_gets_what_it_can_show(tmp_path, encoding, word):
    done = program.run(tmp_path, "rules", "ordliste", "--lang", "nb", PYTHONIOENCODING=encoding)
    assert (done.returncode, done.stderr) == (0, b"")
    assert word in done.stdout


def test_json_is_utf8_on_a_narrow_console(tmp_path, record):
    done = program.run(tmp_path, "verify", "--json", record, PYTHONIOENCODING="cp1252")
    assert "Bjørn" in json.loads(done.stdout.decode("utf-8"))["players"]


def test_a_reader_that_has_seen_enough_is_no_failure(tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as pipe:
        done = program.run(tmp_path, "rules", stdout=pipe)
    assert (done.returncode, done.stderr) == (0, b"")
