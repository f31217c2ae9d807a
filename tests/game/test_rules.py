import pytest

from p2p_selbu.errors import Problem
from p2p_selbu.game.events import Deal, Out
from p2p_selbu.game.rules import HouseRules
from tests.game.playing import play_game


def schedule(seats, **rules):
    """The hands of a played game, with ✕ for each knockout."""
    events = play_game(0, seats, **rules)
    return " ".join(str(e.cards) if isinstance(e, Deal) else "✕" for e in events if isinstance(e, Deal | Out))


@pytest.mark.parametrize("seats", [2, 3, 4, 5])
def test_the_classic_game_goes_up_to_ten_and_down_in_twenty_rounds(seats):
    assert schedule(seats) == "1 2 3 4 5 6 7 8 9 10 10 9 8 7 6 5 4 3 2 1"


def test_down_up_starts_and_ends_at_ten():
    assert schedule(5, rounds="down-up") == "10 9 8 7 6 5 4 3 2 1 1 2 3 4 5 6 7 8 9 10"


def test_max_cards_takes_the_place_of_ten():
    assert schedule(4, max_cards=3) == "1 2 3 3 2 1"
    assert schedule(2, max_cards=1) == "1 1"
    assert schedule(8, max_cards=3) == "3 2 1 1 2 3"


@pytest.mark.parametrize(
    ("seats", "rounds"),
    [
        (6, "8 7 6 5 4 3 2 1 1 2 3 4 5 6 7 8 ✕ 9 10"),
        (7, "7 6 5 4 3 2 1 1 2 3 4 5 6 7 ✕ 8 ✕ 9 10"),
        (8, "6 5 4 3 2 1 1 2 3 4 5 6 ✕ 7 ✕ 8 ✕ 9 10"),
        (9, "5 4 3 2 1 1 2 3 4 5 ✕ 6 ✕ 7 ✕ 8 ✕ 9 10"),
        (10, "5 4 3 2 1 1 2 3 4 5 ✕ ✕ 6 ✕ 7 ✕ 8 ✕ 9 10"),
    ],
)
def test_the_large_table_knocks_out_whenever_the_next_hand_does_not_fit(seats, rounds):
    assert schedule(seats) == rounds


def test_up_down_knocks_out_on_its_way_up_too():
    assert schedule(7, rounds="up-down") == "1 2 3 4 5 6 7 ✕ 8 ✕ 9 10 10 9 8 7 6 5 4 3 2 1"


def test_without_knockouts_the_game_ends_or_turns_at_the_largest_hand_that_fits():
    assert schedule(7, knockout=False) == "7 6 5 4 3 2 1 1 2 3 4 5 6 7"
    assert schedule(7, knockout=False, rounds="up-down") == "1 2 3 4 5 6 7 7 6 5 4 3 2 1"


def test_hand_sizes_are_fixed_at_the_start_and_a_seat_that_left_saves_a_knockout():
    assert schedule(6, outs={2: [Out(3, "left")]}) == "8 ✕ 7 6 5 4 3 2 1 1 2 3 4 5 6 7 8 9 10"


@pytest.mark.parametrize(
    ("rules", "points"),
    [
        ({}, [10, 11, 12, 13, 20]),
        ({"scoring": "zero-five"}, [5, 11, 12, 13, 20]),
        ({"scoring": "squares"}, [10, 11, 14, 19, 110]),
        ({"made": (10, 15)}, [10, 15, 20, 25, 60]),
        ({"made": (7,)}, [7, 7, 7, 7, 7]),
        ({"made": (0,)}, [0, 0, 0, 0, 0]),
        ({"made": (1, 10, 8)}, [1, 10, 8, 6, -8]),
        ({"made": (10, 15), "scoring": "zero-five"}, [10, 15, 20, 25, 60]),
        ({"missed": (-5,), "scoring": "squares"}, [10, 11, 14, 19, 110]),
    ],
)
def test_points_for_a_made_bid_of_0_1_2_3_and_10(rules, points):
    assert [HouseRules(**rules).points(bid, bid) for bid in (0, 1, 2, 3, 10)] == points


@pytest.mark.parametrize(
    ("rules", "points"),
    [
        ({}, [0, 0, 0, 0, 0]),
        ({"scoring": "zero-five"}, [0, 0, 0, 0, 0]),
        ({"scoring": "squares"}, [0, 0, 0, 0, 0]),
        ({"made": (10, 15)}, [0, 0, 0, 0, 0]),
        ({"missed": (-5, -15, -35, -75)}, [-5, -15, -35, -75, -115]),
        ({"missed": (-3,)}, [-3, -3, -3, -3, -3]),
    ],
)
def test_points_for_missing_by_1_to_5_either_way(rules, points):
    assert [HouseRules(**rules).points(5, 5 + by) for by in range(1, 6)] == points
    assert [HouseRules(**rules).points(5, 5 - by) for by in range(1, 6)] == points


@pytest.mark.parametrize(
    ("rules", "option"),
    [
        ({"max_cards": 0}, "--max-cards"),
        ({"max_cards": 14}, "--max-cards"),
        ({"vri_points": -1}, "--vri-points"),
        ({"turn_seconds": 0}, "--turn-seconds"),
        ({"made": ()}, "--made"),
        ({"made": (1,) * 15}, "--made"),
        ({"missed": (0,) * 14}, "--missed"),
        ({"missed": (-(10**30),)}, "--missed"),
    ],
)
def test_a_value_that_makes_no_sense_is_refused_by_the_name_of_its_option(rules, option):
    with pytest.raises(Problem) as refusal:
        HouseRules(**rules).check()
    assert refusal.value.facts["option"] == option


def test_a_list_may_name_every_bid_and_every_miss():
    rules = HouseRules(made=tuple(range(11)), missed=tuple(range(-1, -11, -1)))
    rules.check()
    assert (rules.points(10, 10), rules.points(0, 10)) == (10, -10)


def test_choosing_a_scoring_clears_the_lists_that_would_hide_it():
    rules = HouseRules(made=(1, 2), missed=(-5,))
    assert rules.changed(scoring="squares").points(3, 3) == 19
    assert rules.changed(scoring="squares", missed=(-1,)).missed == (-1,)
    assert rules.changed(max_cards=3).made == (1, 2)
