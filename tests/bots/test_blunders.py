"""The kinds of blunder that players report in Oh Hell bots. Spades are trump unless a case says otherwise."""

from random import Random

import pytest

from p2p_selbu.bots.choose import choose
from p2p_selbu.game.rules import HouseRules
from tests.bots.tables import cards, position

pytestmark = pytest.mark.parametrize("level", ["normal", "strong"])


def choices(level, view):
    return {choose(level, view, Random(seed)) for seed in range(2)}


@pytest.mark.parametrize("seats", [2, 4, 10])
@pytest.mark.parametrize(
    ("hand", "trump", "rules"),
    [
        ("SA", "S2", HouseRules()),
        ("SA H2 D2 C2 C3", "S2", HouseRules()),
        ("SA H2 D3", "C5 S5", HouseRules(trump="setesdal")),
        ("SA H2 D3", "S2", HouseRules(made=(50, 10))),
    ],
)
def test_the_top_trump_is_never_bid_as_zero(level, seats, hand, trump, rules):
    assert 0 not in choices(level, position(hand, seats=seats, trump=trump, rules=rules))


def test_the_three_top_trumps_are_bid_as_three_or_more(level):
    assert min(choices(level, position("SA SK SQ H2 D2 C2"))) >= 3


@pytest.mark.parametrize(("hand", "bids"), [("SA H2", (1, 1, 0, 0)), ("SA H2 D2 C2", (1, 1, 1, 1))])
def test_opp_ned_never_moves_down_to_zero_with_the_top_trump(level, hand, bids):
    assert choices(level, position(hand, bids=bids, rules=HouseRules(opp_ned=True))) == {2}


@pytest.mark.parametrize(
    ("hand", "high"),
    [
        ("SA S3", "SA"),
        ("SA H4 D3", "SA"),
        ("HA H5 D6", "HA"),
        ("HK H4 H2", "HK"),
        ("SA SK HA D2", "SA SK HA"),
    ],
)
def test_the_lead_is_high_when_every_trick_is_needed(level, hand, high):
    view = position(hand, bids=(len(hand.split()), 1, 0, 1))
    assert choices(level, view) <= set(cards(high))


@pytest.mark.parametrize(
    ("hand", "seat", "played", "danger"),
    [
        ("SA HK", 3, "D5 D9 D7", "HK"),
        ("SA HA C2", 1, "DK", "HA"),
        ("SA HQ C3 C2", 2, "D5 DJ", "HQ"),
        # The ace of trumps has gone, which makes the king sure.
        ("S3 SK HK", 3, "SA S4 S5 S3 D5 D9 D7", "HK"),
    ],
)
def test_a_danger_is_thrown_while_a_sure_trump_holds_the_last_trick_needed(level, hand, seat, played, danger):
    view = position(hand, seat=seat, bids=(1, 1, 1, 1), played=played)
    assert choices(level, view) == set(cards(danger))


def test_a_seat_with_its_bid_ducks_with_its_highest_loser(level):
    view = position("HK HT H2", seat=3, bids=(1, 1, 1, 0), played="HJ H4 H5")
    assert choices(level, view) == set(cards("HT"))
