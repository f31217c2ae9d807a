"""A peer with no seat, at a table whose people go on in different ways."""

import pytest

from p2p_selbu.client.commands import HandOver, LeaveTable
from p2p_selbu.peer.presence import BEHIND_NEWCOMER_SECONDS
from p2p_selbu.protocol.log import Log
from p2p_selbu.protocol.wire.frames import Have
from p2p_selbu.protocol.wire.messages import Ballot, Done, Ground, Muster, Vote
from tests.sim.cheating.scripted_link import ScriptedLink
from tests.sim.shortcuts import one_card_rounds, shortcuts
from tests.sim.stories.test_attacks import aside, ballot, futile_vote, give, ids, secrets, table_with_cheats
from tests.sim.stories.test_roster import knock, wait_in
from tests.sim.story import pause_at, reach, said
from tests.sim.world import World


@pytest.fixture(autouse=True)
def short_game():
    with shortcuts(6), one_card_rounds(4):
        yield


def two_people_and_a_watcher():
    world = World(2, bots=1, spectators=1)
    world.machines[0].is_auto = world.machines[1].is_auto = False
    world.machines[0].waits_in = 1
    reach(world, 1, "commit")
    world.run(2)
    return world


def test_a_watcher_takes_an_undisputed_end_once_cards_are_dealt_at_its_successor():
    """Kari hands over. She never gets Ola's seal, so she says no `done`, while he goes on with her seat."""
    world = two_people_and_a_watcher()
    kari, ola, watcher = world.machines
    world.block([ola], [watcher])
    world.run(until=lambda: watcher.peer.mesh.linked == {0})
    assert kari.command(HandOver()) is None
    ola.waits_in = 2

    def is_olas_since_the_muster(message, to):
        is_mustered = len(said(world, "muster", ola)) == 2 and message.kind != "muster"
        return to is kari and message.author is ola and is_mustered

    world.hold(is_olas_since_the_muster)
    world.run(until=lambda: len(ola.replica.chain.followed) == 2)
    world.run(5)
    assert len(kari.replica.chain.followed) == 1 and ola.replica.log.dealt
    undealt = [entry.blob for entry in ola.replica.chain.followed[0].log.entries]
    world.call(ola, watcher, undealt)
    assert len(watcher.replica.chain.followed) == 1
    world.call(ola, watcher, [entry.blob for entry in ola.replica.log.entries])
    assert watcher.replica.log.table_id == ola.replica.log.table_id


def test_a_watcher_who_hears_both_halves_stops_when_both_games_are_over():
    world = two_people_and_a_watcher()
    kari, ola, watcher = world.machines
    watcher.stop()
    world.block([kari], [ola])
    for one, other in (kari, ola), (ola, kari):
        one.drop(other, stand_in=True)
    kari.waits_in = None
    world.run(until=lambda: kari.final and ola.final)
    assert kari.final.hash != ola.final.hash
    watcher.boot()
    for each in kari, ola:
        world.call(each, watcher, [entry.blob for entry in each.replica.chain.entries])
    world.run(until=lambda: watcher.is_gone, limit=30)
    assert watcher.problem.key == "roster.all-over"


def test_an_old_vote_that_a_cheat_raises_at_a_past_table_stops_no_watcher():
    """Ola once voted against Kari, and has left. She has gone on alone, with a stand-in for the cheat."""
    world = table_with_cheats(3, [2], spectators=1)
    kari, ola, cheat, watcher = world.machines
    old = futile_vote(world, 1, ola, kari)
    pause_at(world, 4, "commit", cheat)
    cheat.vanish()
    assert ola.command(LeaveTable()) is None
    world.run(3)
    world.hold(lambda message, to: message.kind == "shuffle")
    kari.drop(cheat, stand_in=True)
    world.run(until=lambda: len(watcher.replica.chain.followed) == 2)
    vote, leave = aside(world, 2, old.aside), said(world, "leave")[0].entry
    grounds = Ground(0, "voted", ids(old, vote)), Ground(1, "left", ids(leave))
    give(watcher, vote, aside(world, 2, Ballot(old.aside.base, (0, 1), grounds, ())))
    assert not watcher.replica.chain.followed[0].log.epochs[frozenset({0, 1})].disputed
    world.run(5)
    assert watcher.problem is None
    world.release()
    world.finish([kari, watcher])
    assert watcher.final.hash == kari.final.hash


def private_end(world, start):
    """The entries with which member 2 votes out the others after `start`, and has bots hold their seats."""
    log, seat = Log(world.charter), secrets(world, 2)
    for entry in start:
        log.keep(entry)
    base = log.tree.bases[0]
    log.keep(vote := aside(world, 2, Vote(base.hash, None, (), (0, 1))))
    log.keep(aside(world, 2, ballot(base, {0: [vote], 1: [vote]})))
    node = log.epochs[frozenset({0, 1})]
    while node.position.owing:
        log.keep(seat.sign_step(node.position, seat.routine(node.position, Muster(stand_ins=(0, 1)))))
        node = node.next
    return [*log.entries[len(start) :], aside(world, 2, Done(node.hash))]


@pytest.mark.parametrize("is_ever_served", [True, False])
def test_one_who_catches_up_slowly_through_a_latecomer_waits_before_a_cheats_own_end(is_ever_served):
    """Liv is linked to the cheat and to Per, who has no seat at the first table and so vouches for nobody."""
    world = table_with_cheats(3, [2])
    for machine in world.machines:
        machine.is_auto = False
    wait_in(world, 1, kari := world.machines[0])
    per = knock(world, "Per", yes=world.machines[:3])
    wait_in(world, 2, kari)
    real = list(per.replica.chain.entries)
    dealt = real.index(said(world, "shuffle")[0].entry)
    liv = world.arrive("Liv")
    world.isolate(liv)
    world.run(0.1)
    link = ScriptedLink(liv, per.key)
    link.neighbour.is_dialed = True
    link.say(Have(b"".join(ids(*real))), *real[:dealt], *private_end(world, real[:dealt]))
    for machine in world.machines[:4]:
        machine.stop()
    ScriptedLink(liv, world.machines[2].key)
    world.run(BEHIND_NEWCOMER_SECONDS - 1)
    assert len(liv.replica.chain.followed) == 1
    if is_ever_served:
        link.say(*real[dealt:])
    world.run(2)
    assert len(liv.replica.chain.followed) == 2
    assert (liv.replica.log.table_id == per.replica.log.table_id) == is_ever_served


def test_a_watcher_waits_for_the_done_of_a_persons_bots_too():
    world = World(1, bots=2, spectators=1)
    kari, watcher = world.machines
    world.hold(lambda message, to: message.kind == "done" and message.member != 0)
    world.run(until=lambda: kari.final)
    world.run(5)
    world.release()
    world.run(until=lambda: watcher.is_through)
    assert watcher.final and watcher.final.hash == kari.final.hash
