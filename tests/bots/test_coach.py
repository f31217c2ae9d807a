from dataclasses import replace
from random import Random
from unittest.mock import ANY

import pytest

from p2p_selbu.bots import coach
from p2p_selbu.bots.choose import choose
from p2p_selbu.bots.reasons import Reason
from p2p_selbu.game import engine
from p2p_selbu.game.cards import BY_CODE
from p2p_selbu.game.events import Adjusted, Bids, Committed, Deal, Out, Play, Score
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.game.state import Game
from tests.bots.tables import cards, play_game, play_round, position, start


def scripted(hands, bids, plays, *, rules=None, moved=None):
    """The events of a game's first round, with spades as trump and seat 0 on lead."""
    opening = start(len(hands), rules or HouseRules(), dealer=len(hands) - 1)
    game, script = Game.begin(opening), iter(cards(plays))
    deal = Deal(1, len(hands[0].split()), len(hands) - 1, game.seats, cards("S2"))

    def decide(view):
        return (
            next(script) if view.ask.what == "card" else bids[view.seat] if view.ask.what == "bid" else moved
        )

    events = play_round(game, deal, dict(enumerate(map(cards, hands))), decide)
    return [opening, *events, *engine.score(game.after(*events), game.seats)]


def by(seat, mistakes):
    return [mistake for mistake in mistakes if mistake.seat == seat]


def test_the_top_trump_alone_is_a_sure_bid_of_one():
    advice = coach.hint(position("SA"), Random(1))
    assert advice.move == 1
    assert advice.chance > 0.97


def test_the_chance_of_a_bid_is_close_to_the_odds():
    # The lone ace on lead wins unless one of three others holds one of 13 trumps among 51 cards.
    odds = 38 / 51 * 37 / 50 * 36 / 49
    assert coach.hint(position("HA"), Random(1)) == coach.Advice(0, pytest.approx(1 - odds, abs=0.06), ANY)


def test_a_card_that_makes_the_bid_for_certain_has_every_chance():
    view = position("SA HK", seat=3, bids=(1, 1, 1, 1), played="D5 D9 D7")
    assert coach.hint(view, Random(1)) == coach.Advice(
        BY_CODE["HK"], 1.0, Reason("hint.let-go", (("count", 1), ("later", 1)))
    )


def test_a_bust_seat_has_no_chance_even_with_a_forced_card():
    view = position("CA H2", bids=(0, 1, 1, 1), played="CA C2 C3 C4")
    assert coach.hint(view, Random(1)) == coach.Advice(BY_CODE["H2"], 0.0, Reason("hint.forced"))


def test_a_zero_bid_on_the_top_trump_costs_the_eleven_points():
    events = scripted(["SA", "H2", "D3"], (0, 0, 0), "SA H2 D3")
    (mistake,) = coach.review(events)
    assert isinstance(events[mistake.index], Bids)
    assert (mistake.round, mistake.seat, mistake.move, mistake.better) == (1, 0, 0, 1)
    assert mistake.cost == pytest.approx(11, abs=1)


def test_no_move_is_a_mistake_in_a_round_that_is_charged_as_a_miss():
    events = scripted(["SA", "H2", "D3"], (0, 0, 0), "SA H2 D3")
    charged = [replace(event, charged=(0,)) if isinstance(event, Score) else event for event in events]
    assert coach.review(charged) == ()


def test_a_sound_bid_that_met_bad_luck_is_no_mistake():
    assert by(0, coach.review(scripted(["SK", "SA", "D3"], (1, 1, 0), "SK SA D3"))) == []


def test_a_wild_bid_that_met_good_luck_is_a_mistake():
    events = scripted(["H3", "D2", "C2", "H2"], (1, 0, 0, 0), "H3 D2 C2 H2")
    assert events[-5].points[0] == 11
    assert [mistake.better for mistake in by(0, coach.review(events))] == [0]


def test_taking_a_trick_too_many_is_marked_at_that_card():
    events = scripted(["HQ D4", "H4 D5", "HK H2"], (1, 0, 0), "HQ H4 HK H2 D4 D5")
    (mistake,) = [mistake for mistake in by(2, coach.review(events)) if mistake.move == BY_CODE["HK"]]
    assert events[mistake.index] == Play(2, BY_CODE["HK"])
    assert mistake.better == BY_CODE["H2"]


def test_moving_a_bid_the_wrong_way_is_marked():
    rules = HouseRules(opp_ned=True)
    events = scripted(["SA SK", "H4 D5", "HK H2"], (1, 0, 1), "SA H4 HK SK D5 H2", rules=rules, moved=0)
    assert (Adjusted(0, 0), 2) in [(events[m.index], m.better) for m in coach.review(events)]


def test_a_verdict_does_not_depend_on_cards_that_the_player_could_not_see():
    one = scripted(["HQ D4", "H4 D5", "HK H2"], (1, 0, 0), "HQ H4 HK H2 D4 D5")
    other = scripted(["HQ SA", "H4 HA", "HK H2"], (1, 0, 0), "HQ H4 HK H2 SA HA")
    assert by(2, coach.review(one)) == by(2, coach.review(other)) != []


def test_locked_bids_and_a_void_round_do_not_disturb_the_review():
    opening, deal, *rest = scripted(["SA", "H2", "D3"], (0, 0, 0), "SA H2 D3")
    opening = replace(opening, players=(*opening.players, "P3"), owners=(None,) * 4)
    void = [replace(deal, seats=(0, 1, 2, 3)), Bids((1, 1, 1, 1), "over"), Out(3, "left")]
    events = [opening, *void, deal, Committed(0), Committed(1), Committed(2), *rest]
    assert [(mistake.index, mistake.seat) for mistake in coach.review(events)] == [(8, 0)]


def test_a_review_keeps_a_few_moves_for_each_player_reports_progress_and_repeats():
    rng = Random(1)

    def decide(view):
        return rng.choice(view.ask.legal) if view.seat == 0 else choose("normal", view, rng)

    events, steps = play_game(3, HouseRules(max_cards=3), decide), []
    mistakes = coach.review(events, lambda done, total: steps.append((done, total)))
    assert len(by(0, mistakes)) == coach.MISTAKES_EACH
    assert steps == [(done, len(steps)) for done in range(1, len(steps) + 1)]
    assert mistakes == coach.review(events)
