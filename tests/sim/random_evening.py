"""A lobby, a game, a rematch's lobby and a second game, with faults drawn from one seed.

The people do what real ones would: whoever finds that their program has stopped starts it again.
Every fault passes, so everyone must get the first game, and all who want it the second, whole.
"""

import random
from collections import Counter
from dataclasses import replace

from p2p_selbu.client.commands import Begin, LeaveTable, Remove, Say, SetRules
from p2p_selbu.peer.lobby.host import HostLobby
from tests.sim.evening import Evening
from tests.sim.invariants.limit_checks import backstop
from tests.sim.shortcuts import shared_steps, shortcuts

FAULTS = ("crash", "crash", "kill", "interrupt", "cut off", "cut off", "chat", "rules", "visitor")
PATIENCE = 120


def simulate_evening(seed):
    """Raises if any check fails. Gives a count of what happened."""
    rng = random.Random(f"evening {seed}")
    seats, bots, spectators = rng.choice([2, 3, 3, 4]), rng.choice([0, 0, 1]), rng.choice([0, 0, 1])
    world = Evening(seats + spectators + 1, seed=seed, patience=PATIENCE)
    world.latency = rng.choice([0.001, 0.02, 0.15])
    world.people[1].version = rng.choice([1, 2, 3, 3])
    script = _Script(world, rng, seats, bots)
    with backstop(), shortcuts(max(4, seats + bots + 1)), shared_steps(lambda step: None):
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
        self._is_over = False  # the first game

    def rematch(self):
        """Each thinks for a while, and some say no. All who say yes must get one game together."""
        world, rng = self.world, self.rng
        world.play_out(*self.players)
        willing = rng.sample(self.players, rng.randint(2, len(self.players)))
        for person in self.players:
            person.think()
            world.later(
                rng.uniform(0, rng.choice([2, 10, 60])), person.rematch if person in willing else person.stop
            )
        for _ in range(rng.randint(0, 2)):
            world.later(rng.uniform(0, 20), lambda: self._disturb(rng.choice(willing)))
        world.run(until=lambda: all(self._finished(person) == 2 for person in willing))
        assert len({person.machine.final.hash for person in willing}) == 1
        self.tally["rematches"] += 1
        self._check_tables(willing)

    def _disturb(self, person):
        if isinstance(person.lobby, HostLobby) and self.visitor.is_idle:
            self.visitor.join(person)
            self.tally["lobby newcomer"] += 1
        elif person.lobby and not self.world.blocked:
            self.world.isolate(person)
            self.world.later(self.rng.uniform(0.1, 12), self.world.heal)
            self.tally["lobby cut off"] += 1

    def _check_tables(self, players):
        self.world.play_out(*players)
        for checks in self.world.tables.values():
            finals = [each.final for each in checks.machines if each.final]
            was_dealt = any(each.replica and each.replica.viewpoint.base.is_base for each in checks.machines)
            assert len({final.hash for final in finals}) == was_dealt, "a sound game was lost"
            assert not any(final.gone for final in finals), "a sound game was lost"

    def first_game(self):
        world, rng = self.world, self.rng
        for person in self.people:
            world.later(rng.uniform(0, 3), lambda person=person: self._attend(person))
        for fault in rng.choices(FAULTS, k=rng.randint(0, 4)):
            world.later(rng.uniform(0, 4), lambda fault=fault: self._strike(fault))
        world.run(until=lambda: all(map(self._finished, self.players)))
        self._is_over = True

    def _finished(self, person):
        return sum(machine.final is not None for machine in person.machines)

    def _attend(self, person):
        """Look at the screen now and then, until this game is over."""
        if self._is_over or self._finished(person):
            return
        if person.is_idle and (person not in self.players or not person.resume()):
            self._sit_down(person)
        elif isinstance(person.lobby, HostLobby) and self.starts_at is None:
            humans = {
                name for name, bot in zip(person.shown.players, person.shown.bots, strict=True) if not bot
            }
            if humans == {each.name for each in self.players}:
                person.command(Begin())
            elif self.visitor.name in humans and self.world.now > PATIENCE:
                # A visitor who was cut off never heard of being removed, and has found the next lobby.
                person.command(Remove(person.shown.players.index(self.visitor.name)))
        self.world.later(self.rng.uniform(0.5, 2), lambda: self._attend(person))

    def _sit_down(self, person):
        if person is self.host:
            person.host(players=self.starts_at, bots=self.bots)
        else:
            person.join(self.host, watch=person not in self.players)

    def _strike(self, fault):
        if self._is_over:  # nobody would start a program again that it stopped
            return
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
                visitor.command(LeaveTable())

        visitor.join(host)
        self.world.later(self.rng.uniform(0, 2), go)
