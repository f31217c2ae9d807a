"""The commands that seat you: host, join, play and resume."""

import os
import sys
from dataclasses import replace
from pathlib import Path

from p2p_selbu.cli import console
from p2p_selbu.cli.app import Given
from p2p_selbu.client.interface import Session
from p2p_selbu.client.settings import SessionSettings, TableSettings
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.session import start
from p2p_selbu.store.home import find_home
from p2p_selbu.ui.rule_options import change_rules
from p2p_selbu.ui.terminal.charset import mend
from p2p_selbu.ui.texts import Texts

BOTS_IN_PLAY = 3


def sit(given: Given, texts: Texts) -> None:
    screen = given.ui or console.usual_screen()
    if screen == "tui":
        from p2p_selbu.ui.tui.app import run
    elif screen == "plain":
        from p2p_selbu.ui.plain import run
    else:
        from p2p_selbu.ui.jsonl.screen import run
    run(_sitting(given, _options(given, interactive=screen != "json" and sys.stdin.isatty())), texts)


def _sitting(given: Given, options: SessionSettings) -> Session:
    match given.command:
        case "host":
            return start.host(options, _table_settings(given, options.home))
        case "play":
            return start.play(options, _table_settings(given, options.home))
        case "join":
            return start.join(options, mend(given.words[0]) if given.words else None, watch=given.watch)
    return start.resume(options)


def _options(given: Given, *, interactive: bool) -> SessionSettings:
    password = given.password
    if password is None and given.command in ("host", "join"):
        password = mend(os.environ.get("SELBU_PASSWORD", "")) or None
    options = SessionSettings(
        home=find_home(given.home),
        name=given.name,
        listen=given.listen,
        bot=given.bot,
        password=password,
        interactive=interactive,
    )
    return options if given.patience is None else replace(options, patience=given.patience)


def _table_settings(given: Given, home: Path) -> TableSettings:
    rules = HouseRules()
    if given.again:
        from p2p_selbu.store.history.games import last_rules

        rules = last_rules(home)
    table_settings = TableSettings(
        rules=change_rules(rules, given.rules), players=given.players, bots=given.bots or 0
    )
    if given.command == "play":
        bots = given.bots or BOTS_IN_PLAY
        table_settings = replace(table_settings, bots=bots, players=bots + 1)
    return replace(table_settings, bot_level=given.bot_level or table_settings.bot_level)
