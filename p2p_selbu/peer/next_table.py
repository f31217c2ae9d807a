"""Decides where a person goes after a table: to host a lobby, to wait for another's, or nowhere. No I/O.

A new table follows a finished game, as a rematch, or a start that failed. A key signs for one charter
only, so either way everyone takes a new key.
"""

from msgspec import Struct

from p2p_selbu.client.notices import Status
from p2p_selbu.client.settings import TableSettings
from p2p_selbu.errors import GameAborted, Problem
from p2p_selbu.peer.failed_start import StartFailed
from p2p_selbu.peer.lobby.guest import AwaitedHost
from p2p_selbu.peer.lobby.rematch import RematchPlan, plan_after, same_table
from p2p_selbu.peer.peer import Peer


class Ending(Struct, frozen=True):
    """How a table ended for our person."""

    plan: RematchPlan
    wants_seat: bool  # also true of one who was still asking for a seat
    failure: StartFailed | None = None
    has_host_left: bool = False


class Host(Struct, frozen=True):
    """Open a lobby with these settings."""

    settings: TableSettings
    name: str
    news: Status | None = None  # to tell the person first


class Await(Struct, frozen=True):
    """Wait for another person of the last table to open a lobby."""

    host: AwaitedHost
    person: int  # the host, at the last table
    name: str
    news: Status


class Stop(Struct, frozen=True):
    """End the run with this problem."""

    problem: Problem


def ending_of(peer: Peer, name: str, *, watches: bool) -> Ending:
    """Sum up how a table ended for this peer. `name` is the one that our person came with."""
    failure = peer.called_off if isinstance(peer.called_off, StartFailed) else None
    plan = plan_after(peer.replica, peer.mesh.neighbours, name, failure.absent if failure else frozenset())
    wants_seat = not (watches or peer.roster.own.was_refused)
    return Ending(plan, wants_seat, failure, has_host_left=0 in peer.replica.log.proven)


def next_table(
    ending: Ending, rematch: RematchPlan | None, lobby: TableSettings | None, *, has_input: bool
) -> Host | Await | Stop:
    """Choose what follows a table: its lobby again if its start failed, and else what its plan says now.

    `rematch` is the plan, if the table that failed was a rematch. `lobby` is how we last hosted it, unless we
    were resumed since. Without `has_input`, nobody is there to start a game.
    """
    if ending.failure is None:
        return _follow(ending.plan)
    plan, charter = ending.plan, ending.plan.charter
    absent = [charter.names[member] for member in sorted(ending.failure.absent - {0})]
    news = Status("lobby.start-failed-without", names=absent) if absent else Status("lobby.start-failed")
    # A rematch's plan knows everyone by their names in the finished game.
    name = rematch.name if rematch else plan.wish or plan.name
    if plan.me == 0:
        lobby = lobby or same_table(charter, len(charter.roster))
        return Host(lobby, name, news) if lobby.players or rematch or has_input else Stop(ending.failure)
    host = AwaitedHost(
        charter.names[0] if rematch is None or rematch.host is None else rematch.charter.names[rematch.host],
        charter,
        rematch_of=rematch.charter.id if rematch else None,
        left_with=ending.failure if ending.has_host_left else None,
        wish=rematch.wish_hello if rematch else None,
    )
    return Await(host, 0, name, news)


def _follow(plan: RematchPlan) -> Host | Await | Stop:
    if plan.host is None:
        return Stop(GameAborted("rematch.nobody"))
    if plan.host == plan.me:
        return Host(same_table(plan.first, None), plan.name)
    name, key = plan.charter.names[plan.host], plan.host_keys.get(plan.host)
    host = AwaitedHost(name, plan.first, plan.charter.id, wish=plan.wish_hello, key=key)
    return Await(host, plan.host, plan.name, Status("join.rematch", name=host.name))
