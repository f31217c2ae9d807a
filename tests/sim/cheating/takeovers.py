"""A cheat with no script takes over its links from its peer for a while, and runs each at speeds of its own.

It has a stock of entries. Some honest peers are given all of it at once. To the others it lists, serves,
pushes and withholds that stock and the real game, and it sends them control frames of every kind.
"""

import math
from collections import deque
from dataclasses import dataclass, replace

from p2p_selbu.protocol.wire import frames
from p2p_selbu.protocol.wire.frames import Have, Want
from p2p_selbu.protocol.wire.messages import entry_id
from tests.sim.cheating.frame_generator import CONTROL_KINDS, FrameGenerator
from tests.sim.world import End

REDIAL_SECONDS = 0.5
_SHORTEST_GAP = 0.1
_MOST_CONTROL_FRAMES = 25  # on one link


@dataclass(frozen=True)
class Manner:
    """How a cheat runs its link to one peer. A time of `math.inf` is never."""

    is_only_link: bool  # else its peer keeps an ordinary link beside it
    lists_the_game: bool  # besides the stock
    false_ids: int  # how many it lists that no entry has
    batch: int  # ids in each list
    lists_at_once: bool  # as the link comes up
    list_gap: float
    lists_when_asked: bool  # each `want` brings the next list
    serve_delay: float
    serve_gap: float  # between the entries of one `want`
    withholds: float  # the chance that an entry is never served
    push_gap: float
    control_gap: float
    control_kinds: tuple

    @classmethod
    def draw(cls, rng):
        def seconds(never):
            usual = rng.choice([0, *(rng.uniform(0, most) for most in (1, 2, 2, 2, 3, 3, 20))])
            return math.inf if rng.random() < never else usual

        # Any other kind costs the link at a started table, so each is sent less often.
        kinds = rng.choice([["Heartbeat"], ["Heartbeat"], ["Heartbeat", "Have", "Want"], [*CONTROL_KINDS]])
        return cls(
            is_only_link=rng.random() < 0.8,
            lists_the_game=rng.random() < 0.5,
            false_ids=rng.choice([0, 0, 0, 0, 1, 100]),
            batch=rng.choice([1, 1, 1, 1, 1, 3, frames.MAX_WANT, frames.MAX_HAVE]),
            lists_at_once=rng.random() < 0.8,
            list_gap=seconds(never=0.4),
            lists_when_asked=rng.random() < 0.6,
            serve_delay=seconds(never=0.15),
            serve_gap=rng.choice([0, seconds(never=0)]),
            withholds=rng.choice([0, 0, 0, 0, rng.random()]),
            push_gap=seconds(never=0.5),
            control_gap=seconds(never=0.1),
            control_kinds=tuple(kinds),
        )


class Takeover:
    """One cheat's links to the honest peers, until `ends_at`. It dials again whenever one is lost."""

    def __init__(self, world, cheat, stock, rng, seconds, fixed):
        """`stock` are signed entries. `fixed` are the fields that every `Manner` is to have."""
        self.world, self.cheat, self.rng = world, cheat, rng
        self.stock = {entry_id(blob): blob for blob in stock}
        self.ends_at = world.now + seconds
        self._ends = {}  # by target
        honest = rng.sample(world.honest, len(world.honest))
        count = rng.randint(1, max(1, len(honest) - rng.choice([0, 1, 1, 1])))
        self._manners = {target: replace(Manner.draw(rng), **fixed) for target in honest[:count]}
        self._unpushed = {target: deque(self.stock.values()) for target in self._manners}
        self.targets, self.others = honest[:count], honest[count:]
        self._dial()

    @property
    def is_over(self):
        return self.world.now >= self.ends_at or all(target.is_gone for target in self._manners)

    def _dial(self):
        world = self.world
        for target, manner in self._manners.items():
            pair, end = frozenset((self.cheat, target)), self._ends.get(target)
            if self.is_over:
                world.shunned.discard(pair)
                if end:
                    end.close()
                continue
            if manner.is_only_link and pair not in world.shunned:
                world.shunned.add(pair)
                for each in world.ends:
                    if each.machine is self.cheat and each.far.machine is target and each.neighbour:
                        each.close()
                        self.cheat.act(lambda peer, each=each: peer.mesh.detach(each.neighbour))
            if target.peer and pair not in world.blocked and not (end and end.is_open and end.far.is_open):
                self._ends[target] = _CheatsEnd(self, target, manner, self._unpushed[target])
        if not self.is_over:
            world.later(REDIAL_SECONDS, self._dial)


class _CheatsEnd(End):
    """The end of a link that no peer runs."""

    def __init__(self, takeover, target, manner, unpushed):
        super().__init__(world := takeover.world, takeover.cheat)
        self._manner, self._rng, self._unpushed = manner, takeover.rng, unpushed
        self._blobs, self._game_seen = dict(takeover.stock), 0
        self._unlisted = [id_ for id_ in takeover.stock if id_ not in target.replica.chain.kept]
        for _ in range(manner.false_ids):
            at = self._rng.choice([0, self._rng.randint(0, len(self._unlisted))])
            self._unlisted.insert(at, self._rng.randbytes(frames.ID_BYTES))
        self._generator, self._controls = FrameGenerator(self._rng, world.checks), 0
        _, far = world.join_ends(self, End(world, target))

        def attach(peer):
            far.neighbour = target.runner.attach(far, self.machine.key, world.now)

        target.act(attach)
        if manner.lists_at_once:
            self._list()
        self._repeat(self._list, manner.list_gap)
        self._repeat(self._push, manner.push_gap)
        self._repeat(self._send_control, manner.control_gap)

    def send(self, frame):
        if self.is_open:
            self.machine.checks.on_send(self.machine, frame)
            self.world.carry(self, frame)

    def lose(self):
        self.is_open = False

    def receive(self, frame):
        for listener in self.world.on_receive:
            listener(self, frame)
        manner = self._manner
        if not (frame.startswith(frames.CONTROL) and isinstance(want := frames.decode(frame), Want)):
            return
        if manner.lists_when_asked:
            self._list()
        for number, id_ in enumerate(frames.split_ids(want.ids)):
            delay, blob = manner.serve_delay + number * manner.serve_gap, self._blobs.get(id_)
            if blob and delay < math.inf and self._rng.random() >= manner.withholds:
                self.world.later(delay, lambda blob=blob: self.send(blob))

    def _repeat(self, action, gap):
        def again():
            if self.is_open:
                action()
                self._repeat(action, gap)

        if gap < math.inf:
            self.world.later(max(gap, _SHORTEST_GAP), again)

    def _list(self):
        signed, batch = self.world.checks.signed, self._manner.batch
        if self._manner.lists_the_game:
            news = {m.entry.id: m.entry.blob for m in signed[self._game_seen :]}
            self._unlisted += [id_ for id_ in news if id_ not in self._blobs]
            self._blobs, self._game_seen = self._blobs | news, len(signed)
        if ids := self._unlisted[:batch]:
            del self._unlisted[:batch]
            self.send(frames.encode(Have(b"".join(ids))))

    def _push(self):
        if self._unpushed:
            self.send(self._unpushed.popleft())

    def _send_control(self):
        if (count := self._controls) < _MOST_CONTROL_FRAMES:
            self._controls = count + 1
            self.send(self._generator.make(self._rng.choice(self._manner.control_kinds)))
