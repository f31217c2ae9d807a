"""Planted errors in real sessions on loopback, and what the log says of their links."""

import logging

import pytest
import trio

from p2p_selbu.errors import Unreachable
from p2p_selbu.net import handshake
from p2p_selbu.net.addresses import parse_address
from p2p_selbu.net.dial import dial
from p2p_selbu.peer.lobby import guest as guest_lobby
from p2p_selbu.peer.lobby import host as host_lobby
from p2p_selbu.protocol import chain
from p2p_selbu.protocol.wire import frames
from p2p_selbu.protocol.wire.frames import Hello
from p2p_selbu.session.rematch import throwaway_auth
from p2p_selbu.store.history import games
from tests.logged_errors import plant
from tests.processes.story import named
from tests.session.room import play_out, until
from tests.sim.shortcuts import shortcuts


@pytest.fixture(autouse=True)
def _small_deck():
    with shortcuts(6):
        yield


def warnings(person):
    return [each for each in named(person.events, "status") if "--log" in str(each)]


async def test_errors_in_a_lobby_cost_a_line_or_a_stranger_and_are_told_once(room, monkeypatch, errors):
    kari = room.host("Kari")
    ola = room.join("Ola", address := await kari.address())
    await ola.saw("lobby")
    plant(monkeypatch, host_lobby, "clean", lambda text: text == "fails at the host")
    plant(monkeypatch, guest_lobby, "clean", lambda text: text == "fails at the guest")
    plant(monkeypatch, host_lobby, "lobby_notice", lambda draft, *_: "Per" in draft.charter.names)
    for text in "fails at the host", "fails at the guest", "arrives":
        ola.send(chat=text)
    assert (await ola.saw("chat"))["text"] == "arrives"
    with pytest.raises(Unreachable):
        await dial(parse_address(address), throwaway_auth(None), Hello("sit", "Per"))
    kari.send(start=True)
    await play_out(kari, ola)
    assert (await kari.saw("start"))["players"] in (["Kari", "Ola"], ["Ola", "Kari"])
    assert len(errors) == 3 and len(warnings(kari)) == len(warnings(ola)) == 1


@pytest.mark.parametrize(("name", "key"), [("check_password", "link.lost"), ("offer_password", "log.link")])
async def test_an_error_in_a_handshake_costs_that_connection(room, monkeypatch, errors, name, key):
    address = await room.host("Kari").address()
    with monkeypatch.context() as patch:
        plant(patch, handshake, name)
        assert await room.join("Ola", address).refusal() == key
    await room.join("Ola", address).saw("lobby")
    assert len(errors) == 1


async def test_the_game_ends_though_the_history_fails(room, monkeypatch, errors):
    plant(monkeypatch, games, "remember")
    kari = room.host("Kari", 2, 1, bot="easy")
    await kari.saw("end")
    assert len(errors) == 1 and warnings(kari)


async def test_a_journal_that_cannot_be_restored_is_named_and_kept(room, monkeypatch, errors):
    [kari] = await room.table("Kari", bots=1)
    await kari.stop()
    with monkeypatch.context() as patch:
        plant(patch, chain, "table_named")
        kari = room.resume("Kari")
        assert await kari.refusal() == "log.resume"
    assert "Kari" in kari.problem.facts["names"] and len(errors) == 1
    await play_out(room.resume("Kari"))


async def test_the_log_says_why_each_link_was_closed(room, caplog):
    caplog.set_level(logging.INFO, "p2p_selbu")

    async def says(*words):
        await until(
            lambda: any(all(word in line for word in words) for line in caplog.messages), caplog.messages
        )
        caplog.clear()

    async def send(hello, frame):
        link, _ = await dial(address, auth := throwaway_auth(None), hello)
        await link.send([frame])
        return link, f"link {auth.key.hex()[:8]}"

    kari = room.host("Kari", bots=1)
    address = parse_address(await kari.address())
    async with await trio.open_tcp_stream(address.host, address.port) as stream:
        await stream.send_all(b"GET / HTTP/1.1\r\n")
        await says("handshake from 127.0.0.1 has failed: the greeting does not begin with selbup2p")
    link, name = await send(Hello("watch", "Per"), frames.encode(frames.Welcome()))
    await says(name, "we close it: in a lobby a guest may only chat, and it sent welcome")
    await link.aclose()
    kari.send(start=True)
    await kari.saw("ask")
    link, started = await dial(address, throwaway_auth(None), Hello("look"))
    await says("we close it with the answer started")
    await link.aclose()
    hello = Hello("link", table_id=started.charter.id)
    link, name = await send(hello, b"\x00\x92\xa4have\x07")
    await says(
        name, "we close it: Expected `bytes`, got `int` - at `$[1]`, at a frame of class 00 and 8 bytes"
    )
    await link.aclose()
    link, name = await send(hello, b"")
    await link.aclose()
    await says(name, "has ended: they closed it")
