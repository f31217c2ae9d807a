"""On a terminal, no slip of the finger does what cannot be undone."""

import pytest

from p2p_selbu.client import commands, notices
from p2p_selbu.errors import Problem
from p2p_selbu.game import events
from p2p_selbu.game.cards import BY_CODE
from p2p_selbu.ui.plain.interpreter import Interpreter
from p2p_selbu.ui.plain.narrator import Narrator
from p2p_selbu.ui.plain.replies import ScreenAction
from p2p_selbu.ui.texts import Texts
from tests.ui.scripted import dealt, new_visit, view_of


class Player:
    def __init__(self, told, *more, is_typed=True):
        self.narrator = Narrator(Texts("en"), new_visit())
        self.interpreter = Interpreter(self.narrator, is_typed=is_typed)
        for notice in *told, view_of(told).ask, *more:
            self.narrator.tell(notice)

    def types(self, line, *, is_early=False):
        """What the line does, besides printing. That is left in `told`."""
        try:
            reply = self.interpreter.read(line, is_early=is_early)
        except Problem as problem:
            reply = [Texts("en").problem(problem)]
        self.told = " ".join(item for item in reply if isinstance(item, str))
        return [item for item in reply if not isinstance(item, str)]


def leading(hand, *more, **options):
    return Player(dealt(hand, bids=(0, 0, 0)), *more, **options)


def plays(code):
    return [commands.Answer(BY_CODE[code])]


@pytest.mark.parametrize(
    ("line", "code"),
    [("h", "H2"), ("q", "HQ"), ("s", "S2"), ("a", "HA"), ("c", "C2"), ("j", "HJ"), ("Q!", "HQ"), ("ha", "HA"),
     ("se", "SA"), ("tok", "C2"), ("jeg tar a", "HA")],
)  # fmt: skip
def test_a_lone_letter_or_a_word_that_happens_to_spell_a_card_asks_first(line, code):
    player = leading(f"{code} D5")
    assert player.types(line) == []
    assert player.told.startswith("Play the ")
    assert player.types("Ja!") == plays(code)


@pytest.mark.parametrize(
    ("line", "code"),
    [("HA", "HA"), ("hk", "HK"), ("h2", "H2"), ("2", "H2"), ("ess", "SA"), ("spar", "S2"), ("sparess", "SA")],
)
def test_a_card_that_is_plainly_meant_is_played_at_once(line, code):
    assert leading(f"{code} D5").types(line) == plays(code)


def test_a_pipe_is_not_asked():
    assert leading("H2 D5", is_typed=False).types("h") == plays("H2")


@pytest.mark.parametrize(("line", "done"), [("", []), ("no", []), ("help", []), ("d5", plays("D5"))])
def test_anything_but_a_yes_leaves_the_card_in_the_hand(line, done):
    player = leading("H2 D5")
    player.types("h")
    assert player.types(line) == done
    assert player.types("yes") == []


def test_a_yes_plays_nothing_once_the_table_has_moved_on():
    player = leading("H2 D5")
    player.types("h")
    player.narrator.tell(events.Play(0, BY_CODE["D5"]))
    assert player.types("yes") == []
    assert "moved on" in player.told


def test_a_letter_that_fits_no_card_points_to_help():
    player = Player(dealt("H2 D5"))
    assert player.types("q") == []
    assert "type help" in player.told


@pytest.mark.parametrize(
    "line", ["ja", "nei", "ok", "hei", "yes", "takk", "jeg tar", "stem", "vote", "leave", "quit"]
)
@pytest.mark.parametrize("bids", [None, (0, 0, 0)], ids=["bid", "card"])
def test_no_stray_word_does_anything(line, bids):
    assert Player(dealt("C2 DA HJ SA", bids=bids), notices.Waiting((1,))).types(line) == []


@pytest.mark.parametrize("line", ["h2", ""])
def test_a_line_entered_before_the_question_does_not_answer_it(line):
    assert leading("H2").types(line, is_early=True) == []
    assert leading("H2").types(line) == plays("H2")


@pytest.mark.parametrize(
    ("answer", "done"), [("", []), ("ok", []), ("pause", [ScreenAction.STOP]), ("yes", [commands.Drop(1)])]
)
def test_a_vote_by_someone_who_reaches_nobody_asks_first_and_waiting_is_the_default(answer, done):
    player = leading("H2", notices.Waiting((1, 2), alone=True))
    assert player.types("drop Ola") == []
    assert "keep waiting" in player.told
    assert player.types(answer) == done
