"""The chart, and the score sheet of a long game."""

import unicodedata
from dataclasses import replace

import pytest

from p2p_selbu.game.events import Out, Score
from p2p_selbu.ui.texts import Texts
from p2p_selbu.ui.tui.draw import scores
from p2p_selbu.ui.tui.draw.canvas import Canvas
from p2p_selbu.ui.tui.draw.chart import chart, gaps
from tests.ui.tui.painting import rows
from tests.ui.tui.stories import NAMES, scored, start, view_after, whole_game

LEFT, RIGHT, UP, DOWN = (-1, 0), (1, 0), (0, -1), (0, 1)
WORDS = {
    "LEFT": {LEFT}, "RIGHT": {RIGHT}, "UP": {UP}, "DOWN": {DOWN},
    "HORIZONTAL": {LEFT, RIGHT}, "VERTICAL": {UP, DOWN},
}  # fmt: skip


def charted(game, followed=0, size=(76, 20)):
    canvas = Canvas(*size, colour=False)
    chart(canvas, canvas.box, game, followed)
    return rows(canvas)


def reach(piece):
    """The sides that a box-drawing character touches, by its name in Unicode."""
    return {side for word in unicodedata.name(piece).split() for side in WORDS.get(word, ())}


def of_35_rounds():
    game = view_after([start(4)]).game
    made = [(13, number % 3, 0, 1) for number in range(35)]
    sheet = [
        Score(n, bids, bids, bids, (23 * n, 20 * n + n % 3 * 9, 10 * n, 0)) for n, bids in enumerate(made, 1)
    ]
    return replace(game, sheet=tuple(sheet))


def test_the_gap_is_to_whoever_led_after_each_round_among_those_still_playing():
    events = [*scored((30, 0, 10), (30, 11, 21)), Out(0, "left")]
    events.append(Score(3, (None, 1, 1), (None, 1, 0), (None, 11, 0), (30, 22, 21)))
    lines = [list(line.values()) for line in gaps(view_after(events).game)]
    assert lines == [[0, 0, 0], [0, 30, 19, 0], [0, 20, 9, 1]]


def test_each_line_ends_at_its_gap_and_name_and_the_followed_one_is_heavy():
    lines = charted(view_after(scored((11, 0, 0), (22, 11, 0))).game, 1, (60, 13))
    ends = {y: row[row.index("●") - 1 :].split() for y, row in enumerate(lines) if "●" in row}
    assert {y: words[-2:] for y, words in ends.items()} == {
        0: ["0", "Kari"],
        5: ["-11", "Ola"],
        10: ["-22", "Bjørn"],
    }
    assert [words[0][0] == "━" for words in ends.values()] == [False, True, False]


@pytest.mark.parametrize("size", [(56, 18), (76, 20), (116, 36)])
@pytest.mark.parametrize("seats", [2, 4, 7, 10, "35 rounds"])
def test_no_line_has_a_loose_end(seats, size):
    game = of_35_rounds() if seats == "35 rounds" else view_after(whole_game(start(seats, max_cards=6))).game
    lines = charted(game, 1, size)
    first = lines[-2].index("└") + 1
    plot = {(x, y): piece for y, row in enumerate(lines[:-2]) for x, piece in enumerate(row) if x >= first}
    pieces = {cell: piece for cell, piece in plot.items() if "─" <= piece <= "╿"}
    assert len(pieces) > size[0] // 2
    for (x, y), piece in pieces.items():
        for across, down in reach(piece) - ({LEFT} if x == first else set()):
            beside = plot[x + across, y + down]
            assert beside in "●✗" or (-across, -down) in reach(beside), "\n".join(lines)


def test_the_chart_of_35_rounds_has_every_name_and_its_last_round():
    lines = charted(of_35_rounds())
    assert lines[-1].split()[-1] == "35"
    assert [row.split()[-1] for row in lines if row.split()[-1] in NAMES] == list(NAMES[:4])


def test_the_sheet_of_the_longest_game_has_every_round_within_80_columns():
    game = view_after(whole_game(start(4, max_cards=13, middle="each"))).game
    lines = ["".join(text for text, _ in line) for line in scores.sheet(game, 76, Texts("en"))]
    sizes = [*range(1, 13), *[13] * 4, *range(12, 0, -1)]
    assert [line.split()[:2] for line in lines[2:]] == [
        [str(n), f"({size})"] for n, size in enumerate(sizes, 1)
    ]
    assert max(map(len, lines)) <= 76 and "…" not in "".join(lines)


def test_short_names_leave_their_room_on_the_sheet_to_long_ones():
    names = "Kari", "Askeladden", "Fossegrimen", "Ingrid Marie", "Per", "Huldra", "Nøkken"
    game = view_after(whole_game(start(7, names=names, max_cards=2))).game
    lines = ["".join(text for text, _ in line) for line in scores.sheet(game, 72, Texts("en"))]
    assert all(name in lines[0] for name in names)
    assert max(map(len, lines)) <= 72 and "…" not in "".join(lines)
