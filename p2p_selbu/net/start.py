"""The four ways to sit down: host, join, play and resume."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

import trio

from p2p_selbu.errors import Problem
from p2p_selbu.net import finding
from p2p_selbu.net.addresses import Address, parse_address
from p2p_selbu.net.company import Company
from p2p_selbu.net.desk import Desk, Left
from p2p_selbu.net.finding import Sighted
from p2p_selbu.net.guest import GuestLobby
from p2p_selbu.net.lobby import HostLobby
from p2p_selbu.net.notices import Status
from p2p_selbu.net.options import Invitation, Options
from p2p_selbu.net.sitting import Commands, Emit, Sitting
from p2p_selbu.net.stay import LOOPBACK, Stay
from p2p_selbu.store import seats
from p2p_selbu.store.journal import Contents, Opened, Reached
from p2p_selbu.store.journal_file import JournalFile

_REMATCH_PAUSE_SECONDS = 0.5

_Plan = Callable[[Desk, Options], Awaitable[None]]


def host(options: Options, invitation: Invitation) -> Sitting:
    return _Sitting(options, partial(_host, invitation, None))


def play(options: Options, invitation: Invitation) -> Sitting:
    return _Sitting(options, partial(_play, invitation))


def join(options: Options, address: str | None, *, watch: bool) -> Sitting:
    return _Sitting(options, partial(_join, address, watch))


def resume(options: Options) -> Sitting:
    return _Sitting(options, _resume)


class _Sitting:
    def __init__(self, options: Options, plan: _Plan) -> None:
        self._options = options
        self._plan = plan
        self._desk: Desk | None = None

    async def run(self, emit: Emit, commands: Commands) -> None:
        self._desk = desk = Desk(emit, self._options.bot)
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(desk.run, commands)
                await self._plan(desk, self._options)
                nursery.cancel_scope.cancel()
        except BaseExceptionGroup as group:
            # Screens are promised one bare error, and the first cause is the one worth telling.
            error = _first_cause(group)
            if not isinstance(error, Left):
                raise error from None

    def rematch(self) -> Sitting | None:
        company = self._desk.company if self._desk else None
        if (
            company is None
            or not company.people
            or (company.me is not None and company.me not in company.people)
        ):
            return None
        charter = company.charter
        name = self._options.name if company.me is None else charter.names[company.me]
        options = replace(self._options, name=name, password=company.password)
        if company.me != company.people[0]:
            return _Sitting(options, partial(_join_rematch, company))
        if len(charter.everyone) == 1:
            return play(options, company.invitation)
        return _Sitting(options, partial(_host, company.invitation, company.port))


async def _host(invitation: Invitation, port: int | None, desk: Desk, options: Options) -> None:
    invitation.rules.check()
    with Stay.fresh(desk, options, options.password) as stay:
        async with stay.listening(prefer=port, search=True) as door:
            lobby = HostLobby(desk, stay.owner, invitation, str(door.bound.addresses[0]))
            door.porter, lobby.on_change = lobby.porter, stay.announce
            await lobby.gather(stay.keep)
            await stay.play(is_late=False)


async def _play(invitation: Invitation, desk: Desk, options: Options) -> None:
    invitation.rules.check()
    with Stay.fresh(desk, options, None) as stay:
        stay.journal.note(Opened(LOOPBACK, 0))
        stay.keep(HostLobby(desk, stay.owner, invitation, "").close())
        await stay.play(is_late=False)


async def _join(typed: str | None, watch: bool, desk: Desk, options: Options) -> None:
    addresses = await finding.discover(desk, options) if typed is None else [parse_address(typed)]
    try:
        sighted = await finding.look(desk, options, addresses)
    except Problem as problem:
        # Whoever was there may be down too, and the others may be waiting for us.
        is_down = problem.key.startswith("connect.") or problem.key in (
            "door.no-answer",
            "door.not-yet",
            "link.lost",
        )
        if watch or not is_down or not (file := _seat_by_address(options, addresses[0])):
            raise
        return await _return(Stay.taking(desk, options, file), None)
    return await _enter(desk, options, sighted, watch=watch)


async def _join_rematch(company: Company, desk: Desk, options: Options) -> None:
    desk.emit(Status("join.rematch", (("name", company.charter.names[company.people[0]]),)))
    desk.open(desk.before_the_game)
    if not company.host_addresses:
        raise Problem("lobby.lost")
    while True:
        sighted = None
        with suppress(Problem):
            sighted = await finding.look(desk, replace(options, interactive=False), company.host_addresses)
        if sighted and sighted.charter != company.charter:
            return await _enter(desk, options, sighted, watch=company.me is None, port=company.port)
        await trio.sleep(_REMATCH_PAUSE_SECONDS)


async def _resume(desk: Desk, options: Options) -> None:
    seat = seats.newest(options.home, options.name)
    if isinstance(seat, Contents):
        listen = options.listen or (seat.runs[-1].listen if seat.runs else None)
        options = replace(options, name=seat.owner.name, password=seat.owner.password, listen=listen)
        return await _join(next(iter(seat.reached.values())), False, desk, options)
    return await _return(Stay.taking(desk, options, seat), None)


async def _enter(
    desk: Desk, options: Options, sighted: Sighted, *, watch: bool, port: int | None = None
) -> None:
    if sighted.charter and not watch:
        if not (file := seats.at_table(options.home, sighted.charter, options.name)):
            raise Problem("door.started")
        return await _return(Stay.taking(desk, options, file), sighted)
    with Stay.fresh(desk, options, sighted.password, watch=watch) as stay:
        stay.journal.note(Reached(sighted.key, str(sighted.address)))
        async with stay.listening(prefer=port) as door:
            lobby = GuestLobby(desk, stay.pass_, sighted.address, stay.owner.name, watch=watch)
            door.porter = lobby.porter
            stay.keep(sighted.charter or await lobby.wait())
            return await stay.play(is_late=sighted.charter is not None)


async def _return(stay: Stay, sighted: Sighted | None) -> None:
    with stay:
        if sighted and sighted.charter:
            stay.journal.note(Reached(sighted.key, str(sighted.address)))
            stay.keep(sighted.charter)
        async with stay.listening():
            await stay.play(is_late=True)


def _seat_by_address(options: Options, address: Address) -> JournalFile | None:
    for contents in seats.last_seen_at(options.home, str(address)):
        if contents.charter and (file := seats.at_table(options.home, contents.charter, options.name)):
            return file
    return None


def _first_cause(group: BaseExceptionGroup[BaseException]) -> BaseException:
    """Ctrl-C first, then a real error, and cancellation only if that is all there is."""
    leaves: list[BaseException] = [group]
    while nested := [each for each in leaves if isinstance(each, BaseExceptionGroup)]:
        leaves = [each for each in leaves if each not in nested] + [
            leaf for each in nested for leaf in each.exceptions
        ]
    return min(leaves, key=lambda each: (isinstance(each, trio.Cancelled), isinstance(each, Exception)))
