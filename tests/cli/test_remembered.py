import json

import pytest

from p2p_selbu.cli import console, remembered
from p2p_selbu.client.preferences import Preferences, Profile
from p2p_selbu.errors import StorageError

KARI = Profile("Kåre", "nb", Preferences("fast", play_forced=True))
STORED = {"version": 1, "name": "Kåre", "language": "nb", "pace": "fast", "play_forced": True}


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setattr(console, "is_terminal", lambda: True)
    monkeypatch.setenv("LC_ALL", "C")
    return tmp_path / "settings.json"


def test_what_is_given_on_a_terminal_holds_the_next_time(file):
    remembered.settle(file.parent, None, name="Kåre", language="nb")
    remembered.keep_preferences(file.parent, KARI.preferences)
    assert json.loads(file.read_bytes()) == STORED
    assert remembered.settle(file.parent, "plain") == KARI
    assert remembered.recall(file.parent).language == "nb"
    assert remembered.settle(file.parent, None, play_forced=False).preferences == Preferences("fast")


def test_one_who_borrows_the_laptop_changes_nothing_that_its_owner_has_saved(file):
    remembered.save(file.parent, KARI)
    gro = remembered.settle(file.parent, None, name="Gro", language="en", pace="slow")
    remembered.keep_preferences(file.parent, gro.preferences, "Gro")
    assert gro == Profile("Gro", "en", Preferences("slow", play_forced=True))
    assert remembered.load(file.parent) == KARI


@pytest.mark.parametrize(("is_terminal", "ui"), [(True, "json"), (False, "plain"), (False, None)])
def test_pipes_and_json_neither_read_nor_write_the_settings(file, monkeypatch, is_terminal, ui):
    remembered.save(file.parent, KARI)
    monkeypatch.setattr(console, "is_terminal", lambda: is_terminal)
    assert remembered.settle(file.parent, ui) == Profile()
    assert remembered.settle(file.parent, ui, name="Bot").name == "Bot"
    assert remembered.load(file.parent) == KARI


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_file_is_read_as_editors_save_it(file, encoding):
    file.write_text(json.dumps(STORED, ensure_ascii=False, indent=1), encoding=encoding, newline="\r\n")
    assert remembered.load(file.parent) == KARI


def test_a_value_that_makes_no_sense_gives_way_to_its_default(file):
    file.write_text(json.dumps(STORED | {"name": 7, "pace": ["warp"], "play_forced": "no"}))
    assert remembered.load(file.parent) == Profile(language="nb")


@pytest.mark.parametrize(
    "junk", [b"", b"{", b"[]", b"\xff\x00\xfe", b'{"version": "one"}', b" " * 70_000], ids=len
)
def test_a_damaged_file_stops_no_game_and_is_kept_aside(file, junk):
    file.write_bytes(junk)
    with pytest.raises(StorageError):
        remembered.load(file.parent)
    assert remembered.settle(file.parent, None, name="Ola") == Profile("Ola")
    assert file.with_suffix(".damaged").read_bytes() == junk
    assert remembered.load(file.parent) == Profile("Ola")


def test_a_file_from_a_later_version_is_read_and_left_alone(file):
    file.write_text(later := json.dumps(STORED | {"version": 2, "theme": "blue"}))
    assert remembered.settle(file.parent, None, language="en") == Profile("Kåre", "en", KARI.preferences)
    assert file.read_text() == later


@pytest.mark.parametrize(("typed", "meant"), [("NB", "nb"), ("norsk", "nb"), ("xx", None), (["nb"], None)])
def test_the_language_in_the_file_is_read_as_the_option_is(file, typed, meant):
    file.write_text(json.dumps(STORED | {"language": typed}))
    assert remembered.load(file.parent).language == meant
