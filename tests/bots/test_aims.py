"""What each level plays for."""

from dataclasses import replace
from random import Random

import pytest

from p2p_selbu.bots.choose import choose
from p2p_selbu.game.cards import BY_CODE
from p2p_selbu.game.events import Score
from p2p_selbu.game.rules import HouseRules
from tests.bots.tables import position


def with_totals(view, totals):
    nothing = (None,) * len(totals)
    return replace(view, game=replace(view.game, sheet=(Score(0, nothing, nothing, nothing, totals),)))


@pytest.mark.parametrize("level", ["easy", "normal", "strong"])
@pytest.mark.parametrize(("made", "bid"), [((100, 1), 0), ((1, 100), 1)])
def test_a_doubtful_card_is_bid_by_the_scoring_in_force(level, made, bid):
    assert choose(level, position("S5", seat=1, rules=HouseRules(made=made)), Random(1)) == bid


@pytest.mark.parametrize("level", ["normal", "strong"])
def test_a_bust_seat_keeps_its_miss_small_when_the_size_counts(level):
    rules = HouseRules(missed=(-5, -50, -500))
    view = position("CA HK H2", bids=(0, 1, 1, 1), played="CA C2 C3 C4", rules=rules)
    assert choose(level, view, Random(1)) == BY_CODE["H2"]


# Seat 0 is bust, and plays last to a trick that seat 1 is winning. Seat 1 needs this one or the next.
def on_the_vri(bids):
    return position("CA C2 HK H2", bids=bids, played="CA C3 C4 C5 C2 CK C6 C7 HQ H4 H5")


@pytest.mark.parametrize("level", ["normal", "strong", "sjobaep"])
def test_a_bust_seat_leaves_a_full_seat_with_the_trick(level):
    assert choose(level, on_the_vri((0, 1, 0, 0)), Random(1)) == BY_CODE["H2"]


@pytest.mark.parametrize("level", ["normal", "strong", "sjobaep"])
def test_a_bust_seat_takes_a_trick_that_another_must_have(level):
    assert choose(level, on_the_vri((0, 3, 0, 0)), Random(1)) == BY_CODE["HK"]


@pytest.mark.parametrize(("totals", "card"), [((0, 90, 40), "C2"), ((0, 40, 90), "SA")])
def test_strong_goes_on_the_vri_against_the_leader(totals, card):
    # Throwing the two busts seat 1 and spares seat 2. Ruffing and then leading the two may bust either.
    view = position("DA D2 SA C2", seats=3, bids=(0, 1, 0), played="DA D3 D4 D2 DK D6 HQ H4")
    assert choose("strong", with_totals(view, totals), Random(1)) == BY_CODE[card]


def test_sjobaep_gives_up_its_own_bid_to_bust_another():
    # Ducking would all but make its bid of zero, but seat 0 needs both tricks.
    view = position("HK H2", seat=3, bids=(2, 0, 0, 0), played="HQ H4 H5")
    assert choose("sjobaep", view, Random(1)) == BY_CODE["HK"]
