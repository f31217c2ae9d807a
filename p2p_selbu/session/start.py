"""The four ways to sit down: host, join, play and resume."""

import gc
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial

import trio

from p2p_selbu.client.interface import Commands, Emit, Session
from p2p_selbu.client.settings import SessionSettings, TableSettings
from p2p_selbu.errors import first_cause
from p2p_selbu.peer.host_lobby import HostLobby
from p2p_selbu.session import joining
from p2p_selbu.session.lifecycle import TableSession
from p2p_selbu.session.router import CommandRouter, Left
from p2p_selbu.store.journal.format import Opened

_Plan = Callable[[CommandRouter, SessionSettings], Awaitable[None]]


def host(options: SessionSettings, table_settings: TableSettings) -> Session:
    return _Session(options, partial(_host, table_settings, None))


def play(options: SessionSettings, table_settings: TableSettings) -> Session:
    return _Session(options, partial(_play, table_settings))


def join(options: SessionSettings, address: str | None, *, watch: bool) -> Session:
    return _Session(options, partial(joining.join, address, watch))


def resume(options: SessionSettings) -> Session:
    return _Session(options, joining.resume)


class _Session:
    def __init__(self, options: SessionSettings, plan: _Plan) -> None:
        self.settings = options
        self._plan = plan
        self._router: CommandRouter | None = None

    @trio.lowlevel.enable_ki_protection
    async def run(self, emit: Emit, commands: Commands) -> None:
        # A game's positions point at each other, so the last game's are still here after a rematch.
        gc.collect()
        self._router = router = CommandRouter(emit, self.settings.bot)
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(router.run, commands)
                await self._plan(router, self.settings)
                nursery.cancel_scope.cancel()
        except BaseExceptionGroup as group:
            # Screens are promised one bare error.
            error = first_cause(group)
            if not isinstance(error, Left):
                raise error from None
        finally:
            router.open(router.before_the_game)  # the old clerk holds the whole log

    def rematch(self) -> Session | None:
        company = self._router.company if self._router else None
        if company is None or not company.people or company.me not in (None, *company.people):
            return None
        charter = company.charter
        name = self.settings.name if company.me is None else charter.names[company.me]
        options = replace(self.settings, name=name, password=company.password)
        if company.me != company.people[0]:
            return _Session(options, partial(joining.join_rematch, company))
        if len(charter.everyone) == 1:
            return play(options, company.table_settings)
        return _Session(options, partial(_host, company.table_settings, company.port))


async def _host(
    table_settings: TableSettings, port: int | None, router: CommandRouter, options: SessionSettings
) -> None:
    table_settings.rules.check()
    with TableSession.fresh(router, options, options.password) as stay:
        async with stay.listening(prefer=port, search=True) as opened:
            lobby = HostLobby(router, stay.owner, table_settings, str(opened.addresses[0]))
            stay.handler, lobby.on_change = lobby.handler, stay.announce
            stay.on_move = lambda: lobby.move_to(str(opened.addresses[0]))
            await lobby.gather(stay.keep)
            await stay.play(is_late=False, watchers=lobby.watchers)


async def _play(table_settings: TableSettings, router: CommandRouter, options: SessionSettings) -> None:
    table_settings.rules.check()
    with TableSession.fresh(router, options, None) as stay:
        stay.journal.note(Opened("127.0.0.1", 0))  # so that `resume` keeps it off the LAN too
        stay.keep(HostLobby(router, stay.owner, table_settings, "").close())
        await stay.play(is_late=False)
