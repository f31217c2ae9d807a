"""What a peer announces of its table, and how the announcements that we hear become a list of tables."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from p2p_selbu import unforeseen
from p2p_selbu.client.notices import FoundTable
from p2p_selbu.net.addresses import Address, numeric
from p2p_selbu.net.interfaces import IP, Interface, remoteness
from p2p_selbu.text import MAX_NAME, clean

MAX_TABLES = 32
MAX_ADDRESSES = 32  # of one table
_MAX_ID = 128

Properties = Mapping[bytes, bytes | None]


@dataclass(frozen=True, slots=True)
class Announcement:
    """What anyone on the LAN may know of a table."""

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


class LatestAnnouncement:
    """Passes what should be announced from trio's thread to the responder's. Only the newest matters."""

    def __init__(self, first: Announcement) -> None:
        self.announcement: Announcement | None = first  # None once it is withdrawn
        self._on_change: Callable[[], object] = lambda: None

    def watch(self, on_change: Callable[[], object]) -> None:
        self._on_change = on_change

    def set(self, announcement: Announcement | None) -> None:
        self.announcement = announcement
        self._on_change()


def table_id(host_key: bytes) -> str:
    """The id under which a host's table is announced. It is the same in the lobby and in the game."""
    return host_key.hex()[:32]


def properties_of(announcement: Announcement) -> Properties:
    return {
        b"table": announcement.table.encode()[:_MAX_ID],
        b"host": clean(announcement.host)[:MAX_NAME].encode(),
        b"players": b"%d" % announcement.players,
        b"started": b"%d" % announcement.started,
        b"password": b"%d" % announcement.password,
    }


def merge(sightings: Iterable[Sighting], interfaces: Sequence[Interface]) -> tuple[FoundTable, ...]:
    """Turn the sightings into one entry for each table, however many peers answered.

    Open tables come first.
    """
    peers: defaultdict[str, list[tuple[Announcement, list[IP], int]]] = defaultdict(list)
    for sighting in sightings:
        with unforeseen.contained("reading an announcement"):
            announcement = _announcement_in(sighting.properties)
            if announcement and sighting.port and (ips := usable_ips(sighting.hosts)):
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


def _announcement_in(properties: Properties) -> Announcement | None:
    def text(key: bytes) -> str:
        return (properties.get(key) or b"").decode(errors="replace")

    table, host, players = text(b"table"), clean(clean(text(b"host"))[:MAX_NAME]), text(b"players")
    if not (table and host and players.isdecimal() and len(players) <= 2):
        return None
    return Announcement(table, host, int(players), text(b"started") == "1", text(b"password") == "1")


def usable_ips(hosts: Iterable[str]) -> list[IP]:
    """Keep the addresses that can be another machine's, so that nobody can point us at our own loopback."""
    return [
        ip
        for ip in map(numeric, hosts)
        if ip
        and not (ip.is_loopback or ip.is_unspecified or ip.is_multicast or ip.is_reserved)
        and "%" not in str(ip)
    ]
