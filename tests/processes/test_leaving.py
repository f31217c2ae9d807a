"""A relay and a split table, on a LAN of network namespaces."""

import pytest

from tests.processes.story import check_same_game, named
from tests.processes.test_bad_networks import lan  # noqa: F401

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("way", ["hand_over", "retire"])
def test_a_host_who_goes_stays_as_a_relay_for_a_firewalled_guest_who_restarts(party, lan, way):  # noqa: F811
    hosts = [lan.add_host() for _ in range(3)]
    lan.block(hosts[1], hosts[2])
    lan.firewall(hosts[2])
    kari = party.seat("Kari", "host", "--players", 3, "--max-cards", 1, on=hosts[0])
    kari.saw("lobby")
    ola = party.seat("Ola", "join", hosts[0].address, "--bot", "easy", on=hosts[1])
    per = party.seat("Per", "join", hosts[0].address, on=hosts[2])
    kari.saw("cautions")
    kari.send(**{way: True})
    assert sorted(kari.saw("going")["relay_for"]) == ["Ola", "Per"]
    per.next("ask")
    per.play_cards()
    per.send(bid=0)
    per.next("deal", round=2)
    per.close()
    per = party.seat("Per", "resume", "--bot", "easy", on=hosts[2])
    end = check_same_game(ola.finish(), per.finish())
    assert end["complete"] and kari.finish()[-1]["hash"] == end["hash"]
    assert "no longer needed" in named(kari.events, "status")[-1]["message"]


def test_two_who_each_took_a_stand_in_are_told_and_both_games_are_marked(party, lan):  # noqa: F811
    here, there = lan.add_host(), lan.add_host()
    kari = party.seat("Kari", "host", "--players", 2, "--max-cards", 1, on=here)
    kari.saw("lobby")
    ola = party.seat("Ola", "join", here.address, on=there)
    for player in kari, ola:
        player.next("ask")
    lan.partition([here], [there])
    for player, other in (kari, ola), (ola, kari):
        player.next("waiting", seats=[other.seat])
        player.send(stand_in=other.seat)
        player.next("seated", how="stand-in")
    there.ip("address flush dev eth0", f"address add {there.address}0/24 dev eth0")
    lan.heal()
    for player, other in (kari, "Ola"), (ola, "Kari"):
        player.saw("split", names=[other])
    for player, name, other in (kari, "Kari", "Ola"), (ola, "Ola", "Kari"):
        player.play_on()
        assert player.finish()[-1]["disputed"] == [other]
        assert party.report("history", home=name)["games"][0]["disputed"] == [other]
