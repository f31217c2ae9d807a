"""What a peer has kept, in the order that it did, and what follows from it in public.

`entries` only grows. It is what the journal stores and what the mesh offers. Everything else here
follows from that list alone, with no limit and no choice, so keeping the same entries in the same
order always gives the same log. Which entries to keep is for `intake` to say.
"""

from collections import Counter, defaultdict

from p2p_selbu.protocol.ballots import Finding, SoundBallot, check_done, check_vote, conflict
from p2p_selbu.protocol.charter import Charter, Members
from p2p_selbu.protocol.messages import (
    AsideBody,
    Ballot,
    Closing,
    Done,
    Entry,
    Ground,
    Leave,
    Naming,
    Reply,
    Step,
    Vote,
    Whereabouts,
)
from p2p_selbu.protocol.node import Missing, Need, Node, Unfounded
from p2p_selbu.protocol.pending import Waiting
from p2p_selbu.protocol.tree import Founding, Tree, latest_base

# For each author. An honest seat signs no more, and `intake` takes no more.
MAX_ASIDES: dict[type, int] = {
    Leave: 1,
    Vote: 500,
    Ballot: 10,
    Closing: 1000,
    Done: 4,
    Whereabouts: 200,
    Naming: 50,
    Reply: 200,
}


class Log:
    """The kept entries of one table, with the positions, votes, ballots and evidence that they make."""

    def __init__(self, origin: Charter | Founding, local: Members = frozenset()) -> None:
        self.local = local
        self.entries: list[Entry] = []
        self.kept: dict[bytes, Entry] = {}
        self.tree = Tree(origin, self.kept.get)
        self.charter = self.tree.root.position.charter
        self.table = self.tree.root.position.table
        self.main_line = {self.tree.root}
        self.waiting = Waiting()  # kept because another entry cites them, without what they rest on
        self.slots: dict[object, Entry] = {}  # the first entry seen for each
        self.contested: set[object] = set()  # slots for which there was a second
        self.proven: dict[int, Finding] = {}  # who has cheated or left
        self.votes: defaultdict[Vote, dict[int, Entry]] = defaultdict(dict)
        self.ballots: defaultdict[Members, dict[int, SoundBallot]] = defaultdict(dict)
        self.named_by: defaultdict[int, dict[int, Entry]] = defaultdict(dict)  # ballots that put each out
        self.epochs: dict[Members, Node] = {}
        self.dealt: set[Node] = set()  # the bases from which cards were dealt
        self.closings: set[tuple[int, tuple[bytes, ...]]] = set()
        self.done: defaultdict[Node, set[int]] = defaultdict(set)
        self.whereabouts: dict[int, Whereabouts] = {}
        self.namings: dict[int, Naming] = {}
        self.replies: defaultdict[bytes, dict[int, Reply]] = defaultdict(dict)  # by subject and author
        self.branches = 0  # positions that we learned of from a closing
        self._asides: Counter[tuple[int, type]] = Counter()
        self._without_effect: set[bytes] = set()

    def keep(self, entry: Entry) -> None:
        if entry.id in self.kept:
            return
        self.kept[entry.id] = entry
        self.entries.append(entry)
        if entry.aside is not None:
            self._asides[entry.member, type(entry.aside)] += 1
        if isinstance(entry.aside, Ballot) and entry.member not in entry.aside.out:
            for member in entry.aside.out:
                self.named_by[member].setdefault(entry.member, entry)
        self._apply(entry)
        for ready in self.waiting.take_ready(self.knows):
            self._apply(ready)

    def knows(self, need: Need) -> bool:
        return need.hash in (self.kept if need.kind == "entry" else self.tree.nodes)

    def is_in_effect(self, id_: bytes) -> bool:
        return id_ in self.kept and id_ not in self._without_effect

    def has_room(self, member: int, kind: type) -> bool:
        return self._asides[member, kind] < MAX_ASIDES[kind]

    def has_cheated(self, member: int) -> bool:
        return member in self.proven and self.proven[member].offence is not None

    def owing(self, node: Node) -> Members:
        return frozenset(member for member in node.position.owing if (member, node.hash) not in self.slots)

    def owing_ballot(self, out: Members) -> Members:
        ballots = self.ballots[out]
        return (latest_base(list(ballots.values())).members - out).difference(ballots)

    def _apply(self, entry: Entry) -> None:
        self._without_effect.add(entry.id)
        try:
            if isinstance(entry.message, Step):
                self._apply_step(entry, entry.message)
            else:
                self._apply_aside(entry, entry.message.body)
        except Missing as missing:
            self.waiting.add(entry, missing.need)
        except Unfounded:
            pass  # an unsound ballot that a sound one cites
        else:
            self._without_effect.remove(entry.id)

    def _apply_step(self, entry: Entry, step: Step) -> None:
        node = self.tree.node(step.prev)
        if not self._claim_slot(entry):
            return
        if isinstance(verdict := self.tree.verdict(entry), str):
            self._prove(Finding(Ground(entry.member, "cheated", (entry.id,)), "cheated", verdict, at=node))
        elif not self.owing(node):
            closing = [self.slots[member, node.hash] for member in node.position.owing]
            if not any(isinstance(self.tree.verdict(each), str) for each in closing):
                node.next = self._close(closing)

    def _apply_aside(self, entry: Entry, body: AsideBody) -> None:
        member = entry.member
        match body:
            case Leave():
                self._prove(Finding(Ground(member, "left", (entry.id,)), "left"))
            case Vote():
                check_vote(member, body, self.tree)
                self.votes[body][member] = entry
            case Ballot():
                self._apply_ballot(self.tree.ballot(entry))
            case Closing():
                known = len(self.tree.nodes)
                self._note_deal(self.tree.close([self.tree.entry(id_) for id_ in body.entries]))
                self.branches += len(self.tree.nodes) - known
                self.closings.add((member, body.entries))
            case Done():
                self.done[check_done(member, body, self.tree)].add(member)
            case Whereabouts():
                if member not in self.whereabouts or body.number > self.whereabouts[member].number:
                    self.whereabouts[member] = body
            case Naming():
                if member not in self.namings or body.number > self.namings[member].number:
                    self.namings[member] = body
            case Reply():
                replies = self.replies[body.subject]
                if member not in replies or body.number > replies[member].number:
                    replies[member] = body

    def _apply_ballot(self, ballot: SoundBallot) -> None:
        for finding in ballot.findings.values():
            if finding.ground.kind in ("cheated", "left"):
                self._prove(finding)
        if not self._claim_slot(ballot.entry):
            return
        ballots = self.ballots[ballot.out]
        ballots[ballot.entry.member] = ballot
        if ballot.out not in self.epochs and not self.owing_ballot(ballot.out):
            remaining = latest_base(list(ballots.values())).members - ballot.out
            self.epochs[ballot.out] = self._close([ballots[member].entry for member in sorted(remaining)])

    def _claim_slot(self, entry: Entry) -> bool:
        """Whether this is the first entry for its slot. A second is evidence."""
        if found := conflict(self.slots.setdefault(entry.slot, entry), entry):
            self.contested.add(entry.slot)
            self._prove(found)
        return found is None

    def _close(self, closing: list[Entry]) -> Node:
        node = self.tree.close(closing)
        is_our_epoch = node.is_epoch and not self.local.isdisjoint(node.members)
        if is_our_epoch or (node.parent in self.main_line and not self._is_another_table(node)):
            self.main_line.add(node)
        self._note_deal(node)
        return node

    def _note_deal(self, node: Node) -> None:
        if node.position.hands:
            self.dealt.add(next(node.bases()))

    def _is_another_table(self, node: Node) -> bool:
        """Whether this is a minority's own game, or one that goes on without our seats."""
        return self.local.isdisjoint(node.members) and bool(node.disputed or node.gone & self.local)

    def _prove(self, finding: Finding) -> None:
        if finding.at and self.local and self._is_another_table(finding.at):
            return  # the others at our table may be unable to check it
        earlier = self.proven.get(finding.ground.member)
        if earlier is None or (earlier.why, finding.why) == ("left", "cheated"):
            self.proven[finding.ground.member] = finding
