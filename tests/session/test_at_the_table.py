"""Waiting, voting, leaving, watching and the rest of what people do at a started table."""

from pathlib import Path

import pytest
import trio.testing

from p2p_selbu.client.commands import GivePassword
from p2p_selbu.client.notices import NeedPassword
from p2p_selbu.peer import runner
from p2p_selbu.peer.runner import STRANDED_SECONDS
from p2p_selbu.session.reconnect import Reconnector
from p2p_selbu.store import records
from p2p_selbu.text import MAX_CHAT
from tests.processes.story import check_same_game, check_story, named
from tests.session.room import hurry, play_out, until

pytestmark = pytest.mark.slow


def outs(person):
    return sorted((event["seat"], event["why"]) for event in named(person.events, "out"))


async def test_everyone_sees_who_is_awaited_within_ten_seconds_and_when_they_are_back(room, clock):
    kari, ola, per = await room.table("Kari", "Ola", "Per")
    seat = await per.seat()
    assert "not waiting for Per" in await kari.error(drop=seat)
    await per.stop()
    await hurry(clock, 10)
    assert kari.has("waiting", seats=[seat]) and ola.has("waiting", seats=[seat])
    kari.send(drop=seat)
    await ola.saw("vote", seat=await kari.seat(), without=[seat])
    per = room.resume("Per")
    await ola.saw("waiting", seats=[])
    check_same_game(*await play_out(kari, ola, per))
    assert outs(kari) == []


async def test_a_seat_that_is_silent_for_a_minute_can_be_voted_out_and_then_looks_on(room, clock):
    kari, ola, per = await room.table("Kari", "Ola", "Per")
    for person in kari, ola:
        await person.answer("bid")
    await hurry(clock, 62, or_until=lambda: kari.has("waiting") and ola.has("waiting"))
    for person in kari, ola:
        await person.saw("waiting", seats=[await per.seat()])
        person.send(drop=await per.seat())
    await per.next("out", seat=await per.seat(), why="voted")
    assert (await per.next("deal"))["hand"] is None
    await kari.next("ask", what="bid")
    assert await per.error(bid=0) == "It is not your turn."
    check_same_game(*await play_out(kari, ola), await per.finish())


async def test_the_rest_vote_out_a_host_with_its_bots_and_it_returns_as_a_spectator(room, clock):
    kari, ola, per = await room.table("Kari", "Ola", "Per", bots=1, rules={"max_cards": 2})
    for person in kari, ola, per:
        person.on_event = lambda e, person=person: e["event"] == "score" and person.send(auto=False)
        person.send(auto=True)
    await kari.saw("deal", round=2)
    await kari.stop()
    await hurry(clock, 10)
    start = await kari.saw("start")
    missing = sorted({start["seat"], start["owners"].index(start["seat"])})
    for person in ola, per:
        person.on_event = lambda event: None
        await person.saw("waiting", seats=missing)
        person.send(drop=start["seat"])
    await ola.next("out")
    assert (await ola.next("deal"))["round"] == 2
    again = room.resume("Kari")
    await again.saw("out", seat=start["seat"])
    check_same_game(*await play_out(ola, per), await again.finish())
    assert outs(again) == outs(ola) == [(seat, "voted") for seat in missing]
    assert not again.has("ask")


async def test_bots_vote_when_their_patience_is_out(room, clock):
    kari = room.host("Kari", 3, bot="easy", patience=20)
    ola = room.join("Ola", await kari.address(), bot="easy", patience=20)
    per = room.join("Per", await kari.address())
    await per.saw("ask")
    await per.stop()
    await hurry(clock, 10)
    assert kari.has("waiting") and not kari.has("vote")
    await hurry(clock, 20, or_until=lambda: kari.has("out"))
    assert check_same_game(await kari.finish(), await ola.finish())["complete"]
    assert outs(kari) == [(await per.seat(), "voted")]


async def test_a_host_leaves_with_its_bots_and_the_rest_finish(room):
    kari, ola, per = await room.table("Kari", "Ola", "Per", bots=1)
    kari.send(leave=True)
    await kari.finish()
    assert not kari.has("end") and not room.journals("Kari")
    end = check_same_game(*await play_out(ola, per))
    assert [why for _, why in outs(ola)] == ["left", "left"]
    assert end["complete"] and end["differences"].count(None) == 2


async def test_one_who_is_left_alone_gets_an_incomplete_end(room):
    kari, ola = await room.table("Kari", "Ola")
    ola.send(leave=True)
    end = check_story(await kari.finish())
    assert (end["complete"], end["winners"], end["differences"], end["margin"]) == (False, [], [None] * 2, 0)


async def test_a_leave_given_the_moment_that_a_seat_is_resumed_reaches_the_others(room):
    kari, ola = await room.table("Kari", "Ola")
    await ola.stop()
    room.resume("Ola").send(leave=True)
    await kari.saw("out", seat=await ola.seat(), why="left")


async def test_spectators_come_early_or_late_by_any_address_and_see_no_hand(room):
    kari = room.host("Kari", 2)
    early = room.join("Per", await kari.address(), watch=True)
    early.end_input()
    await early.saw("lobby")
    ola = room.join("Ola", await kari.address())
    await ola.saw("ask")
    late = room.join("Åse", await ola.address(), watch=True)
    await late.saw("deal")
    last = room.join("Liv", await late.address(), watch=True)
    await last.saw("deal")
    for line in {"bid": 0}, {"auto": True}:
        assert await late.error(**line) == "You are watching, and have no seat."
    for line in {"drop": 0}, {"sjobaep": 0}:
        assert "have a vote" in await late.error(**line)
    last.send(chat="heia")
    await early.saw("chat", name="Liv", text="heia")
    check_same_game(*await play_out(kari, ola), *[await each.finish() for each in (early, late, last)])
    assert {await each.seat() for each in (early, late, last)} == {None}


async def test_a_host_whose_game_is_over_at_once_stays_for_the_spectators_in_its_lobby(room, monkeypatch):
    kari = room.host("Kari", bots=1, bot="easy")
    dial = Reconnector.run

    async def dial_late(reconnector):
        await kari.saw("end")
        await trio.testing.wait_all_tasks_blocked(0.004)  # a host that would not stay has gone by then
        await dial(reconnector)

    monkeypatch.setattr(Reconnector, "run", dial_late)
    monkeypatch.setattr(runner, "_ARRIVAL_SECONDS", 60)  # the game itself may take long on a loaded machine
    per = room.join("Per", await kari.address(), watch=True)
    await per.saw("lobby")
    kari.send(start=True)
    check_same_game(await kari.finish(), await per.finish())


async def test_a_spectator_outlasts_the_peer_that_it_came_in_by(room):
    kari, ola, per = await room.table("Kari", "Ola", "Per")
    liv = room.join("Liv", await kari.address(), watch=True)
    await liv.saw("deal")
    kari.send(leave=True)
    await kari.finish()
    await liv.next("out")
    await liv.next("deal")  # dealt after Kari had gone
    check_same_game(*await play_out(ola, per), await liv.finish())


async def test_a_spectator_who_leaves_is_missed_by_nobody(room):
    kari, ola = await room.table("Kari", "Ola")
    per = room.join("Per", await kari.address(), watch=True)
    await per.saw("deal")
    per.send(leave=True)
    assert not named(await per.finish(), "end")
    assert check_same_game(*await play_out(kari, ola))["complete"]
    assert not kari.has("waiting") and not room.journals("Per")


async def test_a_spectator_whom_nobody_answers_gives_up(room, clock):
    people = await room.table("Kari", "Ola")
    per = room.join("Per", await people[0].address(), watch=True)
    await per.saw("deal")
    for person in people:
        await person.stop()
    await hurry(clock, STRANDED_SECONDS + 5, or_until=lambda: per.is_gone)
    assert await per.refusal() == "table.out-of-reach"


@pytest.mark.parametrize(
    ("given", "why"), [(None, "link.password-needed"), ("tyttebær", "link.password-wrong")]
)
async def test_the_password_holds_at_every_port_whoever_shares_the_home(room, given, why):
    room.shared = True
    kari, ola = await room.table("Kari", "Ola", password="blåbær")
    per = room.join("Per", await ola.address(), watch=True, password="blåbær")
    for person in kari, ola, per:
        assert await room.join("Liv", await person.address(), watch=True, password=given).refusal() == why
    assert await room.join("Liv", await kari.address(), password=given).refusal() == why


async def test_a_password_is_asked_for_until_it_is_right_and_then_remembered(room):
    kari = room.host("Kari", 2, password="blåbær")
    ola = room.join("Ola", await kari.address(), interactive=True)
    for was_wrong, typed in (False, "tyttebær"), (True, "blåbær"):
        await until(lambda was_wrong=was_wrong: NeedPassword(was_wrong) in ola.notices)
        ola.tell(GivePassword(typed))
    await ola.saw("ask")
    await ola.stop()
    check_same_game(*await play_out(kari, room.join("Ola", await kari.address())))


async def test_auto_withdraws_the_ask_and_turning_it_off_sends_the_open_one(room):
    kari, ola = await room.table("Kari", "Ola")
    await kari.next("ask")
    kari.send(auto=True)
    await ola.saw("committed", seat=await kari.seat())
    assert "A bot is playing for you" in await kari.error(bid=0)
    kari.send(auto=False)
    ola.send(auto=True)
    await kari.next("ask", what="card")
    assert len(named(kari.events, "ask")) == 2
    check_same_game(*await play_out(kari, ola))


async def test_when_the_time_is_out_the_seats_own_bot_makes_that_move(room, clock):
    kari, ola = await room.table("Kari", "Ola", rules={"turn_seconds": 100})
    ola.send(auto=True)
    await hurry(clock, 101, or_until=lambda: kari.has("timeout"))
    move = (await kari.saw("timeout"))["move"]
    assert (await kari.saw("bids"))["bids"][await kari.seat()] == move
    await kari.saw("ask", what="card")


async def test_hints_are_off_among_people_unless_the_rules_allow_them(room):
    kari, _ = await room.table("Kari", "Ola")
    assert "Hints are off" in await kari.error(hint=True)
    per, _ = await room.table("Per", "Liv", rules={"hints": True})
    per.send(hint=True)
    assert (await per.saw("hint"))["move"] in (0, 1)


async def test_a_sjobaep_takes_more_than_half_of_the_others(room, clock):
    kari, ola, per = await room.table("Kari", "Ola", "Per")
    seat = await per.seat()
    assert "yourself" in await per.error(sjobaep=seat)
    kari.send(sjobaep=seat)
    await hurry(clock, 1)
    assert not per.has("call")
    ola.send(sjobaep=seat)
    for person in kari, ola, per:
        await person.saw("call", term="sjobaep", seat=seat)


async def test_chat_past_a_limit_is_refused_and_costs_no_link(room):
    kari, ola = await room.table("Kari", "Ola")
    assert "limit is 400" in await kari.error(chat="æ" * (MAX_CHAT + 1))
    assert "nothing in" in await kari.error(chat=" \x07 ")
    for number in range(100):
        kari.send(chat=f"{number:🂡>{MAX_CHAT}}")
    await kari.saw("error", message="Too many messages at once. Wait a moment.")
    check_same_game(*await play_out(kari, ola))
    assert named(ola.events, "chat") == named(kari.events, "chat") != []


async def test_one_who_is_knocked_out_of_a_large_table_can_close_the_laptop(room):
    # Nine seats cannot have six cards each. Ola bids every trick, and a wide miss costs dearly.
    rules = {"max_cards": 6, "rounds": "up-down", "trump": "setesdal", "missed": (0, -1, -10_000)}
    kari = room.host("Kari", 9, 7, rules, bot="easy")
    ola = room.join("Ola", await kari.address())
    ola.on_event = lambda e: e["event"] == "ask" and ola.send(**{e["what"]: e["legal"][-1]})
    for round_ in range(1, 13):
        await kari.saw("score", round=round_)
        if round_ == 5:
            await ola.saw("out", seat=await ola.seat(), why="knockout")
            await ola.stop()
    end = check_story(await kari.finish())
    assert end["complete"] and end["differences"][await ola.seat()] > 0
    assert outs(kari) == outs(ola) and not kari.has("waiting")
    assert records.read(Path(end["record"])).hash == end["hash"]


async def test_one_who_reaches_nobody_is_told_so_and_keeps_the_journal_of_an_end_that_they_lack(room, clock):
    kari, ola, per = await room.table("Kari", "Ola", "Per")
    for person in kari, ola:
        await person.stop()
    await hurry(clock, 10)
    assert "though your network works" in (await per.saw("status"))["message"]
    for person in kari, ola:
        per.send(drop=await person.seat())
    await per.saw("end")
    await per.finish()
    assert room.journals("Per")
    back = [room.resume("Kari"), room.resume("Ola")]
    await room.resume("Per").finish()
    assert check_same_game(*await play_out(*back))["complete"]
    assert outs(back[0]) == [(await per.seat(), "left")]
    assert not room.journals("Per")
