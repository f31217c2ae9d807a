"""The options that several commands share, and the functions that read their values.

An `Option`'s reader turns what was typed into its value, or raises an `InvalidInput` that says why not.
Its line in the help is the text `help.option.<flag>`.
"""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from p2p_selbu.bots.levels import LEVELS
from p2p_selbu.cli import console
from p2p_selbu.client.preferences import PACES, Pace
from p2p_selbu.errors import InvalidInput
from p2p_selbu.text import MAX_NAME, read_name
from p2p_selbu.ui.options.house_rules import Option
from p2p_selbu.ui.options.values import choice, language, level, seconds
from p2p_selbu.ui.terminal.charset import mend
from p2p_selbu.ui.texts import Texts, system_language
from p2p_selbu.ui.texts.words import LANGUAGES

RuleChanges = Mapping[str, object]  # only the house rules that were named
_SCREENS = "tui", "plain", "json"


def _filled(flag: str, text: str) -> str:
    if not text.strip():
        raise InvalidInput("option.empty", option=flag)
    return text


def _path(flag: str, text: str) -> Path:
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
    screen = choice(*_SCREENS)(flag, text)
    if screen == "tui" and not console.is_terminal():
        raise InvalidInput("cli.no-terminal")
    return screen


def _listen(flag: str, text: str) -> str:
    from p2p_selbu.net.addresses import parse_listen

    parse_listen(text)
    return text


def _password(flag: str, text: str) -> str:
    return mend(_filled(flag, text))


NameOption = Annotated[str | None, Option("--name", "NAME", _name)]
TakeOverOption = Annotated[str | None, Option("--take-over", "NAME", _name)]
UiOption = Annotated[str | None, Option("--ui", "|".join(_SCREENS), _screen, choices=_SCREENS)]
PaceOption = Annotated[Pace | None, Option("--pace", "|".join(PACES), choice(*PACES), choices=[*PACES])]
ListenOption = Annotated[str | None, Option("--listen", "ADDR[:PORT]", _listen)]
PasswordOption = Annotated[str | None, Option("--password", "TEXT", _password)]
PhonesOption = Annotated[bool, Option("--phones")]
JsonOption = Annotated[bool, Option("--json")]


@dataclass(frozen=True, kw_only=True)
class CommonOptions:
    """The options that every command takes, before or after its name."""

    home: Annotated[Path | None, Option("--home", "DIR", _path)] = None
    lang: Annotated[str | None, Option("--lang", "|".join(LANGUAGES), language, choices=LANGUAGES)] = None
    log: Annotated[Path | None, Option("--log", "FILE", _path)] = None

    def folder(self) -> Path:
        """Finds the data folder: the one given, or else the usual one."""
        from p2p_selbu.store.home import find_home

        return find_home(self.home)

    def texts(self) -> Texts:
        """Gives the texts in the language asked for, or the one remembered on a terminal, or the system's."""
        if self.lang is None and console.is_terminal():
            from p2p_selbu.cli import remembered

            return Texts(remembered.recall(self.folder()).language or system_language())
        return Texts(self.lang or system_language())


@dataclass(frozen=True, kw_only=True)
class SeatOptions(CommonOptions):
    """The options of every command that takes a seat."""

    name: NameOption = None
    ui: UiOption = None
    bot: Annotated[str | None, Option("--bot", "LEVEL", level, choices=LEVELS)] = None
    patience: Annotated[float | None, Option("--patience", "SECONDS", seconds)] = None
    pace: PaceOption = None
    play_forced: Annotated[bool | None, Option("--play-forced", opposite="--no-play-forced")] = None


@dataclass(frozen=True, kw_only=True)
class TableOptions:
    """The options of the commands that open a table."""

    bot_level: Annotated[str, Option("--bot-level", "LEVEL", level, choices=LEVELS)] = "normal"
    again: Annotated[bool, Option("--again")] = False
    preset: Annotated[str | None, Option("--preset", "NAME|FILE", _filled)] = None
    save_preset: Annotated[str | None, Option("--save-preset", "NAME", _preset_name)] = None
    rules: RuleChanges
