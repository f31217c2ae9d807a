"""From `host` and `join` to the first deal."""

import pytest

from p2p_selbu.net import handshake
from p2p_selbu.net.queued_link import QueuedLink
from p2p_selbu.peer.lobby import host as lobby
from p2p_selbu.protocol.versions import newest
from tests.processes.story import check_same_game, named
from tests.session.room import hurry, play_out

pytestmark = pytest.mark.slow


async def gathered(room, *names, players=None, **options):
    people = [room.host(names[0], players, **options)]
    for name in names[1:]:
        people.append(room.join(name, await people[0].address(), **options))
        await people[-1].saw("lobby")
    return people


async def test_a_name_that_is_taken_gets_a_number(room):
    host, *_ = await gathered(room, "Bjørn", "bjørn", " Bjørn\x1b ")
    await host.saw("lobby", players=["Bjørn", "bjørn 2", "Bjørn 3"])


async def test_players_counts_the_host_and_its_bots(room):
    kari, ola = await room.table("Kari", "Ola", bots=2, bot="easy")
    assert [len(lobby["players"]) for lobby in named(kari.events, "lobby")] == [3, 4]
    assert len(check_same_game(await kari.finish(), await ola.finish())["totals"]) == 4


async def test_a_host_alone_cannot_start(room):
    assert "two to play" in await room.host("Kari").error(start=True)


async def test_guests_see_the_rules_that_they_will_sign(room):
    kari, ola = await gathered(room, "Kari", "Ola")
    assert await ola.error(rules={"trump": "none"}) == "Only the host can do that."
    kari.send(rules={"trump": "setesdal", "opp_ned": True, "made": [10, 15]})
    await ola.next("lobby")
    shown = await ola.next("lobby")
    kari.send(start=True)
    assert (await ola.saw("start"))["rules"] == shown["rules"] | {"rounds": "up-down"}
    assert (await ola.saw("fingerprint"))["text"] == shown["fingerprint"]
    assert len((await ola.saw("deal"))["trump"]) == 2


async def test_a_full_table_refuses_a_guest_and_takes_a_spectator(room):
    address = await room.host("Kari", bots=9).address()
    assert await room.join("Ola", address).refusal() == "door.full"
    assert not room.journals("Ola")
    assert (await room.join("Ola", address, watch=True).saw("lobby"))["you"] is None


async def test_a_started_table_refuses_a_stranger_at_every_port(room):
    for person in await room.table("Kari", "Ola"):
        assert await room.join("Per", await person.address()).refusal() == "door.started"


async def test_another_version_is_refused(room, monkeypatch):
    address = await room.host("Kari").address()
    read = handshake._read_greeting

    async def read_newer(stream):
        return newest() + 1, (await read(stream))[1]

    monkeypatch.setattr(handshake, "_read_greeting", read_newer)
    assert await room.join("Ola", address).refusal() == "link.version"


@pytest.mark.parametrize("leaves", [True, False])
async def test_a_guest_who_goes_frees_the_seat(room, leaves):
    kari, ola, per = await gathered(room, "Kari", "Ola", "Per")
    ola.send(leave=True) if leaves else ola.interrupt()
    await ola.finish()
    for person in kari, per:
        await person.saw("lobby", players=["Kari", "Per"])
    assert bool(room.journals("Ola")) != leaves


async def test_a_removed_guest_is_told_so_and_has_nothing_to_resume(room):
    kari, ola = await gathered(room, "Kari", "Ola")
    assert "no such guest" in await kari.error(remove=0)
    kari.send(remove=1)
    assert await ola.refusal() == "door.removed"
    assert not room.journals("Ola")


@pytest.mark.parametrize("leaves", [True, False])
async def test_a_host_who_goes_tells_the_guests(room, leaves):
    kari, ola = await gathered(room, "Kari", "Ola")
    kari.send(leave=True) if leaves else kari.interrupt()
    await kari.finish()
    assert await ola.refusal() == "door.closed"
    assert room.journals("Kari") == room.journals("Ola") == []


async def test_chat_reaches_the_whole_lobby_once_and_clean(room):
    kari, ola = await gathered(room, "Kari", "Ola")
    per = room.join("Per", await kari.address(), watch=True)
    await per.saw("lobby")
    ola.send(chat="hei\x1b[2J\npå deg")
    await per.saw("chat")
    per.send(chat="heia")
    for person in kari, ola, per:
        await person.saw("chat", name="Per")
        assert [(line["name"], line["text"]) for line in named(person.events, "chat")] == [
            ("Ola", "hei[2J på deg"),
            ("Per", "heia"),
        ]


async def test_a_guests_address_leads_to_the_host(room):
    kari, ola = await gathered(room, "Kari", "Ola")
    room.join("Per", await ola.address())
    await kari.saw("lobby", players=["Kari", "Ola", "Per"])


@pytest.mark.parametrize("resumes", [True, False])
async def test_a_guest_who_comes_back_to_the_lobby_leaves_no_old_journal_behind(room, resumes):
    kari, ola = await gathered(room, "Kari", "Ola", password="blåbær")
    await ola.stop()
    ola = room.resume("Ola") if resumes else room.join("Ola", await kari.address(), password="blåbær")
    await ola.saw("lobby", players=["Kari", "Ola"])
    kari.send(start=True)
    check_same_game(*await play_out(kari, ola))
    assert await room.resume("Ola").refusal() == "resume.nobody"


async def test_a_guest_whose_link_dies_unnoticed_by_the_host_keeps_name_and_place(room, monkeypatch):
    kari, ola, _ = await gathered(room, "Kari", "Ola", "Per")
    # The host's end learns nothing, as when a laptop is switched off.
    monkeypatch.setattr(lobby.HostLobby, "detach", lambda self, place: None)
    await ola.stop()
    again = room.join("Ola", await kari.address())
    assert (await again.saw("lobby"))["players"] == ["Kari", "Ola", "Per"]


async def test_a_guest_dials_again_when_the_lobby_link_breaks(room, monkeypatch):
    links, run = [], QueuedLink.run
    monkeypatch.setattr(QueuedLink, "run", lambda self, on_frame: links.append(self) or run(self, on_frame))
    kari, ola = await gathered(room, "Kari", "Ola")
    links[0].close()
    await ola.next("status")
    await ola.next("lobby", players=["Kari", "Ola"])
    kari.send(start=True)
    check_same_game(*await play_out(kari, ola))


async def test_a_line_sent_as_the_game_starts_is_for_the_table(room):
    kari, ola = await gathered(room, "Kari", "Ola")
    kari.send(start=True)
    kari.send(chat="lykke til")
    await ola.saw("chat", text="lykke til")
    assert not kari.has("error")


async def test_leaving_a_lobby_that_has_just_filled_opens_it_again_at_once(room):
    kari = room.host("Kari", 2)
    ola = room.join("Ola", await kari.address())
    ola.send(leave=True)
    await ola.finish()
    assert "without Ola" in (await kari.next("status"))["message"]
    await kari.next("lobby", players=["Kari"])
    assert (len(room.journals("Kari")), room.journals("Ola")) == (1, [])
    check_same_game(*await play_out(room.join("Per", await kari.address()), kari))
    assert len(named(kari.events, "listening")) == 1


async def test_a_guest_who_leaves_as_the_host_starts_sends_the_rest_back_to_the_lobby(room):
    kari, ola, per = await gathered(room, "Kari", "Ola", "Per")
    per.send(leave=True)
    kari.send(start=True)
    await per.finish()
    for person in kari, ola:
        await person.next("fingerprint")
        await person.next("lobby", players=["Kari", "Ola"])
    assert not kari.has("status", message="The game cannot begin without Per. Waiting…")
    kari.send(start=True)
    check_same_game(*await play_out(kari, ola))
    assert room.journals("Kari") == room.journals("Ola") == room.journals("Per") == []


async def test_a_guest_who_is_lost_before_the_lot_is_named_and_the_lobby_opens_again(room, clock):
    kari = room.host("Kari", 2)
    ola = room.join("Ola", await kari.address())
    ola.on_event = lambda event: event["event"] == "lobby" and ola.interrupt()
    await ola.finish()
    await kari.next("fingerprint")
    assert await kari.error(drop=1) == await kari.error(remove=1)
    await hurry(clock, 10)
    assert "without Ola" in (await kari.next("status"))["message"]
    await kari.next("lobby", players=["Kari"])


async def test_a_start_that_fails_is_an_error_when_nobody_could_start_again(room, clock):
    kari, ola = await gathered(room, "Kari", "Ola")
    ola.interrupt()
    kari.send(start=True)
    kari.end_input()
    await hurry(clock, 15, or_until=lambda: kari.is_gone)
    assert await kari.refusal() == "table.off-stalled"


async def test_guests_wait_for_a_host_whose_machine_restarts(room, clock):
    kari, ola = await gathered(room, "Kari", "Ola", password="blåbær", is_shutting_down=lambda: True)
    await kari.stop()
    await ola.next("status")
    await hurry(clock, 25)
    again = room.host("Kari", 2, listen=await kari.address(), password="blåbær")
    await ola.saw("deal")
    await ola.stop()
    check_same_game(*await play_out(again, room.resume("Ola")))


@pytest.mark.parametrize("interactive", [True, False])
async def test_a_person_waits_for_a_lost_host_until_they_leave_and_a_program_for_its_patience(
    room, clock, interactive
):
    kari, ola = await gathered(
        room, "Kari", "Ola", patience=40, interactive=interactive, is_shutting_down=lambda: True
    )
    await kari.stop()
    await ola.next("status")
    clock.jump(41)
    await hurry(clock, 2)
    if interactive:
        ola.send(leave=True)
        await ola.finish()
    else:
        assert await ola.refusal() == "lobby.lost"
    assert bool(room.journals("Ola")) != interactive


async def test_a_host_whose_input_has_ended_is_told_that_nobody_can_start(room):
    kari = room.host("Kari")
    kari.end_input()
    assert "--players" in (await kari.saw("status"))["message"]


async def test_a_port_in_use_is_refused_and_leaves_no_journal(room):
    address = await room.host("Kari").address()
    assert await room.host("Ola", listen=address).refusal() == "listen.in-use"
    assert await room.join("Ola", address, listen=address).refusal() == "listen.in-use"
    assert not room.journals("Ola")
