"""Reads a JSON line from standard input as a command for the session.

Types are strict, since a program that sends `true` or `1.5` for a bid has a bug that it should hear of.
Whether the command is allowed just now is for the session to say.
"""

import json
from collections.abc import Callable
from typing import TypeVar, get_args

from p2p_selbu.bots.levels import LEVELS
from p2p_selbu.client import commands
from p2p_selbu.client.commands import Command
from p2p_selbu.errors import InvalidInput
from p2p_selbu.game.cards import BY_CODE, Card
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.ui.options.house_rules import RULES, change_rules, rule_values
from p2p_selbu.ui.terminal.charset import is_garbled

_QUOTED = 40  # characters of a wrong value that an error repeats
_WRONG_TYPE = {int: "json.not-whole", bool: "json.not-a-switch", str: "json.not-text"}
_T = TypeVar("_T")


def read(line: str, rules: HouseRules) -> Command:
    """Turn one JSON line into a command. `rules` are the lobby's, which a `rules` line changes."""
    readers: dict[str, Callable[[str, object], Command]] = {
        "bid": lambda key, value: commands.Answer(_typed(int, key, value)),
        "card": lambda key, value: commands.Answer(_card(value)),
        "start": lambda key, value: _if_true(key, value, commands.Begin()),
        "drop": lambda key, value: commands.Drop(_typed(int, key, value)),
        "sjobaep": lambda key, value: commands.NameSjobaep(_typed(int, key, value)),
        "auto": lambda key, value: commands.Auto(_typed(bool, key, value)),
        "chat": lambda key, value: commands.Say(_typed(str, key, value)),
        "leave": lambda key, value: _if_true(key, value, commands.LeaveTable()),
        "hint": lambda key, value: _if_true(key, value, commands.WantHint()),
        "add_bot": lambda key, value: commands.AddBot(_level(key, value)),
        "remove": lambda key, value: commands.Remove(_typed(int, key, value)),
        "rules": lambda key, value: commands.SetRules(change_rules(rules, _rule_values(value, rules))),
        "club": lambda key, value: commands.SetClub(None if value is None else _name(key, value)),
        "settle_with": lambda key, value: commands.TickGame(_typed(str, key, value).lower(), True),
        "settle_without": lambda key, value: commands.TickGame(_typed(str, key, value).lower(), False),
        "new_evening": lambda key, value: commands.NewEvening(_typed(bool, key, value)),
        "rename": lambda key, value: commands.Rename(_name(key, value)),
        "admit": lambda key, value: commands.Admit(_name(key, value)),
        "refuse": lambda key, value: commands.Admit(_name(key, value), yes=False),
        "retire": lambda key, value: commands.Retire() if _typed(bool, key, value) else commands.TakeSeat(),
        "hand_over": _hand_over,
        "stand_in": lambda key, value: commands.Drop(_typed(int, key, value), stand_in=True),
        "relay": lambda key, value: commands.Relay(_typed(bool, key, value)),
        "finish": lambda key, value: commands.Finish(_typed(bool, key, value)),
        "take_seat": lambda key, value: _if_true(key, value, commands.TakeSeat()),
        "phones": lambda key, value: _phones(key, value, fields),
    }
    fields = _object(line)
    match [key for key in fields if key in readers]:
        case [key]:
            return readers[key](key, fields[key])
        case []:
            raise InvalidInput("json.no-command", keys=tuple(readers))
        case several:
            raise InvalidInput("json.several-commands", keys=several)


def _object(line: str) -> dict[str, object]:
    if is_garbled(line):
        raise InvalidInput("json.not-utf8")
    try:
        value = json.loads(line, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise InvalidInput("json.unreadable", column=error.pos + 1) from None
    except (RecursionError, ValueError):  # the latter is a number of thousands of digits
        raise InvalidInput("json.too-large") from None
    if not isinstance(value, dict):
        raise InvalidInput("json.not-an-object")
    return value


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    fields: dict[str, object] = {}
    for key, value in pairs:
        if key in fields:
            raise InvalidInput("json.repeated-key", key=_quote(key))
        fields[key] = value
    return fields


def _typed(kind: type[_T], key: str, value: object) -> _T:
    if type(value) is not kind:
        raise InvalidInput(_WRONG_TYPE[kind], key=key, value=_quote(value))
    return value


def _name(key: str, value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise InvalidInput("json.not-a-name", key=key, value=_quote(value))
    return value


def _hand_over(key: str, value: object) -> Command:
    if isinstance(value, bool):
        return commands.HandOver() if value else commands.TakeSeat()
    if not isinstance(value, str) or not value.strip():
        raise InvalidInput("json.not-a-holder", key=key, value=_quote(value))
    return commands.HandOver(value)


def _phones(key: str, value: object, fields: dict[str, object]) -> Command:
    actions: tuple[commands.PhoneAction, ...] = get_args(commands.PhoneAction)[1:]
    if value is True:
        return commands.ManagePhones("open")
    if (action := next((each for each in actions if each == value), None)) is None:
        raise InvalidInput("option.not-a-choice", option=key, text=_quote(value), choices=("true", *actions))
    about = "address" if action == "address" else "name"
    return commands.ManagePhones(action, "" if action == "renew" else _typed(str, about, fields.get(about)))


def _if_true(key: str, value: object, command: Command) -> Command:
    if value is not True:
        raise InvalidInput("json.not-true", key=key, value=_quote(value))
    return command


def _card(value: object) -> Card:
    code = "".join(value.split()).upper().replace("10", "T") if isinstance(value, str) else ""
    if code not in BY_CODE:
        raise InvalidInput("json.not-a-card", value=_quote(value))
    return BY_CODE[code]


def _level(key: str, value: object) -> str | None:
    if value is True:
        return None
    if not isinstance(value, str) or value not in LEVELS:
        raise InvalidInput("option.not-a-choice", option=key, text=_quote(value), choices=("true", *LEVELS))
    return value


def _rule_values(fields: object, rules: HouseRules) -> dict[str, object]:
    if not isinstance(fields, dict) or not fields.keys() <= rule_values(rules).keys():
        raise InvalidInput("json.not-rules", keys=tuple(rule_values(rules)))
    values: dict[str, object] = {}
    for key, value in fields.items():
        if not (rule := RULES.get(key)):
            continue
        if not rule.value:
            values[key] = _typed(bool, key, value)
        elif value is None and getattr(HouseRules(), rule.field) is None:
            values[key] = None
        elif rule.value.startswith("N") and value != "off":
            values[key] = _typed(int, key, value)
        elif key == "stake":
            values[key] = rule.read(key, value if isinstance(value, str) else _quote(value))
        elif rule.value == "LIST":
            values[key] = tuple(
                _typed(int, key, each) for each in (value if isinstance(value, list) else [value])
            )
        else:
            values[key] = rule.read(key, _typed(str, key, value))
    if "vri_off" in fields:
        if (is_off := _typed(bool, "vri_off", fields["vri_off"])) and values.get("vri_points"):
            raise InvalidInput("cli.not-together", first="vri_off", second="vri_points")
        values["vri_points"] = None if is_off else values.get("vri_points", rules.vri_points) or 0
    return values


def _quote(value: object) -> str:
    # A container is never walked: it may be nested just short of what the parser allows.
    text = "[…]" if isinstance(value, list) else "{…}" if isinstance(value, dict) else None
    text = text or json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _QUOTED else text[:_QUOTED] + "…"
