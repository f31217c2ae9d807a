"""Builds the start menu's pages, for plain mode and the full screen.

A screen shows `StartMenu.page`, calls `choose` on the row that is picked, and closes at a `choice`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from typing import NamedTuple, TypeVar

from p2p_selbu.client.clubs import KnownClub
from p2p_selbu.client.launcher import Choice, HostClub, Join, Launcher, Practise, Replay, Resume
from p2p_selbu.client.notices import FoundTable
from p2p_selbu.client.preferences import PACES, Profile, check_name
from p2p_selbu.errors import InvalidInput, Problem
from p2p_selbu.game.rules import MAX_SEATS, HouseRules
from p2p_selbu.game.standings import ranking
from p2p_selbu.ui import describe
from p2p_selbu.ui.texts import Texts, system_language
from p2p_selbu.ui.texts.words import LANGUAGES

_TABLES_ON_TOP = 3
_OTHER_CLUBS = 2
_LEVELS = ("easy", "normal", "strong")
_LENGTHS = (3, 5, 10)  # the largest hand
_T = TypeVar("_T")


class Row(NamedTuple):
    """One row of the start menu. `name` tells it from the others while rows come and go."""

    name: object
    label: str
    choose: Callable[[], object]
    value: str = ""
    about: str = ""
    turn: Callable[[int], object] | None = None  # for a setting: to its next or previous value


class MenuPage(NamedTuple):
    """One page of the start menu: a title and rows to choose from. The last row is the way out."""

    title: str
    rows: Sequence[Row]
    intro: str = ""


@dataclass(frozen=True)
class TextPrompt:
    """A question that is answered by typing a line. `take` raises a `Problem` if the line will not do."""

    label: str
    text: str
    take: Callable[[str], None]
    skip: Callable[[], None] | None = None  # what an empty line does, if the answer can be left out
    needed: str | None = None  # why it cannot, for whoever tries


class StartMenu:
    """Knows which page is open and what its rows do. It lasts from one game to the next."""

    def __init__(self, launcher: Launcher) -> None:
        self.launcher = launcher
        self.at = "main"
        self.choice: Choice | None = None
        self.question: TextPrompt | None = None
        self.report: list[str] | None = None  # lines to read
        self.news: Problem | str | None = None  # a failure, or a plain message
        # The screens fill in these two, which are slow to get. None until then.
        self.tables: tuple[FoundTable, ...] | None = None
        self.games: tuple[Replay, ...] | None = None
        # By page, the name of the row pointed at, so that a table that turns up does not move the cursor.
        self.cursors: dict[str, object] = {}
        self._lost: FoundTable | None = None  # no longer found, but listed while the cursor is on it
        self._search_failure: Problem | None = None
        self._unfinished: tuple[Resume, ...] = ()
        self._clubs: tuple[KnownClub, ...] = ()
        self._to_forget: Resume | None = None
        self._practice = Practise()
        self._season: datetime | None = None  # the date from which the leagues count

    @property
    def texts(self) -> Texts:
        return Texts(self.launcher.profile.language or system_language())

    @property
    def page(self) -> MenuPage:
        if self.at == "main":
            return MenuPage(self.texts("start.title"), self._main_rows())
        if self.at == "confirm" and self._to_forget:
            return self._confirm_page(self._to_forget)
        rows = {
            "resume": self._resume_rows,
            "forget": self._forget_rows,
            "join": self._join_rows,
            "practise": self._practise_rows,
            "history": self._history_rows,
            "settings": self._settings_rows,
        }[self.at]()
        back = Row("back", self.texts("start.back"), partial(self._open_page, "main"))
        return MenuPage(self.texts(f"start.{self.at}"), [*rows, back], self._intro())

    def reopen(self) -> None:
        """Get the menu ready to be shown: clear the last choice, and look for unfinished games.

        After a replay it opens on the list of games, and after anything else on the first page.
        """
        if not isinstance(self.choice, Replay):
            self.at, self.games, self.cursors = "main", None, {}
        if self.choice == "learn":
            self.cursors["main"] = "practise"
        elif self.choice is None and self.launcher.is_first_run:
            self.cursors["main"] = "learn"
        self.choice = self.tables = self._search_failure = self._lost = None
        self._clubs = self.launcher.clubs()
        news, self._unfinished = self.news, ()
        self.attempt(self._find_unfinished)
        self.news = news or self.news

    def quit(self) -> None:
        self.choice = "quit"

    def show_tables(self, found: tuple[FoundTable, ...] | Problem) -> None:
        """Take the LAN's tables, or the reason why it cannot be searched. The cursor keeps its table."""
        tables, self._search_failure = ((), found) if isinstance(found, Problem) else (found, None)
        if pointed := self._pointed_table():
            now = next((each for each in tables if set(each.addresses) & set(pointed.addresses)), None)
            self.cursors[self.at], self._lost = (now or pointed).addresses[0], None if now else pointed
        self.tables = tables

    def show_games(self, games: tuple[Replay, ...]) -> None:
        self.games = games

    def show_news(self, news: Problem | str | None) -> None:
        self.news = news

    def take_report(self) -> list[str] | None:
        report, self.report = self.report, None
        return report

    def withdraw_question(self) -> None:
        self.question = None

    def attempt(self, action: Callable[[], object]) -> None:
        """Do the action, and show any problem as news, so that no failure closes the menu."""
        try:
            action()
        except Problem as problem:
            self.news = problem

    def answer(self, text: str) -> None:
        """Answer the open question with a typed line.

        An empty line skips or withdraws the question, and a bad one leaves it open.
        """
        question, self.question = self.question, None
        if question and not text.strip():
            self.news = question.needed
            if question.skip:
                question.skip()
        elif question:
            try:
                question.take(text)
            except InvalidInput as problem:
                self.question, self.news = question, problem

    def _find_unfinished(self) -> None:
        self._unfinished = self.launcher.unfinished()

    def _open_page(self, page: str) -> None:
        self.at = page

    def _choose(self, choice: Choice) -> None:
        """Make the choice, but ask for a name first if it leads to a game and we have none.

        The name can be left out for a game alone, but not for one with friends.
        """
        is_with_friends = choice == "host" or isinstance(choice, Join | HostClub)
        is_solo = choice == "learn" or isinstance(choice, Practise)

        def go() -> None:
            self.choice = choice

        if self.launcher.profile.name is not None or not (is_with_friends or is_solo):
            go()
        elif is_with_friends:
            self.question = replace(self._name_question(go), needed=self.texts("start.name.needed"))
        else:
            self.question = replace(self._name_question(go), text=self.texts("start.name.ask-alone"), skip=go)

    def _players(self, game: Resume) -> str:
        others = [name for name in game.players if name != game.name]
        return self.texts.listed([self.texts("describe.you"), *others])

    def _row(self, name: str, choose: Callable[[], object], value: str = "") -> Row:
        return Row(name, self.texts(f"start.{name}"), choose, value, self.texts(f"start.{name}.about"))

    def _main_rows(self) -> list[Row]:
        texts, tables = self.texts, self.tables
        rows, current = [], [game for game in self._unfinished if not game.is_old]
        if len(current) == 1:
            rows.append(self._row("resume", partial(self._choose, current[0]), self._players(current[0])))
        elif current:
            several = texts("start.resume.several", count=len(current))
            rows.append(self._row("resume", partial(self._open_page, "resume"), several))
        kept = self._row("unfinished", partial(self._open_page, "resume"), str(len(self._unfinished)))
        # A game that has started may be the very one to carry on.
        offered = (table for table in tables or () if not (table.started and current))
        rows += self._table_rows(sorted(offered, key=lambda table: table.started)[:_TABLES_ON_TOP])
        none = "start.join.failed" if self._search_failure else "start.join.none"
        found = texts("start.join.found", count=len(tables)) if tables else texts(none)
        return [
            *rows,
            self._row(
                "join",
                partial(self._open_page, "join"),
                texts("start.join.searching") if tables is None else found,
            ),
            *self._host_rows(),
            self._row("practise", partial(self._open_page, "practise"), texts("start.practise.value")),
            self._row("learn", partial(self._choose, "learn"), texts("start.learn.value")),
            self._row("history", partial(self._open_page, "history"), texts("start.history.value")),
            *([kept] if self._unfinished else []),
            self._row("settings", partial(self._open_page, "settings"), self.launcher.profile.name or ""),
            self._language_row(),
            Row("quit", texts("start.quit"), partial(self._choose, "quit")),
        ]

    def _host_rows(self) -> list[Row]:
        """Make the row that opens a table like the last one, and a row for each of the latest other clubs."""
        last = next((each.label for each in self._clubs if each.is_last), None)
        rows = [self._row("host", partial(self._choose, HostClub(last) if last else "host"), last or "")]
        for label in [each.label for each in self._clubs if not each.is_last][:_OTHER_CLUBS]:
            choice = HostClub(label)
            rows.append(self._row("host.club", partial(self._choose, choice), label)._replace(name=choice))
        return rows

    def _intro(self) -> str:
        if self.at == "join" and self._search_failure:
            return self.texts.problem(self._search_failure)
        if self.at == "join" and not self.tables:
            return self.texts("start.join.waiting" if self.tables is None else "start.join.empty")
        if self.at == "history" and not self.games:
            return self.texts("start.history.reading" if self.games is None else "start.history.empty")
        return ""

    def _resume_rows(self) -> list[Row]:
        games = [self._game_row(game, self._choose) for game in self._unfinished]
        return [*games, self._row("forget", partial(self._open_page, "forget"))]

    def _forget_rows(self) -> list[Row]:
        return [self._game_row(game, self._ask_to_forget) for game in self._unfinished]

    def _game_row(self, game: Resume, choose: Callable[[Resume], None]) -> Row:
        texts, players = self.texts, self._players(game)
        return Row(
            game,
            f"{texts.when(game.started)}  {game.name}",
            partial(choose, game),
            texts("start.resume.old", players=players) if game.is_old else players,
            texts("start.resume.as", name=game.name),
        )

    def _ask_to_forget(self, game: Resume) -> None:
        self.at, self._to_forget, self.cursors["confirm"] = "confirm", game, "keep"

    def _confirm_page(self, game: Resume) -> MenuPage:
        def forget() -> None:
            self.at, self.cursors = "main", {}
            self.launcher.forget(game)
            self.news, self._unfinished = texts("forget.done"), ()
            self._find_unfinished()

        texts = self.texts
        which = texts("start.forget.which", when=texts.when(game.started), players=self._players(game))
        rows = [
            Row("forget", texts("start.forget.yes"), forget),
            Row("keep", texts("start.forget.no"), partial(self._open_page, "resume")),
        ]
        return MenuPage(texts("start.forget"), rows, f"{which} {texts('forget.warning')}")

    def _join_rows(self) -> list[Row]:
        return [*self._table_rows(self.tables or ()), self._row("join.type", self._ask_address)]

    def _pointed_table(self) -> FoundTable | None:
        known = filter(None, [*(self.tables or ()), self._lost])
        return next((table for table in known if table.addresses[0] == self.cursors.get(self.at)), None)

    def _table_rows(self, tables: Sequence[FoundTable]) -> list[Row]:
        """Make a row for each table, and for the one under the cursor, so that Enter never joins another."""
        return list(map(self._table_row, dict.fromkeys(filter(None, [*tables, self._pointed_table()]))))

    def _table_row(self, table: FoundTable) -> Row:
        texts, address = self.texts, table.addresses[0]
        key = "start.running.table" if table.started else "start.join.table"
        return Row(
            address,
            texts(key, name=table.host),
            partial(self._choose, Join(address)),
            ", ".join(describe.found_notes(table, texts))
            if table in (self.tables or ())
            else texts("start.join.lost"),
            texts(f"{key}.about", name=table.host, address=address),
        )

    def _ask_address(self) -> None:
        def take(text: str) -> None:
            self._choose(Join(self.launcher.read_address(text)))

        self.question = TextPrompt(
            self.texts("start.join.address"), self.texts("start.join.address.ask"), take
        )

    def _practise_rows(self) -> list[Row]:
        texts, now = self.texts, self._practice

        def setting(name: str, field: str, values: Sequence[object], value: str) -> Row:
            def turn(step: int) -> None:
                self._practice = replace(now, **{field: _next(values, getattr(now, field), step)})

            return Row(name, texts(f"start.practise.{name}"), partial(turn, 1), value, turn=turn)

        rounds = len(HouseRules(max_cards=now.max_cards).hand_sizes(now.bots + 1))
        return [
            Row(
                "go",
                texts("start.practise.go"),
                partial(self._choose, now),
                "",
                texts("start.practise.about"),
            ),
            setting("bots", "bots", range(1, MAX_SEATS), str(now.bots)),
            setting("level", "level", _LEVELS, texts(f"start.level.{now.level}")),
            setting("length", "max_cards", _LENGTHS, texts("start.practise.rounds", count=rounds)),
        ]

    def _history_rows(self) -> list[Row]:
        texts = self.texts
        rows = [
            Row(
                saved.path,
                texts("start.history.replay", when=texts.when(saved.started)),
                partial(self._choose, saved),
                ", ".join(f"{saved.game.players[s]} {saved.game.totals[s]}" for _, s in ranking(saved.game)),
                texts("start.history.replay.about"),
            )
            for saved in self.games or ()
        ]
        about = texts("start.history.club.about")
        clubs = [
            Row(
                ("club", name),
                texts("start.history.club", name=name),
                partial(self._open_league, name),
                "",
                about,
            )
            for name in (each.label for each in self._clubs)
        ]
        since = format(self._season, texts("describe.date-format")) if self._season else ""
        season = (
            texts("start.history.season.since", since=since) if since else texts("start.history.season.all")
        )
        seasons = [self._row("history.season", self._ask_season, season)] if clubs else []
        league = self._row("history.league", partial(self._open_league, None))
        return [*clubs, league, *seasons, *rows] if rows else []

    def _open_league(self, club: str | None) -> None:
        self.report = self.launcher.league(club, self._season)

    def _ask_season(self) -> None:
        def take(text: str) -> None:
            self._season = self.launcher.read_date(text) if text else None

        label, ask = self.texts("start.history.season"), self.texts("start.history.season.ask")
        self.question = TextPrompt(label, ask, take, skip=partial(take, ""))

    def _settings_rows(self) -> list[Row]:
        texts, profile = self.texts, self.launcher.profile
        preferences = profile.preferences

        def turn_pace(step: int) -> None:
            pace = _next(list(PACES), preferences.pace, step)
            self._remember(replace(profile, preferences=replace(preferences, pace=pace)))

        def turn_forced(_: int) -> None:
            changed = replace(preferences, play_forced=not preferences.play_forced)
            self._remember(replace(profile, preferences=changed))

        pace = texts(f"start.pace.{preferences.pace}")
        forced = texts("start.forced.on" if preferences.play_forced else "start.forced.off")
        return [
            self._row("name", self._ask_name, profile.name or texts("start.name.none")),
            self._row("pace", partial(turn_pace, 1), pace)._replace(turn=turn_pace),
            self._row("forced", partial(turn_forced, 1), forced)._replace(turn=turn_forced),
        ]

    def _ask_name(self) -> None:
        self.question = self._name_question(lambda: None)

    def _name_question(self, then: Callable[[], None]) -> TextPrompt:
        def take(text: str) -> None:
            self._remember(replace(self.launcher.profile, name=check_name(text)))
            then()

        return TextPrompt(self.texts("start.name"), self.texts("start.name.ask"), take)

    def _language_row(self) -> Row:
        """Make the row that changes the language.

        It is explained in the next language, for whoever needs it.
        """

        def turn(step: int) -> None:
            self._remember(
                replace(self.launcher.profile, language=_next(LANGUAGES, self.texts.language, step))
            )

        row = self._row("language", partial(turn, 1), self.texts("start.language.value"))
        return row._replace(
            about=Texts(_next(LANGUAGES, self.texts.language, 1))("start.language.about"), turn=turn
        )

    def _remember(self, profile: Profile) -> None:
        self.attempt(partial(self.launcher.remember, profile))


def _next(values: Sequence[_T], value: _T, step: int) -> _T:
    return values[(values.index(value) + step) % len(values)]
