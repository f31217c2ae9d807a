"""A release beside rules, games and files that are newer than it is."""

import json

from tests.processes.party import LOOPBACK
from tests.releases.builds import TODAY
from tests.releases.compare import check_one_game

BOT = ("--bot", "easy")


def check_told_both_versions(release, party, address, *words):
    done = release.run("join", address, *words, "--ui", "json", *LOOPBACK, home=party.home("Nils"))
    assert done.returncode == 1 and done.stderr.count("\n") == 1
    assert "version 2" in done.stderr and "version 1" in done.stderr


def test_the_lobby_names_the_release_and_refuses_a_rule_that_it_lacks(release, party):
    kari = TODAY.seat(party, "Kari", "host", "--max-cards", 1, *BOT)
    per = TODAY.seat(party, "Per", "join", kari.address, *BOT)
    per.next("lobby", protocol=2)
    ola = release.seat(party, "Ola", "join", kari.address, *BOT)
    for player in kari, per:
        player.next("lobby", protocol=1, players=["Kari", "Per", "Ola"])
    kari.send(rules={"bidding": "in-turn"})
    assert "Ola" in kari.next("error")["message"]
    kari.send(start=True)
    check_one_game(ola.finish(), kari.finish())
    assert per.saw("start")["protocol"] == 1


def test_the_release_is_told_both_versions_where_the_rules_or_the_game_are_new(release, party):
    check_told_both_versions(release, party, TODAY.seat(party, "Liv", "host", "--forehead").address)
    kari = TODAY.seat(party, "Kari", "host", "--players", 2)
    ola = TODAY.seat(party, "Ola", "join", kari.address)
    assert ola.saw("start")["protocol"] == 2
    for player in kari, ola:
        check_told_both_versions(release, party, player.address, "--watch")


def test_the_release_resumes_its_own_game_and_lists_its_history_among_new_files(release, party):
    home, rules = party.home("Kari"), ("--bots", 1, "--max-cards", 1)
    release.seat(party, "Kari", "play", *rules, *BOT).finish()
    paused = release.seat(party, "Kari", "play", *rules)
    table = paused.saw("start")["table"]
    paused.next("ask")
    paused.close()
    finished = TODAY.seat(party, "Kari", "play", *rules, "--forehead", *BOT)
    finished.finish()
    unfinished = TODAY.seat(party, "Kari", "play", *rules, "--bidding", "in-turn")
    unfinished.next("ask")
    unfinished.close()

    again = release.seat(party, "Kari", "resume", *BOT)
    again.finish()
    assert again.saw("start")["table"] == table
    listed = release.run("history", "--json", home=home)  # it warns of the record that it skips
    assert (listed.returncode, listed.stderr.count("\n")) == (0, 1)
    history = json.loads(listed.stdout)
    assert (len(history["games"]), len(history["skipped"])) == (2, 1)
    done = release.run("verify", finished.saw("end")["record"], home=home)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and "version" in done.stderr

    last = TODAY.seat(party, "Kari", "resume", *BOT)
    last.finish()
    assert last.saw("start")["table"] == unfinished.saw("start")["table"]
    assert len(TODAY.report("history", "--json", home=home)[0]["games"]) == 4


def test_a_guest_who_leaves_frees_the_place_in_the_releases_lobby(release, party):
    kari = release.seat(party, "Kari", "host")
    ola = TODAY.seat(party, "Ola", "join", kari.address)
    kari.next("lobby", players=["Kari", "Ola"])
    ola.send(leave=True)
    ola.finish()
    kari.next("lobby", players=["Kari"])
