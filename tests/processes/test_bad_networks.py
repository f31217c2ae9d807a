"""Real processes on a LAN of network namespaces."""

import pytest

from tests.netns import open_lan
from tests.processes.story import check_same_game, named

BOT = ("--bot", "easy")


@pytest.fixture
def lan():
    with open_lan() as lan:
        yield lan


def test_a_blocked_pair_and_a_firewalled_guest_play_through_five_percent_loss(party, lan):
    hosts = [lan.add_host() for _ in range(3)]
    lan.block(hosts[1], hosts[2])
    lan.firewall(hosts[2])
    lan.lose(5)
    kari = party.seat("Kari", "host", "--players", 3, "--max-cards", 1, *BOT, on=hosts[0])
    assert kari.address == f"{hosts[0].address}:7580"
    ola = party.seat("Ola", "join", hosts[0].address, *BOT, on=hosts[1])
    per = party.seat("Per", "join", hosts[0].address, *BOT, on=hosts[2])
    assert check_same_game(kari.finish(), ola.finish(), per.finish())["complete"]
    assert not named(kari.events, "out")


def test_a_table_found_with_no_address_outlives_a_partition_and_a_crash_of_everyone(party, lan):
    here, there = lan.add_host(), lan.add_host()
    kari = party.seat("Kari", "host", "--players", 2, "--max-cards", 1, on=here)
    kari.saw("lobby")
    [table] = party.report("tables", on=there)["tables"]
    assert (table["host"], table["addresses"][0], table["started"]) == ("Kari", kari.address, False)
    ola = party.seat("Ola", "join", on=there)
    for player in kari, ola:
        player.next("ask")
    lan.partition([here], [there])
    for player, other in (kari, ola), (ola, kari):
        player.send(bid=0)
        player.next("waiting", seats=[other.seat])
    lan.heal()
    for player in kari, ola:
        player.saw("waiting", seats=[])
        player.saw("bids", bids=[0, 0])
    for player in kari, ola:
        player.close()
    ola = party.seat("Ola", "join", *BOT, on=there)
    ola.saw("start")
    check_same_game(party.seat("Kari", "resume", *BOT, on=here).finish(), ola.finish())


def test_a_host_whose_network_comes_late_shows_and_announces_its_new_address(party, lan):
    here, there = lan.add_host(plugged_in=False), lan.add_host()
    kari = party.seat("Kari", "host", on=here)
    assert kari.next("lobby")["address"] == "127.0.0.1:7580"
    lan.plug(here, "eth0", f"{here.address}/24")
    kari.next("lobby", address=f"{here.address}:7580")
    party.seat("Ola", "join", on=there).saw("lobby", players=["Kari", "Ola"])
