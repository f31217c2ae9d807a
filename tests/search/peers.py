"""The states of one honest peer. Each is a real `Replica`, and each event is run on it only once."""

from collections import OrderedDict
from types import BuiltinMethodType, MethodType
from typing import NamedTuple

from p2p_selbu.crypto.signing import Signer
from p2p_selbu.protocol import replica
from p2p_selbu.protocol.intake import Intake
from p2p_selbu.protocol.wire.charter import Charter
from p2p_selbu.protocol.wire.messages import Closing, Done, Vote
from tests.protocol.playing import seed_of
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
    is_restart: bool = False  # whether the peer first starts anew from its journal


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
        "place",
        "recovered_at",
        "restarts",
        "signed",
        "votes",
    )

    def __init__(self, bounds, replica, parent, event, signed, lies, held=()):
        self.held, self.kept = held, frozenset(replica.chain.kept)
        self.parent, self.event, self.signed, self.lies = parent, event, signed, lies
        self.votes = len({ENTRIES[id_].aside for id_ in signed if isinstance(ENTRIES[id_].aside, Vote)})
        self.restarts = parent.restarts + event.is_restart if parent else 0
        self.is_final = replica.final is not None or len(replica.chain.followed) > bounds.tables
        self.place = _place(replica), replica.intent.accepts_stand_in
        viewpoint = replica.viewpoint
        is_playing = viewpoint.active and viewpoint.out and not viewpoint.is_balloting
        is_rid = viewpoint.remaining.isdisjoint(bounds.cheats_at(replica.charter))
        self.recovered_at = viewpoint.base.hash if is_playing and is_rid else None
        self.faults = []
        self.after = {}  # by event
        self.events = {}  # by what the others have signed


class Peer:
    def __init__(self, bounds, me, *, merge=True):
        """Without `merge`, two logs are one state only if they took their entries in the same order."""
        self.bounds, self.me, self.merge = bounds, me, merge
        self.states = {}
        self.runs = 0
        self._tables = OrderedDict()
        self._sets = {}
        replica = self._started()
        lot = replica.log.tree.root.position
        for member in lot.owing:
            replica.add(Seat(b"", member).sign_step(lot, SOUND))
        signed = frozenset(sign_all_due(replica))
        self.first = State(bounds, replica, None, None, signed, NOBODY)
        self._first = _frozen(replica)

    def replica(self, state):
        """To look at, until this peer's next call. Tables share their nodes, so `next` is set anew."""
        if state is self.first:
            table, links = self._first
        elif state in self._tables:
            self._tables.move_to_end(state)
            table, links = self._tables[state]
        else:
            table = self._ready(state.parent, state.event)
            run(table, state.event)
            return self._store(state, table)
        for node, next_ in links:
            node.next = next_
        return table

    def copy(self, state):
        return _copied(self.replica(state), {})

    def after(self, state, event):
        if event not in state.after:
            self.runs += 1
            was_at, before = self.replica(state).log.table_id, self.replica(state).viewpoint
            replica = self._ready(state, event)
            is_moved = event.is_restart and before.active and replica.viewpoint.tip.hash != before.tip.hash
            before = replica.viewpoint if event.is_restart else before
            signed = state.signed.union(run(replica, event))
            has_voted = any(isinstance(ENTRIES[id_].aside, Vote) for id_ in signed - state.signed)
            # A peer with no seat counts who is done, so for it each `done` can matter later.
            is_idle = signed == state.signed and _place(replica) == (was_at, None)
            is_counted = not before.active and event.ids and isinstance(ENTRIES[event.ids[-1]].aside, Done)
            if (event.can_wait and is_idle and not is_counted) or (has_voted and not event.may_vote):
                state.after[event] = state
                return state
            signed = self._sets.setdefault(signed, signed)
            lies = state.lies if event.lie is None else state.lies | {event.lie}
            waiting = event.ids if event.is_restart else (*state.held, *event.ids)
            held = tuple(sorted(i for i in waiting if i not in replica.chain.kept and replica.chain.find(i)))
            restarts = state.restarts + event.is_restart
            key = lies, held, restarts, is_moved, _summary(replica), self.merge or tuple(replica.chain.kept)
            if key not in self.states:
                self.states[key] = new = State(self.bounds, replica, state, event, signed, lies, held)
                new.faults = list(properties.of_a_seat(replica, before, signed, self.bounds))
                new.faults += [properties.FORGOT] if is_moved else []
                self._store(new, replica)
            state.after[event] = self.states[key]
        return state.after[event]

    def _started(self):
        seat = self.me if self.me < len(self.bounds.seats) else None
        return replica.Replica(self.bounds.charter, seed_of(self.me), seat)

    def restarted(self, before):
        """What the program's `Peer` makes of the journal."""
        replica = self._started()
        for entry in before.chain.entries:
            replica.chain.restore(entry.blob)
        while replica.move_on():
            pass
        intend(replica, accepts_stand_in=True)
        return replica

    def _ready(self, state, event):
        return self.restarted(self.replica(state)) if event.is_restart else self.copy(state)

    def _store(self, state, table):
        self._tables[state] = _frozen(table)
        if len(self._tables) > MAX_TABLES:
            self._tables.popitem(last=False)
        return table


def intend(replica, **changes):
    replica.set_intent(replica.intent._replace(**changes))


def run(replica, event):
    deliver(replica, map(ENTRIES.get, event.ids))
    intend(replica, without=event.wish)
    signed = sign_all_due(replica)
    intend(replica, without=NOBODY)
    return signed


def deliver(replica, entries):
    for entry in entries:
        if entry.message.table_id != replica.log.table_id:
            replica.receive(entry.blob)  # slower, but it can open a table
        elif entry.id not in replica.log.kept:
            replica.add(entry)


def sign_all_due(replica):
    signed = []
    while True:
        if replica.move_on():
            intend(replica, without=NOBODY)
            continue
        if not (entry := replica.due()):
            return signed
        assert entry.id not in signed, "a seat signs the same entry for ever"
        signed.append(entry.id)
        replica.add(entry)


def _place(replica):
    return replica.log.table_id, replica.final and replica.final.hash


def _logs(replica):
    return [intake.log for intake in replica.chain._tables.values()]


def _summary(replica):
    """What a peer's conduct can depend on: all that it has, and the order wherever the first one wins."""
    viewpoint = replica.viewpoint
    return (
        *map(_log_summary, _logs(replica)),
        viewpoint.base.hash,
        viewpoint.tip.hash,
        viewpoint.active,
        _place(replica),
    )


def _log_summary(log):
    return (
        b"".join(
            sorted(
                id_
                for id_, each in log.kept.items()
                if each.member in log.local or not isinstance(each.aside, Closing)
            )
        ),
        b"".join(sorted(log.tree.nodes)),
        frozenset(log.slots[slot].id for slot in log.contested) or None,
        frozenset(finding.ground for finding in log.proven.values()) or None,
        tuple(vote for vote, cast in log.votes.items() if not log.local.isdisjoint(cast)),
        tuple((out, *sorted(ballots)) for out, ballots in log.ballots.items() if ballots),
        tuple(sorted(each.id for named in log.named_by.values() for each in named.values())),
        tuple(base.hash for base in log.tree.bases),
        tuple(node.hash for node, members in log.done.items() if members),
    )


def _frozen(table):
    return table, [(node, node.next) for log in _logs(table) for node in log.tree.nodes.values()]


def _copied(thing, copies):
    """Copies the table's objects and containers, and shares the values in them."""
    if id(thing) in copies:
        return copies[id(thing)]
    copies[id(thing)] = new = object.__new__(type(thing))
    fields = vars(new)
    for name, value in vars(thing).items():
        if isinstance(value, dict):
            value = copies.setdefault(id(value), value.copy())
            if value and isinstance(first := next(iter(value.values())), (dict, set, list, Intake)):
                for key, inner in value.items():
                    value[key] = _copied(inner, copies) if isinstance(first, Intake) else inner.copy()
        elif name == "followed":
            value = [_copied(intake, copies) for intake in value]
        elif isinstance(value, (set, list)):
            value = value.copy()
        elif isinstance(value, (MethodType, BuiltinMethodType)):
            value = getattr(copies[id(value.__self__)], value.__name__)
        elif hasattr(value, "__dict__") and not isinstance(value, (Charter, Signer)):
            value = _copied(value, copies)
        fields[name] = value
    return new
