"""Keep a log in step with the peers that we are linked to. No I/O: frames in, frames out.

An author pushes a message to each of its links at once. A peer with no link to that author asks one
neighbour to relay. Behind both, each link has a `LogSync` that fetches what was missed, so
that everything arrives as long as the peers are connected at all, and hardly anything twice.
"""

import logging
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from p2p_selbu import unforeseen
from p2p_selbu.peer.log_sync import WANT_SECONDS, LogSync, list_cost
from p2p_selbu.protocol.replica import Replica
from p2p_selbu.protocol.wire import frames
from p2p_selbu.protocol.wire.charter import Members
from p2p_selbu.protocol.wire.codec import Garbled
from p2p_selbu.protocol.wire.frames import Have, Heartbeat, Want
from p2p_selbu.protocol.wire.messages import ASIDE, STEP, Entry, entry_id
from p2p_selbu.ratelimit import Stopwatch, TokenBucket

MAX_SPECTATORS = 64
MAX_LINKS_PER_KEY = 2  # both may dial at once, and a dead link is not noticed at once
HEARTBEAT_SECONDS = 1.5
UNREACHABLE_SECONDS = 7
BEHIND_SECONDS = 20  # in all, for the entries that a seat has listed
UNREAD_SECONDS = 1  # how long we pass over what a link sends unasked, once it has sent too much

_UNREAD_COST = 0.02  # a flood costs the link in the end, but all that a peer may pass on does not
_LIST_SECONDS = 0.15  # ids are listed in batches
_HOP_SECONDS = 0.25  # added to a reported age at each hop, or a report could go round for ever

_log = logging.getLogger(__name__)


class Wire(Protocol):
    """The sending side of a link. Neither call blocks or fails."""

    def send(self, frame: bytes) -> None: ...
    def close(self) -> None: ...


@dataclass(eq=False)
class Unasked:
    """A link's allowance for one kind of frame that we did not ask for.

    A third peer can make an honest one pass on too many, so overspending does not close the link.
    """

    allowance: TokenBucket = field(default_factory=lambda: TokenBucket(burst=400, per_second=50))
    unread_until: float = 0


@dataclass(eq=False)
class Neighbour:
    """One open link, and what its other end has told us."""

    wire: Wire
    key: bytes
    person: int | None  # None for a spectator
    sync: LogSync
    is_dialed: bool = False
    heartbeat: Heartbeat = field(default_factory=lambda: Heartbeat((), (), (), 0))
    told: tuple[object, ...] = ()
    next_heartbeat: float = 0
    budget: TokenBucket = field(default_factory=lambda: TokenBucket(burst=400, per_second=50))
    unasked: defaultdict[int, Unasked] = field(default_factory=lambda: defaultdict(Unasked))  # by first byte
    relays: TokenBucket = field(default_factory=lambda: TokenBucket(burst=512, per_second=200))


class Mesh:
    """All of a peer's links at a table. It pushes, relays and lists entries, and knows who is reachable."""

    def __init__(self, replica: Replica, on_gossip: Callable[[Neighbour, bytes, float], None]) -> None:
        """Start with no links. `on_gossip` is given what is passed on and never stored: chat and knocks."""
        self.neighbours: list[Neighbour] = []
        self._replica = replica
        self._chain = replica.chain
        self._on_gossip = on_gossip
        self._others = replica.charter.everyone - {replica.me}
        self._heard: dict[int, float] = {}
        self._asked: dict[bytes, float] = {}
        self._next_list = 0.0
        self._behind = Stopwatch()

    def person_with(self, key: bytes) -> int | None:
        person = self._replica.charter.person_with(key)
        return person if person in self._others else None

    def attach(self, wire: Wire, key: bytes, now: float, *, is_dialed: bool = False) -> Neighbour:
        """Add a new link as a neighbour, and close its key's oldest link if that key has too many.

        `is_dialed` matters since one whom we have dialed may hold a seat at a table that we have yet to see.
        """
        if len(earlier := [each for each in self.neighbours if each.key == key]) >= MAX_LINKS_PER_KEY:
            self._close(earlier[0], "its key has opened too many newer ones")
        if (person := self.person_with(key)) is not None:
            self._heard[person] = now
        sync = LogSync(self._chain, wire.send, self._asked_for(person, is_dialed))
        _log.info(
            "link %s: at the table, %s",
            key.hex()[:8],
            "with no seat" if person is None else f"member {person}",
        )
        self.neighbours.append(neighbour := Neighbour(wire, key, person, sync, is_dialed))
        return neighbour

    def follow_roster(self) -> None:
        """Work out again whose each link is, after a change of roster. The links themselves stay up."""
        self._others = self._replica.charter.everyone - {self._replica.me}
        self._heard = {person: at for person, at in self._heard.items() if person in self._others}
        for neighbour in self.neighbours:
            neighbour.person = self.person_with(neighbour.key)
            neighbour.sync.trust(self._asked_for(neighbour.person, neighbour.is_dialed))

    def _asked_for(self, person: int | None, is_dialed: bool) -> dict[bytes, float] | None:
        """Give the record of requested entries that this link is to use.

        Trusted links share one. A stranger whom a seat has dialed gets its own, and so delays no other.
        """
        if self._is_trusted(person, is_dialed):
            return self._asked
        return {} if is_dialed else None

    def _is_trusted(self, person: int | None, is_dialed: bool) -> bool:
        """Whether a link may tell us that we have caught up. For a seat, only another seat's may."""
        return person is not None or (is_dialed and self._replica.me is None)

    def detach(self, neighbour: Neighbour) -> None:
        if neighbour in self.neighbours:
            self.neighbours.remove(neighbour)
            neighbour.wire.close()

    @property
    def linked(self) -> Members:
        return frozenset(each.person for each in self.neighbours if each.person is not None)

    @property
    def is_crowded(self) -> bool:
        return sum(each.person is None for each in self.neighbours) >= MAX_SPECTATORS

    @property
    def is_caught_up(self) -> bool:
        """Whether we have every entry that at least one trusted link has listed."""
        return any(each.sync.is_caught_up for each in self._trusted)

    @property
    def is_behind_newcomer(self) -> bool:
        """Whether we have dialed peers who have no seat at our table yet, and have caught up with none."""
        links = [each for each in self.neighbours if each.is_dialed and each.person is None]
        return bool(links) and not any(each.sync.is_caught_up for each in links)

    @property
    def has_waited_enough(self) -> bool:
        """Whether we have caught up, or have tried for long enough. A cheat can list what it never sends."""
        return self.is_caught_up or (self._behind.seconds >= BEHIND_SECONDS and bool(self._trusted))

    @property
    def _trusted(self) -> list[Neighbour]:
        return [each for each in self.neighbours if self._is_trusted(each.person, each.is_dialed)]

    @property
    def has_delivered(self) -> bool:
        """Whether every neighbour has all that we have."""
        return all(each.sync.has_delivered for each in self.neighbours)

    @property
    def has_listed_all(self) -> bool:
        return all(each.sync.has_listed_all for each in self.neighbours)

    def reachable(self, now: float) -> Members:
        """Give the people whom we, or a neighbour, have heard from lately."""
        return frozenset(person for person, at in self._heard.items() if now - at < UNREACHABLE_SECONDS)

    def push(self, entry: Entry) -> None:
        for neighbour in self._newest():
            neighbour.wire.send(entry.blob)

    def gossip(self, frame: bytes, source: Neighbour | None) -> None:
        for neighbour in self._newest():
            if neighbour is not source:
                neighbour.wire.send(frame)

    def receive(self, neighbour: Neighbour, frame: bytes, now: float) -> None:
        """Handle one frame from a neighbour.

        Garbage, a bad signature or a flood closes the link. An unforeseen error loses only the frame.
        """
        if neighbour not in self.neighbours:
            return
        try:
            cost = 1.0
            with unforeseen.contained(f"taking {frames.outline(frame)}", Garbled):
                cost = self._take(neighbour, frame, now)
            if not neighbour.budget.spend(now, cost):
                raise Garbled("too many frames")
        except Garbled as error:
            self._close(neighbour, f"{error}, at {frames.outline(frame)}")
        else:
            if neighbour.person is not None:
                self._heard[neighbour.person] = now

    def tick(self, now: float) -> float:
        """Send the heartbeats, lists and requests that are due, and return when to be called again."""
        if now >= self._next_list:
            self._next_list = now + _LIST_SECONDS
            self._behind.set_running(bool(self._trusted) and not self.is_caught_up, now)
            for id_ in [id_ for id_, at in self._asked.items() if now - at >= WANT_SECONDS]:
                del self._asked[id_]
            with unforeseen.contained("sending heartbeats"):
                self._send_heartbeats(now)
            for neighbour in self.neighbours[:]:
                try:
                    neighbour.sync.list_news(neighbour.heartbeat.settled, now)
                    neighbour.sync.fetch(now)
                except Exception as error:  # what it has told us would fail again, and a new link begins anew
                    unforeseen.report(error, "listing and fetching entries")
                    self._close(neighbour, "what it has told us raises an unforeseen error")
            if not any(each.sync.offers for each in self.neighbours):
                return min((each.next_heartbeat for each in self.neighbours), default=now + HEARTBEAT_SECONDS)
        return self._next_list

    def _close(self, neighbour: Neighbour, why: str) -> None:
        _log.info("link %s: we close it: %s", neighbour.key.hex()[:8], why)
        self.detach(neighbour)

    def _take(self, neighbour: Neighbour, frame: bytes, now: float) -> float:
        """Act on a frame, and return what it costs of the neighbour's budget.

        What moves the game on is free.
        """
        is_entry = frame.startswith((STEP, ASIDE))
        is_knock = frame.startswith(frames.KNOCK) and self._chain.first.abilities.can_change_roster
        if is_entry or is_knock or frame.startswith(frames.CHAT):
            unasked = neighbour.unasked[frame[0]]
            if now < unasked.unread_until and not neighbour.sync.is_awaited(entry_id(frame)):
                return _UNREAD_COST
            if is_entry:
                cost = self._take_entry(neighbour, frame, now)
            else:
                self._on_gossip(neighbour, frame, now)
                cost = 0.5
            if not unasked.allowance.spend(now, cost):
                unasked.unread_until = now + UNREAD_SECONDS
                name = neighbour.key.hex()[:8]
                _log.info("link %s: too many frames of class %02x, which we ignore for now", name, frame[0])
            return 0
        match frames.decode(frame):
            case Have(ids=ids):
                neighbour.sync.take_list(frames.split_ids(ids), now)
                return list_cost(len(ids) // frames.ID_BYTES)
            case Want(ids=ids):
                neighbour.sync.serve(frames.split_ids(ids), now)
            case Heartbeat() as heartbeat:
                neighbour.heartbeat = heartbeat
                for person, age in heartbeat.heard if neighbour.person is not None else ():
                    # An older report makes nobody reachable, and might not fit in a heartbeat of our own.
                    if person in self._others and age < 1000 * UNREACHABLE_SECONDS:
                        at = now - age / 1000 - _HOP_SECONDS
                        self._heard[person] = max(at, self._heard.get(person, at))
            case other:
                raise Garbled(f"{frames.summary(other)} is not a frame for a started table")
        return 1

    def _take_entry(self, neighbour: Neighbour, blob: bytes, now: float) -> float:
        id_, before = entry_id(blob), len(self._chain.entries)
        fate = self._chain.receive(blob)
        for entry in self._chain.entries[before:]:
            self._relay(entry, neighbour, now)
        if neighbour.sync.take_delivery(id_, now):
            return 0
        return {"kept": 0, "known": 0.25, "pending": 0.25, "ignored": 4}[fate]

    def _relay(self, entry: Entry, source: Neighbour, now: float) -> None:
        person = self._chain.log_of(entry).charter.person(entry.member)
        for neighbour in self._newest():
            is_wanted = person in neighbour.heartbeat.relay and entry.id not in neighbour.sync.offers
            if is_wanted and neighbour is not source and neighbour.relays.spend(now):
                neighbour.wire.send(entry.blob)

    def _send_heartbeats(self, now: float) -> None:
        direct = tuple(sorted(self.linked))
        seats = [each for each in self._newest() if each.person is not None]
        relays = {person: _best_relay(seats, person) for person in sorted(self._others - self.linked)}
        for neighbour in self.neighbours:
            relay = tuple(person for person, chosen in relays.items() if chosen is neighbour)
            if now >= neighbour.next_heartbeat or neighbour.told != (direct, relay):
                heard = tuple((person, max(0, int((now - at) * 1000))) for person, at in self._heard.items())
                neighbour.wire.send(frames.encode(Heartbeat(direct, relay, heard, neighbour.sync.settled)))
                neighbour.told = direct, relay
                # All heartbeats are due together, so that an idle peer wakes only once for them.
                neighbour.next_heartbeat = (now // HEARTBEAT_SECONDS + 1) * HEARTBEAT_SECONDS

    def _newest(self) -> list[Neighbour]:
        """List every spectator's link, and the newest link to each seat."""
        return list({each if each.person is None else each.person: each for each in self.neighbours}.values())


def _best_relay(seats: list[Neighbour], person: int) -> Neighbour | None:
    def distance(neighbour: Neighbour) -> float:
        if person in neighbour.heartbeat.direct:
            return -1
        return dict(neighbour.heartbeat.heard).get(person, float("inf"))

    return min(seats, key=distance, default=None)
