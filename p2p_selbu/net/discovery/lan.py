"""Announce a table on the LAN, and find the tables of others, by mDNS.

Anyone on the LAN can announce anything, so what is found is only a hint of where to dial.
The packets are made and read in `mdns`, which is imported and run on a thread of its own: zeroconf
is slow to load and lives on asyncio.
"""

import socket
import sys
import threading
from collections.abc import Iterable, Sequence

import trio

from p2p_selbu.client.notices import FoundTable
from p2p_selbu.errors import Unreachable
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

    def seconds_left(sighting: Sighting) -> float | None:
        return _WAIT_FOR_SECOND_SECONDS if until_first and merge([sighting], interfaces) else None

    interfaces = find_interfaces()
    seconds = _WAIT_FOR_FIRST_SECONDS if until_first else _SEARCH_SECONDS
    seen = mdns.browse(_to_ask_from(interfaces), seconds, seconds_left)
    return merge((each for each in seen if wanted in (None, each.properties.get(b"table"))), interfaces)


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
