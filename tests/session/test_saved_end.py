"""A lost player copies a saved game into the home, and resumes."""

import shutil

import pytest

from p2p_selbu.client.notices import Status
from tests.processes.story import check_same_game, check_story
from tests.session.room import hurry, play_out, reach

pytestmark = pytest.mark.slow


def told(person):
    return [notice.key for notice in person.notices if isinstance(notice, Status)]


async def finish_without(clock, lost, *staying):
    """The lost stop, and the others play to the end with bots in their seats."""
    for person in lost:
        await person.stop()
    await hurry(clock, 10)
    for person in staying:
        for each in lost:
            person.send(stand_in=await each.seat())
    await staying[0].saw("seated", how="stand-in")
    return check_same_game(*await play_out(*staying))


def copy(end, room, name):
    (room.home(name) / "records").mkdir(exist_ok=True)
    shutil.copy(end["record"], room.home(name) / "records")


@pytest.mark.parametrize("knew", [False, True], ids=["never back", "back and lost again"])
async def test_one_of_two_who_was_stood_in_for_gets_the_true_end_from_the_saved_game(room, clock, knew):
    kari, ola = await room.table("Kari", "Ola")
    await reach(2, kari, ola)
    await ola.stop()
    await hurry(clock, 10)
    kari.send(stand_in=await ola.seat())
    await kari.saw("seated", how="stand-in")
    if knew:
        ola = room.resume("Ola")
        await ola.saw("held")
        await ola.stop()
    end = check_same_game(*await play_out(kari))
    copy(end, room, "Ola")
    ola = room.resume("Ola")
    await ola.saw("start")
    await hurry(clock, 30, or_until=lambda: ola.is_gone)
    assert check_story(await ola.finish())["hash"] == end["hash"]
    assert len(list(room.home("Ola").glob("records/*"))) == 1 and not room.journals("Ola")


async def test_a_record_that_one_of_three_made_alone_ends_nobody_elses_game(room, clock):
    kari, ola, per = await room.table("Kari", "Ola", "Per")
    forged = await finish_without(clock, [kari, ola], per)
    copy(forged, room, "Ola")
    kari, ola = room.resume("Kari"), room.resume("Ola")
    await ola.saw("out", seat=await per.seat(), why="left")
    assert check_same_game(*await play_out(kari, ola))["hash"] != forged["hash"]


async def test_a_record_by_half_the_table_is_shown_and_the_other_half_keep_their_seats(room, clock):
    kari, ola, per, eva = await room.table("Kari", "Ola", "Per", "Eva")
    end = await finish_without(clock, [kari, ola], per, eva)
    copy(end, room, "Ola")
    ola = room.resume("Ola")
    assert (await ola.saw("end"))["hash"] == end["hash"]
    await ola.finish()
    assert "absence.seat-kept" in told(ola) and room.journals("Ola")


async def test_a_record_from_an_old_copy_of_the_other_seat_undoes_no_round(room, clock):
    kari, ola = await room.table("Kari", "Ola")
    shutil.copytree(room.home("Kari"), room.home("copy"))
    await reach(2, kari, ola)
    for person in kari, ola:
        await person.stop()
    kari = room.resume("Kari", home=room.home("copy"))
    await kari.saw("start")
    forged = await finish_without(clock, [ola], kari)
    copy(forged, room, "Ola")
    ola = room.resume("Ola")
    await ola.saw("start")
    await hurry(clock, 10, or_until=lambda: ola.is_gone)
    assert ola.has("score", round=1) and not ola.has("end", hash=forged["hash"])
