"""Finishing early and taking over a held seat, as each screen tells them and takes the answers."""

from dataclasses import replace

import pytest

from p2p_selbu.client.commands import Admit, Finish, TakeOver
from p2p_selbu.client.notices import Chat, Finishing, Knock, Knocks, SeatOffer
from p2p_selbu.game import engine
from p2p_selbu.game.events import Score
from p2p_selbu.game.state import Game
from p2p_selbu.store.history import stats
from p2p_selbu.store.history.index import PastGame
from p2p_selbu.ui import describe
from p2p_selbu.ui.reports import sheet
from p2p_selbu.ui.texts import Texts
from tests.ui.plain.test_seats import leading
from tests.ui.plain.test_slips import Player as Typist
from tests.ui.tui.player import Player
from tests.ui.tui.stories import deal, start

ASKED = Finishing(("Ola",), ("Kari", "Bjørn"))
TAKER = Knocks((Knock("Per", ("Kari",), take_over="Bjørn"),))
ASKS = "Per asks to take over the seat that a bot holds for Bjørn."


def at_the_table(*notices, protocol=3, **more):
    return Player(replace(start(3), protocol=protocol, **more), deal("HK H2", seats=3), *notices)


def words(player):
    return " ".join(player.look().split())


@pytest.mark.parametrize(
    ("line", "yes"),
    [("finish", True), ("Finish the game", True), ("last round!", True), ("siste runde", True), ("yes", True),
     ("play on", False), ("Spill videre.", False), ("nei", False), ("don't finish", False)],
)  # fmt: skip
def test_an_answer_is_read_as_people_type_it(line, yes):
    assert Typist(leading(3), ASKED).types(line) == [Finish(yes)]


@pytest.mark.parametrize("news", [Chat("Ola", "Kaffe?"), TAKER])
def test_a_bare_yes_that_could_answer_something_else_does_nothing(news):
    player = Typist(leading(3), ASKED, news)
    assert player.types("yes") == [] and "If that is an answer" in player.told


def test_the_typed_ways_to_leave_begin_with_finishing():
    player = Typist(leading(3))
    assert player.types("leave") == [] and player.told.startswith("finish: ")
    assert player.types("finish") == [Finish(True)]
    older = Typist(leading(2))
    assert older.types("leave") == [] and "finish:" not in older.told


def test_the_menus_ways_to_leave_begin_with_finishing():
    assert at_the_table().type("⎋↑⏎↓⏎").sent == [Finish(True)]
    assert "Propose" not in at_the_table(protocol=2).type("⎋↑⏎").look()


@pytest.mark.parametrize(("keys", "sent"), [("f⏎", []), ("f↓⏎", [Finish(True)]), ("f↓↓⏎", [Finish(False)])])
def test_a_proposal_is_shown_on_the_table_and_answered_in_a_menu(keys, sent):
    player = at_the_table(ASKED)
    assert "Ola wants this round to be the last. Press f to answer." in words(player)
    assert player.type(keys).sent == sent


def test_a_round_that_all_have_agreed_on_is_headed_as_the_last():
    assert "Round 1, the last" in words(at_the_table(Finishing(("Kari", "Ola", "Bjørn"), ())))


def test_the_others_are_asked_about_taking_over_in_just_those_words():
    player = at_the_table(TAKER)
    assert ASKS in words(player) and "Yes, give Per the seat held for Bjørn" in words(player.type("w"))
    assert player.type("↓⏎").sent == [Admit("Per")]
    assert "Hand over to Per" not in at_the_table(TAKER).type("⎋↑⏎").look()
    typist = Typist(leading(3), TAKER)
    assert typist.types("table") == [] and ASKS in typist.told


@pytest.mark.parametrize(("keys", "line", "yes"), [("⏎", "take over", True), ("⎋w↓⏎", "ny plass", False)])
def test_an_offered_seat_is_taken_or_declined(keys, line, yes):
    player = at_the_table(SeatOffer("Bjørn"), seat=None)
    assert "A bot holds a seat for Bjørn." in words(player)
    assert player.type(keys).sent == [TakeOver(yes)]
    assert Typist(leading(3), SeatOffer("Bjørn")).types(line) == [TakeOver(yes)]


def test_a_game_that_ended_early_says_so_and_counts_in_the_league_but_sets_no_mark():
    score = Score(1, (1, 0, 0), (1, 0, 0), (11, 10, 10), (11, 10, 10))
    scored = Game.begin(start(3)).after(score)
    game, texts = scored.after(*engine.finish(replace(scored, ends_early=True))), Texts("en")
    told = f"The game ended early, by agreement, after round 1 of {len(game.hand_sizes)}."
    assert told in describe.ending(game, texts) and told in sheet.lines(game, texts)
    past = PastGame("t", 0, "h", game)
    assert stats.is_settled(game) and [row.wins for row in stats.league([past])] == [1, 0, 0]
    assert stats.extremes([past]) == {}
