"""A lobby, a game, a rematch's lobby and a second game, with faults drawn from one seed.

The people do what real ones would: whoever finds that their program has stopped starts it again.
Every fault passes, so everyone must get both games, whole.
"""

import random
from collections import Counter
from dataclasses import replace

from p2p_selbu.client.commands import Begin, Leave, Remove, Say, SetRules
from p2p_selbu.peer.host_lobby import HostLobby
from tests.sim.evening import Evening
from tests.sim.limit_checks import backstop
from tests.sim.shortcuts import shared_steps, shortcuts

FAULTS = ("crash", "crash", "kill", "interrupt", "cut off", "cut off", "chat", "rules", "visitor")
PATIENCE = 120


def simulate_evening(seed):
    """Raises if any check fails. Gives a count of what happened."""
    rng = random.Random(f"evening {seed}")
    seats, bots, spectators = rng.choice([2, 3, 3, 4]), rng.choice([0, 0, 1]), rng.choice([0, 0, 1])
    world = Evening(seats + spectators + 1, seed=seed, patience=PATIENCE)
    world.latency = rng.choice([0.001, 0.02, 0.15])
    script = _Script(world, rng, seats, bots)
    with backstop(), shortcuts(max(4, seats + bots)), shared_steps(lambda step: None):
        script.first_game()
        script.rematch()
    return script.tally


class _Script:
    """What the people mean to do, and what befalls them."""

    def __init__(self, world, rng, seats, bots):
        self.world, self.rng, self.bots = world, rng, bots
        *self.people, self.visitor = world.people
        self.host, self.players = self.people[0], self.people[:seats]
        self.starts_at = rng.choice([None, seats + bots])
        self.tally = Counter(games=1, evenings=1)
        self._games = 0  # that each has finished, once this one is over

    def first_game(self):
        self._play(self._sit_down)

    def rematch(self):
        """The host's own crash in a rematch's lobby is met by hosting anew, as in the first."""
        self.starts_at = len(self.players) + self.bots
        self._play(lambda person: person.rematch() if person.machine.final else self._sit_down(person))
        self.tally["rematches"] += 1

    def _play(self, begin):
        world, rng = self.world, self.rng
        self._games += 1
        for person in self.people:
            world.later(rng.uniform(0, 3), lambda person=person: self._attend(person, begin, self._games))
        for fault in rng.choices(FAULTS, k=rng.randint(0, 4)):
            world.later(rng.uniform(0, 4), lambda fault=fault: self._strike(fault))
        world.run(until=lambda: all(self._finished(person) == self._games for person in self.players))
        # A rematch begins while the last table may still be waiting for somebody.
        if self._games == 2:
            world.play_out(*self.players)
            for checks in world.tables.values():
                finals = {each.final.hash for each in checks.machines if each.final}
                assert len(finals) == 1 and not any(
                    each.final.gone for each in checks.machines if each.final
                ), "a sound game was lost"

    def _finished(self, person):
        return sum(machine.final is not None for machine in person.machines)

    def _attend(self, person, begin, games):
        """Look at the screen now and then, until this game is over."""
        if self._games != games or self._finished(person) == games:
            return
        if person.is_idle and (person not in self.players or not person.resume()):
            begin(person)
        elif isinstance(person.lobby, HostLobby) and self.starts_at is None:
            humans = {
                name for name, bot in zip(person.shown.players, person.shown.bots, strict=True) if not bot
            }
            if humans == {each.name for each in self.players}:
                person.command(Begin())
        self.world.later(self.rng.uniform(0.5, 2), lambda: self._attend(person, begin, games))

    def _sit_down(self, person):
        if person is self.host:
            person.host(players=self.starts_at, bots=self.bots)
        else:
            person.join(self.host, watch=person not in self.players)

    def _strike(self, fault):
        world, rng, host = self.world, self.rng, self.host
        victim, is_hosting = rng.choice(self.people), isinstance(host.lobby, HostLobby)
        match fault:
            case "crash" if victim.lobby:
                victim.machine.crash_after(rng.randrange(8), down_for=rng.uniform(0.1, 5))
            case "kill" if victim.lobby:
                victim.stop(silently=rng.random() < 0.5)
            case "interrupt" if victim.lobby:
                victim.interrupt()
            case "cut off" if is_hosting:
                world.isolate(victim)
                world.later(rng.uniform(0.1, 30), world.heal)
            case "chat" if victim.lobby:
                victim.command(Say("god jul"))
            case "rules" if is_hosting:
                host.command(SetRules(replace(host.shown.rules, opp_ned=not host.shown.rules.opp_ned)))
            case "visitor" if is_hosting and self.starts_at is None and self.visitor.is_idle:
                self._visit()
            case _:
                return
        self.tally[f"lobby {fault}"] += 1

    def _visit(self):
        """Someone sits down at the wrong table, and leaves or is removed."""
        visitor, host = self.visitor, self.host

        def go():
            if (
                isinstance(host.lobby, HostLobby)
                and visitor.name in host.shown.players
                and self.rng.random() < 0.5
            ):
                host.command(Remove(host.shown.players.index(visitor.name)))
            elif visitor.lobby:
                visitor.command(Leave())

        visitor.join(host)
        self.world.later(self.rng.uniform(0, 2), go)
