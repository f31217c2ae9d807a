import io
import json
import os

import pytest

from p2p_selbu.cli import console
from p2p_selbu.store import phones
from p2p_selbu.store.journal import lookup
from tests.cli import program


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Two practice games, each left at the first bid."""
    home = tmp_path_factory.mktemp("home")
    for name in "Kari", "Åse":
        assert program.run(home, "play", "--bots=1", "--max-cards=1", "--name", name).returncode == 1
    return home


def test_the_list_is_numbered_from_the_newest(selbu, home):
    games = json.loads(selbu("resume --list --json --home", home)[1])["games"]
    assert [(game["number"], game["yours"], game["practice"]) for game in games] == [
        (1, ["Åse"], True),
        (2, ["Kari"], True),
    ]
    first, second, *_ = selbu("resume --list --home", home)[1].splitlines()
    assert (first[0], "Åse (you)" in first, second[0], "Kari (you)" in second) == ("1", True, "2", True)


def test_an_empty_list_is_no_failure(selbu):
    assert selbu("resume --list --json") == (0, '{"games": []}\n', "")


def test_a_number_is_passed_on_and_a_pipe_is_never_asked(seated, home):
    assert [seated(f"resume {typed} --home '{home}'")[2] for typed in ("2", "")] == [2, None]


@pytest.mark.parametrize(("typed", "number"), [("x\n7\n2\n", 2), ("\n", 1), ("", None)])
def test_a_person_on_a_terminal_is_asked_until_the_answer_is_a_game(selbu, monkeypatch, home, typed, number):
    chosen = []
    monkeypatch.setattr("p2p_selbu.session.start.resume", lambda settings, number: chosen.append(number))
    monkeypatch.setattr("p2p_selbu.cli.play.show", lambda *_, **__: None)
    monkeypatch.setattr(console, "is_terminal", lambda: True)
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    status, out, _ = selbu("resume --ui plain --home", home)
    assert (status, chosen) == ((0, [number]) if number else (1, []))
    assert out.count("Which game?") == max(1, typed.count("\n"))
    assert len(lookup.unfinished(home, None)[0]) == 2


def later_journal(folder):
    (path := folder / "journals-4" / "1-a.journal").parent.mkdir(parents=True)
    path.write_bytes(b"SELBU-JOURNAL\n\x00\x04")
    return path


def test_a_later_releases_game_is_named_and_not_said_to_be_missing(selbu, tmp_path):
    said = f"{later_journal(tmp_path)} is from a later release, so it is not used, and is left as it is.\n"
    assert selbu("resume --list --json") == (0, '{"games": []}\n', said)
    assert selbu("resume --ui json --listen 127.0.0.1:0") == (1, "", f"selbu-p2p: {said}")


def test_an_old_phones_seat_is_deleted_unless_it_has_a_later_releases_journal(selbu, tmp_path):
    empty, later = (phones.folder_for(tmp_path, label) for label in "ab")
    for folder in empty, later:
        phones.save(folder, phones.SavedSeat(1, "Ola", "secret"))
        os.utime(folder / "seat.json", (0, 0))
    path = later_journal(later)
    selbu("resume --list")
    assert (empty.exists(), path.exists()) == (False, True)
