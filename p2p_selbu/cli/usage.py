"""From the arguments to a `Given`, or to a `Problem` that says what is wrong with them.

Typer splits the arguments, and the readers in `grammar` turn them into values. Typer's own checks
speak only English, and load pydantic, which would delay every start.
"""

import inspect
from collections.abc import Sequence
from difflib import get_close_matches
from itertools import pairwise
from typing import Any

import typer

from p2p_selbu.cli import console
from p2p_selbu.cli.app import COMMANDS, EVERYWHERE, PROGRAM, VERSION, Given
from p2p_selbu.errors import InvalidInput, Problem
from p2p_selbu.game.rules import MAX_SEATS, MIN_SEATS, HouseRules
from p2p_selbu.text import fold
from p2p_selbu.ui.rule_options import HOUSE_RULES, Option, change_rules
from p2p_selbu.ui.terminal.charset import mend
from p2p_selbu.ui.texts import Language, system_language


def language(arguments: Sequence[str]) -> Language:
    """Found ahead of parsing, so that a mistake in the arguments is told in the language asked for."""
    words = [word for argument in arguments for word in argument.split("=", 1)]
    asked = [fold(value) for flag, value in pairwise(words) if flag == "--lang"]
    match asked[-1:]:
        case ["en"]:
            return "en"
        case ["nb"]:
            return "nb"
    return system_language()


def parse(arguments: Sequence[str]) -> Given:
    typed, rest = _split(arguments, (*EVERYWHERE, VERSION), None)
    if rest[:1] == ["help"]:
        typed, rest = typed | {"help": True}, rest[1:]
    if not rest or "version" in typed:
        return Given(help="help" in typed, version="version" in typed)
    name = _command(rest[0])
    options = COMMANDS[name].all_options
    more, words = _split(rest[1:], options, name)
    typed |= more
    if "help" in typed:
        return Given(command=name, help=True)
    values: dict[str, Any] = {
        option.name: option.read(option.flag, typed[option.name]) if option.value else typed[option.name]
        for option in options
        if option.name in typed
    }
    rules = {option.name: values.pop(option.name) for option in HOUSE_RULES if option.name in values}
    given = Given(command=name, words=tuple(words), rules=rules, **values)
    _check_words(name, words)
    _check_sense(given)
    return given


def _command(word: str) -> str:
    if word.lower() in COMMANDS:
        return word.lower()
    if close := get_close_matches(word.lower(), COMMANDS, 1):
        raise InvalidInput("cli.command-misspelt", word=word, close=close[0])
    raise InvalidInput("cli.no-such-command", word=word, commands=tuple(COMMANDS))


def _split(
    arguments: Sequence[str], options: Sequence[Option], command: str | None
) -> tuple[dict[str, Any], list[str]]:
    """The options' values as typed, and the other words. With no command yet, it stops at the first word."""

    def declaration() -> None: ...

    declaration.__signature__ = inspect.Signature([_parameter(each) for each in options])  # type: ignore[attr-defined]
    app = typer.Typer(add_completion=False)
    app.command(add_help_option=False)(declaration)
    declared = typer.main.get_command(app)
    context = typer.Context(declared, allow_interspersed_args=command is not None)
    try:
        typed, words, _ = declared.make_parser(context).parse_args(list(arguments))
    except typer.TyperException as error:
        raise _misused(getattr(error, "option_name", ""), options, command) from None
    for option in options:
        # `--name --ui json` has forgotten the name; it does not ask to be called "--ui".
        if typed.get(option.name) in [other.flag for other in options]:
            raise _misused(option.flag, options, command)
    return typed, words


def _parameter(option: Option) -> inspect.Parameter:
    flags = ["/".join(filter(None, (option.flag, option.opposite)))]
    if option.name == "help":
        flags.append("-h")
    return inspect.Parameter(
        option.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=typer.Option(None, *flags),
        annotation=str if option.value else bool,
    )


def _misused(flag: str, options: Sequence[Option], command: str | None) -> Problem:
    for option in options:
        if flag == option.flag and option.value:
            return InvalidInput("cli.value-wanted", option=flag, value=option.value)
        if flag in (option.flag, option.opposite):
            return InvalidInput("cli.no-value-wanted", option=flag)
    if takers := [
        name
        for name, other in COMMANDS.items()
        if any(flag in (option.flag, option.opposite) for option in other.all_options)
    ]:
        return InvalidInput("cli.option-elsewhere", option=flag, commands=takers)
    if close := get_close_matches(flag, [option.flag for option in options], 1, 0.7):
        return InvalidInput("cli.option-misspelt", option=flag, close=close[0])
    return InvalidInput("cli.no-such-option", option=flag, program=f"{PROGRAM} {command or ''}".strip())


def _check_words(command: str, words: Sequence[str]) -> None:
    argument = COMMANDS[command].argument
    most = len(words) if "..." in argument else 1 if argument else 0
    if len(words) > most:
        raise InvalidInput("cli.extra-word", word=words[most], command=command)
    if argument == "FILE" and not any(words):
        raise InvalidInput("cli.file-wanted", command=command)
    if command == "join" and words:
        from p2p_selbu.net.addresses import parse_address

        parse_address(mend(words[0]))


def _check_sense(given: Given) -> None:
    change_rules(HouseRules(), given.rules)
    _check_range("--players", given.players, MIN_SEATS, MAX_SEATS)
    _check_range("--bots", given.bots, MIN_SEATS - 1 if given.command == "play" else 0, MAX_SEATS - 1)
    if given.players and given.bots and given.bots >= given.players:
        raise InvalidInput("cli.too-many-bots", bots=given.bots, players=given.players, needed=given.bots + 1)
    if given.watch and given.bot:
        raise InvalidInput("cli.not-together", first="--watch", second="--bot")
    if given.json and given.csv:
        raise InvalidInput("cli.not-together", first="--json", second="--csv")
    if given.ui == "tui" and not console.is_terminal():
        raise InvalidInput("cli.no-terminal")


def _check_range(option: str, value: int | None, low: int, high: int) -> None:
    if value is not None and not low <= value <= high:
        raise InvalidInput("rules.out-of-range", option=option, value=value, low=low, high=high)
