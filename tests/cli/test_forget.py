"""Forgetting an unfinished game, on the command line and in the start menu."""

import io
import json
import os
import shutil

import pytest

from p2p_selbu.cli import console
from p2p_selbu.cli.launcher import CommandLauncher
from p2p_selbu.store.journal import lookup
from p2p_selbu.store.journal.file import JournalFile
from p2p_selbu.store.journal.format import Roster
from p2p_selbu.ui.plain import start_screen
from p2p_selbu.ui.start_menu import StartMenu
from p2p_selbu.ui.tui.screens.start import StartScreen
from tests.cli import program
from tests.store.journal.test_file import guest
from tests.ui.tui.driver import piloted, showing


@pytest.fixture(scope="module")
def two_games(tmp_path_factory):
    """Kari's practice, and a game from long ago in which a bot holds her seat."""
    home = tmp_path_factory.mktemp("home")
    for _ in range(2):
        assert program.run(home, "play", "--bots=1", "--max-cards=1", "--name=Kari").returncode == 1
    file = JournalFile(max(home.glob("journals*/*.journal")))
    file.journal.note(Roster(("Kari", "Ola"), "Kari", False))
    file.journal.sync()
    file.close()
    os.utime(file.path, (10**9, 10**9))
    return home


@pytest.fixture
def home(two_games, tmp_path):
    return shutil.copytree(two_games, tmp_path, dirs_exist_ok=True)


@pytest.fixture
def menu(home, monkeypatch):
    monkeypatch.setattr(CommandLauncher, "watch_tables", lambda _, search: search.show(()))
    menu = StartMenu(CommandLauncher(home, None, "en"))
    menu.reopen()
    return menu


def kept(home):
    return ["old" if game.is_old else "practice" for game in lookup.unfinished(home, None)[0]]


def test_an_old_game_is_listed_apart_and_forgotten_by_its_number(selbu, home):
    assert [game["old"] for game in json.loads(selbu("resume --list --json")[1])["games"]] == [False, True]
    assert [line[:3] for line in selbu("resume --list")[1].splitlines()[:3]] == ["1  ", "Old", "2  "]
    status, out, _ = selbu("resume --forget 2 --lang nb")
    assert (status, "Ola" in out, out.endswith("Spillet er glemt.\n")) == (0, True, True)
    assert kept(home) == ["practice"]


@pytest.mark.parametrize(("typed", "left"), [("ja\n", 1), ("no\n", 2), ("\n", 2), ("", 2)])
def test_a_person_on_a_terminal_must_say_yes(selbu, home, monkeypatch, typed, left):
    monkeypatch.setattr(console, "is_terminal", lambda: True)
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    assert (selbu("resume --forget 2")[0], len(kept(home))) == (left - 1, left)


@pytest.mark.parametrize(
    "words", ["--forget 3", "--forget 0", "--forget all", "--forget", "1 --forget 2", "--list --forget 1"]
)
def test_a_slip_forgets_nothing(selbu, home, words):
    status, _, complaint = selbu(f"resume {words}")
    assert status and complaint.count("\n") == 1 and len(kept(home)) == 2


def test_a_game_that_is_open_in_another_window_is_not_forgotten(selbu, home):
    file = lookup.numbered(home, None, 1)
    assert selbu("resume --forget 1")[0] == 1
    file.close()
    assert len(kept(home)) == 2


def test_places_in_lobbies_are_listed_and_forgotten_apart_from_the_games(selbu, home):
    guest(home, "Kari").close()
    assert "Your place in a lobby is kept" in selbu("resume --list")[1]
    assert selbu("resume --forget lobbies")[0] == 0
    assert "lobby" not in selbu("resume --list")[1] and len(kept(home)) == 2


def test_an_old_game_makes_no_question_of_a_bare_resume(seated, home, monkeypatch):
    monkeypatch.setattr(console, "is_terminal", lambda: True)
    assert seated("resume --ui plain")[2] is None


@pytest.mark.parametrize(("answer", "left"), [("yes", ["practice"]), ("no", ["practice", "old"])])
def test_the_plain_menu_asks_before_it_forgets(menu, home, monkeypatch, capsys, answer, left):
    assert "Ola" not in menu.page.rows[0].value
    monkeypatch.setattr("sys.stdin", io.StringIO(f"unfinished\nforget\n2\n{answer}\n"))
    start_screen.run(menu)
    assert "with you and Ola? The key to your seat is deleted for good." in capsys.readouterr().out
    assert kept(home) == left


@piloted
async def test_on_the_full_screen_enter_alone_forgets_nothing(menu, home):
    menu.cursors["main"] = "unfinished"
    async with showing(StartScreen(menu), (60, 22)) as screen:
        await screen.press("enter", "down", "down", "enter", "down", "enter")
        assert "▸ No, keep it" in screen.text and "without you." in screen.text
        await screen.press("enter")
        assert len(kept(home)) == 2
        await screen.press("enter", "enter", "up", "enter")
        assert "The game is forgotten." in screen.text
    assert kept(home) == ["practice"]
