"""One short game with everything drawn from one seed: the table, the network, the faults, the cheats."""

import random
from collections import Counter

from p2p_selbu.net.commands import Leave, Say
from p2p_selbu.net.stay import LINGER_SECONDS
from tests.sim import cheats
from tests.sim.shortcuts import shortcuts
from tests.sim.world import World

FULL_DECK_EVERY = 25
PATIENT = 70  # longer than all of a game's passing faults together


def simulate(seed):
    """Raises if any check fails. Gives a count of what happened."""
    rng = random.Random(f"plan {seed}")
    people = rng.choice([2, 3, 3, 4, 4, 5])
    bots = rng.choice([0, 0, 0, 1, 2])
    max_cards = rng.choice([1, 2, 2])
    # A deck that is a little too small for two cards each brings knockouts into a short game.
    cards = None if seed % FULL_DECK_EVERY == 0 else max(4, 2 * (people + bots - rng.choice([0, 0, 1])))
    is_patient = rng.random() < 0.5
    with shortcuts(cards):
        world = World(
            people,
            seed=seed,
            bots=bots,
            spectators=rng.choice([0, 0, 1]),
            patience=PATIENT if is_patient else rng.choice([0.5, 3]),
            max_cards=max_cards,
            opp_ned=rng.random() < 0.3,
            trump=rng.choice(["one", "none", "setesdal"]),
        )
        world.latency, world.unruly = rng.choice([0.001, 0.02, 0.15]), rng.choice([0, 0, 0.1])
        world.linger = float("inf") if is_patient or rng.random() < 0.5 else LINGER_SECONDS
        tally = Counter(games=1)
        for machine in world.machines:
            machine.is_auto, machine.thinks = rng.random() < 0.5, rng.choice([0.01, 0.3])
        for machine in rng.sample(world.machines[:people], rng.choice([0, 0, 1, 1, 2]) % people):
            machine.cheat = rng.choice(cheats.ALL)(rng.randint(1, 2 * max_cards))
        messages = (people + bots) * (2 + 2 * max_cards * 7)
        for _ in range(rng.randint(0, 5)):
            _plan_fault(world, rng, rng.randrange(messages), 12 if is_patient else 25, tally)
        for _ in range(0 if is_patient else rng.randint(0, 2)):
            _plan_race(world, rng, tally)
        world.run(until=lambda: _is_over(world))
        world.checks.at_end()
        if is_patient:
            _check_nobody_was_lost_needlessly(world)
            if world.honest == world.machines and not tally["vanish"] and not tally["leave"]:
                assert all(each.final and not each.final.gone for each in world.machines), (
                    "a sound game was lost"
                )
        return tally + _outcome(world)


def _plan_fault(world, rng, at_message, longest, tally):
    seats = [machine for machine in world.machines if machine.member is not None]
    victim, seconds = rng.choice(world.machines), rng.uniform(0.05, longest)
    fault = rng.choice(
        ["crash"] * 4 + ["blackout", "partition", "partition", "pair", "vanish", "leave", "chat"]
    )
    group = rng.sample(seats, rng.randint(1, len(seats) - 1))
    fuses = [rng.randrange(12) for _ in world.machines]

    def strike():
        tally[fault] += 1
        match fault:
            case "crash":
                victim.crash_after(fuses[0], down_for=seconds)
            case "blackout":
                for machine, fuse in zip(world.machines, fuses, strict=True):
                    machine.crash_after(fuse, down_for=seconds * (1 + fuse) / 12)
            case "partition":
                world.isolate(*group)
                world.later(seconds, world.heal)
            case "pair":
                world.block(group[:1], [victim])
                world.later(seconds, world.heal)
            case "vanish":
                victim.vanish()
            case "leave":
                victim.command(Leave())
            case "chat":
                victim.command(Say("god jul"))

    def count_down(_):
        if len(world.checks.signed) > at_message:
            world.on_signed.remove(count_down)
            world.later(0, strike)

    world.on_signed.append(count_down)


def _plan_race(world, rng, tally):
    """Cut a seat off as it signs, and bring it back just as the others act on their votes."""
    kind, skips = rng.choice(["seal", "seal", "seal", "ballot", "vote", "reveal"]), rng.randrange(8)
    back_after, lag = rng.uniform(0, 4) * world.latency, rng.choice([0, 0.5, 2])
    slow = rng.choice(world.machines)

    def on_signed(message):
        nonlocal skips
        if message.kind == kind and (skips := skips - 1) == -1:
            tally["race"] += 1
            world.isolate(world.machines[world.charter.person(message.member)])
            world.hold(lambda message, to: to is slow and message.kind in ("vote", "ballot"))
            world.later(30, world.heal)
            world.later(30, world.release)
        elif message.kind == "vote" and skips < 0 and world.rng.random() < 0.5:
            world.on_signed.remove(on_signed)
            world.later(back_after, world.heal)
            world.later(lag, world.release)

    world.on_signed.append(on_signed)


def _is_over(world):
    """A peer without a seat cannot end a game. It is excused if no honest seat stays for it to follow,
    or if those seats went on by a minority's vote, which it cannot tell from a cheat's."""
    seated = [machine for machine in world.honest if not machine.table or machine.table.stance.active]
    finished = (machine for machine in world.honest if machine.final and machine.peer)
    is_followed = any(each.member in each.final.members and not each.final.disputed for each in finished)
    must_end = world.honest if is_followed and world.linger == float("inf") else seated
    return all(machine.is_through for machine in must_end)


def _check_nobody_was_lost_needlessly(world):
    stayed = [machine for machine in world.honest if machine.final and not machine.is_gone]
    seated = [machine for machine in stayed if machine.member in machine.final.members]
    for machine in stayed:
        assert machine.member not in machine.final.gone, f"{machine} did nothing wrong, and gave up its seat"
    for machine in seated:
        lost = [other for other in stayed if other.member in machine.final.gone]
        assert not lost, f"{lost} did nothing wrong, and came back in time"
        # A watcher that is cut off with a usurper cannot know better than to follow it.
        is_one_game = all(other.final.hash == machine.final.hash or other.final.disputed for other in stayed)
        assert is_one_game or machine.final.disputed, "a watcher saw another game"


def _outcome(world):
    finals = {machine.final.hash: machine.final for machine in world.honest if machine.final}
    tally = Counter(out.why for final in finals.values() for out in final.position.game.out)
    tally["split"] = int(len(finals) > 1)
    tally["called off"] = int(any(machine.called_off for machine in world.honest))
    tally["cheats that struck"] = sum(machine.cheat.has_struck for machine in world.machines if machine.cheat)
    return tally
