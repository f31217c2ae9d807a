import json

import pytest

from p2p_selbu.game.presets import PRESETS
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.store.history import games as history
from p2p_selbu.ui.options.presets import Presets

pytestmark = pytest.mark.usefixtures("seated")  # so that no table is opened

HYTTA = '# Bjørns regler\nversion = 1\ntrump = "kløver, ingen"\nmissed = [-5, -15]\nknockout = false\n'
HYTTA_RULES = HouseRules(trump="clubs,none", missed=(-5, -15), knockout=False)


def test_options_beside_a_preset_override_it(seated):
    assert seated("play --preset 'Oh Hell'")[2].rules == PRESETS["oh-hell"]
    rules = seated("host --no-opp-ned --preset bondebridge --bidding hook")[2].rules
    assert rules == HouseRules(
        rounds="up-down", trump="pictures-none", mover="first", bidding="hook", knockout=False
    )


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("--preset plump --opp-ned", "cannot go together"),
        ("--again --opp-ned", "cannot go together"),
        ("--preset plump --again", "cannot be used together"),
        ("--preset plomp", "selbu, setesdal, bondebridge"),
        ("--preset missing.toml", "Cannot read missing.toml"),
        ("--save-preset Plump", "built-in"),
        ("--save-preset ../x", "will not do"),
        ("--save-preset nul", "will not do"),
    ],
)
def test_a_preset_that_makes_no_sense_is_wrong_usage(selbu, monkeypatch, typed, cause):
    monkeypatch.setattr(history, "last_rules", lambda home: PRESETS["plump"])
    status, _, said = selbu(f"play {typed}")
    assert (status, cause in said) == (2, True)


def test_a_saved_preset_is_listed_and_found_by_its_name_or_its_file(selbu, seated, tmp_path):
    status, _, said = selbu("play --preset plump --max-cards 13 --made 5,6 --save-preset 'På hytta'")
    path, rules = tmp_path / "presets" / "På hytta.toml", PRESETS["plump"].changed(max_cards=13, made=(5, 6))
    assert (status, str(path) in said) == (0, True)
    assert seated("host --preset pa-hytta")[2].rules == seated(f"host --preset '{path}'")[2].rules == rules
    *built_in, saved = json.loads(selbu("presets --json")[1])["presets"]
    assert [each["name"] for each in built_in] == list(PRESETS)
    assert (saved["name"], saved["file"], saved["rules"]["max_cards"]) == ("På hytta", str(path), 13)
    assert "På hytta:" in selbu("presets")[1]


def test_every_rule_comes_back_from_a_saved_preset(tmp_path):
    rules = HouseRules(
        rounds="down", max_cards=12, trump="clubs,none", scoring="tricks", made=(1, 0, 1000), missed=(-5,),
        opp_ned=True, vri_points=1000, knockout=False, hints=True, turn_seconds=9, bidding="in-turn",
        mover="first", forehead=True, middle="each", lead="highest-bid", dealer="worst-miss",
    )  # fmt: skip
    for each in rules, HouseRules():
        Presets(tmp_path).save("x", each)
        assert Presets(tmp_path).find("x") == each


@pytest.mark.parametrize(
    "data",
    [
        HYTTA.replace("\n", "\r\n").encode("utf-8-sig"),
        HYTTA.replace("\n", "\r\n").encode("utf-16"),
        HYTTA.replace("\n", "\r").encode("cp1252"),
        HYTTA.replace('"k', "“k").replace('"', "”").replace("-", "–").encode(),
    ],
    ids=["notepad", "utf-16", "ansi", "curly"],
)
def test_a_preset_file_is_read_however_an_editor_saved_it(tmp_path, data):
    (tmp_path / "presets").mkdir()
    (tmp_path / "presets" / "hytta.toml.txt").write_bytes(data)
    assert Presets(tmp_path).find("hytta") == HYTTA_RULES


@pytest.mark.parametrize(
    ("lines", "line", "cause"),
    [
        ("version = 1|trump = none", 2, "words in quotes"),
        ("version = 1||jokers = true", 3, "no rule 'jokers'"),
        ("# max-cards = 3|max-cards = 14", 2, "from 1 to 13"),
        ("hints = 'maybe'", 1, "on or off"),
        ("max-cards = 3|max-cards = 4|", 2, "an earlier line"),
        ("max-cards = 3|max_cards = 4", 2, "an earlier line"),
        ("opp-ned = true|hints = true|bidding = 'hook'", 3, "cannot go together"),
        ("jokers = true|version = 2", 2, "has version 2"),
        ("version = 1|[trump]|a = 1", 2, "a list of clubs"),
        ("made = [10,|", 1, "cannot be read"),
        ("version = 1|made = [10,| 15|forehead = true", 2, "'made = [10,' cannot"),
        ("made = [10,| 15]|forehead = yes", 3, "cannot be read"),
        ("", 1, "no rules"),
    ],
)
def test_a_wrong_preset_file_gives_the_line_and_the_cause_and_is_kept(selbu, tmp_path, lines, line, cause):
    path = tmp_path / "presets" / "hytta.toml"
    path.parent.mkdir()
    path.write_bytes(data := lines.replace("|", "\r\n").encode())
    for command, status in ("play --preset hytta", 2), ("play --save-preset hytta", 2), ("presets", 0):
        got, _, said = selbu(command)
        assert (got, f"hytta.toml, line {line}: " in said, cause in said) == (status, True, True)
    assert path.read_bytes() == data
