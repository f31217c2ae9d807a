"""Announces, browses and resolves with zeroconf. Each function blocks, and runs its own asyncio loop.

Finding tables is a convenience. So no failure here is an error: the network is then simply silent.
"""

import asyncio
import logging
import secrets
from collections.abc import Callable, Coroutine, Sequence
from contextlib import AsyncExitStack, suppress
from threading import Event
from typing import Any, cast

import zeroconf
from zeroconf import DNSQuestionType, ServiceStateChange, Zeroconf
from zeroconf.asyncio import AsyncServiceBrowser, AsyncServiceInfo, AsyncZeroconf

from p2p_selbu import unforeseen
from p2p_selbu.net.addresses import numeric
from p2p_selbu.net.discovery.announcement import Announcement, LatestAnnouncement, Sighting, properties_of
from p2p_selbu.net.interfaces import Interface, find_interfaces, needs_zone

SERVICE = "_selbu-p2p._tcp.local."
_PORT = 5353
_MAX_SERVICES = 512
_TYPE_PTR, _CLASS_IN, _UNICAST_BIT = 12, 1, 0x8000
_LOOK_SECONDS = 0.1
_LOOKUP_SECONDS = 3
_FIRST_PAUSE_SECONDS = 33  # zeroconf asks at 0, 1, 5 and 14 s, and the next interval is twice its last
_FIRST_RETRY_SECONDS = 10
_LONGEST_PAUSE_SECONDS = 3600
_FAILURES = (OSError, RuntimeError, ValueError, zeroconf.Error)

# It logs a traceback for each packet that a link that is down refuses, right across the screen.
logging.getLogger("zeroconf").disabled = True


class _NeighboursOnly(asyncio.DatagramProtocol):
    """Keeps our answers on the links that we listen on (RFC 6762, section 11).

    Port 5353 also hears the networks that other programs have joined, and zeroconf would answer
    there by unicast. Clearing Linux's IP_MULTICAST_ALL instead can take packets from those programs.
    A sender on another subnet may still be on our link. It gets only answers by multicast, which
    go nowhere else.
    """

    def __init__(self, inner: asyncio.DatagramProtocol, interfaces: Sequence[Interface]) -> None:
        self._inner = inner
        self._interfaces = interfaces

    def datagram_received(self, data: bytes, addr: tuple[Any, ...]) -> None:
        ip = numeric(addr[0].partition("%")[0])
        if needs_zone(ip):
            is_neighbour = any(own.index == addr[3] for own in self._interfaces)
        else:
            is_neighbour = ip is not None and any(own.is_beside(ip) for own in self._interfaces)
        if is_neighbour or _asks_for_multicast(data, addr[1]):
            self._inner.datagram_received(data, addr)


def _asks_for_multicast(data: bytes, port: int) -> bool:
    message = zeroconf.DNSIncoming(data)  # type: ignore[attr-defined]
    is_whole_query = message.valid and message.is_query() and not message.truncated
    return port == _PORT and is_whole_query and not any(each.unicast for each in message.questions)


def serve(latest: LatestAnnouncement, hosts: Sequence[str], port: int) -> None:
    """Answer for the newest announcement until it is withdrawn."""

    async def run() -> None:
        changed = asyncio.Event()
        loop = asyncio.get_running_loop()

        def wake() -> None:
            with suppress(RuntimeError):  # the loop has ended
                loop.call_soon_threadsafe(changed.set)

        latest.watch(wake)
        async with AsyncExitStack() as stack:
            # A guest may share only one of the families with us. Each carries the addresses of both.
            responders = await _open_all(hosts, stack, to_ask=False)
            interfaces = [interface for interface in find_interfaces() if str(interface.ip) in hosts]
            for reader in (reader for responder in responders for reader in responder.engine.readers):
                inner = cast(asyncio.DatagramProtocol, reader.transport.get_protocol())
                reader.transport.set_protocol(_NeighboursOnly(inner, interfaces))
            while announcement := latest.announcement:
                publishing = asyncio.gather(*(publish(responder, announcement) for responder in responders))
                await changed.wait()
                changed.clear()
                publishing.cancel()
            # Closing would say goodbye three times over, and keep the player waiting.
            for responder in responders:
                if goodbye := responder.generate_unregister_all_services():
                    responder.async_send(goodbye)

    # A random name needs no probing for a clash. The machine's own name is not ours to
    # answer for: a Mac that sees another responder use it renames itself.
    name = f"selbu-{secrets.token_hex(8)}"

    async def publish(responder: Zeroconf, announcement: Announcement) -> None:
        service = AsyncServiceInfo(
            SERVICE,
            f"{name}.{SERVICE}",
            port=port,
            properties=dict(properties_of(announcement)),
            server=f"{name}.local.",
            parsed_addresses=list(hosts),
        )
        await (await responder.async_update_service(service))

    _run(run())


def browse(
    own_hosts: Sequence[str], is_done: Callable[[list[Sighting]], bool], is_urgent: Event | None = None
) -> list[Sighting]:
    """Keep a list of the services on the LAN until `is_done` says so of it, and return it.

    Queries come ever more seldom, unless `is_urgent` is set. A table that opens announces itself.
    """
    services = _Services()

    async def run() -> None:
        loop = asyncio.get_running_loop()
        async with AsyncExitStack() as stack:
            askers = await _open_all(own_hosts, stack, to_ask=True)
            for asker in askers:
                browser = AsyncServiceBrowser(
                    asker, SERVICE, [services.on_change], question_type=_question(asker)
                )
                stack.push_async_callback(browser.async_cancel)
            stack.callback(services.stop)
            asked_at, pause = loop.time(), _FIRST_PAUSE_SECONDS
            while askers and not is_done(services.seen):
                await asyncio.sleep(_LOOK_SECONDS)
                is_wanted = bool(is_urgent and is_urgent.is_set())
                if loop.time() - asked_at > (1 if is_wanted else pause):
                    for asker in askers:
                        _ask_again(asker, afresh=is_wanted)
                    asked_at, pause = loop.time(), 2 if is_wanted else min(2 * pause, _LONGEST_PAUSE_SECONDS)
                    if is_urgent:
                        is_urgent.clear()

    _run(run())
    return services.seen


def _ask_again(asker: Zeroconf, *, afresh: bool) -> None:
    """Ask for the tables, as zeroconf's browser does only in its first 14 seconds (RFC 6762, section 5.2).

    Unless it is `afresh`, the query lists the answers that we know, so that those peers keep quiet.
    """
    now = zeroconf.current_time_millis()
    class_ = _CLASS_IN | (_UNICAST_BIT if asker.unicast else 0)
    question = zeroconf.DNSQuestion(SERVICE, _TYPE_PTR, class_)  # type: ignore[attr-defined]
    query = zeroconf.DNSOutgoing(0, multicast=not asker.unicast)  # type: ignore[attr-defined]
    query.add_question(question)
    for known in () if afresh else asker.cache.get_all_by_details(SERVICE, _TYPE_PTR, _CLASS_IN):
        if not known.is_stale(now):
            query.add_answer_at_time(known, now)
    asker.async_send(query)


class _Services:
    """Looks up each service that a browser names, and keeps what is known of it up to date."""

    def __init__(self) -> None:
        self._lookups: dict[tuple[Zeroconf, str], asyncio.Task[None]] = {}
        self._heard: dict[tuple[Zeroconf, str], Sighting] = {}  # the latest news comes last

    @property
    def seen(self) -> list[Sighting]:
        return list({name: sighting for (_, name), sighting in self._heard.items()}.values())

    def on_change(
        self, zeroconf: Zeroconf, service_type: str, name: str, state_change: ServiceStateChange
    ) -> None:
        if earlier := self._lookups.pop((zeroconf, name), None):
            earlier.cancel()
        if state_change is ServiceStateChange.Removed:
            # A goodbye is multicast, so the askers on ports of their own do not hear it.
            for key in [key for key in {*self._lookups, *self._heard} if key[1] == name]:
                self._heard.pop(key, None)
                if lookup := self._lookups.pop(key, None):
                    lookup.cancel()
        elif len(self._lookups) < _MAX_SERVICES:
            self._lookups[zeroconf, name] = asyncio.create_task(self._follow(zeroconf, name))

    def stop(self) -> None:
        for lookup in self._lookups.values():
            lookup.cancel()

    async def _follow(self, asker: Zeroconf, name: str) -> None:
        """Look the service up again and again. Nothing is sent until its records expire."""
        key, retry = (asker, name), _FIRST_RETRY_SECONDS
        with unforeseen.contained("looking up an announcement"), suppress(*_FAILURES):
            while True:
                service = AsyncServiceInfo(SERVICE, name)
                if await service.async_request(asker, _LOOKUP_SECONDS * 1000, _question(asker)):
                    sighting = Sighting(
                        service.properties, tuple(service.parsed_addresses()), service.port or 0
                    )
                    if self._heard.get(key) != sighting:
                        self._heard.pop(key, None)
                        self._heard[key] = sighting
                    pause = retry = _FIRST_RETRY_SECONDS
                else:
                    self._heard.pop(key, None)
                    pause, retry = retry, min(2 * retry, _LONGEST_PAUSE_SECONDS)
                await asyncio.sleep(pause)


def resolve(own_hosts: Sequence[str], name: str, seconds: float) -> list[str]:
    found: list[str] = []

    async def ask(asker: Zeroconf) -> list[str]:
        resolver: zeroconf.ServiceInfo = zeroconf.AddressResolver(f"{name}.")  # type: ignore[attr-defined]
        await resolver.async_request(asker, seconds * 1000, _question(asker))
        return resolver.parsed_addresses()

    async def run() -> None:
        async with AsyncExitStack() as stack:
            askers = await _open_all(own_hosts, stack, to_ask=True)
            for answer in asyncio.as_completed(list(map(ask, askers))):
                found.extend(await answer)
                if found:
                    return

    _run(run())
    return found


def _run(job: Coroutine[Any, Any, None]) -> None:
    with unforeseen.contained("using mDNS"), suppress(*_FAILURES), asyncio.Runner() as runner:
        runner.get_loop().set_exception_handler(_report)
        runner.run(job)


def _report(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """Report an unforeseen error in the asyncio loop, without printing it.

    What a stranger's packet makes zeroconf raise costs only that packet.
    """
    if isinstance(error := context.get("exception"), Exception) and not isinstance(error, _FAILURES):
        unforeseen.report(error, "reading an mDNS packet")


async def _open_all(hosts: Sequence[str], stack: AsyncExitStack, *, to_ask: bool) -> list[Zeroconf]:
    """Open a zeroconf on mDNS's own port, and with `to_ask` one on a port of our own too, to ask from both.

    A firewall may let in only the first kind of answer. The second comes at once and by unicast,
    which Wi-Fi loses less of, and works when another program keeps port 5353 to itself.
    """
    opened = []
    families = [host for host in hosts if ":" not in host], [host for host in hosts if ":" in host]
    for family in filter(None, families):
        for is_unicast in (False, True) if to_ask else (False,):
            with suppress(*_FAILURES):
                each = await stack.enter_async_context(AsyncZeroconf(interfaces=family, unicast=is_unicast))
                await each.zeroconf.async_wait_for_start()
                opened.append(each.zeroconf)
    return opened


def _question(asker: Zeroconf) -> DNSQuestionType:
    # On port 5353, which programs share, a unicast answer could go to another of them.
    return DNSQuestionType.QU if asker.unicast else DNSQuestionType.QM
