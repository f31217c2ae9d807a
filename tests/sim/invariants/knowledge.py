"""All that the unscripted cheats have seen or signed at one table, and every position that it leads to."""

from collections import defaultdict
from contextlib import suppress
from itertools import product

from p2p_selbu.protocol.node import Missing, Unfounded
from p2p_selbu.protocol.tree import Tree
from p2p_selbu.protocol.wire.messages import Ballot, Step, Vote

WAYS = 2  # how many sound entries for one slot are followed up


class Knowledge:
    def __init__(self, origin):
        """`origin` is the charter, or the `Founding` of a later table."""
        self.entries = {}
        self.by_kind = defaultdict(list)
        self.votes = defaultdict(dict)
        self.sound = defaultdict(list)  # by slot
        self.tree = Tree(origin, self.entries.get)

    def learn(self, entry):
        if self.note(entry) and entry.slot and len(self.sound[entry.slot]) < WAYS:
            with suppress(Missing, Unfounded):
                self._follow(entry)

    def note(self, entry):
        """Remember the entry without working out where it leads. Says whether it is new."""
        if entry.id in self.entries:
            return False
        self.entries[entry.id] = entry
        self.by_kind[type(entry.aside or entry.message)].append(entry)
        if isinstance(entry.aside, Vote):
            self.votes[entry.aside][entry.member] = entry
        return True

    def _follow(self, entry):
        if isinstance(entry.message, Step):
            if isinstance(self.tree.verdict(entry), str):
                return
            speakers = self.tree.node(entry.message.prev).position.owing
        else:
            assert isinstance(entry.aside, Ballot)
            ballot = self.tree.ballot(entry)
            speakers = sorted(ballot.base.members - ballot.out)
        self.sound[entry.slot].append(entry)
        choices = ([entry] if each == entry.member else self.sound[each, entry.slot[1]] for each in speakers)
        for closing in product(*choices):
            with suppress(Unfounded):
                self.tree.close(closing)
