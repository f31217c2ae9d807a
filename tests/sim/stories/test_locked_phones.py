"""A seat whose person cannot be asked, as when a phone is locked, goes along with the others."""

import pytest

from p2p_selbu.client.commands import Admit
from tests.sim.stories.test_roster import finish, knock, paused, short_game  # noqa: F401
from tests.sim.story import said


@pytest.mark.parametrize(("is_away", "changes"), [(True, [("Per", "late", 2)]), (False, [])])
def test_a_locked_phone_does_not_keep_a_latecomer_out(is_away, changes):
    world = paused(2)
    kari, phone = world.machines
    phone.autoplay.set_away(is_away)
    per = knock(world, "Per", yes=[kari])
    assert finish(world, kari, phone, per) == changes


def test_a_locked_phone_votes_only_once_somebody_else_has_and_takes_their_stand_in():
    world = paused(3, 2)
    kari, phone, lost = world.machines
    phone.autoplay.set_away(True)
    lost.vanish()
    world.run(until=lambda: phone.waiting)
    world.run(5)
    assert not said(world, "vote")
    kari.drop(lost, stand_in=True)
    assert finish(world, kari, phone) == [("Bjørn", "stand-in", 2)]


def test_a_phone_that_is_unlocked_in_the_middle_of_a_vote_keeps_to_the_stand_in():
    world = paused(4, 2)
    kari, phone, slow, lost = world.machines
    phone.autoplay.set_away(True)
    lost.vanish()
    kari.drop(lost, stand_in=True)
    world.run(5)
    phone.autoplay.set_away(False)
    slow.drop(lost, stand_in=True)
    assert finish(world, kari, phone, slow) == [("Åse", "stand-in", 2)]


def test_a_phone_that_is_unlocked_after_a_knock_keeps_its_yes_unless_its_person_says_no():
    world = paused(2)
    kari, phone = world.machines
    phone.autoplay.set_away(True)
    per, _ = knock(world, "Per", yes=[kari]), knock(world, "Gro", yes=[kari])
    phone.autoplay.set_away(False)
    assert phone.command(Admit("Gro", False)) is None
    assert finish(world, kari, phone, per) == [("Per", "late", 2)]
