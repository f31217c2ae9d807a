"""Runs a table from its lobby to the end of its game, as the host or as a guest, and goes on to the next.

Each stage holds one table's key, journal and port, and gives the next stage, if there is one.
"""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial

import trio

from p2p_selbu.client.settings import TableSettings
from p2p_selbu.game.evening import Club
from p2p_selbu.net.addresses import Address
from p2p_selbu.peer.lobby.guest import AwaitedHost, OpenLobby
from p2p_selbu.peer.next_table import Host, Stop, next_table
from p2p_selbu.session.lifecycle import RunContext, TableSession
from p2p_selbu.session.lobby_links import GuestLinks, HostLinks
from p2p_selbu.session.playing import Playing
from p2p_selbu.session.rematch import PastTable, polling
from p2p_selbu.session.remembered import recall, remember_table
from p2p_selbu.store import clubs

NextStage = Callable[[RunContext], Awaitable["NextStage | None"]]


async def host(
    table_settings: TableSettings, port: int | None, rematch: PastTable | None, context: RunContext
) -> NextStage | None:
    table_settings.rules.check()
    with TableSession.fresh(context, context.settings.password) as session:
        async with session.listening(prefer=port, search=True):
            # Reading can be slow, and a port that stays closed is a no to a rematch.
            remembered = await recall(context.settings.home)
            links = HostLinks(session, table_settings, rematch.ending.plan if rematch else None, remembered)
            if next_stage := await _in_lobby(links.gather, links.refresh, rematch, context):
                return next_stage
            # A rematch takes over its club unasked, perhaps from a table that we had not accepted.
            club, last = links.lobby.settings.club, rematch.ending.plan.first if rematch else None
            accepted = _accepted_club(rematch, context)
            is_chosen = last is None or club != (last.club or accepted) or last.club == accepted
            remember_table(session, club, is_chosen=is_chosen)
            failed = await Playing(session).from_the_start(watchers=links.lobby.watchers)
    return partial(go_on, failed, rematch, links.lobby.settings) if failed else None


async def be_guest(
    session: TableSession,
    host: OpenLobby | AwaitedHost,
    addresses: Sequence[Address],
    *,
    port: int | None = None,
    rematch: PastTable | None = None,
) -> NextStage | None:
    with session:
        async with session.listening(prefer=port):
            remembered = await recall(session.settings.home)
            links = GuestLinks(session, host, addresses, remembered)
            if next_stage := await _in_lobby(links.wait, lambda: None, rematch, session.context):
                return next_stage
            if session.is_player and links.lobby.is_host_older:  # who cannot say that a rematch is the club's
                remember_table(session, _accepted_club(rematch, session.context))
            elif session.is_player:
                remember_table(session, links.lobby.club)
            failed = await Playing(session).from_the_start(is_leaving=links.lobby.is_leaving)
    return partial(go_on, failed, rematch, None) if failed else None


async def go_on(
    past: PastTable, rematch: PastTable | None, lobby: TableSettings | None, context: RunContext
) -> NextStage | None:
    """Host or join the table that follows `past`, as `next_table` chooses."""
    plan = rematch.ending.plan if rematch else None
    choice = next_table(past.ending, plan, lobby, has_input=context.router.autoplay.has_input)
    if isinstance(choice, Stop):
        raise choice.problem
    if choice.news:
        context.router.emit(choice.news)
    context = replace(context, settings=replace(past.settings, name=choice.name))
    if isinstance(choice, Host):
        # A charter below version 3 does not name its club.
        club = choice.settings.club if lobby else choice.settings.club or _accepted_club(past, context)
        return await host(replace(choice.settings, club=club), past.port, rematch, context)
    session = TableSession.fresh(context, context.settings.password, watch=not past.ending.wants_seat)
    addresses = past.addresses[choice.person]
    return await be_guest(session, choice.host, addresses, port=past.port, rematch=rematch)


def _accepted_club(past: PastTable | None, context: RunContext) -> Club | None:
    return clubs.of_table(context.settings.home, past.ending.plan.first.id) if past else None


async def _in_lobby(
    wait: Callable[[], Awaitable[None]],
    refresh: Callable[[], None],
    rematch: PastTable | None,
    context: RunContext,
) -> NextStage | None:
    """Wait for the game to begin. Gives another stage if a rematch's plan chooses another host first."""
    if rematch is None:
        await wait()
        return None
    plan, host, scope = rematch.ending.plan, rematch.ending.plan.host, trio.CancelScope()
    async with polling(
        rematch, context.router.emit, lambda: refresh() if plan.host == host else scope.cancel()
    ):
        with scope:
            await wait()
    return partial(go_on, rematch, rematch, None) if scope.cancelled_caught else None
