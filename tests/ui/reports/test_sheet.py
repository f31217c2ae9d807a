import csv
import io

import pytest

from p2p_selbu.game.events import Out
from p2p_selbu.ui.reports import sheet, sheet_csv
from p2p_selbu.ui.terminal.width import width
from p2p_selbu.ui.texts import Texts
from tests.game.changing import party
from tests.game.playing import game_after, play_game
from tests.game.scripted import Story

EN, NB = Texts("en"), Texts("nb")


def two_rounds():
    story = Story(3, missed=(-5,))
    story.round((1, 0, 1), [0])
    story.happen(Out(1, "left"))
    story.round((0, 1), [0, 2])
    return story.game


def exported_name(name):
    data = sheet_csv.export([("", game_after(play_game(0, [name, "Ola"], max_cards=1)))], EN)
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"))))[1][4]


def test_the_sheet_has_bid_tricks_points_and_running_total_for_each_seat_that_played():
    assert sheet.lines(two_rounds(), EN)[:4] == [
        "Round  Cards        Kari         Ola       Bjørn",
        "    1      1  1/1 +11 11  0/0 +10 10  1/0  -5 -5",
        "    2      2  0/1  -5  6              1/1 +11  6",
        "Total                  6          10           6",
    ]


def test_a_latecomers_rounds_and_a_charged_one_stand_in_their_places():
    lines = sheet.lines(game_after(party()), EN)
    assert [line[-8:].strip() for line in lines[1:4]] == ["(10)", "1/0 - 10", "1/0 - 10"]
    assert lines[5].split()[5:8] == ["0/0", "*-", "31"]
    assert lines[-3:] == [
        "In brackets: the total that a latecomer started on.",
        "* counts as a miss: the player's bot had the round dealt again.",
        "Liv took over Kari's seat from round 3.",
    ]


def test_a_latecomer_has_no_column_before_coming_and_no_rows_in_the_csv():
    assert "Per" not in sheet.lines(game_after(party()[:3]), EN)[0]
    rows = sheet_csv.export([("", game_after(party()))], EN).decode().split()
    assert [row for row in rows if "Per" in row] == ["1,,2,2,Per,1,0,0,10", "1,,3,3,Per,1,0,0,10"]


def test_before_the_first_score_the_sheet_has_names_and_zeros():
    assert [line.split() for line in sheet.lines(Story(2).game, EN)[:2]] == [
        ["Round", "Cards", "Kari", "Ola"],
        ["Total", "0", "0"],
    ]


def test_a_full_game_of_five_fits_in_one_block():
    assert len(sheet.lines(game_after(play_game(0, 5)), EN)) == 1 + 20 + 1 + 2


def test_ten_long_and_wide_names_all_fit_the_screen_and_line_up():
    names = [f"{seat}" + ("李" if seat % 2 else "x") * 23 for seat in range(10)]
    lines = sheet.lines(game_after(play_game(0, names, max_cards=2)), EN)
    assert max(map(width, lines)) < 80
    assert all(name in "".join(lines) for name in names)
    assert len({width(line) for line in lines[:6]}) == 1


def test_the_csv_has_a_byte_order_mark_crlf_and_negative_points_as_numbers():
    assert sheet_csv.export([("2026-01-02 20:15", two_rounds())], EN).decode() == (
        "\ufeffGame,Started,Round,Cards,Player,Bid,Tricks,Points,Total\r\n"
        "1,2026-01-02 20:15,1,1,Kari,1,1,11,11\r\n"
        "1,2026-01-02 20:15,1,1,Ola,0,0,10,10\r\n"
        "1,2026-01-02 20:15,1,1,Bjørn,1,0,-5,-5\r\n"
        "1,2026-01-02 20:15,2,2,Kari,0,1,-5,6\r\n"
        "1,2026-01-02 20:15,2,2,Bjørn,1,1,11,6\r\n"
    )


def test_the_norwegian_csv_has_semicolons():
    lines = sheet_csv.export([("", two_rounds())], NB).decode("utf-8-sig").splitlines()
    assert lines[:2] == ["Spill;Startet;Runde;Kort;Spiller;Melding;Stikk;Poeng;Sum", "1;;1;1;Kari;1;1;11;11"]


@pytest.mark.parametrize(
    "name",
    [
        *(
            "=1+1",
            "+47",
            "-5",
            "-Ola-",
            "@SUM(A1)",
            "＝1",
            "007",
            "1/2",
            "1e5",
            "TRUE",
            "Usann",
            "#N/A",
            "#I/T",
        ),
        *("Jan 2", "MARCH1", "17. mai", "des-24", "Sept2", "lørdag 1. okt", "2024-01-01T10:00", "5 pm", "4a"),
        *("kr 5,50", "50 NOK", "5 €", "5.", "(5)", "５", "'Ola"),
    ],
)
def test_a_name_that_a_spreadsheet_would_compute_stays_text(name):
    assert exported_name(name) == "'" + name


def test_a_name_cut_at_the_other_delimiter_starts_no_formula_either():
    assert exported_name("Ola;=1+1") == "Ola;'=1+1"


@pytest.mark.parametrize(
    "name", ["Åse", 'Ola "Es", jr.', "Per-Arne", "Kari 2", "2pac", "Trude", "Mai", "Janne 2"]
)
def test_other_names_come_through_as_they_are(name):
    assert exported_name(name) == name
