"""What a new player is told once, and what nobody needs to see, on each of the three screens."""

import json
from typing import get_args

import pytest

from p2p_selbu.client import notices
from p2p_selbu.client.pace import Pacer
from p2p_selbu.client.visit import Visit
from p2p_selbu.game.events import Call, Deal, Term
from p2p_selbu.game.view import Ask
from p2p_selbu.ui.plain.narrator import Narrator
from p2p_selbu.ui.terminal.width import width
from p2p_selbu.ui.texts import Texts, catalogue
from tests.ui.scripted import Scripted, new_visit
from tests.ui.tui.painting import painted, rows, screen_after
from tests.ui.tui.player import Player
from tests.ui.tui.stories import cards, deal, lobby, start, whole_game
from tests.ui.web.phone import Phone

CODE = notices.TableCode(cards("SK HQ DJ C2 SA"))
MOVE = notices.Answered(0, "you")
GAME = whole_game(start(3, max_cards=1))
END = notices.End(GAME[-1], "ab", "records/game.selbu")


def full_screen(*told, language="en"):
    return " ".join(" ".join(rows(painted(screen_after(told, language)))).split())


def phone(*told, language="en"):
    view = Phone(*told, language=language).view
    return json.dumps([view.get("sheet"), view.get("table")], ensure_ascii=False)


def plain(*told, language="en"):
    narrator = Narrator(Texts(language), new_visit())
    return " ".join(line for notice in told for line in narrator.tell(notice))


@pytest.mark.parametrize("language", ["en", "nb"])
@pytest.mark.parametrize("screen", [full_screen, phone, plain])
def test_the_table_code_comes_with_its_reason(screen, language):
    assert Texts(language)("draw.code.why") in screen(start(4), CODE, language=language)


@pytest.mark.parametrize("screen", [full_screen, phone])
def test_the_table_code_is_never_beside_a_seat_the_trump_or_a_hand(screen):
    assert "Ola" not in screen(start(4), CODE) and "Ola" in screen(start(4))
    assert screen(start(4), CODE, deal("C4")) == screen(start(4), deal("C4"))


def test_the_first_hand_waits_while_the_code_is_read_aloud():
    pacer = Pacer()
    for notice in start(4), CODE, deal("C4"):
        pacer.add(notice, 0)
    assert [pacer.take(0), pacer.take(0), pacer.take(5)] == [start(4), CODE, None]
    assert isinstance(pacer.take(10), Deal)


@pytest.mark.parametrize("language", ["en", "nb"])
@pytest.mark.parametrize("screen", [full_screen, phone])
@pytest.mark.parametrize("term", get_args(Term))
def test_a_call_is_explained_the_first_time_until_the_next_move(term, screen, language):
    explanation, told = Texts(language)(f"talk.{term}"), [start(4), deal("C4"), Call(term, 1)]
    assert explanation in screen(*told, language=language)
    assert explanation not in screen(*told, MOVE, Call(term, 1), language=language)


def test_the_words_of_a_deal_are_explained_one_at_a_time():
    told = start(4), deal("C9")
    assert "Døske-kort: an 8, 9, 10 or jack" in full_screen(*told)
    assert "Pos: the one who plays right after you" in full_screen(*told, MOVE)
    assert "Pos:" not in full_screen(*told, MOVE, MOVE)


def test_an_explanation_does_not_hide_a_long_code_that_is_to_be_compared():
    player = Player(start(4), notices.Fingerprint("7f3a 92bd"), notices.TableCode(CODE.cards, False))
    for notice in deal("C9"), Ask("bid", (0, 1)):
        player.live._receive(notice, 0)
    player.live._catch_up()
    assert player.live.state.word_to_explain and "7f3a 92bd" in player.look()


def test_plain_mode_explains_each_word_once():
    told = plain(*whole_game(start(3, trump="setesdal", max_cards=5)))
    assert [told.count(Texts("en")(f"talk.{word}")) for word in ("pos", "doske", "trumps")] == [1, 1, 1]


def test_plain_mode_tells_the_house_rules_again_only_if_the_lobbys_were_others():
    assert plain(lobby(), start(2)).count("House rules") == 1
    assert plain(lobby(), start(2, opp_ned=True)).count("House rules") == 2


def test_a_bots_level_is_in_the_readers_language():
    assert "(bot, sterk)" in plain(lobby(bots=(None, "strong")), language="nb")
    assert "(bot, genius)" in plain(lobby(bots=(None, "genius")), language="nb")


def test_a_rematch_explains_no_word_again():
    visit = Visit(Scripted(None, None, None))
    for notice in *GAME, END:
        visit.after(notice)
    visit.answer_rematch(True)
    visit.rematch()
    assert "pos" in visit.state.talk.met


def test_every_explanation_fits_one_line():
    assert max(width(text) for entry in catalogue("talk").values() for text in entry.values()) <= 78


@pytest.mark.parametrize("screen", [lambda *told: Player(*told).look(), phone])
def test_an_end_screen_shows_no_answers_to_the_rematch_before(screen):
    answers = notices.RematchAnswers(("Ola",), (), ("Per",))
    assert "Per" not in screen(answers, *GAME, END)
    assert "Per" in screen(*GAME, END, answers)


@pytest.mark.parametrize("screen", [lambda *told: Player(*told).look(), plain])
def test_only_a_disputed_games_file_is_named(screen):
    assert "game.selbu" not in screen(*GAME, END)
    assert "game.selbu" in screen(*GAME, notices.End(GAME[-1], "ab", "game.selbu", disputed=("Ola",)))
