"""Knocks, the ways to leave, stand-ins, a story that is told again, and the evening's payments."""

from dataclasses import replace
from fractions import Fraction

import pytest

from p2p_selbu.client import notices
from p2p_selbu.client.commands import (
    Admit,
    Answer,
    Auto,
    ChooseLate,
    Drop,
    HandOver,
    LeaveTable,
    Retire,
    Say,
    TakeSeat,
)
from p2p_selbu.client.notices import CatchingUp, Knock, Knocks
from p2p_selbu.client.pace import TRICK_STAYS, Pacer, Retold
from p2p_selbu.game.events import Bids, Deal, Out, Score, Seated, Trick
from p2p_selbu.game.settlement import Payment
from p2p_selbu.game.story import retold
from p2p_selbu.game.view import Ask
from p2p_selbu.ui.texts import Texts
from p2p_selbu.ui.tui.draw.canvas import Canvas
from p2p_selbu.ui.tui.draw.chart import gaps
from p2p_selbu.ui.tui.screens.review import Review
from tests.client.test_pace import shown
from tests.ui.tui.driver import piloted, seated
from tests.ui.tui.player import Player
from tests.ui.tui.stories import (
    NAMES,
    as_told_live,
    cards,
    changing_game,
    deal,
    lobby,
    start,
    until,
    view_after,
)


def dealt(seats=3, **more):
    return replace(start(seats, **more), protocol=2), deal("HK H2", seats=seats)


def first(events, kind):
    return until(events, lambda _, event: isinstance(event, kind))


def words(player):
    return " ".join(player.look().split())


def ending(events, payers):
    payments = tuple(Payment(name, "Kari", 1100) for name in NAMES[1 : payers + 1])
    points = ("Kari", Fraction(11 * payers)), *((each.payer, Fraction(-11)) for each in payments)
    return *events[:-1], notices.Evening(2, points, payments), events[-1], notices.End(events[-1], "ab", "x")


PER = Knocks((Knock("Per", ("Kari", "Ola")),))
BID = Ask("bid", (0, 1, 2))
GAME = changing_game()


@pytest.mark.parametrize(("keys", "asks"), [("⏎", True), ("↓⏎", False), ("⎋⏎⏎", True)])
def test_a_running_game_offers_a_seat_or_watching(keys, asks):
    player = Player(notices.GameRunning(("Kari", "Ola")))
    assert "It began with Kari and Ola." in player.look()
    assert player.type(keys).sent == [ChooseLate(asks)]


@pytest.mark.parametrize(
    ("knock", "told"),
    [
        (Knock("Per", ("Kari", "Ola"), is_ours=True), "Yet to answer: Kari and Ola."),
        (Knock("Per", (), is_ours=True), "you are dealt in from the next round"),
        (Knock("Per", (), is_ours=True, has_room=False), "The table is full"),
        (Knock("Per", ("Ola",), is_ours=True, has_room=False), "hands over theirs. Yet to answer: Ola."),
    ],
)
def test_whoever_knocks_sees_how_it_stands_and_has_no_say(knock, told):
    player = Player(*changing_game(seat=None)[:2], Knocks((knock,)))
    assert told in words(player) and "w answer" not in player.look()


def test_no_seat_is_promised_when_more_ask_than_fit():
    ours, eva = Knock("Per", (), is_ours=True), Knock("Eva", ("Ola",))
    player = Player(*dealt(9, seat=None), Knocks((ours, eva)))
    assert "not seats for all who ask" in words(player)
    player.tell(Knocks((ours,)))
    assert "you are dealt in from the next round" in words(player)


def test_no_seat_is_promised_in_the_last_round():
    events = changing_game(seat=None)
    last_deal = max(at for at, event in enumerate(events) if isinstance(event, Deal))
    player = Player(CatchingUp(True), *events[: last_deal + 1], CatchingUp(False))
    player.tell(Knocks((Knock("Nils", (), is_ours=True),)))
    assert "too late for a seat" in words(player)


def test_a_bot_plays_on_for_one_who_was_alone_with_bots_until_a_latecomer_sat_down():
    player = Player(*dealt(2, owners=(None, 0))).type("b↓⏎")
    player.tell(CatchingUp(True), *dealt(3, owners=(None, 0, None)), CatchingUp(False), BID)
    assert player.sent == [Auto(True)]


def test_whoever_hands_over_sees_whose_yes_is_missing():
    player = Player(*dealt(), Knocks((Knock("Per", ("Ola",), answer=True),)), notices.Going("friend", "Per"))
    assert "Per is to take your seat. Yet to answer: Ola." in words(player)


def test_a_knock_is_answered_without_losing_the_chosen_bid_and_one_enter_too_many_bids_nothing():
    player = Player(*dealt(), BID).type("2")
    player.tell(PER)
    assert "Per asks for a seat. Press w" in player.look()
    assert player.type("…w↓⏎⏎").sent == [Admit("Per", True)]
    assert player.type("…⏎").sent[1:] == [Answer(2)]


@pytest.mark.parametrize("keys", ["y⏎", "ja⏎", "nei⏎", "wow⏎", "what⏎", "w⏎", "w⏎⏎", "↓⏎", "kh⏎"])
def test_no_stray_key_answers_a_knock(keys):
    player = Player(*dealt(), Bids((1, 0, 0), "under"), Ask("card", cards("H2 HK")), PER).type(keys)
    assert not any(isinstance(command, Admit) for command in player.sent)


def test_an_answer_is_shown_and_can_be_changed():
    player = Player(*dealt(), Knocks((Knock("Per", ("Ola",), answer=True),)))
    assert "Press w" not in player.look() and "Yet to answer: Ola." in player.look()
    assert "Yes, let Per in your answer" in words(player.type("w"))
    assert player.type("↑⏎").sent == [Admit("Per", False)]


def test_an_answer_cannot_land_on_somebody_who_knocked_while_the_menu_was_open():
    player = Player(*dealt(), PER).type("w↓")
    player.tell(Knocks((Knock("Åse", ("Kari",)),)))
    assert "no longer asks" in player.look() and player.type("⏎").sent == []


@piloted
async def test_a_knock_is_answered_with_the_mouse_in_the_middle_of_a_line_of_chat():
    async with seated(*dealt()) as table:
        await table.press("/", "w", "e")
        await table.tell(PER)
        await table.click("Per asks for a seat. Press")
        await table.click("Yes, let Per in")
        await table.press("l", "l", "enter")
        assert table.sent == [Admit("Per", True), Say("well")]


@pytest.mark.parametrize(
    ("keys", "sent"),
    [
        ("⏎", []),
        ("↓⏎", [HandOver("Per")]),
        ("↓↓⏎", [HandOver()]),
        ("↓↓↓⏎", [Retire()]),
        ("↑⏎⏎", []),
        ("↑⏎↓⏎", [LeaveTable()]),
    ],
)
def test_the_gentle_ways_to_leave_come_first(keys, sent):
    assert Player(*dealt(), PER).type("⎋↑⏎" + keys).sent == sent


@pytest.mark.parametrize("opening", [start(3), dealt(owners=(None, 0, 0))[0]])
def test_they_are_not_offered_at_a_version_1_table_or_to_someone_alone_with_bots(opening):
    assert Player(opening, dealt()[1]).type("⎋↑⏎↓⏎").sent == [LeaveTable()]


def test_retiring_from_a_game_of_two_says_that_it_ends():
    assert "the game ends with no winner" in Player(*dealt(2)).type("⎋↑⏎↓↓").look()


@pytest.mark.parametrize(("keys", "sent"), [("bye⏎", []), ("b↓⏎", [TakeSeat()]), ("⎋↑↑↑⏎", [TakeSeat()])])
def test_going_can_be_taken_back_but_not_by_a_stray_word(keys, sent):
    player = Player(*dealt(), notices.AutoChanged(True), notices.Going("bot"))
    assert "a bot takes your seat. Press b to stay." in words(player)
    assert player.type(keys).sent == sent


def test_the_goodbye_is_left_on_the_terminal():
    player = Player(*dealt(), notices.Going("retire"), notices.Goodbye("retired"))
    player.tell(notices.Status("roster.knock-gone", name="Per"))
    player.live._session_returned(None)
    assert player.failure is None and player.live.parting_words() == [
        "You have left the game, and the others play on."
    ]


def test_the_vote_offers_a_stand_in_first_and_shows_what_the_others_chose():
    votes = notices.Voted(1, (3,), stand_in=True), notices.Voted(2, (3,))
    player = Player(*dealt(4), notices.Waiting((3,)), *votes).type("v")
    assert "for Ingrid (recommended) chosen by Ola" in words(player)
    assert "without Ingrid chosen by Bjørn" in words(player)
    assert player.type("↓↓⏎v↑⏎").sent == [Drop(3, stand_in=True), Drop(3)]


def test_with_a_stand_in_a_game_of_two_does_not_end_and_a_bot_gets_none():
    player = Player(*dealt(2), notices.Waiting((1,))).type("v↓↓⏎")
    assert "ends your game" not in words(player) and "not a majority" in words(player)
    assert player.type("↑⏎").sent == [Drop(1, stand_in=True)]
    assert "stand in" not in Player(*dealt(owners=(None, None, 1)), notices.Waiting((2,))).type("v").look()


@pytest.mark.parametrize(("without", "is_asked"), [((2,), True), ((2, 3), False)])
def test_a_vote_is_asked_for_until_it_names_all_who_are_lost(without, is_asked):
    player = Player(*dealt(5), notices.Waiting((2, 3)), notices.Voted(0, without))
    assert ("Press v to vote" in words(player)) == is_asked


def test_the_bots_of_a_lost_player_need_no_vote_of_their_own():
    player = Player(*dealt(4, owners=(None, None, None, 2)), notices.Waiting((2, 3))).type("v")
    assert "without Bjørn" in player.look() and "without Ingrid" not in player.look()


def test_a_friend_is_not_said_to_play_again_where_a_bot_finished_the_round():
    *before, friend = until(GAME, lambda view, _: len(view.game.seated) == 3)
    player = Player(*before, notices.BotPlaying((2,)), friend, notices.BotPlaying(()))
    assert "Venn takes over" in player.look() and "plays again" not in player.look()


def test_the_felt_tells_only_of_the_latest_change_when_the_deal_between_two_is_left_out():
    late, (out, stand_in) = (
        first(GAME, Seated),
        [each for each in GAME if isinstance(each, Out | Seated)][1:3],
    )
    dealt_again = GAME[len(late)]
    player = Player(*late, dealt_again, out)
    player.tell(*(retold(event, view_after(late).game) for event in (*late, out)))
    player.tell(replace(stand_in, round=2))
    felt = " ".join("".join(player.look().splitlines()[:16]).split())
    assert "A bot stands in" in felt and "Sent plays" not in felt and "voted" not in felt


def test_a_seat_that_a_bot_holds_is_asked_back():
    player = Player(*changing_game(seat=None)[:2], notices.SeatHeld(1))
    assert "A bot holds your seat." in player.look() and player.type("b").sent == [TakeSeat()]
    player.tell(notices.SeatHeld(1, is_asked_for=True))
    assert "You have it back from the next round." in player.look() and "Press b" not in player.look()


def test_the_last_trick_and_the_score_keep_their_pauses_before_a_change_of_roster():
    pacer = Pacer()
    for notice in as_told_live(until(GAME, lambda _, event: isinstance(event, Deal) and event.round == 2)):
        pacer.add(notice, 0)
    last = {type(update): when for when, update in shown(pacer)}
    assert last[Score] - last[Trick] == pytest.approx(TRICK_STAYS)
    assert last[Retold] - last[Score] > 2 and last[Deal] - last[Seated] > 2
    assert last[Seated] == pytest.approx(last[Retold])


def test_nothing_on_the_screen_or_in_the_log_moves_while_the_story_is_told_again():
    told = as_told_live(first(GAME, Seated))
    again = told.index(CatchingUp(True))
    player = Player(*told[:3], notices.Chat("Ola", "hei"), *told[3:again])
    before = player.look(), player.look((140, 42))
    for notice in told[again:-1]:
        player.live._receive(notice, 0)
        player.live._catch_up()
        assert (player.look(), player.look((140, 42))) == before
    player.tell(told[-1])
    assert "Sent plays from round 2" in words(player) and "» Ola: hei" in player.look((140, 42))


def test_a_retelling_with_rounds_that_we_missed_brings_their_news_and_keeps_the_chat():
    player = Player(*GAME[:2], notices.Chat("Ola", "hei"))
    for _ in range(2):
        player.tell(*(retold(event, view_after(GAME).game) for event in GAME[:-1]))
    log = ["".join(text for text, _ in line) for line in player.live._overlays.log.lines(200)]
    assert log.count("» Ola: hei") == 1 and sum(line.startswith("Round 4.") for line in log) == 1


def test_a_newcomer_is_told_of_the_knock_until_the_screen_has_come_to_the_seat():
    told = first(changing_game(seat=None), Score)
    player = Player(*told[:-5], Knocks((Knock("Sent", (), is_ours=True),)))
    for notice in *told[-5:], Knocks(()):
        player.live._receive(notice, 0)
    assert "you are dealt in" in player.look()


def test_a_latecomer_has_no_seat_column_or_line_before_coming():
    game = view_after(GAME).game
    player = Player(*(retold(event, game) for event in first(GAME, Score)))
    assert "Sent" not in player.look((140, 42)) + player.type("p").look() + player.type("⎋…g↑↑↑↑↑").look()
    assert list(gaps(game)[4]) == [1, 2, 3, 4, 5, 6] and list(gaps(game)[0]) == [0, 1, 2, 3, 4, 5, 6]


def test_a_stand_in_and_a_charge_are_told_and_marked_at_ten_seats():
    events = changing_game(9)
    player = Player(*until(events, lambda view, _: len(view.game.seated) == 2))
    assert "A bot stands in for Ola from round 3. It runs in your program." in words(player)
    player = Player(*until(events, lambda _, event: isinstance(event, Score) and event.round == 5))
    assert "stand-in bot" in player.look() and "you · charged" in player.look()
    assert "This round counts as a miss for you" in player.look() and "5 (2) 1✗" in words(player.type("p"))


def test_a_replay_gives_a_seat_the_name_of_whoever_held_it_then():
    events = changing_game(seat=None)
    review = Review([retold(each, view_after(events).game) for each in events], Texts("en"), id)
    names = []
    for _ in review._stops:
        review.paint(canvas := Canvas(80, 24, colour=True))
        table = "".join("".join(row) for row in canvas.cells[:16])
        names.append((review._scene.round and review._scene.round.number, "Bjørn" in table, "Venn" in table))
        review._step(1)
    assert {each for each in names if each[0] in (3, 4)} == {(3, True, False), (4, False, True)}


def test_the_end_says_who_came_late_and_who_pays_whom():
    player = Player(*ending(GAME, 3))
    for told in player.look(), "\n".join(player.live.parting_words()):
        assert "Ingrid owes Kari 11 points." in told and "selbu-p2p settle --rate" in told
    assert "from round 2" in next(row for row in player.look().splitlines() if "Sent" in row)


@pytest.mark.parametrize("size", [(80, 24), (60, 22)])
def test_payments_that_do_not_fit_have_a_page(size):
    player = Player(*ending(changing_game(9), 9), *[notices.Chat("Ola", "takk")] * 3)
    assert "Press s for all" in player.look(size) and player.look(size).count("takk") == 3
    assert player.type("s").look(size).count("owes Kari") == 9


def test_the_rematchs_lobby_has_the_running_score_beside_ten_players():
    evening = ending(GAME, 9)[-3]
    told = Player(evening, lobby(NAMES, password=True)).look()
    assert "after 2 games: Kari +99, Ola -11" in told and "Live -11." in told and "10  Live" in told
