import pytest

from p2p_selbu.game.events import Call, Out, Result, Score
from p2p_selbu.game.standings import Danger, in_danger, ranking
from tests.game.scripted import Story


def result(totals, *outs):
    story = Story(len(totals), max_cards=1)
    story.skip_to(2, totals)
    story.happen(*outs)
    story.skip_to(3, totals)
    return story.finish()[-1]


def before_the_first_knockout(totals, made=(), unlucky=None):
    """The events at the score of that round, in which everybody misses."""
    seats = len(totals)
    story = Story(seats)
    story.skip_to(2 * (52 // seats), totals, made)
    return story.round((0,) + (1,) * (seats - 1), [0], unlucky)


def knocked_out(*arguments, **options):
    return [e.seat for e in before_the_first_knockout(*arguments, **options) if isinstance(e, Out)]


def test_totals_120_131_98_give_differences_11_0_33_and_margin_44():
    assert result((120, 131, 98)) == Result((120, 131, 98), (1,), (11, 0, 33), 44, complete=True)


def test_equal_totals_share_the_win():
    assert result((50, 40, 50)) == Result((50, 40, 50), (0, 2), (0, 10, 0), 10, complete=True)


def test_the_highest_total_wins_also_below_zero():
    assert result((-20, -5)) == Result((-20, -5), (1,), (15, 0), 15, complete=True)


@pytest.mark.parametrize(("total", "difference"), [(10, 40), (50, 0), (70, 0)])
def test_the_knocked_out_have_a_difference_never_below_zero_and_cannot_win(total, difference):
    end = result((50, 45, total), Out(2, "knockout"))
    assert (end.winners, end.differences, end.margin) == ((0,), (0, 5, difference), 5 + difference)


@pytest.mark.parametrize("why", ["left", "voted", "cheated"])
def test_whoever_left_was_voted_out_or_cheated_is_not_ranked(why):
    assert result((50, 45, 70), Out(2, why)) == Result((50, 45, 70), (0,), (0, 5, None), 5, complete=True)


def test_a_game_with_one_seat_left_has_standings_and_no_winner():
    story = Story(2)
    story.round((1, 1), [0])
    story.happen(Out(1, "left"))
    assert story.game.is_over
    assert story.finish() == [Result((11, 0), (), (None, None), 0, complete=False)]


def test_the_player_in_last_place_is_knocked_out_however_many_bids_they_made():
    assert knocked_out((50, 40, 30, 60, 70, 80), made=(2, 2, 2)) == [2]


def test_a_tie_for_last_place_goes_against_fewer_bids_made():
    assert knocked_out((30, 30, 50, 60, 70, 80), made=(0, 0, 1), unlucky=(0, 1, 2, 3, 4, 5)) == [1]


def test_a_full_tie_goes_by_the_rounds_lot():
    assert knocked_out((30, 30, 50, 60, 70, 80), unlucky=(5, 1, 0, 2, 3, 4)) == [1]
    assert knocked_out((30, 30, 50, 60, 70, 80), unlucky=(5, 0, 1, 2, 3, 4)) == [0]


def test_ten_players_lose_the_last_two_at_once():
    assert sorted(knocked_out((90, 20, 80, 70, 60, 10, 50, 40, 30, 35))) == [1, 5]


def test_the_round_just_scored_counts_towards_last_place():
    story = Story(6)
    story.skip_to(16, (30, 35, 50, 60, 70, 80))
    assert story.round((1, 1, 1, 1, 1, 1), [0])[-1] == Out(1, "knockout")


def test_a_round_ends_with_its_score_then_its_calls_then_the_knockout():
    assert [type(event) for event in before_the_first_knockout((1, 2, 3, 4, 5, 6))] == [Score, Call, Out]


def test_those_still_in_rank_above_the_knocked_out_and_ties_share_a_place():
    story = Story(6)
    story.skip_to(2, (90, 30, 50, 70, 50, 20))
    story.happen(Out(0, "left"), Out(3, "knockout"))
    assert ranking(story.game) == ((1, 2), (1, 4), (3, 1), (4, 5), (5, 3), (None, 0))


@pytest.mark.parametrize(
    ("number", "danger"), [(13, None), (14, Danger(16, 1, (2,))), (16, Danger(16, 1, (2,)))]
)
def test_the_last_player_is_in_danger_from_three_rounds_before_a_knockout(number, danger):
    story = Story(6)
    story.skip_to(number, (50, 40, 30, 60, 70, 80))
    assert in_danger(story.game) == danger


@pytest.mark.parametrize(("made", "seats"), [((), (0, 1)), ((0, 0, 1), (1,))])
def test_all_whom_the_lot_could_knock_out_are_in_danger(made, seats):
    story = Story(6)
    story.skip_to(16, (30, 30, 50, 60, 70, 80), made)
    assert in_danger(story.game).seats == seats
    assert {*knocked_out(story.game.totals, made)} <= {*seats}


def test_nobody_is_in_danger_without_knockouts():
    story = Story(6, knockout=False)
    story.skip_to(15, (50, 40, 30, 60, 70, 80))
    assert in_danger(story.game) is None
