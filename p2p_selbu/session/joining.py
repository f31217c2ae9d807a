"""Takes a person to a table that is there already: as a newcomer, or back to a seat that a journal keeps.

`join --late` runs from the top down: `join`, `_enter`, `_asks_for_a_seat` and `_catch_up`. It goes on in
`Playing.catching_up`.
"""

from dataclasses import replace
from functools import partial

from p2p_selbu.client.commands import ChooseLate, Rename
from p2p_selbu.client.notices import GameRunning, NeedName, Status
from p2p_selbu.crypto.signing import Signer
from p2p_selbu.errors import GameStarted, JoinRefused, NothingToResume, Problem, Unreachable
from p2p_selbu.net.addresses import parse_address, parse_listen
from p2p_selbu.peer.lobby.guest import OpenLobby
from p2p_selbu.peer.roster.changes import old_release
from p2p_selbu.protocol.wire.charter import Charter
from p2p_selbu.session import probe
from p2p_selbu.session.journal_lease import release_unused
from p2p_selbu.session.lifecycle import RunContext, TableSession, own_name
from p2p_selbu.session.playing import Playing
from p2p_selbu.session.probe import ProbedTable
from p2p_selbu.session.tables import NextStage, be_guest, go_on
from p2p_selbu.store import home
from p2p_selbu.store.journal import lookup
from p2p_selbu.store.journal.file import later_journals
from p2p_selbu.store.journal.format import Contents, Reached, TakeOverNote


async def join(
    typed: str | None, watch: bool, late: bool, context: RunContext, take_over: str | None = None
) -> NextStage | None:
    """Find the table at the typed address, or on the LAN, and enter it. `take_over` names a held seat."""
    router, settings = context.router, context.settings
    address = None if typed is None else parse_address(typed)
    parse_listen(settings.listen)  # a slip here, or a bad home, is told before anything is sent
    home.prepare(settings.home)
    ours = (
        None
        if watch
        else lookup.vacant(settings.journal_home, settings.name, str(address) if address else None)
    )
    charter, password = (ours.charter, ours.owner.password) if ours else (None, None)
    try:
        addresses = [address] if address else await probe.discover(router, settings, charter)
        probed = await probe.look(router, settings, addresses, password)
    except Unreachable:
        # Whoever was there may be down too, and the others may be waiting for us.
        if charter is None or not (file := lookup.at_table(settings.journal_home, charter, settings.name)):
            raise
        names = file.journal.contents.players
        return await _catch_up(TableSession.resuming(context, file), Status("join.nobody-there", names=names))
    return await _enter(context, probed, watch=watch, late=late, take_over=take_over)


async def _enter(
    context: RunContext, probed: ProbedTable, *, watch: bool, late: bool = False, take_over: str | None = None
) -> NextStage | None:
    """Enter the table that has answered: its lobby, our old seat, or its game as a latecomer or spectator."""
    settings, charter, reached = context.settings, probed.charter, Reached(probed.key, str(probed.address))
    if charter is None:
        if not watch and (file := lookup.in_lobby(settings.journal_home, probed.key, own_name(settings))):
            session = TableSession.resuming(context, file)
        else:
            context = context if watch else await _with_own_name(context, probed)
            session = TableSession.fresh(context, probed.password, watch=watch)
        session.journal.note(reached)
        return await be_guest(session, OpenLobby(probed.shown.names[0], probed.key), [probed.address])
    if not watch and (file := lookup.at_table(settings.journal_home, charter, settings.name)):
        file.journal.note(reached)
        if late and charter.abilities.can_finish_early:
            file.journal.note(TakeOverNote(take_over))
        return await _catch_up(TableSession.resuming(context, file), asks=late)
    if take_over and not charter.abilities.can_finish_early:
        raise JoinRefused("take-over.older-release")
    asks = not watch and await _asks_for_a_seat(context, probed, charter, late=late)
    context = await _with_own_name(context, probed) if asks else context
    session = TableSession.fresh(context, probed.password, watch=not asks)
    session.journal.note(reached)
    if take_over:
        session.journal.note(TakeOverNote(take_over))
    session.keep(charter)
    return await _catch_up(session, asks=asks)


async def _with_own_name(context: RunContext, probed: ProbedTable) -> RunContext:
    """Ask a person who gave no name who they are, if another window is at the table under the usual one."""
    settings, usual = context.settings, own_name(context.settings)
    may_ask = settings.interactive and settings.name is None and settings.bot is None
    if not (may_ask and lookup.is_open_at(settings.home, probed.shown, usual)):
        return context
    name = (await context.router.ask(NeedName(usual), Rename)).name
    return replace(context, settings=replace(settings, name=name))


async def _asks_for_a_seat(context: RunContext, probed: ProbedTable, charter: Charter, *, late: bool) -> bool:
    """Decide whether to ask a started game for a seat, or only to watch it. Raises if neither will do."""
    if not late:
        if not context.settings.interactive:
            raise GameStarted("door.started")
        if not (await context.router.ask(GameRunning(charter.names), ChooseLate)).asks:
            return False
    if not charter.abilities.can_change_roster:
        problem = old_release(await probe.old_release(probed, charter), JoinRefused)
        if late:
            raise problem
        context.router.emit(Status(problem.key, **problem.facts))
    return charter.abilities.can_change_roster


async def _catch_up(
    session: TableSession, status: Status | None = None, *, asks: bool = False
) -> NextStage | None:
    """Open our port, and follow the started game to its end. With `asks`, we ask for a seat in it."""
    with session:
        async with session.listening():
            if status:
                session.router.emit(status)
            failed = await Playing(session).catching_up(asks=asks)
    return partial(go_on, failed, None, None) if failed else None


async def resume(number: int | None, context: RunContext) -> NextStage | None:
    """Go back to a seat that a journal keeps. A newer lobby comes first: it may have begun with our key."""
    settings = context.settings
    release_unused(settings.journal_home)
    if number is not None:
        return await _catch_up(
            TableSession.resuming(context, lookup.numbered(settings.journal_home, settings.name, number))
        )
    if later := later_journals(settings.journal_home):
        failure = later[0]
    elif settings.name is None:
        failure = NothingToResume("resume.nothing", home=settings.home)
    else:
        failure = NothingToResume("resume.nobody", home=settings.home, name=settings.name)
    if guest := lookup.last_lobby(settings.journal_home, settings.name):
        listen = settings.listen or (guest.runs[-1].listen if guest.runs else None)
        owner = guest.owner
        as_before = replace(
            settings, name=owner.name, password=owner.password, listen=listen, lasting=owner.lasting
        )
        address = parse_address(next(reversed(guest.reached.values())))
        try:
            probed = await probe.look(context.router, replace(as_before, interactive=False), [address])
        except Problem as problem:
            failure = Problem("resume.lobby-gone", problem=problem)
        else:
            if _has_a_place(guest, probed):
                return await _enter(replace(context, settings=as_before), probed, watch=False)
    file, games = lookup.usual_seat(settings.journal_home, settings.name)
    if not file:
        raise failure
    return await _catch_up(
        TableSession.resuming(context, file), Status("resume.others") if games > 1 else None
    )


def _has_a_place(guest: Contents, probed: ProbedTable) -> bool:
    if probed.charter:
        return probed.charter.seats_as_guest(Signer(guest.owner.seed).public)
    return probed.key in guest.reached
