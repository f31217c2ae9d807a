import json
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import pytest

from p2p_selbu.cli import usage
from p2p_selbu.cli.app import COMMANDS
from p2p_selbu.store.history import index
from p2p_selbu.store.tonight import running_score
from p2p_selbu.ui.reports.settlement import evening_lines
from p2p_selbu.ui.texts import Texts

NOON = int(datetime(2026, 3, 14, 12).timestamp())
HOUR = 3600
NOW = NOON + 1000 * HOUR


def read(*words):
    [value] = usage.parse(COMMANDS, ["settle", *words]).values.values()
    return value


def test_people_pay_the_best_person_and_a_bot_wins_nothing(selbu, played):
    played(NOON, Kari=120, Ola=131, Per=98, Abot=140)
    assert json.loads(selbu("settle --rate 0,50 --json")[1]) == {
        "games": ["h0"],
        "balances": {"Ola": 22, "Kari": -5.5, "Per": -16.5},
        "payments": [
            {"from": "Per", "to": "Ola", "amount": 16.5},
            {"from": "Kari", "to": "Ola", "amount": 5.5},
        ],
        "notes": [],
        "missing": [],
        "agreed": False,
    }
    assert selbu("settle --rate 50 øre --lang nb")[1].splitlines() == [
        "Denne maskinens egen sum. En annen maskin kan vise en annen.",
        "Ett spill, 2026-03-14 12:00, med 0,50 kr per poeng:",
        "  Ola   +22,00",
        "  Kari   -5,50",
        "  Per   -16,50",
        "Per betaler 16,50 kr til Ola.",
        "Kari betaler 5,50 kr til Ola.",
    ]


def test_an_evening_ends_at_eight_hours_between_games_and_practice_bridges_nothing(selbu, played):
    played(NOON, Kari=20, Ola=10)
    played(NOON + 4 * HOUR, Kari=20, Abot=10)
    played(NOON + 8 * HOUR, Kari=20, Ola=10)
    played(NOON + 16 * HOUR - 1, KARI=10, Ola=13)
    played(NOON + 99 * HOUR, Kari=20, Abot=10)
    evening = json.loads(selbu("settle --json")[1])
    assert (evening["games"], evening["balances"]) == (["h2", "h3"], {"KARI": 7, "Ola": -7})
    assert json.loads(selbu("settle --json --since 14.3.2026")[1])["games"] == ["h0", "h2", "h3"]
    assert json.loads(selbu("settle --json --since 15.3.2026")[1])["games"] == ["h3"]


def test_merged_names_settle_as_one_person(selbu, played):
    played(NOON, Bjorn=20, Ola=10)
    played(NOON + HOUR, Bjørn=10, Ola=20)
    selbu("history --merge Bjorn Bjørn")
    assert selbu("settle")[1].endswith("Nobody owes anything.\n")


def test_the_running_score_is_what_settle_says(selbu, played, tmp_path):
    assert running_score(tmp_path, NOW) is None
    played(NOON - 9 * HOUR, Kari=99, Ola=10)
    played(NOON, Bjorn=20, Ola=10, Per=20)
    played(NOON + HOUR, Bjørn=10, Ola=25, Abot=90)
    selbu("history --merge Bjorn Bjørn")
    assert evening_lines(running_score(tmp_path, NOW), Texts("en")) == [
        "This laptop's own sum of 2 games: Ola +5, Per +5, Bjørn -10.",
        "Bjørn owes Ola 5 points.",
        "Bjørn owes Per 5 points.",
        "To settle in money: selbu-p2p settle --rate 0.50",
    ]
    assert selbu("settle")[1].splitlines()[-2:] == ["Bjørn pays Ola 5.00 kr.", "Bjørn pays Per 5.00 kr."]


def test_the_running_score_looks_up_only_the_evening_and_what_joins_on_to_it(
    selbu, played, tmp_path, monkeypatch
):
    for hours in -50, -30, -12, -10, 0:
        played(NOON + hours * HOUR, Kari=20, Ola=10)
    selbu("history")
    seen, digest = set(), index.Index.digest
    monkeypatch.setattr(index.Index, "digest", lambda *args: seen.add(args[1].stem) or digest(*args))
    assert (running_score(tmp_path, NOW).games, seen) == (1, {"4"})
    played(NOON - 5 * HOUR, Kari=20, Ola=10)
    assert (running_score(tmp_path, NOW).games, seen) == (4, {"2", "3", "4", "5"})


def test_the_running_score_passes_over_files_that_cannot_be_used(played, tmp_path):
    played(NOON, Kari=20, Ola=10)
    for name in "names.json", "history.marks", "history.index", "records/torn.selbu":
        (tmp_path / name).write_text("{")
    assert running_score(tmp_path, NOW).points == (("Kari", 10), ("Ola", -10))
    assert running_score(tmp_path / "names.json", NOW) is None


def test_nothing_to_settle_is_no_failure(selbu):
    nothing = {"games": [], "balances": {}, "payments": [], "notes": [], "missing": [], "agreed": False}
    assert selbu("settle --json") == (0, json.dumps(nothing) + "\n", "")
    assert "nothing to settle" in selbu("settle --since today")[1]


@pytest.mark.parametrize(
    "typed",
    [
        "2025-12-24",
        "20251224",
        "24.12.2025",
        "24.12.25",
        "24/12-2025",
        "12/24/2025",
        "24. des 2025",
        "Dec 24th, 2025",
    ],
)
def test_a_date_is_read_as_people_type_it(typed):
    assert read("--since", *typed.split()) == datetime(2025, 12, 24)
    assert read("--since", f"{typed} 18:30") == datetime(2025, 12, 24, 18, 30)


@pytest.mark.parametrize(("typed", "month"), [("2025", 1), ("2025-08", 8), ("8/2025", 8), ("August 2025", 8)])
def test_a_year_or_a_month_is_read_as_its_first_day(typed, month):
    assert read("--since", typed) == datetime(2025, month, 1)
    assert read("--since", "januar") == datetime(datetime.now().year, 1, 1)


def test_a_date_with_no_year_lies_in_the_past():
    assert read("--since", "i", "går") == datetime.combine(date.today() - timedelta(1), time())
    assert timedelta(0) <= datetime.now() - read("--since", "31.12") < timedelta(367)


@pytest.mark.parametrize(
    ("typed", "kroner"), [("2", "2"), ("0,5", "0.5"), (".25", "0.25"), ("kr 2,-", "2"), ("0.125 kr", "0.125")]
)
def test_a_rate_is_read_as_people_type_it(typed, kroner):
    assert read("--rate", *typed.split()) == Decimal(kroner)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("--rate 0", "more than 0"),
        ("--rate -1", "more than 0"),
        ("--rate nan", "more than 0"),
        ("--rate 1,000", "thousands"),
        ("--since 01/02/2026", "could be the month"),
        ("--since 30.2.2026", "takes a date"),
        ("--since 1.2.3.4", "takes a date"),
        ("--since ''", "takes a date"),
        ("--since soon", "takes a date"),
        ("--since 2025-2026", "takes a date"),
        ("--since 1.1.99999999999999999999", "takes a date"),
    ],
)
def test_a_rate_or_a_date_that_makes_no_sense_is_wrong_usage(selbu, typed, cause):
    status, _, said = selbu(f"settle {typed}")
    assert (status, cause in said) == (2, True)
