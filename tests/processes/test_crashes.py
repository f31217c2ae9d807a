"""Signals and disks that fail, which only a real process can meet. `scripts/chaos.py` does much more."""

import os
import shutil
import signal
import subprocess
import sys
import time

import pytest

from tests.processes.party import LOOPBACK, PATIENCE, PROGRAM
from tests.processes.story import check_same_game, check_same_seat, named

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")]
BOT = ("--bot", "easy")


def two_people(party, **options):
    kari = party.seat("Kari", "host", "--players", 2, "--max-cards", 1)
    ola = party.seat("Ola", "join", kari.address, **options)
    return kari, ola


def test_kill_and_ctrl_c_cost_neither_host_nor_guest_a_hand_or_a_bid(party):
    party.shared = True
    kari, ola = two_people(party)
    ola.next("ask")
    ola.send(bid=1)
    kari.saw("committed", seat=ola.seat)
    assert ola.stop(signal.SIGKILL) == (-signal.SIGKILL, "")
    kari.send(bid=0)  # Kari reveals, and Ola is gone between commit and reveal
    kari.saw("committed", seat=kari.seat)
    assert kari.stop(signal.SIGINT) == (130, "")
    again = [party.seat("Kari", "resume", *BOT), party.seat("Ola", "join", kari.address, *BOT)]
    check_same_game(*(player.finish() for player in again))
    for before, after in zip((kari, ola), again, strict=True):
        check_same_seat(before.events, after.events)
        assert after.events[0] == before.events[0]
    bids = again[0].saw("bids")["bids"]
    assert (bids[kari.seat], bids[ola.seat]) == (0, 1)
    assert len(list(party.home("Kari").glob("records/*.selbu"))) == 1


def test_a_laptop_that_sleeps_is_waited_for_and_wakes_into_the_same_ask(party):
    kari, ola = two_people(party)
    ola.next("ask")
    ola.process.send_signal(signal.SIGSTOP)
    kari.play_on()
    kari.next("waiting", seats=[ola.seat])
    ola.process.send_signal(signal.SIGCONT)
    kari.next("waiting", seats=[])
    ola.send(bid=1)
    ola.play_on()
    check_same_game(kari.finish(), ola.finish())
    assert len(named(ola.events, "start")) == 1
    assert ola.saw("bids")["bids"][ola.seat] == 1


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_a_bid_that_the_disk_has_no_room_for_is_never_sent_and_the_seat_is_kept(party):
    import resource

    # The limit is on every file, and Python would leave its own caches cut short.
    kari, ola = two_people(party, env={"PYTHONDONTWRITEBYTECODE": "1"})
    ola.next("ask")
    [journal] = party.home("Ola").glob("journals*/*.journal")
    resource.prlimit(ola.process.pid, resource.RLIMIT_FSIZE, (journal.stat().st_size + 10,) * 2)
    ola.send(bid=1)
    assert f"Cannot write {journal}" in ola.refusal()
    again = party.seat("Ola", "resume")
    again.next("ask", what="bid")
    assert not named(kari.events, "committed")
    for player in kari, again:
        player.play_on()
    check_same_game(kari.finish(), again.finish())
    check_same_seat(ola.events, again.events)


@pytest.mark.parametrize("command", [("host",), ("join", "127.0.0.1:1", "--watch")])
def test_a_read_only_home_is_refused_before_anything_is_sent(party, tmp_path, command):
    words = [*PROGRAM, *command, *LOOPBACK, "--ui", "json", "--home", tmp_path]
    if os.geteuid() == 0:  # root writes anywhere, except on a read-only mount
        mount = ["unshare", "-m", "sh", "-c", 'mount -t tmpfs -o ro none "$0" && exec "$@"', tmp_path]
        if sys.platform != "linux" or subprocess.run([*mount, "true"], capture_output=True).returncode:
            pytest.skip("cannot mount")
        words = [*mount, *words]
    tmp_path.chmod(0o500)
    player = party.start(words)
    assert f"Cannot write {tmp_path}" in player.refusal()
    assert player.events == []


def test_a_copied_home_takes_the_seat_over_and_the_original_stops_with_all_its_files(party):
    kari = party.seat("Kari", "host", "--players", 2, "--max-cards", 1)
    ola = party.seat("Ola", "join", kari.address)
    for player in kari, ola:
        player.next("ask")
    deadline = time.monotonic() + PATIENCE
    while not any(party.home("Ola").rglob("*.verdicts")) and time.monotonic() < deadline:
        time.sleep(0.05)
    shutil.copytree(party.home("Ola"), party.home("copy"))
    files = sorted(party.home("Ola").rglob("*.*"))
    assert {".journal", ".verdicts"} <= {path.suffix for path in files}
    copy = party.start([*PROGRAM, "resume", "--ui", "json", "--home", party.home("copy"), *LOOPBACK])
    copy.next("ask")
    copy.send(bid=1)
    assert "another copy" in ola.refusal()
    assert all(path.exists() for path in files if path.suffix != ".lock")
    for player in kari, copy:
        player.play_on()
    assert check_same_game(kari.finish(), copy.finish())["complete"]
    assert kari.saw("bids")["bids"][copy.seat] == 1
    assert not list(party.home("copy").rglob("*.verdicts"))
