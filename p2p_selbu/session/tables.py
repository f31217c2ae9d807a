"""From a lobby to the end of its game, as the host or as a guest, and on to a new lobby where one follows.

Each function here holds one table's key, journal and port, and gives the next step, if there is one.
A key signs for one charter only, so a start that fails takes new keys and a new lobby.
"""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial

import trio

from p2p_selbu.client.notices import Status
from p2p_selbu.client.settings import TableSettings
from p2p_selbu.errors import GameAborted
from p2p_selbu.net.addresses import Address
from p2p_selbu.peer.lobby.guest import AwaitedHost, OpenLobby
from p2p_selbu.peer.lobby.rematch import same_table
from p2p_selbu.session.lifecycle import RunContext, TableSession
from p2p_selbu.session.lobby_links import GuestLinks, HostLinks
from p2p_selbu.session.playing import FailedStart, Playing
from p2p_selbu.session.rematch import Ending, polling

NextStage = Callable[[RunContext], Awaitable["NextStage | None"]]


async def host(
    table_settings: TableSettings, port: int | None, rematch: Ending | None, context: RunContext
) -> NextStage | None:
    table_settings.rules.check()
    with TableSession.fresh(context, context.settings.password) as session:
        async with session.listening(prefer=port, search=True):
            links = HostLinks(session, table_settings, rematch.plan if rematch else None)
            if next_step := await _in_lobby(links.gather, links.refresh, rematch, context):
                return next_step
            failed = await Playing(session).from_the_start(watchers=links.lobby.watchers)
    return reopen(failed, context, links.lobby.settings, rematch) if failed else None


async def be_guest(
    session: TableSession,
    host: OpenLobby | AwaitedHost,
    addresses: Sequence[Address],
    context: RunContext,
    *,
    port: int | None = None,
    rematch: Ending | None = None,
) -> NextStage | None:
    with session:
        async with session.listening(prefer=port):
            links = GuestLinks(session, host, addresses)
            if next_step := await _in_lobby(links.wait, lambda: None, rematch, context):
                return next_step
            failed = await Playing(session).from_the_start(is_leaving=links.lobby.is_leaving)
    return reopen(failed, context, None, rematch) if failed else None


async def follow_plan(rematch: Ending, context: RunContext) -> NextStage | None:
    """Host the rematch or join it, as its plan says just now."""
    plan = rematch.plan
    if plan.host is None:
        raise GameAborted("rematch.nobody")
    if plan.host == plan.me:
        return await host(same_table(plan.first, None), rematch.port, rematch, context)
    awaited = AwaitedHost(plan.charter.names[plan.host], plan.first, plan.charter.id, wish=plan.wish_hello)
    context.router.emit(Status("join.rematch", name=awaited.name))
    return await _await_host(awaited, plan.host, rematch, rematch, context)


def reopen(
    failed: FailedStart, context: RunContext, table_settings: TableSettings | None, rematch: Ending | None
) -> NextStage:
    """The way back to the lobby. A host that was resumed has no `table_settings` but the charter."""
    ending, charter = failed.ending, failed.ending.plan.charter
    if ending.plan.me == 0:
        table_settings = table_settings or same_table(charter, len(charter.roster))
        if not (table_settings.players or rematch or context.router.autoplay.has_input):
            raise failed.problem  # nobody could start it again
        step: NextStage = partial(host, table_settings, ending.port, rematch)
    else:
        awaited = AwaitedHost(
            charter.names[0],
            charter,
            rematch.plan.charter.id if rematch else None,
            failed.problem if failed.has_host_left else None,
            rematch.plan.wish_hello if rematch else None,
        )
        step = partial(_await_host, awaited, 0, ending, rematch)
    context.router.emit(
        Status("lobby.start-failed-without", names=failed.absent)
        if failed.absent
        else Status("lobby.start-failed")
    )
    # A rematch's plan knows everyone by their names in the finished game.
    name = rematch.plan.name if rematch else ending.plan.wish or ending.plan.name
    return lambda context: step(replace(context, settings=replace(ending.settings, name=name)))


async def _await_host(
    awaited: AwaitedHost, person: int, earlier: Ending, rematch: Ending | None, context: RunContext
) -> NextStage | None:
    begin = TableSession.fresh if earlier.wants_seat else TableSession.watching
    session = begin(context, context.settings.password)
    return await be_guest(
        session, awaited, earlier.addresses[person], context, port=earlier.port, rematch=rematch
    )


async def _in_lobby(
    wait: Callable[[], Awaitable[None]],
    refresh: Callable[[], None],
    rematch: Ending | None,
    context: RunContext,
) -> NextStage | None:
    """Wait for the game to begin. Gives another step if a rematch's plan chooses another host first."""
    if rematch is None:
        await wait()
        return None
    plan, host, scope = rematch.plan, rematch.plan.host, trio.CancelScope()
    async with polling(
        rematch, context.router.emit, lambda: refresh() if plan.host == host else scope.cancel()
    ):
        with scope:
            await wait()
    return partial(follow_plan, rematch) if scope.cancelled_caught else None
