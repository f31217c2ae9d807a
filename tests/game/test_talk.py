import pytest

from p2p_selbu.game.events import Out
from p2p_selbu.game.talk import is_sjobaep
from tests.game.scripted import Story, calls


def talk(bids, winners, **rules):
    """What is called after each trick, and last at the score."""
    story = Story(len(bids), **rules)
    story.bid(bids, size=len(winners))
    return [*(calls(story.trick(winner)) for winner in winners), calls(story.score())]


def when(term, bids, winners):
    """The tricks, counted from 1, after which the term is called, each with its seat."""
    moments = enumerate(talk(bids, winners), 1)
    return [(trick, seat) for trick, said in moments for word, seat in said if word == term]


def test_ryk_is_called_once_at_the_trick_too_many():
    assert when("ryk", (1, 0), [0, 0, 0]) == [(2, 0)]


def test_ryk_is_called_as_soon_as_too_few_tricks_remain():
    assert when("ryk", (3, 4), [1, 1, 1, 1]) == [(2, 0)]


def test_ryk_is_called_at_the_last_trick_too_and_for_everybody_it_hits():
    assert when("ryk", (1, 0, 0), [1]) == [(1, 0), (1, 1)]


def test_staa_is_called_at_the_score_for_each_seat_that_made_its_bid():
    assert talk((1, 0, 0), [0, 1])[-1] == [("staa", 0), ("staa", 2)]


def test_metthet_is_called_when_everybody_is_full():
    assert when("metthet", (1, 0, 0), [0, 1]) == [(1, None)]


def test_metthet_is_called_when_all_but_one_are_full_and_not_again_while_it_holds():
    assert when("metthet", (1, 1, 3), [0, 1, 2, 2, 2]) == [(2, None)]


def test_the_one_who_is_not_full_may_have_too_many():
    assert when("metthet", (0, 1, 0), [0, 1, 0]) == [(2, None)]


def test_metthet_needs_tricks_left():
    assert when("metthet", (1, 0, 0), [0]) == []


def test_nothing_holds_before_the_first_trick_so_metthet_can_start_with_it():
    assert when("metthet", (0, 0, 2), [2, 2]) == [(1, None)]


def test_metthet_is_called_anew_after_it_has_lapsed():
    assert when("metthet", (1, 2, 0), [0, 2, 1, 1, 2]) == [(1, None), (4, None)]


def test_likevekt_is_one_seat_bust_and_just_the_tricks_that_the_others_need():
    assert when("likevekt", (0, 1, 2), [0, 1, 2, 2]) == [(1, None)]


def test_likevekt_waits_until_the_spare_tricks_are_gone():
    assert when("likevekt", (0, 1, 1), [0, 0, 1, 2]) == [(2, None)]


def test_likevekt_needs_exactly_one_seat_bust():
    assert when("likevekt", (1, 1, 1), [0, 1, 2]) == []
    assert when("likevekt", (0, 0, 1), [0, 1, 2]) == []


def test_likevekt_needs_tricks_left():
    assert when("likevekt", (0, 0), [0]) == []


def test_vri_is_called_with_the_ryk_of_the_first_seat_bust_and_for_no_later_one():
    assert when("vri", (1, 0, 0), [0, 1, 2, 0]) == when("ryk", (1, 0, 0), [0, 1, 2, 0])[:1] == [(2, 1)]


def test_nobody_is_on_the_vri_when_two_go_bust_together_not_even_a_third():
    assert when("vri", (3, 0, 0), [1, 2, 0]) == []


def test_nobody_goes_on_the_vri_at_the_last_trick():
    assert when("vri", (1, 0), [0, 0]) == []


def test_flat_out_is_everybody_missing():
    assert talk((1, 0), [1])[-1] == [("flat-out", None)]


def test_a_perfect_vri_is_a_flat_out_with_a_seat_on_the_vri():
    assert talk((0, 1, 1), [0, 0, 0])[-1] == [("flat-out", None), ("perfect-vri", 0)]


def test_a_vri_that_leaves_somebody_standing_is_not_perfect():
    assert talk((0, 1, 0), [0, 0, 0])[-1] == [("staa", 2)]


@pytest.mark.parametrize(
    ("rules", "points"),
    [
        ({}, (0, 0, 0)),
        ({"vri_points": 7}, (7, 0, 0)),
        ({"vri_points": 7, "missed": (-5,)}, (7, -5, -5)),
        ({"vri_points": None, "missed": (-5, -15, -35)}, (-35, -5, -5)),
        ({"vri_points": None, "scoring": "tricks"}, (3, 0, 0)),
        ({"missed": (-5,)}, (0, -5, -5)),
    ],
)
def test_a_perfect_vri_scores_in_place_of_its_miss_and_still_counts_as_one(rules, points):
    story = Story(3, **rules)
    assert story.round((0, 1, 1), [0, 0, 0])[0].points == points
    assert story.game.bids_made(0) == 0


def test_an_imperfect_vri_scores_its_miss():
    assert Story(3, vri_points=7, missed=(-5,)).round((0, 1, 0), [0, 0, 0])[0].points == (-5, -5, 10)


def test_perfect_is_every_bid_made_and_anti_perfect_none():
    story = Story(3, max_cards=1)
    story.round((1, 1, 0), [0])
    story.round((0, 1, 0), [2])
    assert calls(story.finish()) == [("perfect", 0), ("anti-perfect", 1)]


def test_only_a_player_still_in_gets_a_title():
    story = Story(3, max_cards=1)
    story.round((1, 1, 1), [0])
    story.happen(Out(1, "left"))
    story.round((0, 1), [2])
    assert calls(story.finish()) == [("perfect", 0)]


def test_an_unfinished_game_gives_no_titles():
    story = Story(2)
    story.round((1, 1), [0])
    story.happen(Out(1, "left"))
    assert calls(story.finish()) == []


@pytest.mark.parametrize(
    ("seats", "named_by", "holds"),
    [
        (range(2), [1], True),
        (range(4), [1, 2], True),
        (range(5), [1, 2], False),
        (range(5), [1, 2, 3], True),
        (range(4), [0, 1], False),
        (range(4), [1, 1], False),
        ((0, 1, 2), [1, 3], False),
    ],
)
def test_sjobaep_takes_more_than_half_of_the_other_seats(seats, named_by, holds):
    assert is_sjobaep(0, named_by, seats) is holds
