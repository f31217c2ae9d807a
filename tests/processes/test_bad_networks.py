"""Real processes on a LAN of network namespaces."""

import pytest

from tests.netns import open_lan
from tests.processes.story import check_same_game, named

pytestmark = pytest.mark.slow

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
    assert "not on any network" in kari.saw("status")["message"]
    lan.plug(here, "eth0", f"{here.address}/24")
    kari.next("lobby", address=f"{here.address}:7580")
    party.seat("Ola", "join", on=there).saw("lobby", players=["Kari", "Ola"])


def test_a_whole_table_that_moves_to_another_network_meets_again(party, lan):
    hosts = [lan.add_host() for _ in range(3)]
    players = [party.seat("Kari", "host", "--players", 3, "--max-cards", 1, on=hosts[0])]
    players[0].saw("lobby")
    players += [party.seat(f"Guest{n}", "join", hosts[0].address, on=hosts[n]) for n in (1, 2)]
    for player in players:
        player.next("ask")
    for host in hosts:
        host.ip("address flush dev eth0", f"address add 172.20.10.{host.number}/28 dev eth0")
    for player in players:
        player.play_on()
    assert check_same_game(*(player.finish() for player in players))["complete"]
    assert not named(players[0].events, "out")


@pytest.mark.parametrize(
    "addresses", [((), ()), (("10.75.0.1/24",), ("192.168.7.2/24",))], ids=["bare cable", "other subnet"]
)
def test_join_finds_a_table_on_its_link_with_no_subnet_in_common(party, lan, addresses):
    here, there = (lan.add_host(plugged_in=False) for _ in range(2))
    for host, own in zip((here, there), addresses, strict=True):
        lan.plug(host, "eth0", *own, link_local=True)
    for host in here, there:
        lan.wait_for_link_local(host, "eth0")
    kari = party.seat("Kari", "host", "--players", 2, "--max-cards", 1, *BOT, on=here)
    while kari.next("lobby")["address"].startswith("127."):
        pass
    check_same_game(party.seat("Ola", "join", *BOT, on=there).finish(), kari.finish())


def test_resume_finds_a_held_seat_at_a_table_where_it_knows_nobody(party, lan):
    here, there, later = (lan.add_host() for _ in range(3))
    kari = party.seat("Kari", "host", "--players", 2, "--max-cards", 2, on=here)
    ola = party.seat("Ola", "join", kari.address, on=there)
    ola.play_cards()
    kari.saw("ask")
    kari.send(hand_over=True)
    ola.saw("ask")
    ola.send(bid=0)
    kari.finish()
    eva = party.seat("Eva", "join", ola.address, "--late", on=later)
    ola.saw("knock", name="Eva")
    ola.send(hand_over="Eva")
    ola.finish()
    kari = party.seat("Kari", "resume", *BOT, on=here)
    kari.saw("seated", name="Eva")
    eva.play_on()
    assert check_same_game(kari.finish(), eva.finish())["complete"]


@pytest.mark.slow
def test_a_guest_in_the_lobby_finds_a_host_who_has_got_another_address(party, lan):
    here, there = lan.add_host(), lan.add_host()
    party.seat("Kari", "host", on=here).saw("lobby")
    ola = party.seat("Ola", "join", here.address, on=there)
    ola.next("lobby", players=["Kari", "Ola"])
    here.ip("address flush dev eth0", "address add 10.75.0.99/24 dev eth0")
    ola.next("lobby", address="10.75.0.99:7580")
