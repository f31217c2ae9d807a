"""Cheats with no script, who share their keys and all that they see.

Each runs a real peer, so that the game goes on. Beside it they sign whatever `generator` makes, and send it
to any of the other peers, at once or much later, singly or as a flood. Their peers may also lie in a muster,
and keep their part in a change of roster from some of the others. They may also play `private_games`, and
run their links by hand in `takeovers`.
"""

import random
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from p2p_selbu.protocol.tree import Founding
from p2p_selbu.protocol.wire.messages import Ballot, Done, Leave, Step, entry_id
from tests.sim.cheating.cheats import Cheat
from tests.sim.cheating.generator import GROUNDS, KINDS, ROSTER_KINDS, Generator
from tests.sim.cheating.private_games import PrivateGame
from tests.sim.cheating.roster_generator import FRAME_KINDS, Keys
from tests.sim.cheating.takeovers import Takeover
from tests.sim.invariants.knowledge import Knowledge

LONGEST_FLOOD = 450
MOST_TABLES = 24  # that they found for themselves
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
    lies: float = 0  # the chance that a muster of their peers' is a made-up one
    doubles: float = 0  # and that one neighbour is then shown another
    delays: float = 0  # that a muster, its seal, a `done` or a key reaches some of the others late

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

    def with_changes(self, rng):
        """For a game in which people come and go. In half of them the cheats try nothing else."""
        kinds = (*ROSTER_KINDS, *FRAME_KINDS, "done", "play")
        return replace(
            self,
            kinds=(*self.kinds * rng.randrange(2), *rng.sample(kinds, rng.choice([1, 2, 3, len(kinds)]))),
            lies=rng.choice([0, 0.2, 0.6]),
            doubles=rng.choice([0, 0, 0.5]),
            delays=rng.choice([0, 0.1, 0.5]),
        )


class Unscripted(Cheat):
    may_break = True

    def __init__(self, team):
        super().__init__()
        self.team = team

    def fit(self, machine):
        super().fit(machine)
        chain = machine.replica.chain
        receive = chain.receive

        def receive_unless_ignored(blob):
            id_ = entry_id(blob)
            return "ignored" if id_ in self.team.ignored and id_ not in chain.cited else receive(blob)

        chain.receive = receive_unless_ignored

    def sift(self, replica, entry):
        habits, rng, position = self.team.habits, self.team.rng, replica.viewpoint.tip.position
        is_muster = entry and isinstance(entry.message, Step) and position.phase == "muster"
        if is_muster and not self.machine.peer.turns.is_suspended and rng.random() < habits.lies:
            seat, self.has_struck = replica.seats[entry.member], True
            entry, other = (seat.sign_step(position, self.team.keys.muster(rng, position)) for _ in range(2))
            if rng.random() < habits.doubles:
                self.show_some(other)
        if entry:
            self.team.ignored.discard(entry.id)
        return entry

    def delay(self, message, to):
        return self.team.delays.get((message.entry and message.entry.id, to), 0)


class Team:
    def __init__(self, world, machines, habits, rng, messages, tally):
        """`messages` is about how many the game would have without them."""
        self.world, self.machines, self.habits, self.rng = world, [], habits, rng
        self.keys = Keys(rng, world.checks.requests, world.charter.id)
        self.ignored = set()
        self.delays = {}  # by entry and machine
        world.checks.cheat_keys = self.keys.seeds
        self._tally = tally
        self._generators = {}  # by table
        self._table_id = world.charter.id  # where an honest seat last spoke
        self._withheld = []
        self._takeovers = []
        self._seen = 0
        self._first = int(habits.quiet * messages)
        # Moves come close together in some games, since the cheats may not last long after the first.
        last = self._first + rng.choice([messages // 10, messages - self._first])
        self._moves = [(rng.randint(self._first, last), 1) for _ in range(habits.moves)]
        self._moves += [(rng.randint(self._first, last), times) for times in habits.floods]
        self._moves.sort(reverse=True)
        for machine in machines:
            self.recruit(machine)
        world.on_signed.append(self._see)

    @property
    def is_at_work(self):
        return not all(each.is_over for each in self._takeovers)

    def recruit(self, machine):
        self.machines.append(machine)
        self.keys.seeds[machine.key], machine.cheat = machine.seed, Unscripted(self)

    def play_in_private(self, rng):
        """All get the first part of the game. Each later entry goes to some, who must pass it on."""
        frames, honest = self._private_game(rng), self.world.honest
        cut = rng.choice([0, rng.randint(0, len(frames)), *[max(0, len(frames) - rng.randrange(6))] * 2])
        rest = [(frame, rng.sample(honest, rng.choice([1, 1, len(honest)]))) for frame in frames[cut:]]
        delay = rng.choice([0, 0, rng.uniform(0, 3)])
        for target in honest:
            share = frames[:cut] + [frame for frame, targets in rest if target in targets]
            self.world.later(delay, partial(self._send, share, target))

    def take_over(self, rng, seconds, manner):
        """Gives the peers whose links are taken over. `manner` fixes parts of each link's `Manner`."""
        stock = self._make(rng.choice([1, 40, 40, 80]), ("filler",))
        for _ in range(rng.randint(0, 2)):
            more = self._private_game(rng) if rng.random() < 0.3 else self._make(25, self.habits.kinds)
            stock = rng.choice([stock + more, stock + more, more + stock])
        cheat = rng.choice(self.machines)
        cheat.cheat.has_struck = True
        self._takeovers.append(takeover := Takeover(self.world, cheat, stock, rng, seconds, manner))
        self._tally["takeovers of links"] += 1
        for target in takeover.others:
            self.world.later(rng.uniform(0, 2), partial(self._send, stock, target))
        return takeover.targets

    def _private_game(self, rng):
        table = rng.choice([self._table_id, self._table_id, rng.choice([*self._generators, self._table_id])])
        entries = PrivateGame(self, table, rng).entries
        if self.habits.ignores_own:
            self.ignored.update(entry.id for entry in entries)
        self._tally["private games"] += bool(entries)
        self._tally["private tables"] += len({entry.message.table_id for entry in entries} - {table})
        return [entry.blob for entry in entries]

    def generator(self, table):
        if table not in self._generators:
            known, habits = Knowledge(self.world.checks.origins[table]), self.habits
            self._generators[table] = Generator(
                known, self.keys, self.rng, wildness=habits.wildness, grounds=habits.grounds
            )
        return self._generators[table]

    def _learn(self, entry):
        """Whether it is new. They can sign at a table as soon as its id can be worked out."""
        known = self.generator(entry.message.table_id).known
        is_new = entry.id not in known.entries
        known.learn(entry)
        for table, end in known.tree.ends.items() if len(self._generators) < MOST_TABLES else ():
            self.world.checks.origins.setdefault(table, Founding(known.tree, end))
            self.generator(table)
        return is_new

    def _see(self, message):
        """They read the whole network, so they see a message before those do whom it is for."""
        if not self._learn(message.entry):
            return
        if message.author in self.world.honest:
            self._table_id = message.entry.message.table_id
        elif message.kind in ("muster", "key", "done") or self.world.checks.is_of_a_change(message):
            for target in self._targets() if self.habits.delays > self.rng.random() else ():
                self.delays[message.entry.id, target] = self.rng.choice([1, 10, 62, 65, 75, 140])
        self._seen += 1
        if self._moves and self._moves[-1][0] <= self._seen:
            self.world.later(0, self._move)
        if self._withheld and self.rng.random() < (0.03 if message.entry.aside is None else 0.2):
            self._send_soon(self._withheld.pop(self.rng.randrange(len(self._withheld))))

    def _move(self):
        rng = self.rng
        while self._moves and self._moves[-1][0] <= self._seen:
            frames = self._make(self._moves.pop()[1], self.habits.kinds)
            if rng.random() < 0.2:
                rng.shuffle(frames)
            if rng.random() < self.habits.withholds:
                cut = rng.choice([0, rng.randint(0, len(frames))])
                self._withheld.append(frames[cut:])
                frames = frames[:cut]
            self._send_soon(frames)
            if rng.random() < 0.02:
                self.world.block(self.machines, self._targets())
                self.world.later(rng.uniform(0, 12), self.world.heal)

    def _make(self, times, kinds):
        """A flood is one move made many times, so it needs a move that comes out differently each time."""
        rng, generator = self.rng, self.generator(self._table_id)
        if len(tables := list(self._generators.values())) > 1:
            generator = rng.choice([generator, generator, generator, tables[-1], rng.choice(tables)])
        for _ in range(20):
            kind, shape = rng.choice(kinds), rng.random()
            if kind in FRAME_KINDS:
                return [self._frame(kind, generator.known, random.Random(shape)) for _ in range(times)]
            make = partial(generator.make, kind)
            if times == 1 or make(random.Random(shape)) != make(random.Random(shape)):
                break
        made = (entry for _ in range(times) for entry in make(random.Random(shape)))
        entries = {entry.id: entry for entry in islice(made, LONGEST_FLOOD)}.values()
        for entry in entries:
            is_new = self._learn(entry)
            if is_new and self.habits.ignores_own and isinstance(entry.aside, Ballot | Leave | Done):
                self.ignored.add(entry.id)
        return [entry.blob for entry in entries]

    def _frame(self, kind, known, rng):
        position = next(reversed(known.tree.nodes.values())).position
        if kind == "knock":
            return self.keys.knock(rng, position)
        return self.keys.stray(rng, position, list(known.entries.values()))

    def _targets(self):
        honest = self.world.honest
        return self.rng.sample(honest, self.rng.choice([1, self.rng.randint(1, len(honest))]))

    def _send_soon(self, frames):
        for target in self._targets() if frames else ():
            delay = self.rng.choice([0, self.rng.uniform(0, 4 * self.world.latency)])
            self.world.later(delay, lambda target=target: self._send(frames, target))

    def _send(self, frames, target):
        sender = self.rng.choice(self.machines)
        sender.cheat.has_struck = True
        self._tally["unscripted messages"] += len(frames)
        for at in range(0, len(frames), FRAMES_PER_LINK):
            self.world.call(sender, target, frames[at : at + FRAMES_PER_LINK])
