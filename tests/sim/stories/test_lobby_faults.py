"""Hosts who sleep or restart, starts that fail, and a seat that is left alone."""

import pytest

from p2p_selbu.client.commands import AddBot, Begin, Drop, LeaveTable, Remove
from p2p_selbu.client.notices import Status
from p2p_selbu.peer.lobby.host import HostLobby
from tests.sim.evening import Evening
from tests.sim.stories.test_evenings import assert_played_together
from tests.sim.story import assert_one_game, reach
from tests.sim.world import World

pytestmark = pytest.mark.usefixtures("small_deck")


def gathered(people, **options):
    world = Evening(people)
    world.gather(*world.people[:3], **options)
    world.run(1)
    return world, *world.people


def is_hosting(person, *people):
    here = {name for name, bot in zip(person.shown.players, person.shown.bots, strict=True) if not bot}
    return isinstance(person.lobby, HostLobby) and here == {each.name for each in (person, *people)}


def start_and_play(world, host, *guests):
    assert is_hosting(host, *guests), world
    host.command(Begin())
    world.play_out(host, *guests)
    assert_played_together(host, *guests)


@pytest.mark.parametrize("seconds", [25, 3600])
def test_guests_wait_for_a_host_whose_laptop_sleeps(seconds):
    world, kari, ola, bjorn = gathered(3)
    world.isolate(kari)
    world.run(seconds)
    world.heal()
    world.run(2)
    start_and_play(world, kari, ola, bjorn)


def test_guests_find_a_host_who_has_restarted_under_a_new_key():
    world, kari, ola, bjorn = gathered(3)
    kari.stop(silently=True)
    world.run(60)
    kari.host()
    world.run(2)
    start_and_play(world, kari, ola, bjorn)


def test_guests_do_not_sit_down_with_a_stranger_at_the_hosts_address():
    world, kari, ola, _ = gathered(3)
    kari.stop()
    kari.name = "Liv"
    kari.host(players=2)
    world.run(30)
    assert kari.shown.players == ("Liv",) and ola.lobby.is_lost


def test_a_guest_who_leaves_as_the_host_starts_sends_the_rest_back_to_the_lobby_at_once():
    world, kari, ola, bjorn = gathered(3, bots=1)
    kari.command(AddBot("easy"))
    before, keys = kari.shown, {each.machine.key for each in (kari, ola)}
    bjorn.command(LeaveTable())
    kari.command(Begin())
    world.run(3)
    assert bjorn.is_idle and bjorn.machine.is_deleted
    assert (kari.shown.rules, sorted(filter(None, kari.shown.bots))) == (before.rules, ["easy", "normal"])
    start_and_play(world, kari, ola)
    assert keys.isdisjoint(player.key for player in kari.machine.charter.roster)
    assert all(machine.is_deleted for each in world.people for machine in each.machines)


@pytest.mark.parametrize("silently", [True, False])
def test_a_guest_who_dies_as_the_host_starts_holds_the_rest_up_for_ten_seconds_at_most(silently):
    world, kari, ola, bjorn = gathered(3)
    bjorn.stop(silently=silently)
    kari.command(Begin())
    world.run(1)
    assert {kari.command(each).key for each in (Drop(2), Remove(2))} == {"table.starting"}
    world.run(9)
    assert kari.machines[0].called_off.absent == ola.machines[0].called_off.absent == {2}
    start_and_play(world, kari, ola)


def test_a_table_that_starts_by_itself_does_so_again_when_the_lost_guest_is_back():
    world, kari, ola, bjorn, aase = gathered(4, players=4)
    bjorn.stop(silently=True)
    aase.join(kari)
    world.run(30)
    assert is_hosting(kari, ola, aase)
    bjorn.join(kari)
    world.play_out()
    assert_played_together(*world.people)


def test_guests_are_told_soon_when_it_is_the_host_who_leaves_as_the_game_starts():
    world, kari, ola, bjorn = gathered(3)
    kari.command(Begin())
    kari.command(LeaveTable())
    world.run(15)
    assert [each.problem.key for each in (ola, bjorn)] == ["table.off-left"] * 2
    assert all(machine.is_deleted for each in world.people for machine in each.machines)


def test_a_host_who_dies_as_the_game_starts_and_resumes_late_gathers_the_same_people_again():
    world, kari, ola, bjorn = gathered(3)
    kari.command(Begin())
    kari.stop(silently=True)
    world.run(60)
    assert kari.resume()
    world.play_out()
    assert_played_together(kari, ola, bjorn)


def test_a_spectator_that_is_cut_off_as_the_game_starts_waits_and_sees_it():
    world = World(2, spectators=1)
    world.isolate(world.machines[-1])
    world.run(100)
    world.heal()
    world.finish()
    assert_one_game(world.machines, {})


def test_a_spectator_that_never_reaches_the_table_gives_up_after_two_minutes():
    world = World(2, spectators=1)
    world.isolate(spectator := world.machines[-1])
    world.run(125)
    assert spectator.problem.key == "table.out-of-reach"


def test_a_spectator_follows_the_seats_back_to_the_lobby_when_the_start_fails():
    world, kari, ola, bjorn, spectator = gathered(4)
    spectator.join(kari, watch=True)
    world.run(1)
    bjorn.stop(silently=True)
    kari.command(Begin())
    world.run(15)
    start_and_play(world, kari, ola)
    world.play_out(spectator)
    assert spectator.machine.final.hash == kari.machine.final.hash


def test_only_the_one_who_is_cut_off_is_told_that_the_trouble_is_theirs():
    world = World(3)
    *others, per = world.machines
    reach(world, 1, "commit")
    world.isolate(per)
    world.run(10)
    assert [Status("table.alone") in each.notices for each in world.machines] == [False, False, True]
    world.heal()
    world.finish()
    assert_one_game([*others, per], {})


def test_a_seat_that_loses_power_while_its_person_thinks_shows_the_deal_when_resumed_alone():
    world = World(2)
    kari, ola = world.machines
    for machine in world.machines:
        machine.is_auto, machine.thinks = False, 1e6
    reach(world, 1, "commit")
    world.run(1)
    hands = [machine.view.hand for machine in world.machines]
    for machine in world.machines:
        machine.stop(silently=True)
    for machine, hand in zip((kari, ola), hands, strict=True):
        machine.boot()
        world.run(3)
        assert machine.view.hand == hand != ()
        machine.stop()


@pytest.mark.parametrize("seconds", [20, 70])
def test_a_person_waits_a_minute_for_a_host_who_has_closed_the_table(seconds):
    world, kari, ola, _ = gathered(3)
    kari.interrupt()
    world.run(seconds)
    kari.host()
    world.run(2)
    assert (ola.name in kari.shown.players) == ola.was_told("lobby.found") == (seconds < 60)
    assert seconds < 60 or (ola.problem.key, ola.machine.is_deleted) == ("door.closed", True)


def test_a_guest_who_never_saw_the_lobby_still_knows_the_restarted_host_by_name():
    world = Evening(2)
    kari, ola = world.people
    kari.host()
    ola.join(kari)
    kari.stop()
    world.run(5)
    kari.host()
    world.run(2)
    start_and_play(world, kari, ola)
