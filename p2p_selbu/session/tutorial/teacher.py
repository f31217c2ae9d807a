"""Plays the tutorial's deals with the learner, as a session that any screen can show."""

from collections.abc import AsyncIterator
from dataclasses import replace

from p2p_selbu.client.commands import Answer, Command, InputEnded, LeaveTable, Proceed, WantHint
from p2p_selbu.client.interface import Commands, Emit
from p2p_selbu.client.notices import Answered, Lesson, Refused
from p2p_selbu.client.settings import SessionSettings
from p2p_selbu.errors import CommandRefused, GameAborted, Problem
from p2p_selbu.game import engine
from p2p_selbu.game.cards import BY_CODE, Card
from p2p_selbu.game.events import Call, Committed, GameEvent, Start
from p2p_selbu.game.view import Move, View
from p2p_selbu.session.lifecycle import own_name
from p2p_selbu.session.router import Left
from p2p_selbu.session.tutorial.lessons import FIRST_DEALER, OPPONENTS, ROUNDS, RULES, SetRound

_LEARNER = 0
_UNTAUGHT = ("metthet", "likevekt", "flat-out")  # calls that no lesson explains


class Tutorial:
    """A `Session` that teaches the game. It returns after its last lesson, with no `End`."""

    def __init__(self, settings: SessionSettings) -> None:
        self.settings = settings
        self.is_finished = False

    async def run(self, emit: Emit, commands: Commands) -> None:
        try:
            await _Teacher(self.settings, emit, aiter(commands)).teach()
        except Left:
            return
        self.is_finished = True

    def rematch(self) -> None:
        return None


class _Teacher:
    """Plays the opponents' cards, and asks for each of the learner's moves until it is the right one."""

    def __init__(self, settings: SessionSettings, emit: Emit, commands: AsyncIterator[Command]) -> None:
        self._emit, self._commands = emit, commands
        self._is_read_by_person = settings.interactive
        players = (own_name(settings), *OPPONENTS)
        self._start = Start("tutorial", players, RULES, FIRST_DEALER, (None, _LEARNER, _LEARNER), _LEARNER)
        self._view = View.begin(self._start)

    async def teach(self) -> None:
        self._tell(self._start)
        for round_ in ROUNDS:
            await self._bid(round_)
            await self._play(round_)
        await self._explain("learn.end")

    async def _bid(self, set_round: SetRound) -> None:
        key, game = f"learn.{set_round.topic}", self._view.game
        deal = engine.deal(game, (BY_CODE[set_round.trump],))
        self._tell(replace(deal, hand=tuple(sorted(set_round.hand(_LEARNER)))))
        for number in range(1, set_round.intros + 1):
            await self._explain(f"{key}.intro.{number}")
        await self._ask(f"{key}.bid", set_round.bids[_LEARNER])
        self._tell(*map(Committed, game.seats))
        self._tell(engine.reveal(self._view.game, dict(enumerate(set_round.bids))))

    async def _play(self, set_round: SetRound) -> None:
        key = f"learn.{set_round.topic}"
        for trick in range(1, len(set_round.hand(_LEARNER)) + 1):
            for _ in self._start.players:
                round_ = self._view.game.round
                assert round_ is not None and round_.turn is not None
                card = set_round.hand(round_.turn)[trick - 1]
                if round_.turn == _LEARNER:
                    await self._ask(f"{key}.card.{trick}", card)
                self._tell(*engine.play(self._view.game, round_.turn, card))
            if trick in set_round.explained_tricks:
                await self._explain(f"{key}.taken.{trick}")
        self._tell(*engine.score(self._view.game, self._view.game.seats))
        if set_round.explains_score:
            await self._explain(f"{key}.score")

    def _tell(self, *events: GameEvent) -> None:
        for event in events:
            self._view = self._view.after(event)
            if not (isinstance(event, Call) and event.term in _UNTAUGHT):
                self._emit(event)

    async def _explain(self, key: str) -> None:
        self._emit(Lesson(key, waits=self._is_read_by_person))
        while self._is_read_by_person and not isinstance(command := await self._command(), Proceed):
            is_move = isinstance(command, Answer | WantHint)
            self._emit(Refused(CommandRefused("learn.read-first" if is_move else "learn.not-here")))

    async def _ask(self, key: str, right: Move) -> None:
        assert self._view.ask is not None
        self._emit(Lesson(key, asks_for_bid=isinstance(right, int)))
        self._emit(self._view.ask)
        while (command := await self._command()) != Answer(right):
            if not isinstance(command, Proceed):
                self._emit(Refused(self._objection(command, key, right)))
        self._emit(Answered(right, "you"))

    def _objection(self, command: Command, key: str, right: Move) -> Problem:
        if isinstance(command, WantHint):
            has_choice = self._view.ask is not None and len(self._view.ask.legal) > 1
            why = Problem(f"{key}.why" if has_choice else "learn.hint.only")
            return CommandRefused(
                "learn.hint.card" if isinstance(right, Card) else "learn.hint.bid", move=right, why=why
            )
        if not isinstance(command, Answer):
            return CommandRefused("learn.not-here")
        try:
            self._view.check(command.move)
        except Problem as illegal:
            return illegal
        return CommandRefused(f"{key}.wrong")

    async def _command(self) -> Command:
        command = await anext(self._commands, InputEnded())
        if isinstance(command, LeaveTable):
            raise Left
        if isinstance(command, InputEnded):
            raise GameAborted("learn.input-ended")
        return command
