"""One table's kept entries, in the order that they were kept, and all that follows from them in public.

`entries` only grows. It is what the journal stores and what the mesh offers. Everything else here
follows from that list alone, with no limit and no choice, so keeping the same entries in the same
order always gives the same log. Which entries to keep is for `intake` to say.

Every change goes through `undo`. An entry that raises an unforeseen error is applied again without
closing its step or ballot, and has no effect at all if that fails too.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from p2p_selbu import unforeseen
from p2p_selbu.protocol.ballots import Finding, SoundBallot, check_done, check_vote, conflict
from p2p_selbu.protocol.node import Missing, Need, Node, Unfounded
from p2p_selbu.protocol.pending import BlockedEntries
from p2p_selbu.protocol.tree import Founding, SharedVerdicts, Tree, latest_base
from p2p_selbu.protocol.undo import Undo
from p2p_selbu.protocol.wire.charter import Charter, Members
from p2p_selbu.protocol.wire.messages import (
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

Reader = Callable[["Log", Sequence[Node]], None]  # is given the new bases


class Log:
    """The kept entries of one table, with the positions, votes, ballots and evidence that they make."""

    def __init__(
        self, origin: Charter | Founding, local: Members = frozenset(), shared: SharedVerdicts | None = None
    ) -> None:
        self.local = local
        self.entries: list[Entry] = []
        self.kept: dict[bytes, Entry] = {}
        self.tree = Tree(origin, self.kept.get, shared)
        self.charter = self.tree.root.position.charter
        self.table_id = self.tree.root.position.table_id
        self.main_line = {self.tree.root}
        self.waiting = BlockedEntries()  # kept because another entry cites them, without what they rest on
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
        self.failed: set[bytes] = set()  # kept entries that raised an unforeseen error
        self.undo = Undo()
        self._asides: Counter[tuple[int, type]] = Counter()
        self._without_effect: set[bytes] = set()

    def keep(self, entry: Entry, read: Reader = lambda log, bases: None) -> None:
        """Add the entry, and apply it and any that were waiting for it.

        `read` is called after each entry that can change a viewpoint. An error in it is that entry's.
        """
        if entry.id in self.kept:
            return
        undo = self.undo
        undo.note(self.waiting.reset, list(self.waiting))
        undo.put(self.kept, entry.id, entry)
        undo.note(self.entries.pop)
        self.entries.append(entry)
        if entry.aside is not None:
            kind = entry.member, type(entry.aside)
            undo.put(self._asides, kind, self._asides[kind] + 1)
        if isinstance(entry.aside, Ballot) and entry.member not in entry.aside.out:
            for member in entry.aside.out:
                undo.setdefault(self.named_by[member], entry.member, entry)
        self._apply_or_undo(entry, read)
        for ready in self.waiting.take_ready(self.knows):
            self._apply_or_undo(ready, read)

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

    def _apply_or_undo(self, entry: Entry, read: Reader) -> None:
        undo, bases = self.undo, self.tree.bases
        undo.add(self._without_effect, entry.id)
        mark, known, proven = undo.mark, len(bases), dict(self.proven)
        for may_close in True, False:
            undo.note(self.tree.cut_back, *self.tree.size)
            try:
                self._apply(entry, may_close)
                is_recovery = isinstance(entry.aside, Vote | Ballot | Done)
                if is_recovery or len(bases) > known or self.proven != proven:
                    read(self, bases[known:])
                break
            except Exception as error:
                undo.back_to(mark)
                if may_close:
                    unforeseen.report(error, f"applying entry {entry.id.hex()[:16]} of member {entry.member}")
                    undo.add(self.failed, entry.id)
                    mark = undo.mark

    def _apply(self, entry: Entry, may_close: bool) -> None:
        try:
            if isinstance(entry.message, Step):
                self._apply_step(entry, entry.message, may_close)
            else:
                self._apply_aside(entry, entry.message.body, may_close)
        except Missing as missing:
            self.waiting.add(entry, missing.need)
        except Unfounded:
            pass  # an unsound ballot that a sound one cites
        else:
            self.undo.discard(self._without_effect, entry.id)

    def _apply_step(self, entry: Entry, step: Step, may_close: bool) -> None:
        node = self.tree.node(step.prev)
        if not self._claim_slot(entry):
            return
        if isinstance(verdict := self.tree.verdict(entry), str):
            self._prove(Finding(Ground(entry.member, "cheated", (entry.id,)), "cheated", verdict, at=node))
        elif may_close and not self.owing(node):
            closing = [self.slots[member, node.hash] for member in node.position.owing]
            if not any(isinstance(self.tree.verdict(each), str) for each in closing):
                self.undo.assign(node, "next", self._close(closing))

    def _apply_aside(self, entry: Entry, body: AsideBody, may_close: bool) -> None:
        member, undo = entry.member, self.undo
        match body:
            case Leave():
                self._prove(Finding(Ground(member, "left", (entry.id,)), "left"))
            case Vote():
                check_vote(member, body, self.tree)
                undo.put(undo.setdefault(self.votes, body, {}), member, entry)
            case Ballot():
                self._apply_ballot(self.tree.ballot(entry), may_close)
            case Closing():
                known = len(self.tree.nodes)
                self._note_deal(self.tree.close([self.tree.entry(id_) for id_ in body.entries]))
                undo.assign(self, "branches", self.branches + len(self.tree.nodes) - known)
                undo.add(self.closings, (member, body.entries))
            case Done():
                undo.add(undo.setdefault(self.done, check_done(member, body, self.tree), set()), member)
            case Whereabouts():
                if member not in self.whereabouts or body.number > self.whereabouts[member].number:
                    undo.put(self.whereabouts, member, body)
            case Naming():
                if member not in self.namings or body.number > self.namings[member].number:
                    undo.put(self.namings, member, body)
            case Reply():
                replies = undo.setdefault(self.replies, body.subject, {})
                if member not in replies or body.number > replies[member].number:
                    undo.put(replies, member, body)

    def _apply_ballot(self, ballot: SoundBallot, may_close: bool) -> None:
        for finding in ballot.findings.values():
            if finding.ground.kind in ("cheated", "left"):
                self._prove(finding)
        if not self._claim_slot(ballot.entry):
            return
        ballots = self.undo.setdefault(self.ballots, ballot.out, {})
        self.undo.put(ballots, ballot.entry.member, ballot)
        if may_close and ballot.out not in self.epochs and not self.owing_ballot(ballot.out):
            remaining = latest_base(list(ballots.values())).members - ballot.out
            epoch = self._close([ballots[member].entry for member in sorted(remaining)])
            self.undo.put(self.epochs, ballot.out, epoch)

    def _claim_slot(self, entry: Entry) -> bool:
        """Whether this is the first entry for its slot. A second is evidence."""
        if found := conflict(self.undo.setdefault(self.slots, entry.slot, entry), entry):
            self.undo.add(self.contested, entry.slot)
            self._prove(found)
        return found is None

    def _close(self, closing: list[Entry]) -> Node:
        node = self.tree.close(closing)
        is_our_epoch = node.is_epoch and not self.local.isdisjoint(node.members)
        if is_our_epoch or (node.parent in self.main_line and not self._is_another_table(node)):
            self.undo.add(self.main_line, node)
        self._note_deal(node)
        return node

    def _note_deal(self, node: Node) -> None:
        if node.position.hands:
            self.undo.add(self.dealt, next(node.bases()))

    def _is_another_table(self, node: Node) -> bool:
        """Whether this is a minority's own game, or one that goes on without our seats."""
        return self.local.isdisjoint(node.members) and bool(node.disputed or node.gone & self.local)

    def _prove(self, finding: Finding) -> None:
        if finding.at and self.local and self._is_another_table(finding.at):
            return  # the others at our table may be unable to check it
        earlier = self.proven.get(finding.ground.member)
        if earlier is None or (earlier.why, finding.why) == ("left", "cheated"):
            self.undo.put(self.proven, finding.ground.member, finding)
