"""Makes the `Session` for each of the four ways to a table: host, join, play and resume."""

import gc
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import trio

from p2p_selbu import unforeseen
from p2p_selbu.client.interface import Commands, Emit, Session
from p2p_selbu.client.notices import Status
from p2p_selbu.client.settings import Phone, SessionSettings, TableSettings
from p2p_selbu.errors import first_cause
from p2p_selbu.net.addresses import parse_listen
from p2p_selbu.peer.lobby.host import HostLobby
from p2p_selbu.peer.lobby.rematch import same_table
from p2p_selbu.session import joining, tables
from p2p_selbu.session.evening import tell_evening
from p2p_selbu.session.lifecycle import RunContext, TableSession, lasting_key
from p2p_selbu.session.lobby_links import TooLate
from p2p_selbu.session.playing import Playing
from p2p_selbu.session.rematch import PastTable
from p2p_selbu.session.router import CommandRouter, Left
from p2p_selbu.session.tables import NextStage
from p2p_selbu.store.journal.format import Opened


def host(settings: SessionSettings, table_settings: TableSettings) -> Session:
    return _StagedSession(settings, partial(tables.host, table_settings, None, None))


def play(settings: SessionSettings, table_settings: TableSettings) -> Session:
    return _StagedSession(settings, partial(_play, table_settings))


def join(
    settings: SessionSettings,
    address: str | None,
    *,
    watch: bool,
    late: bool = False,
    take_over: str | None = None,
) -> Session:
    """Make a session that joins a table.

    With `late`, a game that has started is asked for a seat: with `take_over`, the one held for that person.
    """
    return _StagedSession(
        settings, partial(joining.join, address, watch, late, take_over=take_over), wants_seat=late
    )


def resume(settings: SessionSettings, number: int | None = None) -> Session:
    """Make a session that goes back to a game. `number` is the game's in `lookup.unfinished`."""
    return _StagedSession(settings, partial(joining.resume, number))


def for_phone(laptop: SessionSettings, name: str, folder: Path, address: str | None) -> Session:
    """Make a phone's session, as `OpenPhoneSession` says. On one laptop, a name is always the same person."""
    settings = replace(
        laptop,
        name=name if address else None,
        listen=parse_listen(laptop.listen).host,
        bot=None,
        plays_forced=False,
        interactive=True,
        phone=Phone(name.casefold(), lasting_key(laptop), folder),
        lasting=None,
    )
    return join(settings, address, watch=False, late=True) if address else resume(settings)


class _StagedSession:
    """A `Session` that runs its stages beside the reader of commands, and offers a rematch afterwards."""

    _is_first = True  # in this process

    def __init__(self, settings: SessionSettings, first: NextStage, *, wants_seat: bool = False) -> None:
        """Make a session that begins at `first`.

        With `wants_seat`, a lobby that starts its game without us is followed by `join --late`.
        """
        self._wants_seat = wants_seat
        self.settings = self._given = settings
        self._first = first
        self._finished: list[PastTable] = []

    @trio.lowlevel.enable_ki_protection
    async def run(self, emit: Emit, commands: Commands) -> None:
        # A game's positions point at each other, so the last game's are still here after a rematch.
        if not _StagedSession._is_first:
            gc.collect()
        _StagedSession._is_first = False
        router = CommandRouter(emit, self.settings.bot, self.settings.plays_forced)
        try:
            with unforeseen.telling(self._teller(emit)):
                async with trio.open_nursery() as nursery:
                    nursery.start_soon(router.run, commands)
                    step: NextStage | None = self._first
                    while step:
                        step = await self._take(
                            step, RunContext(self._given, router, self._finished, self._hold)
                        )
                    nursery.cancel_scope.cancel()
        except BaseExceptionGroup as group:
            # Screens are promised one bare error.
            error = first_cause(group)
            if not isinstance(error, Left):
                raise error from None

    def _hold(self, settings: SessionSettings) -> None:
        self.settings = settings

    def _teller(self, emit: Emit) -> Callable[[], bool]:
        """Make the callback that tells the screen, once, that an unforeseen error was met.

        It returns whether a person is there, since only then is the notice sure to be seen.
        """
        token, thread = trio.lowlevel.current_trio_token(), threading.current_thread()
        say_once = cache(partial(emit, Status("log.unforeseen")))

        def tell() -> bool:
            if threading.current_thread() is thread:
                say_once()
            else:
                token.run_sync_soon(say_once)
            return self.settings.interactive and not self.settings.phone

        return tell

    async def _take(self, step: NextStage, context: RunContext) -> NextStage | None:
        try:
            return await step(context)
        except BaseExceptionGroup as group:
            if self._wants_seat and isinstance(error := first_cause(group), TooLate):
                if self._finished and (wish := self._finished[-1].ending.plan.wish):
                    self._given = replace(self._given, name=wish)
                return partial(joining.join, str(error.address), False, True)
            raise

    def rematch(self) -> Session | None:
        if not self._finished or not (past := self._finished[-1]).ending.plan.is_possible:
            return None
        plan = past.ending.plan
        if plan.charter.is_solo and plan.me is not None and not plan.may_have_guests:
            return play(past.settings, same_table(plan.first, None))
        return _StagedSession(past.settings, partial(_rematch, past), wants_seat=past.ending.wants_seat)


async def _rematch(past: PastTable, context: RunContext) -> NextStage | None:
    context.finished.append(past)
    await tell_evening(context, past.evening)
    past.ending.plan.say_yes()
    return await tables.go_on(past, past, None, context)


async def _play(table_settings: TableSettings, context: RunContext) -> None:
    table_settings.rules.check()
    with TableSession.fresh(context, None, is_practice=True) as session:
        session.journal.note(Opened("127.0.0.1", 0))  # so that `resume` keeps it off the LAN too
        session.keep(HostLobby(session.owner, table_settings, "", context.router.emit, time.time).decide())
        await Playing(session).from_the_start()
