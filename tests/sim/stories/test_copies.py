"""A data folder is copied, and the copy is resumed. The checks fail if a seat signs two things."""

import pytest

from p2p_selbu.client.notices import Answered
from p2p_selbu.game.view import Ask
from p2p_selbu.peer import seat_claim
from tests.sim.story import assert_one_game, reach, said
from tests.sim.world import World

pytestmark = pytest.mark.usefixtures("small_deck")


def two_copies(seed, *, both_resume, thinks=1):
    world = World(3, seed=seed, max_cards=2, rounds="down")
    world.latency = world.rng.choice([0.001, 0.02, 0.1])
    original = world.machines[1]
    for machine in world.machines:
        machine.is_auto, machine.thinks = seed % 2 == 0, thinks
    world.run(until=lambda: said(world, "shares"))
    world.run(world.rng.uniform(0, 2 * thinks))
    copy = original.copy()
    if both_resume:
        original.stop(down_for=world.rng.uniform(0, 0.5))
    world.later(world.rng.uniform(0, 0.5), copy.boot)
    world.finish()
    return world, original, copy


@pytest.mark.parametrize("both_resume", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_one_of_two_copies_stops_with_its_journal_and_the_other_plays_on(seed, both_resume):
    world, original, copy = two_copies(seed, both_resume=both_resume)
    [stopped] = [each for each in (original, copy) if each.problem]
    assert stopped.problem.key == "seat.other-copy" and not stopped.is_deleted
    assert both_resume or stopped is original
    assert_one_game([each for each in world.machines if each is not stopped], {})


def test_without_the_wait_two_copies_do_sign_two_things(monkeypatch):
    monkeypatch.setattr(seat_claim.SeatClaim, "resume", lambda claim: None)
    with pytest.raises(AssertionError, match="signed two things"):
        for seed in range(0, 40, 2):
            two_copies(seed, both_resume=True, thinks=0.01)


def test_an_old_copy_that_is_resumed_alone_is_asked_but_signs_no_second_bid():
    world = World(2, max_cards=2)
    kari, ola = world.machines
    ola.is_auto, ola.thinks = False, 5
    reach(world, 1, "commit")
    ola.disk_after_sync()
    old = ola.copy()
    reach(world, 2, "commit", kari, ola)
    ola.vanish()
    world.isolate(old)
    old.boot()
    world.run(30)
    assert {Ask, Answered} <= set(map(type, old.notices))
    assert not old.replica.log.slots.get((old.member, old.replica.viewpoint.tip.hash))
    world.heal()
    world.finish()
    assert_one_game([kari, old], {})
