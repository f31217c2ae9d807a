"""Who hosts a rematch, and whose places are kept."""

import pytest

from p2p_selbu.client.commands import AddBot, Begin, LeaveTable
from p2p_selbu.client.notices import RematchAnswers
from p2p_selbu.peer.lobby.host import HostLobby
from tests.sim.evening import Evening
from tests.sim.stories.test_evenings import assert_played_together


@pytest.fixture
def world(small_deck):
    """Three have played, and have looked at the end screen for a while. A fourth has just come in."""
    world = Evening(4)
    world.gather(*world.people[:3])
    world.people[0].command(Begin())
    world.play_out()
    for person in world.people[:3]:
        person.think()
    world.run(3)
    return world


def assert_rematch(world, host, *guests):
    world.run(until=lambda: host.machine.final and len(host.machines) > 1, limit=60)
    world.play_out(host, *guests)
    assert_played_together(host, *guests)
    assert host.machine.charter.names[0] == host.name
    assert len(host.machine.charter.roster) == 1 + len(guests)


def test_the_next_person_hosts_when_the_host_says_no(world):
    kari, ola, bjorn, _ = world.people
    for person in bjorn, ola:
        person.rematch()
    world.run(10)
    kari.stop()
    assert_rematch(world, ola, bjorn)


def test_the_next_person_hosts_when_the_host_leaves_the_rematchs_lobby(world):
    kari, ola, bjorn, _ = world.people
    for person in kari, bjorn:
        person.rematch()
    world.run(5)
    kari.command(LeaveTable())
    world.run(5)
    ola.rematch()
    assert_rematch(world, ola, bjorn)


def test_a_host_who_has_gone_to_the_kitchen_is_passed_over_and_keeps_a_place(world):
    kari, ola, bjorn, _ = world.people
    for person in ola, bjorn:
        person.rematch()
    world.run(300)
    assert (ola.shown.players, ola.shown.starts_at) == ((ola.name, bjorn.name), 3)
    kari.rematch()
    assert_rematch(world, ola, bjorn, kari)


def test_of_two_lobbies_the_later_persons_gives_way(world):
    kari, ola, bjorn, _ = world.people
    world.isolate(kari)
    for person in kari, ola, bjorn:
        person.rematch()
    world.run(10)
    assert isinstance(kari.lobby, HostLobby) and isinstance(ola.lobby, HostLobby)
    world.heal()
    assert_rematch(world, kari, ola, bjorn)


def test_a_host_whose_own_network_was_down_waits_for_all_when_it_is_back(world):
    kari, ola, bjorn, _ = world.people
    for person in kari, ola:
        person.rematch()
    world.run(3)
    world.isolate(kari, ola)
    world.isolate(ola)
    world.run(40)
    world.blocked.remove(frozenset((kari, ola)))
    world.run(5)
    assert kari.shown.starts_at == 3
    world.heal()
    bjorn.rematch()
    assert_rematch(world, kari, ola, bjorn)


@pytest.mark.parametrize("is_namesake", [False, True])
def test_a_newcomer_is_one_more_and_takes_no_old_players_place(world, is_namesake):
    kari, ola, bjorn, newcomer = world.people
    newcomer.name = bjorn.name if is_namesake else newcomer.name
    for person in kari, ola:
        person.rematch()
    newcomer.join(kari)
    world.run(120)
    assert (len(kari.shown.players), kari.shown.starts_at) == (3, 4)
    bjorn.rematch()
    assert_rematch(world, kari, ola, newcomer, bjorn)
    assert bjorn.machine.charter.names[bjorn.machine.member] == bjorn.name


def test_neither_a_newcomer_nor_a_bot_gets_the_last_places_from_old_players(world):
    kari, _, _, newcomer = world.people
    kari.rematch()
    refusals = [kari.command(AddBot()) for _ in range(8)]
    newcomer.join(kari)
    world.run(2)
    assert refusals[:7] == [None] * 7
    assert refusals[7].key == newcomer.problem.key == "door.full"


def test_everyone_sees_who_has_asked_and_who_has_gone(world):
    kari, ola, bjorn, _ = world.people
    ola.rematch()
    world.run(2)
    assert kari.answers == RematchAnswers((ola.name,), (bjorn.name,), ())
    bjorn.stop()
    world.run(5)
    assert kari.answers == RematchAnswers((ola.name,), (), (bjorn.name,))


def test_one_who_alone_wants_a_rematch_is_told_so(world):
    kari, ola, bjorn, _ = world.people
    bjorn.rematch()
    for person in kari, ola:
        person.stop()
    world.run(5)
    assert bjorn.was_told("rematch.nobody") and bjorn.shown.starts_at is None


@pytest.fixture
def firewalled(small_deck):
    """Nobody has been able to open a link to Ola."""
    world = Evening(3)
    world.people[1].has_firewall = True
    world.gather(*world.people, players=3)
    world.play_out()
    for person in world.people:
        person.think()
    return world, *world.people


def test_a_place_is_kept_for_one_behind_a_firewall_until_they_say_no(firewalled):
    world, kari, ola, bjorn = firewalled
    for person in kari, bjorn:
        person.rematch()
    world.run(120)
    assert kari.answers.undecided == (ola.name,) and kari.shown.starts_at == 3
    ola.stop()
    assert_rematch(world, kari, bjorn)


@pytest.mark.parametrize("thinks", [0, 10])
def test_one_behind_a_firewall_lets_the_next_person_host(firewalled, thinks):
    world, kari, ola, bjorn = firewalled
    world.run(thinks)
    kari.stop()
    for person in ola, bjorn:
        person.rematch()
    assert_rematch(world, bjorn, ola)


def test_an_old_player_with_a_new_key_takes_over_the_place_that_a_dead_link_holds(world):
    kari, ola, _, _ = world.people
    for person in kari, ola:
        person.rematch()
    world.run(2)
    ola.stop(silently=True)
    ola._follow_plan()
    world.run(2)
    assert kari.shown.players == (kari.name, ola.name)
    assert kari.lobby.draft.charter.member_with(ola.machine.key) == 1


def test_old_players_keep_their_places_when_a_rematch_fails_to_start(world):
    kari, ola, bjorn, _ = world.people
    for person in kari, ola:
        person.rematch()
    world.run(3)
    world.isolate(ola)
    world.run(1)
    bjorn.rematch()
    world.run(6)
    world.heal()
    assert_rematch(world, kari, ola, bjorn)
    assert any(machine.called_off for machine in kari.machines)
