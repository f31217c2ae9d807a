"""Lobbies and rematches, as scenarios and at random."""

import pytest

from p2p_selbu.client.commands import Begin, LeaveTable, Remove
from p2p_selbu.peer.lobby.host import HostLobby
from tests.sim.evening import Evening
from tests.sim.random_evening import simulate_evening
from tests.sim.story import assert_one_game


def assert_played_together(*people):
    assert_one_game([person.machine for person in people], {})


@pytest.mark.parametrize("operations", range(4))
def test_a_host_who_loses_power_as_the_game_starts_has_started_it_for_all_or_for_none(small_deck, operations):
    world = Evening(3, seed=operations)
    kari, ola, bjorn = world.people
    world.gather(kari, ola, bjorn)
    kari.machine.crash_after(operations, down_for=1)
    kari.command(Begin())
    world.run(1)
    if kari.resume():
        world.play_out()
        assert_played_together(kari, ola, bjorn)
    else:
        world.run(30)
        assert not world.tables


def test_a_guest_who_is_killed_as_the_game_starts_and_is_back_at_once_has_its_seat(small_deck):
    world = Evening(2)
    kari, ola = world.people
    world.gather(kari, ola)
    ola.stop(silently=True)
    kari.command(Begin())
    world.run(4)
    ola.join(kari)
    world.play_out()
    assert_played_together(kari, ola)
    assert kari.machine.is_deleted and ola.machine.is_deleted


def test_a_guest_who_is_removed_or_leaves_keeps_no_journal_and_one_who_is_interrupted_does(small_deck):
    world = Evening(4)
    kari, ola, bjorn, aase = world.people
    world.gather(kari, ola, bjorn, aase)
    kari.command(Remove(1))
    bjorn.command(LeaveTable())
    aase.interrupt()
    world.run(1)
    assert ola.problem.key == "door.removed"
    assert [each.machine.is_deleted for each in (ola, bjorn, aase)] == [True, True, False]


def test_a_rematch_keeps_the_people_the_bots_and_the_spectator_whoever_asks_first(small_deck):
    world = Evening(3)
    kari, ola, bjorn = world.people
    world.gather(kari, ola, bots=1)
    bjorn.join(kari, watch=True)
    world.run(1)
    kari.command(Begin())
    world.play_out()
    first = kari.machine.charter
    for person in world.people:
        person.think()
    for person in bjorn, ola, kari:
        person.rematch()
        world.run(2)
    world.play_out()
    assert_played_together(kari, ola, bjorn)
    assert kari.machine.charter != first and kari.machine.charter.names == first.names


@pytest.mark.parametrize("seed", [0, 1, 2, 10, 69, 107])
def test_everyone_gets_both_games_through_random_faults_in_the_lobbies(seed):
    assert simulate_evening(seed)["rematches"] == 1


def test_the_simulator_finds_a_start_that_is_told_before_it_is_on_disk(monkeypatch):
    decide = HostLobby.decide
    monkeypatch.setattr(HostLobby, "decide", lambda lobby: (decide(lobby), lobby.announce_start())[0])
    with pytest.raises(AssertionError, match="told before it was on disk"):
        simulate_evening(0)
