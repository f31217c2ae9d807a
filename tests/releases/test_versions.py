"""A release beside rules, games and files that are newer than it is, or that a newer build has written."""

import json
import shutil

from tests.processes.party import LOOPBACK
from tests.releases.builds import TODAY
from tests.releases.compare import check_kept, check_one_game

BOT = ("--bot", "easy")


def check_told_both_versions(release, party, address, *words):
    done = release.run("join", address, *words, "--ui", "json", *LOOPBACK, home=party.home("Nils"))
    assert done.returncode == 1 and done.stderr.count("\n") == 1
    assert f"version {TODAY.protocol}" in done.stderr and f"version {release.protocol}" in done.stderr
    assert "Install the same release" in done.stderr


def test_the_lobby_names_release_1_and_refuses_a_rule_that_it_lacks(release_1, party):
    kari = TODAY.seat(party, "Kari", "host", "--max-cards", 1, *BOT)
    per = TODAY.seat(party, "Per", "join", kari.address, *BOT)
    per.next("lobby", protocol=3)
    ola = release_1.seat(party, "Ola", "join", kari.address, *BOT)
    for player in kari, per:
        player.next("lobby", protocol=1, players=["Kari", "Per", "Ola"])
    kari.send(rules={"bidding": "in-turn"})
    assert "Ola" in kari.next("error")["message"]
    kari.send(start=True)
    check_one_game(ola.finish(), kari.finish())
    assert per.saw("start")["protocol"] == 1


def test_a_release_is_told_both_versions_where_the_rules_or_the_game_are_new(release, party):
    for rule in ("--forehead",) if release.protocol == 1 else ("--stake=1", "--vri-points=off"):
        check_told_both_versions(release, party, TODAY.seat(party, "Liv", "host", rule).address)
    kari = TODAY.seat(party, "Kari", "host", "--players", 2)
    ola = TODAY.seat(party, "Ola", "join", kari.address)
    assert ola.saw("start")["protocol"] == 3
    for player in kari, ola:
        check_told_both_versions(release, party, player.address, "--watch")
    check_told_both_versions(release, party, kari.address, *["--late"] * (release.protocol > 1))


def test_release_1_resumes_its_own_game_and_lists_its_history_among_new_files(release_1, party):
    home, rules = party.home("Kari"), ("--bots", 1, "--max-cards", 1)
    release_1.seat(party, "Kari", "play", *rules, *BOT).finish()
    paused = release_1.seat(party, "Kari", "play", *rules)
    table = paused.saw("start")["table"]
    paused.next("ask")
    paused.close()
    finished = TODAY.seat(party, "Kari", "play", *rules, "--forehead", *BOT)
    finished.finish()
    unfinished = TODAY.seat(party, "Kari", "play", *rules, "--bidding", "in-turn")
    unfinished.next("ask")
    unfinished.close()

    again = release_1.seat(party, "Kari", "resume", *BOT)
    again.finish()
    assert again.saw("start")["table"] == table
    listed = release_1.run("history", "--json", home=home)  # it warns of the record that it skips
    assert (listed.returncode, listed.stderr.count("\n")) == (0, 1)
    history = json.loads(listed.stdout)
    assert (len(history["games"]), len(history["skipped"])) == (2, 1)
    done = release_1.run("verify", finished.saw("end")["record"], home=home)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and "version" in done.stderr

    last = TODAY.seat(party, "Kari", "resume", *BOT)
    last.finish()
    assert last.saw("start")["table"] == unfinished.saw("start")["table"]
    assert len(TODAY.report("history", "--json", home=home)[0]["games"]) == 4


def test_the_lobby_names_release_2_refuses_a_stake_and_plays_the_rules_that_release_1_lacks(release_2, party):
    kari = TODAY.seat(party, "Kari", "host", "--max-cards", 2, "--forehead", *BOT)
    ola = release_2.seat(party, "Ola", "join", kari.address, *BOT)
    kari.next("lobby", protocol=2, players=["Kari", "Ola"], old_release=[], release_2=["Ola"])
    kari.send(rules={"stake": 1})
    assert "Ola" in kari.next("error")["message"]
    kari.send(rules={"bidding": "hook"})
    while ola.next("lobby")["rules"]["bidding"] != "hook":
        pass
    kari.send(start=True)
    ends = [player.finish()[-1] for player in (ola, kari)]
    assert ends[0]["complete"] and ends[0]["hash"] == ends[1]["hash"]


def test_release_2_opens_a_data_folder_that_todays_build_has_used_and_skips_what_is_newer(release_2, party):
    """Its games, caches, merged names, presets, last rules and journals."""
    home, rules = party.home("Kari"), ("--bots", 1, "--max-cards", 1)
    paused = release_2.seat(party, "Kari", "play", *rules)
    paused.next("ask")
    paused.close()
    for build, more in (release_2, ()), (TODAY, ("--stake", "0,50")):
        kari = TODAY.seat(party, "Kari", "host", "--players", 2, "--max-cards", 1, *more, *BOT)
        build.seat(party, "Ola", "join", kari.address, *BOT).finish()
        kari.finish()
    for name in "cheat", "v2-disputed", "v2-evening", "v2-redeal":
        shutil.copy(TODAY.source / "protocol" / "vectors" / f"{name}.selbu", home / "records")
    release_2.seat(party, "Karin", "play", *rules, *BOT).finish()
    shutil.copytree(party.home("Karin") / "records", home / "records", dirs_exist_ok=True)
    TODAY.output("history", "--merge", "Karin", "Kari", home=home)
    status, said = TODAY.seat(
        party, "Kari", "play", *rules, "--forehead", "--save-preset", "ours", *BOT
    ).exit()
    assert status == 0 and "ours" in said
    newer = TODAY.seat(party, "Kari", "play", *rules)
    newer.next("ask")
    newer.close()
    [before] = TODAY.report("history", "--json", home=home)

    saved = [build.report("presets", "--json", home=home)[0]["presets"][-1] for build in (release_2, TODAY)]
    check_kept(*saved)
    assert saved[0]["name"] == "ours"
    assert release_2.run("settle", "--json", home=home).returncode == 0
    assert release_2.seat(party, "Kari", "host", "--again").saw("lobby")["rules"]["forehead"]
    again = release_2.seat(party, "Kari", "resume", *BOT)
    again.finish()
    assert again.saw("start")["table"] == paused.saw("start")["table"]
    old = json.loads(release_2.run("history", "--json", home=home).stdout)
    assert (len(old["games"]), len(old["skipped"])) == (7, 2)

    [after] = TODAY.report("history", "--json", home=home)
    assert (len(after["games"]), after["skipped"]) == (9, [])
    assert all(game in after["games"] for game in before["games"])
    assert [game["rules"]["stake"] for game in after["games"]].count(0.5) == 1
    last = TODAY.seat(party, "Kari", "resume", *BOT)
    last.finish()
    assert last.saw("start")["table"] == newer.saw("start")["table"]


def test_we_name_a_host_who_has_release_2_and_come_late_to_its_game(release_2, party):
    kari = release_2.seat(party, "Kari", "host", "--players", 2, "--max-cards", 2)
    ola = TODAY.seat(party, "Ola", "join", kari.address)
    ola.saw("lobby", protocol=2, old_release=[], release_2=["Kari"])
    ola.next("ask")
    per = TODAY.seat(party, "Per", "join", kari.address, "--late", *BOT)
    for player in kari, ola:
        player.saw("knock", name="Per")
        player.send(admit="Per")
    for player in kari, ola:
        player.play_on()
    check_one_game(kari.finish(), per.finish())


def test_a_guest_who_leaves_frees_the_place_in_the_releases_lobby(release, party):
    kari = release.seat(party, "Kari", "host")
    ola = TODAY.seat(party, "Ola", "join", kari.address)
    kari.next("lobby", players=["Kari", "Ola"])
    ola.send(leave=True)
    ola.finish()
    kari.next("lobby", players=["Kari"])
