"""The commands that seat you: play, host, join and resume. They load the session only when they run."""

import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from p2p_selbu.cli import console, options
from p2p_selbu.cli.options import Home, Lang, RuleChanges, option, with_house_rules
from p2p_selbu.cli.usage import PROGRAM, WrongUsage, checking
from p2p_selbu.client.settings import SessionSettings, TableSettings
from p2p_selbu.errors import Problem
from p2p_selbu.game.rules import MAX_SEATS, MIN_SEATS, HouseRules
from p2p_selbu.ui.option_values import between
from p2p_selbu.ui.rule_options import change_rules, warnings
from p2p_selbu.ui.terminal.charset import mend

if TYPE_CHECKING:
    from p2p_selbu.client.interface import Session


@with_house_rules
def play(
    *,
    bots: Annotated[int, option("--bots", "N", between(MIN_SEATS - 1, MAX_SEATS - 1))] = 3,
    bot_level: options.BotLevel = "normal",
    again: options.Again = False,
    preset: options.Preset = None,
    save_preset: options.SavePreset = None,
    name: options.Name = None,
    ui: options.Ui = None,
    bot: options.Bot = None,
    patience: options.Patience = None,
    home: Home = None,
    lang: Lang = None,
    rules: RuleChanges,
) -> None:
    from p2p_selbu.session import start

    settings = _settings(home, name, ui, bot, patience)
    agreed = _house_rules(rules, settings.home, lang, again=again, preset=preset, save_as=save_preset)
    table = TableSettings(rules=agreed, players=bots + 1, bots=bots, bot_level=bot_level)
    _show(start.play(settings, table), ui, lang)


@with_house_rules
def host(
    *,
    players: Annotated[int | None, option("--players", "N", between(MIN_SEATS, MAX_SEATS))] = None,
    bots: Annotated[int, option("--bots", "N", between(0, MAX_SEATS - 1))] = 0,
    bot_level: options.BotLevel = "normal",
    again: options.Again = False,
    preset: options.Preset = None,
    save_preset: options.SavePreset = None,
    password: options.Password = None,
    listen: options.Listen = None,
    name: options.Name = None,
    ui: options.Ui = None,
    bot: options.Bot = None,
    patience: options.Patience = None,
    home: Home = None,
    lang: Lang = None,
    rules: RuleChanges,
) -> None:
    if players and bots >= players:
        raise WrongUsage("cli.too-many-bots", bots=bots, players=players, needed=bots + 1)
    from p2p_selbu.session import start

    settings = replace(_settings(home, name, ui, bot, patience), listen=listen, password=_password(password))
    agreed = _house_rules(rules, settings.home, lang, again=again, preset=preset, save_as=save_preset)
    table = TableSettings(rules=agreed, players=players, bots=bots, bot_level=bot_level)
    _show(start.host(settings, table), ui, lang)


@checking()
def _address(words: list[str]) -> str:
    """The shell has split an address that came with its port, or with the words that stood around it."""
    from p2p_selbu.net.addresses import parse_address

    parse_address(text := mend(" ".join(words)))
    return text


def join(
    words: Annotated[list[str] | None, typer.Argument(metavar="[ADDR]")] = None,
    *,
    watch: Annotated[bool, typer.Option("--watch")] = False,
    password: options.Password = None,
    listen: options.Listen = None,
    name: options.Name = None,
    ui: options.Ui = None,
    bot: options.Bot = None,
    patience: options.Patience = None,
    home: Home = None,
    lang: Lang = None,
) -> None:
    address = _address(words) if words else None
    if watch and bot:
        raise WrongUsage("cli.not-together", first="--watch", second="--bot")
    from p2p_selbu.session import start

    settings = replace(_settings(home, name, ui, bot, patience), listen=listen, password=_password(password))
    _show(start.join(settings, address, watch=watch), ui, lang)


def resume(
    *,
    listen: options.Listen = None,
    name: options.Name = None,
    ui: options.Ui = None,
    bot: options.Bot = None,
    patience: options.Patience = None,
    home: Home = None,
    lang: Lang = None,
) -> None:
    from p2p_selbu.session import start

    _show(start.resume(replace(_settings(home, name, ui, bot, patience), listen=listen)), ui, lang)


def _settings(
    home: Path | None, name: str | None, ui: str | None, bot: str | None, patience: float | None
) -> SessionSettings:
    from p2p_selbu.store.home import find_home

    interactive = ui != "json" and sys.stdin.isatty()
    settings = SessionSettings(home=find_home(home), name=name, bot=bot, interactive=interactive)
    return settings if patience is None else replace(settings, patience=patience)


def _password(given: str | None) -> str | None:
    return given or mend(os.environ.get("SELBU_PASSWORD", "")) or None


def _house_rules(
    changes: RuleChanges, home: Path, lang: Lang, *, again: bool, preset: str | None, save_as: str | None
) -> HouseRules:
    """The last game's rules, a preset's or the defaults, with the changes that were named."""
    if again and preset:
        raise WrongUsage("cli.not-together", first="--again", second="--preset")
    from p2p_selbu.store.history.games import last_rules
    from p2p_selbu.ui.presets import Presets

    presets, notes = Presets(home), list[Problem]()
    with checking():
        base = presets.find(preset) if preset else last_rules(home) if again else HouseRules()
        rules = change_rules(base, changes)
        if preset or "missed" in changes:
            notes += warnings(rules)
        if save_as:
            notes.append(Problem("preset.saved", name=save_as, path=presets.save(save_as, rules)))
    for note in notes:
        console.tell(f"{PROGRAM}: {console.texts(lang).problem(note)}\n")
    return rules


def _show(session: "Session", ui: str | None, lang: Lang) -> None:
    screen = ui or console.usual_screen()
    if screen == "tui":
        from p2p_selbu.ui.tui import app

        return app.run(session, console.texts(lang))
    if screen == "plain":
        from p2p_selbu.ui.plain import run
    else:
        from p2p_selbu.ui.jsonl.screen import run
    run(session, console.texts(lang))
