"""Gives the start menu what it shows, and runs the command that was chosen in it."""

import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from p2p_selbu.cli import play, remembered, reports, settle
from p2p_selbu.cli.options import CommonOptions, SeatOptions, TableOptions
from p2p_selbu.client.clubs import KnownClub
from p2p_selbu.client.launcher import Choice, HostClub, Join, Practise, Replay, Resume, TableSearch
from p2p_selbu.client.preferences import Profile
from p2p_selbu.client.settings import SessionSettings
from p2p_selbu.errors import Problem
from p2p_selbu.game.presets import as_chosen
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.store import clubs
from p2p_selbu.store.home import records_folder
from p2p_selbu.ui.options.house_rules import as_changes
from p2p_selbu.ui.texts import Language, Texts


def learn(home: Path, ui: str | None, profile: Profile) -> bool:
    """Runs the tutorial, and says whether the person came to its end."""
    from p2p_selbu.session.tutorial.teacher import Tutorial

    tutorial = Tutorial(SessionSettings(home=home, name=profile.name, interactive=sys.stdin.isatty()))
    play.show(tutorial, ui, profile)
    return tutorial.is_finished


class CommandLauncher:
    """The start menu's `Launcher`. It loads the network and the cryptography only when they are needed."""

    def __init__(self, home: Path, ui: str | None, lang: Language | None) -> None:
        self.home, self._ui = home, ui
        self.is_first_run = not (records_folder(home).exists() or (home / remembered.FILE).exists())
        self.profile = remembered.settle(home, ui, language=lang)

    def remember(self, profile: Profile) -> None:
        before, self.profile = self.profile, profile
        remembered.save(self.home, profile, before)
        if profile.name and profile.name != before.name:
            from p2p_selbu.store import players

            players.rename(self.home, before.name or players.login_name() or "?", profile.name)

    def unfinished(self) -> tuple[Resume, ...]:
        if not any(self.home.glob("journals*")):
            return ()
        from p2p_selbu.store.journal import lookup

        games, damage = lookup.unfinished(self.home, None)
        if damage and not games:
            raise damage[0]
        # Several people may share a home, and then only a name says whose seat is meant.
        seats = []
        for name in sorted({name for game in games for name in game.yours}):
            own = [game for game in lookup.unfinished(self.home, name)[0] if name in game.yours]
            seats += [(game not in lookup.current(own), game, name) for game in own if not game.in_use]
        seats.sort(key=lambda seat: (seat[0], seat[1].is_practice, -seat[1].started))
        return tuple(
            Resume(game.number, game.started, name, game.players, game.table, is_old)
            for is_old, game, name in seats
        )

    def forget(self, game: Resume) -> None:
        from p2p_selbu.session import journal_lease

        journal_lease.forget_game(self.home, game.table, game.name)

    def clubs(self) -> tuple[KnownClub, ...]:
        return clubs.known(self.home)

    def read_address(self, text: str) -> str:
        return play.read_address([text])

    def watch_tables(self, search: TableSearch) -> None:
        from p2p_selbu.net.discovery import lan

        lan.watch_tables(search)

    def saved_games(self, progress: Callable[[int, int], None]) -> tuple[Replay, ...]:
        from p2p_selbu.store.history import games

        found = games.load(self.home, progress)
        return tuple(
            Replay(found.paths[past.hash], past.started, past.game) for past in reversed(found.games)
        )

    def read_date(self, text: str) -> datetime:
        return settle.read_date(self._texts("start.history.season"), text)

    def league(self, club: str | None, since: datetime | None) -> list[str]:
        from p2p_selbu.ui.reports import league

        return league.lines(self.home, self._texts, club, since)

    @property
    def _texts(self) -> Texts:
        return CommonOptions(home=self.home, lang=self.profile.language).texts()

    def launch(self, choice: Choice) -> str | None:
        """Runs the command that was chosen. Gives a line for the menu to show afterwards."""
        try:
            return self._run(choice)
        finally:
            # The pace and the forced card can also be changed at the table.
            self.profile = replace(
                self.profile, preferences=remembered.settle(self.home, self._ui).preferences
            )

    def _last_rules(self) -> HouseRules:
        """Gives the rules of the last table, or after an upgrade those of the newest game among people."""
        if rules := clubs.last_rules(self.home):
            return rules
        from p2p_selbu.store.history import games

        with suppress(Problem):
            for past in reversed(games.load(self.home).games):
                if not past.game.is_solo:
                    return as_chosen(past.game.rules, past.game.starters)
        return HouseRules()

    def _run(self, choice: Choice) -> str | None:
        seat = SeatOptions(ui=self._ui, home=self.home, lang=self.profile.language)
        match choice:
            case Resume():
                return play.resume(choice.number, seat=replace(seat, name=choice.name))
            case Join():
                return play.join([choice.address], seat=seat)
            case Practise():
                table = TableOptions(bot_level=choice.level, rules={"max_cards": choice.max_cards})
                play.play(bots=choice.bots, table=table, seat=seat)
            case "host":
                return play.host(table=TableOptions(rules=as_changes(self._last_rules())), seat=seat)
            case HostClub():
                return play.host(club=choice.label, table=TableOptions(rules={}), seat=seat)
            case Replay():
                reports.replay(str(choice.path), ui=seat.ui, common=seat)
            case "learn":
                if learn(self.home, seat.ui, self.profile):
                    self.remember(remembered.settle(self.home, seat.ui))  # so the next run is not the first
                    return seat.texts()("learn.done")
        return None
