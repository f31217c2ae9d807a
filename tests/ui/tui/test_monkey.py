"""Any key or click, at any moment of a game and in any window, and the screen goes on."""

import random
import time

import pytest

from p2p_selbu.bots import coach
from p2p_selbu.client import notices
from p2p_selbu.game.events import Out
from p2p_selbu.game.view import View
from p2p_selbu.ui.texts import Texts
from p2p_selbu.ui.tui.controls import Press
from p2p_selbu.ui.tui.draw.canvas import Canvas
from p2p_selbu.ui.tui.review import Review
from tests.ui.tui.driver import piloted, seated, showing
from tests.ui.tui.stories import AWKWARD_NAMES, lobby, start, whole_game

SIZES = (60, 22), (80, 24), (79, 40), (112, 22), (140, 42), (20, 5)
SEEDS = range(4)


def fiddle(table, rng):
    """Straight at what the window shows, since the pilot would take minutes over this many."""
    content = table.app.content
    canvas = Canvas(*rng.choice(SIZES), colour=rng.random() < 0.8)
    content.paint(canvas)
    assert all(len(row) == canvas.box.w for row in (*canvas.cells, *canvas.inks))
    content.touched(Press(name := rng.choice("19akhq/ø"), time.monotonic(), name))
    if content.field:
        rng.choice((content.field.submit, content.field.cancel))(rng.choice(("", "5, -5", "[/]寿" * 90)))
    elif canvas.spots and rng.random() < 0.3:
        spot = rng.choice(canvas.spots)
        (spot.hover if spot.hover and rng.random() < 0.5 else spot.click)()
    else:
        rng.choice(content.offered()).action()


def opening(seed, seat):
    seats, trump = (2, 5, 7, 10)[seed % 4], ("one", "none", "setesdal")[seed % 3]
    rules = {"bidding": "hook", "forehead": True} if seed % 2 else {"opp_ned": True}
    return start(seats, seat=seat, names=AWKWARD_NAMES, trump=trump, max_cards=2, turn_seconds=60, **rules)


@pytest.mark.parametrize("seed", SEEDS)
@piloted
async def test_a_live_table_survives_a_monkey(seed, monkeypatch):
    rng, events = random.Random(seed), whole_game(opening(seed, 0), seed)
    cut = rng.randrange(3, 20)
    story = [*[lobby(AWKWARD_NAMES[:3])] * 40, *events[:cut], Out(rng.randrange(2), "voted"), *events]
    story += [notices.End(events[-1], "ab", "寿" * 200)] * 20
    async with seated(language=("en", "nb")[seed % 2]) as table:
        monkeypatch.setattr(coach, "review", lambda events, progress: ())
        live, view = table.app.content, View.begin(events[0])
        monkeypatch.setattr(table.app, "finish", lambda *_: None)
        monkeypatch.setattr(live, "_thread", None)
        for notice in story:
            told = [notice]
            if not isinstance(notice, notices.Lobby | notices.End):
                view = view.after(notice)
                told += [
                    notices.Waiting(tuple(rng.sample(range(2), rng.randrange(3)))),
                    *filter(None, [view.ask]),
                ]
            for each in told:
                live._receive(each, 0)
                live._catch_up()
                fiddle(table, rng)
        assert live.parting_words()[-1].endswith("寿")
        table.session.stop()


@pytest.mark.parametrize("seed", SEEDS)
@piloted
async def test_a_replay_survives_a_monkey(seed, monkeypatch):
    monkeypatch.setattr(coach, "review", lambda events, progress: ())
    rng = random.Random(seed)
    async with showing(Review(whole_game(opening(seed, None), seed), Texts("nb"))) as table:
        monkeypatch.setattr(table.app, "finish", lambda *_: None)
        for _ in range(150):
            fiddle(table, rng)
