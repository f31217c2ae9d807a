"""`resume`, and the same `join` again."""

import os
import shutil
import socket
from contextlib import ExitStack

import pytest

from p2p_selbu.client.settings import TableSettings
from p2p_selbu.errors import Problem
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.net.addresses import parse_address, parse_listen
from p2p_selbu.peer.lobby.host import HostLobby
from p2p_selbu.peer.runner import LINGER_SECONDS
from p2p_selbu.session import start
from p2p_selbu.store import records
from p2p_selbu.store.journal import lookup
from p2p_selbu.store.journal.file import JournalFile
from tests.processes.story import check_same_game, check_same_seat, check_story, named
from tests.session.room import hurry, play_out

pytestmark = pytest.mark.slow


def occupy(address):
    """Nobody can listen there, and nobody answers."""
    squatter = socket.socket()
    squatter.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    squatter.bind(("127.0.0.1", parse_address(address).port))
    squatter.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 0)
    return squatter


def stop_at(person, name, **fields):
    person.on_event = lambda e: e["event"] == name and fields.items() <= e.items() and person.interrupt()


@pytest.mark.parametrize("moment", ["start", "deal", "committed", "bids", "play", "score"])
@pytest.mark.parametrize("victim", ["Kari", "Ola"])
async def test_a_seat_stopped_at_any_moment_comes_back_as_it_was(room, victim, moment):
    room.shared = moment in ("deal", "bids", "score")
    people = {"Kari": room.host("Kari", 2, bot="easy")}
    address = await people["Kari"].address()
    people["Ola"] = room.join("Ola", address, bot="easy")
    fallen = people.pop(victim)
    stop_at(fallen, moment)
    await fallen.finish()
    joins = victim == "Ola" and moment in ("start", "deal", "committed")
    again = room.join(victim, address, bot="easy") if joins else room.resume(victim, bot="easy")
    check_same_game(await again.finish(), *[await person.finish() for person in people.values()])
    check_same_seat(fallen.events, again.events)
    assert again.events[0] == fallen.events[0]  # `listening`, on the old port


async def test_a_locked_bid_outlives_everyone_and_only_the_open_ask_comes_again(room):
    kari, ola = await room.table("Kari", "Ola")
    address, seat = await kari.address(), await ola.seat()
    ola.send(bid=1)
    await ola.saw("committed")
    for person in kari, ola:
        await person.stop()
    ola = room.join("Ola", address)
    assert "unfinished game with Kari and Ola" in (await ola.saw("status"))["message"]
    kari = room.resume("Kari")
    await kari.answer("bid")
    assert (await ola.saw("bids"))["bids"][seat] == 1
    assert not ola.has("ask", what="bid")
    check_same_game(*await play_out(kari, ola))


async def test_a_host_on_another_port_is_found_again(room):
    kari, ola, per = await room.table("Kari", "Ola", "Per")
    await kari.stop()
    with occupy(await kari.address()):
        again = room.resume("Kari")
        assert await again.address() != await kari.address()
        check_same_game(*await play_out(again, ola, per))


async def test_when_all_have_moved_join_with_any_seats_address_reconnects_them(room):
    people = await room.table("Kari", "Ola", "Per", password="blåbær")
    with ExitStack() as ports:
        for person in people:
            await person.stop()
            ports.enter_context(occupy(await person.address()))
        per = room.resume("Per")
        kari = room.join("Kari", await per.address(), password="blåbær")
        ola = room.join("Ola", await kari.address(), password="blåbær")
        check_same_game(*await play_out(kari, ola, per))


@pytest.mark.parametrize("shared", [True, False])
@pytest.mark.parametrize("joins", [True, False])
async def test_a_guest_who_never_heard_the_charter_still_gets_the_seat(room, shared, joins):
    room.shared = shared
    kari = room.host("Kari", 2)
    address = await kari.address()
    ola = room.join("Ola", address)
    stop_at(ola, "lobby")
    await ola.finish()
    await kari.saw("fingerprint")
    if shared:  # the host's journal has the charter, so the host need not be up
        await kari.stop()
    ola = room.join("Ola", address) if joins else room.resume("Ola")
    await ola.saw("listening")
    check_same_game(*await play_out(room.resume("Kari") if shared else kari, ola))


async def test_guests_wait_for_a_host_that_dies_between_writing_the_charter_and_telling_it(room, monkeypatch):
    kari = room.host("Kari", 2)

    def die(lobby, last_frame):
        kari.interrupt()
        for wire in lobby._wires():
            wire.close()

    monkeypatch.setattr(HostLobby, "_end", die)
    ola = room.join("Ola", await kari.address())
    await kari.finish()
    await ola.saw("status")
    check_same_game(*await play_out(room.resume("Kari"), ola))


async def test_several_free_seats_in_one_home_are_listed_and_go_by_name(room):
    room.shared = True
    kari, ola, per = await room.table("Kari", "Ola", "Per")
    for person in ola, per:
        await person.stop()
    for nameless in room.resume(None), room.join(None, await kari.address()):
        assert await nameless.refusal() == "resume.which"
        assert nameless.problem.facts == {"names": ["Ola", "Per"]}
    assert await room.resume("Åse").refusal() == "resume.nobody"
    assert await room.resume(" OLA").seat() == await ola.seat()
    assert await room.resume(None).seat() == await per.seat()


async def test_namesakes_each_get_a_seat_back_with_the_command_that_they_came_with(room):
    room.shared = True
    _, first, second = await room.table("Kari", "Ola", "Ola")
    for person in first, second:
        await person.stop()
    again = [room.resume("Ola"), room.resume("Ola")]
    assert {await person.seat() for person in again} == {await first.seat(), await second.seat()}


async def test_a_seat_that_is_in_use_cannot_be_taken_twice(room):
    kari, ola = await room.table("Kari", "Ola")
    assert await room.resume("Ola").refusal() == "journal.in-use"
    check_same_game(*await play_out(kari, ola))


async def test_resume_takes_the_newest_game_and_a_dead_lobby_hides_none(room):
    for _ in range(2):
        kari, ola = await room.table("Kari", "Ola")
        for person in kari, ola:
            await person.stop()
    per = room.host("Per")
    guest = room.join("Ola", await per.address())
    await guest.saw("lobby")
    await guest.stop()
    back = room.resume("Ola")
    await back.saw("lobby", players=["Per", "Ola"])
    await back.stop()
    await per.stop()
    assert await room.resume("Ola").saw("start") == await ola.saw("start")


async def test_a_torn_tail_is_cut_off(room):
    kari, ola = await room.table("Kari", "Ola")
    await ola.stop()
    [journal] = room.journals("Ola")
    journal.write_bytes(journal.read_bytes()[:-7])
    again = room.resume("Ola")
    check_same_game(*await play_out(kari, again))
    check_same_seat(ola.events, again.events)


async def test_a_damaged_journal_is_reported_and_left_and_stops_nobody_else(room):
    room.shared = True
    kari, ola, per = await room.table("Kari", "Ola", "Per")
    for person in ola, per:
        await person.stop()
    journal = room.journals("Per")[-1]
    damaged = bytearray(journal.read_bytes())
    damaged[200] ^= 1
    journal.write_bytes(damaged)
    for attempt in room.resume("Per"), room.resume(None), room.join("Per", await kari.address()):
        assert await attempt.refusal() == "journal.unreadable"
    assert journal.read_bytes() == damaged
    assert await room.resume("Ola").seat() == await ola.seat()


async def test_a_record_finishes_the_journal_of_one_who_was_voted_out(room, clock):
    kari, ola, per = await room.table("Kari", "Ola", "Per")
    await per.stop()
    await hurry(clock, 10)
    for person in kari, ola:
        person.send(drop=await per.seat())
    end = check_same_game(*await play_out(kari, ola))
    shutil.copy(end["record"], room.home("Per") / "records")
    again = await room.resume("Per").finish()
    assert check_story(again)["hash"] == end["hash"]
    assert named(again, "out") == [{"event": "out", "seat": await per.seat(), "why": "voted"}]
    assert not room.journals("Per")


async def test_the_record_of_one_who_voted_the_other_out_says_to_the_other_that_they_left(room, clock):
    room.shared = True
    kari, ola = await room.table("Kari", "Ola")
    await ola.stop()
    await hurry(clock, 10)
    kari.send(drop=await ola.seat())
    assert check_story(await kari.finish())["complete"] is False
    again = room.resume("Ola")
    await again.saw("start")
    await hurry(clock, 30, or_until=lambda: again.is_gone)
    assert check_story(await again.finish())["complete"] is False
    assert again.has("out", seat=await kari.seat(), why="left")
    assert not room.journals("Ola")


async def test_an_end_that_nobody_else_has_can_be_offered_again(room, clock, monkeypatch):
    kari, ola = await room.table("Kari", "Ola")
    append = JournalFile.append

    def lose_olas_done(file, data):
        if b"done" in data and file.journal.contents.owner.name == "Ola":
            raise Problem("home.unwritable", path="", cause="")
        append(file, data)

    with monkeypatch.context() as patched:
        patched.setattr(JournalFile, "append", lose_olas_done)
        for person in kari, ola:
            person.send(auto=True)
        assert await ola.refusal() == "home.unwritable"
    await hurry(clock, LINGER_SECONDS + 1)
    await kari.finish()
    again = [room.resume("Kari"), room.resume("Ola")]
    check_same_game(kari.events, *[await person.finish() for person in again])
    assert room.journals("Kari") == room.journals("Ola") == []


async def test_a_record_that_cannot_be_written_is_written_by_resume(room, monkeypatch):
    def fail(path, data):
        raise Problem("home.unwritable", path=path, cause="")

    with monkeypatch.context() as patched:
        patched.setattr(records, "write_whole", fail)
        assert await room.host("Kari", 2, 1, bot="easy").refusal() == "home.unwritable"
    assert check_story(await room.resume("Kari").finish())["complete"]
    assert not room.journals("Kari")


async def test_join_does_not_fall_back_on_a_game_from_another_day(room):
    kari, ola = await room.table("Kari", "Ola")
    for person in kari, ola:
        await person.stop()
    os.utime(*room.journals("Ola"), (0, 0))
    assert await room.join("Ola", await kari.address()).refusal() == "connect.refused"
    assert await room.resume("Ola").saw("start") == await ola.saw("start")


async def test_a_seat_that_was_on_loopback_stays_there_through_resume_and_a_rematch(room):
    kari, ola = await room.table("Kari", "Ola")
    await ola.stop()
    ola = room.resume("Ola", listen=None)
    await play_out(kari, ola)
    assert parse_listen(ola.session.rematch().settings.listen).is_loopback


async def test_practice_hides_no_game_among_friends_and_each_can_be_resumed_by_its_number(room):
    kari, ola = await room.table("Kari", "Ola")
    for person in kari, ola:
        await person.stop()
    practice = room.seat(start.play(room.options("Ola"), TableSettings(rules=HouseRules(), bots=2)))
    await practice.saw("ask")
    await practice.stop()
    games, problems = lookup.unfinished(room.home("Ola"), None)
    assert [(game.number, game.is_practice, game.yours) for game in games] == [
        (1, True, ("Ola",)),
        (2, False, ("Ola",)),
    ]
    assert problems == []
    for number, wanted in (None, ola), (1, practice), (2, ola):
        back = room.seat(start.resume(room.options("Ola"), number))
        assert await back.saw("start") == await wanted.saw("start")
        await back.stop()
    for number in 0, 3:
        assert await room.seat(start.resume(room.options("Ola"), number)).refusal() == "resume.no-such-game"


async def test_a_seat_that_resumes_alone_sees_the_game_where_it_stopped_and_its_own_address(room, clock):
    kari, ola = await room.table("Kari", "Ola")
    for person in kari, ola:
        await person.stop()
    back = room.resume("Ola")
    assert await back.saw("deal") == await ola.saw("deal")
    await hurry(clock, 10)
    assert f"You are at {await back.address()}" in (await back.saw("status"))["message"]
    assert back.has("ask") and back.has("waiting", seats=[await kari.seat()])
