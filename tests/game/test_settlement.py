from dataclasses import replace
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from p2p_selbu.game import settlement
from p2p_selbu.game.events import Out, Score
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.game.state import Game
from tests.game.changing import held, late, party
from tests.game.playing import game_after, play_game
from tests.game.scripted import Story


def game(*rounds, out=(), bots=()):
    """From the totals after each round. None is a seat that did not play it, and keeps its total."""
    seats, sheet = range(len(rounds[0])), []
    for number, row in enumerate(rounds, 1):
        bids = tuple(None if total is None else 0 for total in row)
        before = sheet[-1].totals if sheet else (0,) * len(row)
        totals = tuple(before[seat] if row[seat] is None else row[seat] for seat in seats)
        sheet.append(Score(number, bids, bids, bids, totals))
    owners = tuple(0 if seat in bots else None for seat in seats)
    return Game(HouseRules(), tuple(map(str, seats)), owners, 0, tuple(sheet), out)


def test_each_person_owes_the_difference_to_the_best_person_whatever_a_bot_scored():
    assert settlement.points_won(game((120, 131, 98, 140), bots=[3])) == {0: -11, 1: 44, 2: -33}


def test_equal_best_persons_share_what_is_paid():
    assert settlement.points_won(game((50, 50, 45))) == {0: Fraction(5, 2), 1: Fraction(5, 2), 2: -5}


@pytest.mark.parametrize("why", ["left", "voted", "cheated"])
def test_whoever_went_owes_the_difference_as_it_stood_then(why):
    played = game((10, 22, 11), (90, 40, None), out=(Out(2, why),))
    assert settlement.points_won(played) == {0: 61, 1: -50, 2: -11}


def test_whoever_left_in_the_lead_or_before_a_score_owes_and_wins_nothing():
    played = game((10, 0, 99, None), (20, 15, None, None), out=(Out(3, "left"), Out(2, "left")))
    assert settlement.points_won(played) == {0: 5, 1: -5, 2: 0, 3: 0}


def test_the_knocked_out_owe_the_final_difference_and_win_only_if_no_person_is_left():
    out = (Out(1, "knockout"),)
    assert settlement.points_won(game((20, 10, 30), (60, None, 90), out=out, bots=[2])) == {0: 50, 1: -50}
    assert settlement.points_won(game((0, -5, 0), (-20, None, -30), out=out)) == {0: 10, 1: 0, 2: -10}
    both = game((20, 10, 30, 30), (None, None, 90, 90), out=(*out, Out(0, "knockout")), bots=[2, 3])
    assert settlement.points_won(both) == {0: 10, 1: -10}


def test_each_seat_of_a_changed_roster_is_settled_once_and_the_retired_as_it_stood():
    played = game_after(party())
    assert (played.totals, played.sheet[2].totals) == ((31, 31, 54, 10, 10), (31, 31, 21, 10, 10))
    assert settlement.points_won(played) == {0: -23, 1: -23, 2: 67, 4: -21}


@pytest.mark.parametrize("how", ["bot", "stand-in"])
def test_a_seat_that_a_bot_holds_to_the_end_wins_for_its_person(how):
    story = Story(2, max_cards=1)
    story.happen(held(story.game, 1, how, 0))
    story.skip_to(3, (10, 25))
    assert settlement.points_won(story.game) == {0: -15, 1: 15}


def test_a_latecomer_who_goes_before_a_score_owes_the_difference_that_they_came_to():
    story = Story(2, max_cards=1)
    story.skip_to(2, (20, 14))
    story.happen(late(story.game), Out(2, "voted"))
    story.round((1, 1), [0])
    assert settlement.points_won(story.game) == {0: 23, 1: -17, 2: -6}


@pytest.mark.parametrize("seed", range(12))
def test_what_is_won_in_a_played_game_is_what_is_owed(seed):
    seats = 3 + seed % 6
    start, *events = play_game(seed, seats, max_cards=2, missed=(-5,), outs={2: [Out(seed % seats, "left")]})
    owners = tuple(0 if seat % 3 == 2 else None for seat in range(seats))
    won = settlement.points_won(Game.begin(replace(start, owners=owners)).after(*events))
    assert (sum(won.values()), sorted(won)) == (0, [seat for seat in range(seats) if seat % 3 != 2])


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(st.fractions(-500, 500, max_denominator=9), max_size=9),
    st.fractions(Fraction(1, 1000), 20, max_denominator=1000),
)
def test_the_ore_sum_to_zero_and_n_people_settle_in_at_most_n_minus_one_payments(some, rate):
    points = {str(number): Fraction(won) for number, won in enumerate([*some, -sum(some)])}
    ore = settlement.in_ore({name: won * rate for name, won in points.items()})
    assert sum(ore.values()) == 0
    assert all(abs(ore[name] - points[name] * rate * 100) < 1 for name in points)
    payments, received = settlement.payments(ore), dict.fromkeys(ore, 0)
    for payment in payments:
        assert ore[payment.payer] < 0 < min(payment.ore, ore[payment.payee])
        received[payment.payer] -= payment.ore
        received[payment.payee] += payment.ore
    assert (received, len(payments) < len(points)) == (ore, True)
