"""Runs a sitting with lines: prints its story, and hands on what is typed."""

import math
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress

import trio

from p2p_selbu.client import commands
from p2p_selbu.client.commands import Command
from p2p_selbu.client.interface import Session
from p2p_selbu.client.notices import Answered, ChooseTable, End, Lobby, NeedPassword, Notice, Refused
from p2p_selbu.errors import AmbiguousCard, CommandRefused, InvalidInput, Problem
from p2p_selbu.game.cards import Card
from p2p_selbu.game.events import Bids, Start
from p2p_selbu.game.view import Ask
from p2p_selbu.text import fold
from p2p_selbu.ui import typed
from p2p_selbu.ui.plain import requests, words
from p2p_selbu.ui.plain.narrator import Story
from p2p_selbu.ui.terminal import echo, streams
from p2p_selbu.ui.terminal.charset import SPELL_OUT, mend
from p2p_selbu.ui.texts import Texts

_BEAT_SECONDS = 0.3  # of "one, two, three"
_LOOKED_AWAY_SECONDS = 2  # a player who typed more recently than this needs no bell


def run(session: Session, texts: Texts) -> None:
    streams.run(lambda output: _Screen(output, texts).attend(session))


class _Screen:
    def __init__(self, output: streams.Output, texts: Texts) -> None:
        self._output = output
        self._texts = texts
        self._is_typed = sys.stdin.isatty()
        self._is_live = self._is_typed and sys.stdout.isatty()
        self._changed = trio.Event()
        self._hiding = ExitStack()
        self._typed_at = -math.inf
        self._has_arrived = False
        self._input_ended = False
        self._begin_sitting()

    def _begin_sitting(self) -> None:
        self._story = Story(self._texts)
        self._send, self._receive = trio.open_memory_channel[Command](0)
        self._is_answering = False  # a move is on its way, so the open question is taken
        self._is_present = False  # whether a person made our latest move
        self._is_starting = False
        self._is_changing_lobby = False
        self._was_asked = False
        self._which: tuple[Card, ...] = ()  # the cards of an open "which one?"
        self._is_leaving = False
        self._rematch: Session | None = None
        self._wants_rematch: bool | None = None

    async def attend(self, first: Session) -> None:
        session: Session | None = first
        with self._hiding, self._parting():
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._listen)
                while session:
                    await self._sit(session)
                    await self._until(lambda: self._rematch is None or self._wants_rematch is not None)
                    session = self._rematch if self._wants_rematch else None
                    self._begin_sitting()
                nursery.cancel_scope.cancel()

    @contextmanager
    def _parting(self) -> Iterator[None]:
        try:
            yield
        except BaseExceptionGroup as group:
            is_playing = self._story.view and self._holds_a_seat and not self._story.has_ended
            if is_playing and group.subgroup(KeyboardInterrupt):
                self._print(["", self._texts("describe.seat-kept")])
            raise

    async def _sit(self, session: Session) -> None:
        send, receive = trio.open_memory_channel[Notice](math.inf)

        async def tell_all() -> None:
            async for notice in receive:
                await self._tell(notice, session)
                self._wake()

        failure = None
        async with trio.open_nursery() as nursery:
            nursery.start_soon(tell_all)
            with send, self._receive:
                try:
                    await session.run(send.send_nowait, self._receive)
                except Problem as problem:
                    failure = problem  # raised once the story has caught up with it
        if failure:
            raise failure

    async def _tell(self, notice: Notice, session: Session) -> None:
        story = self._story
        match notice:
            case Bids() if not story.catching_up:
                await self._count()
            case NeedPassword() if self._is_typed:
                self._hiding.enter_context(echo.hidden())
            case Answered():
                self._is_present = notice.by == "you"
            case Ask():
                self._was_asked, self._which = True, ()
        if isinstance(notice, Ask | Refused):
            self._is_answering = self._is_starting = False
        if isinstance(notice, Lobby | Start | Refused):
            self._is_changing_lobby = False
        self._print(story.tell(notice))
        self._has_arrived |= bool(story.lobby or story.view)
        match notice:
            case Ask() if self._is_live:
                self._offer_enter(notice)
                if trio.current_time() - self._typed_at > _LOOKED_AWAY_SECONDS:
                    self._write("\a")
            case Refused():
                self._print(story.ask_again()[-1:])
            # Under `--bot` nobody may be there to answer.
            case End() if self._is_live and self._was_asked and not self._input_ended:
                self._rematch = session.rematch()
                self._print([self._texts("plain.ask.rematch")] if self._rematch else [])

    async def _count(self) -> None:
        for word in self._texts("plain.count").split():
            self._write(word if word.endswith("!") else f"{word} ")
            if self._is_live and self._is_present:
                await trio.sleep(_BEAT_SECONDS)
        self._print([""])

    def _offer_enter(self, ask: Ask) -> None:
        if ask.what == "card" and len(ask.legal) == 1:
            self._print([self._texts("plain.ask.enter", card=words.move(ask.legal[0], self._texts))])

    async def _listen(self) -> None:
        lines = streams.Input()
        while not self._input_ended:
            # No read may be under way before a password is asked for: Windows settles the echo as it starts.
            await self._until(lambda: self._has_arrived or self._story.question is not None)
            await self._output.room()
            try:
                line = await lines.line()
                self._typed_at = trio.current_time()
                await (self._end_input() if line is None else self._obey(mend(line)))
            except Problem as problem:
                self._print([words.problem(problem, self._texts)])
                if isinstance(problem, AmbiguousCard) and isinstance(cards := problem.facts["cards"], tuple):
                    self._which = cards
                else:
                    self._print(self._open_question()[-1:])

    async def _end_input(self) -> None:
        self._input_ended, self._wants_rematch = True, False
        self._wake()
        await self._hand_on(commands.InputEnded())

    async def _obey(self, line: str) -> None:
        story = self._story
        was_leaving, self._is_leaving = self._is_leaving, False
        if isinstance(story.question, NeedPassword):
            self._hiding.close()
            story.question = None
            await self._hand_on(commands.GivePassword(line))
        elif isinstance(story.question, ChooseTable):
            place = _table_meant(line, story.question)
            story.question = None
            await self._hand_on(commands.PickTable(place))
        elif self._rematch and fold(line) in (*requests.YES, *requests.NO):
            self._wants_rematch = fold(line) in requests.YES
            self._wake()
        elif was_leaving and fold(line) in requests.YES:
            await self._leave()
        elif was_leaving:
            self._print([self._texts("plain.staying"), *self._open_question()[-1:]])
        elif request := requests.read(line):
            await self._grant(request)
        elif line.strip():
            await self._move(line)
        elif self._is_typed:
            await self._enter()

    async def _grant(self, request: requests.Request) -> None:
        if request.name == "hint":
            await self._wait_if_piped()
        reply = request.answer(self._story)
        for item in reply:
            if isinstance(item, str):
                self._print([item])
            elif self._story.has_ended:
                raise CommandRefused("plain.over")
            elif not isinstance(item, commands.Leave):
                await self._hand_on(item)
            elif self._is_typed and self._holds_a_seat:
                self._is_leaving = True
                self._print([self._texts("plain.ask.leave")])
            else:
                await self._leave()
        if all(isinstance(item, str) for item in reply):
            self._print(self._open_question()[-1:])

    async def _leave(self) -> None:
        self._print([self._texts("plain.leaving")])
        await self._hand_on(commands.Leave())

    async def _move(self, line: str) -> None:
        is_move = typed.could_be_move(line)
        if is_move or self._story.view:
            await self._wait_if_piped()
        view = self._story.view
        if view is None or self._open_ask is None:
            if not is_move:
                raise InvalidInput("plain.unknown", text=typed.excerpt(line))
            if view is None or self._story.has_ended:
                raise CommandRefused("plain.over" if view else "table.not-started")
            raise Problem("plain.auto.on" if self._story.auto else "move.not-your-turn")
        which, self._which = self._which, ()
        move = typed.read_move(line, view, which)
        view.check(move)
        self._is_answering = True
        await self._hand_on(commands.Answer(move))

    async def _enter(self) -> None:
        ask = self._open_ask
        if ask and ask.what == "card" and len(ask.legal) == 1:
            self._is_answering = True
            await self._hand_on(commands.Answer(ask.legal[0]))
        else:
            self._print(self._open_question())

    async def _wait_if_piped(self) -> None:
        """A script cannot see the questions, so its moves wait for them. A person's early move is a slip."""

        def is_due() -> bool:
            story = self._story
            is_played_for = story.auto or story.has_ended or not self._holds_a_seat
            return self._is_typed or self._open_ask is not None or is_played_for or self._must_start_first

        await self._until(is_due)

    @property
    def _holds_a_seat(self) -> bool:
        view, lobby = self._story.view, self._story.lobby
        return view.seat in view.game.seats if view else lobby is not None and lobby.you is not None

    @property
    def _must_start_first(self) -> bool:
        """A move that waited now would hold back the very line that starts the game."""
        lobby = self._story.lobby
        is_ours_to_start = lobby is not None and lobby.you == 0 and lobby.starts_at is None
        return is_ours_to_start and self._story.view is None and not self._is_starting

    @property
    def _open_ask(self) -> Ask | None:
        question = self._story.question
        return question if isinstance(question, Ask) and not self._is_answering else None

    def _open_question(self) -> list[str]:
        if self._rematch:
            return [self._texts("plain.ask.rematch")]
        return [] if self._is_answering else self._story.ask_again()

    async def _hand_on(self, command: Command) -> None:
        self._is_starting |= isinstance(command, commands.Begin)
        self._is_changing_lobby = isinstance(command, commands.AddBot | commands.Remove | commands.SetRules)
        with suppress(trio.BrokenResourceError):  # the sitting has just ended
            await self._send.send(command)
            # The next line must be read against the lobby as this one leaves it.
            await self._until(lambda: not self._is_changing_lobby)

    async def _until(self, holds: Callable[[], bool]) -> None:
        while not holds():
            await self._changed.wait()

    def _wake(self) -> None:
        self._changed.set()
        self._changed = trio.Event()

    def _print(self, lines: Iterable[str]) -> None:
        self._write("".join(line + os.linesep for line in lines))

    def _write(self, text: str) -> None:
        if text:
            self._output.write(text.encode(sys.stdout.encoding, SPELL_OUT))


def _table_meant(line: str, choice: ChooseTable) -> int:
    numbers = [str(place + 1) for place in range(len(choice.tables))]
    for labels in numbers, [fold(table.host) for table in choice.tables]:
        if labels.count(fold(line)) == 1:
            return labels.index(fold(line))
    raise InvalidInput("plain.no-such-table", text=typed.excerpt(line))
