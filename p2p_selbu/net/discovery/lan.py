"""Announce a table on the LAN, and find the tables of others, by mDNS.

Anyone on the LAN can announce anything, so what is found is only a hint of where to dial.
The packets are made and read in `mdns`, which is imported and run on a thread of its own: zeroconf
is slow to load and lives on asyncio.
"""

import math
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

import trio

from p2p_selbu import unforeseen
from p2p_selbu.client.launcher import TableSearch
from p2p_selbu.client.notices import FoundTable
from p2p_selbu.errors import Problem, Unreachable
from p2p_selbu.net.addresses import Address, parse_address
from p2p_selbu.net.discovery.announcement import (
    MAX_ADDRESSES,
    Announcement,
    LatestAnnouncement,
    Sighting,
    merge,
    table_id,
    usable_ips,
)
from p2p_selbu.net.interfaces import (
    Interface,
    Kind,
    find_interfaces,
    has_network,
    lacks_permission,
    likeliest_first,
    remoteness,
)

_SEARCH_SECONDS = 2.5
_WAIT_FOR_FIRST_SECONDS = 3.5
_WAIT_FOR_SECOND_SECONDS = 0.7  # a responder may hold a multicast answer for 0.62 s
_INTERFACES_SECONDS = 3.0  # between looks at which networks we are on
_RESOLVE_SECONDS = 2.0
_GOODBYE_SECONDS = 0.3
_MDNS_GROUP = "224.0.0.251", 5353
_EMPTY_QUERY = bytes(12)

_Tables = trio.abc.ReceiveChannel[Announcement | None]


async def announce(port: int, addresses: Sequence[Address], tables: _Tables) -> None:
    """Announce the newest of `tables` on the interfaces of these addresses, until cancelled. None pauses."""
    hosts = [str(ip) for ip in usable_ips(address.host.partition("%")[0] for address in addresses)]
    async for table in tables:
        if table:
            await _until_withdrawn(LatestAnnouncement(table), hosts, port, tables)


async def _until_withdrawn(latest: LatestAnnouncement, hosts: list[str], port: int, later: _Tables) -> None:
    def serve() -> None:
        from p2p_selbu.net.discovery import mdns

        mdns.serve(latest, hosts, port)

    thread = threading.Thread(target=serve, name="mdns", daemon=True)
    try:
        if hosts:
            thread.start()
        async for announcement in later:
            if announcement is None:
                return
            latest.set(announcement)
        await trio.sleep_forever()
    finally:
        latest.set(None)
        if thread.is_alive():
            with trio.CancelScope(shield=True):
                await trio.to_thread.run_sync(thread.join, _GOODBYE_SECONDS)


async def find_tables(*, until_first: bool) -> tuple[FoundTable, ...]:
    """Search the LAN for tables. With `until_first`, wait longer for one, but stop soon after it."""
    tables = await trio.to_thread.run_sync(_search, until_first, abandon_on_cancel=True)
    if not tables and is_forbidden():
        raise Unreachable("discovery.local-network")
    return tables


async def find_peers(host_key: bytes) -> list[Address]:
    """Where the table that this key opened is announced, likeliest first. We may be among them."""
    wanted = table_id(host_key).encode()
    tables = await trio.to_thread.run_sync(_search, False, wanted, abandon_on_cancel=True)
    return [parse_address(text) for table in tables for text in table.addresses]


def _search(until_first: bool, wanted: bytes | None = None) -> tuple[FoundTable, ...]:
    """Browse for all tables, or for the one with the `wanted` id. It blocks."""
    from p2p_selbu.net.discovery import mdns

    interfaces, deadline = find_interfaces(), math.inf

    def is_done(seen: list[Sighting]) -> bool:
        nonlocal deadline
        now = time.monotonic()
        deadline = min(deadline, now + (_WAIT_FOR_FIRST_SECONDS if until_first else _SEARCH_SECONDS))
        if until_first and merge(seen, interfaces):
            deadline = min(deadline, now + _WAIT_FOR_SECOND_SECONDS)
        return now >= deadline

    seen = mdns.browse(_to_ask_from(interfaces), is_done)
    return merge((each for each in seen if wanted in (None, each.properties.get(b"table"))), interfaces)


@contextmanager
def watching_tables(show: Callable[[tuple[FoundTable, ...] | Problem], None]) -> Iterator[None]:
    """Call `show` on trio's thread whenever the LAN's tables change, for as long as the block lasts."""
    token = trio.lowlevel.current_trio_token()
    search = TableSearch(lambda tables: token.run_sync_soon(show, tables))

    def watch() -> None:
        with unforeseen.contained("searching for tables"), suppress(trio.RunFinishedError):
            watch_tables(search)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        search.is_over.set()


def watch_tables(search: TableSearch) -> None:
    """Show the LAN's tables whenever they change, until the search is over. It blocks.

    One browser stays open for as long as we are on the same networks.
    """
    while not search.is_over.is_set():
        if is_forbidden():  # the person may yet allow it
            search.show(Unreachable("discovery.local-network"))
        elif _watch(search, find_interfaces()):
            continue
        else:
            search.show(())
        search.is_over.wait(_INTERFACES_SECONDS)


def _watch(search: TableSearch, interfaces: Sequence[Interface]) -> bool:
    """Browse on these interfaces until they change or the search is over. False if it cannot be done."""
    from p2p_selbu.net.discovery import mdns

    shown: list[Sighting] | None = None
    show_at, check_at = time.monotonic() + _WAIT_FOR_FIRST_SECONDS, time.monotonic() + _INTERFACES_SECONDS
    hosts, has_ended = _to_ask_from(interfaces), False

    def is_done(seen: list[Sighting]) -> bool:
        nonlocal shown, show_at, check_at, has_ended
        now = time.monotonic()
        if seen:
            show_at = min(show_at, now + _WAIT_FOR_SECOND_SECONDS)
        if now >= show_at and seen != shown:
            search.show(merge(shown := seen, interfaces))
        if now >= check_at:
            check_at, has_ended = now + _INTERFACES_SECONDS, _to_ask_from(find_interfaces()) != hosts
        has_ended |= search.is_over.is_set()
        return has_ended

    mdns.browse(hosts, is_done, search.is_urgent)
    return has_ended


def is_forbidden() -> bool:
    """Whether macOS keeps us off the LAN. zeroconf hides the error, so we send a packet ourselves."""
    if sys.platform == "darwin" and has_network(find_interfaces()):
        try:
            with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
                probe.sendto(_EMPTY_QUERY, _MDNS_GROUP)
        except OSError as error:
            return lacks_permission(error)
    return False


async def resolve(name: str) -> list[str]:
    """The addresses of `name.local`, likeliest first, for a system that cannot look it up."""

    def ask() -> list[str]:
        from p2p_selbu.net.discovery import mdns

        interfaces = find_interfaces()
        found = usable_ips(mdns.resolve(_to_ask_from(interfaces), name, _RESOLVE_SECONDS))
        return [str(ip) for ip in sorted(found, key=lambda ip: remoteness(ip, interfaces))[:MAX_ADDRESSES]]

    return await trio.to_thread.run_sync(ask, abandon_on_cancel=True)


def _to_ask_from(interfaces: Iterable[Interface]) -> list[str]:
    return likeliest_first(interface for interface in interfaces if interface.kind != Kind.DOWN)
