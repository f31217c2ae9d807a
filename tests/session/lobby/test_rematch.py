"""From the end screen to the next game, over real links. The simulator has the rest of the cases."""

import pytest
import trio

from p2p_selbu.client.commands import LeaveTable
from p2p_selbu.client.notices import Chat, RematchAnswers
from p2p_selbu.peer.lobby.tonight import NOTHING_REMEMBERED
from p2p_selbu.session import tables
from tests.processes.story import check_same_game
from tests.session.room import hurry, play_out, until


async def test_a_rematch_seats_the_same_people_and_bots_whoever_asks_first(room):
    kari, ola = await room.table("Kari", "Ola", bots=1, password="blåbær")
    per = room.join("Per", await ola.address(), watch=True, password="blåbær")
    await per.saw("deal")
    first = check_same_game(*await play_out(kari, ola), await per.finish())
    guest = room.seat(ola.session.rematch())
    await guest.saw("status")
    host, watcher = room.seat(kari.session.rematch()), room.seat(per.session.rematch())
    await watcher.saw("deal")
    second = check_same_game(*await play_out(host, guest), await watcher.finish())
    before, after = await ola.saw("start"), await guest.saw("start")
    assert (sorted(after["players"]), after["rules"]) == (sorted(before["players"]), before["rules"])
    assert second["hash"] != first["hash"]


async def test_the_next_person_opens_the_rematch_when_the_host_has_left(room):
    kari, ola, per = await room.table("Kari", "Ola", "Per")
    kari.send(leave=True)
    await kari.finish()
    await play_out(ola, per)
    assert kari.session.rematch() is None
    again = [room.seat(person.session.rematch()) for person in (ola, per)]
    check_same_game(*await play_out(*again))
    assert sorted((await again[0].saw("start"))["players"]) == ["Ola", "Per"]


async def test_the_end_screen_has_chat_shows_who_has_asked_and_lets_the_next_person_host(room, clock):
    kari, ola, per = people = await room.table("Kari", "Ola", "Per", bot="easy", interactive=True)
    for person in people:
        await until(lambda person=person: any(isinstance(each, RematchAnswers) for each in person.notices))
        assert not room.journals(person.session.settings.name)
    kari.send(chat="takk for spillet")
    await until(lambda: Chat("Kari", "takk for spillet") in per.notices)
    await hurry(clock, 3)

    async def say_yes(person):
        person.tell(LeaveTable())
        await person.finish()
        return room.seat(person.session.rematch())

    guest = await say_yes(per)
    await hurry(clock, 2)
    await until(lambda: RematchAnswers(("Per",), ("Kari",), ()) in ola.notices)
    await kari.stop()
    host = await say_yes(ola)
    await hurry(clock, 8, or_until=lambda: host.has("start"))
    assert (await guest.saw("lobby"))["players"] == ["Ola", "Per"]
    assert (await host.saw("end"))["hash"] == (await guest.saw("end"))["hash"]


@pytest.mark.parametrize("slow", ["Kari", "Per"])
async def test_one_whose_history_is_slow_to_read_is_not_taken_to_have_said_no(room, clock, monkeypatch, slow):
    async def recall(home):
        await trio.sleep(15 * (home == room.home(slow)))
        return NOTHING_REMEMBERED

    people = await room.table("Kari", "Ola", "Per")
    await play_out(*people)
    monkeypatch.setattr(tables, "recall", recall)
    again = [room.seat(each.session.rematch()) for each in people]
    await hurry(clock, 30, or_until=lambda: again[1].has("start"))
    assert sorted((await again[1].saw("start"))["players"]) == ["Kari", "Ola", "Per"]
