"""The table of house rules, which the command line, the screens, the presets and the rule book all read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, get_args

from p2p_selbu.errors import InvalidInput, Problem
from p2p_selbu.game.presets import is_other_game
from p2p_selbu.game.rules import MAX_CARDS, Bidding, Dealer, HouseRules, Lead, Middle, Mover, Rounds, Scoring
from p2p_selbu.text import fold
from p2p_selbu.ui.options import values as readers
from p2p_selbu.ui.options.values import TRUMPS, ValueReader, bare, or_none, spellings, trump
from p2p_selbu.ui.texts.words import words


@dataclass(frozen=True, slots=True)
class Option:
    """A flag of the command line, and how its value is read."""

    flag: str
    value: str = ""  # what the help calls the value; a switch has none
    read: ValueReader = readers.switch
    opposite: str = ""  # the flag that turns a switch off
    choices: Sequence[str] = ()  # the values that Tab offers

    @property
    def name(self) -> str:
        """The public name in the JSON lines. It follows from the flag, never from Python's names."""
        return self.flag.removeprefix("--").replace("-", "_")


@dataclass(frozen=True, slots=True)
class Rule(Option):
    """A house rule's option, with what the editor and the rule book need. Its texts are in `rules.toml`."""

    steps: Sequence[Any] = (False, True)  # the values that the editor turns through
    articles: tuple[str, ...] = ()  # in the rule book, if it has one for each kind of value

    @property
    def field(self) -> str:
        """The field of `HouseRules`. For a `--no-` switch it has the opposite value."""
        return self.name.removeprefix("no_")

    @property
    def key(self) -> str:
        """The prefix of the keys of this rule's texts."""
        return f"rules.{self.flag.removeprefix('--')}"


def _choice_rule(flag: str, kind: object, value: str = "", *, unset: bool = False) -> Rule:
    """Make the rule for a `Literal` of choices. With `unset`, the editor can also leave it open."""
    choices = get_args(kind)
    steps = (None, *choices) if unset else choices
    return Rule(flag, value or "|".join(choices), readers.choice(*choices), choices=choices, steps=steps)


_TRUMP_STEPS = "one", "none", "setesdal", "pictures-none", "spades", "clubs,diamonds,hearts,spades"
_TRUMP_ARTICLES = "none", "setesdal", "pictures-none", "list"
_TABLE = (
    _choice_rule("--rounds", Rounds, "ORDER", unset=True),
    _choice_rule("--middle", Middle),
    Rule("--max-cards", "N", readers.whole_number, steps=range(1, MAX_CARDS + 1)),
    Rule("--trump", "KIND|SUITS", trump, choices=TRUMPS, steps=_TRUMP_STEPS, articles=_TRUMP_ARTICLES),
    _choice_rule("--bidding", Bidding, "WAY"),
    Rule("--forehead", opposite="--no-forehead"),
    _choice_rule("--lead", Lead),
    _choice_rule("--dealer", Dealer),
    _choice_rule("--scoring", Scoring, "KIND"),
    Rule("--made", "LIST", or_none(readers.points), steps=()),
    Rule("--missed", "LIST", or_none(readers.points), steps=()),
    Rule("--opp-ned", opposite="--no-opp-ned"),
    _choice_rule("--mover", Mover),
    Rule("--vri-points", "N|off", or_none(readers.whole_number), steps=(0, 5, 10, 15, 20, 25, 50, None)),
    Rule("--stake", "KR|none", or_none(readers.stake), steps=(None, 10, 25, 50, 100, 200, 500, 1000)),
    Rule("--no-knockout", opposite="--knockout"),
    Rule("--hints", opposite="--no-hints"),
    Rule("--turn-seconds", "N", or_none(readers.whole_seconds), steps=(None, 5, 10, 15, 20, 30, 45, 60, 120)),
)
RULES = {rule.name: rule for rule in _TABLE}
_BY_FLAG = {flag[2:]: rule for rule in _TABLE for flag in (rule.flag, rule.opposite) if flag}


def in_order(*first: str) -> list[Rule]:
    """List the rules of these names, and then all the others in the table's order."""
    return [RULES[name] for name in dict.fromkeys([*first, *RULES])]


def rule_flag(name: str) -> str | None:
    """Find the flag that is meant by a rule's name in any language: `trumf` gives `--trump`."""
    meant = spellings("rule", *_BY_FLAG).get(bare(name))
    return meant and f"--{meant}"


def read_rule(flag: str, typed: str, text: str) -> tuple[str, object]:
    """Read the value for a rule's flag, and give it with the rule's name. Errors call the rule `typed`."""
    rule = _BY_FLAG[flag[2:]]
    value = rule.read(typed, text)
    return rule.name, value if flag == rule.flag else not value


def read_change(text: str) -> dict[str, object]:
    """Read one rule and its value, as typed in the lobby: `trumf setesdal`, `no opp ned`, `--max-cards=3`."""
    parts = text.replace("=", " ").split()
    for length in 3, 2, 1:  # `no opp ned` has three words in its name
        name, value = parts[:length], parts[length:]
        # A lone dash is the sign of the value, as in `missed - 5`, and no part of the name.
        if name and bare(name[-1]) and (flag := rule_flag(" ".join(name))):
            break
    else:
        raise InvalidInput("option.no-such-rule", rules=[rule.flag.lstrip("-") for rule in _TABLE])
    if len(value) > 1 and fold(value[0]) in words("around.to-value"):
        del value[0]
    if not value and (wanted := _BY_FLAG[flag[2:]].value):
        raise InvalidInput("cli.value-wanted", option=flag.lstrip("-"), value=wanted)
    return dict([read_rule(flag, flag, " ".join(value) or "on")])


def warnings(rules: HouseRules) -> list[Problem]:
    """List what the rules allow, but the host has probably not meant."""
    if not rules.missed:
        return []
    if max(rules.missed) > 0:
        penalties = ",".join(str(-abs(value)) for value in rules.missed)
        return [Problem("option.misses-pay", points=",".join(map(str, rules.missed)), penalties=penalties)]
    # Turning the vri off unasked would shut out the older releases.
    return [Problem("option.vri-escapes")] if rules.vri_points == 0 and is_other_game(rules) else []


def rule_values(rules: HouseRules) -> dict[str, object]:
    """Give every rule's value under its public name, as the JSON lines have it."""
    values = _typed_values(rules)
    return values | {"vri_points": rules.vri_points or 0, "vri_off": rules.vri_off}


def as_changes(rules: HouseRules) -> dict[str, object]:
    """Give the values from which `change_rules` makes these rules, under every rule's public name."""
    fields = {rule: getattr(rules, rule.field) for rule in _TABLE}
    return {rule.name: value if rule.field == rule.name else not value for rule, value in fields.items()}


def _typed_values(rules: HouseRules) -> dict[str, object]:
    """Give every rule's value under its public name, as one would type it."""
    kroner = rules.stake and kroner_value(rules.stake)
    return as_changes(rules) | {"stake": kroner, "vri_points": "off" if rules.vri_off else rules.vri_points}


def kroner_value(ore: int) -> float:
    """Give an amount as kroner for JSON or TOML, with no decimals if it is whole."""
    return ore / 100 if ore % 100 else ore // 100


def differences(rules: HouseRules) -> dict[str, object]:
    """Give the values that differ from plain Selbu-whist, under their flags without the dashes."""
    values, defaults = _typed_values(rules), _typed_values(HouseRules())
    return {each.flag[2:]: values[name] for name, each in RULES.items() if values[name] != defaults[name]}


def change_rules(rules: HouseRules, values: Mapping[str, Any]) -> HouseRules:
    """Change the named rules to what their readers gave. Raises a `Problem` if the result makes no sense."""
    fields = {name: RULES[name].field for name in values}
    return rules.changed(
        **{field: values[name] if field == name else not values[name] for name, field in fields.items()}
    )
