"""The options that several commands share, as types for their parameters.

An option's `parser` turns what was typed into its value, or raises an `InvalidInput` that says why not.
Its line in the help is the text `help.option.<name>`.
"""

import inspect
from collections.abc import Callable, Mapping
from functools import partial, wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from p2p_selbu.bots.levels import LEVELS
from p2p_selbu.cli import console
from p2p_selbu.cli.usage import checking
from p2p_selbu.errors import InvalidInput
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.text import MAX_NAME, clean
from p2p_selbu.ui.rule_options import HOUSE_RULES, Reader, change_rules, one_of, seconds
from p2p_selbu.ui.terminal.charset import mend
from p2p_selbu.ui.texts import Language

RuleChanges = Mapping[str, object]  # only the house rules that were named


def option(flag: str, value: str, read: Reader) -> Any:
    return typer.Option(flag, metavar=value, parser=partial(read, flag))


def _filled(flag: str, text: str) -> str:
    if not text.strip():
        raise InvalidInput("option.empty", option=flag)
    return text


def _folder(flag: str, text: str) -> Path:
    path = Path(_filled(flag, text))
    try:
        return path.expanduser()  # no shell does it for `--home=~/selbu`
    except RuntimeError:
        return path


def _name(flag: str, text: str) -> str:
    name = _filled(flag, clean(mend(text)))
    if len(name) > MAX_NAME:
        raise InvalidInput("option.too-long", option=flag, longest=MAX_NAME)
    return name


def _screen(flag: str, text: str) -> object:
    screen = one_of(flag, "tui", "plain", "json").read(flag, text)
    if screen == "tui" and not console.is_terminal():
        raise InvalidInput("cli.no-terminal")
    return screen


def _listen(flag: str, text: str) -> str:
    from p2p_selbu.net.addresses import parse_listen

    parse_listen(text)
    return text


_level = one_of("", *LEVELS).read

Home = Annotated[Path | None, option("--home", "DIR", _folder)]
Lang = Annotated[Language | None, option("--lang", "en|nb", one_of("", "en", "nb").read)]
Name = Annotated[str | None, option("--name", "NAME", _name)]
Ui = Annotated[str | None, option("--ui", "tui|plain|json", _screen)]
Bot = Annotated[str | None, option("--bot", "LEVEL", _level)]
BotLevel = Annotated[str, option("--bot-level", "LEVEL", _level)]
Patience = Annotated[float | None, option("--patience", "SECONDS", seconds)]
Listen = Annotated[str | None, option("--listen", "ADDR[:PORT]", _listen)]
Password = Annotated[str | None, option("--password", "TEXT", lambda flag, text: mend(_filled(flag, text)))]
Again = Annotated[bool, typer.Option("--again")]
Json = Annotated[bool, typer.Option("--json")]


def with_house_rules(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command an option for each house rule. Those that were named arrive together, as `rules`."""

    @wraps(command)
    def wrapper(**values: Any) -> None:
        typed = {rule: values.pop(rule.name, None) for rule in HOUSE_RULES}
        with checking():
            rules = {
                rule.name: rule.read(rule.flag, text) for rule, text in typed.items() if text is not None
            }
            change_rules(HouseRules(), rules)
        command(rules=rules, **values)

    own = [each for each in inspect.signature(command).parameters.values() if each.name != "rules"]
    added = [
        inspect.Parameter(
            rule.name,
            inspect.Parameter.KEYWORD_ONLY,
            default=typer.Option(None, f"{rule.flag}/{rule.opposite}".rstrip("/"), metavar=rule.value),
            annotation=str if rule.value else bool,
        )
        for rule in HOUSE_RULES
    ]
    wrapper.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
    return wrapper
