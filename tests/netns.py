"""A LAN of network namespaces, for tests and trials that need more than loopback.

    with Lan() as lan:
        kari, ola = lan.add_host(), lan.add_host()
        table = kari.start([sys.executable, "-m", "p2p_selbu", "host"], stdout=subprocess.PIPE)
        lan.block(kari, ola)

The bridge has a namespace of its own, so nothing touches the machine's real network. Leaving the
block ends every process that was started through a host, and removes the namespaces.
"""

import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from itertools import combinations, count, product
from pathlib import Path

import pytest

_TOOLS_PATH = os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin", "/sbin"])
_FAULTS = """
add table inet faults
add chain inet faults arriving { type filter hook input priority 0; }
"""


def _tool(name):
    return shutil.which(name, path=_TOOLS_PATH)


def _ip(*words, script=None):
    done = subprocess.run([_tool("ip"), *words], input=script, capture_output=True, text=True, timeout=60)
    if done.returncode:
        raise RuntimeError(f"ip {' '.join(words)}: {done.stderr.strip()}")


@cache
def why_not():
    """Why this machine cannot make a LAN, or None if it can."""
    if sys.platform != "linux" or os.geteuid() != 0:
        return "network namespaces need root on Linux"
    if not (_tool("ip") and _tool("nft")):
        return "network namespaces need iproute2 and nftables"
    try:
        with Lan():
            return None
    except RuntimeError as error:
        return f"cannot make a network namespace: {error}"


def open_lan():
    """A `Lan` for a test, which is skipped where there can be none."""
    if reason := why_not():
        pytest.skip(reason)
    return Lan()


@dataclass(frozen=True)
class Host:
    lan: "Lan"
    namespace: str
    number: int

    @property
    def address(self):
        return f"10.75.0.{self.number}"

    @property
    def address6(self):
        return f"fd75::{self.number}"

    def command(self, words):
        """The words that run a command on this host. It takes the place of `ip`, so signals reach it."""
        return [_tool("ip"), "netns", "exec", self.namespace, *map(str, words)]

    def run(self, words, *, timeout=60, **options):
        return subprocess.run(self.command(words), capture_output=True, text=True, timeout=timeout, **options)

    def start(self, words, **options):
        """A `Popen`, which is killed with the LAN if it is still running then."""
        return self.lan._start(self.command(words), **options)

    def ip(self, *commands):
        """Change the host's network, as in `host.ip("link set eth0 down")`."""
        _ip("-n", self.namespace, "-batch", "-", script="\n".join(commands) + "\n")

    def drop(self, *matches):
        """Silently drop the arriving packets that fit any of these nftables matches."""
        self._nft("".join(f"add rule inet faults arriving {match} drop\n" for match in matches))

    def heal(self):
        self._nft("flush chain inet faults arriving\n")

    def _nft(self, script):
        _ip("netns", "exec", self.namespace, _tool("nft"), "-f", "-", script=_FAULTS + script)


class Lan:
    def __init__(self):
        self.hosts = []
        self._name = f"selbu-{os.getpid()}-{secrets.token_hex(3)}"
        self._numbers = count(1)

    def __enter__(self):
        self._cleanup = ExitStack()
        with self._cleanup:
            self._switch = self._namespace(0)
            self._switch.ip("link add lan type bridge mcast_snooping 0", "link set lan up")
            self._cleanup = self._cleanup.pop_all()
        return self

    def __exit__(self, *failure):
        self._cleanup.close()

    def add_host(self, *, plugged_in=True):
        """A host with `eth0` on the LAN, or with nothing but loopback."""
        host = self._namespace(next(self._numbers))
        self.hosts.append(host)
        if plugged_in:
            self.plug(host, "eth0", f"{host.address}/24", f"{host.address6}/64")
        return host

    def plug(self, host, device, *addresses, link_local=False):
        """Give a host, perhaps of another `Lan`, an interface on this one.

        With `link_local` it makes itself an IPv6 address, which is ready after a second or two.
        """
        port = f"to{host.number}" if host.lan is self else f"guest{next(self._numbers)}"
        self._switch.ip(
            f"link add {port} type veth peer name {device} netns {host.namespace}",
            f"link set {port} master lan up",
        )
        host.ip(
            f"link set {device} addrgenmode {'eui64' if link_local else 'none'}",
            *(f"address add {address} dev {device}{' nodad' * (':' in address)}" for address in addresses),
            f"link set {device} up",
        )
        self._wait_for(lambda: self._is_up(host, device) and self._is_up(self._switch, port), device)

    def wait_for_link_local(self, host, device):
        shown = [_tool("ip"), "-6", "address", "show", "dev", device, "-tentative"]
        self._wait_for(lambda: "fe80:" in host.run(shown).stdout, "the link-local address")

    def block(self, one, other):
        """The two hosts hear nothing from each other."""
        for here, there in ((one, other), (other, one)):
            here.drop(f"ether saddr {self._mac(there)}")

    def partition(self, *groups):
        for group, other_group in combinations(groups, 2):
            for one, other in product(group, other_group):
                self.block(one, other)

    def firewall(self, host):
        """The host can dial out, but nobody can dial it."""
        host.drop('iifname "eth0" tcp flags & (syn | ack) == syn')

    def lose(self, percent):
        """Each packet between any two hosts is lost with this chance."""
        for host in self.hosts:
            host.drop(f'iifname "eth0" numgen random mod 1000 < {round(percent * 10)}')

    def heal(self):
        """Undo every block, partition, firewall and loss. Delay stays."""
        for host in self.hosts:
            host.heal()

    def delay(self, host, milliseconds, jitter=0):
        """Hold each packet to and from the host, so a round trip to it takes twice this longer.

        Not every kernel has netem, so the packets go through vde's wirefilter, between two taps.
        """
        if not (_tool("vde_switch") and _tool("wirefilter")):
            pytest.skip("delay needs vde-switch and vde-wirefilter")
        near, far, bridge = (f"{name}{host.number}" for name in ("near", "far", "own"))
        self._switch.ip(
            f"link add {bridge} type bridge mcast_snooping 0",
            f"tuntap add {near} mode tap",
            f"tuntap add {far} mode tap",
            f"link set to{host.number} master {bridge}",
            f"link set {near} master {bridge} up",
            f"link set {far} master lan up",
            f"link set {bridge} up",
        )
        hub = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory()), "hub")
        # Both programs stop when their standard input ends.
        quiet = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self._switch.start([_tool("vde_switch"), "--hub", "--tap", near, "--sock", hub], **quiet)
        self._wait_for(lambda: (hub / "ctl").exists(), "vde_switch")
        wire = ["-v", f"{hub}:tap://{far}", "-d", f"{milliseconds}+{jitter}"]
        self._switch.start([_tool("wirefilter"), *wire], **quiet)
        self._wait_for(
            lambda: self._is_up(self._switch, near) and self._is_up(self._switch, far), "wirefilter"
        )

    def _namespace(self, number):
        host = Host(self, f"{self._name}-{number}", number)
        _ip("netns", "add", host.namespace)
        self._cleanup.callback(_ip, "netns", "delete", host.namespace)
        host.ip("link set lo up")
        return host

    def _start(self, words, **options):
        process = self._cleanup.enter_context(subprocess.Popen(words, **options))
        self._cleanup.callback(process.kill)
        return process

    def _mac(self, host):
        return host.run(["cat", "/sys/class/net/eth0/address"]).stdout.strip()

    def _is_up(self, host, device):
        return "state UP" in host.run([_tool("ip"), "link", "show", device]).stdout

    def _wait_for(self, is_ready, what):
        deadline = time.monotonic() + 20
        while not is_ready():
            if time.monotonic() > deadline:
                raise RuntimeError(f"{what} did not come up")
            time.sleep(0.02)
