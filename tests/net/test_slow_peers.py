"""A peer that sends or reads a little now and then does not put off the end of a handshake or a link."""

from types import SimpleNamespace

import pytest
import trio
import trio.testing

from p2p_selbu.client.settings import SessionSettings
from p2p_selbu.errors import Unreachable
from p2p_selbu.net import sockets
from p2p_selbu.net.addresses import parse_address
from p2p_selbu.net.dial import dial
from p2p_selbu.net.handshake import HANDSHAKE_SECONDS, MAGIC
from p2p_selbu.net.listener import Listener
from p2p_selbu.net.queued_link import DEAD_SECONDS, QueuedLink
from p2p_selbu.protocol.wire.frames import Elsewhere, Hello, Refusal
from p2p_selbu.session import probe
from tests.net.linked import identity, shake

HERE = parse_address("127.0.0.1:1")  # never dialled: the streams are in memory


async def drip(stream, data):
    try:
        for byte in data:
            await stream.send_all(bytes([byte]))
            await trio.sleep(0.3)
    except (trio.BrokenResourceError, trio.ClosedResourceError):
        pass


@pytest.mark.parametrize("side", ["dialer", "listener"])
async def test_a_handshake_that_comes_a_byte_at_a_time_ends(side, nursery, autojump_clock, monkeypatch):
    (near, far), auth = trio.testing.memory_stream_pair(), identity()

    async def connect(_):
        return near

    monkeypatch.setattr(sockets, "connect", connect)
    monkeypatch.setattr(sockets, "remote_host", lambda _: "")
    nursery.start_soon(drip, far, MAGIC + b"\x00\x02\x04\x00" + bytes(1000))
    if side == "dialer":
        with pytest.raises(Unreachable):
            await dial(HERE, auth, Hello("look"))
    else:
        await Listener(auth, None, lambda: 1)._admit(near)
    assert trio.current_time() == HANDSHAKE_SECONDS


async def test_a_frame_that_comes_a_byte_at_a_time_ends_the_link(nursery, autojump_clock):
    near, far = await shake(identity(), identity())
    nursery.start_soon(drip, far._stream, (1000).to_bytes(4) + bytes(1000))
    await QueuedLink(near).run(pytest.fail)
    assert trio.current_time() == DEAD_SECONDS


async def test_a_peer_that_talks_and_hardly_reads_loses_the_link(nursery, autojump_clock):
    near, far = await shake(identity(), identity(), streams=(streams := trio.testing.lockstep_stream_pair()))

    async def read_slowly():
        for _ in range(1000):
            await streams[1].receive_some(1)
            await trio.sleep(0.3)

    nursery.start_soon(drip, far._stream, bytes(1000))
    nursery.start_soon(read_slowly)
    queued = QueuedLink(near)
    queued.send(bytes(1000))
    await queued.run(pytest.fail)
    assert trio.current_time() == DEAD_SECONDS


@pytest.mark.parametrize("answer", [Elsewhere(str(HERE)), Refusal("not-yet")])
async def test_a_look_that_is_always_sent_on_or_put_off_ends(answer, autojump_clock, monkeypatch, tmp_path):
    looks = []

    async def first_answer(*_, **__):
        looks.append(answer)
        return HERE, SimpleNamespace(aclose=trio.lowlevel.checkpoint), answer

    monkeypatch.setattr(probe, "first_answer", first_answer)
    with pytest.raises(Unreachable):
        await probe.look(None, SessionSettings(home=tmp_path), [HERE])
    assert len(looks) == probe._MAX_ATTEMPTS
