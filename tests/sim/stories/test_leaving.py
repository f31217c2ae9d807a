"""Leaving that would end or stall the game for the others, and a table that has split."""

from itertools import permutations

import pytest

from p2p_selbu.client.commands import Admit, Drop, HandOver, LeaveTable, Relay, Retire, TakeSeat
from p2p_selbu.client.notices import Cautions, Going, Split, Status, Waiting
from p2p_selbu.peer.roster.own_seat import OwnSeat
from p2p_selbu.peer.roster.put_off import MUSTER_WAIT_SECONDS
from p2p_selbu.peer.roster.relay import SETTLE_SECONDS
from p2p_selbu.protocol.record import disputed
from tests.sim.cheating import cheats
from tests.sim.stories.test_roster import finish, knock, paused, short_game, wait_in  # noqa: F401
from tests.sim.story import pause_at, reach
from tests.sim.world import World


def told(machine, key):
    return [dict(each.facts) for each in machine.notices if isinstance(each, Status) and each.key == key]


def cautions(machine):
    return {(each.way, each.key, each.names) for each in (machine.last(Cautions) or Cautions(())).open}


class Released(OwnSeat):
    """Goes as release 2.0 does, which announces nothing and waits for nobody."""

    word = None

    def may_muster(self, ours, now):
        return True

    def _find_cautions(self):
        return []


def star(people=3, hub=0, **options):
    """A table in round 1 whose people reach each other only through one of them."""
    world = World(people, **options)
    guests = [each for each in world.machines if each is not world.machines[hub]]
    world.block(guests, guests)
    for machine in world.machines:
        machine.is_auto = False
    wait_in(world, 1, guests[0])
    return world, world.machines[hub], *guests


def has_waited(machine):
    return any(isinstance(each, Waiting) and each.seats for each in machine.notices)


@pytest.mark.parametrize(
    ("first", "second", "why"),
    [
        (HandOver(), HandOver(), "leaving.others-go"),
        (Retire(), HandOver(), "leaving.others-go"),
        (HandOver(), Retire(), "leaving.last-runner"),
    ],
)
@pytest.mark.slow
def test_the_one_who_would_leave_nobody_is_refused(first, second, why):
    world = paused(3, bots=1)
    kari, ola, bjorn = world.machines
    bjorn.waits_in, kari.waits_in = 1, None
    world.hold(lambda message, to: message.kind == "reveal")
    assert not (bjorn.command(first) or ola.command(first))
    world.run(0.5)
    refusal = kari.command(second)
    assert (refusal.key, refusal.facts) == (why, {"names": ("Ola", "Bjørn")})
    finish(world, kari)


def test_the_last_one_may_go_once_the_other_stays_after_all():
    world = paused(2)
    kari, ola = world.machines
    ola.command(HandOver())
    world.run(0.5)
    ola.command(TakeSeat())
    world.run(0.5)
    assert kari.command(HandOver()) is None
    assert finish(world, ola) == [("Kari", "bot", 2)]


@pytest.mark.parametrize(
    "ways",
    [
        (HandOver(), HandOver()),
        *permutations([HandOver(), Retire()]),
        (HandOver(), HandOver(), HandOver()),
        (HandOver(), Retire(), Retire()),
    ],
)
def test_of_those_who_all_go_at_the_same_moment_one_stays(ways):
    world = paused(len(ways), bots=1)
    *gone, last = world.machines
    assert [machine.command(way) for machine, way in zip(world.machines, ways, strict=True)] == [None] * len(
        ways
    )
    wait_in(world, 2, last)
    assert all(each.is_gone for each in gone) and last.last(Going) == Going(None)
    assert told(last, "leaving.others-go" if ways[-1] == HandOver() else "leaving.last-runner")
    if ways[0] == HandOver():
        gone[0].resume()
        world.run(8)
        assert ("Kari", "back", 3) in finish(world, last, gone[0])
    else:
        finish(world, last)


@pytest.mark.parametrize("released", [0, 1])
def test_one_who_announces_nothing_is_waited_for(released):
    world = paused(2)
    old, new = world.machines[released], world.machines[1 - released]
    old.peer.roster.own.__class__ = Released
    assert not (old.command(HandOver()) or new.command(HandOver()))
    assert [how for _, how, _ in finish(world, new)] == ["bot"] and told(new, "leaving.others-go")


def test_everyone_may_retire_at_once():
    world = paused(2)
    assert [each.command(Retire()) for each in world.machines] == [None, None]
    world.finish()
    assert [len(each.view.game.sheet) for each in world.machines] == [1, 1]


@pytest.mark.slow
def test_a_leaver_who_hears_no_other_muster_stays_for_one_more_round():
    world = paused(3)
    kari, ola, bjorn = world.machines
    world.hold(lambda message, to: message.kind == "muster" and to is kari)
    kari.command(HandOver())
    world.run(MUSTER_WAIT_SECONDS + 5)
    assert kari.last(Going).is_put_off
    assert finish(world, ola, bjorn) == [("Kari", "bot", 3)] and not has_waited(ola)


def test_the_only_runner_of_a_held_seat_cannot_retire_and_is_warned_against_leaving():
    world = paused(2)
    kari, ola = world.machines
    ola.command(HandOver())
    wait_in(world, 2, kari)
    assert kari.command(Retire()).key == "leaving.last-runner"
    assert ("at-once", "leaving.ends-for-good", ("Ola",)) in cautions(kari)
    ola.resume()
    world.run(8)
    assert kari.command(HandOver()) is None
    assert sorted(finish(world, ola)) == [("Kari", "bot", 3), ("Ola", "back", 3), ("Ola", "bot", 2)]


def test_a_handover_is_taken_back_when_the_other_leaves_at_once():
    world = paused(2, bots=1)
    kari, ola = world.machines
    pause_at(world, 1, "commit", ola)
    assert not (kari.command(HandOver()) or ola.command(LeaveTable()))
    assert finish(world, kari) == [] and told(kari, "roster.nobody-for-bot")


@pytest.mark.parametrize("people", [2, 3])
def test_handing_over_warns_when_only_one_other_person_is_left(people):
    ola = paused(people).machines[1]
    assert cautions(ola) == ({("bot", "leaving.one-left", ("Kari",))} if people == 2 else set())
    ola.command(HandOver())
    assert told(ola, "leaving.one-left") == [{"names": ("Kari",)}] * (people == 2)


def test_one_who_is_handing_over_is_warned_once_when_a_second_leaver_leaves_only_one():
    world = paused(3)
    kari, ola, _ = world.machines
    world.hold(lambda message, to: message.kind == "reveal")
    for leaver in ola, kari:
        leaver.command(HandOver())
        world.run(0.5)
    assert told(kari, "leaving.one-left") == told(ola, "leaving.one-left") == [{"names": ("Bjørn",)}]


@pytest.mark.parametrize("is_kept_out", [True, False])
def test_a_request_for_a_held_seat_that_is_passed_over_is_told(is_kept_out):
    world = paused(2)
    kari, ola = world.machines
    ola.command(HandOver())
    wait_in(world, 2, kari)
    if is_kept_out:
        kari.cheat, kari.peer.roster.admission.requests = cheats.Cheat(), tuple
    ola.resume()
    world.run(8)
    wait_in(world, 3, kari)
    assert told(ola, "leaving.passed-over") == [{"names": ["Kari"], "round": 3}] * is_kept_out


@pytest.mark.parametrize(
    ("way", "hub"),
    [(HandOver(), 0), (Retire(), 1)]
    + [pytest.param(*each, marks=pytest.mark.slow) for each in [(HandOver(), 2), (Retire(), 0)]],
)
def test_a_relay_keeps_the_game_going_to_its_end(way, hub):
    world, relay, one, other = star(hub=hub)
    assert relay.command(way) is None
    wait_in(world, 3, one)
    world.run(SETTLE_SECONDS + 1)
    assert len(relay.last(Going).relay_for) == 2 and not told(relay, "leaving.relay.over")
    other.stop(down_for=4)
    world.run(10)
    assert finish(world, relay, one, other) == [] and told(relay, "leaving.relay.over")
    assert one.outs == ({hub: "left"} if way == Retire() else {})
    assert not (has_waited(one) or has_waited(other))


@pytest.mark.parametrize("way", [HandOver(), Retire()])
@pytest.mark.slow
def test_a_relay_goes_once_the_others_reach_each_other(way):
    world, kari, ola, bjorn = star()
    kari.command(way)
    wait_in(world, 2, ola)
    world.run(SETTLE_SECONDS + 1)
    world.heal()
    world.run(3)
    assert told(kari, "leaving.relay.over") and not cautions(kari)
    assert finish(world, ola, bjorn) == [("Kari", "bot", 3)] * (way == HandOver())
    assert kari.is_gone and not kari.final


def test_a_relay_is_warned_before_every_way_out_and_may_go_anyway():
    world, kari, ola, _ = star()
    world.run(SETTLE_SECONDS + 1)
    assert {(way, names) for way, _, names in cautions(kari)} == {
        (way, ("Ola", "Bjørn")) for way in ("bot", "retire", "friend", "at-once", "pause")
    }
    assert not cautions(ola)
    assert not (kari.command(HandOver()) or kari.command(Relay(False)))
    ola.waits_in = None
    world.run(until=lambda: kari.is_gone)
    assert told(kari, "leaving.relay.declined") and not kari.final


@pytest.mark.parametrize("reaches_all", [True, False])
@pytest.mark.slow
def test_a_friend_who_reaches_everyone_takes_over_from_a_relay(reaches_all):
    world, kari, ola, bjorn = star()
    per = knock(world, "Per")
    for machine in () if reaches_all else (ola,):
        world.block([per], [machine])
    world.run(30)
    assert not (ola.command(Admit("Per")) or bjorn.command(Admit("Per")))
    world.run(1)
    assert kari.command(HandOver("Per")) is None
    world.run(1)
    assert finish(world, ola, bjorn) == [("Per", "friend", 2)] * reaches_all


@pytest.mark.slow
def test_of_two_relays_who_both_go_one_stays():
    world = World(4)
    kari, ola, bjorn, aase = world.machines
    world.block([bjorn], [aase])
    bjorn.is_auto = False
    wait_in(world, 1, bjorn)
    assert not (kari.command(HandOver()) or ola.command(HandOver()))
    world.run(0.5)
    assert finish(world, ola, bjorn, aase) == [("Kari", "bot", 2)]


@pytest.mark.parametrize("people", [2, pytest.param(4, marks=pytest.mark.slow)])
def test_halves_that_each_took_stand_ins_are_told_as_soon_as_they_can_meet(people):
    world = paused(people)
    halves = world.machines[: people // 2], world.machines[people // 2 :]
    names = [tuple(world.charter.names[each.member] for each in half) for half in halves]
    world.isolate(*halves[0])
    for machine in world.machines:
        machine.waits_in = 2
    for half, other in permutations(halves):
        seats = [each.seat for each in other]
        for machine in half:
            world.run(until=lambda machine=machine, seats=seats: set(seats) <= set(machine.waiting))
            for seat in seats:
                assert machine.command(Drop(seat, stand_in=True)) is None
    reach(world, 2, "commit")
    world.run(60)
    assert not any(each.last(Split) for each in world.machines)
    world.heal()
    world.run(3)
    for half, others in zip(halves, reversed(names), strict=True):
        assert {each.last(Split) for each in half} == {Split(others)}
    for machine in world.machines:
        machine.waits_in = None
    world.finish()
    assert all(disputed(each.final) for each in world.machines)


def test_one_who_only_was_away_and_comes_back_is_no_split():
    world = paused(2)
    kari, ola = world.machines
    ola.stop(silently=True)
    kari.drop(ola, stand_in=True)
    world.run(2)
    assert list(kari.peer.roster.split.sought) == [1]
    ola.boot()
    world.run(8)
    assert finish(world, kari, ola) == [("Ola", "stand-in", 1), ("Ola", "back", 2)]
    assert not (kari.last(Split) or ola.last(Split) or kari.peer.roster.split.sought)


@pytest.mark.slow
def test_a_retired_relay_has_no_say_when_the_others_then_all_go():
    world, kari, ola, bjorn = star(bots=1)
    kari.command(Retire())
    wait_in(world, 2, ola)
    world.run(SETTLE_SECONDS + 1)
    world.hold(lambda message, to: message.kind == "muster" and message.member == 2)
    for machine in ola, bjorn:
        machine.peer.roster.own.__class__ = Released
    assert not (ola.command(HandOver()) or bjorn.command(HandOver()))
    world.run(MUSTER_WAIT_SECONDS + 1)
    assert not told(kari, "leaving.last-runner") and not kari.last(Going).is_put_off
