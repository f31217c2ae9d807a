"""A release and today's build play at one table."""

import subprocess
from pathlib import Path

import pytest

from tests.releases.builds import TODAY
from tests.releases.compare import check_one_game

BOT = ("--bot", "easy")


def test_the_release_runs_its_own_code_and_todays_build_the_checkouts(release):
    def package_of(build):
        words = [*build.program[:-2], "-c", "import p2p_selbu; print(p2p_selbu.__file__)"]
        return Path(subprocess.check_output(words, text=True).strip()).parent

    assert package_of(release).is_relative_to(release.source.parent)
    assert package_of(TODAY) == TODAY.source / "p2p_selbu"


@pytest.mark.parametrize("password", [(), ("--password", "blåbær")], ids=["open", "password"])
@pytest.mark.parametrize("host_is_old", [False, True], ids=["today-hosts", "release-hosts"])
def test_either_build_plays_and_watches_at_the_others_table(release, party, host_is_old, password):
    hosts, joins = (release, TODAY) if host_is_old else (TODAY, release)
    rules = "--max-cards", 3, "--trump", "setesdal", "--opp-ned", "--missed=-5,-15"
    host = hosts.seat(party, "Kari", "host", "--players", 3, "--bots", 1, *rules, *password, *BOT)
    watcher = joins.seat(party, "Per", "join", host.address, "--watch", *password)
    watcher.saw("lobby")
    guest = joins.seat(party, "Ola", "join", host.address, *password, *BOT)
    for other in guest, watcher:
        old, new = (host, other) if host_is_old else (other, host)
        check_one_game(old.finish(), new.finish())
    assert host.saw("fingerprint")["text"] == guest.saw("fingerprint")["text"]
    for build, player in (hosts, guest), (joins, host):
        [verified] = build.report("verify", player.saw("end")["record"], "--json", home=party.home("Liv"))
        assert verified["hash"] == player.saw("end")["hash"]


def test_both_builds_chat_and_go_on_together_after_a_leave_and_a_vote(release, party):
    new = TODAY.seat(party, "Kari", "host", "--players", 4, "--max-cards", 1)
    old, leaver, lost = (release.seat(party, name, "join", new.address) for name in ("Ola", "Per", "Liv"))
    for player in new, old, leaver, lost:
        player.next("ask")
    for speaker, hearer, name in (new, old, "Kari"), (old, new, "Ola"):
        speaker.send(chat="Hei på deg")
        hearer.saw("chat", name=name, text="Hei på deg")
    leaver.send(leave=True)
    for player in new, old, lost:
        player.next("out", seat=leaver.seat, why="left")
        player.next("ask")
    lost.process.kill()
    for player in new, old:
        player.next("waiting", seats=[lost.seat])
        player.send(drop=lost.seat)
    for player in new, old:
        player.next("out", seat=lost.seat, why="voted")
        player.play_on()
    check_one_game(old.finish(), new.finish())
