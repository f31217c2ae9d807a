import json

import pytest

from p2p_selbu.errors import InvalidInput
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.ui.jsonl import reader
from p2p_selbu.ui.options.house_rules import change_rules, read_change, rule_values, warnings
from p2p_selbu.ui.options.presets import Presets
from p2p_selbu.ui.options.values import points, seconds, whole_number
from p2p_selbu.ui.texts import Texts


@pytest.mark.parametrize(
    "typed",
    [
        "-5,15",
        " -5, 15 ",
        "-5;15",
        "-5 15",
        "−5,+15",
        "—5,15",
        "-5,15,\r\n",
        "[-5, 15]",
        "- 5 og 15",
        "“-5/15”.",
    ],
)
def test_a_list_of_points_is_read_as_people_type_it(typed):
    assert points("--missed", typed) == (-5, 15)


@pytest.mark.parametrize(
    "typed", ["", ",", "10,,15", "ten", "10.5", "5-", "1_0", "9" * 5000], ids=lambda t: t[:9]
)
def test_an_unreadable_list_is_refused_by_the_name_of_its_option(typed):
    with pytest.raises(InvalidInput) as refusal:
        points("--made", typed)
    assert (refusal.value.key, refusal.value.facts["option"]) == ("rules.list-unreadable", "--made")


@pytest.mark.parametrize("typed", ["90", "90s", "90 sek.", "1,5 min", "1m30s", "1 min 30 s", "1:30", "９０"])
def test_a_time_may_have_its_unit(typed):
    assert seconds("--patience", typed) == 90


@pytest.mark.parametrize("typed", ["", "s", "90 ms", "1:75", "1m30", "-5s", "inf", "5 5"])
def test_what_is_no_time_is_refused(typed):
    with pytest.raises(InvalidInput, match="not-seconds"):
        seconds("--patience", typed)


@pytest.mark.parametrize(
    ("typed", "meant"), [("5 kort", 5), ("+5", 5), ("5.0", 5), ("1\u00a0000", 1000), ("–5", -5)]
)
def test_a_whole_number_is_read_as_people_type_it(typed, meant):
    assert whole_number("--vri-points", typed) == meant


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("trumf setesdal", {"trump": "setesdal"}),
        ("trump to no trump", {"trump": "none"}),
        ("runder opp/ned", {"rounds": "up-down"}),
        ("opp/ned på", {"opp_ned": True}),
        ("no opp ned", {}),
        ("utslag av", {"knockout": False}),
        ("--max-cards=3", {"max_cards": 3}),
        ("største hånd: 3", {"max_cards": 3}),
        ("missed -5, -15", {"missed": (-5, -15)}),
        ("ryk - 5", {"missed": (-5,)}),
        ("vri points 5", {"vri_points": 5}),
        ("tid 1 min", {"turn_seconds": 60}),
    ],
)
def test_a_rule_is_set_in_either_language(typed, meant):
    assert change_rules(HouseRules(), read_change(typed)) == HouseRules(**meant)


@pytest.mark.parametrize(("missed", "count"), [(None, 0), ((0, -5), 0), ((5, 10), 1), ((-5, 15), 1)])
def test_only_points_that_reward_a_miss_are_warned_of(missed, count):
    assert len(warnings(HouseRules(missed=missed))) == count


@pytest.mark.parametrize(
    ("typed", "ore"),
    [
        ("stake 2", 200),
        ("innsats 0,50", 50),
        ("--stake=kr 2,-", 200),
        ("stake 50 øre", 50),
        ("stake 0.07", 7),
        ("Innsats 1 krone per poeng", 100),
        ("stake 1.5kr/point", 150),
        ("stake 2 kr a point", 200),
        *((f"stake {word}", None) for word in ("none", "ingen", "off", "0", "0,00 kr", "kr 0,-")),
    ],
)
def test_a_stake_is_read_as_people_type_it(typed, ore):
    assert change_rules(HouseRules(stake=1), read_change(typed)).stake == ore


@pytest.mark.parametrize("typed", ["-1", "0.005", "1.000", "10001", "to", "nan", "1e3", "2 euro", "0 euro 5"])
def test_what_is_no_stake_is_refused_by_its_name(typed):
    with pytest.raises(InvalidInput) as refusal:
        change_rules(HouseRules(), read_change(f"stake {typed}"))
    assert "--stake" in Texts("en").problem(refusal.value)


@pytest.mark.parametrize(
    ("before", "line", "after"),
    [
        ({}, {"stake": 0.29}, {"stake": 0.29}),
        ({"stake": 50}, {"stake": None}, {"stake": None}),
        ({"vri_points": 5}, {"vri_off": True}, {"vri_off": True, "vri_points": 0}),
        ({"vri_points": 5}, {"vri_off": False}, {"vri_off": False, "vri_points": 5}),
        ({"vri_points": None}, {"vri_off": False}, {"vri_off": False, "vri_points": 0}),
        ({"vri_points": None}, {"vri_points": 0}, {"vri_off": False, "vri_points": 0}),
        ({}, {"vri_points": "off"}, {"vri_off": True, "vri_points": 0}),
    ],
)
def test_a_program_sets_the_stake_in_kroner_and_turns_the_vri_off_and_on(before, line, after):
    rules = reader.read(json.dumps({"rules": line}), HouseRules(**before)).rules
    assert after.items() <= rule_values(rules).items()


@pytest.mark.parametrize("stake", [7, 50, 200, 1_000_000])
def test_a_preset_keeps_the_stake_and_a_vri_that_is_off(tmp_path, stake):
    rules = HouseRules(stake=stake, vri_points=None)
    Presets(tmp_path).save("ours", rules)
    assert Presets(tmp_path).find("ours") == rules
