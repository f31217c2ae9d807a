"""Checks that a ballot shows grounds for everyone whom it puts out, and checks votes and `done`.

Whether a seat should *act* on those grounds is another matter, which `recovery` settles.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from p2p_selbu.game.events import Why
from p2p_selbu.protocol.node import Node, Unfounded
from p2p_selbu.protocol.referee import Offence, Said
from p2p_selbu.protocol.wire.charter import Members
from p2p_selbu.protocol.wire.messages import Ballot, Done, Entry, Ground, Leave, Step, Vote


class Evidence(Protocol):
    """Where cited things are looked up. Each method raises `Missing` for what is not there yet."""

    def entry(self, id_: bytes) -> Entry: ...
    def node(self, hash_: bytes) -> Node: ...
    def verdict(self, entry: Entry) -> Said | Offence: ...
    def ballot(self, entry: Entry) -> "SoundBallot": ...


@dataclass(frozen=True, slots=True)
class Finding:
    """A ground for putting a member out that has been checked, and what it shows."""

    ground: Ground
    why: Why
    offence: Offence | None = None
    is_disputable: bool = False  # those put out may rightly see it the other way round
    outvoted: Members = frozenset()  # all whom its vote names, if that vote was a minority's
    at: Node | None = None  # the position that a single message broke a rule on
    voted_in: int | None = None  # how many rounds were sealed at the base of its vote

    @property
    def weight(self) -> tuple[int, str]:
        """A sort key for the reasons against one member. Where ballots differ, the heaviest is told."""
        return ("voted", "left", "cheated").index(self.why), self.offence or ""


@dataclass(slots=True)
class SoundBallot:
    """A ballot whose grounds all hold, with what it cites."""

    entry: Entry
    base: Node
    out: Members
    findings: dict[int, Finding] = field(default_factory=dict)
    exhibits: list[Entry] = field(default_factory=list)
    nodes: list[Node] = field(default_factory=list)  # every position that checking it needs


def member_set(members: Sequence[int], node: Node) -> Members:
    _require(list(members) == sorted(set(members)), "members are not in rising order")
    _require(all(member < len(node.position.charter.roster) for member in members), "no such member")
    return frozenset(members)


def electorate(vote: Vote, base: Node) -> Members:
    """Who must all cast this vote for it to be grounds."""
    gone, without = member_set(vote.gone, base), member_set(vote.without, base)
    _require(base.is_base and base.gone <= gone, "the vote does not start from a base")
    _require(bool(without) and not without & gone, "the vote names nobody new")
    return base.members - gone - without


def check_vote(member: int, vote: Vote, evidence: Evidence) -> None:
    _require(member in electorate(vote, evidence.node(vote.base)), "the voter has no vote")


def check_done(member: int, done: Done, evidence: Evidence) -> Node:
    final = evidence.node(done.final)
    _require(final.position.phase == "over" and member in final.members, "not the end")
    return final


def conflict(first: Entry, second: Entry) -> Finding | None:
    if first.id == second.id or first.slot is None or first.slot != second.slot:
        return None
    offence: Offence = "two-messages" if isinstance(first.message, Step) else "two-ballots"
    return Finding(Ground(first.member, "cheated", (first.id, second.id)), "cheated", offence)


def check_ballot(entry: Entry, evidence: Evidence) -> SoundBallot:
    ballot = entry.aside
    if not isinstance(ballot, Ballot):
        raise Unfounded("not a ballot")
    base = evidence.node(ballot.base)
    out = member_set(ballot.out, base)
    _require(base.is_base and base.position.phase != "over", "no round is dealt from there")
    _require(base.gone < out, "the ballot puts nobody new out")
    _require(entry.member in base.members - out, "its author is out")
    _require([ground.member for ground in ballot.grounds] == sorted(out - base.gone), "grounds are missing")
    sound = SoundBallot(entry, base, out, nodes=[base])
    sound.exhibits += map(evidence.entry, ballot.backing)
    _require(all(isinstance(each.aside, Ballot) for each in sound.exhibits), "it joins what is no ballot")
    # A vote leaves out those who were already gone, so their grounds must come first. Otherwise two
    # cheats could put out everyone else, one at a time, each by a majority.
    pending = list(ballot.grounds)
    while pending:
        for ground in pending:
            if finding := _check_ground(ground, sound, evidence):
                sound.findings[ground.member] = finding
        left = [ground for ground in pending if ground.member not in sound.findings]
        _require(len(left) < len(pending), "its grounds rest on each other")
        pending = left
    _require(all(node.disputed <= out for node in sound.nodes), "it cites a minority's own game")
    return sound


def _check_ground(ground: Ground, sound: SoundBallot, evidence: Evidence) -> Finding | None:
    """Check one ground of a ballot. Gives None while it rests on others that are not found yet."""
    exhibits = [evidence.entry(id_) for id_ in ground.exhibits]
    sound.exhibits += exhibits
    settled = sound.base.gone.union(sound.findings)
    if ground.kind == "bot":
        owner = sound.base.position.charter.roster[ground.member].owner
        _require(owner is not None and not exhibits, "not a bot")
        if owner not in settled:
            return None
        with_owner = sound.findings.get(owner)
        why: Why = "voted" if with_owner and with_owner.why == "voted" else "left"
        return Finding(ground, why, is_disputable=bool(with_owner and with_owner.is_disputable))
    if ground.kind == "voted":
        vote, by_minority = _check_votes(exhibits, sound, evidence)
        _require(ground.member in vote.without and sound.out.issuperset(vote.without), "not what was voted")
        if not settled.issuperset(vote.gone):
            return None
        # A majority of those whom a minority has kept is no majority.
        after_minority = any(sound.findings[each].is_disputable for each in sound.findings.keys() & vote.gone)
        outvoted = frozenset(vote.without if by_minority else ())
        return Finding(
            ground,
            "voted",
            is_disputable=by_minority or after_minority,
            outvoted=outvoted,
            voted_in=evidence.node(vote.base).position.sealed,
        )
    _require(bool(exhibits) and exhibits[0].member == ground.member, "the exhibit is somebody else's")
    if ground.kind == "left":
        _require(len(exhibits) == 1 and isinstance(exhibits[0].aside, Leave), "not a leave")
        return Finding(ground, "left")
    if ground.kind == "walked":
        own = exhibits[0].aside
        cited = (
            [each.exhibits for each in own.grounds if each.kind == "voted"] if isinstance(own, Ballot) else []
        )
        _require(ground.exhibits[1:] in cited, "not a ballot on these votes")
        _require(_check_votes(exhibits[1:], sound, evidence)[1], "those votes were a majority")
        return Finding(ground, "left", is_disputable=True)
    return _check_evidence(ground, exhibits, sound, evidence)


def _check_evidence(
    ground: Ground, exhibits: Sequence[Entry], sound: SoundBallot, evidence: Evidence
) -> Finding:
    if len(exhibits) == 2 and (found := conflict(*exhibits)):
        return Finding(ground, "cheated", found.offence)
    if len(exhibits) == 1 and isinstance(exhibits[0].message, Step):
        sound.nodes.append(node := evidence.node(exhibits[0].message.prev))
        if isinstance(verdict := evidence.verdict(exhibits[0]), str):
            return Finding(ground, "cheated", verdict, at=node)
    raise Unfounded("the evidence shows no offence")


def _check_votes(votes: Sequence[Entry], sound: SoundBallot, evidence: Evidence) -> tuple[Vote, bool]:
    """Check that the whole electorate cast one and the same vote.

    Gives that vote, and whether the voters are no more people than those whom it names.
    """
    vote = votes[0].aside if votes else None
    if not isinstance(vote, Vote) or any(each.aside != vote for each in votes):
        raise Unfounded("not one and the same vote")
    base = evidence.node(vote.base)
    sound.nodes.append(base)
    voters = electorate(vote, base)
    _require([each.member for each in votes] == sorted(voters), "not everyone voted")
    people = base.position.charter.people
    return vote, len(people(voters)) <= len(people(vote.without))


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise Unfounded(otherwise)
