"""The rules of other tables. Each expected value is worked out from docs/reference/house-rules.md."""

from dataclasses import replace

import pytest

from p2p_selbu.errors import CommandRefused, InvalidInput
from p2p_selbu.game import engine
from p2p_selbu.game.events import Bid, Bids, Play, Trick
from p2p_selbu.game.presets import PRESETS
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.game.trick import draw_trump, trump_of
from p2p_selbu.game.view import Ask, View
from tests.game.scripted import Story, cards


@pytest.mark.parametrize(
    ("seats", "rules", "sizes"),
    [
        (4, {"rounds": "down", "max_cards": 3}, [3, 2, 1]),
        (4, {"rounds": "up", "max_cards": 3, "middle": "each"}, [1, 2, 3]),
        (4, {"middle": "once", "max_cards": 3}, [1, 2, 3, 2, 1]),
        (3, {"middle": "each", "max_cards": 2}, [1, 2, 2, 2, 1]),
        (4, {"rounds": "down-up", "middle": "each", "max_cards": 2}, [2, 1, 1, 1, 1, 2]),
        (2, {"middle": "once", "max_cards": 1}, [1]),
        (7, {"rounds": "down"}, [7, 6, 5, 4, 3, 2, 1]),
        (7, {"rounds": "up"}, [*range(1, 11)]),
        (4, {"rounds": "up", "max_cards": 13}, [*range(1, 14)]),
        (5, {"rounds": "up", "max_cards": 13}, [*range(1, 11)]),
        (7, {"rounds": "up", "max_cards": 12}, [*range(1, 11)]),
    ],
)
def test_hand_sizes(seats, rules, sizes):
    assert list(HouseRules(**rules).hand_sizes(seats)) == sizes


def test_a_list_of_trumps_repeats_and_shows_no_card():
    rule = "clubs,none,hearts"
    assert draw_trump(rule, lambda n: pytest.fail("a card was drawn")) == ()
    assert [trump_of(rule, number, ()) for number in range(1, 5)] == [
        cards("CA"),
        (),
        cards("HA"),
        cards("CA"),
    ]


@pytest.mark.parametrize(("shown", "trump"), [("HT", "HT"), ("HJ", ""), ("HQ", ""), ("HK", ""), ("HA", "HA")])
def test_a_picture_means_no_trump_and_an_ace_is_no_picture(shown, trump):
    deal = engine.deal(Story(3, trump="pictures-none").game, cards(shown))
    assert (deal.shown, deal.trump) == (cards(shown), cards(trump))


@pytest.mark.parametrize(
    "rules",
    [{"bidding": "hook", "opp_ned": True}, {"trump": "clubs,"}, {"trump": "one,none"}, {"max_cards": 14}],
)
def test_rules_that_make_no_sense_are_refused(rules):
    with pytest.raises(InvalidInput):
        HouseRules(**rules).check()


def bidding(kind, *bids):
    """Three seats with three cards each. Seat 0 deals, so seat 1 bids first."""
    story = Story(3, bidding=kind, rounds="down", max_cards=3)
    story.happen(engine.deal(story.game, cards("S2")))
    for bid in bids:
        story.happen(*engine.bid_in_turn(story.game, story.game.round.bidder, bid))
    return story


def test_bids_in_turn_end_with_the_dealer_and_are_then_shown_together():
    assert bidding("in-turn", 2, 0, 1).events[-4:] == [
        Bid(1, 2),
        Bid(2, 0),
        Bid(0, 1),
        Bids((1, 2, 0), "exact"),
    ]


def test_only_the_seat_in_turn_is_asked_and_may_bid():
    game = bidding("in-turn", 2).game
    assert [View(game, seat).ask for seat in range(3)] == [None, None, Ask("bid", (0, 1, 2, 3))]
    with pytest.raises(CommandRefused, match="not-your-turn"):
        engine.bid_in_turn(game, 0, 1)


@pytest.mark.parametrize(
    ("heard", "legal"),
    [((2,), (0, 1, 2, 3)), ((2, 0), (0, 2, 3)), ((2, 1), (1, 2, 3)), ((2, 2), (0, 1, 2, 3))],
)
def test_the_hook_falls_on_the_last_bidder_alone(heard, legal):
    assert bidding("hook", *heard).game.round.legal_bids == legal


def test_a_hooked_bid_is_refused_as_such():
    with pytest.raises(CommandRefused, match="hooked"):
        View(bidding("hook", 2, 0).game, 0).check(1)


@pytest.mark.parametrize(("mover", "seat"), [("highest", 2), ("first", 1)])
def test_who_moves_a_bid_under_opp_ned(mover, seat):
    story = Story(3, opp_ned=True, mover=mover)
    story.bid([1, 0, 2], size=3)
    assert story.game.round.adjuster == seat


def test_the_first_of_the_highest_bidders_leads_after_opp_ned():
    story = Story(3, opp_ned=True, lead="highest-bid")
    story.bid([1, 0, 2], size=3)
    story.happen(engine.adjust(story.game, 2, 1))
    assert story.game.round.turn == 2
    story = Story(3, opp_ned=True, lead="highest-bid")
    story.bid([1, 1, 0], size=2)
    story.happen(engine.adjust(story.game, 1, 0))
    assert story.game.round.turn == 0


@pytest.mark.parametrize(("bids", "dealer"), [([3, 0, 0], 1), ([0, 0, 1], 0), ([2, 0, 1], 2)])
def test_the_worst_miss_deals_next_and_else_the_first(bids, dealer):
    story = Story(3)
    story.game = replace(story.game, rules=HouseRules(dealer="worst-miss"))
    story.round(bids, [0, 0, 0])
    assert engine.deal(story.game, cards("S2")).dealer == dealer


def test_scoring_by_tricks_lets_the_lists_replace_their_half():
    rules = HouseRules(scoring="tricks")
    assert (rules.points(2, 2), rules.points(2, 3), rules.points(2, 0)) == (12, 3, 0)
    assert [rules.changed(made=(5,)).points(2, tricks) for tricks in (2, 3)] == [5, 3]
    assert [rules.changed(missed=(-1,)).points(2, tricks) for tricks in (2, 3)] == [12, -1]


def test_a_perfect_vri_keeps_its_points_for_tricks():
    story = Story(2, scoring="tricks", vri_points=4)
    assert story.round([0, 1], [0, 0])[0].points == (6, 0)


def test_on_the_forehead_nobody_is_asked_for_a_card_and_all_fall_in_turn():
    story = Story(3, forehead=True, trump="none")
    story.bid([0, 1, 1])
    assert View(story.game, 1).ask is None
    held = dict(enumerate(cards("C9 C2 SA")))
    fallen = engine.play_foreheads(story.game, held)
    assert fallen[:4] == [Play(1, held[1]), Play(2, held[2]), Play(0, held[0]), Trick(0)]


def test_the_presets_are_sound_and_selbu_is_the_default():
    assert PRESETS["selbu"] == HouseRules()
    for rules in PRESETS.values():
        rules.check()
    assert PRESETS["plump"].hand_sizes(4) == (*range(10, 1, -1), 1, 1, 1, 1, *range(2, 11))
    assert PRESETS["oh-hell"].hand_sizes(4) == (*range(10, 0, -1), *range(2, 11))


@pytest.mark.parametrize("seats", range(2, 11))
def test_other_games_knock_nobody_out_and_keep_their_order_at_any_table(seats):
    top = min(10, 52 // seats)
    up, down = list(range(2, top + 1)), list(range(top, 1, -1))
    assert PRESETS["oh-hell"].hand_sizes(seats) == (*down, 1, *up)
    assert PRESETS["plump"].hand_sizes(seats) == (*down, *[1] * seats, *up)
    assert PRESETS["bondebridge"].hand_sizes(seats) == (1, *up, *down, 1)


@pytest.mark.parametrize("name", ["bondebridge", "plump", "oh-hell"])
def test_in_other_games_a_perfect_vri_scores_as_any_miss(name):
    assert [PRESETS[name].vri_score(tricks) for tricks in (0, 3)] == [0, 3 if name == "oh-hell" else 0]
