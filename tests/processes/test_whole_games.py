"""The JSON lines and the exit statuses of real processes on loopback."""

import subprocess
from pathlib import Path

import pytest

from tests.processes.party import first_legal
from tests.processes.story import check_same_game, named

pytestmark = pytest.mark.slow

BOT = ("--bot", "easy")


def test_five_processes_finish_twenty_rounds_on_one_hash_and_verify_agrees(party):
    host = party.seat("Kari", "host", "--players", 5, *BOT, stdin=subprocess.DEVNULL)
    names = "Ola", "Per", "Åse", "Bjørn"
    guests = [party.seat(name, "join", host.address, *BOT, stdin=subprocess.DEVNULL) for name in names]
    host.saw("score")
    outputs = []
    for player in host, *guests:
        player.saw("score", round=10)  # so that no one wait has to cover the whole game
        outputs.append(player.finish())
    end = check_same_game(*outputs)
    assert [deal["cards"] for deal in named(host.events, "deal")] == [*range(1, 11), *range(10, 0, -1)]
    assert sorted(player.seat for player in (host, *guests)) == [0, 1, 2, 3, 4]
    for name, events in zip(("Kari", *names), outputs, strict=True):
        [start] = named(events, "start")
        assert (events[0]["event"], start["players"][start["seat"]]) == ("listening", name)
        assert not named(events, "ask")
        assert Path(events[-1]["record"]).read_bytes() == Path(end["record"]).read_bytes()
        assert not list(party.home(name).glob("journals*/*"))
    verified = party.report("verify", end["record"])
    fields = "totals", "winners", "differences", "margin", "complete", "hash"
    assert [verified[field] for field in fields] == [end[field] for field in fields]


def test_a_refused_line_is_one_error_and_the_ask_stands(party):
    kari = party.seat("Kari", "host", "--max-cards", 1, "--password", "blåbær")
    assert "password" in party.seat("Per", "join", kari.address).refusal()
    ola = party.seat("Ola", "join", kari.address, env={"SELBU_PASSWORD": "bla\u030abær"})
    kari.saw("lobby", players=["Kari", "Ola"])
    ola.write(b'{"bid": 0}\n{"start": true}\n')
    assert [ola.next("error")["message"] for _ in range(2)] == [
        "The game has not started yet.",
        "Only the host can do that.",
    ]
    kari.send(start=True)
    assert ola.next("ask") == {"event": "ask", "what": "bid", "legal": [0, 1]}
    wrong = b'{"bid": 2}', b'{"card": "HT"}', b"bid 1", b'{"drop": 7}', b'{"start": true}', b"\xff"
    ola.write(b"\n".join([*wrong, b'{"bid": 1}', b'{"bid": 0}', b""]))
    ola.next("error", message="It is not your turn.")
    assert ola.saw("committed")["seat"] == ola.seat
    assert len(named(ola.events, "error")) == 2 + len(wrong) + 1
    assert len(named(ola.events, "ask")) == 1
    kari.play_on()
    assert ola.next("bids")["bids"][ola.seat] == 1
    ola.send(**first_legal(ola.next("ask", what="card")))
    ola.process.stdin.close()
    assert "resume" in ola.refusal()
    assert ola.events[-1] == {"event": "ask", "what": "bid", "legal": [0, 1]}
    again = party.seat("Ola", "resume", *BOT)
    check_same_game(kari.finish(), again.finish())
