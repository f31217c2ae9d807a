"""Which earlier games a table is settled with."""

import random

import pytest

from p2p_selbu.game.evening import MAX_TONIGHT, GameName
from p2p_selbu.peer.lobby.common import sit_hello
from p2p_selbu.peer.lobby.tonight import Remembered, choose
from p2p_selbu.protocol.wire import frames
from p2p_selbu.protocol.wire.frames import GameSummary
from p2p_selbu.store.journal.format import Owner


def game(number, ending=1):
    return GameName(
        number.to_bytes(32, "big"), bytes([ending]) + number.to_bytes(31, "big") if ending else bytes(32)
    )


def chosen(*lists, ticks=(), new_evening=False):
    ticks = {game(number): is_in for number, is_in in dict(ticks).items()}
    games = choose([[*map(game, each)] for each in lists], ticks, new_evening=new_evening)
    return [int.from_bytes(each.table, "big") for each in games]


@pytest.mark.parametrize(
    ("lists", "tonight"),
    [
        ([[], []], []),
        ([[], [1, 2], [], []], [1, 2]),  # newcomers have no vote
        ([[1], [2]], [1, 2]),  # two tables merge, and half is enough
        ([[1], [1], [2]], [1]),
        ([[1], [1], [2], [2]], [1, 2]),
        ([[1], [2], [3]], []),
        ([[1, 2], [1], [1], [1, 2], [1]], [1]),
    ],
)
def test_a_game_is_in_if_at_least_half_of_those_who_bring_any_bring_it(lists, tonight):
    assert chosen(*lists) == tonight


def test_the_hosts_ticks_beat_the_majority_either_way():
    assert chosen([1, 2], [1, 2], [3], ticks={1: False, 3: True}) == [2, 3]


def test_a_game_that_is_ticked_in_stays_when_its_bringer_has_gone():
    assert chosen([1], ticks={3: True}) == [1, 3]


def test_a_new_evening_has_only_what_is_ticked_in():
    assert chosen([1, 2], [1, 2], new_evening=True) == []
    assert chosen([1, 2], [1, 2], ticks={2: True}, new_evening=True) == [2]


def test_the_games_are_in_the_order_in_which_they_were_played_whoever_hosts():
    rng = random.Random(1)
    for _ in range(100):
        lists = [[1, 2, 3, 4, 5], sorted(rng.sample(range(1, 6), rng.randint(1, 5)))]
        rng.shuffle(lists)
        assert chosen(*lists) == [1, 2, 3, 4, 5]


def test_one_who_left_a_game_votes_for_the_ending_that_the_others_bring():
    assert choose([[game(1, ending=0)], [game(1)], [game(2)]]) == (game(1),)


def test_a_game_whose_ending_nobody_knows_is_in_no_charter_and_costs_no_other_its_place():
    assert choose([[game(1, ending=0)], [game(2)], [game(3)]]) == (game(2), game(3))


def test_a_guests_long_list_cannot_push_the_hosts_games_out_of_a_full_charter():
    tonight = chosen([1, 2, 3], range(100, 100 + MAX_TONIGHT))
    assert (len(tonight), tonight[:3]) == (MAX_TONIGHT, [1, 2, 3])


def test_the_longest_evening_among_the_longest_names_fits_in_a_hello():
    name, games = "🃏" * 24, tuple(map(game, range(MAX_TONIGHT)))
    for players in range(1, 11):
        remembered = Remembered(games, dict.fromkeys(games, GameSummary((name,) * players, 1_000_000)))
        hello = sit_hello(Owner(bytes(32), name, None, 0, bytes(32)), name, bytes(32), remembered)
        assert hello.brought == games and hello.summaries
        assert len(frames.encode(hello)) + len(name.encode()) + 2 <= 8192  # with a new name too
