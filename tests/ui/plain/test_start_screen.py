import io
import os
import select
import sys

import pytest

from p2p_selbu.client.launcher import Join, Practise
from p2p_selbu.client.preferences import Preferences
from p2p_selbu.errors import Unreachable
from p2p_selbu.ui.plain import start_screen
from tests.ui.launcher import KARIS, PAUSED, SAVED, UNDER_WAY, start_menu
from tests.ui.scripted import needs_pty


@pytest.fixture
def typing(monkeypatch):
    def typing(lines, **facts):
        menu = start_menu(**facts)
        menu.launcher.search_may_end.set()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(lines), encoding="utf-8"))
        start_screen.run(menu)
        return menu

    return typing


@pytest.mark.parametrize(
    ("lines", "choice"),
    [
        (b"1\n", PAUSED),
        (b" 3. \r\n", "host"),
        (b"LEARN\n", "learn"),
        (b"q\n", "quit"),
        (b"", "quit"),
        (b"prac\nstart\n", Practise()),
        (b"2\n1\n", Join("127.0.0.1:7580")),
        (b"2\njoin or\n", Join("127.0.0.1:7581")),
        (b"2\ntype\n127.0.0.1:99999\n127.0.0.1:9\n", Join("127.0.0.1:9")),
        (b"history\n2\n", SAVED),
    ],
)
def test_a_row_is_chosen_by_its_number_or_its_word(typing, lines, choice):
    assert typing(lines, tables=(KARIS, UNDER_WAY), paused=(PAUSED,), games=(SAVED,)).choice == choice


def test_a_game_under_way_is_on_top_for_one_who_has_none_to_carry_on(typing):
    assert typing(b"join\nback\n1\n", tables=(UNDER_WAY,)).choice == Join("127.0.0.1:7581")


@pytest.mark.parametrize("line", ["0", "99", "h", "ja"])
def test_a_line_that_fits_no_one_row_chooses_nothing(typing, capsys, line):
    assert typing(f"{line}\n".encode()).choice == "quit"
    assert f"'{line}' is not on the list." in capsys.readouterr().out


def test_the_settings_are_remembered_and_a_name_from_an_old_console_is_read(typing):
    profile = typing(b"settings\nname\nK\xe5re\npace\nforced\n").launcher.profile
    assert (profile.name, profile.preferences) == ("Kåre", Preferences("fast", play_forced=True))


@pytest.mark.parametrize(("name", "kept"), [("", None), ("Åse", "Åse")])
def test_the_tutorial_asks_for_a_name_and_goes_on_without_one(name, kept):
    menu = start_menu(name=None)
    next(row for row in menu.page.rows if row.name == "learn").choose()
    assert menu.choice is None
    menu.answer(name)
    assert (menu.choice, menu.launcher.profile.name) == ("learn", kept)


def test_a_host_who_gives_no_name_is_told_why_nothing_happens():
    menu = start_menu(name=None)
    next(row for row in menu.page.rows if row.name == "host").choose()
    menu.answer(" ")
    assert menu.choice is None
    assert "you need a name" in menu.news


def test_the_menu_calls_the_player_you():
    assert start_menu(paused=(PAUSED,)).page.rows[0].value == "you and Kari"


def test_a_search_that_is_refused_says_why_and_leaves_the_menu_open(typing, capsys):
    assert typing(b"join\nback\nlearn\n", tables=Unreachable("discovery.local-network")).choice == "learn"
    assert "Local Network" in capsys.readouterr().out


@needs_pty
def test_a_number_that_is_typed_before_the_tables_are_listed_joins_none_of_them(monkeypatch):
    keyboard, terminal = os.openpty()
    answers = {"Host a table": b"join\n", "Looking": b"1\n", "Join Kari": b"\x04"}
    menu = start_menu(tables=(KARIS,))

    def show(text, flush):
        os.write(keyboard, next(keys for seen, keys in answers.items() if seen in text))
        if "Looking" in text:
            select.select([terminal], [], [], 20)
            menu.launcher.search_may_end.set()

    with open(keyboard, "rb"), open(terminal, encoding="utf-8") as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        monkeypatch.setattr(start_screen, "print", show, raising=False)
        start_screen.run(menu)
    assert menu.choice == "quit"
