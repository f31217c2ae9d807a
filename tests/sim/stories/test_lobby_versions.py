"""A table's version follows from who is in its lobby."""

from dataclasses import replace

import pytest

from p2p_selbu.client.commands import Begin, LeaveTable, SetRules
from tests.sim.evening import Evening
from tests.sim.stories.test_evenings import assert_played_together

pytestmark = pytest.mark.usefixtures("small_deck")


def ask_for_bids_in_turn(host):
    return host.command(SetRules(replace(host.shown.rules, bidding="in-turn")))


@pytest.mark.parametrize("watch", [False, True])
def test_the_old_release_holds_a_lobby_to_version_1_for_as_long_as_it_is_there(watch):
    world = Evening(3)
    kari, ola, old = world.people
    old.version = 1
    world.gather(kari, ola)
    old.join(kari, watch=watch)
    world.run(1)
    assert [(each.shown.protocol, each.shown.old_release) for each in (kari, ola)] == [(1, (old.name,))] * 2
    refusal = ask_for_bids_in_turn(kari)
    assert (refusal.key, refusal.facts) == ("lobby.old-release", {"names": [old.name]})
    old.command(LeaveTable())
    world.run(1)
    assert [(each.shown.protocol, each.shown.old_release) for each in (kari, ola)] == [(3, ())] * 2
    assert ask_for_bids_in_turn(kari) is None
    old.join(kari, watch=watch)
    kari.command(Begin())
    world.play_out()
    assert_played_together(kari, ola)
    assert kari.machine.charter.version == 3 and old.problem


def test_a_rematch_keeps_to_the_old_rules_while_it_keeps_a_place_for_the_old_release():
    world = Evening(3)
    kari, ola, old = world.people
    old.version = 1
    world.gather(kari, ola, old)
    kari.command(Begin())
    world.play_out()
    for person in kari, ola:
        person.rematch()
    world.run(10)
    assert ask_for_bids_in_turn(kari).facts == {"names": [old.name]}
    old.rematch()
    world.play_out()
    assert_played_together(kari, ola, old)
    assert [machine.charter.version for machine in kari.machines] == [1, 1]


@pytest.mark.parametrize("watch", [False, True])
def test_the_table_speaks_the_lowest_and_only_version_1_is_the_old_release(watch):
    world = Evening(4)
    kari, ola, second, first = world.people
    second.version, first.version = 2, 1

    def shown(*people):
        world.run(1)
        return {(each.shown.protocol, each.shown.old_release, each.shown.release_2) for each in people}

    world.gather(kari, ola)
    assert shown(kari, ola) == {(3, (), ())}
    second.join(kari, watch=watch)
    assert shown(kari, ola) == {(2, (), (second.name,))}
    refusal = kari.command(SetRules(replace(kari.shown.rules, stake=100)))
    assert (refusal.key, refusal.facts) == ("lobby.rule-too-new", {"names": [second.name]})
    first.join(kari, watch=watch)
    assert shown(kari, ola) == {(1, (first.name,), (second.name,))}
    assert second.shown.old_release == (first.name,)
    refusal = kari.command(SetRules(replace(kari.shown.rules, forehead=True)))
    assert (refusal.key, refusal.facts) == ("lobby.old-release", {"names": [first.name]})
    first.command(LeaveTable())
    assert shown(kari, ola) == {(2, (), (second.name,))}
    second.command(LeaveTable())
    assert shown(kari, ola) == {(3, (), ())}
    assert kari.command(SetRules(replace(kari.shown.rules, vri_points=None))) is None
    assert kari.lobby.oldest_version == 3
