"""The four ways to sit down: host, join, play and resume."""

import gc
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial

import trio

from p2p_selbu.client.interface import Commands, Emit, Sitting
from p2p_selbu.client.settings import Invitation, Options
from p2p_selbu.errors import first_cause
from p2p_selbu.peer.host_lobby import HostLobby
from p2p_selbu.session import joining
from p2p_selbu.session.lifecycle import Stay
from p2p_selbu.session.router import Desk, Left
from p2p_selbu.store.journal.format import Opened

_Plan = Callable[[Desk, Options], Awaitable[None]]


def host(options: Options, invitation: Invitation) -> Sitting:
    return _Sitting(options, partial(_host, invitation, None))


def play(options: Options, invitation: Invitation) -> Sitting:
    return _Sitting(options, partial(_play, invitation))


def join(options: Options, address: str | None, *, watch: bool) -> Sitting:
    return _Sitting(options, partial(joining.join, address, watch))


def resume(options: Options) -> Sitting:
    return _Sitting(options, joining.resume)


class _Sitting:
    def __init__(self, options: Options, plan: _Plan) -> None:
        self._options = options
        self._plan = plan
        self._desk: Desk | None = None

    @trio.lowlevel.enable_ki_protection
    async def run(self, emit: Emit, commands: Commands) -> None:
        # A game's positions point at each other, so the last game's are still here after a rematch.
        gc.collect()
        self._desk = desk = Desk(emit, self._options.bot)
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(desk.run, commands)
                await self._plan(desk, self._options)
                nursery.cancel_scope.cancel()
        except BaseExceptionGroup as group:
            # Screens are promised one bare error.
            error = first_cause(group)
            if not isinstance(error, Left):
                raise error from None
        finally:
            desk.open(desk.before_the_game)  # the old clerk holds the whole log

    def rematch(self) -> Sitting | None:
        company = self._desk.company if self._desk else None
        if company is None or not company.people or company.me not in (None, *company.people):
            return None
        charter = company.charter
        name = self._options.name if company.me is None else charter.names[company.me]
        options = replace(self._options, name=name, password=company.password)
        if company.me != company.people[0]:
            return _Sitting(options, partial(joining.join_rematch, company))
        if len(charter.everyone) == 1:
            return play(options, company.invitation)
        return _Sitting(options, partial(_host, company.invitation, company.port))


async def _host(invitation: Invitation, port: int | None, desk: Desk, options: Options) -> None:
    invitation.rules.check()
    with Stay.fresh(desk, options, options.password) as stay:
        async with stay.listening(prefer=port, search=True) as opened:
            lobby = HostLobby(desk, stay.owner, invitation, str(opened.addresses[0]))
            opened.door.porter, lobby.on_change = lobby.porter, stay.announce
            opened.on_move = lambda: lobby.move_to(str(opened.addresses[0]))
            await lobby.gather(stay.keep)
            await stay.play(is_late=False, watchers=lobby.watchers)


async def _play(invitation: Invitation, desk: Desk, options: Options) -> None:
    invitation.rules.check()
    with Stay.fresh(desk, options, None) as stay:
        stay.journal.note(Opened("127.0.0.1", 0))  # so that `resume` keeps it off the LAN too
        stay.keep(HostLobby(desk, stay.owner, invitation, "").close())
        await stay.play(is_late=False)
