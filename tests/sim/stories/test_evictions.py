"""A cheat who floods a peer's held entries cannot keep it from checking an honest ballot."""

import pytest
from msgspec.structs import replace

from p2p_selbu.protocol.pending import MAX_PENDING
from p2p_selbu.protocol.wire.frames import MAX_WANT
from p2p_selbu.protocol.wire.messages import Ballot, Ground
from tests.sim.cheating.scripted_link import ScriptedLink, harmless, take_over
from tests.sim.world import World

pytestmark = pytest.mark.usefixtures("small_deck")


def stalled_table():
    """All wait for two bids. The cheat stays linked to both, so neither relays for him."""
    world = World(3, max_cards=2)
    kari, ola, cheat = world.machines
    kari.is_auto, kari.waits_in = False, 2
    take_over(world, cheat)
    links = ScriptedLink(kari, cheat.key), ScriptedLink(ola, cheat.key)
    world.run(2)
    return world, *links


def keep_pushing_out(world, unwanted, cited):
    """Whenever Ola holds one of `unwanted`, the cheat floods him with ballots that wait for `cited`."""
    _, ola, cheat = world.machines
    base, find = cheat.replica.viewpoint.base.hash, ola.replica.chain.find
    grounds = (Ground(0, "left", (cited[n % len(cited)], n.to_bytes(32))) for n in range(2 * MAX_PENDING))
    junk = [cheat.replica.aside(2, Ballot(base, (0,), (ground,), ())) for ground in grounds]

    def flood():
        if any(map(find, unwanted)) or not ola.replica.chain.cited.issuperset(cited):
            world.call(cheat, ola, [entry.blob for entry in junk if not find(entry.id)][:MAX_PENDING])
        world.later(0.02, flood)

    flood()


def test_a_ballot_is_taken_though_each_exhibit_is_pushed_out_before_the_next_has_come():
    """The cheat shows Kari and Ola different pairs of bids. Ola needs both of hers to check her ballot."""
    world, to_kari, to_ola = stalled_table()
    _, ola, cheat = world.machines
    seat, position = cheat.replica.seats[2], cheat.replica.viewpoint.tip.position
    bid = seat.chosen(position, seat.view(position).ask.legal[0])
    bids = [seat.sign_step(position, replace(bid, bid_commitment=bytes([n]) * 32)) for n in range(4)]
    to_ola.say(*bids[2:])
    to_kari.say(*bids[:2])
    world.run(0.05)
    to_ola.say(bids[0])
    world.run(0.25)
    keep_pushing_out(world, [bids[0].id, bids[1].id], [bytes(32)])
    world.run(until=lambda: ola.outs, limit=5)
    assert ola.outs == {2: "two-messages"}


def test_an_exhibit_is_fetched_again_though_the_cheat_always_cites_a_whole_batch_before_it():
    world, to_kari, to_ola = stalled_table()
    kari, ola, cheat = world.machines
    to_ola.say(*harmless(cheat, 200))
    to_kari.say(*(declined := harmless(cheat, 200, start=1000)))
    world.run(4)
    cited, needed = [entry.id for entry in declined[:MAX_WANT]], declined[-1].id
    keep_pushing_out(world, cited, cited)
    world.run(0.5)
    assert not ola.replica.chain.find(needed)
    ballot = Ballot(kari.replica.viewpoint.base.hash, (2,), (Ground(2, "left", (needed,)),), ())
    assert ola.replica.receive(kari.replica.aside(0, ballot).blob) == "pending"
    world.run(until=lambda: ola.replica.chain.find(needed), limit=5)
