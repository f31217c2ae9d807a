from functools import reduce
from pathlib import Path

import pytest

from p2p_selbu.client import commands, notices
from p2p_selbu.client.settings import SessionSettings
from p2p_selbu.client.state import ClientState
from p2p_selbu.errors import CommandRefused
from p2p_selbu.game.events import Bids, Out, Play, Trick
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.game.view import Ask
from tests.ui.tui.stories import cards, deal, lobby, start

ASK = Ask("bid", (0, 1))
DEALT = start(3), deal("HK", seats=3)


def after(*told):
    return reduce(ClientState.after, told, ClientState())


@pytest.mark.parametrize(("bot", "auto"), [("easy", True), (None, False)])
def test_a_seat_starts_on_auto_only_under_a_bot_from_the_settings(bot, auto):
    assert ClientState.begin(SessionSettings(home=Path(), bot=bot)).auto == auto


@pytest.mark.parametrize(
    "closer", [notices.Answered(1, "clock"), notices.AutoChanged(True), Out(1, "left"), start(3)]
)
def test_a_question_and_its_hint_go_together(closer):
    asked = after(*DEALT, ASK, notices.Hint(1, 0.5), notices.AutoChanged(False))
    assert (asked.ask, asked.hint.move) == (ASK, 1)
    assert (asked.after(closer).ask, asked.after(closer).hint) == (None, None)


def test_a_question_is_answered_once_unless_the_answer_is_refused():
    answering = after(*DEALT, ASK).after_sending(commands.Answer(1))
    assert answering.ask is None
    assert answering.after(notices.Refused(CommandRefused("move.not-your-turn"))).ask == ASK


def test_a_password_closes_its_question():
    assert after(notices.NeedPassword(False)).after_sending(commands.GivePassword("x")).question is None


def test_the_own_bid_is_known_until_the_next_deal():
    bid = after(*DEALT, ASK, notices.Answered(0, "you"))
    assert (bid.secret_bid, bid.after(DEALT[1]).secret_bid) == (0, None)


def test_the_last_trick_outlasts_a_deal_but_not_a_new_start():
    plays = [Play(seat, card) for seat, card in enumerate(cards("HK H2 H3"))]
    state = after(*DEALT, Bids((1, 0, 0), "exact"), *plays, Trick(0), DEALT[1])
    assert state.last_trick.plays == tuple(plays)
    assert state.after(start(3)).last_trick is None


def test_a_seat_has_one_vote_until_it_lapses_and_we_never_miss_ourselves():
    state = after(*DEALT, notices.Waiting((0, 2)), notices.Voted(1, (0,)), notices.Voted(1, (2,)))
    assert (state.missing, state.votes) == ((2,), (notices.Voted(1, (2,)),))
    assert state.after(notices.Voted(1, ())).votes == ()


def test_the_events_are_those_since_the_game_was_last_told_from_its_start():
    state = after(lobby(), *DEALT, ASK, notices.Chat("Ola", "hei"), Out(1, "left"))
    assert state.events == (*DEALT, Out(1, "left"))
    assert state.after(DEALT[0]).events == DEALT[:1]


def test_a_change_of_rules_builds_on_the_last_one_sent_until_it_is_refused_or_another_hosts():
    first, second = HouseRules(max_cards=1), HouseRules(max_cards=1, hints=True)
    state = after(lobby()).after_sending(commands.SetRules(first)).after_sending(commands.SetRules(second))
    state = state.after(lobby(max_cards=1))
    assert (state.lobby.rules, state.rules_to_change) == (first, second)
    assert state.after(notices.Refused(CommandRefused("lobby.old-release"))).rules_to_change == first
    assert state.after(lobby(you=1)).rules_to_change == HouseRules()


@pytest.mark.parametrize("change", [commands.AddBot(), commands.Remove(1), commands.SetRules(HouseRules())])
@pytest.mark.parametrize("answer", [lobby(), start(3), notices.Refused(CommandRefused("lobby.too-few"))])
def test_a_change_to_the_lobby_is_awaited_until_it_is_answered(change, answer):
    waiting = after(lobby()).after_sending(change).after(notices.Chat("Ola", "hei"))
    assert waiting.is_changing_lobby and not waiting.after(answer).is_changing_lobby


def test_a_spectator_and_a_player_who_is_out_hold_no_seat():
    assert after(lobby(you=1)).holds_seat and after(*DEALT).holds_seat
    assert not after(lobby(you=None)).holds_seat and not after(*DEALT, Out(0, "voted")).holds_seat
