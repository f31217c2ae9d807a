"""Turns the arguments into a call of one command, or into a `WrongUsage` that says what is wrong with them.

`spelling` puts the line into standard form, and typer splits it, converts the values and picks the command.
Typer's own errors are in English only, so unknown words are refused here before it sees them.
"""

import signal
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from inspect import Parameter, Signature, signature
from typing import Any, Literal, get_args

import typer

from p2p_selbu.cli import console, spelling
from p2p_selbu.cli.options import RuleChanges
from p2p_selbu.errors import InvalidInput
from p2p_selbu.ui.options import values as option_values
from p2p_selbu.ui.options.house_rules import RULES, Option
from p2p_selbu.ui.terminal.charset import mend
from p2p_selbu.ui.texts import Language

PROGRAM = "selbu-p2p"
_ADDRESS_FLAGS = ("--port", "--host", "--ip", "--address", "--addr", "--adresse", "--bind", "--server", "-p")
_ADDED_BY_TYPER = (Option("--help"), Option("--install-completion"), Option("--show-completion"))


class WrongUsage(InvalidInput):
    """Raised when the command line makes no sense. Nothing has been opened, and the exit status is 2."""


@contextmanager
def checking() -> Iterator[None]:
    """Raises any `InvalidInput` from this block as a `WrongUsage`."""
    try:
        yield
    except InvalidInput as problem:
        raise WrongUsage(problem.key, **problem.facts) from None


class Subcommand:
    """A command of the program: a function whose parameters are its argument and its options.

    The argument comes before the `*`. A parameter after it is annotated with an `Option`, with a dataclass
    whose fields are options, or with `RuleChanges`, which stands for all the house rules.
    """

    def __init__(self, synopsis: str, function: Callable[..., object]) -> None:
        self.synopsis, self.name, self.function = synopsis, synopsis.partition(" ")[0], function
        self._parameters = signature(function).parameters.values()
        self.arguments = [each for each in self._parameters if each.kind != each.KEYWORD_ONLY]

    @cached_property
    def options(self) -> dict[str, Option]:
        """The command's options by their parameters' names, in the order of the help."""
        own = _options_of(each for each in self._parameters if each not in self.arguments)
        last = {name: own.pop(name) for name in ("home", "lang", "log")} | {"help": _ADDED_BY_TYPER[0]}
        program = () if self.name else (Option("--version"), *_ADDED_BY_TYPER[1:])
        return own | last | {option.name: option for option in program}

    @cached_property
    def by_flag(self) -> dict[str, Option]:
        return {flag: each for each in self.options.values() for flag in (each.flag, each.opposite) if flag}

    def call(self, values: Mapping[str, Any]) -> None:
        self.function(**_grouped(self._parameters, values))

    def for_typer(self) -> Callable[..., "Invocation"]:
        """Makes the function that typer calls, with a parameter for each option.

        It only collects the values. Inside typer, a pause or a closed pipe would lose its exit status.
        """

        def collect(context: typer.Context, **parsed: Any) -> Invocation:
            if context.args and self.name:
                raise WrongUsage("cli.extra-word", word=context.args[0], command=self.name)
            given = {name: value for name, value in parsed.items() if value is not None}
            values = {name: each.value if isinstance(each, _Given) else each for name, each in given.items()}
            return Invocation(self, values)

        context = Parameter("context", Parameter.POSITIONAL_OR_KEYWORD, annotation=typer.Context)
        declared = [
            _declare(name, each) for name, each in self.options.items() if each not in _ADDED_BY_TYPER
        ]
        collect.__signature__ = Signature([context, *self.arguments, *declared])  # type: ignore[attr-defined]
        return collect


@dataclass(frozen=True, slots=True)
class Invocation:
    """What a command line asks for: a call of a command with these values, its help, or the version."""

    command: Subcommand
    values: dict[str, Any]
    wants: Literal["call", "help", "version"] = "call"


@dataclass(frozen=True, slots=True)
class _Given:
    """An option's value, wrapped so that the None of `--made none` differs from an option left out."""

    value: object


def _options_of(parameters: Iterable[Parameter]) -> dict[str, Option]:
    found = dict[str, Option]()
    for each in parameters:
        if each.annotation is RuleChanges:
            found |= RULES
        elif isinstance(each.annotation, type):
            found |= _options_of(signature(each.annotation).parameters.values())
        else:
            found[each.name] = get_args(each.annotation)[1]
    return found


def _grouped(parameters: Iterable[Parameter], values: Mapping[str, Any]) -> dict[str, Any]:
    """Gives these parameters their values, with the dataclasses and the house rules put together."""
    found = dict[str, Any]()
    for each in parameters:
        if each.annotation is RuleChanges:
            found[each.name] = {name: values[name] for name in RULES if name in values}
        elif isinstance(group := each.annotation, type):
            found[each.name] = group(**_grouped(signature(group).parameters.values(), values))
        elif each.name in values:
            found[each.name] = values[each.name]
    return found


def _declare(name: str, option: Option) -> Parameter:
    """Makes the parameter by which typer knows an option."""
    if not option.value:
        switch = typer.Option(None, "/".join(filter(None, (option.flag, option.opposite))))
        return Parameter(name, Parameter.KEYWORD_ONLY, default=switch, annotation=bool)

    def read(text: str) -> _Given:
        return _Given(option.read(option.flag, mend(text) if name in RULES else text))

    valued = typer.Option(None, option.flag, parser=read, autocompletion=lambda: list(option.choices))
    return Parameter(name, Parameter.KEYWORD_ONLY, default=valued, annotation=_Given)


def peek(arguments: Sequence[str], flag: str) -> str | None:
    """Finds an option's value ahead of parsing, so that even a mistake is told in the right language."""
    words = [word for argument in arguments for word in argument.split("=", 1)]
    return next(
        (words[at] for at in range(len(words) - 1, 0, -1) if spelling.flag(words[at - 1]) == flag), None
    )


def language(arguments: Sequence[str]) -> Language | None:
    with suppress(InvalidInput):
        return option_values.language("--lang", peek(arguments, "--lang") or "")
    return None


@checking()
def parse(commands: Mapping[str, Subcommand], arguments: Sequence[str]) -> Invocation:
    command = commands[""]
    options, words = _rewrite(command, arguments, commands)
    if words and spelling.name(words[0]) == "help":
        options, words = [*options, "--help"], words[1:]
    if "--version" in options:
        return Invocation(command, {}, "version")
    line = options
    if words:
        command = _find(words[0], commands)
        _check_flags(options, command, commands)
        more, words = _rewrite(command, words[1:], commands)
        options = [*options, *more]
        line = [command.name, *options, "--", *words]
    if "--help" in options:
        return Invocation(command, {}, "help")
    named = [each for each in commands.values() if each.name]
    # Each command takes typer time to set up, and all are needed only to complete a line for the shell.
    asked = _run_typer(commands[""], [command] if command.name else named, line)
    has_menu = console.is_terminal() and asked.values.get("ui") != "json"
    return asked if command.name or has_menu else Invocation(command, {}, "help")


def _run_typer(menu: Subcommand, commands: Sequence[Subcommand], line: list[str]) -> Invocation:
    """Has typer read a line in standard form. If the shell wants completions, typer prints them and exits."""
    app = typer.Typer()
    app.callback(invoke_without_command=True)(menu.for_typer())
    for each in commands:
        app.command(each.name, context_settings={"allow_extra_args": True})(each.for_typer())
    result = app(line, prog_name=PROGRAM, standalone_mode=False)
    if not isinstance(result, Invocation):  # an exit status
        raise KeyboardInterrupt if result == 128 + signal.SIGINT else SystemExit(result)
    return result


def _find(word: str, commands: Mapping[str, Subcommand]) -> Subcommand:
    names = tuple(filter(None, commands))
    if spelling.name(word) in names:
        return commands[spelling.name(word)]
    if word.count(".") == 3 or ".local" in word:
        raise WrongUsage("cli.address-alone", address=word)
    if close := get_close_matches(word.lower(), names, 1):
        raise WrongUsage("cli.command-misspelt", word=word, close=close[0])
    raise WrongUsage("cli.no-such-command", word=word, commands=names)


def _rewrite(
    command: Subcommand, arguments: Sequence[str], commands: Mapping[str, Subcommand]
) -> tuple[list[str], list[str]]:
    options, words = spelling.rewrite(
        arguments, command.by_flag, takes_words=bool(command.arguments), stops_at_word=not command.name
    )
    _check_flags(options, command, commands)
    return options, words


def _check_flags(options: Sequence[str], command: Subcommand, commands: Mapping[str, Subcommand]) -> None:
    """Refuses the first option that the command does not take, and says what may have been meant."""
    flags = (each.partition("=")[0] for each in options)
    if (flag := next((each for each in flags if each not in command.by_flag), None)) is None:
        return
    if flag in _ADDRESS_FLAGS:
        raise WrongUsage(
            "cli.port-in-address" if command.name == "join" else "cli.port-is-listen", option=flag
        )
    if takers := [name for name, other in commands.items() if name and flag in other.by_flag]:
        raise WrongUsage("cli.option-elsewhere", option=flag, commands=takers)
    if close := get_close_matches(flag, [option.flag for option in command.options.values()], 1, 0.75):
        raise WrongUsage("cli.option-misspelt", option=flag, close=close[0])
    raise WrongUsage("cli.no-such-option", option=flag, program=f"{PROGRAM} {command.name}".strip())
