"""A `Launcher` with no data folder and no network behind it."""

import threading
from pathlib import Path

from p2p_selbu.cli.settle import read_date
from p2p_selbu.client.launcher import Replay, Resume
from p2p_selbu.client.notices import FoundTable
from p2p_selbu.client.preferences import Profile
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.game.state import Game
from p2p_selbu.net.addresses import parse_address
from p2p_selbu.ui.start_menu import StartMenu
from tests.bots.tables import play_game

KARIS = FoundTable("Kari", ("127.0.0.1:7580",), 2, started=False, password=False)
UNDER_WAY = FoundTable("[b]Per", ("127.0.0.1:7581",), 4, started=True, password=True)
PAUSED = Resume(2, 1_700_000_000, "Ola", ("Kari", "Ola"))
_EVENTS = play_game(2, HouseRules(max_cards=1), lambda view: view.ask.legal[0])
SAVED = Replay(Path("one.selbu"), 1_700_000_000, Game.begin(_EVENTS[0]).after(*_EVENTS))


class FakeLauncher:
    def __init__(self, *, name="Ola", language="en", tables=(), paused=(), games=(), clubs=(), first=False):
        self.profile, self.is_first_run = Profile(name, language), first
        self._tables, self._paused, self._games = tables, paused, games
        self._clubs = clubs
        self.search_may_end = threading.Event()

    def remember(self, profile):
        self.profile = profile

    def unfinished(self):
        return self._paused

    def clubs(self):
        return self._clubs

    def read_address(self, text):
        parse_address(text)
        return text

    def watch_tables(self, search):
        self.search = search
        self.search_may_end.wait(20)
        if isinstance(self._tables, Exception):
            raise self._tables
        search.show(self._tables)

    def saved_games(self, progress):
        progress(1, 1)
        return self._games

    def read_date(self, text):
        return read_date("Season", text)

    def league(self, club, since):
        return ["THE LEAGUE", *([f"of {club} since {since}"] if club else [])]


def start_menu(**facts):
    menu = StartMenu(FakeLauncher(**facts))
    menu.reopen()
    return menu
