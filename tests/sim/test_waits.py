"""Each wait in protocol/limits.md comes to its end, though a peer keeps renewing it."""

import pytest

from p2p_selbu.client.commands import Drop
from p2p_selbu.client.notices import CatchingUp
from p2p_selbu.peer.mesh import UNREACHABLE_SECONDS
from p2p_selbu.peer.peer import MAX_CATCH_UP_SECONDS
from p2p_selbu.peer.presence import SILENCE_SECONDS
from p2p_selbu.peer.runner import LINGER_SECONDS
from p2p_selbu.peer.seat_claim import BUSY_LINK_SECONDS, TAKEOVER_SECONDS
from p2p_selbu.protocol.frames import Have, Heartbeat
from tests.sim.scripted_link import ScriptedLink, harmless, take_over
from tests.sim.world import World

pytestmark = pytest.mark.usefixtures("small_deck")


def keep_behind(machine, cheat):
    """The cheat lists an entry that it never serves, and sends some other news every two seconds."""
    link, news = ScriptedLink(machine, cheat.key), iter(harmless(cheat, 200))
    link.say(Have(bytes(32)))
    link.every(2, lambda: link.say(next(news)))
    return link


def resumed():
    world = World(2, max_cards=2)
    kari, cheat = world.machines
    take_over(world, cheat)
    kari.stop()
    kari.port += 10
    kari.boot()
    return world, kari, cheat


def test_catching_up_ends_though_news_keeps_coming():
    world, kari, cheat = resumed()
    link = keep_behind(kari, cheat)
    world.run(MAX_CATCH_UP_SECONDS - 1)
    assert kari.last(CatchingUp).active
    world.run(2)
    assert not kari.last(CatchingUp).active
    world.run(62)
    assert link.is_open and kari.command(Drop(cheat.seat)) is None


def test_a_resumed_seat_may_choose_though_its_only_link_comes_and_goes():
    world, kari, cheat = resumed()
    world.run(3)
    for _ in range(BUSY_LINK_SECONDS + TAKEOVER_SECONDS):
        link = keep_behind(kari, cheat)
        world.run(1.6)
        is_held = kari.peer.turns.is_held
        kari.act(lambda peer, link=link: peer.mesh.detach(link.neighbour))
        world.run(0.2)
    assert not is_held


def test_hearsay_and_asides_do_not_put_off_a_vote_against_one_who_owes_a_message():
    world = World(3, max_cards=2)
    kari, ola, cheat = world.machines
    ola.is_auto, ola.waits_in = False, 2
    take_over(world, cheat)
    ola.vanish()
    link = keep_behind(kari, cheat)
    link.every(1, lambda: link.say(Heartbeat((1,), (), ((1, 0),), 0)))
    world.run(SILENCE_SECONDS - 10)
    assert kari.waiting == ()
    world.run(10)
    assert set(kari.waiting) == {ola.seat, cheat.seat}


def test_one_who_never_votes_is_awaited_though_he_comes_and_goes():
    """Kari adds him to her vote each time that he is away, and he drops out of it when he is back."""
    world = World(4, max_cards=1)
    kari, ola, cheat, per = world.machines
    take_over(world, ola)
    cheat.vanish()
    kari.drop(ola)
    per.drop(ola)
    for _ in range(3):
        link = ScriptedLink(kari, cheat.key)
        world.run(SILENCE_SECONDS / 3)
        is_awaited = cheat.seat in kari.waiting
        link.close()
        world.run(UNREACHABLE_SECONDS + 2)
        assert kari.command(Drop(cheat.seat)) is None
        world.run(2)
    assert is_awaited


def test_a_peer_exits_after_the_game_though_a_link_never_confirms_the_end():
    world = World(2)
    kari, world.exits = world.machines[0], True
    world.run(0)
    link = ScriptedLink(kari, bytes(32))
    link.every(0.5, lambda: link.say(Have(world.rng.randbytes(32))))
    world.run(until=lambda: kari.final)
    world.run(LINGER_SECONDS - 1)
    assert not kari.is_gone
    world.run(1.1)
    assert kari.is_gone
