"""A link whose far end sends only what a scenario says, and helpers for scenarios about links."""

from p2p_selbu.protocol.wire import frames
from p2p_selbu.protocol.wire.frames import Heartbeat
from p2p_selbu.protocol.wire.messages import Reply, Vote, Whereabouts
from tests.sim.cheating import cheats
from tests.sim.story import reach


class ScriptedLink:
    """Attached to `machine` under `key`. It sends a heartbeat now and then, so that it stays reachable."""

    def __init__(self, machine, key, on_control=lambda control: None):
        self.machine, self.world, self.on_control = machine, machine.world, on_control
        self.is_open = True
        self.neighbour = machine.runner.attach(self, key, self.world.now)
        self.every(1.5, lambda: self.say(Heartbeat((), (), (), 0)))

    def send(self, frame):
        if frame.startswith(frames.CONTROL):
            self.world.later(0.001, lambda: self.on_control(frames.decode(frame)))

    def close(self):
        self.is_open = False

    def say(self, *said):
        """Each is a frame, an entry or a control frame's value."""
        for each in said:
            frame = each if isinstance(each, bytes) else getattr(each, "blob", None) or frames.encode(each)
            self.machine.act(lambda peer, frame=frame: peer.receive(self.neighbour, frame, self.world.now))

    def every(self, seconds, action):
        def repeat():
            if self.is_open:
                action()
                self.world.later(seconds, repeat)

        self.world.later(seconds, repeat)


def take_over(world, cheat):
    """Play until all wait for the cheat's bid in round 2, and stop its program."""
    cheat.cheat, cheat.is_auto, cheat.waits_in = cheats.Cheat(), False, 2
    cheat.cheat.fit(cheat)
    reach(world, 2, "commit")
    world.run(2)
    cheat.stop()
    cheat.is_gone = True
    world.run(1)


def harmless(cheat, count, *, start=0):
    """Asides of the cheat's that change nothing, and that a peer keeps: up to 850."""
    base, others = cheat.replica.viewpoint.base.hash, tuple(cheat.replica.charter.everyone - {cheat.member})
    bodies = [
        *(Reply(0, (start + n).to_bytes(32), "drop") for n in range(200)),
        *(Vote(base, (start + n).to_bytes(32), (), others[:1]) for n in range(500)),
        *(Whereabouts(start + n + 100, ()) for n in range(150)),
    ]
    return [cheat.replica.aside(cheat.member, body) for body in bodies[:count]]


def links_of(machine, other):
    return [each for each in machine.peer.mesh.neighbours if each.key == other.key]
