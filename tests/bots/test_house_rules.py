"""Bots and the coach under the rules of other tables."""

from dataclasses import replace
from random import Random

import pytest

from p2p_selbu.bots import coach
from p2p_selbu.bots.choose import choose
from p2p_selbu.bots.levels import LEVELS
from p2p_selbu.game import engine
from p2p_selbu.game.events import Bid, Deal, Score
from p2p_selbu.game.presets import PRESETS
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.game.state import Game
from p2p_selbu.game.view import View
from tests.bots.tables import cards, play_game, play_round, position, random_hands, start

MIXED = HouseRules(bidding="in-turn", opp_ned=True, lead="highest-bid", scoring="tricks", vri_points=3)


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("rules", [PRESETS["bondebridge"], PRESETS["plump"], PRESETS["oh-hell"], MIXED])
def test_every_level_makes_legal_moves_under_every_preset_and_on_the_forehead(level, rules):
    rules, rng = replace(rules, max_cards=2, middle="once", forehead=True), Random(1)
    assert play_game(3, rules, lambda view: choose(level, view, rng))[-1].complete


@pytest.mark.parametrize("level", LEVELS)
def test_every_level_plays_out_a_deal_of_the_whole_deck(level):
    game, rng = Game.begin(start(4, HouseRules(max_cards=13, rounds="down"))), Random(2)
    deal = engine.deal(game, cards("S2"))

    def decide(view):
        if level == "strong" and len(view.hand) == 1:
            assert 0 <= coach.hint(view, rng).chance <= 1
        return choose(level if view.seat == 0 else "easy", view, rng)

    assert len(game.after(*play_round(game, deal, random_hands(deal, rng), decide)).round.taken) == 13


@pytest.mark.parametrize("level", ["normal", "strong"])
def test_twelve_sure_trumps_are_bid(level):
    hand = " ".join(f"S{rank}" for rank in "3456789TJQKA")
    assert choose(level, position(hand, rules=HouseRules(max_cards=12)), Random(0)) == 12


def on_the_forehead(others, *, heard=(), **rules):
    """We sit last, with spades as trump."""
    seats = len(others.split()) + 1
    view = View(Game.begin(start(seats, HouseRules(forehead=True, **rules), seats - 1)), seats - 1)
    view = view.after(Deal(1, 1, seats - 1, tuple(range(seats)), cards("S2"), (), (), (*cards(others), None)))
    for seat, bid in enumerate(heard):
        view = view.after(Bid(seat, bid))
    return view


@pytest.mark.parametrize(("other", "bid", "wins"), [("SA", 0, 0), ("H2", 1, 25), ("HA", 0, 13)])
def test_on_the_forehead_the_coachs_chance_is_the_share_of_the_51_unseen_cards(other, bid, wins):
    """Every trump takes the trick, and so does a higher card of the suit led."""
    view = on_the_forehead(other, made=(10, 11) if not bid else (10, 13))
    advice = coach.hint(view, Random(0))
    assert advice.move == choose("normal", view, Random(0)) == bid
    assert advice.chance == pytest.approx(wins / 51 if bid else 1 - wins / 51)


def test_on_the_forehead_a_leader_who_bids_nothing_has_seen_a_trump():
    chances = [coach.hint(on_the_forehead("HA", heard=[bid], bidding="in-turn"), Random(0)) for bid in (0, 1)]
    assert [advice.move for advice in chances] == [1, 0]


def test_strong_bids_less_after_hearing_high_bids():
    def mean_bid(heard):
        view = position("S9 S5 HK H4 DQ", seat=3, rules=HouseRules(bidding="in-turn"))
        for seat, bid in enumerate(heard):
            view = view.after(Bid(seat, bid))
        return sum(choose("strong", view, Random(seed)) for seed in range(3))

    assert mean_bid([2, 2, 2]) < mean_bid([0, 0, 0])


@pytest.mark.parametrize(("behind", "bid"), [(0, 0), (11, 1)])
def test_in_the_last_round_strong_makes_the_only_bid_that_can_win(behind, bid):
    view = position("H5", seats=2, seat=1, rules=HouseRules(max_cards=1))
    earlier = Score(1, (0, 0), (0, 1), (behind, 0), (behind, 0))
    game = replace(view.game, sheet=(earlier,), round=replace(view.game.round, number=2))
    assert choose("strong", replace(view, game=game), Random(0)) == bid


def test_the_coach_judges_bids_in_turn_and_on_the_forehead():
    rules = HouseRules(bidding="in-turn", forehead=True, max_cards=2, rounds="up")
    events = play_game(4, rules, lambda view: view.ask.legal[-1])
    marked = {(mistake.round, type(events[mistake.index])) for mistake in coach.review(events)}
    assert {(1, Bid), (2, Bid)} <= marked
