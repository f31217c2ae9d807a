"""Works out how to go on without someone: which line a peer is on, and whom it has grounds to put out.

Safety rests on one habit. The set that a seat's ballots put out only grows, and once it has signed
a ballot it speaks only in the epoch of that very set. Every seal and every epoch needs all who
remain, so two honest seats that keep each other in can never count different rounds.

Liveness needs all of them to reach the same set. Evidence and leaves convince everybody for ever.
Votes go stale, and peers see a round end at different moments, so grounds that are `n` sealed rounds
old count only with `n` seats' ballots behind them. An honest seat that acts on them adds its own
ballot and stops, and no more than one further round can be sealed: so every other seat then acts
on them too. (It is the argument of Dolev and Strong, with rounds of cards for a clock.)
Those who are put out, and those who watch, hold an epoch to the same rule before they follow it.
"""

from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice, zip_longest

from p2p_selbu.protocol.ballots import SoundBallot, electorate
from p2p_selbu.protocol.log import Log
from p2p_selbu.protocol.node import Node
from p2p_selbu.protocol.tree import disputed_by, latest_base
from p2p_selbu.protocol.wire.charter import Members
from p2p_selbu.protocol.wire.messages import MAX_BACKING, Ballot, Ground, Vote


@dataclass(frozen=True, slots=True)
class Viewpoint:
    """Where one peer stands: the line that it plays or watches, and whom it has put out."""

    base: Node  # the root, until the seats are drawn
    tip: Node
    out: Members  # `base.gone`, or more while our ballot is open
    active: Members  # our seats that are still in

    @property
    def is_balloting(self) -> bool:
        return self.out != self.base.gone

    @property
    def remaining(self) -> Members:
        return self.base.members - self.out

    def vote(self, without: Members) -> Vote:
        stalled = None if self.is_balloting else self.tip.hash
        return Vote(self.base.hash, stalled, tuple(sorted(self.out)), tuple(sorted(without)))


def viewpoint_of(log: Log, local: Members, before: Viewpoint | None, present: Members) -> Viewpoint:
    """Work out which line this peer plays or watches, and whom it has put out.

    `before` and `present` matter only to a peer that has no seat in the game.
    """
    latest = own_ballot(log, local)
    out = latest.out if latest else log.tree.root.gone
    # With a ballot open we stay short of the end: only another seat's `done` can take us there.
    ours = (each for each in log.tree.bases if each.gone <= out)
    base = _best([each for each in ours if each.gone == out or each.position.phase != "over"], log.tree.root)
    active = (base.members - out) & local
    if active and (verdict := _put_out(log, base, out, active)):
        base, active = verdict, frozenset()
    if not active:
        if before and not before.active:
            base = _watched(log, before.base, base)
        base = _follow(log, base, present)
        out = base.gone
    tip = base
    while tip.next is not None:
        tip = tip.next
    return Viewpoint(base, tip, out, active)


def own_ballot(log: Log, local: Members) -> SoundBallot | None:
    own = (each for ballots in log.ballots.values() for member, each in ballots.items() if member in local)
    return max(own, key=lambda ballot: len(ballot.out), default=None)


def final(log: Log, viewpoint: Viewpoint, local: Members, present: Members) -> Node | None:
    """The end of this table, if this peer has reached it for good."""
    if said := own_end(log, local):
        return said
    if viewpoint.active and viewpoint.base.position.phase == "over":
        return viewpoint.base
    # A seat that is done will sign no ballot, so its word cancels ours, unless we have dealt again.
    for node, members in log.done.items():
        if not viewpoint.active and _may_go_on(log, node, viewpoint.remaining, present):
            continue
        dealt_again = any(node.gone < base.gone <= viewpoint.out for base in log.dealt)
        if log.charter.abilities.can_change_roster and viewpoint.active:
            # After an epoch's muster we give our shares, or seal another end, so we must choose before.
            # A watcher may be the only one to have seen that muster close, and goes by the seats.
            dealt_again |= any(
                node.gone < base.gone <= viewpoint.out and base.next for base in log.tree.bases
            )
        if node.gone <= viewpoint.out and members - viewpoint.out and not dealt_again and timely(log)(node):
            return node
    return None


def all_went_on(log: Log, end: Node, later: Container[bytes]) -> bool:
    """Whether everyone has agreed to this end, also those whom a minority left out.

    `later` are the keys that have signed at the tables after it.
    """
    if own_end(log, log.local):
        return False  # our own `done` stands, also after a restart
    unsure = log.charter.people((end.members - log.done[end]) | end.disputed)
    return all(log.charter.roster[person].key in later for person in unsure) and timely(log)(end)


def undisputed_ends(log: Log, viewpoint: Viewpoint) -> list[Node]:
    """The timely ends that keep just those whom we keep, and at which one of them has said `done`."""
    ends = (end for end, said in log.done.items() if said and end.gone == viewpoint.out and not end.disputed)
    return list(filter(timely(log), ends))


def end_with_our_seat_held(log: Log, viewpoint: Viewpoint, me: int) -> Node | None:
    """An end at which half the people have gone on without us, and have had a bot hold our seat.

    They are no majority, so nothing makes us follow them. But our person may well want to.
    """
    people, key = log.charter.people, log.charter.roster[me].key
    for end in log.tree.ends.values() if viewpoint.active and not own_end(log, log.local) else ():
        if not viewpoint.out <= end.gone:
            continue  # we have put out some of them
        is_held = end.position.change is not None and end.position.change.held.get(me) == key
        is_half = len(people(end.members)) >= len(people(end.disputed))
        if (
            is_held
            and is_half
            and log.done.get(end)
            and _leaves_out(log, viewpoint.base, viewpoint.active, end)
        ):
            return end
    return None


def ballot_due(log: Log, viewpoint: Viewpoint, local: Members, wish: Members) -> tuple[int, Ballot] | None:
    """A ballot that one of our seats should sign now."""
    if viewpoint.active and viewpoint.base.position.phase != "over":
        own = own_ballot(log, local)
        earlier = {member: each.ground for member, each in own.findings.items()} if own else {}
        grounds = earlier | _new_grounds(log, viewpoint, wish)
        out = viewpoint.out.union(grounds)
        unsigned = sorted(viewpoint.active.difference(out, log.ballots.get(out, ())))
        if out != viewpoint.base.gone and unsigned:
            return unsigned[0], _ballot(log, viewpoint.base, out, grounds)
    return _ballot_when_knocked_out(log, viewpoint, local)


def in_doubt(log: Log, tip: Node, local: Members, contested: Container[object]) -> Iterator[Node]:
    """The positions on our line that another honest peer may not reach without our `Closing`."""
    people = log.charter.people
    joined = (ballots for ballots in log.ballots.values() if not local.isdisjoint(ballots))
    for ballot in (ballot for ballots in joined for ballot in ballots.values()):
        for cited in ballot.nodes:
            # Back to where each of the others has signed something, and so has shown that it was there.
            unsure = people(ballot.base.members - ballot.out - local)
            for node in cited.lineage():
                unsure -= people(member for member in node.members if (member, node.hash) in log.slots)
                if not unsure or node.parent is None:
                    break
                yield node
            # A watcher signs nothing, and may have been shown a cheat's other message anywhere on the way.
            yield from (each for each in cited.lineage() if any(e.slot in contested for e in each.closing))
    for node in tip.lineage():
        if node.is_epoch or any(entry.slot in contested for entry in node.closing):
            yield node


def own_end(log: Log, local: Members) -> Node | None:
    """The end at which one of our seats has said `done`."""
    return next((node for node, members in log.done.items() if members & local), None)


def _may_go_on(log: Log, end: Node, remaining: Members, present: Members) -> bool:
    """Whether half or more of those who remain are not `done`, and some are here. They may deal again."""
    people, said = log.charter.people, log.done[end] & remaining
    silent = (end.members & remaining) - said
    return bool(silent & present) and len(people(silent)) >= len(people(said))


def _new_grounds(log: Log, viewpoint: Viewpoint, wish: Members) -> dict[int, Ground]:
    grounds: dict[int, Ground] = {}

    def is_new(member: int) -> bool:
        return member not in viewpoint.out and member not in grounds

    def is_fresh(member: int, since: Node | None) -> bool:
        return since is not None and _is_fresh(
            log, member, viewpoint.base.position.sealed - since.position.sealed
        )

    def accept(ground: Ground) -> None:
        grounds[ground.member] = ground

    for member, finding in log.proven.items():
        # Grounds against a knocked-out seat age from the last round that it played.
        if is_new(member) and is_fresh(member, _last_base_with(member, viewpoint.base)):
            accept(finding.ground)
    for vote, cast in log.votes.items():
        named = [member for member in vote.without if is_new(member)]
        if not named or viewpoint.active.isdisjoint(cast):
            continue
        base = log.tree.node(vote.base)
        voters = electorate(vote, base)
        wanted = all((member in wish or log.named_by[member]) and is_fresh(member, base) for member in named)
        if wanted and voters.issubset(cast):
            for member in named:
                accept(Ground(member, "voted", tuple(cast[voter].id for voter in sorted(voters))))
    for ballots in log.ballots.values():
        for member, ballot in ballots.items():
            if not is_new(member) or not is_fresh(member, _last_base_with(member, viewpoint.base)):
                continue
            if not all(node.disputed <= viewpoint.out for node in ballot.nodes):
                continue
            # Whoever acts on a minority's vote that we do not share has left our table.
            for finding in ballot.findings.values():
                if any(map(is_new, finding.outvoted)):
                    accept(Ground(member, "walked", (ballot.entry.id, *finding.ground.exhibits)))
    for bot in filter(is_new, log.charter.run_by(grounds)):
        accept(Ground(bot, "bot", ()))
    return grounds


def _ballot(log: Log, base: Node, out: Members, grounds: dict[int, Ground]) -> Ballot:
    newly = sorted(out - base.gone)
    by_author: defaultdict[int, dict[bytes, None]] = defaultdict(dict)
    for member in newly:
        for author, entry in log.named_by[member].items():
            by_author[author][entry.id] = None
    # One from each author in turn, so that nobody's many ballots can crowd out another's.
    in_turn = (id_ for row in zip_longest(*by_author.values()) for id_ in row if id_)
    backing = tuple(sorted(islice(in_turn, MAX_BACKING)))
    return Ballot(base.hash, tuple(sorted(out)), tuple(grounds[member] for member in newly), backing)


def _ballot_when_knocked_out(log: Log, viewpoint: Viewpoint, local: Members) -> tuple[int, Ballot] | None:
    """The ballot that a knocked-out seat of ours still owes, if any.

    Everyone else signed before the seal that knocked it out, and now they wait for it.
    """
    own = own_ballot(log, local)
    for out, ballots in log.ballots.items():
        if not ballots or out in log.epochs or not out > viewpoint.base.gone or (own and not out >= own.out):
            continue
        owing, base = log.owing_ballot(out), latest_base(list(ballots.values()))
        ballot = next(each for each in ballots.values() if each.base is base)
        grounds = {named: each.ground for named, each in ballot.findings.items()}
        for member in sorted(owing & local) if owing.isdisjoint(viewpoint.base.members) else ():
            # Without these conditions a cheat could borrow the knocked-out for a majority.
            if (
                base is _last_base_with(member, viewpoint.base)
                and all(_is_shared(log, ground, member) for ground in grounds.values())
                and _is_timely(log, base, [ballot])
            ):
                return member, _ballot(log, base, out, grounds)
    return None


def _is_shared(log: Log, ground: Ground, member: int) -> bool:
    if ground.kind == "voted":
        return any(log.kept[id_].member == member for id_ in ground.exhibits)
    return ground.kind != "walked"


def _put_out(log: Log, base: Node, out: Members, active: Members) -> Node | None:
    """An epoch that rightly goes on without us."""
    undisputed = (each for each in log.tree.bases if each.disputed <= out)
    return next((each for each in undisputed if _leaves_out(log, base, active, each)), None)


def _leaves_out(log: Log, base: Node, active: Members, other: Node) -> bool:
    """Whether another base goes on without us, and our own table has not played on without its seats."""
    if not (active <= other.gone and (_last_sealed(base) or base).gone <= other.gone):
        return False
    settled = next((_last_sealed(each) for each in base.bases() if each in log.dealt), None)
    return (settled is None or settled in other.bases()) and timely(log)(other)


def _watched(log: Log, before: Node, start: Node) -> Node:
    """The base that a watcher goes on from.

    It stays with its table, unless that is a minority's and the majority has gone on too.
    """
    if not (before.gone >= start.gone and timely(log)(before)):
        return start
    majority = _follow(log, start, present=log.tree.root.members) if before.disputed else before
    return before if majority.gone <= before.gone else majority


def _follow(log: Log, base: Node, present: Members) -> Node:
    """The latest base that has lost no round, for a watcher to follow.

    It is not a minority's while those whom that minority put out are still here.
    """
    later = (each for each in log.tree.bases if each.gone >= base.gone)
    bases = list(filter(timely(log), (each for each in later if not (each.disputed - base.gone) & present)))
    settled = max((each.position.sealed for each in bases if each in log.dealt), default=0)
    return _best([each for each in bases if each.position.sealed >= settled], base)


def timely(log: Log) -> Callable[[Node], bool]:
    """Make a test of whether an honest seat can have signed each epoch on the way to a base."""

    @cache
    def is_timely(epoch: Node) -> bool:
        assert epoch.parent is not None
        return _is_timely(log, epoch.parent, [log.tree.ballot(entry) for entry in epoch.closing])

    return lambda base: all(is_timely(each) for each in base.bases() if each.is_epoch)


def _is_timely(log: Log, base: Node, ballots: Sequence[SoundBallot]) -> bool:
    """Whether these ballots undo no settled round, and would do as well without their stale votes.

    Both hold if just one of their authors is honest, since it stopped when it signed.
    """
    out, line = ballots[0].out, set(base.bases())
    if any(each.gone < out and _last_sealed(each) not in line for each in log.dealt):
        return False
    sealed = max(each.position.sealed for each in log.tree.bases if each.gone < out)
    fresh = [
        ballot
        for ballot in ballots
        if ballot.base.gone <= base.gone
        and all(
            finding.voted_in is None or _is_fresh(log, member, sealed - finding.voted_in)
            for member, finding in ballot.findings.items()
        )
    ]
    return bool(fresh) and disputed_by(fresh, base) == disputed_by(ballots, base)


def _is_fresh(log: Log, member: int, age: int) -> bool:
    return len(log.named_by[member]) >= age


def _last_sealed(base: Node) -> Node | None:
    return next((each for each in base.bases() if not each.is_epoch), None)


def _best(bases: list[Node], otherwise: Node) -> Node:
    return max(bases, key=lambda base: base.rank, default=otherwise)


def _last_base_with(member: int, base: Node) -> Node | None:
    return next((each for each in base.bases() if member in each.members), None)
