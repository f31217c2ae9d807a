"""Announce a table on the LAN, and find the tables of others, by mDNS.

Anyone on the LAN can announce anything, so what is found is only a hint of where to dial.
The packets are the business of `mdns`, which is imported and run on a thread of its own: zeroconf
is slow to load and lives on asyncio.
"""

import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import trio

from p2p_selbu.client.notices import FoundTable
from p2p_selbu.net.addresses import Address, numeric
from p2p_selbu.net.interfaces import IP, Interface, Kind, find_interfaces, likeliest_first, remoteness
from p2p_selbu.text import MAX_NAME, clean

MAX_TABLES = 32
MAX_ADDRESSES = 32  # of one table
_MAX_ID = 128
_SEARCH_SECONDS = 2.5
_WAIT_FOR_FIRST_SECONDS = 3.5
_WAIT_FOR_SECOND_SECONDS = 0.7  # a responder may hold a multicast answer for 0.62 s
_RESOLVE_SECONDS = 2.0
_GOODBYE_SECONDS = 0.3

Properties = Mapping[bytes, bytes | None]


@dataclass(frozen=True, slots=True)
class Announcement:
    table: str  # the same for all the peers of one table
    host: str
    players: int
    started: bool
    password: bool


@dataclass(frozen=True, slots=True)
class Sighting:
    """One peer's service, as it came off the wire."""

    properties: Properties
    hosts: tuple[str, ...]
    port: int


class Poster:
    """What trio's thread wants announced. Only the newest matters."""

    def __init__(self) -> None:
        self.properties: Properties | None = None
        self.withdrawn = False
        self.on_change: Callable[[], object] = lambda: None


async def announce(
    port: int, addresses: Sequence[Address], tables: trio.abc.ReceiveChannel[Announcement]
) -> None:
    """Announce the newest of `tables`, on the interfaces of these addresses, until cancelled."""
    hosts = [str(ip) for ip in _usable(address.host.partition("%")[0] for address in addresses)]
    poster = Poster()

    def serve() -> None:
        from p2p_selbu.net.discovery import mdns

        mdns.serve(poster, hosts, port)

    thread = threading.Thread(target=serve, name="mdns", daemon=True)
    try:
        async for announcement in tables:
            poster.properties = properties_of(announcement)
            poster.on_change()
            if hosts and thread.ident is None:
                thread.start()
        await trio.sleep_forever()
    finally:
        poster.withdrawn = True
        poster.on_change()
        if thread.is_alive():
            with trio.CancelScope(shield=True):
                await trio.to_thread.run_sync(thread.join, _GOODBYE_SECONDS)


async def find_tables(*, until_first: bool) -> tuple[FoundTable, ...]:
    """The tables that answer. With `until_first`, wait longer for one, but stop soon after it."""

    def search() -> tuple[FoundTable, ...]:
        from p2p_selbu.net.discovery import mdns

        def seconds_left(sighting: Sighting) -> float | None:
            return _WAIT_FOR_SECOND_SECONDS if until_first and merge([sighting], interfaces) else None

        interfaces = find_interfaces()
        seconds = _WAIT_FOR_FIRST_SECONDS if until_first else _SEARCH_SECONDS
        return merge(mdns.browse(_to_ask_from(interfaces), seconds, seconds_left), interfaces)

    return await trio.to_thread.run_sync(search, abandon_on_cancel=True)


async def resolve(name: str) -> list[str]:
    """The addresses of `name.local`, likeliest first, for a system that cannot look it up."""

    def ask() -> list[str]:
        from p2p_selbu.net.discovery import mdns

        interfaces = find_interfaces()
        found = _usable(mdns.resolve(_to_ask_from(interfaces), name, _RESOLVE_SECONDS))
        return [str(ip) for ip in sorted(found, key=lambda ip: remoteness(ip, interfaces))[:MAX_ADDRESSES]]

    return await trio.to_thread.run_sync(ask, abandon_on_cancel=True)


def properties_of(announcement: Announcement) -> Properties:
    return {
        b"table": announcement.table.encode()[:_MAX_ID],
        b"host": clean(announcement.host)[:MAX_NAME].encode(),
        b"players": b"%d" % announcement.players,
        b"started": b"%d" % announcement.started,
        b"password": b"%d" % announcement.password,
    }


def merge(sightings: Iterable[Sighting], interfaces: Sequence[Interface]) -> tuple[FoundTable, ...]:
    """One entry for each table, however many of its peers answered. Open tables come first."""
    peers: defaultdict[str, list[tuple[Announcement, list[IP], int]]] = defaultdict(list)
    for sighting in sightings:
        with suppress(ValueError):
            announcement = _announcement_in(sighting.properties)
            if sighting.port and (ips := _usable(sighting.hosts)):
                peers[announcement.table].append((announcement, ips, sighting.port))
    tables = []
    for seen in peers.values():
        places = {Address(str(ip), port): remoteness(ip, interfaces) for _, ips, port in seen for ip in ips}
        addresses = sorted(places, key=lambda place: (places[place], place.host, place.port))
        # A peer that lags behind may still announce the lobby.
        started = any(said.started for said, _, _ in seen)
        [(usual, _)] = Counter(said for said, _, _ in seen if said.started == started).most_common(1)
        shown = tuple(map(str, addresses[:MAX_ADDRESSES]))
        tables.append(FoundTable(usual.host, shown, usual.players, started, usual.password))
    tables.sort(key=lambda table: (table.started, table.host.casefold(), table.addresses))
    return tuple(tables[:MAX_TABLES])


def _announcement_in(properties: Properties) -> Announcement:
    def text(key: bytes) -> str:
        return (properties.get(key) or b"").decode(errors="replace")

    table, host, players = text(b"table"), clean(clean(text(b"host"))[:MAX_NAME]), text(b"players")
    if not (table and host and players.isdecimal() and len(players) <= 2):
        raise ValueError("not a table")
    return Announcement(table, host, int(players), text(b"started") == "1", text(b"password") == "1")


def _usable(hosts: Iterable[str]) -> list[IP]:
    """Leave out what cannot be another machine's, so that nobody can point us at our own loopback."""
    return [
        ip
        for ip in map(numeric, hosts)
        if ip
        and not (ip.is_loopback or ip.is_unspecified or ip.is_multicast or ip.is_reserved)
        and not (ip.version == 6 and ip.is_link_local)
    ]


def _to_ask_from(interfaces: Iterable[Interface]) -> list[str]:
    return likeliest_first(interface for interface in interfaces if interface.kind != Kind.DOWN)
