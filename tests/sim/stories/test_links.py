"""What a cheat sends on its own links neither holds up nor closes a link between two honest peers."""

from types import SimpleNamespace

import pytest

from p2p_selbu.client.commands import Admit
from p2p_selbu.peer.chat import ChatChannel
from p2p_selbu.peer.log_sync import PUSH_SECONDS, WANT_SECONDS, LogSync
from p2p_selbu.peer.mesh import Neighbour
from p2p_selbu.protocol.wire import frames
from p2p_selbu.protocol.wire.frames import Have, Heartbeat, Want
from tests.protocol.playing import make_charter
from tests.sim.cheating.scripted_link import ScriptedLink, harmless, links_of, take_over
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
    assert by_id.keys() <= ola.replica.chain.kept.keys()


def test_all_that_a_stranger_lists_is_fetched_since_it_may_turn_out_to_have_a_seat(table):
    world, _, ola, cheat = table
    by_id = {entry.id: entry for entry in harmless(cheat, 150)}

    def serve(control):
        if isinstance(control, Want):
            world.later(0.01, lambda: stranger.say(*map(by_id.get, frames.split_ids(control.ids))))

    stranger = ScriptedLink(ola, bytes(32), serve)
    stranger.say(Have(b"".join(by_id)))
    world.run(2)
    assert by_id.keys() <= ola.replica.chain.kept.keys()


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
    assert (len(kari.replica.log.replies), len(ola.replica.log.replies)) == (200, 200)


def test_entries_that_must_be_fetched_again_and_again_do_not_cost_the_link(table):
    """Each new branch makes Ola look again at what Kari kept and he could not."""
    world, kari, ola, cheat = table
    ScriptedLink(ola, cheat.key).say(Heartbeat((0, 1), (), (), 0))
    world.run(1)
    world.call(cheat, ola, [entry.blob for entry in harmless(cheat, 200)])
    world.call(cheat, kari, [entry.blob for entry in harmless(cheat, 200, start=1000)])
    for _ in range(12):
        world.run(1.5)
        ola.replica.log.branches += 1
    assert links_of(kari, ola)[0].sync._served > 2 * len(kari.replica.chain.entries)


def test_a_flood_of_entries_or_of_wants_still_costs_its_sender_the_link(table):
    _, kari, _, cheat = table
    known = kari.replica.chain.entries
    pushing, wanting = ScriptedLink(kari, cheat.key), ScriptedLink(kari, bytes(32))
    for _ in range(25_000):
        kari.peer.receive(pushing.neighbour, known[-1].blob, kari.world.now)
    wanting.say(*[Want(b"".join(entry.id for entry in known[:10]))] * (len(known) + 30))
    assert not pushing.is_open and not wanting.is_open


def test_wants_and_lists_stay_within_the_other_ends_allowance_whatever_there_is_to_ask_and_tell():
    """A cheat can inflate the log, and can serve every other entry so that each want holds only one."""
    entry, sent = SimpleNamespace(id=bytes(32)), []
    chain = SimpleNamespace(entries=[entry] * 100_000, kept={}, find=lambda id_: None, first=make_charter(2))
    sync, budget = LogSync(chain, sent.append, {}), Neighbour(None, b"", None, None).budget
    for number in range(2000):
        now, id_ = number / 200, number.to_bytes(32)
        sync.offers[id_] = now
        sync.list_news(len(chain.entries), now)
        sync.fetch(now)
        while sent:
            control = frames.decode(sent.pop())
            ids = frames.split_ids(control.ids)
            assert budget.spend(now, 1 + len(ids) / 128 if isinstance(control, Have) else 1)
            for each in ids if isinstance(control, Want) else ():
                chain.kept[each] = entry
                sync.take_delivery(each, now)
    assert len(chain.kept) > 1950


def test_a_neighbour_that_passes_on_too_much_chat_keeps_its_link_and_its_entries_are_read(table):
    world, kari, ola, cheat = table
    line, _ = ChatChannel(cheat.replica, "Per", 1).say("hei", world.now)
    for _ in range(1000):
        kari.peer.mesh.gossip(line, None)
    kari.peer.mesh.push(news := harmless(cheat, 1)[0])
    world.run(0.1)
    assert news.id in ola.replica.chain.kept
