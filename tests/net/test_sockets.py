import pytest
import trio

from p2p_selbu.errors import Problem
from p2p_selbu.net import sockets
from p2p_selbu.net.addresses import Address, Listen
from p2p_selbu.net.sockets import connect, listen, remote_host


@pytest.fixture
async def loopback():
    listeners = []

    async def open_port(port=0, *, prefer=None, search=False, host="127.0.0.1"):
        bound = await listen(Listen(host, port), prefer=prefer, search=search)
        listeners.extend(bound.listeners)
        return bound

    yield open_port
    for listener in listeners:
        await listener.aclose()


async def test_a_loopback_port_offers_only_loopback_and_can_be_reached(loopback):
    bound = await loopback()
    assert bound.addresses == (Address("127.0.0.1", bound.port),)
    async with await connect(bound.addresses[0]), await bound.listeners[0].accept() as accepted:
        assert remote_host(accepted) == "127.0.0.1"
    assert remote_host(accepted) == ""


async def test_a_given_port_that_is_taken_is_never_swapped_for_another(loopback):
    taken = (await loopback()).port
    with pytest.raises(Problem) as refusal:
        await loopback(taken, prefer=1, search=True)
    assert (refusal.value.key, refusal.value.facts) == ("listen.in-use", {"port": taken})


async def test_a_restart_gets_its_old_port_at_once(loopback):
    old = await loopback()
    async with await connect(old.addresses[0]):
        await (await old.listeners[0].accept()).aclose()
        await old.listeners[0].aclose()
    assert (await loopback(prefer=old.port)).port == old.port


async def test_an_old_port_that_is_taken_gives_way_to_any_other(loopback):
    taken = (await loopback()).port
    assert (await loopback(prefer=taken)).port != taken


async def test_a_host_takes_the_default_port_or_the_next_free_one_unless_told_any(loopback, monkeypatch):
    monkeypatch.setattr(sockets, "DEFAULT_PORT", 17580)
    first, second = [(await loopback(None, search=True)).port for _ in range(2)]
    assert 17580 <= first < second < 17680
    assert not 17580 <= (await loopback(0, search=True)).port < 17680


async def test_every_address_of_a_name_shares_one_port(loopback):
    bound = await loopback(host="localhost")
    for address, listener in zip(bound.addresses, bound.listeners, strict=True):
        assert address.port == bound.port
        async with await connect(address), await listener.accept() as accepted:
            assert remote_host(accepted) == address.host


async def test_a_closed_port_says_that_no_table_is_there(loopback):
    bound = await loopback()
    await bound.listeners[0].aclose()
    with pytest.raises(Problem, match=r"connect\.refused"), trio.fail_after(30):
        await connect(bound.addresses[0])
