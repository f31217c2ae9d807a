"""What protocol/threats.md and recovery.md claim. Nothing here asks `recovery` what is right."""

from collections import Counter
from itertools import combinations

from p2p_selbu.protocol.messages import Ballot, Vote
from tests.search.rounds import ENTRIES

SIGNED_TWICE = "an honest seat signs two things for a slot"
BLAMED = "an honest seat is named a cheat"
STALE = "a seat goes out on stale votes"
MINORITY = "a seat goes out on a minority's vote"
UNVOTED = "a seat acts on votes older than the rules allow"
LOST = "a round that play went on from is lost"
DISAGREE = "seats that keep each other in count different rounds"
STALL = "seats that keep each other in cannot finish"
SPLIT = "a split that the threat model does not admit"

BOTH_VOTED = "split: each voted against the other"
MINORITY_VOTED = "split: an honest seat was in a minority's vote against the other"
LAST_ROUND = "split: one reached the end while the other voted it out"
DONE_AND_BALLOT = "split: a cheat signed both done and a ballot"
HALF_VOTED = "split: a cheat helped to vote an honest seat out, and then did not go on"
KNOWN_SPLITS = BOTH_VOTED, MINORITY_VOTED, LAST_ROUND, HALF_VOTED, DONE_AND_BALLOT


def of_a_seat(table, before, signed, cheats):
    """The faults of one peer, which stood at `before` until the last event."""
    log, stance = table.log, table.stance
    own = [ENTRIES[id_] for id_ in signed]
    if any(count > 1 for slot, count in Counter(entry.slot for entry in own).items() if slot):
        yield SIGNED_TWICE
    blamed = {member for member, finding in log.proven.items() if finding.offence}
    blamed |= {out.seat for base in log.tree.bases for out in base.events if out.why == "cheated"}
    if blamed - cheats:
        yield BLAMED
    at = table.final or stance.base
    if before.active and before.active <= at.gone:
        yield from _going_out(table, before, at)
    if stance.out != before.out and stance.active and before.active:
        yield from _own_ballot(table, before)
    if (table.final or not stance.is_balloting) and (before.active or table.local & at.members):
        # Whoever signs a round's second step has seen everybody deal from its base.
        line = set(at.lineage())
        for node in (log.tree.nodes[entry.message.prev] for entry in own if entry.aside is None):
            if not node.is_base and _last_seal(node) not in line:
                yield LOST
                break


def _last_seal(node):
    return next(each for each in node.lineage() if each.is_base and not each.is_epoch)


def _naming(log, member):
    return {
        entry.member
        for entry in log.entries
        if isinstance(entry.aside, Ballot)
        and member in entry.aside.out
        and entry.member not in entry.aside.out
    }


def _age(log, vote, before):
    return before.base.position.sealed - log.tree.nodes[vote.base].position.sealed


def _going_out(table, before, at):
    log, me, people = table.log, min(before.active), table.charter.people
    epoch = next(node for node in at.lineage() if me not in node.parent.gone)
    grounds = [ground for entry in epoch.closing for ground in entry.aside.grounds if ground.member == me]
    votes = [(ENTRIES[each.exhibits[0]].aside, each.exhibits) for each in grounds if each.kind == "voted"]
    if not votes or len(votes) < len(grounds):
        return
    if all(_age(log, vote, before) > len(_naming(log, me)) for vote, _ in votes):
        yield STALE
    by_minority = all(
        len(people(ENTRIES[id_].member for id_ in ids)) <= len(people(vote.without)) for vote, ids in votes
    )
    if by_minority and all(len(people(epoch.members)) <= len(people(vote.without)) for vote, _ in votes):
        yield MINORITY


def _own_ballot(table, before):
    log = table.log
    for entry in log.entries:
        if entry.member in table.local and isinstance(entry.aside, Ballot):
            for ground in entry.aside.grounds:
                if ground.kind == "voted" and ground.member not in before.out:
                    age = _age(log, ENTRIES[ground.exhibits[0]].aside, before)
                    if age > len(_naming(log, ground.member) - table.local):
                        yield UNVOTED
                        return


def keeps(table, other):
    """Whether the first peer still counts on a seat of the second."""
    if table.final:
        return bool(table.local & table.final.members and other.local & table.final.members)
    return bool(table.stance.active and other.local & table.stance.remaining)


def at_the_end(tables, signed):
    """A fault, a known split or None. `signed` is what each peer had signed before the cheats fell silent."""
    for (one, by_one), (other, by_other) in combinations(zip(tables, signed, strict=True), 2):
        if not (one.final and other.final) or one.final.hash == other.final.hash:
            continue
        if keeps(one, other) and keeps(other, one):
            return DISAGREE
        if one.local & one.final.members and other.local & other.final.members:
            return (
                _known_split(one, other, by_one, by_other)
                or _known_split(other, one, by_other, by_one)
                or SPLIT
            )
    return None


def _known_split(table, victim, signed, by_victim):
    votes = _votes_against(victim, signed)
    if votes and _votes_against(table, by_victim):
        return BOTH_VOTED
    people, nodes = table.charter.people, table.log.tree.nodes
    for vote in votes:
        voters = nodes[vote.base].members.difference(vote.gone, vote.without)
        if len(people(voters)) <= len(people(vote.without)):
            return MINORITY_VOTED
    is_last_round = not victim.final.is_epoch and table.me in victim.final.members
    if votes:
        return LAST_ROUND if is_last_round else HALF_VOTED
    balloted = {member for ballots in table.log.ballots.values() for member in ballots}
    if is_last_round and (victim.log.done[victim.final] & balloted) - table.local - victim.local:
        return DONE_AND_BALLOT
    return None


def _votes_against(victim, signed):
    bodies = (ENTRIES[id_].aside for id_ in signed)
    return [body for body in bodies if isinstance(body, Vote) and victim.me in body.without]
