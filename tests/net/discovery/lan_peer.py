"""The programs that the discovery tests run on their hosts. Each prints lines of JSON."""

import json
import sys

import trio
from msgspec.structs import asdict

from p2p_selbu.errors import Problem
from p2p_selbu.net.addresses import parse_address, parse_listen
from p2p_selbu.net.discovery.announcement import Announcement
from p2p_selbu.net.discovery.lan import announce, find_tables, watching_tables
from p2p_selbu.net.sockets import connect, listen, remote_host


def say(value):
    print(json.dumps(value), flush=True)


async def table(where=None):
    """Listen, and announce each line of standard input until it ends."""
    bound = await listen(parse_listen(where), prefer=None, search=True)
    say(list(map(str, bound.addresses)))
    send, receive = trio.open_memory_channel(0)
    async with trio.open_nursery() as nursery:
        nursery.start_soon(announce, bound.port, bound.addresses, receive)
        while line := await trio.to_thread.run_sync(sys.stdin.readline):
            await send.send(Announcement(*json.loads(line)))
            say("taken")
        nursery.cancel_scope.cancel()


async def find(how):
    say([asdict(found) for found in await find_tables(until_first=how == "first")])


async def watch():
    with watching_tables(lambda tables: say([[found.host, found.players] for found in tables])):
        await trio.to_thread.run_sync(sys.stdin.read)


async def reach(address):
    say(remote_host(await connect(parse_address(address))))


async def system_responder(name, address):
    """Stand in for Avahi or Bonjour: answer for a machine's name, on the interface of `address`."""
    from zeroconf import ServiceInfo, Zeroconf

    kind = "_workstation._tcp.local."
    service = ServiceInfo(kind, f"machine.{kind}", port=9, server=f"{name}.", parsed_addresses=[address])
    Zeroconf([address]).register_service(service, cooperating_responders=True)
    say("ready")
    await trio.sleep_forever()


if __name__ == "__main__":
    try:
        trio.run(globals()[sys.argv[1]], *sys.argv[2:])
    except Problem as problem:
        say(problem.key)
