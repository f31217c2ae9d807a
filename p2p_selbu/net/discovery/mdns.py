"""Announces, browses and resolves with zeroconf. Each function blocks, and runs its own asyncio loop.

Finding tables is a convenience. So no failure here is an error: the network is then simply silent.
"""

import asyncio
import logging
import secrets
from collections.abc import Callable, Coroutine, Sequence
from contextlib import AsyncExitStack, suppress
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
    own_hosts: Sequence[str], seconds: float, seconds_left: Callable[[Sighting], float | None]
) -> list[Sighting]:
    """List the services that are seen within `seconds`. `seconds_left` may shorten the wait at each."""
    seen: dict[str, Sighting] = {}
    lookups: dict[tuple[Zeroconf, str], asyncio.Task[None]] = {}

    async def run() -> None:
        loop = asyncio.get_running_loop()

        async def look_up(asker: Zeroconf, name: str) -> None:
            with unforeseen.contained("looking up an announcement"), suppress(*_FAILURES):
                service = AsyncServiceInfo(SERVICE, name)
                if await service.async_request(asker, seconds * 1000, _question(asker)):
                    hosts = tuple(service.parsed_addresses())
                    seen[name] = Sighting(service.properties, hosts, service.port or 0)
                    if (left := seconds_left(seen[name])) is not None:
                        deadline.reschedule(min(deadline.when() or 0, loop.time() + left))

        def on_change(
            zeroconf: Zeroconf, service_type: str, name: str, state_change: ServiceStateChange
        ) -> None:
            if earlier := lookups.pop((zeroconf, name), None):
                earlier.cancel()
            if state_change is ServiceStateChange.Removed:
                seen.pop(name, None)
            elif len(lookups) < _MAX_SERVICES:
                lookups[zeroconf, name] = asyncio.create_task(look_up(zeroconf, name))

        async with AsyncExitStack() as stack, asyncio.timeout(seconds) as deadline:
            askers = await _open_all(own_hosts, stack, to_ask=True)
            for asker in askers:
                browser = AsyncServiceBrowser(asker, SERVICE, [on_change], question_type=_question(asker))
                stack.push_async_callback(browser.async_cancel)
            if askers:
                await asyncio.Event().wait()

    _run(run())
    return list(seen.values())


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
