from fractions import Fraction

import pytest

from p2p_selbu.game.events import Out
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.game.standings import AllTime
from p2p_selbu.game.state import Game
from p2p_selbu.store.history import stats
from p2p_selbu.store.history.index import PastGame
from tests.game.changing import held, party, retired
from tests.game.playing import game_after
from tests.game.scripted import Story


def past(*totals, names=None, made=(), out=None, **rules):
    """A game of two rounds with these totals. `out` happens between the rounds."""
    story = Story(names or len(totals), max_cards=1, **rules)
    story.skip_to(2, totals, made)
    story.happen(*filter(None, [out]))
    if not story.game.is_over:
        story.skip_to(3, totals, made)
    story.finish()
    return PastGame("table", 0, "hash", story.game)


def bounds(games):
    return {key: (each.high.total, each.low.total) for key, each in stats.extremes(games).items()}


def by_name(*games):
    return {player.name: player for player in stats.league(games)}


def test_the_league_adds_up_games_wins_mean_total_bids_made_and_titles():
    league = by_name(past(20, 10, made=(0, 0, 1)), past(10, 21, made=(0, 1, 1)), past(21, 0, made=(0, 0)))
    kari, ola = league["Kari"], league["Ola"]
    assert (kari.games, kari.wins, kari.mean_total, kari.share_made) == (3, 2, 17, 5 / 6)
    assert (kari.titles, ola.titles) == ({"perfect": 2}, {"perfect": 1, "anti-perfect": 1})


def test_each_owes_their_difference_and_the_winner_has_won_the_margin():
    league = by_name(past(120, 131, 98))
    assert [(name, player.balance) for name, player in league.items()] == [
        ("Ola", 44),
        ("Kari", -11),
        ("Bjørn", -33),
    ]


def test_a_shared_win_is_a_win_each_and_splits_the_margin_evenly():
    players = stats.league([past(50, 50, 50, 40)])
    assert [(player.wins, player.balance) for player in players] == [(1, Fraction(10, 3))] * 3 + [(0, -10)]


def test_a_name_is_one_player_whatever_its_case_and_seat():
    league = by_name(past(20, 10, names=("åse", "Ola")), past(10, 20, names=("Ola", "Åse")))
    assert {name: player.wins for name, player in league.items()} == {"Åse": 2, "Ola": 0}


def test_the_knocked_out_count_in_the_league_and_whoever_left_does_not():
    assert by_name(past(50, 40, 10, out=Out(2, "knockout")))["Bjørn"].balance == -40
    assert set(by_name(past(50, 40, 10, out=Out(2, "left")))) == {"Kari", "Ola"}


def test_an_unfinished_game_counts_for_nothing():
    unfinished = past(99, 0, out=Out(1, "left"))
    assert stats.league([unfinished]) == []
    assert stats.all_time(unfinished, bounds([past(20, 10)])) == ()
    assert stats.all_time(past(100, -1), bounds([unfinished])) == ()


def test_a_first_game_sets_no_new_mark():
    assert stats.all_time(past(20, 10), bounds([])) == ()


def test_a_new_high_and_low_name_their_seats_and_the_marks_that_they_beat():
    assert stats.all_time(past(30, 0, 30), bounds([past(21, 11, 12), past(20, 10, 12)])) == (
        AllTime("high", 30, (0, 2), 21),
        AllTime("low", 0, (1,), 10),
    )


def test_a_mark_that_is_equalled_stays_with_its_first_holder():
    first, second = past(20, 10), past(10, 20)
    assert stats.all_time(second, bounds([first])) == ()
    (extremes,) = stats.extremes([first, second]).values()
    assert (extremes.high, extremes.low) == (stats.Mark(20, (0,), first), stats.Mark(10, (1,), first))


def test_the_total_of_a_player_who_is_not_ranked_sets_no_mark():
    assert stats.all_time(past(15, 15, 0, out=Out(2, "voted")), [past(20, 10, 10)]) == ()


@pytest.mark.parametrize(
    "rules",
    [
        {"trump": "none"},
        {"scoring": "squares"},
        {"missed": (-5,)},
        {"opp_ned": True},
        {"vri_points": 5},
        {"rounds": "down-up"},
    ],
)
def test_other_rules_have_marks_of_their_own(rules):
    assert stats.all_time(past(30, 15, **rules), bounds([past(20, 10)])) == ()


def test_another_number_of_players_has_marks_of_its_own():
    assert stats.all_time(past(30, 15, 15), bounds([past(20, 10)])) == ()


@pytest.mark.parametrize("rules", [{"hints": True}, {"turn_seconds": 9}, {"knockout": False}])
def test_rules_with_no_say_in_the_totals_share_the_marks(rules):
    assert stats.all_time(past(30, 15, **rules), bounds([past(20, 10)])) == (AllTime("high", 30, (0,), 20),)


def test_a_scoring_that_the_tables_own_list_replaces_makes_no_difference():
    assert stats.contest(Story(2, made=(7,), scoring="squares").game) == stats.contest(
        Story(2, made=(7,)).game
    )


def test_no_knockout_is_another_game_where_there_would_be_knockouts():
    assert stats.contest(Story(7, knockout=False).game) != stats.contest(Story(7).game)


def contest_of(players, **rules):
    return stats.contest(Game(HouseRules(**rules), ("x",) * players, (None,) * players, 0))


@pytest.mark.parametrize(
    "rule",
    [
        {"bidding": "in-turn"}, {"forehead": True}, {"middle": "once"}, {"lead": "highest-bid"},
        {"dealer": "worst-miss"}, {"trump": "spades"}, {"scoring": "tricks"}, {"max_cards": 11},
        {"mover": "first"}, {"rounds": "up"},
    ],
)  # fmt: skip
def test_a_game_with_another_rule_is_no_rival(rule):
    common = {"opp_ned": True, "made": (10, 12)}
    assert contest_of(4, **common, **rule) != contest_of(4, **common)


@pytest.mark.parametrize(
    ("players", "idle", "plain"),
    [
        (4, {"mover": "first"}, {}),
        (4, {"stake": 100}, {}),
        (4, {"vri_points": None, "scoring": "tricks"}, {"scoring": "tricks"}),
        (4, {"rounds": "up", "middle": "once"}, {"rounds": "up"}),
        (2, {"middle": "each"}, {}),
        (5, {"max_cards": 13}, {}),
        (4, {"trump": "spades,none,spades,none"}, {"trump": "spades,none"}),
        (4, {"scoring": "tricks", "made": (9,), "missed": (-1,)}, {"made": (9,), "missed": (-1,)}),
    ],
)
def test_a_rule_that_changes_nothing_makes_no_new_set(players, idle, plain):
    assert contest_of(players, **idle) == contest_of(players, **plain)


def test_a_vri_that_is_off_makes_another_game_where_a_miss_costs_points():
    assert contest_of(4, missed=(-5,), vri_points=None) != contest_of(4, missed=(-5,))


def test_a_seat_counts_for_its_last_holder_with_the_rounds_that_it_played():
    league = stats.league([PastGame("table", 0, "hash", game_after(party()))], bots=False)
    assert [(each.name, each.wins, each.bids, each.bids_made) for each in league] == [
        ("Bjørn", 1, 6, 5),
        ("Liv", 0, 6, 3),
        ("Ola", 0, 6, 3),
    ]


def test_a_game_stays_one_among_people_while_a_bot_holds_a_seat():
    game = past(20, 10, out=held(Story(2).game, 1, "bot", 0))
    assert not game.game.is_solo
    assert [each.name for each in stats.league([game], bots=False)] == ["Kari", "Ola"]


@pytest.mark.parametrize(
    ("change", "counts"),
    [(Out(2, "left"), True), (retired(2), False), (held(Story(3).game, 2, "bot", 0), False)],
)
def test_a_game_whose_roster_changed_neither_beats_nor_sets_a_mark(change, counts):
    game, before = past(99, 0, 5, out=change), bounds([past(20, 10, 15)])
    assert bool(stats.all_time(game, before)) == stats.may_beat(game, {}) == counts
    assert (bounds([game, past(20, 10, 15)]) != before) == counts
