"""Nobody comes or goes beside release 1.0, all can beside 2.0, and a program for either plays through it."""

import shutil

import pytest

from tests.processes.party import first_legal
from tests.processes.story import check_same_game, named
from tests.releases.builds import TODAY
from tests.releases.compare import check_kept, check_one_game
from tests.releases.games import game_with_coming_and_going

REQUESTS = {"retire": True}, {"hand_over": True}, {"hand_over": "Per"}, {"admit": "Per"}, {"stand_in": 0}


@pytest.mark.parametrize("host_is_old", [False, True], ids=["today-hosts", "release-hosts"])
def test_every_request_is_refused_with_the_name_of_whoever_has_release_1(release_1, party, host_is_old):
    hosts, joins = (release_1, TODAY) if host_is_old else (TODAY, release_1)
    kari = hosts.seat(party, "Kari", "host", "--players", 3, "--max-cards", 1)
    ola, liv = joins.seat(party, "Ola", "join", kari.address), TODAY.seat(party, "Liv", "join", kari.address)
    old, other = (kari, ola) if host_is_old else (ola, kari)
    why = f"{'Kari' if host_is_old else 'Ola'} came to the table with release 1.0"

    def check_refusals(player):
        player.next("ask")
        for request in REQUESTS:
            player.send(**request)
            assert why in player.next("error")["message"]
        assert why in TODAY.seat(party, "Per", "join", player.address, "--late").refusal()

    check_refusals(other)
    liv.next("ask")
    liv.close()
    check_refusals(liv := TODAY.seat(party, "Liv", "resume"))
    assert why in TODAY.seat(party, "Per", "join", old.address, "--late").refusal()
    assert not list(party.home("Per").glob("journals*/*"))
    for player in kari, ola, liv:
        player.play_on()
    check_one_game(old.finish(), liv.finish())


@pytest.mark.parametrize("host_is_old", [False, True], ids=["today-hosts", "release-hosts"])
def test_people_come_and_go_at_a_table_with_release_2(release_2, party, host_is_old):
    hosts, joins = (release_2, TODAY) if host_is_old else (TODAY, release_2)
    _, _, *stayed = game_with_coming_and_going(party, hosts, joins)
    end = stayed[0].saw("end")
    assert [player.saw("end")["hash"] for player in stayed] == [end["hash"]] * 4
    old, new = (
        b.report("verify", end["record"], "--json", home=party.home("Liv")) for b in (release_2, TODAY)
    )
    check_kept(old, new)
    changes = {(each["name"], each["how"]) for each in new[0]["holders"]}
    assert end["complete"] and changes >= {
        ("Eva", "bot"),
        ("Eva", "back"),
        ("Åse", "late"),
        ("Jon", "friend"),
    }


def test_a_program_that_knows_only_the_releases_events_plays_through_a_change(played, party):
    """It answers each ask from the hand and the totals that it has kept since the last `start`."""
    known, kept = {event["event"] for event in played[1]}, {}

    def as_of_old(event):
        match event["event"] if event["event"] in known else None:
            case "start":
                kept.update(seat=event["seat"], seats=len(event["players"]))
            case "deal":
                kept["hand"] = event["hand"]
            case "score":
                kept["total"] = event["totals"][kept["seat"]]
                assert len(event["totals"]) == len(event["points"]) == kept["seats"]
            case "ask":
                assert event["what"] == "bid" or set(event["legal"]) <= set(kept["hand"])
                ola.send(**first_legal(event))

    kari = TODAY.seat(party, "Kari", "host", "--players", 3, "--max-cards", 2)
    ola = TODAY.seat(party, "Ola", "join", kari.address)
    ola.on_event = as_of_old
    liv = TODAY.seat(party, "Liv", "join", kari.address, "--bot", "easy")
    kari.next("ask")
    kari.send(hand_over=True)
    kari.finish()
    end = check_same_game(ola.finish(), liv.finish())
    assert end["complete"] and end["totals"][kept["seat"]] == kept["total"]
    assert len(named(ola.events, "start")) == 2 and not named(ola.events, "error")


def test_a_releases_games_are_settled(release, played, party):
    home = shutil.copytree(played[0], party.home("Kari"))
    [history] = release.report("history", "--json", home=home)
    [settled] = TODAY.report("settle", "--json", "--rate", 2, home=home)
    assert settled["games"] == [game["hash"] for game in history["games"]]
    owed = dict.fromkeys(("Kari", "Ola", "Per"), 0)
    for game in history["games"]:
        totals = dict(zip(game["players"], game["totals"], strict=True))
        totals.pop("Per", None)  # voted out before the first score, when nobody was ahead of him
        for name, other in ("Kari", "Ola"), ("Ola", "Kari"):
            owed[name] += 2 * (totals[name] - totals[other])
    assert settled["balances"] == owed
    if release.protocol > 1:
        check_kept(release.report("settle", "--json", "--rate", 2, home=home), [settled])
