"""What protocol/threats.md and recovery.md claim. Nothing here asks `recovery` what is right."""

from collections import Counter
from itertools import combinations
from typing import NamedTuple

from p2p_selbu.game.events import Out
from p2p_selbu.protocol.log import Log
from p2p_selbu.protocol.node import Node
from p2p_selbu.protocol.wire.messages import Ballot, Vote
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
TWO_SUCCESSORS = "seats that keep each other in go to different successors"
FREE_REDEAL = "a deal whose cards could be seen is made again, and nobody goes out for it"
ASTRAY = "a peer with no seat does not end where the honest seats do"
FORGOT = "a restart moves a seat to another position"
WALKED_OFF = "a restarted seat walks off from honest players who have kept its seat"

BOTH_VOTED = "split: each voted against the other"
MINORITY_VOTED = "split: an honest seat was in a minority's vote against the other"
LAST_ROUND = "split: one reached an end while the other voted it out"
DONE_AND_BALLOT = "split: a cheat signed both done and a ballot"
HALF_VOTED = "split: a cheat helped to vote an honest seat out, and then did not go on"
HALF_CHEATS = "split: a restarted seat followed cheats who are half of the people"
MOST_CHEATS = "split: cheats who are most of the people led a peer with no seat away"
KNOWN_SPLITS = BOTH_VOTED, MINORITY_VOTED, LAST_ROUND, HALF_VOTED, DONE_AND_BALLOT, HALF_CHEATS, MOST_CHEATS


class Stay(NamedTuple):
    """One peer at one of the game's tables, and the end that it reached there, if any."""

    log: Log
    end: Node | None

    @property
    def is_seated(self):
        return bool(self.end and self.log.local & self.end.members)

    def keeps(self, other):
        return self.is_seated and bool(other.log.local & self.end.members)


def stays(replica):
    logs = [intake.log for intake in replica.chain.followed]
    return list(map(Stay, logs, [*(log.tree.root.founded_by for log in logs[1:]), replica.final]))


def of_a_seat(replica, before, signed, bounds):
    """The faults of one peer, which stood at `before` until the last event."""
    viewpoint, visited = replica.viewpoint, stays(replica)
    own = [ENTRIES[id_] for id_ in signed]
    if max(Counter((each.message.table_id, each.slot) for each in own if each.slot).values(), default=0) > 1:
        yield SIGNED_TWICE
    for log, _ in visited:
        blamed = {member for member, finding in log.proven.items() if finding.offence}
        events = (event for base in log.tree.bases for event in base.events)
        blamed |= {out.seat for out in events if isinstance(out, Out) and out.why == "cheated"}
        if blamed and blamed - bounds.cheats_at(log.charter):
            yield BLAMED
    log, end = next(each for each in visited if each.log.table_id == before.base.position.table_id)
    if before.active and before.active <= (end or viewpoint.base).gone:
        yield from _going_out(
            log, before, end or viewpoint.base, has_restarted=replica.intent.accepts_stand_in
        )
    if log is replica.log and viewpoint.out != before.out and viewpoint.active and before.active:
        yield from _own_ballot(log, before)
        if replica.intent.accepts_stand_in and _is_kept_by_honest(log, before, bounds):
            yield WALKED_OFF
    at = replica.final or viewpoint.base
    if (replica.final or not viewpoint.is_balloting) and (before.active or replica.local & at.members):
        steps = [replica.chain.log_of(each).tree.nodes[each.message.prev] for each in own if not each.aside]
        yield from _undone(steps, at.history())


def _undone(signed_at, history):
    line = {node.hash for node in history}
    # Whoever signs a round's seal has seen everybody deal from its base.
    if any(node.position.hands and _last_seal(node).hash not in line for node in signed_at):
        yield LOST
    # With our shares given, a cheat may have seen its hand. If the table then ends and the game goes on,
    # it must go on from that deal, or without somebody who was in it.
    for end in (node for node in history if node.position.successor):
        for node in signed_at:
            is_deal = node.position.phase == "shares" and node.position.table_id == end.position.table_id
            if is_deal and node.hash not in line and end.gone <= node.gone:
                yield FREE_REDEAL


def _is_kept_by_honest(log, before, bounds):
    cheats = bounds.cheats_at(log.charter)
    return any(
        members and before.active.issubset(end.position.change.held) and not end.members & cheats
        for end, members in log.done.items()
        if end.position.change and before.out <= end.gone
    )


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


def _going_out(log, before, at, *, has_restarted):
    me, people = min(before.active), log.charter.people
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
    lead = max(len(people(epoch.members)) - len(people(vote.without)) for vote, _ in votes)
    may_follow_half = has_restarted and at.position.successor and me in at.position.change.held
    if by_minority and lead <= 0 and not (lead == 0 and may_follow_half):
        yield MINORITY


def _own_ballot(log, before):
    for entry in log.entries:
        if entry.member in log.local and isinstance(entry.aside, Ballot):
            for ground in entry.aside.grounds:
                if ground.kind == "voted" and ground.member not in before.out:
                    age = _age(log, ENTRIES[ground.exhibits[0]].aside, before)
                    if age > len(_naming(log, ground.member) - log.local):
                        yield UNVOTED
                        return


def at_the_end(tables, signed, bounds):
    """A fault, a known split or None. `signed` is what each peer had signed before the cheats fell silent."""
    visits = list(map(stays, tables))
    for (first, by_one), (second, by_other) in combinations(zip(visits, signed, strict=True), 2):
        for one, other in zip(first, second, strict=False):
            if one.is_seated and other.is_seated and one.end.hash != other.end.hash:
                if one.keeps(other) and other.keeps(one):
                    return (
                        TWO_SUCCESSORS if one.end.position.change or other.end.position.change else DISAGREE
                    )
                known = _known_split(one, other, by_one, by_other)
                return known or _known_split(other, one, by_other, by_one) or SPLIT
            if not (one.end and other.end) or one.end.hash != other.end.hash:
                break
    seated = [stay for visited in visits for stay in visited if stay.is_seated]
    for table, visited in zip(tables, visits, strict=True):
        for log, end in visited:
            ends = {stay.end.hash for stay in seated if stay.log.table_id == log.table_id}
            if ends and not (end and end.hash in ends):
                return _led_away(table, log, end, bounds.cheats_at(log.charter)) or ASTRAY
    return None


def _led_away(replica, log, end, cheats):
    """The known split, if enough cheats have shown this peer an end or an epoch of their own."""
    people, at = log.charter.people, end or replica.viewpoint.base
    if at.members <= cheats:
        if not at.disputed:
            return MOST_CHEATS
        return HALF_CHEATS if replica.intent.accepts_stand_in and at.disputed & log.local else None
    said = people(log.done.get(end, set()) & cheats)
    sides = (people(base.members) for base in log.tree.bases if base.members - cheats)
    return MOST_CHEATS if any(len(side & said) > len(side - said) for side in sides) else None


def _known_split(stay, victim, signed, by_victim):
    log, people = stay.log, stay.log.charter.people
    votes = _votes_against(victim, signed)
    if votes and _votes_against(stay, by_victim):
        return BOTH_VOTED
    for vote in votes:
        voters = log.tree.nodes[vote.base].members.difference(vote.gone, vote.without)
        if len(people(voters)) <= len(people(vote.without)):
            return MINORITY_VOTED
    # The victim has ended at a seal that the other has signed too: the last round's, or a muster's.
    is_last_seal = not victim.end.is_epoch and victim.keeps(stay)
    if votes:
        return LAST_ROUND if is_last_seal else HALF_VOTED
    balloted = {member for ballots in log.ballots.values() for member in ballots}
    is_doubled = (victim.log.done[victim.end] & balloted) - log.local - victim.log.local
    # Only an epoch whose first step has closed may keep a seat from that end.
    has_gone_on = any(
        epoch.next and victim.end.gone < out and victim.log.local & epoch.members
        for out, epoch in log.epochs.items()
    )
    return DONE_AND_BALLOT if is_last_seal and is_doubled and has_gone_on else None


def _votes_against(victim, signed):
    bodies = (each.aside for each in map(ENTRIES.get, signed) if each.message.table_id == victim.log.table_id)
    return [body for body in bodies if isinstance(body, Vote) and victim.log.local.intersection(body.without)]
