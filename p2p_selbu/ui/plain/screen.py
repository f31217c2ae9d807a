"""Runs a session in plain mode: prints what happens, and hands on what is typed."""

import math
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from dataclasses import replace

import trio

from p2p_selbu.client import commands, notices
from p2p_selbu.client.commands import Command
from p2p_selbu.client.interface import Paused
from p2p_selbu.client.notices import Answered, End, Lobby, NeedPassword, Notice, Refused
from p2p_selbu.client.preferences import PACES, Preferences
from p2p_selbu.client.state import ClientState, Question
from p2p_selbu.client.visit import Visit
from p2p_selbu.errors import CommandRefused, Problem
from p2p_selbu.game.events import Bid, Bids, Deal, Play
from p2p_selbu.game.view import Ask
from p2p_selbu.ui import describe, typed
from p2p_selbu.ui.options.presets import Presets
from p2p_selbu.ui.plain import phones, requests, sentences
from p2p_selbu.ui.plain.interpreter import Interpreter
from p2p_selbu.ui.plain.narrator import Narrator
from p2p_selbu.ui.plain.replies import Response, ScreenAction
from p2p_selbu.ui.plain.stale import StaleLines, open_questions
from p2p_selbu.ui.terminal import streams
from p2p_selbu.ui.terminal.charset import mend
from p2p_selbu.ui.terminal.console import Console, open_console
from p2p_selbu.ui.texts import Texts

_BEAT_SECONDS = 0.3  # of "one, two, three"
_SLOW_SECONDS = 1.0  # at the slow pace, before a deal and before each move of the others
_LOOKED_AWAY_SECONDS = 2  # a player who typed more recently than this needs no bell


def run(visit: Visit, texts: Texts, presets: Presets, *, is_late: bool = False) -> None:
    """Runs the session, and any rematches, in plain mode. `is_late` says that a seat is asked for."""

    async def main(output: streams.Output) -> None:
        with open_console(output) as console:
            await _PlainScreen(output, console, texts, visit, presets, is_late).run()

    streams.run(main)


class _PlainScreen:
    """Prints the notices of a session and of its rematches, and carries out the replies to typed lines."""

    def __init__(
        self,
        output: streams.Output,
        console: Console,
        texts: Texts,
        visit: Visit,
        presets: Presets,
        is_late: bool,
    ) -> None:
        self._expects_seat = is_late
        self._output, self._console, self._texts = output, console, texts
        self._visit, self._presets = visit, presets
        self._is_typed = sys.stdin.isatty()
        self._is_live = self._is_typed and sys.stdout.isatty()
        self._changed = trio.Event()
        self._hiding = ExitStack()
        self._asked_at = -math.inf
        self._has_arrived = False
        self._begin()

    def _begin(self) -> None:
        self._narrator = Narrator(self._texts, self._visit, self._presets)
        self._interpreter = Interpreter(self._narrator, is_typed=self._is_typed)
        self._stale = StaleLines()
        self._send, self._receive = trio.open_memory_channel[Command](0)
        self._is_present = False  # whether a person made our latest move
        self._is_starting = False
        self._holds_start = False

    async def run(self) -> None:
        try:
            with self._hiding:
                async with trio.open_nursery() as nursery:
                    nursery.start_soon(self._listen)
                    nursery.start_soon(self._visit.run_phones)
                    while await self._run_session():
                        for command in self._visit.rematch():
                            nursery.start_soon(self._send_command, command)
                        self._begin()
                    nursery.cancel_scope.cancel()
        except BaseExceptionGroup as group:
            if self._visit.parting() == "seat-kept" and group.subgroup(KeyboardInterrupt):
                self._print(["", *describe.seat_kept(self._state, self._texts)])
            raise

    @property
    def _state(self) -> ClientState:
        return self._visit.state

    async def _run_session(self) -> bool:
        """Runs one session to its end, and returns whether a rematch follows."""
        send, receive = trio.open_memory_channel[Notice](math.inf)

        async def tell_all() -> None:
            async for notice in receive:
                await self._pause_before(notice)
                self._tell(notice)
                self._wake()
                if isinstance(notice, End) and not self._asks_for_rematch:
                    await self._answer_rematch(False)

        failure = None
        async with trio.open_nursery() as nursery:
            nursery.start_soon(tell_all)
            with send, self._receive:
                try:
                    await self._visit.play(send.send_nowait, self._receive)
                except Problem as problem:
                    failure = problem  # raised once the notices before it are printed
        if failure:
            raise failure
        await self._until(lambda: self._visit.phase != "ended")
        return self._visit.phase == "rematching"

    # What happens.

    async def _pause_before(self, notice: Notice) -> None:
        view, pace = self._state.view, self._visit.preferences.pace
        if view is None or self._state.catching_up:
            return
        is_watched = self._is_live and self._is_present
        if isinstance(notice, Bids) and view.game.rules.bidding == "together":
            for word in self._texts("plain.count").split():
                self._console.write(word if word.endswith("!") else f"{word} ")
                if is_watched:
                    await trio.sleep(_BEAT_SECONDS * PACES[pace])
            self._print([""])
        is_news = isinstance(notice, Deal) or (isinstance(notice, Play | Bid) and notice.seat != view.seat)
        # With a turn clock, the pauses would come out of the player's own time.
        if is_news and is_watched and pace == "slow" and not view.game.rules.turn_seconds:
            await trio.sleep(_SLOW_SECONDS)

    def _tell(self, notice: Notice) -> None:
        match notice:
            case NeedPassword() if self._is_typed:
                self._hiding.enter_context(self._console.hidden())
            case Answered() if notice.by != "forced":
                self._is_present = notice.by == "you"
            case Ask() | notices.SeatRefused():
                self._expects_seat = False
        if isinstance(notice, Question | notices.Lesson | End):
            self._asked_at = time.perf_counter()
        if isinstance(notice, Ask | Refused) or (isinstance(notice, Lobby) and self._narrator.is_starting):
            self._is_starting = False
        before, own = self._state, self._interpreter.question
        lines = self._narrator.tell(notice)
        self._stale.note(open_questions(before, own), open_questions(self._state, own), time.perf_counter())
        is_newly_asked = bool(set(self._state.unanswered) - set(before.unanswered))
        is_newly_asked |= self._state.is_asked_to_finish and not before.is_asked_to_finish
        self._print(line for line in lines if line != self._interpreter.accepted_warning)
        self._has_arrived |= self._visit.phase != "arriving" or self._state.is_staying_for_phones
        match notice:
            case Ask() if self._is_live:
                if notice.what == "card" and len(notice.legal) == 1:
                    card = sentences.move(notice.legal[0], self._texts)
                    self._print([self._texts("plain.ask.enter", card=card)])
                if self._asked_at - self._console.entered_at > _LOOKED_AWAY_SECONDS:
                    self._console.write("\a")
            case notices.Knocks() | notices.Finishing() if is_newly_asked:
                # The open question is the last line again, so that it is clear what an answer is to.
                self._print([own] if (own := self._interpreter.question) else [])
                self._repeat_question()
                self._console.write("\a" * self._is_live)
            case Lobby() if self._is_live and self._state.phones and lines:  # or the code would scroll away
                self._print(phones.invitation(self._state.phones, self._texts))
            case Refused():
                self._repeat_question()
            case End() if self._asks_for_rematch:
                self._repeat_question()
            case End() if self._is_live and self._visit.is_attended:
                self._print([self._texts("plain.replay-later")])

    @property
    def _asks_for_rematch(self) -> bool:
        """Whether to ask about a rematch. The question keeps the program open, so somebody must be there."""
        return self._is_live and self._visit.is_attended and self._visit.offers_rematch

    def _repeat_question(self) -> None:
        if self._asks_for_rematch:
            has_played = self._state.own_name is not None
            self._print([self._texts("plain.ask.rematch" if has_played else "rematch.ask-to-stay")])
        elif not (self._state.is_answering or self._interpreter.question):
            self._print(self._narrator.ask_again()[-1:])

    # What is typed.

    async def _listen(self) -> None:
        while self._visit.has_input:
            try:
                line = await self._next_line()
                await self._until(lambda: self._has_arrived or self._state.question is not None)
                await (self._send_command(commands.InputEnded()) if line is None else self._take_line(line))
            except Problem as problem:
                self._print([sentences.problem(problem, self._texts)])
                self._repeat_question()
            await self._hold_start("")

    async def _hold_start(self, half_typed: str) -> None:
        """Keep a lobby that we host from starting by itself while a change to it is being typed."""
        is_editing = self._state.is_host and not self._state.view and requests.is_edit(half_typed)
        if is_editing != self._holds_start:
            self._holds_start = is_editing
            await self._send_command(commands.HoldStart(is_editing))

    async def _next_line(self) -> str | None:
        await self._output.room()
        line = await self._console.line(self._hold_start)
        return line and mend(line)

    async def _take_line(self, line: str) -> None:
        if not self._is_typed:
            if not line.strip():
                return
            await self._until(lambda: self._is_due(line))
        elif self._stale.is_stale(line, self._console.begun_at, self._state):
            raise CommandRefused("plain.changed")
        is_early = self._is_typed and self._console.entered_at < self._asked_at
        if self._asks_for_rematch and (answer := typed.yes_or_no(line)) is not None and not is_early:
            await self._answer_rematch(answer)
        else:
            await self._carry_out(self._interpreter.read(line, is_early=is_early))

    def _is_due(self, line: str) -> bool:
        """Whether a script's line can be taken now. Its moves and hints wait for their questions."""
        state, request = self._state, requests.read(line)
        needs_question = request.name == "hint" if request else state.view or typed.could_be_move(line)
        may_be_seated = state.catching_up or self._expects_seat
        is_played_for = state.auto or state.end is not None or not (state.holds_seat or may_be_seated)
        # A move that waited then would hold back the very line that starts the game.
        is_ours_to_start = state.is_host and state.lobby is not None and state.lobby.starts_at is None
        must_start = is_ours_to_start and state.view is None and not self._is_starting
        return not needs_question or state.ask is not None or is_played_for or must_start

    async def _carry_out(self, reply: Response) -> None:
        for item in reply:
            match item:
                case str():
                    self._print([item])
                case Preferences():
                    self._visit.prefer(item)
                case ScreenAction.REPLAY:
                    await self._replay()
                case ScreenAction.STOP if self._state.end and not self._state.is_staying_for_phones:
                    await self._answer_rematch(False)
                    return
                case ScreenAction.STOP:
                    raise Paused
                case commands.Say() if self._state.rematch:
                    await self._send_command(item)
                case commands.ManagePhones():
                    await self._send_command(item)
                case _ if self._state.end:
                    raise CommandRefused("plain.over")
                case _:
                    await self._send_command(item)
                    if isinstance(item, commands.PlayForced):
                        self._visit.prefer(replace(self._visit.preferences, play_forced=item.on))
        if not any(isinstance(item, Command) for item in reply) and self._visit.has_input:
            self._repeat_question()

    async def _answer_rematch(self, is_wanted: bool) -> None:
        for command in self._visit.answer_rematch(is_wanted):
            await self._send_command(command)
        self._wake()

    async def _replay(self) -> None:
        from p2p_selbu.bots import coach
        from p2p_selbu.ui.reports.replay import ReplayPager

        self._print([self._texts("plain.reviewing")])
        mistakes = await trio.to_thread.run_sync(coach.review, self._state.events, abandon_on_cancel=True)
        replay = ReplayPager(
            self._state.events, mistakes, self._texts, step=True, reader=self._state.own_name
        )
        for lines, waits in replay.pages():
            self._print([*lines, self._texts("replay.prompt")] if waits else lines)
            if waits:
                line = await self._next_line()
                if line is None:
                    await self._send_command(commands.InputEnded())
                    return
                replay.answer(line)
        self._print([""])

    async def _send_command(self, command: Command) -> None:
        if isinstance(command, commands.GivePassword):
            self._hiding.close()
        self._visit.sent(command)
        self._wake()
        self._is_starting |= isinstance(command, commands.Begin)
        with suppress(trio.BrokenResourceError):  # the session has just ended
            await self._send.send(command)
            # The next line must be read against the lobby as this one leaves it.
            await self._until(lambda: not self._state.is_changing_lobby)

    async def _until(self, holds: Callable[[], bool]) -> None:
        while not holds():
            await self._changed.wait()

    def _wake(self) -> None:
        self._changed.set()
        self._changed = trio.Event()

    def _print(self, lines: Iterable[str]) -> None:
        if text := "".join(f"{line}\n" for line in lines):
            self._console.write(text)
