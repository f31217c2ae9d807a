"""The options that several commands share, as types for their parameters.

An option's `parser` turns what was typed into its value, or raises an `InvalidInput` that says why not.
Its line in the help is the text `help.option.<name>`.
"""

import inspect
import os
from collections.abc import Callable, Mapping
from functools import partial, wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from p2p_selbu.cli import console
from p2p_selbu.client import preferences
from p2p_selbu.errors import InvalidInput
from p2p_selbu.text import MAX_NAME, read_name
from p2p_selbu.ui.options.house_rules import HOUSE_RULES, Option
from p2p_selbu.ui.options.values import ValueReader, choice, language, level, seconds
from p2p_selbu.ui.terminal.charset import mend
from p2p_selbu.ui.texts import Language

RuleChanges = Mapping[str, object]  # only the house rules that were named


def option(flag: str, value: str, read: ValueReader) -> Any:
    return typer.Option(flag, metavar=value, parser=partial(read, flag))


def _filled(flag: str, text: str) -> str:
    if not text.strip():
        raise InvalidInput("option.empty", option=flag)
    return text


def read_path(flag: str, text: str) -> Path:
    path = Path(_filled(flag, text))
    if text[0] in "“„«‘" and text[-1] in "”“»’" and not os.path.exists(path):
        path = Path(_filled(flag, text[1:-1]))
    try:
        return path.expanduser()  # no shell does it for `--home=~/selbu`
    except RuntimeError:
        return path


def _name(flag: str, text: str) -> str:
    name = _filled(flag, read_name(mend(text)))
    if len(name) > MAX_NAME:
        raise InvalidInput("option.too-long", option=flag, longest=MAX_NAME)
    return name


def _preset_name(flag: str, text: str) -> str:
    from p2p_selbu.ui.options.presets import check_name

    return check_name(mend(text))


def _screen(flag: str, text: str) -> object:
    screen = choice("tui", "plain", "json")(flag, text)
    if screen == "tui" and not console.is_terminal():
        raise InvalidInput("cli.no-terminal")
    return screen


def _listen(flag: str, text: str) -> str:
    from p2p_selbu.net.addresses import parse_listen

    parse_listen(text)
    return text


Home = Annotated[Path | None, option("--home", "DIR", read_path)]
Lang = Annotated[Language | None, option("--lang", "en|nb", language)]
Name = Annotated[str | None, option("--name", "NAME", _name)]
Ui = Annotated[str | None, option("--ui", "tui|plain|json", _screen)]
Bot = Annotated[str | None, option("--bot", "LEVEL", level)]
BotLevel = Annotated[str, option("--bot-level", "LEVEL", level)]
Patience = Annotated[float | None, option("--patience", "SECONDS", seconds)]
Pace = Annotated[preferences.Pace | None, option("--pace", "slow|normal|fast", choice(*preferences.PACES))]
PlayForced = Annotated[bool | None, typer.Option("--play-forced/--no-play-forced")]
Listen = Annotated[str | None, option("--listen", "ADDR[:PORT]", _listen)]
Password = Annotated[str | None, option("--password", "TEXT", lambda flag, text: mend(_filled(flag, text)))]
Again = Annotated[bool, typer.Option("--again")]
Preset = Annotated[str | None, option("--preset", "NAME|FILE", _filled)]
SavePreset = Annotated[str | None, option("--save-preset", "NAME", _preset_name)]
Json = Annotated[bool, typer.Option("--json")]


def with_house_rules(command: Callable[..., str | None]) -> Callable[..., str | None]:
    """Gives a command an option for each house rule. Those that were named arrive together, as `rules`."""

    @wraps(command)
    def wrapper(**values: Any) -> str | None:
        rules = dict(values.pop("rules", {}))  # from a caller in the program, such as the start menu
        for rule in HOUSE_RULES:
            if (value := values.pop(rule.name, None)) is not None:
                rules[rule.name] = value[0] if rule.value else value
        return command(rules=rules, **values)

    own = [each for each in inspect.signature(command).parameters.values() if each.name != "rules"]
    added = map(_parameter, HOUSE_RULES)
    wrapper.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
    return wrapper


def _parameter(rule: Option) -> inspect.Parameter:
    # A value comes in a list, because the None of `--made none` would look like an option left out.
    parser = (lambda text: [rule.read(rule.flag, mend(text))]) if rule.value else None
    flags = "/".join(filter(None, (rule.flag, rule.opposite)))
    default = typer.Option(None, flags, metavar=rule.value, parser=parser)
    return inspect.Parameter(
        rule.name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=object if rule.value else bool
    )
