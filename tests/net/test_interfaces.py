from ipaddress import ip_address

import pytest

from p2p_selbu.net.interfaces import Interface, has_network, likeliest_first


def adapter(names, ip, *, running=True):
    return Interface(tuple(names.split(" / ")), ip_address(ip), 24, running)


LAN = ["wlan0", "wlp3s0", "enp0s31f6", "eth0", "br0", "en0", "Wi-Fi / Intel(R) Wi-Fi 6 AX201 160MHz"]
LAN += ["Ethernet 2 / Realtek PCIe GbE Family Controller"]
OTHERS = ["docker0", "br-1a2b3c", "virbr0", "tun0", "wg0", "tailscale0", "ztabcdef", "utun4", "bridge100"]
OTHERS += [
    "vEthernet (WSL) / Hyper-V Virtual Ethernet Adapter",
    "Ethernet 3 / VirtualBox Host-Only Ethernet Adapter",
    "Ethernet 4 / TAP-Windows Adapter V9",
    "Ethernet 5 / Cisco AnyConnect Secure Mobility Client Virtual Miniport Adapter for Windows x64",
    "Lokal tilkobling* 2 / Microsoft Wi-Fi Direct Virtual Adapter",
    "home / WireGuard Tunnel",
]


@pytest.mark.parametrize("other", OTHERS)
def test_wifi_and_ethernet_come_before_vpns_and_bridges(other):
    for lan in LAN:
        assert likeliest_first([adapter(other, "192.168.56.1"), adapter(lan, "10.0.0.7")])[0] == "10.0.0.7"


def test_a_vpn_is_a_better_bet_than_a_container_bridge_or_a_dead_adapter():
    adapters = [
        adapter("eth0", "192.168.0.5", running=False),
        adapter("docker0", "172.17.0.1"),
        adapter("eth1", "169.254.3.4"),
        adapter("wg0", "10.8.0.2"),
    ]
    assert likeliest_first(adapters) == ["10.8.0.2", "169.254.3.4", "172.17.0.1", "192.168.0.5"]


def test_one_ipv6_address_follows_ipv4_and_those_of_no_use_to_others_are_left_out():
    own = ["fe80::1", "2001:db8::1", "2001:db8::2", "fd00::7", "192.168.1.7"]
    adapters = [adapter("lo", "127.0.0.1"), adapter("lo", "::1"), *(adapter("en0", ip) for ip in own)]
    adapters += [adapter(name, "fe80::2") for name in ("lo0", "utun0", "docker0", "awdl0")]
    assert likeliest_first(adapters) == ["192.168.1.7", "fd00::7", "fe80::1"]


def test_loopback_a_container_bridge_and_an_unplugged_adapter_are_no_network_but_a_bare_cable_is():
    useless = [adapter("lo", "127.0.0.1"), adapter("lo0", "fe80::1"), adapter("docker0", "172.17.0.1")]
    useless += [adapter("utun0", "fe80::2"), adapter("eth0", "192.168.0.5", running=False)]
    assert not has_network(useless)
    assert has_network([*useless, adapter("eth1", "fe80::3")])
