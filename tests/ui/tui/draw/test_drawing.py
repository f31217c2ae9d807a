"""The painters alone, so that many tables and windows can be tried quickly."""

import re
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len
from rich.color import Color, ColorSystem

from p2p_selbu.game.cards import DECK, Suit
from p2p_selbu.game.events import Call, Out, Result, Score
from p2p_selbu.text import clean
from p2p_selbu.ui import describe
from p2p_selbu.ui.terminal.width import fit, width, wrap
from p2p_selbu.ui.texts import Texts, rank_label
from p2p_selbu.ui.tui.draw import cards, inks, scores
from p2p_selbu.ui.tui.draw.canvas import Canvas
from p2p_selbu.ui.tui.draw.ending import end_screen
from p2p_selbu.ui.tui.draw.layout import MIN_HEIGHT, MIN_WIDTH, layout
from tests.ui.tui.painting import painted, rows, screen_after, within
from tests.ui.tui.stories import AWKWARD_NAMES, NAMES, scored, start, until, view_after, whole_game

SEATS = range(2, 11)


def overlap(a, b):
    return a.x < b.right and b.x < a.right and a.y < b.bottom and b.y < a.bottom


@pytest.mark.parametrize("seats", SEATS)
def test_nothing_overlaps_or_leaves_the_window_at_any_size(seats):
    for w in (MIN_WIDTH, 77, 78, 80, 99, 100, 111, 112, 130, 140, 250):
        for h in (MIN_HEIGHT, 23, 24, 25, 30, 31, 33, 39, 70):
            plan = layout(w, h, seats)
            boxes = [
                box for place in plan.places for box in (place.plate, place.card, place.tag, place.button)
            ]
            boxes += filter(None, [plan.middle, plan.prompt, plan.hand, plan.notes, plan.sidebar])
            assert len(plan.places) == seats
            assert 10 * cards.card_width(plan.hand.h - 1) + 9 <= plan.hand.w
            for box in boxes:
                assert box.x >= 0 and box.right <= w and box.y >= 1 and box.bottom < h, (w, h, box)
            assert not [pair for pair in combinations(boxes, 2) if overlap(*pair)], (w, h)


@pytest.mark.parametrize("seats", SEATS)
def test_the_seats_run_clockwise_from_the_viewer(seats):
    plan = layout(80, 24, seats)
    points = [(place.card.x - 37.5, plan.middle.y - 0.5 - place.card.y) for place in plan.places]
    assert points[0][1] < 0 and abs(points[0][0]) < 1
    turns = [ax * by - ay * bx for (ax, ay), (bx, by) in zip(points, [*points[1:], points[0]], strict=True)]
    assert seats == 2 or all(turn < 0 for turn in turns)


@pytest.mark.parametrize(("language", "colour"), [("en", True), ("nb", False)])
@pytest.mark.parametrize("seats", SEATS)
def test_everything_that_matters_is_on_view_at_80_by_24(seats, language, colour):
    def is_late_in_a_big_trick(view, _):
        round_ = view.game.round
        return (
            round_
            and round_.number > 3
            and round_.cards > 3
            and round_.taken
            and len(round_.trick) == seats - 1
        )

    events = until(whole_game(start(seats, trump="setesdal")), is_late_in_a_big_trick)
    view, canvas, plan = (
        view_after(events),
        painted(screen_after(events, language), colour=colour),
        layout(80, 24, seats),
    )
    round_, top = view.game.round, rows(canvas)[0]

    def label(card):
        return rank_label(card.rank) + card.suit.symbol

    assert f" {round_.number}/" in top
    assert f"★ undertrumf {round_.trump[0].suit.symbol}  ★★ overtrumf {round_.trump[1].suit.symbol}" in top
    columns = [within(canvas, plan.hand).index(label(card)) for card in view.hand]
    assert columns == sorted(columns)
    for play in round_.trick:
        assert label(play.card) in within(canvas, plan.places[play.seat].card)
    for seat, place in enumerate(plan.places):
        name, figures = within(canvas, place.plate).split("\n")
        assert NAMES[seat] in name and f" {view.game.totals[seat]}p" in name
        assert ("▸" in name) == (seat == round_.turn)
        assert figures.split()[1:4:2] == [str(round_.bid(seat)), str(round_.tricks(seat))]
        assert bool(within(canvas, place.button).strip()) == (seat == round_.dealer)


@pytest.mark.parametrize(("seats", "size"), [(2, (60, 22)), (5, (80, 24)), (10, (80, 24)), (6, (140, 42))])
def test_awkward_names_and_huge_scores_keep_every_row_its_width(seats, size):
    opening = start(seats, names=AWKWARD_NAMES, max_cards=2, opp_ned=True, made=(10_000,), missed=(-10_000,))
    screen = screen_after([opening], "nb")
    for event in whole_game(opening)[1:]:
        screen._model.apply(event)
        assert {cell_len(row) for row in rows(painted(screen, size))} == {size[0]}
    canvas = Canvas(*size, colour=True)
    end_screen(canvas, screen.scene, (), Texts("nb"))
    assert {cell_len(row) for row in rows(canvas)} == {size[0]}
    assert "[bold re" in within(canvas, canvas.box)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text("a 寿🃏\u0301\u200d\ufe0fø", max_size=30).map(clean), st.integers(2, 12), st.integers(-4, 12))
def test_text_never_takes_more_cells_than_it_is_given(text, room, x):
    assert cell_len(fit(text, room)) <= room or fit(text, room) == text
    assert all(width(line) <= room for line in wrap(text, room))
    assert sum(width(line.replace(" ", "")) for line in wrap(text, room)) == width(text.replace(" ", ""))
    canvas = Canvas(12, 1, colour=True)
    canvas.write(0, 0, "寿" * 6)
    canvas.write(x, 0, text)
    assert cell_len(rows(canvas)[0]) == 12


def test_a_large_card_has_as_many_pips_as_its_rank():
    for card in DECK[:9]:
        canvas = Canvas(9, 7, colour=True)
        cards.card(canvas, canvas.box, card)
        assert within(canvas, canvas.box.inset(0, 1)).count("♣") == card.rank


@pytest.mark.parametrize("system", [ColorSystem.TRUECOLOR, ColorSystem.EIGHT_BIT, ColorSystem.STANDARD])
def test_the_suits_have_four_colours_on_any_colour_terminal(system):
    for colours, ground in (
        (inks.ON_PAPER, inks.PAPER),
        (inks.ON_PAPER, inks.CREAM),
        ([ink.fg for ink in inks.ON_DARK], inks.ROOM),
    ):
        seen = {Color.parse(colour).downgrade(system).get_truecolor() for colour in (*colours, ground)}
        assert len(seen) == len(Suit) + 1


@pytest.mark.parametrize("system", [ColorSystem.EIGHT_BIT, ColorSystem.STANDARD])
def test_no_text_melts_into_its_background_on_a_terminal_with_few_colours(system):
    opening = start(5, max_cards=2)
    screen, pairs = screen_after([opening]), set()
    for event in whole_game(opening)[1:]:
        screen._model.apply(event)
        canvas = painted(screen, (120, 32))
        pairs |= {(ink.fg, ink.bg) for y in range(32) for text, ink in canvas.spans(y) if text.strip(" ▄▀")}
    pairs |= {(colour, inks.SHADED) for colour in inks.ON_SHADED} | {
        (colour, inks.PANEL) for colour in inks.SEATS
    }
    assert not [
        pair for pair in pairs if len({Color.parse(one).downgrade(system).number for one in pair}) == 1
    ]


def test_the_full_screen_and_plain_mode_put_the_same_result_in_the_same_order():
    totals = 0, 22, 11, 0
    events = [start(4), Score(1, (0,) * 4, (0,) * 4, totals, totals), Out(1, "cheated"), Out(2, "knockout")]
    events.append(Result(totals, (0, 3), (0, None, 0, 0), 0, complete=True))
    scene, canvas = screen_after(events).scene, Canvas(80, 24, colour=True)
    end_screen(canvas, scene, (), Texts("en"))
    places = [row.split()[:2] for row in rows(canvas) if re.match(r" *(\d\.|–) ", row)]
    assert places == [["1.", "Kari"], ["1.", "Ingrid"], ["3.", "Bjørn"], ["–", "Ola"]]
    spoken = describe.ending(scene.game, Texts("en"))[1:5]
    assert all(name in line for (_, name), line in zip(places, spoken, strict=True))


@pytest.mark.parametrize(
    ("winners", "headline"), [((0,), "You win!"), ((1,), "Ola wins!"), ((0, 1), "You and Ola share the win!")]
)
def test_the_headline_calls_the_reader_you(winners, headline):
    scene = screen_after([start(2), Result((5, 5), winners, (0, 0), 0, complete=True)]).scene
    canvas = Canvas(80, 24, colour=True)
    end_screen(canvas, scene, (), Texts("en"))
    assert f"★ {headline} ★" in within(canvas, canvas.box)


def test_the_sheet_has_bids_tricks_running_totals_and_the_rounds_to_come():
    lines = scores.sheet(view_after(scored((11, 0, 0), (22, 11, 0))).game, 72, Texts("en"))
    assert ["".join(text for text, _ in line).split() for line in lines] == [
        ["Round", "Kari", "Ola", "Bjørn"],
        ["Total", "22", "11", "0"],
        ["1", "(1)", "1✓", "11", "1/0", "0", "1/0", "0"],
        ["2", "(2)", "1✓", "22", "1✓", "11", "1/0", "0"],
        ["3", "(2)"],
        ["4", "(1)"],
    ]


def test_a_sjobaep_keeps_the_title_at_the_seat():
    events = until(whole_game(start(4)), lambda view, _: view.game.round and view.game.round.number == 2)
    canvas = painted(screen_after([events[0], Call("sjobaep", 2), *events[1:]]))
    assert [within(canvas, place.tag).strip(" ▄▀") for place in layout(80, 24, 4).places] == [
        "you", "pos", "sjøbæp", "anti-pos",
    ]  # fmt: skip
