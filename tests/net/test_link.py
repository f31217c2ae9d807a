import pytest
import trio
import trio.testing

from p2p_selbu.errors import Problem
from p2p_selbu.net.addresses import Listen
from p2p_selbu.net.link import MAX_FRAME
from p2p_selbu.net.sockets import connect, listen
from tests.net.linked import both, identity, key_of_problem, shake


@pytest.fixture
async def links():
    return await shake(identity(), identity())


@pytest.fixture
async def tcp_links():
    bound = await listen(Listen("127.0.0.1", 0), prefer=None, search=False)
    async with bound.listeners[0] as listener:
        streams = await connect(bound.addresses[0]), await listener.accept()
    async with streams[0], streams[1]:
        yield await shake(identity(), identity(), streams=streams)


async def send_raw(link, data):
    await link._stream.send_all(data)


async def send_until_stuck(link):
    for _ in range(1000):
        await link.send([bytes(MAX_FRAME)])


async def test_frames_arrive_whole_and_in_order(links):
    frames = [b"", b"a", bytes(range(256)) * (MAX_FRAME // 256), b"", b"last"]
    await links[0].send(frames)
    assert [await links[1].receive() for _ in frames] == frames


async def test_a_batch_of_small_frames_is_one_write():
    near, far = trio.testing.memory_stream_pair()
    link, _ = await shake(identity(), identity(), streams=(near, far))
    writes, pump = [], near.send_stream.send_all_hook

    async def count():
        writes.append(await pump())

    near.send_stream.send_all_hook = count
    await link.send([bytes(1000)] * 20)
    assert len(writes) == 1


async def test_senders_take_turns(links):
    await both(*(links[0].send([bytes([n]) * 100_000]) for n in range(3)))
    assert sorted([await links[1].receive() for _ in range(3)]) == [bytes([n]) * 100_000 for n in range(3)]


async def test_a_frame_over_the_limit_is_refused_by_its_length_alone(links):
    await send_raw(links[0], (256 * 1024 + 1).to_bytes(4, "big"))
    with pytest.raises(Problem, match=r"link\.frame-too-big"):
        await links[1].receive()


async def test_the_limit_can_be_set_for_one_link(links):
    links[1].limit_frames(3)
    await links[0].send([b"abc", b"abcd"])
    assert await links[1].receive() == b"abc"
    with pytest.raises(Problem, match=r"link\.frame-too-big"):
        await links[1].receive()


async def test_a_receive_that_times_out_loses_nothing(links, autojump_clock):
    await send_raw(links[0], b"\0\0\0\4ab")
    with trio.move_on_after(1):
        await links[1].receive()
    await send_raw(links[0], b"cd")
    assert await links[1].receive() == b"abcd"


async def test_half_a_frame_is_never_delivered(links):
    await send_raw(links[0], b"\0\0\0\4ab")
    await links[0].aclose()
    with pytest.raises(Problem, match=r"link\.lost"):
        await links[1].receive()


async def test_bytes_slipped_into_the_connection_break_the_link():
    near, far = trio.testing.memory_stream_pair()
    _, link = await shake(identity(), identity(), streams=(near, far))
    await near.send_all(b"\x17\x03\x03\x00\x20" + bytes(32))
    with pytest.raises(Problem, match=r"link\.lost"):
        await link.receive()


async def test_closing_ends_a_stuck_send_and_a_waiting_receive(tcp_links):
    link = tcp_links[0]

    async def close():
        await trio.testing.wait_all_tasks_blocked(0.05)
        await link.aclose()

    sent, received, _ = await both(send_until_stuck(link), link.receive(), close())
    assert key_of_problem(sent) == key_of_problem(received) == "link.lost"


async def test_nothing_follows_a_send_that_was_cut_short(tcp_links):
    async with trio.open_nursery() as nursery:
        nursery.start_soon(send_until_stuck, tcp_links[0])
        await trio.testing.wait_all_tasks_blocked(0.05)
        nursery.cancel_scope.cancel()
    with pytest.raises(Problem, match=r"link\.lost"):
        await tcp_links[0].send([b"more"])


async def test_last_words_arrive_though_the_closer_left_frames_unread(tcp_links):
    closer, other = tcp_links
    await other.send([b"unread"])
    await closer.send([b"the table is full"])
    await closer.aclose()
    assert await other.receive() == b"the table is full"
    with pytest.raises(Problem, match=r"link\.lost"):
        await other.receive()
