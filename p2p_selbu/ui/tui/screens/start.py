"""The start menu on the full screen. Tables are searched for, and saved games checked, in the background."""

from collections.abc import Sequence
from functools import partial

from p2p_selbu.client.launcher import Replay, TableSearch
from p2p_selbu.errors import Problem
from p2p_selbu.ui.background import Abandoned, in_background
from p2p_selbu.ui.start_menu import MenuPage, Row, StartMenu, TextPrompt
from p2p_selbu.ui.terminal.width import fit, pad, width, wrap
from p2p_selbu.ui.tui import app
from p2p_selbu.ui.tui.draw import bars, inks
from p2p_selbu.ui.tui.draw.canvas import Action, Box, Canvas, Line, paragraph
from p2p_selbu.ui.tui.draw.lobby import BANNER_ROWS, banner
from p2p_selbu.ui.tui.input.controls import Field, Key, Press, Timer, Window
from p2p_selbu.ui.tui.overlays.panels import Page
from p2p_selbu.ui.tui.overlays.stack import Overlays

_FIRST_SEARCH_SECONDS = 0.15  # loading the network code must not hold up the first frame
_WIDEST = 78
_ABOUT_ROWS = 2


def run(menu: StartMenu) -> None:
    """Show the start menu on the full screen, until it has a choice."""
    app.show(StartScreen(menu))


class StartScreen:
    """Paints the menu's page, and turns keys and clicks into its rows' actions."""

    title = bars.NAME
    frame_seconds = 0.0

    def __init__(self, menu: StartMenu) -> None:
        self._menu = menu
        self._overlays = Overlays(menu.texts, "live")
        self._asked: TextPrompt | None = None
        self._progress = ""
        self._is_loading = False
        self._search = TableSearch(lambda found: self._post(partial(menu.show_tables, found)))
        self._closed = self._search.is_over
        self._window: Window
        self._timer: Timer | None = None

    @property
    def field(self) -> Field | None:
        return self._overlays.field

    def open(self, window: Window) -> None:
        self._window = window
        watch = partial(self._menu.launcher.watch_tables, self._search)
        self._timer = window.later(_FIRST_SEARCH_SECONDS, partial(in_background, watch, self._search.show))

    def close(self) -> None:
        self._closed.set()
        if self._timer:
            self._timer.cancel()

    def touched(self, press: Press) -> bool:
        self._menu.show_news(None)
        return False

    def offered(self) -> Sequence[Key]:
        return self._overlays.keys(self._own_keys())

    def paint(self, canvas: Canvas) -> None:
        if self._overlays.is_too_small(canvas):
            return
        page, w, h = self._menu.page, min(canvas.box.w, _WIDEST), min(canvas.box.h - 1, 26)
        box = canvas.box._replace(h=canvas.box.h - 1).centred(w, h)
        banner(canvas, box, self._menu.texts)
        room = Box(box.x, box.y + BANNER_ROWS + (h > 23), w, h - BANNER_ROWS - (h > 23))
        if self._asked:
            self._paint_question(canvas, room, self._asked)
        else:
            self._paint_page(canvas, room, page)
        self._overlays.paint(canvas, self._own_keys())

    def _own_keys(self) -> list[Key]:
        texts, rows = self._menu.texts, self._menu.page.rows
        place = self._place(rows)
        row = rows[place]
        down, up = (partial(self._point, rows[(place + step) % len(rows)]) for step in (1, -1))
        keys = [Key(("down", "tab", "wheel_down"), down, texts("start.key.choose"), "↑↓")]
        keys.append(Key(("up", "wheel_up"), up))
        if row.turn:
            keys.append(Key(("right",), self._doing(partial(row.turn, 1)), texts("start.key.change"), "←→"))
            keys.append(Key(("left",), self._doing(partial(row.turn, -1))))
        keys.append(Key(("enter",), self._doing(row.choose), "ok", "Enter"))
        keys = [key._replace(target=(row.name, row.label)) for key in keys]
        if self._menu.at == "main":
            return [*keys, Key(("q",), self._doing(rows[-1].choose), texts("start.key.quit"))]
        return [*keys, Key(("escape", "q"), self._doing(rows[-1].choose), texts("start.key.back"), "Esc")]

    def _place(self, rows: Sequence[Row]) -> int:
        names = [row.name for row in rows]
        pointed = self._menu.cursors.get(self._menu.at)
        if pointed not in names and len(names) > 1:  # a page with only the way out is still being filled
            pointed = self._menu.cursors[self._menu.at] = names[0]
        return names.index(pointed) if pointed in names else 0

    def _point(self, row: Row) -> None:
        self._menu.cursors[self._menu.at] = row.name

    def _click(self, row: Row) -> None:
        self._point(row)
        self._doing(row.choose)()

    def _doing(self, action: Action) -> Action:
        def act() -> None:
            page = self._menu.at
            self._menu.attempt(action)
            if self._menu.at == "join" != page:
                self._search.is_urgent.set()
            self._follow_menu()

        return act

    def _follow_menu(self) -> None:
        menu, overlays = self._menu, self._overlays
        overlays.set_texts(texts := menu.texts)
        if menu.choice:
            self._window.finish()
        if menu.question is not self._asked:
            self._asked = menu.question
            overlays.stop_typing()
            if menu.question:
                withdraw = self._doing(menu.withdraw_question)
                overlays.start_typing(Field(menu.question.label, self._answer, lambda _: withdraw()))
        if (report := menu.take_report()) is not None:
            overlays.show(Page(texts("start.history.league"), partial(_report_lines, report)))
        if menu.at == "history" and menu.games is None and not self._is_loading:
            self._is_loading = True
            in_background(self._load_games, lambda problem: self._post(partial(self._loaded, (), problem)))

    def _answer(self, text: str) -> None:
        self._doing(partial(self._menu.answer, text))()

    def _paint_page(self, canvas: Canvas, room: Box, page: MenuPage) -> None:
        intro = self._progress if self._menu.at == "history" and self._progress else page.intro
        above = [*self._news(room.w - 4), *([(line, inks.TEXT)] for line in wrap(intro, room.w - 4) if line)]
        above += [()] * bool(above)
        count = max(1, min(len(page.rows), room.h - len(above) - _ABOUT_ROWS - 3))
        box = room._replace(h=min(room.h, len(above) + count + _ABOUT_ROWS + 3))
        inner = canvas.panel(box, page.title, inks.GOLD)
        canvas.lines(inner, above)
        cursor = self._place(page.rows)
        first = min(max(0, cursor - count // 2), len(page.rows) - count)
        labels = min(inner.w // 2, max(width(row.label) for row in page.rows)) + 2
        for place, row in enumerate(page.rows[first : first + count], first):
            line, here = inner.row(len(above) + place - first), place == cursor
            is_cut = (place == first > 0) or (place == first + count - 1 < len(page.rows) - 1)
            mark = "▸ " if here else ("↑ " if place == first else "↓ ") if is_cut else "  "
            value = f"‹ {row.value} ›" if row.turn and here else f"  {row.value}"
            canvas.fill(line, inks.CHOSEN if here else inks.TEXT)
            canvas.left(
                line,
                (mark + pad(fit(row.label, labels - 2), labels), inks.CHOSEN if here else inks.STRONG),
                (value, inks.CHOSEN if here else inks.QUIET),
            )
            canvas.spot(line, partial(self._click, row), partial(self._point, row), row.name)
        below = Box(inner.x, inner.bottom - _ABOUT_ROWS, inner.w, _ABOUT_ROWS)
        canvas.lines(below, paragraph(page.rows[cursor].about, inner.w))

    def _paint_question(self, canvas: Canvas, room: Box, question: TextPrompt) -> None:
        lines = paragraph(question.text, room.w - 4, inks.STRONG)
        news = self._news(room.w - 4)
        inner = canvas.panel(room._replace(h=len(lines) + len(news) + 5), question.label, inks.GOLD)
        canvas.lines(inner, [*lines, (), (), (), *news])
        field = canvas.place_field(Box(inner.x + 2, inner.y + len(lines) + 1, inner.w - 4))
        canvas.frame(field.inset(-2, -1), inks.GOLD)

    def _news(self, room: int) -> list[Line]:
        news = self._menu.news
        if news is None:
            return []
        text, ink = (news, inks.GOOD) if isinstance(news, str) else (self._menu.texts.problem(news), inks.BAD)
        return paragraph(text, room, ink)

    def _post(self, action: Action) -> None:
        if not self._closed.is_set():
            self._window.post(action)

    def _load_games(self) -> None:
        def progress(done: int, of: int) -> None:
            if self._closed.is_set():
                raise Abandoned
            text = self._menu.texts("start.history.progress", done=done, of=of)
            self._post(partial(setattr, self, "_progress", text))

        self._post(partial(self._loaded, self._menu.launcher.saved_games(progress)))

    def _loaded(self, games: tuple[Replay, ...], problem: Problem | None = None) -> None:
        self._progress = ""
        self._menu.show_games(games)
        if problem:
            self._menu.show_news(problem)


def _report_lines(report: Sequence[str], room: int) -> list[Line]:
    return [line for each in report for line in paragraph(each, room)]
