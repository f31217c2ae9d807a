"""Breadth-first search over the honest peers' states, so that each fault comes with a shortest trace."""

from collections import Counter, deque
from dataclasses import dataclass, field

from tests.search import properties, traces
from tests.search.ending import play_out
from tests.search.events import Events
from tests.search.peers import Peer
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
    def splits(self):
        return Counter({name: self.endings[name] for name in properties.KNOWN_SPLITS})

    @property
    def faults(self):
        return {name: trace for name, trace in self.traces.items() if name not in properties.KNOWN_SPLITS}


def _is_recovered(states):
    """Whether the honest seats play from one base after an epoch, with no cheat left among them."""
    at = states[0].recovered_at
    return at is not None and all(state.recovered_at == at for state in states)


def search(bounds, *, until=lambda result: False, merge=True):
    """Every state within the bounds, unless `until` stops the search sooner."""
    with abstract_rounds(bounds):
        return Search(bounds, merge).run(until)


class Search:
    def __init__(self, bounds, merge):
        self.bounds = bounds
        self.peers = [Peer(bounds, me, merge=merge) for me in bounds.honest]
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
            may_restart = bool(bounds.restarts) and not any(state.restarts for state in states)
            is_spent = not votes_left and not may_restart and len(lies) == bounds.lies
            if is_spent and _is_recovered(states):
                self._finish(states)
                continue
            is_quiet = True
            for index, (peer, state) in enumerate(zip(self.peers, states, strict=True)):
                relayed = frozenset().union(*(each.kept for each in states if each is not state))
                for event in self._events(peer, state, signed, lies, votes_left, may_restart):
                    if (new := peer.after(state, event)) is state:
                        continue
                    if not event.wish and not event.is_restart and relayed.issuperset(event.ids):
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

    def _events(self, peer, state, signed, lies, votes_left, may_restart):
        may_restart &= peer.me in self.bounds.restarts
        if state.is_final and not may_restart:
            return []
        may_lie = len(lies) < self.bounds.lies
        key = signed, may_lie or lies, bool(votes_left), may_restart
        if key not in state.events:
            table = peer.replica(state)
            events = Events(self.bounds, self.ballots, table, state.held, frozenset().union(*signed))
            found = list(events.restarts()) if may_restart else []
            if not state.is_final:
                found += events.free(may_vote=votes_left > 0)
                if may_lie or lies:
                    found += [each for each in events.lies(None if may_lie else lies) if each.ids]
            state.events[key] = found
        return state.events[key]

    def _finish(self, states):
        key = frozenset().union(*(state.kept for state in states)), *(state.place for state in states)
        if key in self.finished:
            return
        self.finished.add(key)
        tables = [peer.copy(state) for peer, state in zip(self.peers, states, strict=True)]
        ending = play_out(self.bounds, tables, [state.signed for state in states])
        for peer, replica in zip(self.peers, tables, strict=True):
            if peer.me in self.bounds.restarts and properties.stays(replica)[-1].is_seated:
                again = peer.restarted(replica).final
                ending = ending if again and again.hash == replica.final.hash else properties.FORGOT
        self.result.endings[ending or "together"] += 1
        if ending and ending not in self.result.traces:
            last = map(traces.standing, self.bounds.honest, tables)
            self._found(ending, states, [f"then all is delivered, and {each}" for each in last])

    def _found(self, name, states, last=()):
        if name in self.result.traces:
            return
        lines = []
        while step := self.came_from[states]:
            before, index, event = step
            table = self.peers[index].replica(states[index])
            lines.append(
                traces.line(self.peers[index].me, table, event, states[index].signed - before[index].signed)
            )
            states = before
        self.result.traces[name] = [*reversed(lines), *last]
