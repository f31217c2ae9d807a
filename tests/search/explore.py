"""Breadth-first search over the honest peers' states, so that each fault comes with a shortest trace."""

from collections import Counter, deque
from dataclasses import dataclass, field

from tests.search import properties, traces
from tests.search.events import Events
from tests.search.peers import Peer, sign_all_due
from tests.search.rounds import abstract_rounds


@dataclass
class Result:
    is_complete: bool = False
    states: int = 0
    runs: int = 0  # events that were run on a real table
    endings: Counter = field(default_factory=Counter)
    traces: dict = field(default_factory=dict)  # the first for each fault and each known split
    signed: set = field(default_factory=set)  # each combination of what the honest seats have signed

    @property
    def faults(self):
        return {name: trace for name, trace in self.traces.items() if name not in properties.KNOWN_SPLITS}


def _awaited(table):
    """Those still in, and any knocked-out member whose ballot is owed."""
    stance = table.stance
    return stance.remaining | (table.log.owing_ballot(stance.out) if stance.is_balloting else frozenset())


def search(bounds, *, until=lambda result: False, merge=True):
    """Every state within the bounds, unless `until` stops the search sooner."""
    with abstract_rounds(bounds.rounds, bounds.knocked_out):
        return Search(bounds, merge).run(until)


class Search:
    def __init__(self, bounds, merge):
        self.bounds = bounds
        self.peers = [Peer(bounds.charter, me, bounds.cheats, merge=merge) for me in bounds.honest]
        self.came_from = {}
        self.finished = set()
        self.ballots = {}  # those that the cheats can make, by what they have seen
        self.result = Result()

    def run(self, until):
        bounds, result = self.bounds, self.result
        first = tuple(peer.first for peer in self.peers)
        self.came_from[first] = None
        queue = deque([first])
        while queue and not until(result):
            states = queue.popleft()
            signed = tuple(state.signed for state in states)
            result.signed.add(signed)
            lies = frozenset().union(*(state.lies for state in states))
            votes_left = bounds.votes - sum(state.votes for state in states)
            if not votes_left and len(lies) == bounds.lies and self._is_recovered(states):
                self._finish(states)
                continue
            is_quiet = True
            for index, (peer, state) in enumerate(zip(self.peers, states, strict=True)):
                relayed = frozenset().union(*(each.kept for each in states if each is not state))
                for event in self._events(peer, state, signed, lies, votes_left):
                    if (new := peer.after(state, event)) is state:
                        continue
                    if not event.wish and relayed.issuperset(event.ids):
                        is_quiet = False
                    after = (*states[:index], new, *states[index + 1 :])
                    if new.votes - state.votes <= votes_left and after not in self.came_from:
                        self.came_from[after] = states, index, event
                        for fault in new.faults:
                            self._found(fault, after)
                        if not new.faults:
                            queue.append(after)
            if is_quiet:
                self._finish(states)
        result.is_complete = not queue
        result.states = len(self.came_from)
        result.runs = sum(peer.runs for peer in self.peers)
        return result

    def _is_recovered(self, states):
        """Whether the honest seats play from one base after an epoch, with no cheat left among them."""
        first = states[0]
        return (
            first.plays_at is not None
            and first.remaining.isdisjoint(self.bounds.cheats)
            and all(state.plays_at == first.plays_at for state in states)
        )

    def _events(self, peer, state, signed, lies, votes_left):
        if state.is_final:
            return []
        may_lie = len(lies) < self.bounds.lies
        key = signed, may_lie or lies, bool(votes_left)
        if key not in state.events:
            table = peer.table(state)
            events = Events(self.bounds, self.ballots, table, state.held, frozenset().union(*signed))
            found = list(events.free(may_vote=votes_left > 0))
            if may_lie or lies:
                found += [each for each in events.lies(None if may_lie else lies) if each.ids]
            state.events[key] = found
        return state.events[key]

    def _finish(self, states):
        """The cheats fall silent, the honest peers relay all that they have, and play must end."""
        kept = frozenset().union(*(state.kept for state in states))
        if kept in self.finished:
            return
        self.finished.add(kept)
        tables = [peer.copy(state) for peer, state in zip(self.peers, states, strict=True)]
        signed = [set(state.signed) for state in states]
        sent = [0] * len(tables)
        faults = []

        def settle():
            is_busy = True
            while is_busy:
                is_busy = False
                for index, table in enumerate(tables):
                    news, sent[index] = table.log.entries[sent[index] :], len(table.log.entries)
                    for other, own in zip(tables, signed, strict=True):
                        before = other.stance
                        for entry in news:
                            if entry.id not in other.log.kept:
                                other.add(entry)
                        own.update(new := sign_all_due(other))
                        is_busy |= bool(news or new)
                        if (other.stance.out, other.stance.active) != (before.out, before.active):
                            faults.extend(properties.of_a_seat(other, before, own, self.bounds.cheats))

        def is_playing(table):
            return not table.final and table.stance.active

        settle()
        for _ in range(len(tables) + 1):
            if not any(map(is_playing, tables)):
                break
            for table in filter(is_playing, tables):
                gone_quiet = (
                    other.local
                    for other in tables
                    if not (is_playing(other) and properties.keeps(other, table))
                )
                table.wish = self.bounds.cheats.union(*gone_quiet) & _awaited(table)
            settle()
        for table, own in zip(tables, signed, strict=True):
            faults.extend(properties.of_a_seat(table, table.stance, own, self.bounds.cheats))
        if any(map(is_playing, tables)):
            faults.append(properties.STALL)
        ending = faults[0] if faults else properties.at_the_end(tables, [state.signed for state in states])
        self.result.endings[ending or "together"] += 1
        if ending and ending not in self.result.traces:
            last = [f"then all is delivered, and {traces.standing(table)}" for table in tables]
            self._found(ending, states, last)

    def _found(self, name, states, last=()):
        if name in self.result.traces:
            return
        lines = []
        while step := self.came_from[states]:
            before, index, event = step
            table = self.peers[index].table(states[index])
            lines.append(traces.line(table, event, states[index].signed - before[index].signed))
            states = before
        self.result.traces[name] = [*reversed(lines), *last]
