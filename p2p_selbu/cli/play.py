"""The commands that seat you: play, host, join and resume. They load the session only when they run."""

import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from p2p_selbu.cli import console, options
from p2p_selbu.cli.options import Home, Lang, RuleChanges, option, with_house_rules
from p2p_selbu.cli.usage import PROGRAM, WrongUsage, checking
from p2p_selbu.client.settings import SessionSettings, TableSettings
from p2p_selbu.errors import InvalidInput, Problem
from p2p_selbu.game.rules import MAX_SEATS, MIN_SEATS, HouseRules
from p2p_selbu.ui.options.house_rules import change_rules, warnings
from p2p_selbu.ui.options.values import between, whole_number
from p2p_selbu.ui.terminal.charset import mend
from p2p_selbu.ui.texts import Texts, system_language

if TYPE_CHECKING:
    from p2p_selbu.client.interface import Session
    from p2p_selbu.client.profile import Profile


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
    pace: options.Pace = None,
    play_forced: options.PlayForced = None,
    home: Home = None,
    lang: Lang = None,
    rules: RuleChanges,
) -> None:
    settings, profile = _settings(home, name, ui, bot, patience, lang, pace, play_forced)
    agreed, notes = _house_rules(rules, settings.home, again=again, preset=preset, save_as=save_preset)
    from p2p_selbu.session import start

    table = TableSettings(rules=agreed, players=bots + 1, bots=bots, bot_level=bot_level)
    show(start.play(settings, table), ui, profile, settings.home, notes)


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
    pace: options.Pace = None,
    play_forced: options.PlayForced = None,
    home: Home = None,
    lang: Lang = None,
    rules: RuleChanges,
) -> str | None:
    if players and bots >= players:
        raise WrongUsage("cli.too-many-bots", bots=bots, players=players, needed=bots + 1)
    settings, profile = _settings(home, name, ui, bot, patience, lang, pace, play_forced)
    settings = replace(settings, listen=listen, password=_password(password))
    agreed, notes = _house_rules(rules, settings.home, again=again, preset=preset, save_as=save_preset)
    from p2p_selbu.session import start

    table = TableSettings(rules=agreed, players=players, bots=bots, bot_level=bot_level)
    return show(start.host(settings, table), ui, profile, settings.home, notes)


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
    late: Annotated[bool, typer.Option("--late")] = False,
    password: options.Password = None,
    listen: options.Listen = None,
    name: options.Name = None,
    ui: options.Ui = None,
    bot: options.Bot = None,
    patience: options.Patience = None,
    pace: options.Pace = None,
    play_forced: options.PlayForced = None,
    home: Home = None,
    lang: Lang = None,
) -> str | None:
    address = _address(words) if words else None
    if watch and (bot or late):
        raise WrongUsage("cli.not-together", first="--watch", second="--bot" if bot else "--late")
    from p2p_selbu.session import start

    settings, profile = _settings(home, name, ui, bot, patience, lang, pace, play_forced)
    settings = replace(settings, listen=listen, password=_password(password))
    return show(
        start.join(settings, address, watch=watch, late=late), ui, profile, settings.home, is_late=late
    )


def _game_number(text: str) -> int:
    return whole_number("resume", text.removeprefix("#"))


def _to_forget(flag: str, text: str) -> str:
    """A game's number, or `lobbies`."""
    if text.lower() in ("lobbies", "lobbyer", "lobby"):
        return "lobbies"
    try:
        return str(_game_number(text))
    except InvalidInput:
        raise InvalidInput("forget.which", text=text) from None


def resume(
    number: Annotated[int | None, typer.Argument(metavar="[N]", parser=_game_number)] = None,
    *,
    only_list: Annotated[bool, typer.Option("--list")] = False,
    forget: Annotated[str | None, option("--forget", "N", _to_forget)] = None,
    json: options.Json = False,
    listen: options.Listen = None,
    name: options.Name = None,
    ui: options.Ui = None,
    bot: options.Bot = None,
    patience: options.Patience = None,
    pace: options.Pace = None,
    play_forced: options.PlayForced = None,
    home: Home = None,
    lang: Lang = None,
) -> str | None:
    if json and not only_list:
        raise WrongUsage("cli.json-needs-list")
    if only_list and number is not None:
        raise WrongUsage("cli.not-together", first="--list", second=number)
    if forget and (only_list or number is not None):
        raise WrongUsage("cli.not-together", first="--forget", second="--list" if only_list else number)
    from p2p_selbu.cli import unfinished
    from p2p_selbu.store.home import find_home

    if forget:
        unfinished.forget(find_home(home), name, forget, console.texts(lang, home))
        return None
    if only_list:
        unfinished.show(find_home(home), name, console.texts(lang, home), as_json=json)
        return None
    if number is None and not bot and ui != "json" and console.is_terminal():
        number = unfinished.choose(find_home(home), name, console.texts(lang, home))
    from p2p_selbu.session import start

    # Here the name only picks a seat, so it is not remembered.
    settings, profile = _settings(home, None, ui, bot, patience, lang, pace, play_forced)
    settings = replace(settings, name=name, listen=listen)
    return show(start.resume(settings, number), ui, profile, settings.home)


def _settings(
    home: Path | None,
    name: str | None,
    ui: str | None,
    bot: str | None,
    patience: float | None,
    lang: Lang,
    pace: options.Pace,
    play_forced: bool | None,
) -> tuple[SessionSettings, "Profile"]:
    """What the session needs and what the screen needs, from the options and what is remembered."""
    from p2p_selbu.cli import remembered
    from p2p_selbu.store.home import find_home

    home = find_home(home)
    profile = remembered.settle(home, ui, name=name, language=lang, pace=pace, play_forced=play_forced)
    settings = SessionSettings(
        home=home,
        name=name,
        usual_name=profile.name,
        bot=bot,
        plays_forced=profile.preferences.play_forced,
        interactive=ui != "json" and sys.stdin.isatty(),
        is_shutting_down=lambda: console.StopSignals.is_by_system,
    )
    return settings if patience is None else replace(settings, patience=patience), profile


def _password(given: str | None) -> str | None:
    return given or mend(os.environ.get("SELBU_PASSWORD", "")) or None


def _house_rules(
    changes: RuleChanges, home: Path, *, again: bool, preset: str | None, save_as: str | None
) -> tuple[HouseRules, list[Problem]]:
    """The last game's rules, a preset's or the defaults, with the named changes. Also what to tell."""
    if again and preset:
        raise WrongUsage("cli.not-together", first="--again", second="--preset")
    from p2p_selbu.store.history.games import last_rules
    from p2p_selbu.ui.options.presets import Presets

    presets, notes = Presets(home), list[Problem]()
    with checking():
        base = presets.find(preset) if preset else last_rules(home) if again else HouseRules()
        rules = change_rules(base, changes)
        if save_as:
            notes.append(Problem("preset.saved", name=save_as, path=presets.save(save_as, rules)))
    return rules, notes + (warnings(rules) if preset or "missed" in changes else [])


def show(
    session: "Session",
    ui: str | None,
    profile: "Profile",
    home: Path,
    notes: Sequence[Problem] = (),
    *,
    is_late: bool = False,
) -> str | None:
    """Runs the session on the screen that was asked for. Gives any goodbye that the menu would cover."""
    from p2p_selbu.cli import remembered
    from p2p_selbu.store.home import prepare
    from p2p_selbu.ui.options.presets import Presets

    screen, texts = ui or console.usual_screen(), Texts(profile.language or system_language())
    remember = partial(remembered.keep_preferences, home)
    if notes and screen != "tui":
        prepare(home)  # so that a home that cannot be written is still one line
        console.tell("".join(f"{PROGRAM}: {texts.problem(note)}\n" for note in notes))
    if screen == "tui":
        from p2p_selbu.cli.notes import SessionWithNotes
        from p2p_selbu.ui.tui import app

        return app.run(
            SessionWithNotes(session, notes) if notes else session,
            texts,
            profile.preferences,
            remember,
            Presets(home),
        )
    if screen == "plain":
        from p2p_selbu.ui import plain

        plain.run(session, texts, profile.preferences, remember, Presets(home), is_late=is_late)
    else:
        from p2p_selbu.ui.jsonl import screen as json_lines

        json_lines.run(session, texts)
    return None
