import trio

from p2p_selbu.net import port, sockets
from p2p_selbu.net.addresses import Address, Listen
from p2p_selbu.net.door import Pass
from tests.net.linked import identity


async def test_a_port_on_all_interfaces_tells_each_new_address_once(nursery, autojump_clock, monkeypatch):
    autojump_clock.autojump_threshold = 0.01
    looks = iter([["192.0.2.7", "fd00::7"], ["192.0.2.7"], [], ["192.0.2.7"], ["192.0.2.8"]])
    monkeypatch.setattr(port, "lan_addresses", lambda: next(looks, []))
    bound = await sockets.listen(Listen("127.0.0.1", 0), prefer=None, search=False)
    send, receive = trio.open_memory_channel(9)
    async with bound.listeners[0]:
        everywhere = port.Port(Listen(None, None), bound, Pass(identity(), None))
        nursery.start_soon(everywhere.follow_moves, send.send_nowait)
        with trio.fail_after(100_000):
            for host in "192.0.2.7", "192.0.2.8":
                assert await receive.receive() == (Address(host, bound.port),)
