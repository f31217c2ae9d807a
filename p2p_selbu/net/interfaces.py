"""Which of this machine's addresses the people in the same room can probably reach.

The usual trick, connecting outward to see which address the system picks, answers with the VPN
when there is one and with nothing at a party without internet. So we go by the adapters' names.
"""

import errno
import ipaddress
import re
import socket
import struct
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum

import ifaddr

IP = ipaddress.IPv4Address | ipaddress.IPv6Address


class Kind(IntEnum):
    """The kinds of network adapter, from the most to the least likely to lead to the LAN."""

    LAN = 0
    UNKNOWN = 1
    VPN = 2
    SELF_ASSIGNED = 3  # no router answered: a bare cable, or on Windows an unplugged adapter
    VIRTUAL = 4
    DOWN = 5


# Linux and macOS have short names; Windows has a connection's name and a driver's description.
# The first match counts, since virtual adapters call themselves Ethernet too.
_NAMES = (
    (
        Kind.VPN,
        r"^(u?tun|tap|wg|zt|ppp|ipsec|ham|feth|gpd|cscotun|nordlynx|proton|nebula)"
        r"|vpn|tailscale|wireguard|wintun|zerotier|hamachi|anyconnect|mullvad|fortinet|pangp|tunnel",
    ),
    (
        Kind.VIRTUAL,
        r"^(br-|veth|virbr|lx[cd]br|incusbr|mpqemubr|cni|flannel|cali|kube|vboxnet|vnic|bridge\d|awdl|llw)"
        r"|docker|podman|vmnet|vmenet|virtual|hyper-v|loopback|bluetooth",
    ),
    (Kind.LAN, r"^(en|eth|wl|em\d|bond)|wi-?fi|wireless|wlan|ethernet|802\.11|trådløs"),
)
_HOME_NETWORKS = tuple(
    map(ipaddress.ip_network, ("192.168.0.0/16", "10.0.0.0/8", "172.16.0.0/12", "fc00::/7"))
)


@dataclass(frozen=True, slots=True)
class Interface:
    """One address of one adapter."""

    names: tuple[str, ...]
    ip: IP
    prefix: int  # the length of its network's prefix
    running: bool = True
    index: int = 0  # of the adapter, which is the zone of a link-local IPv6 address

    @property
    def kind(self) -> Kind:
        if not self.running:
            return Kind.DOWN
        return max(self._named_kind, Kind.SELF_ASSIGNED) if self.ip.is_link_local else self._named_kind

    @property
    def is_on_a_link(self) -> bool:
        """Whether the adapter is up, and neither loopback, a VPN nor a bridge for containers."""
        return self.running and self._named_kind <= Kind.UNKNOWN and not self.names[0].startswith("lo")

    @property
    def _named_kind(self) -> Kind:
        matches = (
            kind for kind, pattern in _NAMES for name in self.names if re.search(pattern, name.lower())
        )
        return next(matches, Kind.UNKNOWN)

    def is_beside(self, other: IP) -> bool:
        # Windows gives a prefix of 255 when it does not know.
        return other in ipaddress.ip_network((self.ip, min(self.prefix, self.ip.max_prefixlen)), strict=False)


def find_interfaces() -> list[Interface]:
    try:
        adapters = ifaddr.get_adapters()
    except (OSError, ValueError):
        return []
    return [
        Interface(
            (ip.nice_name, adapter.nice_name),
            ipaddress.ip_address(ip.ip if isinstance(ip.ip, str) else ip.ip[0]),
            ip.network_prefix,
            _is_running(adapter.name) and (isinstance(ip.ip, str) or _is_ready(ip.ip)),
            0 if isinstance(ip.ip, str) else ip.ip[2] or adapter.index or 0,
        )
        for adapter in adapters
        for ip in adapter.ips
    ]


def needs_zone(ip: IP | None) -> bool:
    """Whether this is a link-local IPv6 address that lacks its zone.

    It is passed on like that, since a zone means nothing on another machine.
    """
    return isinstance(ip, ipaddress.IPv6Address) and ip.is_link_local and not ip.scope_id


def zones(interfaces: Iterable[Interface]) -> list[int]:
    """The adapters on which another machine's link-local IPv6 address may be."""
    return list(dict.fromkeys(each.index for each in interfaces if needs_zone(each.ip) and each.is_on_a_link))


def has_network(interfaces: Iterable[Interface]) -> bool:
    return any(
        each.is_on_a_link if needs_zone(each.ip) else each.kind < Kind.VIRTUAL and not each.ip.is_loopback
        for each in interfaces
    )


def likeliest_first(interfaces: Iterable[Interface]) -> list[str]:
    found: dict[object, str] = {}
    for interface in sorted(interfaces, key=_unlikeliness):
        ip = interface.ip
        # Every adapter has a link-local IPv6 address, but only a real cable or radio leads to a guest.
        if ip.is_loopback or ip.is_unspecified or (needs_zone(ip) and not interface.is_on_a_link):
            continue
        # An adapter may have a dozen temporary IPv6 addresses, and one of them will do.
        found.setdefault(ip if ip.version == 4 else (interface.names, ip.is_link_local), str(ip))
    return list(dict.fromkeys(found.values()))


def remoteness(ip: IP, interfaces: Iterable[Interface]) -> tuple[Kind, int]:
    """A sort key for another machine's addresses: best is one on a LAN that we are on too."""
    shared = (interface.kind for interface in interfaces if interface.is_beside(ip))
    # Behind a router is a poor bet, but better than a container bridge, which every machine has.
    return min(shared, default=Kind.SELF_ASSIGNED), ip.version


def _unlikeliness(interface: Interface) -> tuple[Kind, int, bool]:
    ip = interface.ip
    return interface.kind, ip.version, not any(ip in network for network in _HOME_NETWORKS)


def _is_ready(address: tuple[str, int, int]) -> bool:
    """Whether this IPv6 address can be used yet.

    A new one cannot for a second or two, while the system checks that it is free.
    """
    with suppress(OSError), socket.socket(socket.AF_INET6, socket.SOCK_DGRAM) as probe:
        probe.bind((address[0], 0, 0, address[2]))
        return True
    return False


def _is_running(name: str) -> bool:
    """Whether the adapter is up. Linux keeps the address of one that is switched off or unplugged."""
    if sys.platform == "linux":
        import fcntl

        get_flags, running = 0x8913, 0x40  # SIOCGIFFLAGS and IFF_RUNNING, from netdevice(7)
        with suppress(OSError), socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
            reply = fcntl.ioctl(probe, get_flags, struct.pack("16s24x", name.encode()))
            return bool(struct.unpack_from("H", reply, 16)[0] & running)
    return True


def lacks_permission(error: BaseException) -> bool:
    """Says whether this is the error that macOS gives a program that may not use the local network."""
    return sys.platform == "darwin" and isinstance(error, OSError) and error.errno == errno.EHOSTUNREACH
