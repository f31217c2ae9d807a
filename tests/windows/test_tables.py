"""A Windows peer and a Linux peer play at one table."""

import pytest

from tests.netns import open_lan
from tests.processes.story import check_same_game, check_same_seat
from tests.releases.builds import TODAY
from tests.windows.builds import under_wine

BOT = ("--bot", "easy")


@pytest.mark.parametrize("windows_hosts", [True, False], ids=["windows-hosts", "linux-hosts"])
def test_a_windows_peer_that_is_killed_resumes_with_its_hand_and_its_bid(windows, party, windows_hosts):
    names = {windows: "Bjørn Åge", TODAY: "Kari"}
    hosts, joins = (windows, TODAY) if windows_hosts else (TODAY, windows)
    password = "--password", "blåbær"
    host = hosts.seat(party, names[hosts], "host", "--players", 2, "--max-cards", 2, *password)
    guest = joins.seat(party, names[joins], "join", host.address, *password)
    killed, kari = (host, guest) if windows_hosts else (guest, host)
    killed.next("ask", what="bid")
    killed.send(bid=1)
    kari.saw("committed", seat=killed.seat)
    killed.close()
    kari.play_on()
    kari.next("waiting", seats=[killed.seat])
    again = windows.seat(party, names[windows], "resume", *BOT)
    end = check_same_game(kari.finish(), again.finish())
    check_same_seat(killed.events, again.events)
    assert kari.saw("bids")["bids"][killed.seat] == 1
    assert kari.saw("start")["players"][killed.seat] == "Bjørn Åge"
    for checks, wrote in (windows, TODAY), (TODAY, windows):
        [record] = party.home(names[wrote]).glob("records/*.selbu")
        [verified] = checks.report("verify", record, "--json", home=party.home("Liv"))
        assert verified["hash"] == end["hash"]


@pytest.mark.parametrize("windows_hosts", [True, False], ids=["windows-hosts", "linux-hosts"])
def test_either_finds_the_others_table_with_no_address(party, windows_hosts):
    with open_lan() as lan, under_wine(on=lan.add_host()) as windows:
        programs = [windows.program, lan.add_host().command(TODAY.program)]
        hosts, joins = programs if windows_hosts else reversed(programs)
        options = "--ui", "json", *BOT, "--home"
        host = party.start([*hosts, "host", "--players", 2, "--max-cards", 1, *options, party.home("Kari")])
        host.saw("listening")
        guest = party.start([*joins, "join", *options, party.home("Ola")])
        check_same_game(host.finish(), guest.finish())
