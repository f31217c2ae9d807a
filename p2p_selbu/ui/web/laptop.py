"""Runs a person's own sessions, and beside them any seats for phones. It loads those only when asked.

The phones' seats outlast each of the person's sessions. So a rematch needs no new scan, and the program can
stay for them after its own seat has gone.
"""

import math
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import trio

from p2p_selbu.client.commands import Command, InputEnded, LeaveTable, ManagePhones
from p2p_selbu.client.interface import Commands, Emit
from p2p_selbu.client.notices import Listening, Lobby, Notice, Refused, Status
from p2p_selbu.client.visit import OpenPhoneSession, Visit
from p2p_selbu.errors import CommandRefused, JournalInUse, Problem
from p2p_selbu.game.events import Start
from p2p_selbu.store import phones as saved_seats
from p2p_selbu.store.journal.lookup import OnlyPhonesLeft
from p2p_selbu.store.phones import SavedSeat
from p2p_selbu.text import same_name
from p2p_selbu.ui.texts import Texts

if TYPE_CHECKING:
    from p2p_selbu.ui.web.seats import PhoneSeats

PhonesAtStart = Literal["off", "on", "as-before"]
_Task = Callable[[], Awaitable[None]]


class Laptop:
    """A visit's `PhoneRunner`. It follows the person's notices, and takes their commands for phones."""

    def __init__(self, open_session: OpenPhoneSession, texts: Texts, at_start: PhonesAtStart) -> None:
        self._open_session, self._texts, self._at_start = open_session, texts, at_start
        self._seats: PhoneSeats | None = None
        self._is_serving = False
        self._start_task, self._tasks = trio.open_memory_channel[_Task](math.inf)

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            async for task in self._tasks:
                nursery.start_soon(task)

    async def play(self, visit: Visit, emit: Emit, commands: Commands) -> None:
        self._session, self._emit = visit.session, emit
        self._listening: Listening | None = None
        self._table: Lobby | Start | None = None
        if self._seats and self._seats.notice.url:
            emit(self._seats.notice)
        try:
            async with aclosing(self._own(commands)) as own:
                await visit.session.run(self._hear, own)
        except OnlyPhonesLeft as left:  # our person has retired, while the phones played on
            games = self._saved()[0]
            if not (playing := {each: games[each] for each in left.folders if each in games}):
                raise JournalInUse("phones.in-use") from None
            self._open(playing, {}, is_same_table=True)
            self._tell_damage()
        if self._seats and visit.phase != "rematching":
            await self._stay(self._seats, visit, commands)

    def _hear(self, notice: Notice) -> None:
        self._emit(notice)
        if isinstance(notice, Listening):
            self._listening = notice
            if self._seats:
                self._seats.follow(self._session.settings, notice)
        elif isinstance(notice, Lobby | Start):
            was, self._table = self._table, notice
            if self._seats:
                self._seats.follow_name(notice)
            elif type(was) is not type(notice):
                self._arrive()

    def _arrive(self) -> None:
        """Let phones in, if that was asked for or if this table had some when the program stopped."""
        games, waiting = self._saved()
        table = self._table.table if isinstance(self._table, Start) else None
        playing = {folder: seat for folder, seat in games.items() if seat.table == table}
        is_back_in_lobby = self._at_start == "as-before" and any(map(saved_seats.can_resume, waiting))
        if self._listening and (self._at_start == "on" or playing or is_back_in_lobby):
            self._open(playing, waiting, is_same_table=bool(playing) or is_back_in_lobby)
        if self._at_start == "as-before":
            self._tell_damage()
        self._at_start = "off"

    def _tell_damage(self) -> None:
        for problem in saved_seats.damage(self._session.settings.home):
            self._emit(Status(problem.key, **problem.facts))

    def _saved(self) -> tuple[dict[Path, SavedSeat], dict[Path, SavedSeat]]:
        """Find our person's saved seats: those with a game to resume, and recent ones that have none."""
        settings, games, waiting = self._session.settings, {}, {}
        for folder, seat in saved_seats.load(settings.home).items():
            if settings.name is None or same_name(seat.laptop, settings.name):
                if seat.table and saved_seats.can_resume(folder):
                    games[folder] = seat
                elif saved_seats.is_recent(folder):
                    waiting[folder] = seat
        return games, waiting

    def _open(
        self, playing: dict[Path, SavedSeat], waiting: dict[Path, SavedSeat], *, is_same_table: bool
    ) -> None:
        from p2p_selbu.ui.web import server
        from p2p_selbu.ui.web.seats import PhoneSeats

        settings, last = self._session.settings, next(reversed((waiting | playing).values()), None)
        if last and not self._listening:
            settings = replace(settings, name=last.laptop, listen=settings.listen or last.listen)
        seats = self._seats = self._seats or PhoneSeats(
            settings,
            self._open_session,
            self._texts,
            emit=lambda notice: self._emit(notice),  # each session has its own
            start_task=self._start_task.send_nowait,
            invitation=last.invitation if last and is_same_table else None,
        )
        if self._listening:
            seats.follow(settings, self._listening)
        if self._table:
            seats.follow_name(self._table)
        seats.bring_back(playing, waiting)

        async def serve() -> None:
            try:
                await server.serve(seats, prefer=last.port if last else None)
            except Problem as problem:
                self._emit(Refused(problem))
            self._is_serving = False

        self._is_serving = True
        self._start_task.send_nowait(serve)

    async def _own(self, commands: Commands) -> AsyncGenerator[Command, None]:
        async for command in commands:
            if not isinstance(command, ManagePhones):
                yield command
                continue
            try:
                if self._seats and self._is_serving:
                    self._seats.obey(command)
                elif command.action != "open":
                    raise CommandRefused("phones.off")
                elif self._seats or (self._listening and self._table):
                    self._open({}, {}, is_same_table=False)
                else:
                    raise CommandRefused("phones.no-table")
            except Problem as problem:
                self._emit(Refused(problem))

    async def _stay(self, seats: "PhoneSeats", visit: Visit, commands: Commands) -> None:
        """Wait until no phone has a seat. With no person at the laptop, that is at the end of their game."""

        async def take_commands() -> None:
            async for command in own:
                if visit.phase == "rematching":
                    nursery.cancel_scope.cancel()
                elif not isinstance(command, InputEnded | LeaveTable):
                    self._emit(Refused(CommandRefused("phones.only-phones")))

        if isinstance(self._table, Lobby) and self._table.you == 0:
            seats.remove_all()  # the lobby has closed with us
        async with aclosing(self._own(commands)) as own, trio.open_nursery() as nursery:
            nursery.start_soon(take_commands)
            await seats.outlast_laptop(has_rematch=visit.session.settings.interactive and visit.has_input)
            nursery.cancel_scope.cancel()
