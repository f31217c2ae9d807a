import math
from pathlib import Path

import pytest
import trio
import trio.testing

from p2p_selbu.client.commands import Answer, Auto, InputEnded, LeaveTable, Proceed, WantHint
from p2p_selbu.client.notices import Answered, Lesson, Refused
from p2p_selbu.client.settings import SessionSettings
from p2p_selbu.client.state import ClientState
from p2p_selbu.errors import GameAborted
from p2p_selbu.game.cards import Card
from p2p_selbu.game.events import Call, Play
from p2p_selbu.game.trick import legal_cards
from p2p_selbu.session.tutorial.lessons import ROUNDS
from p2p_selbu.session.tutorial.teacher import Tutorial
from p2p_selbu.ui.terminal.width import wrap
from p2p_selbu.ui.texts import Texts, catalogue


class Learner:
    """Runs the tutorial, and keeps what it is told."""

    def __init__(self, nursery, *, interactive=True):
        self.tutorial = Tutorial(SessionSettings(home=Path("unused"), name="Kari", interactive=interactive))
        self.state, self.told = ClientState(), []
        self._send, commands = trio.open_memory_channel(math.inf)
        nursery.start_soon(self.tutorial.run, self._hear, commands)

    def _hear(self, notice):
        self.state = self.state.after(notice)
        self.told.append(notice)

    async def send(self, *commands):
        for command in commands:
            self.state = self.state.after_sending(command)
            self._send.send_nowait(command)
        await trio.testing.wait_all_tasks_blocked()

    async def finish(self):
        """Makes every wrong move, legal or not, before the right one."""
        await self.send()
        while not self.tutorial.is_finished:
            if (ask := self.state.ask) is None:
                await self.send(Proceed())
                continue
            await self.send(WantHint())
            right = self.told[-1].problem.facts["move"]
            for move in {*ask.legal, *self.state.view.hand} - {right}:
                await self.send(Answer(move))
                assert isinstance(self.told[-1], Refused)
                assert self.state.ask == ask
            await self.send(Answer(right))

    def only(self, kind):
        return [notice for notice in self.told if isinstance(notice, kind)]


async def test_every_wrong_move_is_explained_and_tried_again_and_the_learner_wins(nursery):
    learner = Learner(nursery)
    await learner.finish()
    game = learner.state.view.game
    assert [score.points[0] for score in game.sheet] == [11, 11, 11, 0, 10, 11]
    assert game.is_played_out
    assert game.totals[0] > max(game.totals[1:])
    assert len(learner.only(Answered)) == 6 + 12
    assert {Call("vri", 0), Call("perfect-vri", 0)} <= set(learner.only(Call))

    refusals = {refused.problem.key for refused in learner.only(Refused)}
    assert "move.follow-suit" in refusals
    reasons = {each.problem.facts["why"].key for each in learner.only(Refused) if "why" in each.problem.facts}
    assert not {call.term for call in learner.only(Call)} & {"metthet", "likevekt", "flat-out"}
    used = refusals | reasons | {lesson.key for lesson in learner.only(Lesson)}
    topics = tuple(f"learn.{round_.topic}." for round_ in ROUNDS)
    assert {key for key in used if key.startswith(topics)} == {
        key for key in catalogue("learn") if key.startswith(topics)
    }


async def test_the_set_deals_are_played_by_the_rules(nursery):
    learner = Learner(nursery)
    await learner.finish()
    plays = iter(learner.only(Play))
    for round_ in ROUNDS:
        hands = [set(round_.hand(seat)) for seat in range(3)]
        assert len(set().union(*hands)) == 3 * len(hands[0])
        while hands[0]:
            trick = [next(plays) for _ in hands]
            for play in trick:
                assert play.card in legal_cards(hands[play.seat], trick[0].card.suit)
                hands[play.seat].remove(play.card)


@pytest.mark.parametrize("language", ["en", "nb"])
def test_every_lesson_fits_under_the_hand(language):
    assert [
        key for key in catalogue("learn") if len(wrap(Texts(language)(key, move=1, why=""), 78)) > 2
    ] == []


async def test_a_lesson_waits_for_the_learner_and_nothing_else_passes_it(nursery):
    learner = Learner(nursery)
    await learner.send(Answer(1), Auto(True))
    assert [lesson.key for lesson in learner.only(Lesson)] == ["learn.trick.intro.1"]
    assert [refused.problem.key for refused in learner.only(Refused)] == [
        "learn.read-first",
        "learn.not-here",
    ]


async def test_a_pipe_is_asked_only_for_its_moves(nursery):
    learner = Learner(nursery, interactive=False)
    moves = [move for round_ in ROUNDS for move in (round_.bids[0], *round_.hand(0))]
    await learner.send(*map(Answer, moves))
    assert learner.tutorial.is_finished
    assert sum(isinstance(move, Card) for move in moves) == 12


async def test_leaving_ends_the_tutorial_unfinished():
    async with trio.open_nursery() as nursery:
        learner = Learner(nursery)
        await learner.send(LeaveTable())
    assert not learner.tutorial.is_finished


async def test_the_end_of_the_input_is_a_clear_failure():
    with pytest.RaisesGroup(GameAborted):
        async with trio.open_nursery() as nursery:
            await Learner(nursery).send(InputEnded())
