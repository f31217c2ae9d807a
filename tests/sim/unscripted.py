"""Cheats with no script, who share their keys and all that they see.

Each runs a real peer, so that the game goes on. Beside it they sign whatever `generator` makes, and send it
to any of the other peers, at once or much later, singly or as a flood.
"""

import random
from dataclasses import dataclass
from functools import partial
from itertools import islice

from p2p_selbu.protocol.messages import Ballot, Done, Leave, entry_id
from p2p_selbu.protocol.seat_signer import SeatSigner, bot_seed
from tests.sim.cheats import Cheat
from tests.sim.generator import GROUNDS, KINDS, Generator
from tests.sim.knowledge import Knowledge

LONGEST_FLOOD = 450
FRAMES_PER_LINK = 90  # then they dial again, for a fresh allowance


@dataclass(frozen=True)
class Habits:
    """What one game's cheats tend to do. Each game leaves much out, so that the rest is tried in depth."""

    kinds: tuple
    grounds: tuple
    wildness: float
    moves: int
    floods: tuple  # how many times each repeats its move
    quiet: float  # the part of the game that passes before they send anything
    withholds: float
    ignores_own: bool  # their peers play on as if they had signed no ballot, leave or `done`

    @classmethod
    def draw(cls, rng):
        return cls(
            kinds=(*rng.sample(KINDS, rng.choice([1, 2, 4, len(KINDS)])), *["ballot"] * rng.randrange(4)),
            grounds=tuple(rng.sample(GROUNDS, rng.choice([1, 1, 2, 3, len(GROUNDS)]))),
            wildness=rng.choice([0, 0, 0.1, 0.5]),
            moves=rng.choice([4, 12, 40]),
            floods=tuple(rng.choices([15, 40, 150, 150], k=rng.choice([0, 0, 1, 3]))),
            quiet=rng.choice([0, 0.15, 0.15, 0.3, 0.5, 0.6, 0.7, 0.7, 0.8, 0.8]),
            withholds=rng.choice([0, 0.2, 0.6]),
            ignores_own=rng.random() < 0.7,
        )


class Unscripted(Cheat):
    may_break = True

    def __init__(self, team):
        super().__init__()
        self.team = team

    def fit(self, machine):
        chain = machine.table.chain
        receive = chain.receive

        def receive_unless_ignored(blob):
            id_ = entry_id(blob)
            return "ignored" if id_ in self.team.ignored and id_ not in chain.cited else receive(blob)

        chain.receive = receive_unless_ignored

    def sift(self, table, entry):
        if entry:
            self.team.ignored.discard(entry.id)
        return entry


class Team:
    def __init__(self, world, machines, habits, rng, messages, tally):
        """`messages` is about how many the game would have without them."""
        self.world, self.machines, self.habits, self.rng = world, machines, habits, rng
        self.known = Knowledge(world.charter)
        self.ignored = set()
        self._tally = tally
        seats = {
            member: SeatSigner(each.seed if member == each.member else bot_seed(each.seed, member), member)
            for each in machines
            for member in sorted(world.charter.run_by([each.member]))
        }
        self._generator = Generator(self.known, seats, rng, wildness=habits.wildness, grounds=habits.grounds)
        self._withheld = []
        self._seen = 0
        self._first = int(habits.quiet * messages)
        # Moves come close together in some games, since the cheats may not last long after the first.
        last = self._first + rng.choice([messages // 10, messages - self._first])
        self._moves = [(rng.randint(self._first, last), 1) for _ in range(habits.moves)]
        self._moves += [(rng.randint(self._first, last), times) for times in habits.floods]
        self._moves.sort(reverse=True)
        for machine in machines:
            machine.cheat = Unscripted(self)
        world.on_signed.append(self._see)

    def _see(self, message):
        """They read the whole network, so they see a message before those do whom it is for."""
        if message.entry.id in self.known.entries:
            return
        self.known.learn(message.entry)
        self._seen += 1
        if self._moves and self._moves[-1][0] <= self._seen:
            self.world.later(0, self._move)
        if self._withheld and self.rng.random() < (0.03 if message.entry.aside is None else 0.2):
            self._send_soon(self._withheld.pop(self.rng.randrange(len(self._withheld))))

    def _move(self):
        rng = self.rng
        while self._moves and self._moves[-1][0] <= self._seen:
            entries = self._make(self._moves.pop()[1])
            for entry in entries:
                is_new = entry.id not in self.known.entries
                if is_new and self.habits.ignores_own and isinstance(entry.aside, Ballot | Leave | Done):
                    self.ignored.add(entry.id)
                self.known.learn(entry)
            if rng.random() < 0.2:
                rng.shuffle(entries)
            if rng.random() < self.habits.withholds:
                cut = rng.choice([0, rng.randint(0, len(entries))])
                self._withheld.append(entries[cut:])
                entries = entries[:cut]
            self._send_soon(entries)
            if rng.random() < 0.02:
                self.world.block(self.machines, self._targets())
                self.world.later(rng.uniform(0, 12), self.world.heal)

    def _make(self, times):
        """A flood is one move made many times, so it needs a move that comes out differently each time."""
        for _ in range(20):
            kind, shape = self.rng.choice(self.habits.kinds), self.rng.random()
            make = partial(self._generator.make, kind)
            if times == 1 or make(random.Random(shape)) != make(random.Random(shape)):
                break
        made = (entry for _ in range(times) for entry in make(random.Random(shape)))
        return list({entry.id: entry for entry in islice(made, LONGEST_FLOOD)}.values())

    def _targets(self):
        honest = self.world.honest
        return self.rng.sample(honest, self.rng.choice([1, self.rng.randint(1, len(honest))]))

    def _send_soon(self, entries):
        for target in self._targets() if entries else ():
            delay = self.rng.choice([0, self.rng.uniform(0, 4 * self.world.latency)])
            self.world.later(delay, lambda target=target: self._send(entries, target))

    def _send(self, entries, target):
        sender = self.rng.choice(self.machines)
        sender.cheat.has_struck = True
        self._tally["unscripted messages"] += len(entries)
        for at in range(0, len(entries), FRAMES_PER_LINK):
            self.world.call(sender, target, [entry.blob for entry in entries[at : at + FRAMES_PER_LINK]])
