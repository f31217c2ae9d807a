"""The start menu's loop, what it finds in a home, and the tutorial as a command. Nothing searches the LAN."""

from p2p_selbu.cli import console, play, remembered, start
from p2p_selbu.cli.launcher import CommandLauncher
from p2p_selbu.cli.options import CommonOptions
from p2p_selbu.client.interface import Paused
from p2p_selbu.client.launcher import Join
from p2p_selbu.client.preferences import Preferences, Profile
from p2p_selbu.errors import Unreachable
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.session import start as sessions
from p2p_selbu.store import players
from p2p_selbu.ui.plain import start_screen
from p2p_selbu.ui.start_menu import StartMenu
from p2p_selbu.ui.tui import app
from tests.cli.program import run
from tests.store.test_clubs import TUESDAY, sit


def test_the_menu_comes_back_after_a_failure_and_after_a_pause(tmp_path, monkeypatch):
    gone, seen = Unreachable("join.none-found"), []
    choices = iter([Join("127.0.0.1:9"), "host", "quit"])

    def screen(menu):
        seen.append((menu.news, menu.launcher.profile.preferences.pace))
        menu.choice = next(choices)

    def join(*_, **__):
        raise gone

    def host(**_):
        remembered.keep_preferences(tmp_path, Preferences("slow"))
        raise Paused

    monkeypatch.setattr(console, "is_terminal", lambda: True)
    monkeypatch.setattr(start_screen, "run", screen)
    monkeypatch.setattr(play, "join", join)
    monkeypatch.setattr(play, "host", host)
    start.menu(ui="plain", common=CommonOptions(home=tmp_path))
    assert seen == [(None, "normal"), (gone, "normal"), (None, "slow")]


def test_the_goodbye_of_one_who_gave_up_their_seat_is_shown_by_the_menu(tmp_path, monkeypatch):
    monkeypatch.setattr(app, "run", lambda *_: "Goodbye")
    launcher = CommandLauncher(tmp_path, "tui", "en")
    assert [launcher.launch(choice) for choice in ("host", Join("127.0.0.1:9"))] == ["Goodbye"] * 2


def test_the_menu_finds_the_unfinished_and_the_saved_games_of_a_home(tmp_path):
    assert CommandLauncher(tmp_path, "plain", "en").is_first_run
    short = "play", "--bots", 1, "--max-cards", 1
    assert run(tmp_path, *short, "--name", "Kari").returncode == 1  # the input ends at the first bid
    assert run(tmp_path, *short, "--name", "Ola", "--bot", "easy").returncode == 0
    launcher = CommandLauncher(tmp_path, "plain", "en")
    assert not launcher.is_first_run
    assert [(game.number, game.name) for game in launcher.unfinished()] == [(1, "Kari")]
    (saved,) = launcher.saved_games(lambda done, of: None)
    assert "Ola" in saved.game.players
    assert saved.path.is_file()


def test_the_tutorial_can_be_typed_through_with_a_mistake_and_leaves_no_game_behind(tmp_path):
    moves = "1 HA 1 S4 DA 1 S2 DQ D3 DQ 0 D5 H6 SQ 0 CT C2 1 DQ"
    done = run(tmp_path, "learn", typed=moves.replace(" ", "\n").encode())
    said = " ".join(done.stdout.decode().split())
    assert (done.returncode, done.stderr) == (0, b"")
    assert (
        said.index("Try again: lead the 3.") < said.index("perfect vri") < said.index("That is all you need.")
    )
    assert list(tmp_path.iterdir()) == []


def test_a_new_name_in_settings_keeps_the_lasting_key_but_another_name_on_the_command_line_does_not(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(console, "is_terminal", lambda: True)
    own = players.of_person(tmp_path, players.login_name() or "?")
    for name in "Kari", "Karin":
        CommandLauncher(tmp_path, None, None).remember(Profile(name))
        assert players.of_person(tmp_path, name) == own
    remembered.settle(tmp_path, None, name="Ola")
    assert players.of_person(tmp_path, "Ola") != own


def test_host_a_table_opens_as_the_last_table_did_and_practice_is_no_table(tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr(sessions, "host", lambda settings, table: opened.append((table.club, table.rules)))
    monkeypatch.setattr(play, "show", lambda *_, **__: None)

    def choose(label, value=""):
        menu = StartMenu(CommandLauncher(tmp_path, "plain", "en"))
        menu.launcher.profile = Profile("Kari", "en")
        menu.reopen()
        next(row for row in menu.page.rows if (row.label, row.value) == (label, value)).choose()
        menu.launcher.launch(menu.choice)
        return opened.pop()

    assert run(tmp_path, "play", "--bots", 1, "--max-cards", 1, "--bot", "easy").returncode == 0
    assert choose("Host a table") == (None, HouseRules())
    sit(tmp_path, TUESDAY, "Ola", stake=50)
    assert choose("Host a table", TUESDAY.name) == (TUESDAY, HouseRules(stake=50))
    family = {"scoring": "tricks", "made": (5,), "knockout": False, "vri_points": None, "stake": 25}
    sit(tmp_path, None, "Mor", **family)
    assert choose("Host a table") == (None, HouseRules(**family))
    assert choose("Host a club's table", TUESDAY.name) == (TUESDAY, HouseRules(stake=50))
