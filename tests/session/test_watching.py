"""A spectator does not depend for ever on the one player that it has a link to."""

from types import SimpleNamespace

from p2p_selbu.peer.presence import SILENCE_SECONDS
from p2p_selbu.protocol.wire.frames import Heartbeat
from p2p_selbu.session.reconnect import Reconnector
from tests.sim.cheating.scripted_link import ScriptedLink, take_over
from tests.sim.shortcuts import shortcuts
from tests.sim.world import World


def test_a_spectator_dials_the_others_when_its_link_says_that_all_is_well_and_brings_nothing():
    with shortcuts(12):
        world = World(2, spectators=1, max_cards=2)
        kari, cheat, spectator = world.machines
        take_over(world, cheat)
        kari.vanish()
        link = ScriptedLink(spectator, cheat.key)
        link.every(1, lambda: link.say(Heartbeat((0,), (), ((0, 0),), 0)))
        reconnector = Reconnector(spectator.peer, SimpleNamespace(is_loopback=True), {}, None)
        world.run(SILENCE_SECONDS - 10)
        assert not reconnector._targets(0)
        world.run(10)
        assert [target.key for target in reconnector._targets(0)] == [kari.key]
