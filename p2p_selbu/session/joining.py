"""The way to a table that is there already: as a newcomer, or back to a seat that a journal keeps."""

from contextlib import suppress
from dataclasses import replace

import trio

from p2p_selbu.client.notices import Status
from p2p_selbu.client.settings import SessionSettings
from p2p_selbu.crypto.signing import Signer
from p2p_selbu.errors import GameAborted, JoinRefused, Problem, Unreachable
from p2p_selbu.net.addresses import parse_address, parse_listen
from p2p_selbu.net.listener import redirect_handler
from p2p_selbu.peer.guest_lobby import GuestLobby
from p2p_selbu.peer.rematch import RematchPlan
from p2p_selbu.session import probe
from p2p_selbu.session.lifecycle import TableSession, own_name
from p2p_selbu.session.probe import ProbedTable
from p2p_selbu.session.router import CommandRouter
from p2p_selbu.store import home
from p2p_selbu.store.journal import lookup
from p2p_selbu.store.journal.file import JournalFile
from p2p_selbu.store.journal.format import Contents, Reached

_REMATCH_PAUSE_SECONDS = 0.5


async def join(typed: str | None, watch: bool, router: CommandRouter, options: SessionSettings) -> None:
    address = None if typed is None else parse_address(typed)
    parse_listen(options.listen)  # a slip here, or a bad home, is told before anything is sent
    home.prepare(options.home)
    ours = None if watch else lookup.vacant(options.home, options.name, str(address) if address else None)
    charter, password = (ours.charter, ours.owner.password) if ours else (None, None)
    try:
        addresses = [address] if address else await probe.discover(router, options, charter)
        probed = await probe.look(router, options, addresses, password)
    except Unreachable:
        # Whoever was there may be down too, and the others may be waiting for us.
        if charter is None:
            raise
        if not (file := lookup.at_table(options.home, charter, options.name)):
            raise
        return await _return(router, options, file, Status("join.nobody-there", (("names", charter.names),)))
    return await _enter(router, options, probed, watch=watch)


async def join_rematch(company: RematchPlan, router: CommandRouter, options: SessionSettings) -> None:
    router.emit(Status("join.rematch", (("name", company.charter.names[company.people[0]]),)))
    router.open(router.before_the_game)
    if not company.host_addresses:
        raise GameAborted("lobby.lost")
    while True:
        probed = None
        with suppress(Problem):
            probed = await probe.look(router, replace(options, interactive=False), company.host_addresses)
        if probed and probed.charter != company.charter:
            return await _enter(router, options, probed, watch=company.me is None, port=company.port)
        await trio.sleep(_REMATCH_PAUSE_SECONDS)


async def resume(router: CommandRouter, options: SessionSettings) -> None:
    """A lobby comes first if it is newer than any game, since its game may have begun with our key."""
    if options.name is None:
        failure = Problem("resume.nothing", home=options.home)
    else:
        failure = Problem("resume.nobody", home=options.home, name=options.name)
    if guest := lookup.last_lobby(options.home, options.name):
        listen = options.listen or (guest.runs[-1].listen if guest.runs else None)
        as_before = replace(options, name=guest.owner.name, password=guest.owner.password, listen=listen)
        address = parse_address(next(iter(guest.reached.values())))
        try:
            probed = await probe.look(router, replace(as_before, interactive=False), [address])
        except Problem as problem:
            failure = Problem("resume.lobby-gone", problem=problem)
        else:
            if _has_a_place(guest, probed):
                return await _enter(router, as_before, probed, watch=False)
    if not (file := lookup.newest(options.home, options.name)):
        raise failure
    return await _return(router, options, file)


def _has_a_place(guest: Contents, probed: ProbedTable) -> bool:
    if probed.charter:
        return lookup.seats_as_guest(probed.charter, Signer(guest.owner.seed).public)
    return probed.key in guest.reached


async def _enter(
    router: CommandRouter,
    options: SessionSettings,
    probed: ProbedTable,
    *,
    watch: bool,
    port: int | None = None,
) -> None:
    reached = Reached(probed.key, str(probed.address))
    if watch:
        stay = TableSession.watching(router, options, probed.password)
    elif probed.charter:
        if not (file := lookup.at_table(options.home, probed.charter, options.name)):
            raise JoinRefused("door.started")
        file.journal.note(reached)
        return await _return(router, options, file)
    elif file := lookup.in_lobby(options.home, probed.key, own_name(options)):
        stay = TableSession.taking(router, options, file)
    else:
        stay = TableSession.fresh(router, options, probed.password)
    with stay:
        stay.journal.note(reached)
        async with stay.listening(prefer=port):
            lobby = GuestLobby(router, stay.auth, probed, stay.owner.name, watch=watch)
            stay.handler = redirect_handler(lobby.host_address)
            stay.is_spent = False  # from here on, a game may begin with our key
            try:
                charter = probed.charter or await lobby.wait()
            finally:
                stay.is_spent = lobby.is_turned_away or router.has_left
            stay.keep(charter)
            return await stay.play(is_late=probed.charter is not None)


async def _return(
    router: CommandRouter, options: SessionSettings, file: JournalFile, status: Status | None = None
) -> None:
    with TableSession.taking(router, options, file) as stay:
        async with stay.listening():
            if status:
                router.emit(status)
            await stay.play(is_late=True)
