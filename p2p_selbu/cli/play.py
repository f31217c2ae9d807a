"""The commands that seat you: play, host, join and resume. They load the session only when they run."""

import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from p2p_selbu.cli import console
from p2p_selbu.cli.options import (
    JsonOption,
    ListenOption,
    PasswordOption,
    PhonesOption,
    SeatOptions,
    TableOptions,
    TakeOverOption,
)
from p2p_selbu.cli.usage import PROGRAM, WrongUsage, checking
from p2p_selbu.client.preferences import Profile
from p2p_selbu.client.settings import SessionSettings, TableSettings
from p2p_selbu.errors import InvalidInput, Problem
from p2p_selbu.game.rules import MAX_SEATS, MIN_SEATS, HouseRules
from p2p_selbu.ui.options.house_rules import Option, change_rules, warnings
from p2p_selbu.ui.options.values import between, club_name, tidy, whole_number
from p2p_selbu.ui.terminal.charset import mend
from p2p_selbu.ui.texts import Texts, system_language
from p2p_selbu.ui.texts.words import words

if TYPE_CHECKING:
    from p2p_selbu.client.interface import Session
    from p2p_selbu.ui.web.laptop import PhonesAtStart


def play(
    *,
    bots: Annotated[int, Option("--bots", "N", between(MIN_SEATS - 1, MAX_SEATS - 1))] = 3,
    table: TableOptions,
    seat: SeatOptions,
) -> None:
    settings, profile = _settings(seat)
    rules, notes = _house_rules(table, settings.home)
    from p2p_selbu.session import start

    opened = TableSettings(rules=rules, players=bots + 1, bots=bots, bot_level=table.bot_level)
    show(start.play(settings, opened), seat.ui, profile, notes)


def _club_name(flag: str, text: str) -> str:
    return club_name(flag, mend(text)) or ""  # for `none`, which differs from leaving it out


def host(
    *,
    players: Annotated[int | None, Option("--players", "N", between(MIN_SEATS, MAX_SEATS))] = None,
    bots: Annotated[int, Option("--bots", "N", between(0, MAX_SEATS - 1))] = 0,
    club: Annotated[str | None, Option("--club", "NAME", _club_name)] = None,
    new_evening: Annotated[bool, Option("--new-evening")] = False,
    table: TableOptions,
    phones: PhonesOption = False,
    password: PasswordOption = None,
    listen: ListenOption = None,
    seat: SeatOptions,
) -> str | None:
    if players and bots >= players:
        raise WrongUsage("cli.too-many-bots", bots=bots, players=players, needed=bots + 1)
    settings, profile = _settings(seat)
    settings = replace(settings, listen=listen, password=_password(password))
    from p2p_selbu.cli.club import choose_club

    chosen, usual, club_notes = choose_club(club, settings.home, seat.texts(), again=table.again)
    rules, notes = _house_rules(table, settings.home, usual)
    from p2p_selbu.session import start

    opened = TableSettings(
        rules=rules,
        players=players,
        bots=bots,
        bot_level=table.bot_level,
        club=chosen,
        new_evening=new_evening,
    )
    return show(
        start.host(settings, opened), seat.ui, profile, club_notes + notes, phones="on" if phones else "off"
    )


@checking()
def read_address(words: list[str]) -> str:
    """Joins and checks the words of an address, which may have come with its port or in a sentence."""
    from p2p_selbu.net.addresses import parse_address

    parse_address(text := mend(" ".join(words)))
    return text


def join(
    words: Annotated[list[str] | None, typer.Argument()] = None,
    *,
    watch: Annotated[bool, Option("--watch")] = False,
    late: Annotated[bool, Option("--late")] = False,
    take_over: TakeOverOption = None,
    phones: PhonesOption = False,
    password: PasswordOption = None,
    listen: ListenOption = None,
    seat: SeatOptions,
) -> str | None:
    address = read_address(words) if words else None
    if watch and (seat.bot or late):
        raise WrongUsage("cli.not-together", first="--watch", second="--bot" if seat.bot else "--late")
    if watch and take_over:
        raise WrongUsage("cli.not-together", first="--watch", second="--take-over")
    from p2p_selbu.session import start

    settings, profile = _settings(seat)
    settings = replace(settings, listen=listen, password=_password(password))
    if take_over:  # a borrowed laptop's own name would put the seat on its owner's bill
        settings, late = replace(settings, name=settings.name or take_over), True
    session = start.join(settings, address, watch=watch, late=late, take_over=take_over)
    notes = _left_out(address) if address else []
    return show(session, seat.ui, profile, notes, is_late=late, phones="on" if phones else "off")


def _left_out(typed: str) -> list[Problem]:
    """Makes a note of any words that were typed with the address, and are not used."""
    from p2p_selbu.net.addresses import find_address

    address, rest = find_address(typed)
    return [Problem("address.left-out", address=str(address), text=rest)] if rest else []


def _game_number(text: str) -> int:
    return whole_number("resume", text.removeprefix("#"))


def _to_forget(flag: str, text: str) -> str:
    """Reads a game's number, or `lobbies`."""
    if tidy(text) in words("value.lobbies"):
        return "lobbies"
    try:
        return str(_game_number(text))
    except InvalidInput:
        raise InvalidInput("forget.which", text=text) from None


def resume(
    number: Annotated[int | None, typer.Argument(parser=_game_number)] = None,
    *,
    only_list: Annotated[bool, Option("--list")] = False,
    forget: Annotated[str | None, Option("--forget", "N", _to_forget)] = None,
    json: JsonOption = False,
    listen: ListenOption = None,
    seat: SeatOptions,
) -> str | None:
    if json and not only_list:
        raise WrongUsage("cli.json-needs-list")
    if only_list and number is not None:
        raise WrongUsage("cli.not-together", first="--list", second=number)
    if forget and (only_list or number is not None):
        raise WrongUsage("cli.not-together", first="--forget", second="--list" if only_list else number)
    from p2p_selbu.cli import unfinished

    if forget == "lobbies":
        unfinished.forget_lobbies(seat.folder(), seat.name, seat.texts())
    elif forget:
        unfinished.forget_game(seat.folder(), seat.name, int(forget), seat.texts())
    elif only_list:
        unfinished.show(seat.folder(), seat.name, seat.texts(), as_json=json)
    if forget or only_list:
        return None
    if number is None and not seat.bot and seat.ui != "json" and console.is_terminal():
        number = unfinished.choose(seat.folder(), seat.name, seat.texts())
    from p2p_selbu.session import start

    # Here the name only picks a seat, so it is not remembered.
    settings, profile = _settings(replace(seat, name=None))
    settings = replace(settings, name=seat.name, listen=listen)
    return show(start.resume(settings, number), seat.ui, profile, phones="as-before")


def _settings(seat: SeatOptions) -> tuple[SessionSettings, Profile]:
    """Makes the session's settings and the screen's profile, from the options and what is remembered."""
    from p2p_selbu.cli import remembered

    home = seat.folder()
    profile = remembered.settle(
        home, seat.ui, name=seat.name, language=seat.lang, pace=seat.pace, play_forced=seat.play_forced
    )
    settings = SessionSettings(
        home=home,
        name=seat.name,
        usual_name=profile.name,
        bot=seat.bot,
        plays_forced=profile.preferences.play_forced,
        interactive=seat.ui != "json" and sys.stdin.isatty(),
        is_shutting_down=lambda: console.StopSignals.is_by_system,
    )
    return settings if seat.patience is None else replace(settings, patience=seat.patience), profile


def _password(given: str | None) -> str | None:
    return given or mend(os.environ.get("SELBU_PASSWORD", "")) or None


def _house_rules(
    table: TableOptions, home: Path, usual: HouseRules | None = None
) -> tuple[HouseRules, list[Problem]]:
    """Gives the last game's rules, a preset's or the `usual`, with the named changes, and notes to show."""
    preset, save_as = table.preset, table.save_preset
    if table.again and preset:
        raise WrongUsage("cli.not-together", first="--again", second="--preset")
    from p2p_selbu.store.history.games import LAST_GAME, last_rules
    from p2p_selbu.ui.options.presets import Presets

    presets, notes = Presets(home), LAST_GAME.problems(home) if table.again else []
    with checking():
        base = presets.find(preset) if preset else last_rules(home) if table.again else usual or HouseRules()
        rules = change_rules(base, table.rules)
        if save_as:
            notes.append(Problem("preset.saved", name=save_as, path=presets.save(save_as, rules)))
    return rules, notes + (warnings(rules) if preset or "missed" in table.rules else [])


def show(
    session: "Session",
    ui: str | None,
    profile: Profile,
    notes: Sequence[Problem] = (),
    is_late: bool = False,
    phones: "PhonesAtStart | None" = None,
) -> str | None:
    """Runs the session on the screen that was asked for. Gives any goodbye that the menu would cover.

    With `phones` None, the table is not one that phones can come to.
    """
    from p2p_selbu.cli import remembered
    from p2p_selbu.client.visit import Visit
    from p2p_selbu.store.home import prepare
    from p2p_selbu.ui.options.presets import Presets

    home = session.settings.home
    screen, texts = ui or console.usual_screen(), Texts(profile.language or system_language())
    laptop = None
    if phones:
        from p2p_selbu.session.start import for_phone
        from p2p_selbu.store import clubs, tonight
        from p2p_selbu.ui.web.laptop import Laptop

        notes = [*clubs.FILE.problems(home), *tonight.FILE.problems(home), *notes]
        laptop = Laptop(for_phone, texts, phones)
    remember = partial(remembered.keep_preferences, home, name=session.settings.name)
    visit = Visit(session, profile.preferences, remember, laptop)
    if screen == "tui":
        from p2p_selbu.ui.tui import app

        return app.run(visit, texts, Presets(home), notes)
    if notes:
        prepare(home)  # so that a home that cannot be written is still one line
        console.tell("".join(f"{PROGRAM}: {texts.problem(note)}\n" for note in notes))
    if screen == "plain":
        from p2p_selbu.ui.plain import screen as plain

        plain.run(visit, texts, Presets(home), is_late=is_late)
    else:
        from p2p_selbu.ui.jsonl import screen as json_lines

        json_lines.run(visit, texts)
    return None
