"""A stranger whom a returning seat has dialed, since they announced its game."""

from types import SimpleNamespace

import pytest
import trio
import trio.testing

from p2p_selbu.net.addresses import parse_address
from p2p_selbu.protocol.wire import frames
from p2p_selbu.protocol.wire.frames import Have, Started, Want, Welcome
from p2p_selbu.session import reconnect
from tests.sim.shortcuts import one_card_rounds, shortcuts
from tests.sim.story import pause_at
from tests.sim.world import World

STRANGER = bytes(32)


@pytest.fixture
def peer():
    """A seat in the middle of a game, with no links."""
    with shortcuts(6), one_card_rounds(3):
        world = World(3)
        pause_at(world, 1, "commit", world.machines[0])
    peer = world.machines[0].peer
    peer.mesh.neighbours.clear()
    return peer


def dialed(mesh, key, listing):
    """Links up with one who lists these ids, and gives the frames that we send them."""
    sent = []
    neighbour = mesh.attach(SimpleNamespace(send=sent.append), key, 1000, is_dialed=True)
    mesh.receive(neighbour, frames.encode(Have(listing)), 1000)
    return list(map(frames.decode, sent))


def test_a_seat_does_not_take_a_strangers_word_for_having_caught_up(peer):
    dialed(peer.mesh, STRANGER, b"")
    assert not peer.mesh.is_caught_up
    dialed(peer.mesh, peer.replica.charter.roster[peer.replica.me - 1].key, b"")
    assert peer.mesh.is_caught_up


def test_a_seat_fetches_from_a_stranger_and_asks_a_player_for_the_same_at_once(peer):
    wanted = b"x" * frames.ID_BYTES
    assert Want(wanted) in dialed(peer.mesh, STRANGER, wanted)
    assert Want(wanted) in dialed(peer.mesh, peer.replica.charter.roster[peer.replica.me - 1].key, wanted)


def test_a_stranger_who_brings_no_seat_is_dropped_and_another_is_tried(peer, monkeypatch):
    keys = {parse_address(f"127.0.0.1:{port}"): bytes([port]) * 32 for port in (1, 2)}
    served = set()

    def link_to(address):
        return SimpleNamespace(key=keys[address], aclose=trio.lowlevel.checkpoint)

    async def find_peers(_):
        return list(keys)

    async def look(address, *_, **__):
        return link_to(address), Started(peer.replica.chain.first)

    async def first_answer(targets, *_, **__):
        for address, key in targets:
            if keys.get(address) == key:
                return address, link_to(address), Welcome()
        return await trio.sleep_forever()

    async def serve(link):
        served.add(link.key)
        await trio.sleep_forever()

    async def run():
        endpoint = SimpleNamespace(is_loopback=False, auth=None, addresses=())
        with trio.move_on_after(60 * reconnect.STRANGER_SECONDS):
            await reconnect.Reconnector(peer, endpoint, {}, serve).run()

    monkeypatch.setattr(reconnect.lan, "find_peers", find_peers)
    monkeypatch.setattr(reconnect, "dial", look)
    monkeypatch.setattr(reconnect, "first_answer", first_answer)
    monkeypatch.setattr(peer.mesh, "reachable", lambda now: frozenset())
    trio.run(run, clock=trio.testing.MockClock(autojump_threshold=0))
    assert served == set(keys.values())
