"""Whom a peer dials, with no network: the peer is the simulator's, and the answers are made up."""

from types import SimpleNamespace

import pytest
import trio
import trio.testing

from p2p_selbu.client.commands import HandOver
from p2p_selbu.errors import JoinRefused, Unreachable
from p2p_selbu.protocol.wire.frames import Refusal
from p2p_selbu.session import reconnect
from tests.sim.shortcuts import one_card_rounds, shortcuts
from tests.sim.story import pause_at
from tests.sim.world import World


@pytest.mark.parametrize("who", ["player", "held", "spectator"])
def test_only_a_spectator_gives_up_when_someone_says_that_the_table_is_crowded(who, monkeypatch):
    with shortcuts(6), one_card_rounds(3):
        world = World(3, spectators=1)
        player, held, _, spectator = world.machines
        pause_at(world, 1, "commit", player)
        held.command(HandOver())
        peer = {"player": player, "held": held, "spectator": spectator}[who].peer
        world.release()
        world.run(until=lambda: held.member is None)
    peer.mesh.neighbours.clear()
    dialled = []

    async def crowded(targets, *_, accept, **__):
        await trio.sleep(0.1)
        dialled.append(accept(Refusal("crowded")))
        raise Unreachable("door.no-answer")

    async def gives_up():
        endpoint = SimpleNamespace(is_loopback=True, auth=None)
        try:
            with trio.move_on_after(5):
                await reconnect.Reconnector(peer, endpoint, {}, None).run()
        except* JoinRefused:
            dialled.append("gave up")

    monkeypatch.setattr(reconnect, "first_answer", crowded)
    trio.run(gives_up, clock=trio.testing.MockClock(autojump_threshold=0))
    assert dialled and ("gave up" in dialled) == (who == "spectator")
