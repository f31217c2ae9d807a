"""Who gets into the game after this one, and under which name."""

import pytest

from p2p_selbu.client.commands import Begin, LeaveTable
from p2p_selbu.client.notices import RematchAnswers
from tests.processes.story import named
from tests.session.room import admit, hurry, play_out, reach, until

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("small_deck")]


async def name_in_game(person):
    start = await person.saw("start")
    return start["players"][start["seat"]]


def again(room, *people):
    return [room.seat(person.session.rematch()) for person in people]


async def back_as_ola_2(room):
    """Ola leaves, comes late and plays to the end."""
    kari, ola, per = await room.table("Kari", "Ola", "Per")
    ola.send(leave=True)
    await ola.finish()
    ola = room.join("Ola", await kari.address(), late=True)
    await admit("Ola 2", kari, per)
    await reach(2, kari, per, ola)
    return kari, per, ola


async def test_one_who_came_back_with_a_number_loses_it_in_the_rematch_also_after_a_resume(room):
    kari, per, ola = await back_as_ola_2(room)
    await ola.stop()
    ola = room.resume("Ola 2", home=room.home("Ola"))
    await reach(2, ola)
    await play_out(kari, per, ola)
    people = again(room, kari, per, ola)
    assert [await name_in_game(person) for person in people] == ["Kari", "Per", "Ola"]


@pytest.mark.slow
async def test_the_place_and_the_wish_hold_when_the_rematch_fails_to_start(room, clock):
    people = await back_as_ola_2(room)
    await play_out(*people)
    kari, per = again(room, *people[:2])
    await per.saw("lobby")
    kari.on_event = lambda event: event.get("players") == ["Kari", "Per", "Ola"] and per.interrupt()
    [ola] = again(room, people[2])
    await ola.saw("fingerprint")
    await hurry(clock, 60, or_until=lambda: ola.has("start"))
    assert sorted((await ola.saw("start"))["players"]) == ["Kari", "Ola"]


@pytest.mark.slow
async def test_a_host_keeps_its_number_since_the_others_know_its_lobby_by_name(room, clock):
    kari, ola = await room.table("Kari", "Ola", bots=1)
    ola.send(leave=True)
    await ola.finish()
    ola = room.join("Ola", await kari.address(), late=True)
    await admit("Ola 2", kari)
    await reach(2, kari, ola)
    liv = room.join("Liv", await kari.address(), late=True)
    await ola.hears_knock("Liv")
    await play_out(kari, ola)
    await liv.finish()
    ola, liv = again(room, ola, liv)
    await hurry(clock, 10, or_until=lambda: liv.has("lobby"))
    assert (await liv.saw("lobby"))["players"][::2] == ["Ola 2", "Liv"]


@pytest.mark.parametrize("first_stays", [pytest.param(True, marks=pytest.mark.slow), False])
async def test_two_namesakes_who_have_played_together_keep_their_names(room, clock, first_stays):
    kari = room.host("Kari", 3, bot="easy")
    first = room.join("Ola", await kari.address(), bot="easy")
    await first.saw("lobby")
    second = room.join("Ola", await kari.address(), home=room.home("second"))
    await second.saw("ask")
    if not first_stays:
        first.send(leave=True)
    await play_out(second)
    await kari.finish(), await first.finish()
    _, second = again(room, kari, second)
    await second.saw("lobby")
    if first_stays:
        assert await name_in_game(*again(room, first)) == "Ola"
    assert await name_in_game(second) == "Ola 2"


async def test_a_number_that_the_player_chose_stays(room):
    people = await room.table("Kari", "Spiller 2", bot="easy")
    for person in people:
        await person.finish()
    assert await name_in_game(again(room, *people)[1]) == "Spiller 2"


async def test_one_who_was_still_asking_does_not_take_the_place_of_a_namesake(room):
    kari, ola = await room.table("Kari", "Ola")
    await reach(2, kari, ola)
    late = room.join("Ola", await kari.address(), late=True, home=room.home("second"))
    await kari.hears_knock("Ola 2")
    await play_out(kari, ola)
    await late.finish()
    _, late = again(room, kari, late)
    assert (await late.saw("lobby"))["starts_at"] == 3
    assert [await name_in_game(person) for person in (*again(room, ola), late)] == ["Ola", "Ola 2"]


async def test_a_guest_who_came_twice_gets_the_name_back_when_the_start_fails(room, clock):
    kari = room.host("Kari", 3)
    ghost = room.join("Ola", await kari.address())
    await ghost.saw("lobby")
    kari.on_event = lambda event: event.get("players") == ["Kari", "Ola", "Ola 2"] and ghost.interrupt()
    ola = room.join("Ola", await kari.address(), home=room.home("second"))
    await ola.saw("fingerprint")
    await hurry(clock, 30, or_until=lambda: len(named(ola.events, "lobby")[-1]["players"]) == 2)
    assert named(ola.events, "lobby")[-1]["players"] == ["Kari", "Ola"]


@pytest.mark.parametrize(
    "how", ["asking", *(pytest.param(how, marks=pytest.mark.slow) for how in ("watching", "refused", "held"))]
)
async def test_the_only_player_left_opens_a_lobby_for_one_without_a_seat(room, clock, how):
    if how == "held":
        kari = room.host("Kari", 3, 1, interactive=True)
        ola = room.join("Ola", await kari.address())
        await reach(2, kari, ola)
        await ola.stop()
        await hurry(clock, 10)
        kari.send(stand_in=await ola.seat())
        await kari.saw("seated")
        ola = room.resume("Ola")
        await ola.saw("out")
    else:
        kari = room.host("Kari", 2, 1, interactive=True)
        await reach(2, kari)
        ola = room.join("Ola", await kari.address(), watch=how == "watching", late=how != "watching")
        await ola.saw("deal")
    if how == "refused":
        await kari.hears_knock("Ola")
        kari.send(refuse="Ola")
        await ola.saw("status")
    kari.send(auto=True)
    await ola.finish()
    await until(lambda: any(isinstance(each, RematchAnswers) for each in kari.notices), kari)
    [ola] = again(room, ola)
    kari.tell(LeaveTable())
    await kari.finish()
    [kari] = again(room, kari)
    await ola.saw("lobby")
    assert "may still come" in (await kari.saw("status"))["message"]
    kari.tell(Begin())
    assert ("Ola" in (await ola.saw("start"))["players"]) == (how not in ("watching", "refused"))


@pytest.mark.slow
async def test_one_who_was_voted_out_and_saw_the_end_is_seated_in_the_rematch(room, clock):
    kari, ola, per = await room.table("Kari", "Ola", "Per")
    await ola.stop()
    await hurry(clock, 10)
    for person in kari, per:
        person.send(drop=await ola.seat())
    await kari.saw("out")
    ola = room.resume("Ola")
    await ola.saw("out")
    await play_out(kari, per)
    await ola.finish()
    _, ola = again(room, kari, ola)
    await ola.saw("lobby")
    again(room, per)
    assert await name_in_game(ola) == "Ola"
