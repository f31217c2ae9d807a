"""Reads addresses as people type them."""

import ipaddress
import re
import unicodedata
from dataclasses import dataclass

from p2p_selbu.errors import InvalidInput
from p2p_selbu.text import clean

DEFAULT_PORT = 7580
MAX_PORT = 65535
_MAX_TYPED = 300

# What comes along when an address is pasted from the lobby or from a chat program.
_PASTED = re.compile(r"^(?:selbu-p2p )?(?:join )?(?:[a-z][a-z0-9+-]*://)?", re.IGNORECASE)
_SPACED_MARK = re.compile(r" ?([.,:\[%]) ?| (?=\])")
_BRACKETED = re.compile(r"\[([^\]]*:[^\]]*)\](?:[: ](.*))?")
# A Norwegian number pad has a comma where others have a dot.
_NUMBERS = re.compile(r"[0-9.,]+")
_LABEL = re.compile(r"(?!-)[\w-]{1,63}(?<!-)")
_ZONE = re.compile(r"[\w.-]{1,32}", re.ASCII)
_LONG_DASH = re.compile("[‐‑‒–—―−]")
# An address among other words. A bare number after it is its port only if it is long enough to be one.
_PORT = r"(?:(?: ?: ?|,? \(?(?:(?:on|på) )?port(?:en)?:? ?|,? (?=\d{4,5}\b))(?P<port>\d+))?"
_AMONG_WORDS = (
    r"(?P<host>\d+(?:\.\d+){3}|\[[0-9a-f]*:[0-9a-f]*:[^\] ]+\]|[\w-]+\.local)" + _PORT,
    r"(?P<host>[^\W\d][\w.-]*):(?P<port>\d{4,5})",
    r"(?P<host>(?=[0-9a-f:]*::|(?:[0-9a-f]+:){7})[0-9a-f:]*[0-9a-f](?:%\w+)?)" + _PORT,
)
_FOUND = "\0"
# What may have been meant as part of the address: anything joined to its end but a subnet's size, a number
# after it that counts nothing, and a number anywhere that is long enough for a port.
_LEFT_OVER = re.compile(r"\0(?!/([12]?\d|3[0-2])(?!\S))[^\s\0]*[^\W_]|\0\W*\s\d+(?!\d| [^\W\d])|\b\d{4,5}\b")


@dataclass(frozen=True, slots=True)
class Address:
    """A host, by name or number, and a port to dial."""

    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def is_loopback(self) -> bool:
        return is_loopback(self.host)


@dataclass(frozen=True, slots=True)
class Listen:
    """Where the person asked us to listen."""

    host: str | None  # None: all interfaces
    port: int | None  # None: not given; 0: any free port

    @property
    def is_loopback(self) -> bool:
        return self.host is not None and is_loopback(self.host)


def numeric(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    """The IP address that `host` spells, or None for a name."""
    try:
        ip = ipaddress.ip_address(host)
    except ValueError:
        return None
    return ip.ipv4_mapped or ip if isinstance(ip, ipaddress.IPv6Address) else ip


def is_loopback(host: str) -> bool:
    ip = numeric(host)
    return ip.is_loopback if ip else host == "localhost"


def parse_address(text: str) -> Address:
    """Read a table's address: a name, IPv4 or IPv6, with or without a port, alone or among other words."""
    return find_address(text)[0]


def find_address(text: str) -> tuple[Address, str]:
    """Read a table's address, and give the other words around it too, which the person should be told of."""
    try:
        return _address(text), ""
    except InvalidInput:
        found, rest = _find_among_words(text) if len(text) <= _MAX_TYPED else ([], "")
        if not found:
            raise
    addresses = list(dict.fromkeys(map(_address, found)))
    if len(addresses) > 1:
        raise InvalidInput("address.several", addresses=[str(each) for each in addresses])
    if part := _LEFT_OVER.search(rest):
        raise InvalidInput("address.left-over", address=str(addresses[0]), text=part[0].strip(_FOUND + " "))
    return addresses[0], " ".join(rest.replace(_FOUND, " ").split()) if re.search(r"\w", rest) else ""


def _find_among_words(text: str) -> tuple[list[str], str]:
    """Give the addresses in the text, and the text with `_FOUND` in the place of each."""
    found, rest = [], _plain(text)
    for pattern in _AMONG_WORDS:
        # Part of a longer address or port must not pass for a whole one.
        whole = re.compile(rf"(?<![a-z0-9.\[])(?>{pattern})(?![a-z0-9%]|[.:,-]\w|:[-:])", re.IGNORECASE)
        found += [f"{each['host']} {each['port'] or ''}" for each in whole.finditer(rest)]
        rest = whole.sub(_FOUND, rest)
    return found, rest


def _plain(text: str) -> str:
    return _LONG_DASH.sub("-", clean(unicodedata.normalize("NFKC", text)))


def _address(text: str) -> Address:
    host, port = _split(text)
    host = _host(host, text)
    ip = numeric(host)
    if ip and (ip.is_unspecified or ip.is_multicast or host == "255.255.255.255"):
        raise InvalidInput("address.no-machine", host=host)
    return Address(host, DEFAULT_PORT if port is None else _port(port, lowest=1))


def parse_listen(text: str | None) -> Listen:
    """Read the value of `--listen`, where the address may be left out as well as the port."""
    if text is None:
        return Listen(None, None)
    host, port = _split(text)
    if port is None and host.isdecimal():
        host, port = "", host
    return Listen(
        None if host in ("", "*", "::") else _host(host, text),
        None if port is None else _port(port, lowest=0),
    )


def _split(text: str) -> tuple[str, str | None]:
    if len(text) > _MAX_TYPED:
        raise InvalidInput("address.unreadable", text=text[:40] + "…")
    typed = _plain(text).strip("\"'`<>«»“”„‘’() ")
    typed = _SPACED_MARK.sub(r"\1", _PASTED.sub("", typed)).rstrip("/.,")
    if bracketed := _BRACKETED.fullmatch(typed):
        return bracketed[1], bracketed[2] or None
    separator = ":" if typed.count(":") == 1 else " "
    host, _, port = typed.partition(separator)
    if separator == " " and port and not port.isdecimal():
        raise InvalidInput("address.unreadable", text=text.strip())
    return host, port or None


def _host(host: str, text: str) -> str:
    if ":" in host:
        _, has_zone, zone = host.partition("%")
        if (ip := numeric(host)) and (not has_zone or _ZONE.fullmatch(zone)):
            return str(ip)
    elif _NUMBERS.fullmatch(host):
        # Left to the system, 192.168.1 and 192.168.1.010 would both reach some other machine.
        parts = re.split("[.,]", host)
        if len(parts) == 4 and all(part and int(part) <= 255 for part in parts):
            return ".".join(str(int(part)) for part in parts)
    else:
        name = host.lower().removesuffix(".")
        if len(name) <= 253 and all(_LABEL.fullmatch(label) for label in name.split(".")):
            return name
    raise InvalidInput("address.unreadable", text=text.strip()) if host else InvalidInput("address.missing")


def _port(text: str, *, lowest: int) -> int:
    if not (text.isdecimal() and lowest <= int(text) <= MAX_PORT):
        raise InvalidInput("address.port", port=text, low=lowest, high=MAX_PORT)
    return int(text)
