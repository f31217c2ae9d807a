"""Latecomers, handovers, retirements and returns over real links. The simulator has the faults."""

import os

import pytest

from p2p_selbu.client.commands import ChooseLate
from p2p_selbu.client.notices import GameRunning
from p2p_selbu.client.settings import TableSettings
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.session import start, tables
from p2p_selbu.session.playing import UNANSWERED_SECONDS
from p2p_selbu.store.journal import lookup
from tests.processes.story import check_same_game, check_story, last_telling, named
from tests.session.room import admit, hurry, play_out, reach, until

pytestmark = pytest.mark.slow

THREE_ROUNDS = {"max_cards": 2, "middle": "once"}


def listed(room, name):
    return [(sorted(g.players), g.yours, g.is_practice) for g in lookup.unfinished(room.home(name), name)[0]]


def changes(events):
    return [(each["name"], each["how"], each["round"]) for each in named(last_telling(events), "seated")]


async def test_late_at_a_lobby_is_an_ordinary_seat(room):
    kari = room.host("Kari", 2, bot="easy")
    ola = room.join("Ola", await kari.address(), late=True, bot="easy")
    check_same_game(await kari.finish(), await ola.finish())
    assert ola.has("lobby") and not ola.has("seated")


async def test_late_asks_for_a_seat_when_the_game_starts_between_the_look_and_the_dial(room, monkeypatch):
    kari = room.host("Kari", 2)
    wait = tables.GuestLinks.wait

    async def be_slow(links):
        monkeypatch.setattr(tables.GuestLinks, "wait", wait)
        await room.join("Ola", await kari.address()).saw("deal")
        await wait(links)

    monkeypatch.setattr(tables.GuestLinks, "wait", be_slow)
    room.join("Per", await kari.address(), late=True)
    await kari.hears_knock("Per")
    assert len(room.journals("Per")) == 1


async def test_latecomers_find_a_password_table_through_anyone_after_its_host_has_gone(room):
    secret = {"password": "blåbær"}
    kari, ola = await room.table("Kari", "Ola", rules=THREE_ROUNDS, **secret)
    watcher = room.join("Nils", await ola.address(), watch=True, **secret)
    await watcher.saw("deal")
    assert await room.join("Eva", await ola.address(), late=True).refusal() == "link.password-needed"
    assert await room.join("Eva", await ola.address(), late=True, password="nei").refusal()
    assert await room.join("Eva", await ola.address(), **secret).refusal() == "door.started"
    per = room.join("Per", await watcher.address(), late=True, **secret)
    await admit("Per", kari, ola)
    kari.send(retire=True)
    await reach(2, ola, per)
    assert not named(await kari.finish(), "end")
    assert await room.join("Liv", await per.address(), late=True).refusal() == "link.password-needed"
    liv = room.join("Liv", await per.address(), interactive=True, **secret)
    await until(lambda: GameRunning(("Kari", "Ola")) in liv.notices)
    liv.tell(ChooseLate(asks=True))
    await admit("Liv", ola, per)
    await reach(3, ola, per, liv)
    liv.send(auto=True)
    liv.end_input()
    check_same_game(*await play_out(ola, per), await liv.finish(), await watcher.finish())
    assert changes(liv.events) == [("Per", "late", 2), ("Liv", "late", 3)]
    assert not any(room.journals(name) for name in ("Kari", "Ola", "Per", "Liv", "Eva"))


async def test_one_who_is_refused_can_ask_again_and_keeps_the_request_through_a_restart(room):
    kari, ola = await room.table("Kari", "Ola")
    per = room.join("Per", await kari.address(), late=True)
    await ola.hears_knock("Per")
    ola.send(refuse="Per")
    assert "Ola said no" in (await per.saw("status"))["message"]
    await per.stop()
    assert not room.journals("Per")
    for person in kari, ola:
        await person.saw("knocks", open=[])
    per = room.join("Per", await kari.address(), late=True)
    await kari.hears_knock("Per")
    kari.send(admit="Per")
    await per.stop()
    per = room.resume("Per")
    await per.hears_knock("Per")
    await admit("Per", ola)
    await reach(2, kari, ola, per)
    assert changes((await play_out(per, kari, ola))[0]) == [("Per", "late", 2)]


async def test_a_latecomer_is_listed_and_comes_back_a_day_later_under_the_name_that_the_table_gave(room):
    room.shared = True
    kari = room.host("Kari", 2, 1, password="blåbær")
    await kari.saw("ask")
    assert listed(room, "Kari")[0][2]
    [bot] = set((await kari.saw("start"))["players"]) - {"Kari"}
    namesake, shown = room.join(bot, await kari.address(), late=True, password="blåbær"), f"{bot} 2"
    await admit(shown, kari)
    await reach(2, kari, namesake)
    players = sorted(["Kari", bot, shown])
    assert listed(room, "Kari") == [(players, ("Kari",), False)]
    assert listed(room, bot) == [(players, (shown,), False)]
    await namesake.stop()
    namesake = room.join(bot, await kari.address())  # the journal has the password
    await reach(2, namesake)
    await namesake.stop()
    os.utime(room.journals(bot)[-1], (0, 0))
    namesake = room.resume(shown)
    check_same_game(*await play_out(kari, namesake))
    assert not room.journals("Kari") and not room.journals(bot)


async def test_a_seat_that_was_handed_to_a_bot_is_taken_back_by_joining(room, clock):
    room.shared = True
    kari, ola = await room.table("Kari", "Ola", rules=THREE_ROUNDS)
    kari.send(hand_over=True)
    await reach(2, ola)
    await kari.finish()
    assert [yours for _, yours, _ in listed(room, "Kari")] == [("Kari",)]
    kari = room.join("Kari", await ola.address())
    await kari.saw("held", asked_for=True)
    await hurry(clock, 1)
    await reach(3, kari, ola)
    check_same_game(*await play_out(kari, ola))
    assert changes(ola.events) == [("Kari", "bot", 2), ("Kari", "back", 3)]
    assert not room.journals("Kari")


@pytest.mark.parametrize("shared", [False, True])
async def test_one_who_handed_over_to_a_bot_is_not_kept_waiting_once_the_game_is_over(room, clock, shared):
    room.shared = shared
    kari, ola = await room.table("Kari", "Ola")
    kari.send(hand_over=True)
    await reach(2, ola)
    await kari.finish()
    [events] = await play_out(ola)
    kari = room.resume("Kari")
    if shared:
        check_same_game(events, await kari.finish())
    else:
        await kari.saw("fingerprint")
        await hurry(clock, UNANSWERED_SECONDS + 1)
        assert kari.is_gone and await kari.refusal() == "resume.no-answer"
    assert bool(listed(room, "Kari")) == bool(room.journals("Kari")) == (not shared)


async def test_the_last_person_keeps_the_result_for_one_whose_seat_a_bot_holds(room):
    kari = room.host("Kari", 2, interactive=True)
    ola = room.join("Ola", await kari.address())
    await reach(1, kari, ola)
    ola.send(hand_over=True)
    await reach(2, kari)
    await ola.finish()
    kari.send(auto=True)
    await kari.saw("end")
    check_same_game(kari.events, await room.resume("Ola").finish())
    assert not room.journals("Ola")


async def test_a_table_of_two_goes_on_with_a_stand_in_until_the_other_is_back(room, clock):
    kari, ola = await room.table("Kari", "Ola", rules=THREE_ROUNDS)
    await ola.stop()
    await hurry(clock, 10)
    kari.send(stand_in=await ola.seat())
    await kari.saw("seated", how="stand-in")
    await reach(2, kari)
    ola = room.resume("Ola")
    await ola.saw("held", asked_for=True)
    await hurry(clock, 1)
    await reach(3, kari, ola)
    assert check_same_game(*await play_out(kari, ola))["complete"]
    assert changes(ola.events) == [("Ola", "stand-in", 1), ("Ola", "back", 3)]


async def test_a_host_with_only_bots_hands_over_to_a_friend_and_may_come_again_as_a_latecomer(room):
    kari = room.host("Kari", 2, 1, THREE_ROUNDS)
    await kari.saw("ask")
    assert "No other person" in await kari.error(hand_over=True)
    eva = room.join("Eva", await kari.address(), late=True)
    await kari.hears_knock("Eva")
    kari.send(hand_over="eva")
    await reach(2, eva)
    await kari.finish()
    assert not room.journals("Kari") and await room.resume("Kari").refusal() == "resume.nobody"
    assert await room.join("Kari", await eva.address()).refusal() == "door.started"
    again = room.join("Kari", await eva.address(), late=True)
    await admit("Kari", eva)
    await reach(3, eva, again)
    assert check_same_game(*await play_out(eva, again))["complete"]
    assert [each["seat"] for each in named(last_telling(eva.events), "seated") if not each["bot"]] == [
        await kari.seat(),
        2,
    ]


@pytest.mark.parametrize("round_", [1, 2])
async def test_retiring_from_a_game_against_bots_ends_it(room, round_):
    kari = room.seat(start.play(room.options("Kari"), TableSettings(rules=HouseRules(max_cards=1), bots=2)))
    await reach(round_, kari)
    kari.send(retire=True)
    assert check_story(await kari.finish())["complete"] == (round_ == 2)
    assert not room.journals("Kari")


@pytest.mark.parametrize("command", ["retire", "hand_over"])
async def test_one_who_goes_in_the_last_round_sees_the_end_and_is_ranked(room, command):
    kari, ola = await room.table("Kari", "Ola")
    await reach(2, kari, ola)
    kari.send(**{command: True})
    assert check_same_game(*await play_out(ola), await kari.finish())["complete"]
    assert not ola.has("out") and not room.journals("Kari")


async def test_the_rematch_is_for_those_who_were_there_at_the_end_or_were_waiting_for_a_seat(room):
    kari, ola = await room.table("Kari", "Ola", bots=1)
    per = room.join("Per", await kari.address(), late=True)
    await admit("Per", kari, ola)
    kari.send(retire=True)
    await reach(2, ola, per)
    liv = room.join("Liv", await per.address(), late=True)
    await ola.hears_knock("Liv")
    await kari.finish()
    check_same_game(*await play_out(ola, per), await liv.finish())
    assert kari.session.rematch() is None
    again = [room.seat(person.session.rematch()) for person in (ola, liv)]
    await again[1].saw("lobby")
    again.append(room.seat(per.session.rematch()))
    check_same_game(*await play_out(*again))
    players = (await again[0].saw("start"))["players"]
    assert len(players) == 4 and {"Ola", "Per", "Liv"} < set(players) and "Kari" not in players
    for person in again:
        before, after = named(person.events, "evening")
        assert (before["games"], set(before["points"]), after["games"]) == (1, {"Kari", "Ola", "Per"}, 2)


async def test_a_latecomer_waits_for_a_host_who_is_still_on_the_end_screen(room, clock):
    kari = room.host("Kari", 2, 1, interactive=True)
    await kari.saw("ask")
    per = room.join("Per", await kari.address(), late=True)
    await admit("Per", kari)
    await reach(2, kari, per)
    kari.send(auto=True)
    await play_out(per)
    guest = room.seat(per.session.rematch())
    await hurry(clock, 3)
    assert not guest.is_gone and not guest.has("start"), guest
    kari.send(leave=True)
    await kari.finish()
    room.seat(kari.session.rematch())
    assert {"Kari", "Per"} < set((await guest.saw("start"))["players"])
