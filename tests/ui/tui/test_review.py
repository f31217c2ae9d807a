import threading

from p2p_selbu.bots import coach
from p2p_selbu.game.events import Deal, Play
from p2p_selbu.ui.texts import Texts, card_label
from p2p_selbu.ui.tui.screens.review import Review
from tests.ui.tui.driver import piloted, showing
from tests.ui.tui.stories import NAMES, start, whole_game


def game(seats, **rules):
    return whole_game(start(seats, seat=None, rounds="down-up", **rules))


def first_round(events):
    second = next(index for index, event in enumerate(events) if isinstance(event, Deal) and event.round == 2)
    return [event for event in events[:second] if isinstance(event, Play)]


def hands_shown(table):
    return "\n".join(table.rows[16:21])


@piloted
async def test_every_hand_is_open_at_80_by_24_and_a_played_card_leaves_it(monkeypatch):
    monkeypatch.setattr(coach, "review", lambda events, progress: ())
    for seats in (5, 6, 10):
        events = game(seats)
        plays = first_round(events)
        async with showing(Review(events, Texts("en"))) as table:
            assert all(card_label(play.card) in hands_shown(table) for play in plays)
            await table.press("right", "right")
            assert card_label(plays[0].card) not in hands_shown(table)
            await table.press("left")
            assert card_label(plays[0].card) in hands_shown(table)


@piloted
async def test_the_replay_goes_by_round_to_the_result_and_back(monkeypatch):
    monkeypatch.setattr(coach, "review", lambda events, progress: ())
    async with showing(Review(game(3, max_cards=2), Texts("en"))) as table:
        await table.press("down", "down", "down", "up")
        assert "Round 3/4" in table.text
        await table.press("end")
        assert "Margin" in table.text
        await table.press("home", "space")
        await table.wait(lambda: "locked in" not in table.text and "bid on 2 tricks  " not in table.text)


@piloted
async def test_the_costliest_moves_are_marked_once_the_coach_is_done_and_nothing_waits_for_it(monkeypatch):
    events, may_finish = game(3, max_cards=2), threading.Event()
    index, play = [(index, event) for index, event in enumerate(events) if isinstance(event, Play)][-5]
    better = events[
        -1 - next(back for back, event in enumerate(reversed(events)) if isinstance(event, Play))
    ].card

    def review(_, progress):
        progress(1, 2)
        may_finish.wait(20)
        return (coach.Mistake(index, 4, play.seat, play.card, better, 6.5),)

    monkeypatch.setattr(coach, "review", review)
    async with showing(Review(events, Texts("en"))) as table:
        await table.press("down")
        await table.see("going through the game… 50%")
        assert "Round 2/4" in table.text and "!" not in table.rows[15]
        may_finish.set()
        await table.wait(lambda: "!" in table.rows[15])
        await table.press("m")
        assert "Round 4/4" in table.text
        assert (
            f"{NAMES[play.seat]} played {card_label(play.card)}; {card_label(better)} was better"
            in table.text
        )


@piloted
async def test_the_replay_goes_first_to_the_readers_own_costliest_moves(monkeypatch):
    events = game(3, max_cards=2)
    plays = [(index, event) for index, event in enumerate(events) if isinstance(event, Play)]
    own, other = ([each for each in plays if each[1].seat == seat] for seat in (1, 2))
    why = coach.Reason("hint.lose")
    mistakes = [
        coach.Mistake(index, 1, play.seat, play.card, play.card, cost, why)
        for (index, play), cost in ((other[0], 9), (own[0], 2), (own[-1], 5))
    ]
    monkeypatch.setattr(coach, "review", lambda events, progress: mistakes)
    async with showing(Review(events, Texts("en"), reader=NAMES[1])) as table:
        await table.see("5.0 points. Why")
        assert "! You played" in table.text and "this card is sure to lose" in table.text
        for shown in "2.0 points. Why", f"! {NAMES[2]} played":
            await table.press("m")
            assert shown in table.text


@piloted
async def test_bids_in_turn_are_steps_and_a_forehead_round_shows_every_card(monkeypatch):
    monkeypatch.setattr(coach, "review", lambda events, progress: ())
    events = whole_game(start(3, seat=None, max_cards=1, bidding="in-turn", forehead=True))
    async with showing(Review(events, Texts("en"))) as table:
        assert all(card_label(play.card) in hands_shown(table) for play in first_round(events))
        for bids in 1, 2:
            await table.press("right")
            assert len(table.app.content._scene.round.heard) == bids
