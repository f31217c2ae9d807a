"""Strangers who misbehave at the port of a table that the caller has started on loopback."""

import os
from contextlib import suppress

import trio

from p2p_selbu.errors import Problem
from p2p_selbu.net import handshake, sockets
from p2p_selbu.net.addresses import parse_address
from p2p_selbu.net.dial import dial
from p2p_selbu.protocol.wire import frames
from p2p_selbu.protocol.wire.codec import MAX_BYTES
from p2p_selbu.protocol.wire.frames import MAX_WANT, Have, Hello, Want
from tests.net.linked import identity

_FLOOD = 5000
_BROKEN = (trio.BrokenResourceError, trio.ClosedResourceError, Problem)

# What a stranger may send once it has been let in as a spectator.
BAD_FRAMES = {
    "garbage": lambda: [b"\x00" + os.urandom(300)],
    "forged step": lambda: [b"\x01" + os.urandom(300)],
    "forged chat": lambda: [b"\x03" + os.urandom(300)],
    "deep nesting": lambda: [b"\x00" + b"\x91" * (MAX_BYTES - 2) + b"\x00"],
    "oversized": lambda: [bytes(MAX_BYTES + 1)],
    "empty flood": lambda: [b""] * _FLOOD,
    "list flood": lambda: [frames.encode(Have(b""))] * _FLOOD,
    "offer flood": lambda: [frames.encode(Have(os.urandom(32 * 1024)))] * 200,
}
# What it may send in place of a handshake.
BAD_GREETINGS = {
    "web browser": lambda: b"GET / HTTP/1.1\r\n\r\n",
    "noise": lambda: os.urandom(100_000),
    "no certificate": lambda: handshake.MAGIC + b"\x00\x01\x00\x40" + os.urandom(64),
    "huge certificate": lambda: handshake.MAGIC + b"\x00\x01\xff\xff" + bytes(0xFFFF),
}


def _on_loopback(text):
    address = parse_address(text)
    assert address.is_loopback
    return address


async def connect(address):
    return await sockets.connect(_on_loopback(address))


async def call(address, purpose):
    """A link under a new key, and the answer to its `Hello`."""
    return await dial(_on_loopback(address), identity(), purpose)


async def watch(address, table):
    return await call(address, Hello("link", table_id=bytes.fromhex(table)))


async def greet_until_cut_off(address, data):
    async with await connect(address) as stream:
        with suppress(*_BROKEN):
            await stream.send_all(data)
            while await stream.receive_some():
                pass


async def send_until_cut_off(link, batch):
    """Keeps the link alive, so that only a refusal can end it."""
    try:
        with suppress(*_BROKEN):
            await link.send(batch)
            while True:
                with trio.move_on_after(1):
                    while True:
                        await link.receive()
                await link.send([b""])
    finally:
        await link.aclose()


async def never_read(link):
    """A spectator that asks for all that it is offered at first, and reads none of it."""
    try:
        with suppress(*_BROKEN):
            ids = frames.decode(await link.receive()).ids
            step = MAX_WANT * frames.ID_BYTES
            await link.send([frames.encode(Want(ids[at : at + step])) for at in range(0, len(ids), step)])
            while True:
                await trio.sleep(1)
                await link.send([b""])
    finally:
        await link.aclose()
