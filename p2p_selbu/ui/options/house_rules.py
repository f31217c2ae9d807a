"""The house rules as options. The command line, the lobby and the JSON lines all read this table."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, get_args

from p2p_selbu.errors import InvalidInput, Problem
from p2p_selbu.game.rules import Bidding, Dealer, HouseRules, Lead, Middle, Mover, Rounds, Scoring
from p2p_selbu.text import fold
from p2p_selbu.ui.options.values import (
    ValueReader,
    bare,
    choice,
    or_none,
    points,
    spellings,
    switch,
    trump,
    whole_number,
    whole_seconds,
)
from p2p_selbu.ui.texts.words import words


@dataclass(frozen=True, slots=True)
class Option:
    """A house rule's flag, and how its value is read."""

    flag: str
    value: str = ""  # what the help calls the value; a switch has none
    read: ValueReader = switch
    opposite: str = ""  # the flag that turns a switch off

    @property
    def name(self) -> str:
        """As a JSON field and a Python name."""
        return self.flag.removeprefix("--").replace("-", "_")


def one_of(flag: str, *choices: str, value: str = "") -> Option:
    return Option(flag, value or "|".join(choices), choice(*choices))


HOUSE_RULES = (
    one_of("--rounds", *get_args(Rounds), value="ORDER"),
    one_of("--middle", *get_args(Middle)),
    Option("--max-cards", "N", whole_number),
    Option("--trump", "KIND|SUITS", trump),
    one_of("--bidding", *get_args(Bidding), value="WAY"),
    Option("--forehead", opposite="--no-forehead"),
    one_of("--lead", *get_args(Lead)),
    one_of("--dealer", *get_args(Dealer)),
    one_of("--scoring", *get_args(Scoring), value="KIND"),
    Option("--made", "LIST", or_none(points)),
    Option("--missed", "LIST", or_none(points)),
    Option("--opp-ned", opposite="--no-opp-ned"),
    one_of("--mover", *get_args(Mover)),
    Option("--vri-points", "N", whole_number),
    Option("--no-knockout", opposite="--knockout"),
    Option("--hints", opposite="--no-hints"),
    Option("--turn-seconds", "N", or_none(whole_seconds)),
)
RULES = {option.name: option for option in HOUSE_RULES}
_NAMES = [flag[2:] for option in HOUSE_RULES for flag in (option.flag, option.opposite) if flag]


def rule_flag(name: str) -> str | None:
    """The flag that is meant by a rule's name in any language: `trumf` gives `--trump`."""
    meant = spellings("rule", *_NAMES).get(bare(name))
    return meant and f"--{meant}"


def option_for(flag: str) -> Option:
    return next(option for option in HOUSE_RULES if flag in (option.flag, option.opposite))


def read_change(text: str) -> dict[str, object]:
    """One rule and its value, as typed in the lobby: `trumf setesdal`, `no opp ned`, `--max-cards=3`."""
    parts = text.replace("=", " ").split()
    for length in 3, 2, 1:  # `no opp ned` has three words in its name
        name, value = parts[:length], parts[length:]
        # A lone dash is the sign of the value, as in `missed - 5`, and no part of the name.
        if name and bare(name[-1]) and (flag := rule_flag(" ".join(name))):
            break
    else:
        raise InvalidInput("option.no-such-rule", rules=[option.flag.lstrip("-") for option in HOUSE_RULES])
    option = option_for(flag)
    if len(value) > 1 and fold(value[0]) in words("around.to-value"):
        del value[0]
    if not option.value:
        return {option.name: switch(flag, " ".join(value) or "on") == (flag == option.flag)}
    if not value:
        raise InvalidInput("cli.value-wanted", option=flag.lstrip("-"), value=option.value)
    return {option.name: option.read(flag, " ".join(value))}


def warnings(rules: HouseRules) -> list[Problem]:
    """What the rules allow, but the host has probably not meant."""
    if not rules.missed or max(rules.missed) <= 0:
        return []
    penalties = ",".join(str(-abs(value)) for value in rules.missed)
    return [Problem("option.misses-pay", points=",".join(map(str, rules.missed)), penalties=penalties)]


def rule_values(rules: HouseRules) -> dict[str, object]:
    """The rules by the names of their options."""
    return {
        option.name: not rules.knockout if option.name == "no_knockout" else getattr(rules, option.name)
        for option in HOUSE_RULES
    }


def differences(rules: HouseRules) -> dict[str, object]:
    """The values that differ from plain Selbu-whist, by their options' flags without the dashes."""
    values, defaults = rule_values(rules), rule_values(HouseRules())
    return {each.flag[2:]: values[name] for name, each in RULES.items() if values[name] != defaults[name]}


def change_rules(rules: HouseRules, values: Mapping[str, Any]) -> HouseRules:
    """The rules with some options changed. Raises a `Problem` if the result makes no sense."""
    changes = dict(values)
    if "no_knockout" in changes:
        changes["knockout"] = not changes.pop("no_knockout")
    return rules.changed(**changes)
