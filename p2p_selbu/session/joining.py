"""The way to a table that is there already: as a newcomer, or back to a seat that a journal keeps."""

from contextlib import suppress
from dataclasses import replace

import trio

from p2p_selbu.client.notices import Status
from p2p_selbu.client.settings import Options
from p2p_selbu.crypto.signing import Signer
from p2p_selbu.errors import Problem
from p2p_selbu.net.addresses import parse_address, parse_listen
from p2p_selbu.net.listener import signpost
from p2p_selbu.peer.guest_lobby import GuestLobby
from p2p_selbu.session import probe
from p2p_selbu.session.lifecycle import Stay, own_name
from p2p_selbu.session.probe import Sighted
from p2p_selbu.session.rematch import Company
from p2p_selbu.session.router import Desk
from p2p_selbu.store import home
from p2p_selbu.store.journal import lookup
from p2p_selbu.store.journal.file import JournalFile
from p2p_selbu.store.journal.format import Contents, Reached

_REMATCH_PAUSE_SECONDS = 0.5


async def join(typed: str | None, watch: bool, desk: Desk, options: Options) -> None:
    address = None if typed is None else parse_address(typed)
    parse_listen(options.listen)  # a slip here, or a bad home, is told before anything is sent
    home.prepare(options.home)
    ours = None if watch else lookup.vacant(options.home, options.name, str(address) if address else None)
    charter, password = (ours.charter, ours.owner.password) if ours else (None, None)
    try:
        addresses = [address] if address else await probe.discover(desk, options, charter)
        sighted = await probe.look(desk, options, addresses, password)
    except Problem as problem:
        # Whoever was there may be down too, and the others may be waiting for us.
        if charter is None or not probe.is_absence(problem):
            raise
        if not (file := lookup.at_table(options.home, charter, options.name)):
            raise
        return await _return(desk, options, file, Status("join.nobody-there", (("names", charter.names),)))
    return await _enter(desk, options, sighted, watch=watch)


async def join_rematch(company: Company, desk: Desk, options: Options) -> None:
    desk.emit(Status("join.rematch", (("name", company.charter.names[company.people[0]]),)))
    desk.open(desk.before_the_game)
    if not company.host_addresses:
        raise Problem("lobby.lost")
    while True:
        sighted = None
        with suppress(Problem):
            sighted = await probe.look(desk, replace(options, interactive=False), company.host_addresses)
        if sighted and sighted.charter != company.charter:
            return await _enter(desk, options, sighted, watch=company.me is None, port=company.port)
        await trio.sleep(_REMATCH_PAUSE_SECONDS)


async def resume(desk: Desk, options: Options) -> None:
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
            sighted = await probe.look(desk, replace(as_before, interactive=False), [address])
        except Problem as problem:
            failure = Problem("resume.lobby-gone", problem=problem)
        else:
            if _has_a_place(guest, sighted):
                return await _enter(desk, as_before, sighted, watch=False)
    if not (file := lookup.newest(options.home, options.name)):
        raise failure
    return await _return(desk, options, file)


def _has_a_place(guest: Contents, sighted: Sighted) -> bool:
    if sighted.charter:
        return lookup.seats_as_guest(sighted.charter, Signer(guest.owner.seed).public)
    return sighted.key in guest.reached


async def _enter(
    desk: Desk, options: Options, sighted: Sighted, *, watch: bool, port: int | None = None
) -> None:
    reached = Reached(sighted.key, str(sighted.address))
    if watch:
        stay = Stay.watching(desk, options, sighted.password)
    elif sighted.charter:
        if not (file := lookup.at_table(options.home, sighted.charter, options.name)):
            raise Problem("door.started")
        file.journal.note(reached)
        return await _return(desk, options, file)
    elif file := lookup.in_lobby(options.home, sighted.key, own_name(options)):
        stay = Stay.taking(desk, options, file)
    else:
        stay = Stay.fresh(desk, options, sighted.password)
    with stay:
        stay.journal.note(reached)
        async with stay.listening(prefer=port) as opened:
            lobby = GuestLobby(desk, stay.pass_, sighted, stay.owner.name, watch=watch)
            opened.door.porter = signpost(lobby.host_address)
            stay.is_spent = False  # from here on, a game may begin with our key
            try:
                charter = sighted.charter or await lobby.wait()
            finally:
                stay.is_spent = lobby.is_turned_away or desk.has_left
            stay.keep(charter)
            return await stay.play(is_late=sighted.charter is not None)


async def _return(desk: Desk, options: Options, file: JournalFile, status: Status | None = None) -> None:
    with Stay.taking(desk, options, file) as stay:
        async with stay.listening():
            if status:
                desk.emit(status)
            await stay.play(is_late=True)
