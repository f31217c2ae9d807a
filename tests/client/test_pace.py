import pytest

from p2p_selbu.client.notices import Answered, CatchingUp
from p2p_selbu.client.pace import CountWord, Pacer, Turn
from p2p_selbu.client.preferences import PACES
from p2p_selbu.game.events import Bid, Bids, Out, Play, Trick
from p2p_selbu.game.view import Ask
from tests.ui.tui.stories import cards, start, until, whole_game

(ACE,) = cards("SA")
ASK = Ask("card", (ACE,))


def pacer_with(*notices):
    pacer = Pacer()
    for notice in notices:
        pacer.add(notice, 0)
    return pacer


def shown(pacer, now=0):
    """Each update with the time when it is shown."""
    updates = []
    while (wait := pacer.wait(now)) is not None:
        now += wait + 1e-9
        updates.append((now, pacer.take(now)))
    return updates


def test_the_bids_come_after_a_count_of_three():
    bids = Bids((1, 0), "exact")
    times, updates = zip(*shown(pacer_with(start(2), bids))[1:], strict=True)
    assert updates == (CountWord(1), CountWord(2), CountWord(3), bids)
    assert 1 < times[-1] < 2.5


def test_bids_in_turn_come_one_by_one_with_no_count():
    told = Bid(0, 1), Bid(1, 0), Bids((1, 0), "exact")
    times, updates = zip(*shown(pacer_with(start(2, bidding="in-turn"), *told))[1:], strict=True)
    assert updates == told and times[1] - times[0] > 0.5


@pytest.mark.parametrize(("rounds", "least"), [(1, 1.0), (10, 0.6)])
def test_a_finished_trick_stays_even_when_bots_have_played_the_whole_game(rounds, least):
    events = whole_game(start(4, max_cards=rounds))
    updates = shown(pacer_with(*events))
    assert [update for _, update in updates if not isinstance(update, CountWord)] == events
    for place, (when, update) in enumerate(updates):
        if isinstance(update, Trick):
            assert next(later for later, _ in updates[place:] if later > when + 0.01) - when > least


@pytest.mark.parametrize(("pace", "seconds"), [("slow", 2.24), ("normal", 1.4), ("fast", 0.63)])
def test_the_pace_sets_how_long_a_trick_stays(pace, seconds):
    pacer = Pacer(lambda: PACES[pace])
    pacer.add(Trick(0), 0)
    pacer.add(Play(0, ACE), 0)
    assert shown(pacer)[-1][0] == pytest.approx(seconds)


def test_a_slow_opponent_adds_no_pause():
    pacer = pacer_with(start(2), Play(0, ACE))
    shown(pacer)
    pacer.add(Play(1, ACE), 5)
    assert pacer.wait(5) == 0


@pytest.mark.parametrize(("by", "waits"), [("you", False), ("bot", True)])
def test_only_your_own_card_is_shown_at_once(by, waits):
    updates = shown(pacer_with(start(2), Play(1, ACE), Answered(ACE, by), Play(0, ACE)))
    assert (updates[-1][0] > 0.1) == waits


def test_old_news_has_no_pauses_and_no_count():
    updates = shown(pacer_with(CatchingUp(True), *whole_game(start(3, max_cards=2)), CatchingUp(False)))
    assert updates[-1][0] < 0.001
    assert not any(isinstance(update, CountWord) for _, update in updates)


@pytest.mark.parametrize(("clock", "longest"), [(None, 10), (8, 2)])
def test_a_question_is_not_held_back_long_and_never_for_much_of_the_clock(clock, longest):
    events = until(whole_game(start(4, turn_seconds=clock)), lambda view, _: len(view.game.sheet) == 3)
    when, update = shown(pacer_with(*events, ASK))[-1]
    assert update == Turn(ASK, clock)
    assert longest / 2 < when < longest + 0.01


@pytest.mark.parametrize("closer", [Answered(ACE, "clock"), Out(1, "left"), start(2)])
def test_a_question_that_closed_before_it_was_shown_is_never_shown(closer):
    updates = shown(pacer_with(start(2), Trick(0), ASK, closer))
    assert [update for _, update in updates] == [start(2), Trick(0), closer]


def test_skipping_ends_one_pause_and_leaves_the_next():
    pacer = pacer_with(Trick(0), Play(0, ACE), Play(1, ACE))
    assert [pacer.take(0), pacer.take(0)] == [Trick(0), None]
    pacer.skip()
    assert [pacer.take(0), pacer.take(0)] == [Play(0, ACE), None]
