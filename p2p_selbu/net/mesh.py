"""Keep a log in step with the peers that we are linked to. No I/O: frames in, frames out.

An author pushes a message to each of its links at once. A peer with no link to that author asks one
neighbour to relay. Behind both, every peer lists the ids in its log and fetches what it lacks, so
that everything arrives as long as the peers are connected at all, and hardly anything twice.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from p2p_selbu.net import frames
from p2p_selbu.net.allowance import Allowance
from p2p_selbu.net.frames import MAX_HAVE, MAX_WANT, Have, Pulse, Want
from p2p_selbu.table.charter import Members
from p2p_selbu.table.log import Log
from p2p_selbu.table.messages import ASIDE, STEP, Entry, entry_id
from p2p_selbu.table.wire import Garbled

MAX_SPECTATORS = 64
MAX_LINKS_PER_SEAT = 2  # both may dial at once, and a dead link is not noticed at once
MAX_OFFERS = 4096  # how far a list may run ahead of what the other end has dealt with
MAX_SPECTATOR_OFFERS = 64
PULSE_SECONDS = 1.5
UNREACHABLE_SECONDS = 7

_LIST_SECONDS = 0.15  # ids are listed in batches
_PUSH_SECONDS = 0.4  # how long a push gets to arrive before we ask for the entry
_WANT_SECONDS = 2  # how long one neighbour gets to deliver before another is asked
_HOP_SECONDS = 0.25  # hearsay ages a little at each hop, or it could go round for ever


class Wire(Protocol):
    def send(self, frame: bytes) -> None: ...
    def close(self) -> None: ...


@dataclass(eq=False)
class Neighbour:
    wire: Wire
    person: int | None  # None for a spectator
    listed: int = 0  # how much of our log it has been told of
    acknowledged: int = 0  # how many of our entries it has listed back
    has_listed: bool = False
    offers: dict[bytes, float] = field(default_factory=dict)  # ids that we lack, and when to ask
    offered: int = 0
    declined: dict[bytes, int] = field(default_factory=dict)  # seen and not kept, with `Log.branches` then
    owes: set[bytes] = field(default_factory=set)
    served: int = 0
    pulse: Pulse = field(default_factory=lambda: Pulse((), (), (), 0))
    told: tuple[object, ...] = ()
    next_pulse: float = 0
    allowance: Allowance = field(default_factory=lambda: Allowance(burst=400, per_second=50))

    @property
    def most_offers(self) -> int:
        return MAX_SPECTATOR_OFFERS if self.person is None else MAX_OFFERS


class Mesh:
    def __init__(self, log: Log, me: int | None, on_chat: Callable[[Neighbour, bytes, float], None]) -> None:
        self.neighbours: list[Neighbour] = []
        self._log = log
        self._me = me
        self._on_chat = on_chat
        self._others = log.charter.everyone - {me}
        self._heard: dict[int, float] = {}
        self._asked: dict[bytes, float] = {}
        self._next_list = 0.0

    def attach(self, wire: Wire, person: int | None, now: float) -> Neighbour:
        if person is not None:
            for stale in [each for each in self.neighbours if each.person == person][
                : 1 - MAX_LINKS_PER_SEAT
            ]:
                self.detach(stale)
            self._heard[person] = now
        neighbour = Neighbour(wire, person)
        self.neighbours.append(neighbour)
        wire.send(frames.encode(Have(self._next_ids(neighbour))))
        return neighbour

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
        """Whether we have all that some seat has listed."""
        return any(
            each.person is not None and each.has_listed and all(map(self._log.find, each.offers))
            for each in self.neighbours
        )

    @property
    def has_delivered(self) -> bool:
        """Whether every neighbour has all that we have."""
        kept = self._log.kept
        return all(
            each.acknowledged + sum(id_ in kept for id_ in (*each.offers, *each.declined)) >= len(kept)
            for each in self.neighbours
        )

    @property
    def has_listed_all(self) -> bool:
        return all(each.listed == len(self._log.entries) for each in self.neighbours)

    def reachable(self, now: float) -> Members:
        """The people whom we, or a neighbour, have heard from lately."""
        return frozenset(person for person, at in self._heard.items() if now - at < UNREACHABLE_SECONDS)

    def push(self, entry: Entry) -> None:
        for neighbour in self._newest():
            neighbour.wire.send(entry.blob)

    def gossip(self, frame: bytes, source: Neighbour | None) -> None:
        for neighbour in self._newest():
            if neighbour is not source:
                neighbour.wire.send(frame)

    def receive(self, neighbour: Neighbour, frame: bytes, now: float) -> None:
        """Garbage, a bad signature or a flood costs the link."""
        if neighbour not in self.neighbours:
            return
        try:
            if not neighbour.allowance.spend(now, self._take(neighbour, frame, now)):
                raise Garbled("too many frames")
        except Garbled:
            self.detach(neighbour)
        else:
            if neighbour.person is not None:
                self._heard[neighbour.person] = now

    def tick(self, now: float) -> float:
        """Send what is due, and say when to come back."""
        if now >= self._next_list:
            self._next_list = now + _LIST_SECONDS
            self._asked = {id_: at for id_, at in self._asked.items() if now - at < _WANT_SECONDS}
            self._pulse(now)
            for neighbour in self.neighbours:
                while ids := self._next_ids(neighbour):
                    neighbour.wire.send(frames.encode(Have(ids)))
            for neighbour in sorted(self.neighbours, key=lambda each: each.person is None):
                self._fetch(neighbour, now)
            if not any(each.offers for each in self.neighbours):
                return min((each.next_pulse for each in self.neighbours), default=now + PULSE_SECONDS)
        return self._next_list

    def _take(self, neighbour: Neighbour, frame: bytes, now: float) -> float:
        """What the frame costs of the neighbour's allowance. What moves the game on is free."""
        if frame.startswith((STEP, ASIDE)):
            return self._take_entry(neighbour, frame, now)
        if frame.startswith(frames.CHAT):
            self._on_chat(neighbour, frame, now)
            return 0.5
        match frames.decode(frame):
            case Have(ids=ids):
                self._take_list(neighbour, frames.split_ids(ids), now)
                return 1 + len(ids) / 4096
            case Want(ids=ids):
                self._serve(neighbour, frames.split_ids(ids))
            case Pulse() as pulse:
                neighbour.pulse = pulse
                for person, age in pulse.heard if neighbour.person is not None else ():
                    if person in self._others:
                        at = now - age / 1000 - _HOP_SECONDS
                        self._heard[person] = max(at, self._heard.get(person, at))
            case _:
                raise Garbled("not a frame for a started table")
        return 1

    def _take_entry(self, neighbour: Neighbour, blob: bytes, now: float) -> float:
        id_, before = entry_id(blob), len(self._log.entries)
        fate = self._log.receive(blob)
        for entry in self._log.entries[before:]:
            self._relay(entry, neighbour)
        if id_ in neighbour.owes:
            neighbour.owes.remove(id_)
            self._settle(neighbour, id_)
            self._fetch(neighbour, now)
            return 0.25 if fate == "ignored" else 0
        return {"kept": 0, "known": 0.25, "held": 0.25, "ignored": 4}[fate]

    def _relay(self, entry: Entry, source: Neighbour) -> None:
        person = self._log.charter.person(entry.member)
        for neighbour in self._newest():
            if (
                neighbour is not source
                and person in neighbour.pulse.relay
                and entry.id not in neighbour.offers
            ):
                neighbour.wire.send(entry.blob)

    def _take_list(self, neighbour: Neighbour, ids: list[bytes], now: float) -> None:
        # What a link lists as it comes up is old news, and no push is on its way.
        due = now + _PUSH_SECONDS if neighbour.has_listed else now
        neighbour.has_listed = True
        neighbour.offered += len(ids)
        for id_ in ids:
            if id_ in self._log.kept:
                neighbour.acknowledged += 1
            elif neighbour.person is not None or len(neighbour.offers) < MAX_SPECTATOR_OFFERS:
                neighbour.offers.setdefault(id_, due)
        if len(neighbour.offers) > MAX_OFFERS:
            raise Garbled("too many offers")
        self._fetch(neighbour, now)

    def _fetch(self, neighbour: Neighbour, now: float) -> None:
        """One batch at a time, in the neighbour's order, so that each entry finds what it rests on."""
        if neighbour.owes:
            return
        if wanted := self._new_offers(neighbour, now) or self._second_looks(neighbour):
            neighbour.owes = set(wanted)
            if neighbour.person is not None:
                self._asked |= dict.fromkeys(wanted, now)
            neighbour.wire.send(frames.encode(Want(b"".join(wanted))))

    def _new_offers(self, neighbour: Neighbour, now: float) -> list[bytes]:
        wanted: list[bytes] = []
        for id_, due in list(neighbour.offers.items()):
            if self._log.find(id_):
                self._settle(neighbour, id_)
            elif due > now or id_ in self._asked or len(wanted) == MAX_WANT:
                break
            else:
                wanted.append(id_)
        return wanted

    def _second_looks(self, neighbour: Neighbour) -> list[bytes]:
        """What we could not use is fetched again only once it is cited, or a new branch has opened."""
        log, wanted = self._log, list[bytes]()
        cited = log.cited if neighbour.declined else ()
        for id_, branches in list(neighbour.declined.items()):
            if id_ in log.kept:
                self._settle(neighbour, id_)
            elif (id_ in cited or branches != log.branches) and not log.find(id_) and len(wanted) < MAX_WANT:
                wanted.append(id_)
        return wanted

    def _settle(self, neighbour: Neighbour, id_: bytes) -> None:
        neighbour.offers.pop(id_, None)
        if id_ in self._log.kept:
            neighbour.declined.pop(id_, None)
            neighbour.acknowledged += 1
        elif id_ in neighbour.declined or len(neighbour.declined) < neighbour.most_offers:
            neighbour.declined[id_] = self._log.branches

    def _serve(self, neighbour: Neighbour, ids: list[bytes]) -> None:
        neighbour.served += len(ids)
        if neighbour.served > 2 * len(self._log.entries) or not all(id_ in self._log.kept for id_ in ids):
            raise Garbled("wants what we never listed, or wants it over and over")
        for id_ in ids:
            neighbour.wire.send(self._log.kept[id_].blob)

    def _next_ids(self, neighbour: Neighbour) -> bytes:
        end = min(neighbour.listed + MAX_HAVE, neighbour.pulse.settled + MAX_OFFERS)
        entries = self._log.entries[neighbour.listed : end]
        neighbour.listed += len(entries)
        return b"".join(entry.id for entry in entries)

    def _pulse(self, now: float) -> None:
        direct = tuple(sorted(self.linked))
        seats = [each for each in self._newest() if each.person is not None]
        relays = {person: _best_relay(seats, person) for person in sorted(self._others - self.linked)}
        for neighbour in self.neighbours:
            relay = tuple(person for person, chosen in relays.items() if chosen is neighbour)
            if now >= neighbour.next_pulse or neighbour.told != (direct, relay):
                heard = tuple((person, max(0, int((now - at) * 1000))) for person, at in self._heard.items())
                neighbour.wire.send(
                    frames.encode(Pulse(direct, relay, heard, neighbour.offered - len(neighbour.offers)))
                )
                # All pulses fall on one beat, so that an idle peer wakes once for the lot.
                neighbour.told, neighbour.next_pulse = (
                    (direct, relay),
                    (now // PULSE_SECONDS + 1) * PULSE_SECONDS,
                )

    def _newest(self) -> list[Neighbour]:
        """Every spectator, and the newest link to each seat."""
        return list({each if each.person is None else each.person: each for each in self.neighbours}.values())


def _best_relay(seats: list[Neighbour], person: int) -> Neighbour | None:
    def distance(neighbour: Neighbour) -> float:
        if person in neighbour.pulse.direct:
            return -1
        return dict(neighbour.pulse.heard).get(person, float("inf"))

    return min(seats, key=distance, default=None)
