"""A cheat is refused at the message that cheats, named on every screen, and put out."""

import pytest

from p2p_selbu.crypto.signing import Signer
from p2p_selbu.game.events import Bids, Deal
from p2p_selbu.protocol.wire.charter import Charter, Player
from tests.sim.cheating import cheats
from tests.sim.story import assert_one_game, said
from tests.sim.world import World

pytestmark = pytest.mark.usefixtures("small_deck")


@pytest.mark.parametrize("kind", cheats.PROVABLE)
def test_a_cheat_is_named_everywhere_and_the_rest_play_on(kind):
    world = World(
        3,
        spectators=1,
        max_cards={cheats.Revoke: 4, cheats.CardTwice: 4, cheats.HookedBid: 3}.get(kind, 1),
        **dict(kind.rules),
    )
    world.machines[1].cheat = kind()
    world.finish()
    assert_one_game(world.honest, {1: kind.offence})


def test_a_changed_bid_is_never_shown():
    world = World(3)
    world.machines[1].cheat = cheats.ChangedBid()
    world.finish()
    kari, cheat = world.machines[:2]
    assert all(each.bids[cheat.seat] is None for each in kari.notices if isinstance(each, Bids))


def test_nothing_is_dealt_from_a_stacked_deck():
    world = World(3)
    world.machines[1].cheat = cheats.StackedDeck()
    world.finish()
    assert [len(each.seats) for each in world.machines[0].notices if isinstance(each, Deal)] == [2, 2]


def test_a_cheats_bots_go_too_but_are_not_called_cheats():
    world = World(3, bots=1)
    world.machines[0].cheat = cheats.FalseShare(from_round=2)
    world.finish()
    assert_one_game(world.honest, {0: "false-share", 3: "left"})


def test_a_cheat_at_a_table_of_two_leaves_an_incomplete_game_that_convicts_it():
    world = World(2)
    world.machines[1].cheat = cheats.ChangedBid()
    world.finish()
    assert_one_game(world.honest, {1: "changed-bid"}, complete=False)


@pytest.mark.parametrize("kind", [cheats.Withholding, cheats.WithheldSeal])
def test_a_seat_that_withholds_is_awaited_after_a_minute_and_voted_out(kind):
    world = World(3)
    kari, cheat, per = world.machines
    cheat.cheat = kind()
    world.run(55)
    assert kari.waiting == ()
    world.run(10)
    assert kari.waiting == per.waiting == (cheat.seat,)
    kari.drop(cheat)
    per.drop(cheat)
    world.finish()
    assert_one_game(world.honest, {1: "voted"})


def test_a_message_forged_in_another_name_costs_a_link_and_blames_nobody():
    world = World(3)
    world.machines[1].cheat = cheats.Forger()
    world.finish(world.machines)
    assert world.machines[1].cheat.has_struck
    assert_one_game(world.machines, {})


def test_a_lone_cheat_who_votes_everyone_out_has_only_left():
    world = World(4, spectators=1)
    world.machines[1].cheat = cheats.Usurper(from_round=2)
    world.finish()
    assert_one_game(world.honest, {1: "left"})


def test_a_cheat_cannot_outvote_the_rest_with_its_bots():
    world = World(3, bots=3)
    world.machines[0].cheat = cheats.Usurper()
    world.finish()
    assert_one_game(world.honest, dict.fromkeys([0, 3, 4, 5], "left"))


def test_guests_who_were_shown_different_rosters_deal_nothing_and_call_the_game_off():
    world = World(3, patience=5)
    host, kari, ola = world.machines
    true = world.charter
    stranger = Player(Signer(bytes(32)).public, "Kari")
    ola.charter = Charter.of(
        true.version, true.rules, (true.roster[0], stranger, true.roster[2]), true.started
    )
    host.cheat = cheats.Cheat()
    world.run(until=lambda: kari.is_gone and ola.is_gone)
    assert ola.charter.fingerprint != true.fingerprint
    assert not said(world, "lot")
    assert (kari.called_off.key, ola.called_off.key) == ("table.off-stalled", "table.off-stalled")
    assert "Bjørn" in kari.called_off.facts["names"]


def test_a_seat_that_holds_back_its_lot_cannot_get_a_new_draw():
    world = World(3, patience=5)
    world.hold(lambda message, _: (message.kind, message.member) == ("lot", 2))
    world.machines[2].cheat = cheats.Cheat()
    world.run(until=lambda: all(machine.is_gone for machine in world.honest))
    assert [machine.called_off.facts for machine in world.honest] == [{"names": ["Bjørn"]}] * 2
    assert all(machine.view is None for machine in world.honest)
