"""A clock and a network that exist only in one seed. Real peers run on it; see `machine`."""

import heapq
import random
from itertools import combinations, count
from types import SimpleNamespace

from p2p_selbu.net.queued_link import DEAD_SECONDS
from p2p_selbu.protocol.wire.messages import ASIDE, STEP
from tests.protocol.playing import extended, make_charter, seed_of
from tests.sim.invariants.checks import Checks
from tests.sim.machine import Machine

DIAL_SECONDS = 0.7


class End:
    """One end of a link, as the mesh sees it."""

    def __init__(self, world, machine):
        self.world, self.machine = world, machine
        self.far = self.neighbour = None
        self.is_open = True
        self.arrives = 0
        self.frozen = []

    def send(self, frame):
        if self.is_open:
            self.machine.may_crash()
            self.machine.checks.on_send(self.machine, frame)
            self.world.carry(self, frame)

    def close(self):
        if self.is_open:
            for listener in self.world.on_close:
                listener(self)
            self.is_open = False
            self.world.carry(self, None)

    def receive(self, frame):
        for listener in self.world.on_receive:
            listener(self, frame)
        self.machine.act(lambda peer: peer.receive(self.neighbour, frame, self.world.now))

    def lose(self):
        if self.is_open:
            self.is_open = False
            self.machine.act(lambda peer: peer.mesh.detach(self.neighbour))


class Call:
    """The far end of a link on which a cheat only sends."""

    def __init__(self, world, machine, caller):
        self.world, self.machine = world, machine
        self.far = SimpleNamespace(machine=caller)
        self.neighbour = None

    def send(self, frame):
        self.machine.may_crash()
        self.machine.checks.on_send(self.machine, frame)

    def close(self):
        pass


class World:
    """The clock, the network and the machines. With `people`, it begins at a table that has just started."""

    def __init__(self, people, *, seed=0, bots=0, spectators=0, patience=None, **rules):
        """With no `patience`, nobody votes unless a scenario says so."""
        self.rng = random.Random(seed)
        self.now = 0.0
        self.tables = {}  # the checks of each table, by its id
        self.charter = self.checks = None  # of the newest table
        self.latency = 0.01
        self.unruly = 0.0  # the chance that a message is doubled, or overtaken by later ones
        self.exits = False  # whether a peer exits after the game, or stays for ever
        self.blocked = set()
        self.shunned = set()  # pairs whose peers do not dial each other
        self.on_signed, self.on_notice, self.on_receive, self.on_close = [], [], [], []
        self._troubled_at = 0.0
        self.running = None  # the machine whose turn it is
        self._queue, self._numbers = [], count()
        self._links = {}
        self._holds, self._held = [], []
        self.machines = []  # those that have a table
        if people:
            charter = make_charter(people, bots=bots, seed=seed, **{"max_cards": 1, **rules})
            self.charter = charter = extended(charter, [seed_of(each, seed) for each in range(people)])
            for number in (*range(people), *range(100, 100 + spectators)):
                machine = Machine(self, seed_of(number, seed), patience if number < people else None)
                self.seat(machine, charter)
                self.later(0, machine.boot)
        self.later(0, self._dial)

    @property
    def honest(self):
        return [machine for machine in self.machines if machine.cheat is None]

    @property
    def laptops(self):
        """What the network can keep apart."""
        return self.machines

    @property
    def ends(self):
        return [end for ends in self._links.values() for end in ends if end.is_open]

    @property
    def is_holding(self):
        return bool(self._holds)

    def __repr__(self):
        return "\n".join(map(repr, self.machines))

    def seat(self, machine, charter):
        if charter.id not in self.tables:
            self.charter, self.checks = charter, Checks(self, charter)
            self.tables[charter.id] = self.checks
        if machine.charter is None:
            machine.sit_at(self.tables[charter.id])
            self.machines.append(machine)

    def arrive(self, name, *, asks=True, patience=None):
        """Somebody runs `join` on the game, with the address of a player who is there."""
        machine = Machine(self, self.rng.randbytes(32), patience, name=name)
        machine.is_late, machine.asks = True, asks
        machine.reached = self.rng.choice([each for each in self.machines if each.is_playing] or [None])
        self.seat(machine, self.charter)
        self.later(0, machine.boot)
        return machine

    def later(self, delay, action):
        heapq.heappush(self._queue, (self.now + delay, next(self._numbers), action))

    def run(self, seconds=None, *, until=None, limit=900):
        deadline = self.now + (limit if seconds is None else seconds)
        while not (until and until()):
            if self._queue[0][0] > deadline:
                assert until is None, f"the table is stuck:\n{self}"
                self.now = deadline
                return
            self.now, _, action = heapq.heappop(self._queue)
            action()

    def finish(self, machines=None):
        machines = machines or self.honest
        self.run(until=lambda: all(machine.is_through for machine in machines))
        self.checks.at_end()

    def note_trouble(self):
        self._troubled_at = self.now

    def is_calm(self, seconds):
        """Whether the network, the machines and the roster have been left alone for so long."""
        return not (self.blocked or self._holds) and self.now - self._troubled_at > seconds

    def block(self, group, other_group):
        for pair in (frozenset((one, other)) for one in group for other in other_group if one is not other):
            self.blocked.add(pair)
            for end in self._links.get(pair, ()):
                self.later(DEAD_SECONDS, lambda end=end, pair=pair: pair in self.blocked and end.lose())

    def isolate(self, *group):
        self.block(group, [laptop for laptop in self.laptops if laptop not in group])

    def is_blocked(self, one, other):
        return frozenset((one, other)) in self.blocked

    def heal(self):
        self.note_trouble()
        self.blocked.clear()
        for ends in self._links.values():
            for end in ends:
                frozen, end.frozen = end.frozen, []
                for frame in frozen:
                    self.carry(end, frame)
                if not end.is_open:
                    self.carry(end, None)

    def hold(self, wanted):
        """Keep back each message for which `wanted(message, to)` is true, until `release`."""
        self._holds.append(wanted)

    def release(self):
        self.note_trouble()
        held, self._holds, self._held = self._held, [], []
        for end, frame in held:
            self.carry(end, frame)

    def call(self, sender, target, frames):
        """Open one more link, send these frames on it at once, and hang up."""
        call = Call(self, target, sender)

        def attach(peer):
            call.neighbour = peer.mesh.attach(call, sender.key, self.now)

        target.act(attach)
        for frame in frames:
            self.checks.on_send(sender, frame)
            for listener in self.on_receive if target.peer else ():
                listener(call, frame)
            target.act(lambda peer, frame=frame: peer.receive(call.neighbour, frame, self.now))
        target.act(lambda peer: peer.mesh.detach(call.neighbour))

    def cut(self, machine, *, silently):
        """The machine has stopped. After a power cut its peers are told nothing."""
        self.note_trouble()
        for ends in self._links.values():
            for end in ends:
                if end.machine is machine and end.is_open:
                    end.is_open = False
                    if silently:
                        self.later(DEAD_SECONDS, end.far.lose)
                    else:
                        self.carry(end, None)

    def carry(self, end, frame):
        """None is the end of the stream."""
        if self.is_blocked(end.machine.laptop, end.far.machine.laptop):
            return end.frozen.append(frame)
        is_message = frame is not None and frame.startswith((STEP, ASIDE))
        if is_message and any(
            wanted(end.machine.checks.read(frame), end.far.machine) for wanted in self._holds
        ):
            return self._held.append((end, frame))
        end.arrives = max(end.arrives, self.now + self.rng.uniform(0.1, 2) * self.latency)
        delays = [end.arrives - self.now]
        if is_message and self.rng.random() < self.unruly:
            delays = [*delays[: self.rng.randrange(2)], delays[0] + self.rng.uniform(0, 0.5)]
        if is_message and (cheat := end.machine.cheat):
            delays[0] += cheat.delay(end.machine.checks.read(frame), end.far.machine)
        for delay in delays:
            # Rounding must not let a frame overtake the one before it.
            self.later(delay, lambda: self._deliver(end.far, frame))
        end.arrives += 1e-6
        return None

    def _deliver(self, end, frame):
        if frame is None:
            end.lose()
        elif end.is_open:
            end.receive(frame)

    def _dial(self):
        self.later(DIAL_SECONDS, self._dial)
        pairs = list(combinations(sorted(self.machines, key=lambda each: each.member is None), 2))
        self.rng.shuffle(pairs)
        for one, other in pairs:
            pair = frozenset((one.laptop, other.laptop))
            if not (one.peer and other.peer) or one.checks is not other.checks or one.key == other.key:
                continue
            linked = {e.machine for e in self._links.get(pair, ()) if e.is_open and e.neighbour}
            if pair in self.blocked or pair in self.shunned or {one, other} <= linked:
                continue
            if dialer := next((a for a, b in [(other, one), (one, other)] if a.would_dial(b)), None):
                self._link(one, other, dialer)

    def join_ends(self, near, far):
        near.far, far.far = far, near
        pair = frozenset((near.machine.laptop, far.machine.laptop))
        self._links[pair] = [*(e for e in self._links.get(pair, ()) if e.is_open or e.far.is_open), near, far]
        return near, far

    def _link(self, one, other, dialer):
        ends = self.join_ends(End(self, one), End(self, other))

        def attach(end, peer):
            key, is_dialed = end.far.machine.key, end.machine is dialer
            end.neighbour = end.machine.runner.attach(end, key, self.now, is_dialed=is_dialed)

        for end in ends:
            end.machine.act(lambda peer, end=end: attach(end, peer))
        for end in ends:
            if end.machine.peer is None:
                end.close()
