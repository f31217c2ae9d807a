import json
import shutil
import sys
import time
from pathlib import Path
from subprocess import PIPE

import pytest

from tests.netns import open_lan

PEER = [sys.executable, Path(__file__).with_name("lan_peer.py")]


@pytest.fixture
def lan():
    with open_lan() as lan:
        yield lan


class Peer:
    def __init__(self, host, *words):
        self.process = host.start([*PEER, *words], stdin=PIPE, stdout=PIPE, stderr=PIPE, text=True)

    def hear(self):
        line = self.process.stdout.readline()
        assert line, self.process.stderr.read()
        return json.loads(line)

    def announce(self, table, host, players, started=False, password=False):
        print(json.dumps([table, host, players, started, password]), file=self.process.stdin, flush=True)
        assert self.hear() == "taken"

    def ends_quietly(self):
        _, complaints = self.process.communicate(timeout=30)
        assert (self.process.returncode, complaints) == (0, "")


def table(host, *announcement, listen=()):
    peer = Peer(host, "table", *listen)
    peer.addresses = peer.hear()
    peer.announce(*announcement)
    return peer


def ask(host, *words):
    peer = Peer(host, *words)
    answer = peer.hear()
    peer.ends_quietly()
    return answer


def mdns_packets_sent(host):
    """Nothing else on these hosts speaks UDP."""
    names, numbers = (
        line.split() for line in host.run(["grep", "^Udp:", "/proc/net/snmp"]).stdout.splitlines()
    )
    over_ipv6 = host.run(["grep", "Udp6OutDatagrams", "/proc/net/snmp6"]).stdout.split()[1]
    return int(numbers[names.index("OutDatagrams")]) + int(over_ipv6)


def add_dead_end(host, device, address):
    host.ip(
        f"link add {device} type veth peer name {device}-end",
        f"address add {address} dev {device}",
        f"link set {device} up",
        f"link set {device}-end up",
    )


def test_tables_are_found_once_each_with_their_newest_news_and_all_their_peers(lan):
    kari, ola, per = lan.add_host(), lan.add_host(), lan.add_host()
    opened = table(kari, "one", "Bjørn", 1)
    table(ola, "one", "Bjørn", 2, True, True)
    table(per, "two", "Åse", 4, listen=[per.address6])
    opened.announce("one", "Bjørn", 2, True, True)
    assert ask(per, "find", "all") == [
        {"host": "Åse", "addresses": ["[fd75::3]:7580"], "players": 4, "started": False, "password": False},
        {
            "host": "Bjørn",
            "addresses": ["10.75.0.1:7580", "10.75.0.2:7580", "[fd75::1]:7580", "[fd75::2]:7580"],
            "players": 2,
            "started": True,
            "password": True,
        },
    ]
    opened.ends_quietly()


def test_the_lan_address_comes_before_those_of_a_vpn_and_a_container_bridge(lan):
    laptop, guest = lan.add_host(plugged_in=False), lan.add_host()
    for host in (laptop, guest):
        add_dead_end(host, "docker0", "172.17.0.1/16")
    add_dead_end(laptop, "wg0", "10.8.0.2/24")
    laptop.ip("link add eth0 type veth", "address add 192.168.0.5/24 dev eth0")
    lan.plug(laptop, "wlp3s0", "10.75.0.1/24")
    opened = table(laptop, "one", "Kari", 1)
    assert opened.addresses == ["10.75.0.1:7580", "10.8.0.2:7580", "172.17.0.1:7580", "192.168.0.5:7580"]
    [found] = ask(guest, "find", "first")
    assert (found["addresses"][0], found["addresses"][-1]) == ("10.75.0.1:7580", "172.17.0.1:7580")
    opened.ends_quietly()


def test_a_table_is_silent_on_the_networks_that_it_does_not_listen_on(lan):
    with open_lan() as other:
        shy, two_faced, guest = lan.add_host(), lan.add_host(), lan.add_host()
        other.plug(two_faced, "eth1", "10.76.0.2/24")
        assert Peer(two_faced, "system_responder", "two.local", two_faced.address).hear() == "ready"
        table(two_faced, "one", "Kari", 1, listen=["10.76.0.2"])
        table(shy, "two", "Ola", 1, listen=["127.0.0.1"])
        assert ask(guest, "find", "all") == []
        assert mdns_packets_sent(shy) == 0 < mdns_packets_sent(guest)


def test_a_missing_or_failing_network_is_no_error(lan):
    alone, unplugged = lan.add_host(plugged_in=False), lan.add_host()
    opened = table(unplugged, "one", "Kari", 1)
    assert len(ask(unplugged, "find", "first")) == 1
    unplugged.ip("link set eth0 down")
    opened.announce("one", "Kari", 2)
    assert ask(alone, "find", "first") == ask(unplugged, "find", "all") == []
    opened.ends_quietly()


def test_a_table_is_found_when_the_answers_by_multicast_are_lost(lan):
    host, guest = lan.add_host(), lan.add_host()
    guest.drop("udp dport 5353")
    table(host, "one", "Kari", 1)
    assert [found["host"] for found in ask(guest, "find", "first")] == ["Kari"]


def test_a_local_name_is_reached_without_the_systems_help(lan):
    host, guest = lan.add_host(), lan.add_host()
    table(host, "one", "Kari", 1)
    assert Peer(host, "system_responder", "bjørns-mac.local", host.address).hear() == "ready"
    unknown = Peer(guest, "reach", "nobody.local")
    assert ask(guest, "reach", " Bjørns-Mac.local ") == host.address
    assert unknown.hear() == "connect.unknown-name"


def test_all_interfaces_means_ipv4_and_ipv6_on_one_port(lan):
    host, guest = lan.add_host(), lan.add_host()
    taken = Peer(host, "table", "[::1]:7580")
    assert taken.hear() == ["[::1]:7580"]
    assert Peer(host, "table").hear() == ["10.75.0.1:7581", "[fd75::1]:7581"]
    assert ask(guest, "reach", "10.75.0.1:7581") == host.address
    assert ask(guest, "reach", "[fd75::1]:7581") == host.address6


def test_a_machine_with_no_network_says_what_it_cannot_do(lan):
    alone, elsewhere = lan.add_host(plugged_in=False), lan.add_host()
    assert Peer(alone, "table").hear() == ["127.0.0.1:7580"]
    assert ask(alone, "table", elsewhere.address) == "listen.not-here"
    assert ask(alone, "reach", elsewhere.address) == "connect.unreachable"


def test_a_guest_on_another_subnet_of_the_link_is_answered_over_ipv4(lan):
    host, guest = lan.add_host(plugged_in=False), lan.add_host(plugged_in=False)
    for each, address in (host, "10.75.0.1/24"), (guest, "192.168.7.2/24"):
        lan.plug(each, "eth0", address)
        each.ip("route add default dev eth0")
    table(host, "one", "Kari", 1)
    assert [found["addresses"] for found in ask(guest, "find", "first")] == [["10.75.0.1:7580"]]


@pytest.mark.skipif(not shutil.which("avahi-daemon", path="/usr/sbin"), reason="needs avahi-daemon")
def test_a_running_avahi_and_a_table_share_the_port_and_both_answer(lan, tmp_path):
    host, guest = lan.add_host(), lan.add_host()
    for each, name in (host, "kari-laptop"), (guest, "ola-laptop"):
        (settings := tmp_path / name).write_text(f"[server]\nhost-name={name}\nenable-dbus=no\n")
        # `ip netns exec` gives it mounts of its own, so its pid file meets no other Avahi's.
        start = 'mount -t tmpfs none /run && exec /usr/sbin/avahi-daemon --no-drop-root --no-chroot -f "$0"'
        avahi = each.start(["sh", "-c", start, settings], stderr=PIPE, text=True)
        assert any("startup complete" in line for line in avahi.stderr)
    opened = table(host, "one", "Kari", 1)
    assert [found["host"] for found in ask(guest, "find", "first")] == ["Kari"]
    assert ask(guest, "reach", "kari-laptop.local") in (host.address, host.address6)
    opened.ends_quietly()


@pytest.mark.slow
def test_an_open_search_follows_the_network_and_its_tables_with_few_queries(lan):
    host, guest = lan.add_host(), lan.add_host(plugged_in=False)
    watcher = Peer(guest, "watch")
    assert watcher.hear() == []
    lan.plug(guest, "eth0", "10.75.0.77/24")
    time.sleep(25)
    # Four queries in the first 14 s, from two ports and in at most two families, and then none until 33 s.
    assert 0 < mdns_packets_sent(guest) <= 16
    opened = table(host, "one", "Kari", 1)
    for expected, then in (
        ([["Kari", 1]], lambda: opened.announce("one", "Kari", 2)),
        ([["Kari", 2]], opened.ends_quietly),
        ([], watcher.ends_quietly),
    ):
        while watcher.hear() != expected:
            pass
        then()
