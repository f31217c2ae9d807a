"""Who is who, as a bill and the league show it."""

from dataclasses import replace
from itertools import permutations

import pytest
from msgspec import structs

from p2p_selbu.game.events import Out
from p2p_selbu.store.history import bill, names, stats
from p2p_selbu.ui.texts import Texts
from tests.game.changing import friend, held, late
from tests.store.history.made_up import game, key


def evening(*games):
    """The points and the notes of the bill for these games, each given as the arguments of `game`."""
    played = []
    for number, (totals, more) in enumerate(games, 1):
        played.append(game(number, totals, after=played, **more))
    found = bill.agreed(played[-1], played)
    return found.points, [Texts("en")(note.key, **note.facts) for note in found.notes]


def comes_back(game):
    return [out := Out(1, "voted"), late(game.after(out), "Eirik 2")]


def test_one_key_is_one_person_under_the_newest_name():
    points, notes = evening(
        ({"Kari": 20, "Ola": 10}, {}), ({"Karin": 13, "Ola": 10}, {"laptops": {"Karin": "Kari"}})
    )
    assert (points, notes) == ({"Karin": 13, "Ola": -13}, [])


def test_one_name_on_two_laptops_is_one_person_and_is_noted():
    points, notes = evening(
        ({"Kari": 20, "Ola": 10}, {"laptops": {"Kari": "lent"}}), ({"kari": 13, "Ola": 10}, {})
    )
    assert (points, notes) == ({"kari": 13, "Ola": -13}, ["kari played game 1 from another laptop."])


@pytest.mark.parametrize("laptop", ["Eirik", "borrowed"])
def test_one_who_comes_back_as_a_latecomer_does_not_pay_himself(laptop):
    more = {"between": comes_back, "laptops": {"Eirik 2": laptop}}
    points, notes = evening(({"Kari": 30, "Eirik": 10, "Ola": 25}, more))
    # He owes 20 for the seat that he lost, and 5 for the new one, which starts level with Ola.
    assert points == {"Kari": 30, "Ola": -5, "Eirik": -25}
    assert notes == ["Eirik played game 1 from another laptop."] * (laptop == "borrowed")


def test_rounds_that_a_bot_plays_for_somebody_are_not_played_together():
    past = game(
        1, {"Kari": 30, "Eirik": 10}, between=lambda g: [held(g, 1, "stand-in", 0), late(g, "Eirik 2")]
    )
    assert bill.agreed(past, []).points == {"Kari": 40, "Eirik": -40}
    assert [(row.name, row.games) for row in stats.league([past], bots=False)] == [("Kari", 1), ("Eirik", 1)]


def test_a_latecomer_who_plays_beside_a_namesake_is_another_person():
    points, _ = evening(({"Kari": 30, "Eirik": 10}, {"between": lambda game: [late(game, "Eirik 2")]}))
    assert points == {"Kari": 40, "Eirik": -20, "Eirik 2": -20}


def test_a_seat_that_was_handed_over_has_the_friends_key():
    handed = {"between": lambda game: [friend(game, 1, "Liv")]}
    points, notes = evening(({"Kari": 30, "Ola": 10}, handed), ({"Kari": 10, "Ola": 11, "Liv": 10}, {}))
    assert (points, notes) == ({"Kari": 19, "Ola": 2, "Liv": -21}, [])


@pytest.mark.parametrize(
    ("name", "points"),
    [("Liv", {"Kari": 19, "Ola": 2, "Liv": -21}), ("Ola", {"Kari": 19, "Ola": -18, "Liv": -1})],
)
def test_a_seat_that_is_taken_over_stays_its_persons_only_under_its_own_name(name, points):
    """It is taken over on Liv's laptop, which she plays the next game on."""
    taken = {"between": lambda game: [replace(friend(game, 1, name), how="take-over")]}
    first = game(1, {"Kari": 30, "Ola": 10}, **taken)
    first = structs.replace(first, keys=((key("Kari"),), (key("Ola"), key("Liv"))))
    second = game(2, {"Kari": 10, "Ola": 11, "Liv": 10}, after=[first])
    assert bill.agreed(second, [first, second]).points == points


def test_namesakes_keep_their_money_and_labels_whoever_sits_down_first():
    first, swapped = {"laptops": {"Ola": "a", "Ola 2": "b"}}, {"laptops": {"Ola": "b", "Ola 2": "a"}}
    games = ({"Ola": 20, "Ola 2": 10}, first), ({"Ola": 10, "Ola 2": 13}, swapped)
    assert evening(*games) == (
        {"Ola": 13, "Ola 2": -13},
        [
            "The Ola 2 of this bill was called Ola in game 2.",
            "The Ola of this bill was called Ola 2 in game 2.",
        ],
    )
    # In a rematch without the other, a keeps the name that the last table gave him.
    assert evening(*games, ({"Ola 2": 11, "Kari": 10}, swapped))[0] == {"Ola": 14, "Kari": -1, "Ola 2": -13}


@pytest.mark.parametrize("other", ["Ola 2", "Kari"])
def test_two_with_one_key_who_play_together_are_two_people(other):
    copied = {"laptops": {other: "Ola"}}
    assert evening(*[({"Ola": 20, other: 10}, copied)] * 2) == ({"Ola": 20, other: -20}, [])


def test_three_with_one_key_stay_apart_when_one_asked_for_the_name_that_another_was_given():
    copied = {"laptops": {"Ola 2": "Ola", "Ola 2 2": "Ola"}}
    points, _ = evening(({"Ola": 5, "Ola 2": 10, "Ola 2 2": 0}, copied))
    assert sorted(points.values()) == [-10, -5, 15]


def test_a_name_that_fits_two_people_joins_neither():
    points, _ = evening(
        ({"Ola": 20, "Ola 2": 10}, {}), ({"Ola": 13, "Kari": 10}, {"laptops": {"Ola": "third"}})
    )
    assert points == {"Ola": 10, "Ola 3": 3, "Kari": -3, "Ola 2": -10}


def test_a_change_of_name_does_not_join_two_who_have_played_together():
    games = [
        game(1, {"Ola": 20, "Per": 10}),
        game(2, {"Ola": 11, "Kari": 10}, laptops={"Ola": "x"}),
        game(3, {"Per": 12, "Kari": 10}, laptops={"Per": "x"}),
    ]
    for order in permutations(games):
        assert sorted(row.balance for row in stats.league(order)) == [-10, -3, 3, 10]


def test_a_long_name_that_was_cut_to_fit_its_number_is_still_that_name():
    name = "Eirik Blodøks Haraldsson"
    more = {"between": lambda game: [Out(1, "voted"), late(game, name[:22] + " 2")]}
    assert set(evening(({"Kari": 30, name: 10, "Ola": 25}, more))[0]) == {"Kari", name, "Ola"}


def test_a_game_of_an_older_release_joins_by_name_and_is_noted():
    points, notes = evening(({"Kari": 20, "Ola": 10}, {"protocol": 2}), ({"Kari": 13, "Ola": 10}, {}))
    assert points == {"Kari": 13, "Ola": -13}
    assert notes == ["In game 1, Kari and Ola are known by name alone."]


def test_in_an_older_releases_game_a_numbered_name_is_apart_until_it_is_merged(tmp_path):
    past = game(1, {"Kari": 30, "Eirik": 10, "Ola": 25}, between=comes_back, protocol=2)
    assert bill.own([past], {}).points == {"Kari": 30, "Ola": -5, "Eirik 2": -5, "Eirik": -20}
    names.merge(tmp_path, ["Eirik 2", "Eirik"], [past])
    assert bill.own([past], names.read(tmp_path)).points == {"Kari": 30, "Ola": -5, "Eirik": -25}


def test_two_who_have_played_together_under_other_names_cannot_be_merged():
    games = [game(1, {"Kari": 20, "Ola": 10}), game(2, {"Karin": 20, "Per": 10}, laptops={"Karin": "Kari"})]
    assert names.two_people({"karin", "ola"}, games) == ("Karin", "Ola")
    assert names.two_people({"per", "ola"}, games) is None
