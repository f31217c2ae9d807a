"""A game that is paused for a week, or on a machine whose clock is wrong."""

import os
import time

import pytest

from p2p_selbu.client.settings import TableSettings
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.session import start
from p2p_selbu.store.journal import lookup
from tests.processes.story import check_same_game
from tests.session.room import admit, hurry, play_out, reach

pytestmark = pytest.mark.slow

THREE_ROUNDS = {"max_cards": 2, "middle": "once"}
WEEK = 7 * 24 * 3600


def age(room, name, seconds=WEEK):
    for journal in room.journals(name):
        os.utime(journal, (time.time() - seconds,) * 2)


async def paused_with_a_bot_for_kari(room):
    kari, ola = await room.table("Kari", "Ola", rules=THREE_ROUNDS)
    kari.send(hand_over=True)
    await reach(2, ola)
    await kari.finish()
    await ola.stop()
    return ola


async def practise(room, name):
    person = room.seat(start.play(room.options(name), TableSettings(rules=HouseRules(max_cards=1), bots=1)))
    await person.saw("ask")
    await person.stop()
    return person


async def test_a_latecomer_who_paused_just_before_being_seated_has_the_seat_next_week(room):
    kari = room.host("Kari", 2, 1)
    await kari.saw("ask")
    eva = room.join("Eva", await kari.address(), late=True)
    await admit("Eva", kari)
    await eva.stop()
    kari.play_through(1)
    await kari.saw("seated", name="Eva")
    await kari.stop()
    await practise(room, "Eva")
    age(room, "Eva")
    kari = room.resume("Kari")
    await kari.saw("listening")
    eva = room.resume("Eva")
    await eva.saw("seated", name="Eva")
    assert check_same_game(*await play_out(kari, eva))["complete"]


@pytest.mark.parametrize("joins", [False, True])
async def test_a_seat_that_a_bot_holds_is_taken_back_next_week(room, clock, joins):
    await paused_with_a_bot_for_kari(room)
    age(room, "Kari")
    ola = room.resume("Ola")
    address = await ola.address()
    kari = room.join("Kari", address) if joins else room.resume("Kari")
    await kari.saw("held", asked_for=True)
    await hurry(clock, 1)
    await reach(3, kari, ola)
    assert ola.has("seated", name="Kari", how="back")


async def test_a_guest_who_never_heard_that_the_game_began_has_the_seat_next_week(room):
    kari = room.host("Kari", 2)
    ola = room.join("Ola", await kari.address())
    ola.on_event = lambda event: event["event"] == "lobby" and ola.interrupt()
    await ola.finish()
    await kari.saw("fingerprint")
    age(room, "Ola")
    check_same_game(*await play_out(kari, room.resume("Ola")))


@pytest.mark.parametrize("seconds", [WEEK, -WEEK], ids=["next week", "clock set back"])
async def test_an_old_game_is_kept_and_is_not_in_the_way_of_join_or_of_a_game_played_since(room, seconds):
    ola = await paused_with_a_bot_for_kari(room)
    age(room, "Kari", seconds)
    assert await room.join("Kari", await ola.address()).refusal() == "connect.refused"
    practice = await practise(room, "Kari")
    games, _ = lookup.unfinished(room.home("Kari"), None)
    assert [(game.is_practice, game.is_old) for game in games] == [(True, False), (False, True)]
    assert await room.resume("Kari").saw("start") == await practice.saw("start")


async def test_an_old_lobby_is_kept_and_is_not_in_the_way_of_a_game_played_since(room):
    per = room.host("Per")
    guest = room.join("Ola", await per.address())
    await guest.saw("lobby")
    await guest.stop()
    age(room, "Ola")
    practice = await practise(room, "Ola")
    assert lookup.last_lobby(room.home("Ola"), None) is None
    assert await room.resume("Ola").saw("start") == await practice.saw("start")
    assert len(lookup.lobby_keys(room.home("Ola"), None)) == 1
