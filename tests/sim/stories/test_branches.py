"""A peer with no seat, at a table whose people go on in different ways."""

import pytest

from p2p_selbu.client.commands import HandOver
from tests.sim.shortcuts import one_card_rounds, shortcuts
from tests.sim.story import reach, said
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
