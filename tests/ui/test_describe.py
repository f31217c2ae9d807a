from dataclasses import fields, replace
from typing import get_args

import pytest

from p2p_selbu.bots.coach import Mistake
from p2p_selbu.game.events import Call, Out, Term, Why
from p2p_selbu.game.presets import PRESETS
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.game.standings import AllTime
from p2p_selbu.store.history import stats
from p2p_selbu.ui import describe, rules_text
from p2p_selbu.ui.texts import Texts, catalogue
from tests.game.scripted import Story, cards

EN, NB = Texts("en"), Texts("nb")
GAME = Story(3).game
NO_SEAT = ("metthet", "likevekt", "flat-out")
both_languages = pytest.mark.parametrize("texts", [EN, NB], ids=["en", "nb"])


def ending(totals, *outs, made=(0, 1, 2)):
    story = Story(len(totals), max_cards=1)
    story.skip_to(3, totals, made)
    story.happen(*outs)
    story.finish()
    return describe.ending(story.game, EN)


@both_languages
def test_a_guest_can_tell_every_house_rule_from_its_absence(texts):
    changes = [
        ("rounds", "up-down"), ("rounds", "down-up"), ("max_cards", 1), ("max_cards", 3), ("trump", "none"),
        ("trump", "setesdal"), ("scoring", "zero-five"), ("scoring", "squares"), ("made", (0,)),
        ("missed", (-5, -15)), ("opp_ned", True), ("vri_points", 5), ("knockout", False), ("hints", True),
        ("turn_seconds", 30), ("rounds", "up"), ("rounds", "down"), ("middle", "once"), ("middle", "each"),
        ("max_cards", 13), ("trump", "pictures-none"), ("trump", "clubs"), ("trump", "clubs,none"),
        ("bidding", "in-turn"), ("bidding", "hook"), ("forehead", True), ("lead", "highest-bid"),
        ("dealer", "worst-miss"), ("scoring", "tricks"), ("vri_points", None), ("stake", 5), ("stake", 50),
    ]  # fmt: skip
    assert {name for name, _ in changes} | {"mover"} == {field.name for field in fields(HouseRules)}
    variants = [HouseRules(), *(HouseRules(**{name: value}) for name, value in changes)]
    variants += [HouseRules(opp_ned=True, mover="first"), HouseRules(made=(0,), scoring="tricks")]
    assert len({tuple(rules_text.house_rules(rules, texts)) for rules in variants}) == len(variants)


def test_a_tables_own_points_are_shown_in_place_of_the_scoring():
    phrases = rules_text.house_rules(HouseRules(scoring="squares", made=(10, 15), missed=(-5,)), EN)
    assert phrases == ["a made bid scores 10/15/…", "a miss scores -5"]


@both_languages
@pytest.mark.parametrize("term", get_args(Term))
def test_every_call_has_its_words_and_names_its_seat(term, texts):
    seat = None if term in NO_SEAT else 2
    assert ("Bjørn" in describe.call(Call(term, seat), GAME, texts)) == (seat is not None)


@both_languages
def test_each_way_out_reads_differently(texts):
    lines = {describe.out(Out(1, why), GAME, texts) for why in get_args(Why)}
    assert len(lines) == 4
    assert all("Ola" in line for line in lines)


@both_languages
def test_a_cheat_is_named_with_what_they_did(texts):
    offences = [key.removeprefix("offence.") for key in catalogue() if key.startswith("offence.")]
    assert offences
    for offence in offences:
        assert f"Ola {texts(f'offence.{offence}')}" in describe.out(Out(1, "cheated", offence), GAME, texts)


def test_the_end_gives_winner_differences_margin_and_titles():
    assert ending((120, 131, 98), made=(0, 1, 1, 2)) == [
        "Ola wins with 131 points.",
        "Ola: 131 points",
        "Kari: 120 points, difference 11",
        "Bjørn: 98 points, difference 33",
        "The margin is 44. That is all the differences added up.",
        "Perfect! Ola made every bid.",
    ]


def test_a_shared_win_names_both_and_whoever_left_comes_last():
    lines = ending((90, 50, 50), Out(0, "left"))
    assert (lines[0], lines[3]) == ("Ola and Bjørn share the win with 50 points.", "Kari: 90 points, left")


def test_an_unfinished_game_has_standings_and_no_winner():
    story = Story(2)
    story.round((1, 1), [0])
    story.happen(Out(1, "voted"))
    story.finish()
    assert describe.ending(story.game, EN) == [
        "Too few were left to finish the game, so it has no winner.",
        "Kari: 11 points",
        "Ola: 0 points, voted out",
    ]


def test_an_all_time_mark_names_its_holders_and_the_old_one():
    line = describe.all_time(AllTime("low", 10, (0, 2), 21), GAME, EN)
    assert line == "New all-time-low: 10 (Kari and Bjørn)! The old one was 21."


def test_a_mistake_gives_the_better_move_and_its_cost_with_the_languages_decimal_sign():
    line = describe.mistake(Mistake(9, 1, 1, *cards("HT S2"), 3.24), GAME, NB)
    assert line == "Ola spilte ♥10; ♠2 var omtrent 3,2 poeng bedre."


@both_languages
def test_the_reader_is_you_in_every_sentence_about_their_seat(texts):
    story = Story(3, max_cards=1)
    story.skip_to(3, (5, 50, 9), (1, 1))
    story.finish()
    game = story.game
    lines = [
        *(describe.call(Call(term, 1), game, texts, 1) for term in get_args(Term) if term not in NO_SEAT),
        *(describe.out(Out(1, why), game, texts, 1) for why in get_args(Why)),
        describe.out(Out(1, "cheated", "revoke"), game, texts, 1),
        describe.all_time(AllTime("high", 50, (0, 1), 21), game, texts, 1),
        *describe.ending(game, texts, 1),
    ]
    assert [line for line in lines if "Ola" in line] == []


def test_a_win_that_you_share_begins_with_you():
    story = Story(2, max_cards=1)
    story.skip_to(3, (50, 50))
    story.finish()
    assert describe.ending(story.game, EN, 1)[0] == "You and Kari share the win with 50 points."


@pytest.mark.parametrize(
    ("rules", "bots", "told"),
    [
        (HouseRules(), (None,) * 4, "20 rounds, about 40 minutes"),
        (HouseRules(), (None, "easy", "easy", "easy"), "20 rounds, about 25 minutes"),
        (HouseRules(max_cards=1), (None,), "2 rounds, about a minute"),
    ],
)
def test_a_lobby_can_tell_the_rounds_and_about_how_long_they_take(rules, bots, told):
    assert rules_text.length(rules, bots, EN) == told


@pytest.mark.parametrize("seats", [3, 7])
def test_only_what_differs_from_plain_selbu_whist_is_listed(seats):
    assert rules_text.house_rules(HouseRules().for_seats(seats), EN, seats) == ["plain Selbu-whist"]
    rules = HouseRules(trump="clubs,none", forehead=True).for_seats(seats)
    assert rules_text.house_rules(rules, EN, seats) == [
        "trump by round: clubs/no trump",
        "one-card rounds on the forehead",
    ]


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_is_named_before_and_after_the_start_until_a_rule_of_the_game_is_changed(name):
    assert rules_text.preset_name(replace(PRESETS[name], hints=True)) == name
    assert rules_text.preset_name(PRESETS[name].for_seats(7), 7) == name
    assert rules_text.preset_name(replace(PRESETS[name], forehead=True)) is None
    assert rules_text.house_rules(PRESETS[name], NB)[0] == NB(f"describe.preset.{name}")


@pytest.mark.parametrize("seats", [4, 6])
@pytest.mark.parametrize(
    ("name", "stored"),
    [
        ("oh-hell", HouseRules(rounds="down-up", middle="once", bidding="hook", scoring="tricks")),
        ("bondebridge", HouseRules(trump="pictures-none", opp_ned=True, mover="first")),
    ],
)
def test_a_game_by_a_preset_of_release_2_keeps_its_name_and_shares_marks_only_if_its_hands_are_alike(
    name, stored, seats
):
    old, new = (stats._contest(rules, seats) for rules in (stored, PRESETS[name]))
    assert [rules_text.preset_name(each.rules, seats) for each in (old, new)] == [name, name]
    assert (old == new) == (seats == 4)
