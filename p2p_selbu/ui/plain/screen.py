"""Runs a session in plain mode: prints what happens, and hands on what is typed."""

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
from p2p_selbu.client.state import ClientState
from p2p_selbu.errors import AmbiguousCard, CommandRefused, InvalidInput, Problem
from p2p_selbu.game.cards import Card
from p2p_selbu.game.events import Bids, Start
from p2p_selbu.game.view import Ask
from p2p_selbu.text import fold
from p2p_selbu.ui import typed
from p2p_selbu.ui.plain import requests, words
from p2p_selbu.ui.plain.narrator import Narrator
from p2p_selbu.ui.terminal import echo, streams
from p2p_selbu.ui.terminal.charset import SPELL_OUT, mend
from p2p_selbu.ui.texts import Texts

_BEAT_SECONDS = 0.3  # of "one, two, three"
_LOOKED_AWAY_SECONDS = 2  # a player who typed more recently than this needs no bell


def run(session: Session, texts: Texts) -> None:
    streams.run(lambda output: _Screen(output, texts, session).run())


class _Screen:
    """Prints the notices of a session and of its rematches, and turns typed lines into commands."""

    def __init__(self, output: streams.Output, texts: Texts, session: Session) -> None:
        self._output = output
        self._texts = texts
        self._is_typed = sys.stdin.isatty()
        self._is_live = self._is_typed and sys.stdout.isatty()
        self._changed = trio.Event()
        self._hiding = ExitStack()
        self._typed_at = -math.inf
        self._has_arrived = False
        self._input_ended = False
        self._begin(session)

    def _begin(self, session: Session) -> None:
        self._session = session
        self._narrator = Narrator(self._texts, ClientState.begin(session.settings))
        self._send, self._receive = trio.open_memory_channel[Command](0)
        self._is_present = False  # whether a person made our latest move
        self._is_starting = False
        self._is_changing_lobby = False
        self._was_asked = False
        self._which: tuple[Card, ...] = ()  # the cards of an open "which one?"
        self._is_leaving = False
        self._rematch: Session | None = None
        self._wants_rematch: bool | None = None

    async def run(self) -> None:
        with self._hiding, self._saying_seat_is_kept():
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._listen)
                while True:
                    await self._run_session()
                    await self._until(lambda: self._rematch is None or self._wants_rematch is not None)
                    if not (self._rematch and self._wants_rematch):
                        break
                    self._begin(self._rematch)
                nursery.cancel_scope.cancel()

    @contextmanager
    def _saying_seat_is_kept(self) -> Iterator[None]:
        try:
            yield
        except BaseExceptionGroup as group:
            is_playing = self._state.view and self._state.holds_seat and not self._state.end
            if is_playing and group.subgroup(KeyboardInterrupt):
                self._print(["", self._texts("describe.seat-kept")])
            raise

    async def _run_session(self) -> None:
        send, receive = trio.open_memory_channel[Notice](math.inf)

        async def tell_all() -> None:
            async for notice in receive:
                await self._tell(notice)
                self._wake()

        failure = None
        async with trio.open_nursery() as nursery:
            nursery.start_soon(tell_all)
            with send, self._receive:
                try:
                    await self._session.run(send.send_nowait, self._receive)
                except Problem as problem:
                    failure = problem  # raised once the notices before it are printed
        if failure:
            raise failure

    async def _tell(self, notice: Notice) -> None:
        match notice:
            case Bids() if not self._state.catching_up:
                await self._count()
            case NeedPassword() if self._is_typed:
                self._hiding.enter_context(echo.hidden())
            case Answered():
                self._is_present = notice.by == "you"
            case Ask():
                self._was_asked, self._which = True, ()
        if isinstance(notice, Ask | Refused):
            self._is_starting = False
        if isinstance(notice, Lobby | Start | Refused):
            self._is_changing_lobby = False
        self._print(self._narrator.tell(notice))
        self._has_arrived |= bool(self._state.lobby or self._state.view)
        match notice:
            case Ask() if self._is_live:
                self._offer_enter(notice)
                if trio.current_time() - self._typed_at > _LOOKED_AWAY_SECONDS:
                    self._write("\a")
            case Refused():
                self._print(self._narrator.ask_again()[-1:])
            # Under `--bot` nobody may be there to answer.
            case End() if self._is_live and self._was_asked and not self._input_ended:
                self._rematch = self._session.rematch()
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
            await self._until(lambda: self._has_arrived or self._state.question is not None)
            await self._output.room()
            try:
                line = await lines.line()
                self._typed_at = trio.current_time()
                await (self._end_input() if line is None else self._take_line(mend(line)))
            except Problem as problem:
                self._print([words.problem(problem, self._texts)])
                if isinstance(problem, AmbiguousCard) and isinstance(cards := problem.facts["cards"], tuple):
                    self._which = cards
                else:
                    self._print(self._open_question()[-1:])

    async def _end_input(self) -> None:
        self._input_ended, self._wants_rematch = True, False
        self._wake()
        await self._send_command(commands.InputEnded())

    async def _take_line(self, line: str) -> None:
        was_leaving, self._is_leaving = self._is_leaving, False
        if isinstance(self._state.question, NeedPassword):
            self._hiding.close()
            await self._send_command(commands.GivePassword(line))
        elif isinstance(self._state.question, ChooseTable):
            place = _table_meant(line, self._state.question)
            await self._send_command(commands.PickTable(place))
        elif self._rematch and fold(line) in (*requests.YES, *requests.NO):
            self._wants_rematch = fold(line) in requests.YES
            self._wake()
        elif was_leaving and fold(line) in requests.YES:
            await self._leave()
        elif was_leaving:
            self._print([self._texts("plain.staying"), *self._open_question()[-1:]])
        elif request := requests.read(line):
            await self._answer_request(request)
        elif line.strip():
            await self._move(line)
        elif self._is_typed:
            await self._enter()

    async def _answer_request(self, request: requests.Request) -> None:
        if request.name == "hint":
            await self._wait_if_piped()
        reply = request.answer(self._narrator)
        for item in reply:
            if isinstance(item, str):
                self._print([item])
            elif self._state.end:
                raise CommandRefused("plain.over")
            elif not isinstance(item, commands.Leave):
                await self._send_command(item)
            elif self._is_typed and self._state.holds_seat:
                self._is_leaving = True
                self._print([self._texts("plain.ask.leave")])
            else:
                await self._leave()
        if all(isinstance(item, str) for item in reply):
            self._print(self._open_question()[-1:])

    async def _leave(self) -> None:
        self._print([self._texts("plain.leaving")])
        await self._send_command(commands.Leave())

    async def _move(self, line: str) -> None:
        is_move = typed.could_be_move(line)
        if is_move or self._state.view:
            await self._wait_if_piped()
        view = self._state.view
        if view is None or self._state.ask is None:
            if not is_move:
                raise InvalidInput("plain.unknown", text=typed.excerpt(line))
            if view is None or self._state.end:
                raise CommandRefused("plain.over" if view else "table.not-started")
            raise Problem("plain.auto.on" if self._state.auto else "move.not-your-turn")
        which, self._which = self._which, ()
        move = typed.read_move(line, view, which)
        view.check(move)
        await self._send_command(commands.Answer(move))

    async def _enter(self) -> None:
        ask = self._state.ask
        if ask and ask.what == "card" and len(ask.legal) == 1:
            await self._send_command(commands.Answer(ask.legal[0]))
        else:
            self._print(self._open_question())

    async def _wait_if_piped(self) -> None:
        """A script cannot see the questions, so its moves wait for them. A person's early move is a slip."""

        def is_due() -> bool:
            is_played_for = self._state.auto or self._state.end is not None or not self._state.holds_seat
            return self._is_typed or self._state.ask is not None or is_played_for or self._must_start_first

        await self._until(is_due)

    @property
    def _state(self) -> ClientState:
        return self._narrator.state

    @property
    def _must_start_first(self) -> bool:
        """A move that waited now would hold back the very line that starts the game."""
        lobby = self._state.lobby
        is_ours_to_start = lobby is not None and lobby.you == 0 and lobby.starts_at is None
        return is_ours_to_start and self._state.view is None and not self._is_starting

    def _open_question(self) -> list[str]:
        if self._rematch:
            return [self._texts("plain.ask.rematch")]
        return [] if self._state.is_answering else self._narrator.ask_again()

    async def _send_command(self, command: Command) -> None:
        self._narrator.sent(command)
        self._is_starting |= isinstance(command, commands.Begin)
        self._is_changing_lobby = isinstance(command, commands.AddBot | commands.Remove | commands.SetRules)
        with suppress(trio.BrokenResourceError):  # the session has just ended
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
