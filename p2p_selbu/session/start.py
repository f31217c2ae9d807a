"""The four ways to a table, each as a `Session`: host, join, play and resume."""

import gc
import time
from collections.abc import Awaitable, Callable
from functools import partial

import trio

from p2p_selbu.client.interface import Commands, Emit, Session
from p2p_selbu.client.settings import SessionSettings, TableSettings
from p2p_selbu.errors import first_cause
from p2p_selbu.peer.host_lobby import HostLobby
from p2p_selbu.session import joining
from p2p_selbu.session.lifecycle import Context, Ending, TableSession
from p2p_selbu.session.lobby_links import HostLinks
from p2p_selbu.session.router import CommandRouter, Left
from p2p_selbu.store.journal.format import Opened


def host(settings: SessionSettings, table_settings: TableSettings) -> Session:
    return _Session(settings, partial(_host, table_settings, None))


def play(settings: SessionSettings, table_settings: TableSettings) -> Session:
    return _Session(settings, partial(_play, table_settings))


def join(settings: SessionSettings, address: str | None, *, watch: bool) -> Session:
    return _Session(settings, partial(joining.join, address, watch))


def resume(settings: SessionSettings, number: int | None = None) -> Session:
    """`number` is the game's in `lookup.unfinished`."""
    return _Session(settings, partial(joining.resume, number))


class _Session:
    """Runs one way to a table beside the reader of commands, and offers the rematch afterwards."""

    def __init__(self, settings: SessionSettings, steps: Callable[[Context], Awaitable[None]]) -> None:
        self.settings = settings
        self._steps = steps
        self._endings: list[Ending] = []

    @trio.lowlevel.enable_ki_protection
    async def run(self, emit: Emit, commands: Commands) -> None:
        # A game's positions point at each other, so the last game's are still here after a rematch.
        gc.collect()
        router = CommandRouter(emit, self.settings.bot, self.settings.plays_forced)
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(router.run, commands)
                await self._steps(Context(self.settings, router, self._endings))
                nursery.cancel_scope.cancel()
        except BaseExceptionGroup as group:
            # Screens are promised one bare error.
            error = first_cause(group)
            if not isinstance(error, Left):
                raise error from None

    def rematch(self) -> Session | None:
        if not self._endings or (ending := self._endings[-1]).plan.role is None:
            return None
        plan, settings = ending.plan, ending.settings
        if plan.role == "join":
            return _Session(settings, partial(joining.join_rematch, ending))
        if plan.role == "alone":
            return play(settings, plan.table_settings)
        return _Session(settings, partial(_host, plan.table_settings, ending.port))


async def _host(table_settings: TableSettings, port: int | None, context: Context) -> None:
    table_settings.rules.check()
    with TableSession.fresh(context, context.settings.password) as session:
        async with session.listening(prefer=port, search=True):
            watchers = await HostLinks(session, table_settings).gather()
            await session.play(is_late=False, watchers=watchers)


async def _play(table_settings: TableSettings, context: Context) -> None:
    table_settings.rules.check()
    with TableSession.fresh(context, None) as session:
        session.journal.note(Opened("127.0.0.1", 0))  # so that `resume` keeps it off the LAN too
        session.keep(HostLobby(session.owner, table_settings, "", context.router.emit, time.time).decide())
        await session.play(is_late=False)
