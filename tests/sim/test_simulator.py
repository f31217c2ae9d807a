"""A few seeds of the simulator, and proof that it can fail. `scripts/simulate.py` runs thousands."""

import pytest

from tests.sim.planted_bugs import PLANTED
from tests.sim.random_game import simulate
from tests.sim.shortcuts import shortcuts
from tests.sim.story import assert_one_game
from tests.sim.world import World

# Each planted bug shows in a seventh of its games or more, so 100 seeds miss it once in a million at most.
SEARCHED = range(100)


@pytest.mark.parametrize("seed", range(1, 13))
def test_every_check_holds_through_random_faults_and_cheats(seed):
    assert simulate(seed)["games"] == 1


# In 178, one who asks for a held seat has a link only to a peer that cannot follow its table yet.
# In 2961, a ballot cites a step past a cheat's second shuffle, and a newcomer has seen only the first.
# In 672, 3574, 3734, 3798 and 3905 people part at a change of roster, and the seatless must follow or stop.
# In 4235 a cheat's vote comes on a call of its own, and is evicted before a neighbour lists it again.
# In 1069 a key signs at a later table after its `done`, and its peer restarts.
# In 4599 two rival tables seat one latecomer, who must restart at the one where it has signed.
@pytest.mark.parametrize("seed", [178, 672, 1069, 2961, 3574, 3734, 3798, 3905, 4235, 4599])
def test_every_check_holds_in_the_corners_that_these_seeds_reach_at_version_2(seed):
    assert simulate(seed, version=2)["games"] == 1


def test_a_watcher_stops_following_a_minority_that_the_rest_put_out_at_their_next_table():
    assert simulate(3900)["games"] == 1


def test_a_yes_goes_to_the_one_who_would_take_over_a_seat_while_its_holder_asks_by_the_same_name():
    assert simulate(4497)["games"] == 1


def test_a_yes_to_finish_from_before_a_knockout_does_not_count_once_only_bots_are_left():
    assert simulate(4782)["games"] == 1


def test_a_watcher_sees_the_end_of_a_game_in_which_one_of_two_people_was_stood_in_for():
    assert simulate(990)["games"] == 1


def test_a_knocked_out_player_sees_the_end_of_a_game_that_bots_finish():
    assert simulate(1390)["games"] == 1


@pytest.mark.parametrize("seed", [2233, 2773])
def test_a_newcomer_takes_a_seat_from_one_half_when_the_other_has_gone_its_own_way_and_stays_linked(seed):
    assert simulate(seed)["games"] == 1


@pytest.mark.parametrize("seed", [3, 8])
def test_one_seed_gives_one_game(seed):
    assert simulate(seed) == simulate(seed)


@pytest.mark.parametrize("start", range(3))
def test_a_power_cut_at_every_write_and_send_costs_nothing(start):
    """One machine is cut off again and again, each time one operation later than the last."""
    with shortcuts(4):
        world = World(2, seed=start)
        victim, boot, cuts = world.machines[0], world.machines[0].boot, []

        def boot_with_a_fuse():
            victim.crash_after(start + len(cuts) % 12, down_for=0.1)
            cuts.append(world.now)
            boot()

        victim.boot = boot_with_a_fuse
        victim.crash_after(start, down_for=0.1)
        world.finish()
        assert len(cuts) > 10
        assert_one_game(world.machines, {})


@pytest.mark.slow
@pytest.mark.usefixtures("errors")  # a check can fail inside a peer, which logs that for `simulate` to raise
@pytest.mark.parametrize(("plant", "complaint", "plan"), PLANTED, ids=[each[0].__name__ for each in PLANTED])
def test_the_simulator_finds_a_planted_bug(monkeypatch, plant, complaint, plan):
    plant(monkeypatch)
    assert any(complaint in _failure(seed, plan) for seed in SEARCHED)


def _failure(seed, plan):
    try:
        simulate(seed, **{"rules": {}} | plan)
    except AssertionError as error:
        return str(error)
    return ""
