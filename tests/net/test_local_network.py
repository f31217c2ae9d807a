"""macOS without the Local Network permission, played by mocks. No packet is sent."""

import errno
import math
import threading
from unittest.mock import MagicMock

import pytest
import trio

from p2p_selbu.errors import Unreachable
from p2p_selbu.net import interfaces, sockets
from p2p_selbu.net.addresses import Address
from p2p_selbu.net.discovery import lan, mdns
from p2p_selbu.ui.texts import Texts

NO_ROUTE = OSError(errno.EHOSTUNREACH, "No route to host")


@pytest.mark.parametrize("system", ["darwin", "linux"])
async def test_no_route_to_host_names_the_setting_on_a_mac_alone(monkeypatch, system):
    async def open_tcp_stream(host, port):
        raise OSError("all attempts failed") from ExceptionGroup("", [NO_ROUTE])

    monkeypatch.setattr(interfaces, "sys", MagicMock(platform=system))
    monkeypatch.setattr(trio, "open_tcp_stream", open_tcp_stream)
    with pytest.raises(Unreachable) as raised:
        await sockets.connect(Address("192.0.2.1", 7580))
    assert ("Local Network" in Texts("en").problem(raised.value)) == (system == "darwin")


async def test_a_search_that_a_mac_forbids_names_the_setting_and_one_that_is_allowed_finds_nothing(
    monkeypatch,
):
    for module in interfaces, lan:
        monkeypatch.setattr(module, "sys", MagicMock(platform="darwin"))
    monkeypatch.setattr(lan, "socket", mock := MagicMock())
    monkeypatch.setattr(lan, "has_network", lambda interfaces: True)
    monkeypatch.setattr(mdns, "browse", lambda *_: [])
    assert await lan.find_tables(until_first=True) == ()
    mock.socket().__enter__().sendto.side_effect = NO_ROUTE
    mock.socket().__exit__.return_value = False
    with pytest.raises(Unreachable) as raised:
        await lan.find_tables(until_first=True)
    assert "Local Network" in Texts("en").problem(raised.value)


async def test_an_open_search_tells_of_the_refusal_and_goes_on_once_it_is_allowed(monkeypatch):
    refusals = iter([True])
    monkeypatch.setattr(lan, "is_forbidden", lambda: next(refusals, False))
    monkeypatch.setattr(lan, "_INTERFACES_SECONDS", 0.01)
    monkeypatch.setattr(mdns, "browse", lambda *_: [])
    send, shown = trio.open_memory_channel(math.inf)
    threads = set(threading.enumerate())
    with lan.watching_tables(send.send_nowait):
        assert (await shown.receive()).key == "discovery.local-network"
        assert await shown.receive() == ()
    for thread in set(threading.enumerate()) - threads:
        thread.join()  # before the mocks go
