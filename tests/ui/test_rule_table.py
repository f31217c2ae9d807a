"""The table of house rules is complete, and its public names are the released ones."""

import json
from dataclasses import fields, replace

import pytest

from p2p_selbu.game.rules import HouseRules
from p2p_selbu.protocol.versions import newest, unknown_rules
from p2p_selbu.ui import rules_text
from p2p_selbu.ui.jsonl import reader
from p2p_selbu.ui.options.house_rules import RULES, rule_values
from p2p_selbu.ui.texts import Texts, catalogue

RELEASED = (
    "rounds middle max_cards trump bidding forehead lead dealer scoring made missed opp_ned mover "
    "vri_points no_knockout hints turn_seconds"
)


def test_every_field_has_one_rule():
    assert sorted(rule.field for rule in RULES.values()) == sorted(field.name for field in fields(HouseRules))


def test_the_released_names_stay_in_their_order():
    assert [name for name in rule_values(HouseRules()) if name in RELEASED.split()] == RELEASED.split()


@pytest.mark.parametrize("name", RULES)
def test_a_rule_has_its_texts_together(name):
    rule = RULES[name]
    articles = [f"{rule.key}.{kind}" for kind in rule.articles] or [rule.key]
    wanted = {f"{article}.{part}" for article in articles for part in ("name", "text", "also")}
    assert wanted | {f"{rule.key}.help", f"{rule.key}.label"} <= catalogue("rules").keys()


@pytest.mark.parametrize("name", RULES)
def test_every_step_of_a_rule_is_described_and_carried_by_the_newest_version(name):
    base = HouseRules(opp_ned=name == "mover")  # who moves is told only under opp/ned
    tables = [replace(base, **{RULES[name].field: step}) for step in RULES[name].steps or [(1,), (2,)]]
    assert len({tuple(rules_text.house_rules(rules, Texts("en"))) for rules in tables}) == len(tables)
    for rules in tables:
        assert unknown_rules(newest(), rules) == []
        assert reader.read(json.dumps({"rules": rule_values(rules)}), HouseRules()).rules == rules
