"""Any key or click, at any moment of a game and in any window, and the screen goes on."""

import random
import time
from fractions import Fraction

import pytest

from p2p_selbu.bots import coach
from p2p_selbu.client import notices
from p2p_selbu.game.events import GameEvent, Out
from p2p_selbu.game.settlement import Payment
from p2p_selbu.game.view import View
from p2p_selbu.ui.texts import Texts
from p2p_selbu.ui.tui.draw.canvas import Canvas
from p2p_selbu.ui.tui.input.controls import Press
from p2p_selbu.ui.tui.screens.review import Review
from tests.ui.tui.driver import piloted, seated, showing
from tests.ui.tui.player import Player
from tests.ui.tui.stories import AWKWARD_NAMES, as_told_live, changing_game, lobby, start, whole_game

SIZES = (60, 22), (80, 24), (79, 40), (112, 22), (140, 42), (20, 5)
SEEDS = range(4)


def fiddle(content, rng):
    """Straight at what the window shows, since the pilot would take minutes over this many."""
    canvas = Canvas(*rng.choice(SIZES), colour=rng.random() < 0.8)
    content.paint(canvas)
    assert all(len(row) == canvas.box.w for row in (*canvas.cells, *canvas.inks))
    content.touched(Press(name := rng.choice("19akhqw/ø"), time.monotonic(), name))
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
    story += [notices.End(events[-1], "ab", "寿" * 200, disputed=AWKWARD_NAMES[1:2])] * 20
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
                fiddle(live, rng)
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
            fiddle(table.app.content, rng)


def news_of_the_roster(rng):
    def knock(name):
        waiting = AWKWARD_NAMES[: rng.randrange(10)]
        return notices.Knock(name, waiting, rng.choice((None, True, False)), *rng.choices((True, False), k=2))

    return rng.choice((
        notices.Knocks(tuple(map(knock, rng.sample(AWKWARD_NAMES, rng.randrange(5))))),
        notices.Going(rng.choice((None, "retire", "bot", "friend")), rng.choice(AWKWARD_NAMES)),
        notices.SeatHeld(rng.choice((None, 1)), rng.random() < 0.5),
        notices.Waiting(tuple(rng.sample(range(4), rng.randrange(4)))),
        notices.Voted(rng.randrange(3), (1,), rng.random() < 0.5),
        notices.Fingerprint(str(rng.random())),
    ))  # fmt: skip


@pytest.mark.parametrize(("seats", "seat"), [(4, 0), (9, 1), (5, None), (9, 2)])
def test_a_table_where_people_come_and_go_survives_a_monkey(seats, seat, monkeypatch):
    monkeypatch.setattr(coach, "review", lambda events, progress: ())
    rng, events = random.Random(seats), changing_game(seats, seat=seat, names=AWKWARD_NAMES)
    payments = tuple(Payment(name, AWKWARD_NAMES[0], 12345) for name in AWKWARD_NAMES[1:seats])
    evening = notices.Evening(3, tuple((name, Fraction(-7, 3)) for name in AWKWARD_NAMES[:seats]), payments)
    story = [*[notices.GameRunning(AWKWARD_NAMES)] * 5, evening, *[lobby(AWKWARD_NAMES)] * 10]
    story += [*as_told_live(events), *[notices.End(events[-1], "ab", "x")] * 20]
    live, is_old = Player(language=("en", "nb")[seats % 2]).live, False
    for notice in story:
        is_old = notice.active if isinstance(notice, notices.CatchingUp) else is_old
        live._receive(notice, 0)
        if not is_old:
            if isinstance(notice, GameEvent):
                live._receive(news_of_the_roster(rng), 0)
            live._catch_up()
            fiddle(live, rng)
    assert live.state.view.game.result == events[-1]
