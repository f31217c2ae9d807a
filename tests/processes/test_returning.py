"""A player who was stood in for comes back, as real processes on a LAN of network namespaces."""

import shutil

import pytest

from tests.netns import open_lan
from tests.processes.story import check_same_game

BOT = ("--bot", "easy")


@pytest.fixture
def lan():
    with open_lan() as lan:
        yield lan


def table_of_two(party, here, there):
    kari = party.seat("Kari", "host", "--players", 2, "--max-cards", 2, on=here)
    ola = party.seat("Ola", "join", kari.address, on=there)
    for player in kari, ola:
        player.saw("ask")
    return kari, ola


def stand_in(player, lost):
    player.saw("waiting", seats=[lost.seat])
    player.send(stand_in=lost.seat)
    player.next("seated", how="stand-in")


@pytest.mark.slow
def test_resume_finds_the_table_after_everyone_that_a_lost_player_knew_is_replaced(party, lan):
    here, there, later = (lan.add_host() for _ in range(3))
    kari, ola = table_of_two(party, here, there)
    ola.close()
    kari.play_cards()
    stand_in(kari, ola)
    eva = party.seat("Eva", "join", kari.address, "--late", on=later)
    kari.saw("knock", name="Eva")
    kari.send(hand_over="Eva")
    kari.finish()
    ola = party.seat("Ola", "resume", *BOT, on=there)
    ola.saw("held", asked_for=True)
    eva.play_on()
    assert check_same_game(ola.finish(), eva.finish())["complete"]


@pytest.mark.slow
def test_one_whose_network_comes_back_after_the_end_is_told_so_and_gets_the_result(party, lan):
    here, there = lan.add_host(), lan.add_host()
    kari, ola = table_of_two(party, here, there)
    lan.partition([here], [there])
    stand_in(kari, ola)
    kari.play_on()
    end = check_same_game(kari.finish())
    lan.heal()
    while "though your network works" not in (advice := ola.next("status")["message"]):
        pass
    folder = party.home("Ola") / "records"
    assert str(folder) in advice
    ola.close()
    shutil.copy(end["record"], folder)
    assert party.seat("Ola", "resume", on=there).finish()[-1]["hash"] == end["hash"]
