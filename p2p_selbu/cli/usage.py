"""From the arguments to a call of one command, or to a `WrongUsage` that says what is wrong with them.

Typer reads the commands' signatures and splits the arguments. Its last step, which converts the values,
is done here with the same parsers: typer's speaks only English, and loads pydantic, which would add
about a tenth of a second to every start.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Any

import typer
from typer.core import TyperArgument, TyperOption
from typer.utils import get_params_from_function

from p2p_selbu.cli import console, options, spelling
from p2p_selbu.errors import InvalidInput
from p2p_selbu.ui.options import values as option_values
from p2p_selbu.ui.texts import Language

PROGRAM = "selbu-p2p"
_ADDRESS_FLAGS = ("--port", "--host", "--ip", "--address", "--addr", "--adresse", "--bind", "--server", "-p")


class WrongUsage(InvalidInput):
    """The command line makes no sense. Nothing has been opened, and the exit status is 2."""


@contextmanager
def checking() -> Iterator[None]:
    """Invalid input in this block is the command line's fault."""
    try:
        yield
    except InvalidInput as problem:
        raise WrongUsage(problem.key, **problem.facts) from None


class Command:
    """One typed function, as typer reads it. The name is empty for the program with no command."""

    def __init__(self, name: str, function: Callable[..., None]) -> None:
        self.name = name
        self.function = function

    @cached_property
    def _declared(self) -> Any:
        single = typer.Typer(add_completion=False)
        single.command(add_help_option=False)(self.function)
        declared = typer.main.get_command(single)
        declared.params += typer.main.get_command(_SWITCHES).params[: 2 if self.name else 3]
        return declared

    @property
    def options(self) -> list[TyperOption]:
        return [each for each in self._declared.params if isinstance(each, TyperOption)]

    @property
    def argument(self) -> TyperArgument | None:
        return next((each for each in self._declared.params if isinstance(each, TyperArgument)), None)

    @property
    def synopsis(self) -> str:
        return f"{self.name} {self.argument.metavar}" if self.argument else self.name

    @cached_property
    def by_flag(self) -> dict[str, TyperOption]:
        return {flag: each for each in self.options for flag in (*each.opts, *each.secondary_opts)}

    @cached_property
    def _parsers(self) -> dict[str, spelling.Parser | None]:
        return {name: each.default.parser for name, each in get_params_from_function(self.function).items()}

    def split(self, arguments: Sequence[str]) -> tuple[dict[str, Any], list[str]]:
        """The values as typed, and the words left over. With no command, it stops at the first word."""
        rewritten = spelling.rewrite(
            arguments,
            self.by_flag,
            self._parsers,
            takes_words=bool(self.argument),
            stops_at_word=not self.name,
        )
        typed, words, _ = self._declared.make_parser(typer.Context(self._declared)).parse_args(rewritten)
        return {name: value for name, value in typed.items() if value not in (None, ())}, words

    def read(self, typed: dict[str, Any]) -> dict[str, Any]:
        """The function's arguments, from the values as typed."""
        return {
            name: parser(text) if (parser := self._parsers[name]) else text for name, text in typed.items()
        }


_SWITCHES = typer.Typer(add_completion=False)


@_SWITCHES.command(add_help_option=False)
def _switches(
    log: str = typer.Option(None, "--log", metavar="FILE"),
    help: bool = typer.Option(False, "--help", "-h"),
    version: bool = typer.Option(False, "--version"),
) -> None:
    """Declares the options that the program answers itself. Only `--version` may not follow a command."""


@dataclass(frozen=True, slots=True)
class Request:
    """What a command line asks for: the version, a command's help, or a call with these values."""

    command: Command
    values: dict[str, Any]
    wants_help: bool = False
    wants_version: bool = False
    log: Path | None = None


def commands_of(app: typer.Typer) -> dict[str, Command]:
    assert app.registered_callback and app.registered_callback.callback
    functions = {each.callback.__name__: each.callback for each in app.registered_commands if each.callback}
    functions[""] = app.registered_callback.callback
    return {name: Command(name, function) for name, function in functions.items()}


def peek(arguments: Sequence[str], flag: str) -> str | None:
    """An option's value ahead of parsing, so that even a mistake is told in the right language."""
    words = [word for argument in arguments for word in argument.split("=", 1)]
    return next(
        (words[at] for at in range(len(words) - 1, 0, -1) if spelling.flag(words[at - 1]) == flag), None
    )


def language(arguments: Sequence[str]) -> Language | None:
    with suppress(InvalidInput):
        return option_values.language("--lang", peek(arguments, "--lang") or "")
    return None


@checking()
def parse(commands: dict[str, Command], arguments: Sequence[str]) -> Request:
    command = commands[""]
    typed, words = _split(command, arguments, commands)
    if words and spelling.name(words[0]) == "help":
        typed, words = typed | {"help": True}, words[1:]
    if "version" in typed:
        return Request(command, {}, True, True)
    if words:
        command = _find(words[0], commands)
        if "ui" in typed and "--ui" not in command.by_flag:
            raise _unknown("--ui", command, commands)
        more, words = _split(command, words[1:], commands)
        typed |= more
    if "help" in typed:
        return Request(command, {}, True)
    log = options.read_path("--log", typed.pop("log")) if "log" in typed else None
    values = command.read(typed)
    if words:
        raise WrongUsage("cli.extra-word", word=words[0], command=command.name)
    if command.argument and command.argument.required and not typed.get(command.argument.name):
        raise WrongUsage("cli.file-wanted", command=command.name)
    has_menu = console.is_terminal() and values.get("ui") != "json"
    return Request(command, values, wants_help=not (command.name or has_menu), log=log)


def _find(word: str, commands: dict[str, Command]) -> Command:
    names = tuple(filter(None, commands))
    if spelling.name(word) in names:
        return commands[spelling.name(word)]
    if word.count(".") == 3 or ".local" in word:
        raise WrongUsage("cli.address-alone", address=word)
    if close := get_close_matches(word.lower(), names, 1):
        raise WrongUsage("cli.command-misspelt", word=word, close=close[0])
    raise WrongUsage("cli.no-such-command", word=word, commands=names)


def _split(
    command: Command, arguments: Sequence[str], commands: dict[str, Command]
) -> tuple[dict[str, Any], list[str]]:
    try:
        return command.split(arguments)
    except typer.TyperException as error:
        raise _unknown(getattr(error, "option_name", ""), command, commands) from None


def _unknown(flag: str, command: Command, commands: dict[str, Command]) -> WrongUsage:
    if flag in _ADDRESS_FLAGS:
        return WrongUsage(
            "cli.port-in-address" if command.name == "join" else "cli.port-is-listen", option=flag
        )
    if takers := [name for name, other in commands.items() if name and flag in other.by_flag]:
        return WrongUsage("cli.option-elsewhere", option=flag, commands=takers)
    if close := get_close_matches(flag, [option.opts[0] for option in command.options], 1, 0.75):
        return WrongUsage("cli.option-misspelt", option=flag, close=close[0])
    return WrongUsage("cli.no-such-option", option=flag, program=f"{PROGRAM} {command.name}".strip())
