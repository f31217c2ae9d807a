"""The evening, the club and people's names, from one table to the next over real links."""

from p2p_selbu.client.commands import HoldStart, Rename
from p2p_selbu.client.notices import NeedName
from p2p_selbu.store import clubs
from tests.session.room import admit, play_out, reach, until


async def club_table(room, host, *guests):
    people = [room.host(host)]
    people[0].send(club="Tirsdag")
    await people[0].saw("lobby", club="Tirsdag")
    for name in guests:
        people.append(room.join(name, await people[0].address()))
        await people[-1].saw("lobby")
    return people


async def test_a_rematch_keeps_the_evening_and_the_club_and_new_names(room):
    kari, ola = await club_table(room, "Kari", "Ola")
    kari.send(start=True)
    await ola.saw("start", club="Tirsdag", tonight=[])
    await play_out(kari, ola)
    first = (await kari.saw("end"))["hash"]
    host = room.seat(kari.session.rematch())
    host.tell(HoldStart(True))
    host.send(rename="Karianne")
    await host.saw("lobby", players=["Karianne"])
    guest = room.seat(ola.session.rematch())
    start = await guest.saw("start", club="Tirsdag", tonight=[first])
    assert sorted(start["players"]) == ["Karianne", "Ola"]
    await play_out(host, guest)
    [club] = clubs.known(room.home("Ola"))
    assert len(clubs.games(room.home("Ola"), club.club.id)) == 2


async def test_another_member_hosts_the_same_club_and_a_newcomer_sees_the_game_before_having_it(room):
    kari, ola = await club_table(room, "Kari", "Ola")
    kari.send(rules={"stake": 0.5})
    kari.send(start=True)
    await ola.saw("start")
    await play_out(kari, ola)
    first = (await kari.saw("end"))["hash"]
    ola, per = await club_table(room, "Ola", "Per")
    lobby = await per.saw("lobby", club="Tirsdag", tonight=[first])
    [game] = lobby["games"]
    assert (sorted(game["players"]), game["stake"], game["brought_by"]) == (["Kari", "Ola"], 0.5, ["Ola"])
    assert lobby["rules"]["stake"] == 0.5 and not game["checked"]
    ola.send(settle_without=first)
    ola.send(start=True)
    await per.saw("start", tonight=[])
    assert clubs.known(room.home("Per"))[0].club == clubs.known(room.home("Kari"))[0].club


async def test_a_latecomer_remembers_the_club_and_a_spectator_does_not(room):
    kari, ola = await club_table(room, "Kari", "Ola")
    await room.join("Tor", await kari.address(), watch=True).saw("lobby")
    kari.send(start=True)
    await reach(1, kari, ola)
    per = room.join("Per", await kari.address(), late=True)
    await admit("Per", kari, ola)
    await reach(2, kari, ola, per)
    assert [len(clubs.known(room.home(name))) for name in ("Per", "Tor")] == [1, 0]


async def test_a_second_window_asks_who_plays_in_it_but_a_namesake_on_another_laptop_is_not_asked(room):
    address = await room.host("Nina").address()
    second = room.join(None, address, home=room.home("Nina"), usual_name="Nina", interactive=True)
    await until(lambda: NeedName("Nina") in second.notices, second)
    second.tell(Rename("Gro"))
    await second.saw("lobby", players=["Nina", "Gro"])
    await room.join(None, address, usual_name="Nina", interactive=True).saw("lobby", you=2)
