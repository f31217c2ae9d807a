import pytest

from p2p_selbu.errors import InvalidInput
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.ui.options.house_rules import change_rules, read_change, warnings
from p2p_selbu.ui.options.values import points, seconds, whole_number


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
