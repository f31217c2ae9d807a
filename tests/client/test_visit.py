from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from p2p_selbu.client import notices
from p2p_selbu.client.commands import InputEnded, LeaveTable, PlayForced
from p2p_selbu.client.preferences import Preferences
from p2p_selbu.client.settings import SessionSettings
from p2p_selbu.client.visit import Visit
from p2p_selbu.game.events import Out
from p2p_selbu.game.view import Ask
from tests.ui.tui.stories import lobby, start, whole_game

GAME = whole_game(start(2, max_cards=1))
ENDED = *GAME, notices.End(GAME[-1], "ab", "game.selbu")


def session(again=None, *, interactive=True, **settings):
    settings = SessionSettings(home=Path(), interactive=interactive, **settings)
    return SimpleNamespace(settings=settings, rematch=lambda: again)


def visit_after(*told, **settings):
    """At a table that can have a rematch."""
    visit = Visit(session(session(**settings), **settings))
    for notice in told:
        visit.after(notice)
    return visit


def test_a_screen_can_follow_two_games_with_the_visit_alone():
    second = session()
    visit, phases = Visit(session(second)), []
    for is_wanted in True, False:
        for notice in notices.Listening("127.0.0.1:7580"), lobby(), *ENDED:
            visit.after(notice)
            phases.append(visit.phase)
        (command,) = visit.answer_rematch(is_wanted)
        assert command == LeaveTable()
        visit.sent(command)
        phases.append(visit.phase)
        if is_wanted:
            assert visit.rematch() == [] and visit.session is second
            assert visit.state.view is None and visit.parting() is None
    game = ["arriving", "lobby", *["playing"] * len(GAME), "ended"]
    assert phases == [*game, "rematching", *game, "gone"]


def test_a_rematch_is_offered_only_after_the_end_of_a_table_that_can_have_one():
    assert not visit_after(*GAME).offers_rematch
    assert visit_after(*ENDED).offers_rematch
    last = Visit(session())
    for notice in ENDED:
        last.after(notice)
    assert not last.offers_rematch
    last.answer_rematch(True)
    assert last.phase == "gone"


@pytest.mark.parametrize("command", [LeaveTable(), InputEnded()])
def test_no_rematch_is_offered_to_one_who_went_before_the_end(command):
    visit = visit_after(*GAME)
    visit.sent(command)
    visit.after(ENDED[-1])
    assert not visit.offers_rematch and visit.parting() == "result"


@pytest.mark.parametrize("take_back", [lambda v: v.answer_rematch(False), lambda v: v.sent(InputEnded())])
def test_a_yes_can_be_taken_back_until_the_rematch_begins(take_back):
    visit = visit_after(*ENDED)
    visit.answer_rematch(True)
    take_back(visit)
    assert visit.phase == "gone"


def test_only_a_session_that_waits_for_the_answer_is_told_to_leave_and_only_once():
    visit = visit_after(*ENDED)
    assert [visit.answer_rematch(True), visit.answer_rematch(True)] == [[LeaveTable()], []]
    assert visit_after(*ENDED, interactive=False).answer_rematch(False) == []


def test_under_a_bot_nobody_is_known_to_be_there_until_they_take_a_turn():
    assert visit_after(*GAME[:2]).is_attended
    assert not visit_after(*GAME[:2], bot="easy").is_attended
    assert visit_after(*GAME[:2], Ask("bid", (0, 1)), bot="easy").is_attended


@pytest.mark.parametrize("at_first", [False, True])
@pytest.mark.parametrize("is_confirmed", [False, True])
def test_the_choice_of_forced_cards_carries_over_even_if_the_session_never_answered(at_first, is_confirmed):
    visit = visit_after(*ENDED, plays_forced=at_first)
    if is_confirmed:
        visit.after(notices.PlayForcedChanged(not at_first))
    else:
        visit.prefer(Preferences(play_forced=not at_first))
    visit.answer_rematch(True)
    assert visit.rematch() == [PlayForced(not at_first)]


def test_a_new_pace_is_remembered_with_the_persons_choice_of_forced_cards_and_not_the_tutorials():
    remembered = []
    visit = Visit(session(plays_forced=False), Preferences(play_forced=True), remembered.append)
    visit.prefer(replace(visit.preferences, pace="slow"))
    assert remembered == [Preferences("slow", play_forced=True)]


@pytest.mark.parametrize(
    ("told", "parting"),
    [
        ([], None),
        ([lobby()], None),
        ([start(3)], "seat-kept"),
        ([start(3, seat=None)], None),
        ([start(3), Out(0, "knockout")], None),
        ([start(3), notices.Lesson("learn.end")], None),
        ([start(3), notices.Goodbye("bot")], "goodbye"),
        ([*GAME, notices.Goodbye("retired"), ENDED[-1]], "result"),
    ],
    ids=["arriving", "lobby", "seated", "watching", "out", "tutorial", "handed over", "ended"],
)
def test_what_is_said_on_parting(told, parting):
    assert visit_after(*told).parting() == parting


def test_no_seat_is_said_to_be_kept_for_one_who_has_left():
    visit = visit_after(start(3))
    visit.sent(LeaveTable())
    assert visit.phase == "gone" and visit.parting() is None
