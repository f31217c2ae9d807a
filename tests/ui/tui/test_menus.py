"""Votes, pausing, rematch answers and lessons."""

import pytest
from msgspec import structs

from p2p_selbu.client import notices
from p2p_selbu.client.commands import Answer, Drop, LeaveTable, Proceed
from p2p_selbu.client.interface import Paused
from p2p_selbu.game.events import Bid, Bids
from p2p_selbu.game.view import Ask
from tests.ui.tui.player import Player
from tests.ui.tui.stories import NAMES, cards, deal, lobby, start, whole_game

DEALT = start(3), deal("HK H2", seats=3)
ALONE = notices.Listening("10.0.0.7:7580"), *DEALT, notices.Waiting((1, 2), alone=True)


def test_someone_who_reaches_nobody_sees_the_game_and_their_address_and_is_not_invited_to_vote():
    shown = Player(*ALONE).look()
    assert "K♥" in shown and "your own network" in shown and "10.0.0.7:7580" in shown
    assert "vote" not in shown


def test_a_vote_that_would_end_your_own_game_says_so_and_waiting_is_the_default():
    player = Player(*ALONE).type("v↑⏎")
    assert "ends your game for good" in player.look()
    assert player.type("⏎").sent == []
    assert player.type("v↑⏎↑⏎").sent == [Drop(2)]


@pytest.mark.parametrize("keys", ["v↓⏎", "⎋↑↑⏎"])
def test_pausing_is_offered_where_the_table_waits_and_keeps_the_seat(keys):
    player = Player(*ALONE).type(keys)
    assert isinstance(player.failure, Paused) and player.sent == []
    assert "selbu-p2p resume" in player.live.parting_words()[0]


def test_both_codes_can_be_looked_up_during_the_game():
    code = notices.TableCode(cards("SA H2 D3 C4 ST"))
    shown = Player(notices.Fingerprint("7f3a 92bd"), *DEALT, code).type("⎋↑↑↑⏎").look()
    assert "7f3a 92bd" in shown and "♠A   ♥2   ♦3   ♣4   ♠10" in shown


@pytest.mark.parametrize("where", ["end", "lobby", "connecting"])
def test_it_is_shown_who_has_asked_for_a_rematch(where):
    events = whole_game(start(4, max_cards=1))
    before = {"end": [*events, notices.End(events[-1], "ab", "x")], "lobby": [lobby()], "connecting": []}
    shown = Player(*before[where], notices.RematchAnswers(("Ola",), ("Bjørn",), ())).look()
    assert "In for a rematch: Ola." in shown


def test_a_lesson_waits_for_enter_and_leaving_the_tutorial_keeps_no_seat():
    player = Player(*DEALT, notices.Lesson("tui.no-trick-yet", waits=True))
    assert "No trick has" in player.look() and "Press Enter to go on." in player.look()
    assert player.type("⏎⏎").sent == [Proceed()]
    assert player.live.parting_words() == [] and player.type("⎋↑⏎").sent[-1] == LeaveTable()


def test_in_turn_one_bidder_is_awaited_and_the_hooked_bid_is_refused_with_its_reason():
    player = Player(start(3, seat=2, bidding="hook"), DEALT[1], Bid(0, 1))
    assert "Ola is choosing a bid" in player.look()
    player.tell(Bid(1, 0), Ask("bid", (0, 2)))
    assert "You bid last, and may not bid 1." in player.look()
    assert "may not add up" in player.type("1").look()
    assert player.type("⏎2⏎").sent == [Answer(2)]


def test_thirteen_can_be_bid():
    hand = deal(" ".join(f"C{rank}" for rank in "23456789TJQKA"), seats=2)
    assert Player(start(2, max_cards=13), hand, Ask("bid", tuple(range(14)))).type("13⏎").sent == [Answer(13)]


def test_a_seat_cannot_be_taken_back_in_a_game_that_has_ended_ahead_of_the_screen():
    events = whole_game(start(2, max_cards=1))
    player = Player(*events[:2], notices.AutoChanged(True))
    for notice in (*events[2:], notices.End(events[-1], "ab", "x")):
        player.live._receive(notice, 0)
    assert "The bot has played the game to its end." in player.look() and player.type("a").sent == []


def test_a_lesson_that_explains_a_question_comes_with_it():
    player = Player(*DEALT, Bids((1, 0, 0), "under"))
    for notice in notices.Lesson("tui.no-trick-yet"), Ask("card", DEALT[1].hand):
        player.live._receive(notice, 0)
    assert player.live.state.lesson is None and player.live.state.ask is None


def test_the_word_that_nobody_can_be_reached_goes_when_somebody_can():
    player = Player(*ALONE, notices.Status("table.alone"))
    assert "and the game goes on when" in " ".join(player.look().split()[-45:])
    player.tell(notices.Waiting(()))
    assert player.live._overlays.note is None


def test_the_lobby_says_who_has_the_old_release_until_they_go():
    player = Player(structs.replace(lobby(), protocol=1, old_release=("Ola",)))
    assert "Ola has release 1.0, so the newer house rules are off" in player.look()
    player.tell(lobby())
    assert "Nobody here has an older release any more" in player.look()


def test_a_refusal_hides_no_part_of_a_lesson_and_a_lesson_that_is_over_is_not_shown_again():
    lesson = notices.Lesson("vote.ends")  # any text of two lines
    player = Player(*DEALT, lesson, Ask("bid", (0, 1, 2))).type("7⏎")
    assert "You cannot bid 7" in player.look() and "pausing loses nothing." in player.look()
    assert "pausing loses nothing." in player.look().splitlines()[-2]
    player.tell(notices.Answered(1, "you"))
    assert "Going on without" not in player.look()


def test_a_stray_word_over_a_panel_is_refused_once():
    assert Player(*DEALT).type("bra⏎").look().count("does nothing") == 1


def test_leaving_the_wait_for_a_rematch_asks_first():
    player = Player(notices.RematchAnswers((), ("Ola",), ()))
    assert player.type("⎋⏎").sent == [] and player.type("⎋↓⏎").sent == [LeaveTable()]


def test_once_you_have_voted_you_see_who_has_not():
    player = Player(start(4), deal("HK H2", seats=4), notices.Waiting((3,)), notices.Voted(1, (3,)))
    assert "Yet to vote" not in player.look()
    player.tell(notices.Voted(0, (3,)))
    assert f"Yet to vote: {NAMES[2]}." in player.look((60, 22))


@pytest.mark.parametrize(
    ("language", "told", "last_words"),
    [
        ("en", Ask("bid", (0, 1, 2)), "then Enter."),
        ("nb", Ask("bid", (0, 1, 2)), "så Enter."),
        ("nb", notices.Waiting((1,)), "pause."),
    ],
)
def test_the_smallest_window_shows_the_note_under_the_hand_to_its_end(language, told, last_words):
    assert (
        Player(*DEALT, told, language=language).look((60, 22)).splitlines()[-2].strip().endswith(last_words)
    )


def test_the_smallest_window_shows_the_menus_values_whole():
    player = Player(*DEALT, language="nb").type("⎋")
    assert "vanlig" in player.look((60, 22)) and "‹ vanlig ›" in player.type("↓").look((60, 22))
