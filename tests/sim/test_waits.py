"""Each wait in protocol/limits.md comes to its end, though a peer keeps renewing it."""

import pytest

from p2p_selbu.client.commands import Drop
from p2p_selbu.client.notices import CatchingUp
from p2p_selbu.peer.peer import MAX_CATCH_UP_SECONDS
from p2p_selbu.protocol.frames import Have
from tests.sim.scripted_link import ScriptedLink, harmless, take_over
from tests.sim.world import World

pytestmark = pytest.mark.usefixtures("small_deck")


def keep_behind(machine, cheat):
    """The cheat lists an entry that it never serves, and sends some other news every two seconds."""
    link, news = ScriptedLink(machine, cheat.key), iter(harmless(cheat, 200))
    link.say(Have(bytes(32)))
    link.every(2, lambda: link.say(next(news)))
    return link


def test_catching_up_ends_though_news_keeps_coming():
    world = World(2, max_cards=2)
    kari, cheat = world.machines
    take_over(world, cheat)
    kari.stop()
    kari.boot()
    link = keep_behind(kari, cheat)
    world.run(MAX_CATCH_UP_SECONDS - 1)
    assert kari.last(CatchingUp).active
    world.run(2)
    assert not kari.last(CatchingUp).active
    world.run(62)
    assert link.is_open and kari.command(Drop(cheat.seat)) is None
