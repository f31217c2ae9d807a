"""What real sessions write in the evening's file, and a pause of a week."""

import shutil
import time

import pytest

from p2p_selbu.session.remembered import recall
from p2p_selbu.store import records, tonight
from p2p_selbu.store.history import lookup
from tests.session.room import play_out, reach

pytestmark = pytest.mark.usefixtures("small_deck")


async def test_a_game_becomes_the_evening_of_those_who_end_it_and_of_one_who_leaves_it(room, monkeypatch):
    kari, ola, per = await room.table("Kari", "Ola", "Per")
    table = bytes.fromhex((await per.saw("start"))["table"])
    per.send(leave=True)
    await per.finish()
    await play_out(kari, ola)
    name = table, bytes.fromhex((await kari.saw("end"))["hash"])
    assert await kari.saw("evening", agreed=True) == await ola.saw("evening")
    assert ((await recall(room.home("Kari"))).games, tonight.left(room.home("Kari"))) == ((name,), ())
    assert tonight.left(room.home("Per")) == (table,)
    assert tonight.running_score(room.home("Per"), time.time()).missing == 1

    # Its file counts in the next lobby, also among more copied files than a lobby verifies.
    monkeypatch.setattr(lookup, "BYTES_AT_THE_END", 0)
    shutil.copytree(room.home("Kari") / "records", room.home("Per") / "records", dirs_exist_ok=True)
    brought = await recall(room.home("Per"))
    assert (brought.games, list(brought.summaries)) == ((name,), [name])


@pytest.mark.slow
async def test_one_who_watches_another_table_sees_its_bill_also_before_its_rematch(room):
    await play_out(*await room.table("Tor", "Liv"))
    kari, ola = await room.table("Kari", "Ola")
    tor = room.join("Tor", await kari.address(), watch=True)
    await tor.saw("start")
    await play_out(kari, ola)
    await tor.finish()
    again = room.seat(tor.session.rematch())
    assert await again.saw("evening") == await tor.saw("evening") == await kari.saw("evening")
    again.interrupt()


@pytest.mark.parametrize(("round_", "hours", "paused"), [(1, 7, None), (1, 8, True), (2, 8, None)])
async def test_a_pause_of_eight_hours_is_in_the_record_if_a_muster_follows(
    room, monkeypatch, round_, hours, paused
):
    people = await room.table("Kari", "Ola")
    await reach(round_, *people)
    for person in people:
        await person.stop()
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + hours * 3600)
    await play_out(*(room.resume(name) for name in ("Kari", "Ola")))
    [path] = room.home("Ola").glob("records/*")
    assert records.read(path).paused == paused


@pytest.mark.parametrize("way", ["leave", "retire"])
async def test_one_who_goes_from_a_game_that_their_laptop_slept_in_brings_it_that_evening(
    room, monkeypatch, way
):
    kari, ola, per = await room.table("Kari", "Ola", "Per")
    await reach(1, kari, ola, per)
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + 7 * 24 * 3600)
    per.send(**{way: True})
    await play_out(kari, ola)
    await per.finish()
    [game] = (await recall(room.home("Per"))).games
    assert game.table.hex() == (await per.saw("start"))["table"]
