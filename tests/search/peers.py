"""The states of one honest peer. Each is a real `Replica`, and each event is run on it only once."""

from collections import OrderedDict
from types import BuiltinMethodType, MethodType
from typing import NamedTuple

from p2p_selbu.protocol.charter import Charter
from p2p_selbu.protocol.messages import Closing, Vote
from p2p_selbu.protocol.replica import Replica
from tests.search import properties
from tests.search.rounds import ENTRIES, SOUND, Seat

NOBODY = frozenset()
MAX_TABLES = 20_000  # in memory; an older one is made again from its parent


class Event(NamedTuple):
    """The peer receives these entries, and signs all that is due while its player has this wish."""

    ids: tuple = ()
    wish: frozenset = NOBODY
    lie: object = None  # what this costs the cheats; the same lie is paid for once
    may_vote: bool = False  # otherwise the wish only acts on votes that are cast already
    can_wait: bool = False  # if it makes the peer sign nothing, it is left to arrive later


class State:
    __slots__ = (
        "after",
        "event",
        "events",
        "faults",
        "held",
        "is_final",
        "kept",
        "lies",
        "parent",
        "plays_at",
        "remaining",
        "signed",
        "votes",
    )

    def __init__(self, table, parent, event, signed, lies, held=()):
        self.held, self.kept = held, frozenset(table.log.kept)
        self.parent, self.event, self.signed, self.lies = parent, event, signed, lies
        self.votes = len({ENTRIES[id_].aside for id_ in signed if isinstance(ENTRIES[id_].aside, Vote)})
        self.is_final = table.final is not None
        stance = table.stance
        self.plays_at = stance.base.hash if stance.active and stance.out and not stance.is_balloting else None
        self.remaining = stance.remaining
        self.faults = []
        self.after = {}  # by event
        self.events = {}  # by what the others have signed


class Peer:
    def __init__(self, charter, me, cheats, *, merge=True):
        """Without `merge`, two logs are one state only if they took their entries in the same order."""
        self.me, self.cheats, self.merge = me, cheats, merge
        self.states = {}
        self.runs = 0
        self._tables = OrderedDict()
        self._sets = {}
        table = Replica(charter, b"", me)
        lot = table.log.tree.root.position
        for member in lot.owing:
            table.add(Seat(b"", member).sign_step(lot, SOUND))
        signed = frozenset(sign_all_due(table))
        self.first = State(table, None, None, signed, NOBODY)
        self._first = _frozen(table)

    def table(self, state):
        """To look at, until this peer's next call. Tables share their nodes, so `next` is set anew."""
        if state is self.first:
            table, links = self._first
        elif state in self._tables:
            self._tables.move_to_end(state)
            table, links = self._tables[state]
        else:
            table = self.copy(state.parent)
            run(table, state.event)
            return self._store(state, table)
        for node, next_ in links:
            node.next = next_
        return table

    def copy(self, state):
        return _copied(self.table(state), {})

    def after(self, state, event):
        if event not in state.after:
            self.runs += 1
            table = self.copy(state)
            before = table.stance
            signed = state.signed.union(run(table, event))
            has_voted = any(isinstance(ENTRIES[id_].aside, Vote) for id_ in signed - state.signed)
            is_idle = signed == state.signed and table.final is None
            if (event.can_wait and is_idle) or (has_voted and not event.may_vote):
                state.after[event] = state
                return state
            signed = self._sets.setdefault(signed, signed)
            lies = state.lies if event.lie is None else state.lies | {event.lie}
            held = tuple(sorted(id_ for id_ in (*state.held, *event.ids) if id_ not in table.log.kept))
            key = lies, held, _summary(table), self.merge or tuple(table.log.kept)
            if key not in self.states:
                self.states[key] = new = State(table, state, event, signed, lies, held)
                new.faults = list(properties.of_a_seat(table, before, signed, self.cheats))
                self._store(new, table)
            state.after[event] = self.states[key]
        return state.after[event]

    def _store(self, state, table):
        self._tables[state] = _frozen(table)
        if len(self._tables) > MAX_TABLES:
            self._tables.popitem(last=False)
        return table


def run(table, event):
    for id_ in event.ids:
        table.add(ENTRIES[id_])
    table.wish = event.wish
    signed = sign_all_due(table)
    table.wish = NOBODY
    return signed


def sign_all_due(table):
    signed = []
    while entry := table.due():
        assert entry.id not in signed, "a seat signs the same entry for ever"
        signed.append(entry.id)
        table.add(entry)
    return signed


def _summary(table):
    """What a peer's conduct can depend on: all that it has, and the order wherever the first one wins."""
    log, stance = table.log, table.stance
    return (
        b"".join(
            sorted(
                id_
                for id_, each in log.kept.items()
                if each.member == table.me or not isinstance(each.aside, Closing)
            )
        ),
        b"".join(sorted(log.tree.nodes)),
        frozenset(log.slots[slot].id for slot in log.contested) or None,
        frozenset(finding.ground for finding in log.proven.values()) or None,
        tuple(vote for vote, cast in log.votes.items() if not table.local.isdisjoint(cast)),
        tuple((out, *sorted(ballots)) for out, ballots in log.ballots.items() if ballots),
        tuple(sorted(each.id for named in log.named_by.values() for each in named.values())),
        tuple(base.hash for base in log.tree.bases),
        tuple(node.hash for node in log.done),
        (stance.base.hash, stance.tip.hash, bool(stance.active), table.final and table.final.hash),
    )


def _frozen(table):
    return table, [(node, node.next) for node in table.log.tree.nodes.values()]


def _copied(thing, copies):
    """Copies the table's objects and containers, and shares the values in them."""
    copies[id(thing)] = new = object.__new__(type(thing))
    fields = vars(new)
    for name, value in vars(thing).items():
        if isinstance(value, dict):
            value = copies.setdefault(id(value), value.copy())
            if value and isinstance(next(iter(value.values())), (dict, set, list)):
                for key, inner in value.items():
                    value[key] = inner.copy()
        elif isinstance(value, (set, list)):
            value = value.copy()
        elif isinstance(value, (MethodType, BuiltinMethodType)):
            value = getattr(copies[id(value.__self__)], value.__name__)
        elif hasattr(value, "__dict__") and not isinstance(value, Charter):
            value = copies.get(id(value)) or _copied(value, copies)
        fields[name] = value
    return new
