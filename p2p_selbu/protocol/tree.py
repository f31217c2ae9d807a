"""Every position that signed messages have been shown to lead to, with each proof checked once.

Nothing here depends on the order in which things arrive. `Log` feeds it during a game, and `record`
feeds it afterwards.
"""

import logging
from collections.abc import Callable, Iterator, MutableMapping, Sequence
from typing import NamedTuple

from p2p_selbu.game.events import Out
from p2p_selbu.protocol import referee, steps
from p2p_selbu.protocol.ballots import Evidence, SoundBallot, check_ballot
from p2p_selbu.protocol.node import Missing, Need, Node, Unfounded
from p2p_selbu.protocol.position import Position
from p2p_selbu.protocol.referee import Cheat, Offence, Said
from p2p_selbu.protocol.wire.charter import Charter, Members
from p2p_selbu.protocol.wire.messages import Entry, Step

_log = logging.getLogger(__name__)


# What the sound messages say that any seat in this program has checked. An id covers the message's position.
SharedVerdicts = MutableMapping[bytes, Said]


class Founding(NamedTuple):
    """An end that changes the roster, and the tree of its table."""

    tree: "Tree"
    end: Node


class Tree:
    """One table's known positions, and the verdict on each message and ballot that has been checked."""

    def __init__(
        self,
        origin: Charter | Founding,
        find: Callable[[bytes], Entry | None],
        shared: SharedVerdicts | None = None,
    ) -> None:
        self.before = origin if isinstance(origin, Founding) else None
        self.shared: SharedVerdicts | None = self.before.tree.shared if self.before else shared
        if isinstance(origin, Founding):
            position, events = steps.successor(origin.end.position)
            self.root = Node(position, events=tuple(events), founded_by=origin.end)
        else:
            self.root = Node(Position.first(origin))
        self.nodes = {self.root.hash: self.root}
        self.bases = [self.root] if self.root.is_base else []
        self.has_end = self.root.position.phase == "over"
        self.ends: dict[bytes, Node] = {}  # those that change the roster, by their successors' ids
        self._find = find
        self._verdicts: dict[bytes, Said | Offence] = {}
        self._ballots: dict[bytes, SoundBallot] = {}

    def after_the_first(self) -> Iterator["Tree"]:
        """This tree and those before it, newest first, without the game's first."""
        tree = self
        while tree.before:
            yield tree
            tree = tree.before.tree

    def entry(self, id_: bytes) -> Entry:
        if (entry := self._find(id_)) is None:
            raise Missing(Need("entry", id_))
        return entry

    def node(self, hash_: bytes) -> Node:
        if hash_ not in self.nodes:
            raise Missing(Need("position", hash_))
        return self.nodes[hash_]

    def verdict(self, entry: Entry) -> Said | Offence:
        assert isinstance(entry.message, Step)
        if entry.id not in self._verdicts:
            at = self.node(entry.message.prev).position
            try:
                self._verdicts[entry.id] = self._judge(at, entry.id, entry.message)
            except Cheat as cheat:
                self._verdicts[entry.id] = cheat.offence
                _log.info(
                    "entry %s (step %d, member %d) breaks a rule: %s%s; "
                    "its prev is step %d (%s, owed by members %s)",
                    *(entry.id.hex()[:16], entry.message.step, entry.member, cheat.offence),
                    f" ({cheat.__context__})" if cheat.__context__ else "",
                    *(at.step, at.phase, list(at.owing)),
                )
        return self._verdicts[entry.id]

    def _judge(self, at: Position, id_: bytes, step: Step) -> Said:
        if self.shared is None:
            return referee.judge(at, step)
        self.shared[id_] = said = self.shared.get(id_) or referee.judge(at, step)
        return said

    def recall(self, entry: Entry) -> None:
        """Take a step message of our own journal as sound, since an earlier run has found it so."""
        if isinstance(step := entry.message, Step) and step.prev in self.nodes:
            self._verdicts[entry.id] = referee.recall(self.nodes[step.prev].position, step)

    def ballot(self, entry: Entry) -> SoundBallot:
        if entry.id not in self._ballots:
            self._ballots[entry.id] = check_ballot(entry, self)
        return self._ballots[entry.id]

    def is_judged(self, entry: Entry) -> bool:
        return entry.id in self._verdicts

    def close(self, entries: Sequence[Entry]) -> Node:
        """Add the node that these entries lead to, unless the tree has it."""
        node = outcome(entries, self)
        if node.hash not in self.nodes:
            self.nodes[node.hash] = node
            if node.is_base:
                self.bases.append(node)
            self.has_end |= node.position.phase == "over"
            if successor := node.position.successor:
                self.ends[successor] = node
        return self.nodes[node.hash]

    @property
    def size(self) -> tuple[int, int]:
        """How many positions and sound ballots the tree has, for `cut_back`."""
        return len(self.nodes), len(self._ballots)

    def cut_back(self, nodes: int, ballots: int) -> None:
        """Forget the newest positions and ballots. A verdict stays true, so those are kept."""
        while len(self._ballots) > ballots:
            self._ballots.popitem()
        while len(self.nodes) > nodes:
            self.nodes.popitem()
        self.bases[:] = [base for base in self.bases if base.hash in self.nodes]
        self.ends = {table_id: end for table_id, end in self.ends.items() if end.hash in self.nodes}
        self.has_end = any(base.position.phase == "over" for base in self.bases)


def outcome(entries: Sequence[Entry], evidence: Evidence) -> Node:
    """The node that one whole step's messages, or one whole set's ballots, lead to."""
    if not entries:
        raise Unfounded("nothing closes nothing")
    first = entries[0].message
    if isinstance(first, Step):
        return _close_step(first.prev, entries, evidence)
    return _close_ballot(entries, evidence)


def _close_step(prev: bytes, entries: Sequence[Entry], evidence: Evidence) -> Node:
    parent = evidence.node(prev)
    if [entry.slot for entry in entries] != [(member, prev) for member in parent.position.owing]:
        raise Unfounded("not the messages that this step is owed")
    said: dict[int, Said] = {}
    for entry in entries:
        if isinstance(verdict := evidence.verdict(entry), str):
            raise Unfounded(f"member {entry.member} breaks a rule: {verdict}")
        said[entry.member] = verdict
    position, events = steps.close(parent.position, [entry.id for entry in entries], said)
    seals = parent.seals_in_epoch + (parent.position.phase == "seal")
    return Node(position, parent, tuple(entries), tuple(events), seals, parent.disputed)


def _close_ballot(entries: Sequence[Entry], evidence: Evidence) -> Node:
    ballots = [evidence.ballot(entry) for entry in entries]
    out, base = ballots[0].out, latest_base(ballots)
    remaining = base.members - out
    if any(each.out != out for each in ballots) or [each.member for each in entries] != sorted(remaining):
        raise Unfounded("not one ballot from each who remains")
    outs: list[Out] = []
    for member in sorted(out & base.members, key=base.position.seat):
        findings = [each.findings[member] for each in ballots if member in each.findings]
        heaviest = max(findings, key=lambda finding: finding.weight)
        outs.append(Out(base.position.seat(member), heaviest.why, heaviest.offence))
    disputed = base.disputed | disputed_by(ballots, base)
    position, events = steps.new_epoch(base.position, out, outs, disputed)
    return Node(position, base, tuple(entries), tuple(events), 0, disputed)


def disputed_by(ballots: Sequence[SoundBallot], base: Node) -> Members:
    """Those whom these ballots put out on disputable grounds alone, unless more people remain."""
    out, people = ballots[0].out, base.position.charter.people
    disputable = frozenset(
        member
        for member in out & base.members
        if all(each.findings[member].is_disputable for each in ballots if member in each.findings)
    )
    return disputable if len(people(base.members - out)) <= len(people(disputable)) else frozenset()


def latest_base(ballots: Sequence[SoundBallot]) -> Node:
    return max((ballot.base for ballot in ballots), key=lambda base: base.rank)
