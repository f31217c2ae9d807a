"""What a cheat sends on its own links neither holds up nor closes a link between two honest peers."""

import pytest

from p2p_selbu.client.commands import Admit
from p2p_selbu.peer.log_sync import PUSH_SECONDS, WANT_SECONDS
from p2p_selbu.protocol import frames
from p2p_selbu.protocol.frames import Have, Heartbeat, Want
from tests.sim.scripted_link import ScriptedLink, harmless, links_of, take_over
from tests.sim.shortcuts import one_card_rounds
from tests.sim.story import reach
from tests.sim.world import World

pytestmark = pytest.mark.usefixtures("small_deck")


@pytest.fixture
def table(small_deck):
    """Kari and Ola wait for a cheat. Afterwards they must still have the link that they began with."""
    world = World(3, max_cards=2)
    kari, ola, cheat = world.machines
    take_over(world, cheat)
    before = links_of(kari, ola)
    yield world, kari, ola, cheat
    assert links_of(kari, ola) == before != []


def test_a_slow_server_does_not_hold_up_fetching_from_another_link(table):
    world, kari, ola, cheat = table
    junk = harmless(cheat, 100)
    unlisted, by_id = iter(junk), {entry.id: entry for entry in junk}

    def serve_slowly(control):
        if isinstance(control, Want):
            slow.say(Have(next(unlisted).id))
            world.later(0.9 * WANT_SECONDS, lambda: slow.say(by_id[control.ids]))

    slow = ScriptedLink(ola, cheat.key, serve_slowly)
    slow.say(Have(next(unlisted).id), Heartbeat((0, 1), (), (), 0))
    world.run(0.6)
    ScriptedLink(kari, cheat.key).say(*junk)
    world.run(PUSH_SECONDS + WANT_SECONDS + 0.6)
    assert by_id.keys() <= ola.table.chain.kept.keys()


@pytest.mark.parametrize("age", [0, 6999, 2**62 - 1])
def test_no_reported_age_spoils_the_heartbeats_of_one_who_hears_it(age):
    with one_card_rounds(6):
        world = World(3)
        kari, ola, cheat = world.machines
        kari.is_auto, kari.waits_in = False, 1
        reach(world, 1, "commit", kari)
        never_heard = world.arrive("Per")
        world.run(3)
        assert not any(each.command(Admit("Per", True)) for each in (kari, ola, cheat))
        world.run(1)
        never_heard.vanish()
        kari.waits_in = None
        world.run(until=lambda: kari.waiting == ola.waiting == (3,))
        before = links_of(kari, ola)
        world.call(cheat, kari, [frames.encode(Heartbeat((3,), (3,), ((3, age),), 2**62 - 1))])
        world.run(10)
        assert links_of(kari, ola) == before


def test_relaying_what_the_neighbour_ignores_does_not_cost_the_link(table):
    world, kari, ola, cheat = table
    world.call(cheat, ola, [entry.blob for entry in harmless(cheat, 200)])
    world.call(cheat, kari, [entry.blob for entry in harmless(cheat, 200, start=1000)])
    world.run(5)
    assert (len(kari.table.log.replies), len(ola.table.log.replies)) == (200, 200)


def test_entries_that_must_be_fetched_again_and_again_do_not_cost_the_link(table):
    """Each new branch makes Ola look again at what Kari kept and he could not."""
    world, kari, ola, cheat = table
    ScriptedLink(ola, cheat.key).say(Heartbeat((0, 1), (), (), 0))
    world.run(1)
    world.call(cheat, ola, [entry.blob for entry in harmless(cheat, 200)])
    world.call(cheat, kari, [entry.blob for entry in harmless(cheat, 200, start=1000)])
    for _ in range(12):
        world.run(1.5)
        ola.table.log.branches += 1
    assert links_of(kari, ola)[0].sync._served > 2 * len(kari.table.chain.entries)


def test_a_flood_of_entries_or_of_wants_still_costs_its_sender_the_link(table):
    _, kari, _, cheat = table
    known = kari.table.chain.entries
    pushing, wanting = ScriptedLink(kari, cheat.key), ScriptedLink(kari, bytes(32))
    for _ in range(25_000):
        kari.peer.receive(pushing.neighbour, known[-1].blob, kari.world.now)
    wanting.say(*[Want(b"".join(entry.id for entry in known[:10]))] * (len(known) + 30))
    assert not pushing.is_open and not wanting.is_open
