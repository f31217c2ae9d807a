"""The bots, hints and the review, in games whose roster changed."""

from random import Random

import pytest

from p2p_selbu.bots import coach
from p2p_selbu.bots.choose import choose
from p2p_selbu.bots.compact_view import CompactView
from p2p_selbu.bots.levels import LEVELS
from p2p_selbu.game.events import Bid, Play
from p2p_selbu.game.view import View
from tests.game.changing import changing_game, late, retold
from tests.game.playing import game_after, play_game, seen_by


def questions(seat, events):
    start, *rest = seen_by(seat, events)
    view = View.begin(start)
    for event in rest:
        if (view := view.after(event)).ask:
            yield view


@pytest.mark.parametrize("seed", [0, 2])
def test_a_bot_sees_the_same_position_in_a_story_that_is_told_again(seed):
    events = changing_game(seed, 3, max_cards=4)
    then, now = ([*map(CompactView.of, questions(0, told))] for told in (events, retold(events)))
    assert then == now and game_after(events).late


@pytest.mark.parametrize("level", [*LEVELS, "hint"])
def test_a_latecomer_gets_a_legal_bid_and_card_for_a_hand_that_was_cut(level):
    events = retold(play_game(0, 5, rounds="down", outs={2: lambda game: [late(game)]}))
    views = list(questions(5, events))
    assert (views[0].game.round.number, len(views[0].hand)) == (2, 8)
    for view in views[0], next(view for view in views if view.ask.what == "card" and view.ask.legal[1:]):
        view.check(coach.hint(view, Random(0)).move if level == "hint" else choose(level, view, Random(0)))


def test_the_review_points_at_moves_that_were_made_before_and_after_a_change():
    arrival = {2: lambda game: [late(game)]}
    events = retold(play_game(1, 2, max_cards=2, bidding="in-turn", forehead=True, outs=arrival))
    mistakes = coach.review(events)
    assert 2 in {mistake.seat for mistake in mistakes}
    for each in mistakes:
        assert events[each.index] in (Bid(each.seat, each.move), Play(each.seat, each.move))
