"""One short game with everything drawn from one seed: the table, the network, the faults, the cheats."""

import random
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import partial

from p2p_selbu.client.commands import Drop, LeaveTable, Say
from p2p_selbu.client.notices import Going
from p2p_selbu.game.events import Out, Seated
from p2p_selbu.peer.failed_start import StartFailed
from p2p_selbu.peer.mesh import UNREACHABLE_SECONDS
from tests.sim.cheating import cheats
from tests.sim.cheating.roster_generator import SPARE_KEYS
from tests.sim.cheating.unscripted import Habits, Team
from tests.sim.invariants.limit_checks import backstop
from tests.sim.invariants.progress_checks import ProgressChecks, no_logged_errors
from tests.sim.random_changes import AGREEMENTS, ARRIVALS, CHANGES, LOSSES, Changes
from tests.sim.random_evening import simulate_evening
from tests.sim.shortcuts import low_limits, one_card_rounds, shared_steps, shortcuts
from tests.sim.world import World

FULL_DECK_EVERY = 25
EVENING_EVERY = 10
PATIENT = 70  # longer than all of a game's passing faults together
FAULTS = (*["crash"] * 4, "blackout", "partition", "partition", "pair", "vanish", "leave", "chat")
TAKEOVER_SECONDS = (*[3, 20, 45, 45, 45] * 3, 140)
TAKEOVER_FAULTS = (*["crash"] * 4, "blackout", "blackout", "partition", "pair", "vanish")
CHANGE_STEPS = ("reply", "muster", "seal", "done", "key")
SEATED = {
    "late": "latecomers seated",
    "friend": "handovers to a friend",
    "bot": "handovers to a bot",
    "stand-in": "stand-ins",
    "back": "returns",
    "moved": "bots moved",
    "take-over": "held seats taken over",
}


@dataclass(frozen=True)
class Plan:
    people: int
    bots: int
    spectators: int
    max_cards: int
    rounds: int | None  # so many rounds of one card, in place of the usual ones
    has_full_deck: bool
    has_knockouts: bool
    patience: float
    faults: tuple
    races: int
    idle_votes: int
    scripted: tuple  # a class for each cheat with a script
    unscripted: int  # how many people cheat without one
    habits: Habits
    version: int
    rules: dict  # the house rules that version 1 lacks
    changes: tuple = ()  # of roster
    change_faults: tuple = ()  # each strikes at some step of a change
    agreements: tuple = ()  # beside those, from version 3
    private_games: int = 0
    takeovers: tuple = ()  # for how many seconds a cheat runs its links by hand, each time
    takeover_faults: tuple = ()  # each strikes early in one of those
    manner: dict = field(default_factory=dict)  # the parts of a `takeovers.Manner` that are not drawn

    @property
    def is_patient(self):
        """Whether nobody votes against one who will come back."""
        return self.patience == PATIENT and not (self.races or self.idle_votes or {*self.changes} & {*LOSSES})

    @classmethod
    def draw(cls, seed):
        """Version 3 takes over five in six of the games that are drawn for version 2."""
        plan = cls._with_links(seed)
        is_newest = plan.version == 2 and random.Random(f"version {seed}").random() < 5 / 6
        rng = random.Random(f"agreements {seed}")
        agreements = tuple(rng.choices(AGREEMENTS, k=rng.choice([0, 1, 1, 2]) * bool(plan.changes)))
        return replace(plan, version=3, agreements=agreements) if is_newest else plan

    @classmethod
    def _with_links(cls, seed):
        """Odd seeds have cheats with no script. Where three divides the seed, they send only entries."""
        plan, rng = cls._with_changes(seed), random.Random(f"links {seed}")
        if not plan.unscripted or seed % 3 == 0:
            return plan
        takeovers = tuple(rng.choices(TAKEOVER_SECONDS, k=rng.choice([0, 1, 1, 1, 1, 2])))
        if takeovers and rng.random() < 0.25:  # where the cheat's link is the only one
            plan = replace(plan, people=2, unscripted=1)
        return replace(
            plan,
            private_games=rng.choice([0, 0, 1, 3] if takeovers else [2, 4]),
            takeovers=takeovers,
            takeover_faults=tuple(rng.choices(TAKEOVER_FAULTS, k=rng.choice([0, 1, 2, 2]) * bool(takeovers))),
        )

    @classmethod
    def _with_changes(cls, seed):
        """People come and go in five of six games after version 1."""
        plan, rng = cls._with_one_roster(seed), random.Random(f"changes {seed}")
        if plan.version == 1 or rng.random() < 1 / 6:
            return plan
        people, changes = min(plan.people, 4), tuple(rng.choices(CHANGES, k=rng.randint(1, 4)))
        most_bots = 2 if people < 4 else 1
        return replace(
            plan,
            people=people,
            bots=most_bots if "owner" in changes else rng.choice([0, 0, 1, most_bots]),
            scripted=plan.scripted[: rng.choice([0, 1])],
            rounds=rng.choice([5, 7]),
            faults=plan.faults[: rng.randint(0, 1)],
            idle_votes=min(plan.idle_votes, rng.choice([0, 1])),
            habits=plan.habits.with_changes(rng),
            changes=changes,
            change_faults=tuple(rng.choices(FAULTS[:-1], k=rng.choice([0, 1, 2, 3]))),
        )

    @classmethod
    def _with_one_roster(cls, seed):
        rng = random.Random(f"plan {seed}")
        people, patience = rng.choice([2, 3, 3, 4, 4, 5]), rng.choice([0.5, 3, PATIENT, PATIENT])
        plan = cls(
            people=people,
            bots=rng.choice([0, 0, 0, 1, 2]),
            spectators=rng.choice([0, 0, 1]),
            max_cards=rng.choice([1, 2, 2]),
            rounds=None,
            has_full_deck=seed % (2 * FULL_DECK_EVERY) in (0, 2),
            has_knockouts=rng.random() < 1 / 3,
            patience=patience,
            faults=tuple(rng.choices(FAULTS, k=rng.randint(0, 5))),
            races=0 if patience == PATIENT else rng.randint(0, 2),
            idle_votes=0,
            scripted=tuple(rng.choices(cheats.ALL, k=rng.choice([0, 0, 1, 1, 2]) % people)),
            unscripted=0,
            habits=Habits.draw(rng),
            version=(version := rng.choice([1, 2, 2])),
            rules=_new_rules(rng) if version == 2 else {},
        )
        if seed % 2 == 0:
            needed = dict(rule for kind in plan.scripted for rule in kind.rules)
            return (
                replace(plan, version=2, rules=plan.rules | needed | {"opp_ned": False}) if needed else plan
            )
        people, unscripted = rng.choice(
            [(2, 1), (3, 1), (3, 1), (3, 1), (3, 2), (4, 1), (4, 2), (4, 2), (5, 2)]
        )
        return replace(
            plan,
            people=people,
            bots=rng.choice([0, 0, 1]) if people < 5 else 0,
            rounds=rng.choice([None, 7]) if people < 5 else None,
            patience=rng.choice([3, 3, 15, PATIENT]),
            faults=plan.faults[: rng.randint(0, 3)],
            races=rng.choice([0, 0, 0, 1]),
            idle_votes=rng.choice([0, 1, 2, 4]),
            scripted=(),
            unscripted=unscripted,
        )


def _new_rules(rng):
    """Each is as in plain Selbu-whist about half of the time."""
    options = {
        "bidding": ["in-turn", "hook", "hook"],
        "forehead": [True],
        "mover": ["first"],
        "lead": ["highest-bid"],
        "dealer": ["worst-miss"],
        "scoring": ["tricks"],
        "middle": ["once", "once", "once", "each"],
        "rounds": ["up", "down", "down-up"],
        "trump": ["pictures-none", "spades", "clubs,none,hearts"],
    }
    rules = {name: rng.choice(values) for name, values in options.items() if rng.random() < 0.5}
    return rules | {"opp_ned": False} if rules.get("bidding") == "hook" else rules


def _newest_rules(plan, seed):
    rng = random.Random(f"rules {seed}")
    options = {"stake": [None, 50, 1_000_000], "vri_points": [0, None], "missed": [None, (-5, -15)]}
    return {name: rng.choice(values) for name, values in options.items() if plan.version >= 3}


def simulate(seed, *, habits=None, **fixed):
    """Raises if any check fails. Gives a count of what happened. Keywords fix parts of the `Plan`."""
    with no_logged_errors():
        if seed % EVENING_EVERY == 6 and not (habits or fixed):
            return simulate_evening(seed)
        plan = replace(Plan.draw(seed), **fixed)
        return _play(replace(plan, habits=replace(plan.habits, **habits or {})), seed)


def _play(plan, seed):
    seats = plan.people + plan.bots
    # A deck that is a little too small for two cards each brings knockouts into a short game.
    cards = max(4, seats if plan.rounds else 2 * (seats - plan.has_knockouts))
    two_cards_in = None
    if plan.changes:
        newcomers = sum(each in ARRIVALS for each in plan.changes) + SPARE_KEYS * bool(plan.unscripted)
        newcomers += plan.agreements.count("take_over") * (plan.version >= 3)
        knockouts = 2 if "owner" in plan.changes else plan.has_knockouts
        cards = max(4, seats + newcomers, 2 * (seats - knockouts))
        two_cards_in = 2 + seed % 3
    elif plan.private_games or plan.takeovers:
        cards = max(cards, seats + SPARE_KEYS)
    with ExitStack() as stack:
        stack.enter_context(backstop())
        stack.enter_context(shortcuts(None if plan.has_full_deck else cards))
        if plan.rounds:
            stack.enter_context(one_card_rounds(plan.rounds, but=two_cards_in))
        if plan.unscripted:
            stack.enter_context(low_limits())
        tally = Counter(games=1)
        world, team = _set_up(plan, seed, tally)
        stack.enter_context(shared_steps(lambda step: world.running and world.running.judged.update([step])))
        progress = ProgressChecks(world)
        # A cheat that keeps someone behind gets its time, also once the game is over.
        world.run(
            until=lambda: _is_over(world) and not (team and team.is_at_work and progress.is_anyone_behind)
        )
        world.checks.at_end()
        if plan.is_patient and plan.unscripted < 2 and not tally["cheats who came late"]:
            _check_nobody_was_lost_needlessly(world)
            if world.honest == world.machines and not tally["vanish"] and not tally["leave"]:
                _check_nothing_was_lost(world, tally)
        return tally + _outcome(world)


def _set_up(plan, seed, tally):
    rng = random.Random(f"details {seed}")
    world = World(
        plan.people,
        seed=seed,
        bots=plan.bots,
        spectators=plan.spectators,
        patience=plan.patience,
        max_cards=plan.max_cards,
        version=plan.version,
        **{"opp_ned": rng.random() < 0.3, "trump": rng.choice(["one", "none", "setesdal"])}
        | plan.rules
        | _newest_rules(plan, seed),
    )
    is_patient = plan.patience == PATIENT
    world.latency, world.unruly = rng.choice([0.001, 0.02, 0.15]), rng.choice([0, 0, 0.1])
    world.exits = not is_patient and rng.random() >= 0.5
    for machine in world.machines:
        machine.is_auto, machine.thinks = rng.random() < 0.5, rng.choice([0.01, 0.3])
    if plan.changes:  # a round must last long enough for a knock to be answered
        for machine in world.machines:
            machine.thinks = 1 + seed % 4
    people = rng.sample(world.machines[: plan.people], plan.people)
    for machine, kind in zip(people, plan.scripted, strict=False):
        machine.cheat = kind(rng.randint(1, 2 * plan.max_cards))
    seats = plan.people + plan.bots
    messages = seats * (2 + sum(5 + cards for cards in world.charter.rules.hand_sizes(seats)))
    team = plan.unscripted and Team(world, people[: plan.unscripted], plan.habits, rng, messages, tally)
    longest = 12 if is_patient else 25
    for fault in plan.faults:
        _after_messages(world, rng.randrange(messages), partial(_strike, world, rng, fault, longest, tally))
    for fault in plan.change_faults:
        _plan_change_fault(world, rng, partial(_strike, world, rng, fault, longest, tally), tally)
    if plan.changes:
        _plan_changes(world, plan, rng, team, range(messages * 2 // 3), tally)
    for _ in range(plan.races):
        _plan_race(world, rng, tally)
    for _ in range(plan.idle_votes):
        _plan_idle_vote(world, rng, 2 * seats + rng.randrange(messages // rng.choice([1, 4])), tally)
    if team:
        _plan_private_games_and_takeovers(world, plan, random.Random(f"cheats {seed}"), team, messages, tally)
    return world, team


def _plan_private_games_and_takeovers(world, plan, rng, team, messages, tally):
    def take_over(seconds, faults):
        targets = team.take_over(rng, seconds, plan.manner)
        for fault in faults:
            victim = rng.choice([*targets * 2, None])
            strike = partial(_strike, world, rng, fault, 4, tally, victim, longest_fuse=3)
            world.later(rng.uniform(0, 2), strike)

    lot = 2 * (plan.people + plan.bots)
    for _ in range(plan.private_games):
        _after_messages(world, rng.randint(lot, max(lot, messages // 2)), partial(team.play_in_private, rng))
    for number, seconds in enumerate(plan.takeovers):
        faults = plan.takeover_faults[number :: len(plan.takeovers)]
        _after_messages(world, rng.randrange(messages * 2 // 3), partial(take_over, seconds, faults))


def _after_messages(world, count, action):
    def count_down(_):
        if len(world.checks.signed) > count:
            world.on_signed.remove(count_down)
            world.later(0, action)

    world.on_signed.append(count_down)


def _plan_idle_vote(world, rng, at_message, tally):
    """An honest seat is cut off until another has voted against it, and comes straight back."""
    seats = [machine for machine in world.honest if machine.member is not None]
    if len(seats) < 2:
        return
    voter, absent = rng.sample(seats, 2)

    def cut_off():
        world.isolate(absent)
        world.later(UNREACHABLE_SECONDS + 2, vote)

    def vote():
        # Where the absent one is as impatient, each has voted against the other.
        for one, other in [(voter, absent), (absent, voter)][: rng.randint(1, 2)]:
            if one.peer and other.member in (seating := one.replica.viewpoint.tip.position.seating):
                tally["idle votes"] += one.command(Drop(seating.index(other.member))) is None
        world.heal()

    _after_messages(world, at_message, cut_off)


def _plan_changes(world, plan, rng, team, moments, tally):
    changes = Changes(world, rng, plan.patience, tally, is_hasty=plan.patience < PATIENT)

    def recruit(machine):
        if team and rng.random() < 0.2:
            tally["cheats who came late"] += 1
            team.recruit(machine)

    changes.on_arrival, at = recruit, rng.choice(moments)
    for change in plan.changes:
        at = rng.choice([at, rng.choice(moments)])
        _after_messages(world, {"owner": 0, "watcher": moments[-1]}.get(change, at), getattr(changes, change))
    for agreement in plan.agreements if plan.version >= 3 else ():
        early = rng.choice(moments[: len(moments) // 2])
        _after_messages(
            world, early if agreement == "take_over" else rng.choice([at, early]), getattr(changes, agreement)
        )


def _plan_change_fault(world, rng, strike, tally):
    """It strikes while the message is being sent, and half of the time at its author."""
    kind, skips = rng.choice(CHANGE_STEPS), rng.choice([0, 0, 1, 2, 4])

    def on_signed(message):
        nonlocal skips
        if message.kind == kind and world.checks.is_of_a_change(message) and (skips := skips - 1) < 0:
            world.on_signed.remove(on_signed)
            tally[f"faults at a change's {kind}"] += 1
            strike(rng.choice([message.author, None]), longest_fuse=4)

    world.on_signed.append(on_signed)


def _strike(world, rng, fault, longest, tally, victim=None, *, longest_fuse=12):
    machines = world.machines
    seats = [machine for machine in machines if machine.member is not None or machine.asks] or machines
    group = [victim] if victim else rng.sample(seats, rng.randint(1, max(1, len(seats) - 1)))
    victim, seconds = victim or rng.choice(machines), rng.uniform(0.05, longest)
    tally[fault] += 1
    match fault:
        case "crash":
            victim.crash_after(rng.randrange(longest_fuse), down_for=seconds)
        case "blackout":
            for machine in machines:
                machine.crash_after(rng.randrange(longest_fuse), down_for=seconds * rng.uniform(0.1, 1))
        case "partition":
            world.isolate(*group)
            world.later(seconds, world.heal)
        case "pair":
            world.block([rng.choice(seats)], [victim])
            world.later(seconds, world.heal)
        case "vanish":
            world.later(0, victim.vanish)
        case "leave":
            world.later(0, lambda: victim.command(LeaveTable()))
        case "chat":
            victim.command(Say("god jul"))


def _plan_race(world, rng, tally):
    """Cut a seat off as it signs, and bring it back just as the others act on their votes."""
    last_words = "reveal" if world.charter.rules.bidding == "together" else "bid"
    kind, skips = rng.choice(["seal", "seal", "seal", "ballot", "vote", last_words]), rng.randrange(8)
    back_after, lag = rng.uniform(0, 4) * world.latency, rng.choice([0, 0.5, 2])
    slow = rng.choice(world.machines)

    def on_signed(message):
        nonlocal skips
        if message.kind == kind and (skips := skips - 1) == -1:
            tally["race"] += 1
            world.isolate(*filter(None, [message.author]))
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
    leavers = [
        each.replica.viewpoint.base for each in world.honest if each.peer and each.peer.roster.own.left_at
    ]
    seated = [
        each
        for each in world.honest
        if not each.replica
        or each.replica.viewpoint.active
        or (each.is_late and any(map(each.is_in, leavers)))
    ]
    finished = (machine for machine in world.honest if machine.final and machine.peer)
    is_followed = any(each.is_in(each.final) and not _is_disputed(each.final) for each in finished)
    must_end = world.honest if is_followed and not world.exits else seated
    return all(machine.is_through or _hears_only_cheats(world, machine) for machine in must_end)


def _hears_only_cheats(world, machine):
    """Whether it has no seat, and is linked to cheats alone. They can show it what they like."""
    if not machine.peer or machine.replica.viewpoint.active:
        return False
    linked = {each.key for each in machine.peer.mesh.neighbours if each.person is not None}
    return bool(linked) and linked <= {each.key for each in world.machines if each.cheat}


def _is_disputed(final):
    return any(node.disputed for node in final.history())


def _check_nothing_was_lost(world, tally):
    if not (_is_whole(world, tally) or _has_failed_to_start(world, tally)):
        # The run need not have waited for those without a seat, so the end may be on its way to them.
        world.run(2)
        world.checks.at_end()
        assert _is_whole(world, tally), "a sound game was lost"


def _is_whole(world, tally):
    """Whether all who stayed saw the end, and only a newcomer who vanished has cost a vote."""
    finals = [each.final for each in world.machines if each.final]
    # The run waits for a spectator only if a seat that is still in stays for it to follow.
    is_followed = any(each.final and each.peer and each.is_in(each.final) for each in world.machines)
    awaited = (each for each in world.machines if is_followed or each.first_member is not None)
    unfinished = (each for each in awaited if not each.final)
    has_given_up = (each.last(Going) or each.is_late for each in unfinished)
    votes = max((sum(node.is_epoch for node in final.history()) for final in finals), default=0)
    return all(has_given_up) and votes <= tally["newcomers who vanished"]


def _has_failed_to_start(world, tally):
    """Whether a fault had a seat call the game off at the charter step, and all gave up before the lot.

    No seat waits at that step, since the real program goes back to a lobby.
    """
    seats = [machine for machine in world.machines if machine.first_member is not None]
    return (
        any(tally[fault] for fault in ("crash", "blackout", "partition", "pair"))
        and all(isinstance(each.called_off, StartFailed) for each in seats)
        and any(each.replica.viewpoint.tip.position.phase == "charter" for each in seats)
        and not any(each.replica.viewpoint.base.is_base for each in world.machines)
    )


def _check_nobody_was_lost_needlessly(world):
    stayed = [machine for machine in world.honest if machine.final and not machine.is_gone]
    seated = [machine for machine in stayed if machine.is_in(machine.final)]
    for machine in stayed:
        assert not _was_put_out(machine, machine.final), f"{machine} did nothing wrong, and gave up its seat"
    for machine in seated:
        lost = [other for other in stayed if _was_put_out(other, machine.final)]
        assert not lost, f"{lost} did nothing wrong, and came back in time"
        # A watcher that is cut off with a usurper cannot know better than to follow it.
        is_one_game = all(
            other.final.hash == machine.final.hash or _is_disputed(other.final) for other in stayed
        )
        assert is_one_game or _is_disputed(machine.final), "a watcher saw another game"


def _was_put_out(machine, final):
    return any(
        machine.member_at(node) in node.gone - node.parent.gone for node in final.history() if node.is_epoch
    )


def _changes(finals):
    """How many of each kind took effect."""
    tally = Counter()
    roots = {node.hash: node for final in finals for node in final.history() if node.founded_by}
    for root in roots.values():
        end = root.founded_by
        kinds = [SEATED[each.how] for each in root.events if isinstance(each, Seated)]
        kinds += ["retirements" for each in root.events if isinstance(each, Out)]
        tally.update(kinds)
        tally["changes of roster"] += 1
        tally["musters with several changes"] += len(kinds) - kinds.count("bots moved") > 1
        tally["stand-ins without a majority"] += "stand-ins" in kinds and bool(end.disputed)
        tally["held seats saved"] += len((root.members - end.members).intersection(end.position.held))
        tally["knocked-out owners who left"] += len(root.gone - end.gone - end.members)
    tally["games with a change of roster"] = int(bool(roots))
    return tally


def _outcome(world):
    finals = {machine.final.hash: machine.final for machine in world.honest if machine.final}
    tally = Counter(
        out.why for final in finals.values() for out in final.position.game.out if not out.is_retired
    )
    tally += _changes(finals.values())
    tally[f"version {world.charter.version}"] = 1
    tally["forehead rounds"] = len({m.entry.message.prev for m in world.checks.signed if m.kind == "open"})
    tally["games that ended early"] = int(any(final.position.game.ends_early for final in finals.values()))
    tally["split"] = int(len(finals) > 1)
    tally["called off"] = int(any(machine.called_off for machine in world.honest))
    tally["cheats that struck"] = sum(machine.cheat.has_struck for machine in world.machines if machine.cheat)
    return tally
