"""What someone between two peers can do to the version, which the greeting carries in the clear."""

from contextlib import suppress

import pytest
import trio

from p2p_selbu.client.notices import Status
from p2p_selbu.net.addresses import parse_address
from p2p_selbu.net.handshake import MAGIC
from tests.processes.story import check_same_game, named
from tests.session.room import until

pytestmark = pytest.mark.usefixtures("small_deck")


async def relay(room, address, *, hides):
    """The address of a relay on loopback that writes version 1 into each dialer's greeting.

    If it `hides` that, it writes the dialer's own version into the answer. It changes nothing else.
    """
    host, size = parse_address(address), len(MAGIC) + 2

    async def read_version(stream):
        seen = b""
        while len(seen) < size and (more := await stream.receive_some(size - len(seen))):
            seen += more
        return seen

    async def carry(source, sink):
        with suppress(trio.BrokenResourceError, trio.ClosedResourceError):
            async for data in source:
                await sink.send_all(data)
        await sink.aclose()

    async def serve(guest):
        async with await trio.open_tcp_stream(host.host, host.port) as far, trio.open_nursery() as nursery:
            asked = await read_version(guest)
            await far.send_all(MAGIC + b"\0\1")
            nursery.start_soon(carry, guest, far)
            with suppress(trio.BrokenResourceError, trio.ClosedResourceError):
                answered = await read_version(far)
                await guest.send_all(asked if hides else answered)
            await carry(far, guest)

    [listener] = await trio.open_tcp_listeners(0, host="127.0.0.1")
    room.nursery.start_soon(trio.serve_listeners, serve, [listener])
    return f"127.0.0.1:{listener.socket.getsockname()[1]}"


@pytest.mark.parametrize("password", [None, "blåbær"])
async def test_a_relay_can_hold_a_table_to_version_1_and_both_are_shown_a_name(room, password):
    kari = room.host("Kari", 2, bot="easy", password=password)
    address = await relay(room, await kari.address(), hides=False)
    ola = room.join("Ola", address, bot="easy", password=password)
    check_same_game(await kari.finish(), await ola.finish())
    shown = [named(person.events, "lobby")[-1] for person in (kari, ola)]
    assert [(each["protocol"], each["old_release"]) for each in shown] == [(1, ["Ola"]), (1, ["Kari"])]
    assert shown[0]["fingerprint"] == shown[1]["fingerprint"]


@pytest.mark.parametrize("password", [None, "blåbær"])
async def test_a_relay_can_only_keep_a_guest_from_a_lobby_whose_rules_need_version_2(room, password):
    kari = room.host("Kari", 2, rules={"bidding": "in-turn"}, password=password)
    address = await relay(room, await kari.address(), hides=False)
    assert await room.join("Ola", address, password=password).refusal() == "link.lost"
    assert {(each["protocol"], *each["players"]) for each in named(kari.events, "lobby")} == {(3, "Kari")}


async def test_a_relay_cannot_hide_that_from_a_guest_who_has_a_lasting_key(room):
    kari = room.host("Kari", 2)
    ola = room.join("Ola", await relay(room, await kari.address(), hides=True))
    await until(lambda: Status("lobby.reconnecting") in ola.notices, ola)
    assert {(each["protocol"], *each["players"]) for each in named(kari.events, "lobby")} == {(3, "Kari")}


async def test_a_relay_cannot_link_up_with_a_running_game_at_version_1(room):
    kari = room.host("Kari", 2, 1)
    await kari.saw("ask")
    address = await relay(room, await kari.address(), hides=True)
    assert await room.join("Ola", address, watch=True).refusal() == "link.lost"
