"""The evening, the club and people's names, from one table to the next over real links."""

import json

from p2p_selbu.client.commands import HoldStart, Rename
from p2p_selbu.client.notices import NeedName
from p2p_selbu.client.settings import TableSettings
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.peer.lobby.host import HostLobby
from p2p_selbu.session import start
from p2p_selbu.store import clubs, records
from tests.session.room import admit, play_out, reach, until


def stored_club(room, name):
    [club] = json.loads((room.home(name) / "clubs.json").read_bytes())["clubs"]
    return club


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
    started = await guest.saw("start", club="Tirsdag", tonight=[first])
    assert sorted(started["players"]) == ["Karianne", "Ola"]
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


async def test_a_members_key_that_is_copied_into_a_charter_makes_no_member_of_its_host(room, monkeypatch):
    kari, ola = await club_table(room, "Kari", "Ola")
    kari.send(start=True)
    await play_out(kari, ola)
    [path], [known] = room.home("Kari").glob("records/*"), clubs.known(room.home("Kari"))
    copied = records.checked(path.read_bytes(), None)[1].position.charter.roster[0]
    before, honest = stored_club(room, "Ola"), HostLobby._charter_with

    def with_kari(*arguments):
        charter = honest(*arguments)
        return charter.with_roster([*charter.roster, copied])

    monkeypatch.setattr(HostLobby, "_charter_with", with_kari)
    table = TableSettings(rules=HouseRules(max_cards=1), players=2, club=known.club)
    mons = room.seat(start.host(room.options("Mons"), table))
    ola = room.join("Ola", await mons.address())
    await until(lambda: "Mons" in stored_club(room, "Ola")["people"], ola)
    assert stored_club(room, "Ola")["members"] == before["members"] != []
    for person in mons, ola:
        person.interrupt()


async def test_a_lobby_knows_the_club_from_its_games_when_the_clubs_file_is_damaged(room):
    kari, ola = await club_table(room, "Kari", "Ola")
    kari.send(start=True)
    await play_out(kari, ola)
    (room.home("Kari") / "clubs.json").write_text("{")
    kari, ola = await club_table(room, "Kari", "Ola")
    kari.send(start=True)
    await kari.saw("start")
    assert stored_club(room, "Kari")["id"] == stored_club(room, "Ola")["id"]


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
