"""Decides what a typed line means just now: an answer, a request or a move."""

from typing import cast

from p2p_selbu.client import commands
from p2p_selbu.client.notices import ChooseTable, GameRunning, NeedName, NeedPassword
from p2p_selbu.client.preferences import check_name
from p2p_selbu.errors import AmbiguousCard, CommandRefused, InvalidInput, Problem
from p2p_selbu.game.cards import Card
from p2p_selbu.game.view import View
from p2p_selbu.text import fold, read_name
from p2p_selbu.ui import typed
from p2p_selbu.ui.plain import requests, seats, sentences
from p2p_selbu.ui.plain.narrator import Narrator
from p2p_selbu.ui.plain.replies import Confirm, Response
from p2p_selbu.ui.texts.words import meanings


class Interpreter:
    """Turns lines into replies. It remembers its own questions, "which card?" and "are you sure?"."""

    def __init__(self, narrator: Narrator, *, is_typed: bool) -> None:
        self._narrator, self._texts = narrator, narrator.texts
        self._is_typed = is_typed  # a pipe makes no slips, and could not answer about them
        self._which: tuple[View | None, tuple[Card, ...]] = (None, ())
        self._confirm: Confirm | None = None
        self.accepted_warning: str | None = None  # the one that the last line said yes to

    @property
    def question(self) -> str | None:
        """The question that we put in reply to the last typed line, if any."""
        if cards := self._which[1]:
            return self._texts("typed.ambiguous", cards=sentences.either(cards, self._texts))
        return self._confirm.question.splitlines()[-1] if self._confirm else None

    def read(self, line: str, *, is_early: bool) -> Response:
        """Turn a typed line into a response. Raises a `Problem` if it makes no sense, or none just now.

        `is_early` says that the line was entered before the open question was shown.
        """
        confirm, self._confirm = self._confirm, None
        (view, which), self._which = self._which, (None, ())
        state = self._narrator.state
        self.accepted_warning = confirm.warning if confirm and typed.yes_or_no(line) else None
        is_sure, chosen = False, None
        if confirm:
            self._narrator.forget_question()  # a yes too many must not let anyone in
            if typed.yes_or_no(line):
                if confirm.view not in (None, state.view):
                    raise CommandRefused("plain.too-late")
                return confirm.then
            # Anything but a yes is a no. After a slip for a card, the line may be the card that was meant.
            request = requests.read(line)
            offered = request.name if request and request.name in confirm.offers else None
            chosen = None if offered else confirm.choices.get(fold(line))
            is_sure = bool(chosen or (confirm.choices and offered in ("retire", "handover")))
            if not (confirm.view or offered or chosen) or typed.yes_or_no(line) is False or not line.strip():
                return [confirm.otherwise]
        reply = chosen or self._reply(line, is_early, which if view == state.view else ())
        if isinstance(reply, Confirm):
            self._confirm = reply if self._is_typed and (reply.warning or not is_sure) else None
            return [reply.question] if self._confirm else reply.then
        return reply

    def _reply(self, line: str, is_early: bool, which: tuple[Card, ...]) -> Response | Confirm:
        state = self._narrator.state
        if isinstance(state.question, NeedPassword | NeedName | ChooseTable):
            if is_early:
                return []
            if isinstance(state.question, NeedPassword):
                return [commands.GivePassword(line)]
            if isinstance(state.question, NeedName):
                return [commands.Rename(check_name(line))]
            return [commands.PickTable(_table_meant(line, state.question))]
        request = requests.read(line) if state.view else requests.read_in_lobby(line)
        if isinstance(state.question, GameRunning) and not (request and request.name in ("leave", "quit")):
            return [] if is_early or not line.strip() else [_late_choice(line)]
        if request:
            return request.answer(self._narrator)
        if answer := seats.yes_or_no(line, self._narrator, is_typed=self._is_typed):
            return answer
        if state.lesson and state.lesson.waits:
            return [] if is_early else [commands.Proceed()]
        if line.strip():
            return self._move(line, is_early, which)
        if state.ask and state.ask.what == "card" and len(state.ask.legal) == 1 and not is_early:
            return [commands.Answer(state.ask.legal[0])]
        return self._narrator.ask_again()[:-1] if state.ask else []

    def _move(self, line: str, is_early: bool, which: tuple[Card, ...]) -> Response | Confirm:
        state, view = self._narrator.state, self._narrator.state.view
        is_doubtful = self._is_typed and typed.could_be_a_word(line)
        if view is None or state.ask is None or is_early:
            if is_doubtful or not typed.could_be_move(line):
                raise InvalidInput("plain.unknown", text=typed.excerpt(line))
            if view is None or state.end:
                raise CommandRefused("plain.over" if view else "table.not-started")
            if state.ask:
                raise CommandRefused("plain.too-early", text=typed.excerpt(line))
            raise CommandRefused("plain.auto.on" if state.auto else "move.not-your-turn")
        try:
            move = typed.read_move(line, view, which)
            view.check(move)
        except AmbiguousCard as problem:
            self._which = view, cast(tuple[Card, ...], problem.facts["cards"])
            return [sentences.problem(problem, self._texts)]
        except Problem as problem:
            if is_doubtful:
                return [sentences.problem(problem, self._texts), self._texts("plain.help-or-pause")]
            raise
        if is_doubtful:
            question = self._texts("plain.ask.play", card=sentences.move(move, self._texts))
            return Confirm(question, [commands.Answer(move)], self._texts("plain.not-played"), view)
        return [commands.Answer(move)]


def _late_choice(line: str) -> commands.ChooseLate:
    choice = meanings("late").get(fold(read_name(line)).rstrip(".!"))
    if choice is None:
        raise InvalidInput("plain.not-a-choice", text=typed.excerpt(line))
    return commands.ChooseLate(choice == "ask")


def _table_meant(line: str, choice: ChooseTable) -> int:
    wanted = fold(read_name(line))
    numbers = [str(place + 1) for place in range(len(choice.tables))]
    for labels in numbers, [fold(table.host) for table in choice.tables]:
        if labels.count(wanted) == 1:
            return labels.index(wanted)
    raise InvalidInput("plain.no-such-table", text=typed.excerpt(line))
