"""Latecomers, new holders of a seat and bought redeals."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from p2p_selbu.game import engine, settlement
from p2p_selbu.game.cards import DECK
from p2p_selbu.game.events import Bids, Charged, Deal, Out, Score, Seated
from p2p_selbu.game.holders import Holder, holders
from p2p_selbu.game.standings import ranking
from p2p_selbu.game.state import Game
from tests.game.changing import changing_game, friend, held, late, party, retired, retold
from tests.game.playing import game_after, play_game
from tests.game.scripted import Story, calls
from tests.game.test_properties import house_rules, only, seeded

games = st.builds(
    lambda seed, seats, rules: changing_game(seed, seats, **rules),
    st.integers(0, 2**32),
    st.integers(2, 10),
    house_rules,
)


def with_bot(**rules):
    """Three seats, and the last is a bot of the first."""
    story = Story(3, **rules)
    story.game = replace(story.game, owners=(None, None, 0))
    return story


def test_a_latecomer_sits_to_the_right_of_seat_0_and_adds_to_the_total_given():
    story = Story(3, dealer=2)
    story.skip_to(2, (30, 12, 20))
    story.happen(late(story.game, "Per"))
    assert (story.game.players[3], story.game.totals) == ("Per", (30, 12, 20, 12))
    assert story.game.sheet[0].bids == (0, 0, 0, None)
    assert story.game.order == (3, 0, 1, 2)
    story.round((1, 1, 1, 1), [3])
    assert story.game.totals == (30, 12, 20, 23)


@pytest.mark.parametrize(("bid", "winners"), [(1, (2,)), (0, (0,))])
def test_a_latecomer_can_win_but_earns_no_title_even_from_the_first_round(bid, winners):
    story = Story(2, max_cards=1)
    story.happen(late(story.game))
    for _ in range(2):
        story.round((0, 1, bid), [2])
    assert calls(story.finish()) == [("perfect", 0), ("anti-perfect", 1)]
    assert story.game.result.winners == winners


def test_only_later_hands_are_cut_and_the_order_of_rounds_stays_that_of_five():
    story = Story(5)
    story.skip_to(11, (0,) * 5)
    story.happen(late(story.game))
    assert story.game.hand_sizes == (*range(1, 11), 8, 8, *range(8, 0, -1))
    story.happen(late(story.game))
    assert story.game.hand_sizes[9:15] == (10, 7, 7, 7, 7, 6)


def test_a_latecomer_in_place_of_one_who_retired_cuts_nothing():
    story = Story(5)
    story.happen(retired(1))
    story.happen(late(story.game))
    assert story.game.hand_sizes == Story(5).game.hand_sizes


@pytest.mark.parametrize("seats", range(4, 10))
def test_nobody_is_knocked_out_after_a_latecomer_has_come(seats):
    events = play_game(seats, seats, outs={3: lambda game: [late(game)]})
    assert only(Out, events) == []
    assert max(deal.cards for deal in only(Deal, events)[2:]) == len(DECK) // (seats + 1)


def test_a_stand_in_is_in_again_with_the_seats_total_and_its_turn_to_deal():
    story = Story(3)
    story.round((1, 0, 0), [0])
    story.bid((0, 0, 0))
    story.happen(Out(1, "voted"))
    story.happen(held(story.game, 1, "stand-in", 2))
    game = story.game
    assert (game.order, game.totals, game.out, game.round) == ((1, 2, 0), (11, 10, 10), (), None)
    assert (game.owners, game.people) == ((None, 2, None), (0, 1, 2))


def test_a_roster_changes_by_a_new_holder_or_a_retirement_and_not_by_going_out():
    game = Story(3).game
    changes = retired(1), late(game), friend(game, 1, "Liv"), held(game, 1, "bot", 0)
    assert all(game.after(change).roster_changed for change in changes)
    assert not game.after(Out(1, "left"), Out(2, "voted"), Charged(0, 2)).roster_changed


def test_only_an_owner_who_stays_is_charged():
    game = with_bot().game
    assert engine.charge(game, [Out(2, "voted")]) == [Charged(0, 2)]
    assert engine.charge(game, [Out(2, "voted"), Out(0, "voted")]) == []
    assert engine.charge(game, [Out(1, "voted")]) == []


@pytest.mark.parametrize(
    ("rules", "points"), [({}, 0), ({"missed": (-5, -15)}, -5), ({"scoring": "tricks"}, 1)]
)
def test_a_bought_redeal_is_a_miss_for_that_round_alone(rules, points):
    story = with_bot(max_cards=1, **rules)
    story.happen(Out(2, "voted"), Charged(0, 2))
    assert calls(story.round((1, 0), [0])) == [("staa", 1)]
    story.round((1, 0), [0])
    assert [score.points[0] for score in story.game.sheet] == [points, 11]
    assert (story.game.bids_made(0), calls(story.finish())) == (1, [("perfect", 1)])


def test_a_charge_outlasts_a_second_redeal_and_takes_a_perfect_vri_too():
    story = Story(4, vri_points=7)
    story.happen(Out(2, "voted"), Charged(0, 2))
    story.bid((0, 0, 0))
    story.happen(Out(3, "left"))
    scored, *said = story.round((0, 2), [0, 0, 0])
    assert (scored.points[0], calls(said)) == (0, [("flat-out", None)])


def test_the_holders_of_each_seat_have_the_names_of_their_time():
    assert holders(party()) == [
        Holder(0, "Kari", None, None, (1, 2)),
        Holder(0, "Liv", "friend", None, (3, 4, 5, 6)),
        Holder(1, "Ola", None, None, (1, 2, 3, 4, 5, 6)),
        Holder(2, "Bjørn", None, None, (1, 2, 3)),
        Holder(2, "Bjørn", "stand-in", "Ola", (4, 5)),
        Holder(2, "Bjørn", "back", None, (6,)),
        Holder(3, "Åse", None, "Kari", (1, 2)),
        Holder(3, "Åse", "moved", "Ola", (3, 4)),
        Holder(4, "Per", "late", None, (2, 3)),
    ]


@seeded
@given(games)
def test_a_story_that_is_told_again_is_the_same_game_at_every_event(events):
    again = retold(events)
    seats = len(again[0].players)
    then, now = Game.begin(events[0]), Game.begin(again[0])
    for event, repeated in zip(events[1:], again[1:], strict=True):
        then, now = then.after(event), now.after(repeated)
        assert (now.order, now.people, now.charged) == (then.order, then.people, then.charged)
        assert now.totals[: len(then.totals)] == then.totals
        assert not isinstance(repeated, Bids | Score) or len(repeated.bids) == seats
        assert not isinstance(event, Score | Seated) or ranking(now) == ranking(then)
    assert (replace(now, cut_sizes=then.cut_sizes), now.hand_sizes) == (then, then.hand_sizes)
    assert (retold(again), holders(again)) == (again, holders(events))


@seeded
@given(games)
def test_every_hand_fits_and_every_point_and_round_is_one_seats(events):
    game = game_after(events)
    assert all(deal.cards * len(deal.seats) <= len(DECK) for deal in only(Deal, events))
    assert len(game.hand_sizes) == len(game.rules.hand_sizes(len(events[0].players)))
    given_ = {each.seat: each.total for each in game.seated if each.how == "late"}
    for seat, total in enumerate(game.result.totals):
        assert total == given_.get(seat, 0) + sum(score.points[seat] or 0 for score in game.sheet)
        finished = [number for each in holders(events) if each.seat == seat for number in each.rounds]
        assert finished == [deal.round for deal in only(Deal, events) if seat in deal.seats]
    won = settlement.points_won(game)
    assert (sum(won.values()), len(won)) == (0, len(game.players))
