"""Phones at a real program, driven by its command line and JSON lines."""

import subprocess
import sys

import pytest

from tests.phones.phone import Phone, check_serves, until
from tests.processes.party import LOOPBACK, PROGRAM, Party
from tests.processes.story import check_same_game, named


@pytest.fixture
def party(tmp_path):
    with Party(tmp_path) as party:
        yield party


def test_without_phones_nothing_for_them_is_loaded(tmp_path):
    words = [
        sys.executable,
        "-X",
        "importtime",
        *PROGRAM[1:],
        "host",
        "--ui",
        "json",
        *LOOPBACK,
        "--home",
        tmp_path,
    ]
    done = subprocess.run(words, input='{"leave": true}\n', capture_output=True, text=True, timeout=60)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert '"lobby"' in done.stdout and "trio" in loaded
    assert loaded.isdisjoint({"starlette", "hypercorn", "segno", "p2p_selbu.ui.web.screen"})


@pytest.mark.slow
def test_the_checkout_serves_the_page():
    check_serves(PROGRAM)


@pytest.mark.slow
def test_a_killed_laptop_resumes_with_its_phones_and_exits_once_they_have_the_result(party):
    kari = party.seat("Kari", "host", "--players", 4, "--max-cards", 2, "--rounds", "down-up")
    per = party.seat("Per", "join", kari.address, "--phones")
    url = per.saw("phones", seats=[])["url"]
    ola, gro = Phone(url, "Ola"), Phone(url, "Gro")
    start, bid = kari.saw("start"), int(ola.move())
    assert dict(zip(start["players"], start["via"], strict=True)) == {
        "Kari": None,
        "Per": None,
        "Ola": "Per",
        "Gro": "Per",
    }
    kari.saw("committed", seat=start["players"].index("Ola"))
    hands = ola.hand, until(lambda: gro.hand)
    seats = named(per.events, "phones")[-1]["seats"]
    assert [(each["name"], each["connected"]) for each in seats] == [("Ola", True), ("Gro", True)]

    per.process.kill()
    per.process.wait()
    ola.view = gro.view = {}
    per = party.seat("Per", "resume")
    assert per.saw("phones")["url"] == url
    until(lambda: (ola.hand, gro.hand) == hands, (ola, gro))
    per.send(phones="auto")
    assert "name" in per.next("error")["message"]
    for name in "Ola", "Gro":
        per.send(phones="auto", name=name)
    kari.play_on()
    per.play_on()
    assert kari.saw("bids")["bids"][start["players"].index("Ola")] == bid
    check_same_game(kari.finish(), per.finish())
    for phone in ola, gro:
        phone.lock()
        assert phone.sheet == "end"
