"""The faults must be real, or the games that are played through them show nothing."""

import sys
from subprocess import PIPE

import pytest

from tests.netns import open_lan

ECHO = """
import socket
tcp = socket.create_server(("", 7))
udp = socket.socket(type=socket.SOCK_DGRAM)
udp.bind(("", 7))
print(flush=True)
while True:
    udp.sendto(*udp.recvfrom(9))
"""
PING = """
import contextlib, socket, sys, time
udp = socket.socket(type=socket.SOCK_DGRAM)
udp.settimeout(1)
start = time.monotonic()
for _ in range(int(sys.argv[2])):
    udp.sendto(b"?", (sys.argv[1], 7))
with contextlib.suppress(TimeoutError):
    for _ in range(int(sys.argv[2])):
        udp.recv(9)
        print(time.monotonic() - start)
"""
DIAL = "import socket, sys; socket.create_connection((sys.argv[1], 7), 1)"


@pytest.fixture
def lan():
    with open_lan() as lan:
        for _ in range(3):
            lan.add_host().start([sys.executable, "-Sc", ECHO], stdout=PIPE).stdout.readline()
        yield lan


def round_trips(host, other, count=1):
    done = host.run([sys.executable, "-Sc", PING, other.address, count], check=True)
    return list(map(float, done.stdout.split()))


def test_a_partition_cuts_only_between_the_groups_until_it_heals(lan):
    kari, ola, per = lan.hosts
    assert round_trips(kari, per)
    lan.partition([kari, ola], [per])
    assert round_trips(kari, ola) and not round_trips(kari, per)
    lan.heal()
    assert round_trips(kari, per)


def test_loss_takes_some_packets_and_not_all(lan):
    lan.lose(30)
    assert 10 < len(round_trips(*lan.hosts[:2], 100)) < 90


def test_a_firewall_stops_only_incoming_connections(lan):
    kari, ola, _ = lan.hosts
    lan.firewall(kari)
    assert kari.run([sys.executable, "-Sc", DIAL, ola.address]).returncode == 0
    assert "TimeoutError" in ola.run([sys.executable, "-Sc", DIAL, kari.address]).stderr


def test_delay_holds_packets_both_ways(lan):
    kari, ola, _ = lan.hosts
    assert round_trips(kari, ola)
    lan.delay(ola, 25)
    assert round_trips(kari, ola)[0] >= 0.049


def test_a_failure_leaves_no_process_and_no_namespace_behind():
    with pytest.raises(KeyError), open_lan() as lan:
        host = lan.add_host()
        sleeper = host.start(["sleep", "60"])
        raise KeyError
    assert sleeper.returncode == -9
    assert host.run(["true"]).returncode != 0
