"""A position with its history, as a node in a table's tree.

Positions form a tree. Nearly always it is one line; it branches where a ballot abandons a round, or
where a cheat has signed two things. A *base* is a position that a round is dealt from: after the
lot, after a seal, at the start of an epoch, or at the start of a table that follows another.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from p2p_selbu.game.events import GameEvent
from p2p_selbu.protocol.position import Position
from p2p_selbu.protocol.wire.charter import Members
from p2p_selbu.protocol.wire.messages import Entry


class Need(NamedTuple):
    """A position or an entry that another entry waits for, by its hash.

    The kind is kept, since a cheat may cite the hash of one as the other.
    """

    kind: Literal["position", "entry"]
    hash: bytes


class Missing(Exception):
    """Raised when an entry cannot be checked until we know this position or entry."""

    def __init__(self, need: Need) -> None:
        super().__init__(f"{need.kind} {need.hash.hex()}")
        self.need = need


class Unfounded(Exception):
    """Raised for an entry that does not hold or is past a limit. It counts only if a sound one cites it."""


@dataclass(eq=False, slots=True)
class Node:
    """A position, and the entries that led to it from its parent."""

    position: Position
    parent: "Node | None" = None
    closing: tuple[Entry, ...] = ()  # the step messages or ballots that led here
    events: tuple[GameEvent, ...] = ()
    seals_in_epoch: int = 0
    disputed: Members = frozenset()  # put out, on the way here, by no more people than they are
    next: "Node | None" = None  # the step as we first saw it close
    founded_by: "Node | None" = None  # for the root of a successor, the end of the table before
    _base_before: "Node | None" = field(init=False)
    _members: Members | None = field(init=False, default=None)
    rank: tuple[int, int, int, bytes] = field(init=False)  # which of two bases is the later

    def __post_init__(self) -> None:
        self._base_before = self.parent and next(self.parent.bases(), None)
        # An epoch outranks any seal that turns up behind it.
        self.rank = len(self.gone), self.seals_in_epoch, self.position.sealed, self.hash

    def __repr__(self) -> str:
        """Name only the position. With its parents and their children, the text would never end."""
        return f"<Node {self.position.phase} {self.hash.hex()[:8]}>"

    @property
    def hash(self) -> bytes:
        return self.position.hash

    @property
    def gone(self) -> Members:
        return self.position.gone

    @property
    def members(self) -> Members:
        if self._members is None:
            self._members = self.position.members
        return self._members

    @property
    def is_base(self) -> bool:
        return self.position.is_base

    @property
    def is_epoch(self) -> bool:
        return self.parent is not None and self.gone != self.parent.gone

    def lineage(self) -> Iterator["Node"]:
        """This node and those before it at its table, newest first."""
        node: Node | None = self
        while node is not None:
            yield node
            node = node.parent

    def history(self) -> list["Node"]:
        """The whole game up to this node, through all its tables, oldest first."""
        line = list(self.lineage())
        while end := line[-1].founded_by:
            line += end.lineage()
        return line[::-1]

    def bases(self) -> Iterator["Node"]:
        """The bases in `lineage`, without walking through the steps between them."""
        base = self if self.is_base else self._base_before
        while base is not None:
            yield base
            base = base._base_before
