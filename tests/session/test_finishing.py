"""Finishing early and taking over a held seat, over real links. The simulator has the faults."""

import pytest

from p2p_selbu.client.commands import TakeOver
from p2p_selbu.client.notices import SeatOffer
from tests.processes.story import check_same_game, last_telling, named
from tests.session.room import admit, play_out, reach, until

FIVE_ROUNDS = {"max_cards": 3, "middle": "once"}


async def test_a_game_that_all_agree_to_finish_ends_complete_after_that_round(room):
    kari, ola = await room.table("Kari", "Ola", rules=FIVE_ROUNDS)
    kari.send(finish=True)
    await ola.saw("finish", agreed=["Kari"], waiting_for=["Ola"])
    ola.send(finish=True)
    await kari.saw("finish", waiting_for=[])
    for events in await play_out(kari, ola):
        (end,) = named(events, "end")
        assert end["complete"] and end["early"] and end["winners"] and end["all_time"] == []
        assert len(named(events, "score")) == 1 and named(events, "evening")


@pytest.mark.slow
async def test_a_held_seat_goes_from_laptop_to_laptop_by_the_option_and_by_the_offer(room):
    kari, ola, eirik = await room.table("Kari", "Ola", "Eirik", rules=FIVE_ROUNDS)
    eirik.send(hand_over=True)
    await reach(2, kari, ola)
    await eirik.finish()
    per = room.join("Per", await kari.address(), late=True, take_over="eirik")
    await admit("Per", kari, ola)
    assert kari.knock("Per")["take_over"] == "Eirik"
    await reach(3, kari, ola, per)
    per.send(hand_over=True)
    await reach(4, kari, ola)
    await per.finish()
    room.home("Per").rename(room.home("Per").with_name("lost"))
    again = room.join("Per", await kari.address(), late=True, interactive=True)
    await until(lambda: SeatOffer("Per") in again.notices)
    again.tell(TakeOver(True))
    await admit("Per", kari, ola)
    await reach(5, kari, ola, again)
    again.send(auto=True)
    again.end_input()
    check_same_game(*await play_out(kari, ola), await again.finish())
    taken = [each for each in named(last_telling(kari.events), "seated") if each["how"] == "take-over"]
    assert [(each["name"], each["before"], each["round"]) for each in taken] == [
        ("Per", "Eirik", 3),
        ("Per", "Per", 5),
    ]
    assert set(named(kari.events, "evening")[-1]["points"]) == {"Kari", "Ola", "Per"}


@pytest.mark.slow
@pytest.mark.parametrize(("asked", "seat", "typed"), [("Bjørn", "Bjørn", "bjorn"), ("Ola", "Ola 2", "Ola")])
async def test_a_seat_stays_its_persons_though_the_name_is_typed_with_no_accent_or_number(
    room, asked, seat, typed
):
    ola = room.host("Ola", 3, rules=FIVE_ROUNDS)
    kari = room.join("Kari", address := await ola.address())
    await kari.saw("lobby")
    gone = room.join(asked, address, home=room.home("dying"))
    await gone.saw("ask")
    gone.send(hand_over=True)
    await reach(2, kari, ola)
    await gone.finish()
    back = room.join(typed, address, late=True, take_over=seat, home=room.home("borrowed"))
    await admit(seat, kari, ola)
    await reach(3, kari, ola, back)
    assert (await kari.saw("seated", how="take-over"))["name"] == seat
    for person in kari, ola, back:
        person.interrupt()
