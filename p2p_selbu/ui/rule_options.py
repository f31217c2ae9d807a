"""Options and their values as people type them. The command line and the lobby share the house rules."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, get_args

from p2p_selbu.errors import InvalidInput
from p2p_selbu.game.rules import HouseRules, Rounds, Scoring, parse_points
from p2p_selbu.text import fold

Reader = Callable[[str, str], object]  # the flag, and its value as typed


@dataclass(frozen=True, slots=True)
class Option:
    """An option's flag, and how its value is read."""

    flag: str
    value: str = ""  # what the help calls the value; a switch has none
    read: Reader = lambda flag, text: text
    opposite: str = ""  # the flag that turns a switch off

    @property
    def name(self) -> str:
        """As a JSON field and a Python name."""
        return self.flag.removeprefix("--").replace("-", "_")


def whole_number(flag: str, text: str) -> int:
    digits = text.strip().replace("−", "-")
    if not re.fullmatch(r"[-+]?\d{1,18}", digits):
        raise InvalidInput("option.not-whole", option=flag, text=text)
    return int(digits)


def between(low: int, high: int) -> Reader:
    def read(flag: str, text: str) -> int:
        if not low <= (value := whole_number(flag, text)) <= high:
            raise InvalidInput("rules.out-of-range", option=flag, value=value, low=low, high=high)
        return value

    return read


def seconds(flag: str, text: str) -> float:
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        value = math.nan
    if not 0 <= value < math.inf:
        raise InvalidInput("option.not-seconds", option=flag, text=text)
    return value


def one_of(flag: str, *choices: str, value: str = "") -> Option:
    def read(flag: str, text: str) -> str:
        word = re.sub(r"[ _]", "-", fold(text))
        if word not in choices:
            raise InvalidInput("option.not-a-choice", option=flag, text=text, choices=choices)
        return word

    return Option(flag, value or "|".join(choices), read)


def _or_none(read: Reader) -> Reader:
    """Lets `none` take back a rule that came with `--again` or was set in the lobby."""
    return lambda flag, text: None if fold(text) in ("none", "off", "ingen", "av") else read(flag, text)


HOUSE_RULES = (
    one_of("--rounds", *get_args(Rounds)),
    Option("--max-cards", "N", whole_number),
    one_of("--trump", *("one", "none", "setesdal")),
    one_of("--scoring", *get_args(Scoring), value="KIND"),
    Option("--made", "LIST", _or_none(parse_points)),
    Option("--missed", "LIST", _or_none(parse_points)),
    Option("--opp-ned", opposite="--no-opp-ned"),
    Option("--vri-points", "N", whole_number),
    Option("--no-knockout", opposite="--knockout"),
    Option("--hints", opposite="--no-hints"),
    Option("--turn-seconds", "N", _or_none(whole_number)),
)


def rule_values(rules: HouseRules) -> dict[str, object]:
    """The rules by the names of their options."""
    return {
        option.name: not rules.knockout if option.name == "no_knockout" else getattr(rules, option.name)
        for option in HOUSE_RULES
    }


def change_rules(rules: HouseRules, values: Mapping[str, Any]) -> HouseRules:
    """The rules with some options changed. Raises a `Problem` if the result makes no sense."""
    changes = dict(values)
    if "no_knockout" in changes:
        changes["knockout"] = not changes.pop("no_knockout")
    return rules.changed(**changes)
