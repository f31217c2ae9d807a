"""The club, the evening's games and changing one's name, in plain mode."""

import pytest
from msgspec import structs

from p2p_selbu.client import notices
from p2p_selbu.client.commands import NewEvening, Rename, SetClub, TickGame
from p2p_selbu.client.notices import LobbyGame
from p2p_selbu.errors import InvalidInput
from p2p_selbu.ui.plain.interpreter import Interpreter
from tests.peer.test_tonight import game
from tests.ui.plain.test_narrator import narrator_after
from tests.ui.tui.stories import lobby

PLAYED = LobbyGame(game(1), True, ("Kari", "Ola"), ("Kari", "Ola"), 50, is_checked=True)
CLAIMED = LobbyGame(game(2), False, ("Ola",), ("Ola", "Per"))
TABLE = structs.replace(lobby(), games=(PLAYED, CLAIMED), club="Tirsdag", club_label="Tirsdag")
FIRST, SECOND = game(1), game(2)
TOLD = [
    "Game 1, in: Kari and Ola, 0.50 kr a point. Brought by Kari and Ola.",
    "Game 2, left out: Ola and Per, no stake. Brought by Ola. This laptop has not checked it yet.",
]


def typed(line, *told):
    return list(Interpreter(narrator_after(*told or [TABLE]), is_typed=True).read(line, is_early=False))


@pytest.mark.parametrize(
    ("lines", "meant"),
    [
        (
            "club Blå Klokke | set club Blå Klokke | Klubb «Blå Klokke» | sett klubb = Blå Klokke",
            [SetClub("Blå Klokke")],
        ),
        (
            "Club: Tirsdag | /club Tirsdag | club\tTirsdag | Klubben: Tirsdag | /klubb Tirsdag",
            [SetClub("Tirsdag")],
        ),
        ("club none | klubb ingen", [SetClub(None)]),
        (
            "tonight 2 in | tonight in 2 | tonight #2 on | I kveld 2 inn. | ikveld ta med 2",
            [TickGame(SECOND, True)],
        ),
        ("tonight 1, 2 out | i kveld 1 og 2 ut", [TickGame(FIRST, False), TickGame(SECOND, False)]),
        ("new evening | tonight new | Ny kveld!", [NewEvening(True)]),
        ("new evening off | ny kveld av", [NewEvening(False)]),
        ('name Gro | navn "Gro" | change my name to Gro | Bytt navn til Gro.', [Rename("Gro")]),
    ],
)
def test_the_lobbys_requests_are_read_as_people_type_them(lines, meant):
    assert [line for line in lines.split(" | ") if typed(line) != meant] == []


@pytest.mark.parametrize(
    "line",
    ["tonight 3 in", "tonight 0 out", "tonight 1", "tonight out", "tonight ² in x", "name", "name \u200b"],
)
def test_a_line_that_names_no_game_no_way_or_no_name_is_refused(line):
    with pytest.raises(InvalidInput):
        typed(line)


def test_the_games_are_told_on_arrival_on_request_and_when_one_goes_in_or_out():
    narrator = narrator_after(TABLE)
    assert {"Club: Tirsdag.", "Settled with 1 earlier game. 1 left out.", *TOLD} <= set(narrator.lines)
    assert typed("tonight")[1:] == TOLD
    assert narrator.tell(structs.replace(TABLE, games=(PLAYED, structs.replace(CLAIMED, is_in=True)))) == [
        "Settled with 2 earlier games. Only Ola brings 1.",
        TOLD[1].replace("left out", "in"),
    ]
    assert narrator.tell(lobby()) == [
        "The game counts in no club.",
        "No earlier game is settled with this one.",
    ]


def test_a_second_window_takes_any_line_as_the_name():
    assert typed("Start", notices.NeedName("Nina")) == [Rename("Start")]
