"""Strangers cost their own links, and never the table's."""

import trio

from p2p_selbu.net import handshake
from p2p_selbu.net.listener import MAX_HANDSHAKES
from p2p_selbu.peer import mesh
from p2p_selbu.peer.lobby import host as host_lobby
from p2p_selbu.peer.runner import LINGER_SECONDS
from p2p_selbu.protocol.wire import frames
from p2p_selbu.protocol.wire.frames import Hello, LobbyChat, Refusal, Welcome
from tests.processes.story import check_same_game, named
from tests.session import nuisance
from tests.session.room import hurry, play_out, until


async def test_garbage_floods_and_oversized_frames_cost_the_link_and_the_game_goes_on(room):
    kari, ola = await room.table("Kari", "Ola")
    address, table = await kari.address(), (await kari.saw("start"))["table"]
    with trio.fail_after(60):
        for greeting in nuisance.BAD_GREETINGS.values():
            await nuisance.greet_until_cut_off(address, greeting())
        for batch in nuisance.BAD_FRAMES.values():
            link, answer = await nuisance.watch(address, table)
            assert answer == Welcome()
            await nuisance.send_until_cut_off(link, batch())
    check_same_game(*await play_out(kari, ola))
    assert not named(kari.events, "out")


async def test_a_guest_who_floods_or_garbles_the_lobby_loses_the_seat(room):
    kari = room.host("Kari")
    for batch in [frames.encode(LobbyChat("Kari", "spam"))] * 1000, nuisance.BAD_FRAMES["garbage"]():
        link, _ = await nuisance.call(await kari.address(), Hello("sit", "Ola"))
        await kari.next("lobby", players=["Kari", "Ola"])
        with trio.fail_after(60):
            await nuisance.send_until_cut_off(link, batch)
        await kari.next("lobby", players=["Kari"])
    assert {line["name"] for line in named(kari.events, "chat")} == {"Ola"}
    assert len(named(kari.events, "chat")) < 1000


async def test_a_guest_who_falls_silent_in_the_lobby_frees_the_seat(room, clock):
    kari = room.host("Kari")
    link, _ = await nuisance.call(await kari.address(), Hello("sit", "Ola"))
    await kari.next("lobby", players=["Kari", "Ola"])
    await hurry(clock, 10)
    assert named(kari.events, "lobby")[-1]["players"] == ["Kari"]
    await link.aclose()


async def test_idle_connections_are_shed_and_keep_no_seat_from_rejoining(room):
    kari, ola = await room.table("Kari", "Ola")
    await ola.stop()
    shed = []

    async def idle(stream):
        async with stream:
            shed.append(await stream.receive_some())

    async with trio.open_nursery() as nursery:
        for _ in range(200):
            nursery.start_soon(idle, await nuisance.connect(await kari.address()))
        await until(lambda: len(shed) >= 200 - MAX_HANDSHAKES)
        check_same_game(*await play_out(kari, room.join("Ola", await kari.address())))
        nursery.cancel_scope.cancel()


async def test_spectators_who_never_read_fill_their_own_places_and_stall_nobody(room, clock, monkeypatch):
    monkeypatch.setattr(mesh, "MAX_SPECTATORS", 2)
    kari, ola = await room.table("Kari", "Ola")
    address, table = await kari.address(), (await kari.saw("start"))["table"]
    await ola.stop()
    for _ in range(2):
        room.nursery.start_soon(nuisance.never_read, (await nuisance.watch(address, table))[0])
    assert await room.join("Per", address, watch=True).refusal() == "door.crowded"
    again = room.join("Ola", address, bot="easy")
    kari.send(auto=True)
    await kari.saw("end")
    await again.finish()
    await hurry(clock, LINGER_SECONDS + 1)
    check_same_game(await kari.finish(), again.events)


async def test_a_lobby_takes_only_so_many_spectators(room, monkeypatch):
    monkeypatch.setattr(host_lobby, "MAX_SPECTATORS", 1)
    address = await room.host("Kari").address()
    await room.join("Ola", address, watch=True).saw("lobby")
    assert await room.join("Per", address, watch=True).refusal() == "door.crowded"


async def test_a_link_for_another_table_is_refused(room):
    kari, _ = await room.table("Kari", "Ola")
    link, answer = await nuisance.watch(await kari.address(), "00" * 32)
    await link.aclose()
    assert answer == Refusal("other-table")


async def test_ctrl_c_cannot_land_in_the_middle_of_a_handshake(room, monkeypatch):
    protected, greet = [], handshake._greet

    def note_and_greet(*arguments):
        protected.append(trio.lowlevel.currently_ki_protected())
        return greet(*arguments)

    monkeypatch.setattr(handshake, "_greet", note_and_greet)
    await room.table("Kari", "Ola")
    assert set(protected) == {True}
