import json
import re

import pytest

from p2p_selbu.game.events import Out
from p2p_selbu.store.history import games as history
from p2p_selbu.store.records import Record
from p2p_selbu.ui.reports import league
from p2p_selbu.ui.texts import Texts
from tests.game.scripted import Story


@pytest.fixture
def home(tmp_path):
    """A game with one winner, one with two, and one that was not finished."""
    (tmp_path / "records").mkdir()
    for number, totals in enumerate([(120, 131, 98), (50, 50, 45), (10, 0, 0)], 1):
        story = Story(3, max_cards=1)
        story.skip_to(3 if number < 3 else 2, totals, made=(0, 1, 1, 2))
        if number == 3:
            story.happen(Out(1, "left"), Out(2, "voted"))
        story.finish()
        path = tmp_path / "records" / f"{number}.selbu"
        path.write_bytes(b"%d" % number)
        history.remember(
            tmp_path, path, Record(f"t{number}", 1_800_000_000 + number, f"h{number}", story.events)
        )
    return tmp_path


@pytest.fixture
def shown(capsys):
    def shown(home, language="en", *, as_json=False, as_csv=False):
        league.show(home, Texts(language), as_json=as_json, as_csv=as_csv)
        return capsys.readouterr()

    return shown


def test_the_listing_has_the_games_the_marks_and_the_league(home, shown):
    text = re.sub(r"2027-01-1\d \d\d:\d\d", "WHEN", shown(home).out)
    assert text.splitlines() == [
        "GAMES",
        "1  WHEN  Ola 131 (won), Kari 120, Bjørn 98",
        f"   {home / 'records' / '1.selbu'}",
        "2  WHEN  Kari 50 (won), Ola 50 (won), Bjørn 45",
        f"   {home / 'records' / '2.selbu'}",
        "3  WHEN  Kari 10, Ola 0 (left), Bjørn 0 (voted out), not finished",
        f"   {home / 'records' / '3.selbu'}",
        "",
        "LEAGUE TABLE",
        "Name   Games  Wins  Mean total  Bids made  Won/owes  Titles",
        "Ola        2     2        90.5       100%     +46.5  2× perfect",
        "Kari       2     1        85.0        50%      -8.5",
        "Bjørn      2     0        71.5        50%       -38",
        "",
        "ALL-TIME-HIGH AND ALL-TIME-LOW",
        "3 players: one card a round",
        "  ATH  131  WHEN  Ola",
        "  ATL   45  WHEN  Bjørn",
    ]


def test_the_norwegian_league_has_decimal_commas(home, shown):
    assert "+46,5" in shown(home, "nb").out


def test_json_is_one_object_with_each_games_players_totals_and_hash(home, shown):
    told = json.loads(shown(home, as_json=True).out)
    assert [(game["players"], game["totals"], game["hash"], game["complete"]) for game in told["games"]] == [
        (["Kari", "Ola", "Bjørn"], [120, 131, 98], "h1", True),
        (["Kari", "Ola", "Bjørn"], [50, 50, 45], "h2", True),
        (["Kari", "Ola", "Bjørn"], [10, 0, 0], "h3", False),
    ]
    assert [player["balance"] for player in told["league"]] == [46.5, -8.5, -38]
    assert told["all_time"][0]["low"] == {"total": 45, "names": ["Bjørn"], "hash": "h2"}


@pytest.mark.parametrize("form", [{}, {"as_json": True}, {"as_csv": True}])
def test_a_damaged_record_is_named_with_its_fault_on_standard_error_alone(home, shown, form):
    (home / "records" / "torn.selbu").write_bytes(b"SELBU-RECORD\n")
    first, second = shown(home, **form), shown(home, **form)
    assert first == second
    assert re.fullmatch(r"Skipped .*torn\.selbu: .*13.*\n", first.err)
    assert "Skipped" not in first.out


def test_an_empty_home_says_where_records_go_and_still_gives_json_and_csv(tmp_path, shown):
    assert str(tmp_path / "records") in shown(tmp_path).out
    assert json.loads(shown(tmp_path, as_json=True).out)["games"] == []
    assert shown(tmp_path, as_csv=True).out.count("\r\n") == 1
