"""A club's league and marks, and a season's."""

import json
from datetime import datetime

import pytest

from p2p_selbu.client.clubs import KnownClub
from p2p_selbu.game.evening import Club
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.store import clubs
from p2p_selbu.store.history import games as history
from p2p_selbu.store.history import lookup
from p2p_selbu.store.history.workers import summary
from tests.store.history.made_up import NOON, YEAR, record
from tests.ui.launcher import SAVED, start_menu

CLUB = Club(b"t" * 16, "Tørsdag")
GAMES = [
    record(1, {"Ola": 20, "Ola 2": 10}, club=CLUB, started=NOON),
    record(2, {"Ola": 20, "Ola 2": 17}, club=CLUB, started=NOON, laptops={"Ola": "Ola 2", "Ola 2": "Ola"}),
    record(3, {"Kari": 11, "Per": 10}, club=CLUB, started=NOON + YEAR, disputed=("Per",)),
    record(3, {"Kari": 10, "Per": 11}, club=CLUB, started=NOON + YEAR, disputed=("Kari",), hash="ee" * 32),
    record(4, {"Kari": 99, "Ola": 0}),
]


def fill(home, games):
    for game in games:
        lookup.keep(home, game.hash.encode(), summary(game))


def report(selbu, home, options):
    status, out, _ = selbu(f"history {options} --home", home)
    assert status == 0
    return out


def test_a_club_has_one_league_whatever_the_order_of_the_files_and_the_merged_names(selbu, tmp_path):
    fill(one := tmp_path / "one", GAMES)
    fill(other := tmp_path / "other", GAMES[3::-1])
    (other / "names.json").write_text('{"version": 1, "same": {"per": "Pelle"}}')
    ours, theirs = (json.loads(report(selbu, home, "--club torsdag --json")) for home in (one, other))
    assert {row["name"]: row["balance"] for row in ours["people"]} == {
        "Ola": 7,
        "Per": 1,
        "Ola 2": -7,
        "Kari": -1,
    }
    assert (ours["people"], ours["all_time"]) == (theirs["people"], theirs["all_time"])
    assert [(each["high"]["total"], each["low"]["total"]) for each in ours["all_time"]] == [(20, 10)]
    assert report(selbu, one, "--club Tørsdag --csv") == report(selbu, other, "--club Tørsdag --csv")


def test_a_season_has_its_own_league_and_keeps_the_numbers_that_replay_takes(selbu, tmp_path):
    fill(tmp_path, GAMES)
    lines = report(selbu, tmp_path, "--club Tørsdag --since 1. jan 2024").splitlines()
    assert lines[:4] == ["Club: Tørsdag", "Since 2024-01-01 00:00", "", "GAMES"]
    assert lines[4].startswith("4 ") and not any("Ola" in line for line in lines)
    assert "no such games" in report(selbu, tmp_path, "--since 1.1.2030")


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        ("--club Fredag", 1, "knows Tørsdag"),
        ("--club Tørsdag --merge a b", 2, "--club"),
        ("--since x", 2, "date"),
    ],
)
def test_a_club_or_a_season_that_makes_no_sense_is_refused(selbu, tmp_path, options, status, cause):
    fill(tmp_path, GAMES)
    done = selbu(f"history {options}")
    assert (done[0], cause in done[2]) == (status, True)


def test_a_clubs_game_is_compared_with_the_clubs_marks_alone(tmp_path):
    fill(tmp_path, GAMES)
    new = record(5, {"Kari": 21, "Ola": 10}, club=CLUB)
    (path := tmp_path / "new.selbu").write_text("new")
    [mark] = history.remember(tmp_path, path, new, clubs.games(tmp_path, CLUB.id))
    assert (mark.total, mark.previous, history.remember(tmp_path, path, new)) == (21, 20, ())


def test_the_menus_history_shows_a_club_for_a_season_or_for_all_time():
    menu = start_menu(clubs=(KnownClub(CLUB, "Tørsdag", HouseRules(), ()),))

    def choose(name):
        next(row for row in menu.page.rows if row.name == name).choose()

    choose("history")
    menu.show_games((SAVED,))
    for typed, since in ("1. aug 2026", datetime(2026, 8, 1)), ("", None):
        choose("history.season")
        menu.answer("the first")
        assert menu.question and "takes a date" in menu.texts.problem(menu.news)
        menu.answer(typed)
        choose(("club", "Tørsdag"))
        assert menu.take_report()[-1] == f"of Tørsdag since {since}"
