"""What a peer has accepted, in the order that it did, and what follows from it in public.

`entries` only grows, and each one comes after all that it rests on. That list is what the journal
stores and what the mesh offers, so feeding it to a new log gives the same log again.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Literal

from p2p_selbu.table.charter import Charter, Members
from p2p_selbu.table.grounds import Finding, SoundBallot, conflict, electorate
from p2p_selbu.table.held import Held
from p2p_selbu.table.messages import (
    AsideBody,
    Ballot,
    Closing,
    Done,
    Entry,
    Ground,
    Leave,
    Naming,
    Step,
    Vote,
    Whereabouts,
    entry_id,
    read_entry,
)
from p2p_selbu.table.node import Missing, Node, Unfounded
from p2p_selbu.table.tree import Tree, latest_base

Fate = Literal["kept", "held", "known", "ignored"]

# For each author. The game's own line needs no limit: it has one slot for each message.
MAX_ASIDES: dict[type, int] = {
    Leave: 1,
    Vote: 500,
    Ballot: 10,
    Closing: 1000,
    Done: 4,
    Whereabouts: 200,
    Naming: 50,
}
MAX_SIDELINE_BYTES = 2 * 1024 * 1024
_LEAST_CHARGE = 1024


class Log:
    def __init__(self, charter: Charter, local: Members = frozenset()) -> None:
        self.charter = charter
        self.table = charter.id
        self.tree = Tree(charter, self.find)
        self.entries: list[Entry] = []
        self.kept: dict[bytes, Entry] = {}
        self.slots: dict[object, Entry] = {}  # the first entry seen for each
        self.contested: set[object] = set()  # slots for which there was a second
        self.proven: dict[int, Finding] = {}  # who has cheated or left
        self.votes: defaultdict[Vote, dict[int, Entry]] = defaultdict(dict)
        self.ballots: defaultdict[Members, dict[int, SoundBallot]] = defaultdict(dict)
        self.named_by: defaultdict[int, dict[int, Entry]] = defaultdict(dict)  # ballots that put each out
        self.epochs: dict[Members, Node] = {}
        self.dealt: set[Members] = set()  # the epochs in which cards were dealt
        self.closings: set[tuple[int, tuple[bytes, ...]]] = set()
        self.done: defaultdict[Node, set[int]] = defaultdict(set)
        self.whereabouts: dict[int, Whereabouts] = {}
        self.namings: dict[int, Naming] = {}
        self.branches = 0  # positions that we learned of from another's closing
        self._local = local
        self._held = Held()
        self._main_line = {self.tree.root}
        self._asides: Counter[tuple[int, type]] = Counter()
        self._sideline_bytes: Counter[int] = Counter()

    @property
    def cited(self) -> set[bytes]:
        """What the entries that we hold are waiting for."""
        return self._held.needed

    def find(self, id_: bytes) -> Entry | None:
        return self.kept.get(id_) or self._held.get(id_)

    def receive(self, blob: bytes) -> Fate:
        """Raises `Garbled` for anything that a member has not signed for this table."""
        if self.find(entry_id(blob)):
            return "known"
        return self.add(read_entry(blob, self.charter, self.table))

    def add(self, entry: Entry) -> Fate:
        fate = self._try(entry)
        while ready := self._held.take_ready(
            lambda needs: needs in self.tree.nodes or bool(self.find(needs))
        ):
            self._try(ready)
        return "kept" if entry.id in self.kept else fate

    def has_room(self, member: int, kind: type) -> bool:
        return self._asides[member, kind] < MAX_ASIDES[kind]

    def owing(self, node: Node) -> Members:
        return frozenset(member for member in node.position.owing if (member, node.hash) not in self.slots)

    def owing_ballot(self, out: Members) -> Members:
        ballots = self.ballots[out]
        return (latest_base(list(ballots.values())).members - out).difference(ballots)

    def _try(self, entry: Entry) -> Fate:
        try:
            if isinstance(entry.message, Step):
                self._add_step(entry, entry.message)
            else:
                self._add_aside(entry, entry.message.body)
        except Missing as missing:
            self._held.add(entry, missing.needs)
            return "held"
        except Unfounded:
            # Not dropped: a sound ballot may cite it, and must then be sound for every peer.
            self._held.add(entry, None)
            return "ignored"
        return "kept"

    def _add_step(self, entry: Entry, step: Step) -> None:
        node = self.tree.node(step.prev)
        if entry.member in self.proven and self.proven[entry.member].offence and entry.id not in self.kept:
            # One proof is enough. From a known cheat we keep only what the game can use.
            if self.slots.get(entry.slot, entry).id != entry.id:
                self.contested.add(entry.slot)
                raise Unfounded("more evidence")
            self._check_budget(entry.member)
            if isinstance(self.tree.verdict(entry), str):
                self._charge(entry.member, [entry])
                raise Unfounded("more evidence")
        if node not in self._main_line:
            self._charge(entry.member, [entry])
        if not self._claim_slot(entry):
            return
        if isinstance(verdict := self.tree.verdict(entry), str):
            self._prove(Finding(Ground(entry.member, "cheated", (entry.id,)), "cheated", verdict, at=node))
        elif not self.owing(node):
            closing = [self.slots[member, node.hash] for member in node.position.owing]
            if not any(isinstance(self.tree.verdict(each), str) for each in closing):
                node.next = self._close(closing)

    def _add_aside(self, entry: Entry, body: AsideBody) -> None:
        member = entry.member
        if not self.has_room(member, type(body)):
            raise Unfounded("too many of the kind")
        match body:
            case Leave():
                self._prove(Finding(Ground(member, "left", (entry.id,)), "left"))
            case Vote():
                if member not in electorate(body, self.tree.node(body.base)):
                    raise Unfounded("the voter has no vote")
                self.votes[body][member] = entry
            case Ballot():
                self._add_ballot(self.tree.ballot(entry))
            case Closing():
                self._add_closing(member, body)
            case Done():
                final = self.tree.node(body.final)
                if final.position.phase != "over" or member not in final.members:
                    raise Unfounded("not the end")
                self.done[final].add(member)
            case Whereabouts():
                if member not in self.whereabouts or body.number > self.whereabouts[member].number:
                    self.whereabouts[member] = body
            case Naming():
                if member not in self.namings or body.number > self.namings[member].number:
                    self.namings[member] = body
        self._asides[member, type(body)] += 1
        self._keep(entry)

    def _add_ballot(self, ballot: SoundBallot) -> None:
        self._take_note(ballot)
        if not self._claim_slot(ballot.entry):
            return
        ballots = self.ballots[ballot.out]
        ballots[ballot.entry.member] = ballot
        if ballot.out not in self.epochs and not self.owing_ballot(ballot.out):
            remaining = latest_base(list(ballots.values())).members - ballot.out
            self.epochs[ballot.out] = self._close([ballots[member].entry for member in sorted(remaining)])

    def _add_closing(self, member: int, closing: Closing) -> None:
        cited = [self.tree.entry(id_) for id_ in closing.entries]
        self._charge(member, cited)
        for entry in cited:
            if isinstance(entry.aside, Ballot):
                self._charge(member, self.tree.ballot(entry).exhibits)
        known = len(self.tree.nodes)
        node = self.tree.close(cited)
        self.branches += len(self.tree.nodes) - known
        self._note_deal(node)
        for entry in cited:
            if node.is_epoch:
                self._take_note(self.tree.ballot(entry))
            self._keep(entry)
        self.closings.add((member, closing.entries))

    def _take_note(self, ballot: SoundBallot) -> None:
        """Keep what a ballot cites, so that we can show the same grounds ourselves."""
        for exhibit in (*ballot.exhibits, ballot.entry):
            match exhibit.aside:
                case Vote() as vote:
                    self.votes[vote][exhibit.member] = exhibit
                case Ballot(out=out) if exhibit.member not in out:
                    for member in out:
                        self.named_by[member].setdefault(exhibit.member, exhibit)
            self._keep(exhibit)
        for finding in ballot.findings.values():
            if finding.ground.kind in ("cheated", "left"):
                self._prove(finding)

    def _claim_slot(self, entry: Entry) -> bool:
        """Whether this is the first for its slot. The second is evidence, and a third is not needed."""
        found = conflict(self.slots.setdefault(entry.slot, entry), entry)
        if found and entry.slot in self.contested and entry.id not in self.kept:
            raise Unfounded("a third for one slot")
        self._keep(entry)
        if found:
            self.contested.add(entry.slot)
            self._prove(found)
        return found is None

    def _close(self, closing: list[Entry]) -> Node:
        node = self.tree.close(closing)
        if node.is_epoch:
            is_main = bool(node.members & self._local) or (
                node.parent in self._main_line and not node.disputed
            )
        else:
            is_main = node.parent in self._main_line
        if is_main:
            self._main_line.add(node)
        self._note_deal(node)
        return node

    def _note_deal(self, node: Node) -> None:
        if node.position.phase == "commit":
            self.dealt.add(node.gone)

    def _check_budget(self, member: int) -> None:
        if self._sideline_bytes[member] > MAX_SIDELINE_BYTES:
            raise Unfounded("too much off the main line")

    def _charge(self, member: int, entries: Iterable[Entry]) -> None:
        self._check_budget(member)
        self._sideline_bytes[member] += sum(
            max(len(each.blob), _LEAST_CHARGE) for each in entries if each.id not in self.kept
        )

    def _prove(self, finding: Finding) -> None:
        branch = finding.at
        if branch and branch.disputed and self._local and self._local.isdisjoint(branch.members):
            return  # a minority's own game: the others at our table may be unable to check it
        earlier = self.proven.get(finding.ground.member)
        if earlier is None or (earlier.why, finding.why) == ("left", "cheated"):
            self.proven[finding.ground.member] = finding

    def _keep(self, entry: Entry) -> None:
        if entry.id not in self.kept:
            self.kept[entry.id] = entry
            self.entries.append(entry)
