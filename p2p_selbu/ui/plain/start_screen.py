"""The start menu in plain form: a numbered list, and a typed number or word."""

import io
import sys
from collections.abc import Sequence
from functools import partial
from queue import SimpleQueue

from p2p_selbu.client.launcher import TableSearch
from p2p_selbu.client.notices import FoundTable
from p2p_selbu.errors import InvalidInput, Problem
from p2p_selbu.text import fold
from p2p_selbu.ui import typed
from p2p_selbu.ui.background import in_background
from p2p_selbu.ui.start_menu import Row, StartMenu
from p2p_selbu.ui.terminal.charset import mend
from p2p_selbu.ui.terminal.echo import drop_typed
from p2p_selbu.ui.terminal.progress import meter


def run(menu: StartMenu) -> None:
    """Show the menu and read lines until it has a choice. The end of the input is the choice to quit."""
    if isinstance(sys.stdin, io.TextIOWrapper) and sys.stdin.errors != "surrogateescape":
        sys.stdin.reconfigure(errors="surrogateescape")
    found: SimpleQueue[tuple[FoundTable, ...] | Problem] = SimpleQueue()
    search = TableSearch(found.put)
    in_background(partial(menu.launcher.watch_tables, search), search.show)
    try:
        while menu.choice is None:
            if menu.at == "join" and not menu.question:
                search.is_urgent.set()
                if menu.tables is None:
                    print(menu.texts("start.join.waiting"), flush=True)
                    menu.show_tables(found.get())
                    drop_typed()
            if menu.at == "history" and menu.games is None:
                menu.show_games(())
                menu.attempt(partial(_load_games, menu))
                drop_typed()
            _take_line(menu, _show(menu))
            while not found.empty():
                menu.show_tables(found.get())
    finally:
        search.is_over.set()


def _take_line(menu: StartMenu, rows: Sequence[Row]) -> None:
    if not (line := sys.stdin.readline()):
        menu.quit()
    elif menu.question:
        menu.answer(mend(line).strip())
    elif line.strip():
        menu.attempt(partial(_choose, mend(line), rows))


def _load_games(menu: StartMenu) -> None:
    with meter("start.history.progress", menu.texts) as progress:
        menu.show_games(menu.launcher.saved_games(progress))


def _show(menu: StartMenu) -> Sequence[Row]:
    """Print the menu's page or question, and return the rows as they were numbered.

    A table may turn up, and change the rows, before the answer comes.
    """
    texts, page = menu.texts, menu.page
    lines = ["", *report, ""] if (report := menu.take_report()) else [""]
    if menu.news:
        lines.append(menu.news if isinstance(menu.news, str) else texts.problem(menu.news))
    menu.show_news(None)
    if menu.question:
        lines.append(menu.question.text + ("" if menu.question.skip else f" {texts('start.plain.cancel')}"))
    else:
        lines += filter(None, [page.title, page.intro])
        for number, row in enumerate(page.rows, 1):
            lines.append(f"{number}. {row.label}" + (f": {row.value}" if row.value else ""))
        lines.append(texts("start.plain.ask", count=len(page.rows)))
    print("\n".join(lines), flush=True)
    return page.rows


def _choose(line: str, rows: Sequence[Row]) -> None:
    """Choose the row that a line names: by its number, its label, or the start of only one label."""
    word = fold(line).rstrip(".")
    numbered = [row for number, row in enumerate(rows, 1) if word == str(number)]
    named = [row for row in rows if word in (fold(row.label), row.name)]
    begun = [row for row in rows if word and not word.isdigit() and fold(row.label).startswith(word)]
    meant = numbered or named or begun
    if len(meant) != 1:
        raise InvalidInput("start.plain.unknown", text=typed.excerpt(line.strip()))
    meant[0].choose()
