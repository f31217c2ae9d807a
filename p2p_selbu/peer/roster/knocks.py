"""Sends and passes on knocks, which are requests for a seat. Each is repeated, and none is stored.

One that is no longer repeated is forgotten, so nobody is asked about a person who has gone. A stranger
can make us hold only a few, and show a new one only now and then.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from p2p_selbu.client.interface import Emit
from p2p_selbu.client.notices import Status
from p2p_selbu.peer.roster import people
from p2p_selbu.protocol import roster
from p2p_selbu.protocol.node import Node
from p2p_selbu.protocol.replica import Replica
from p2p_selbu.protocol.wire.charter import Members, free_name
from p2p_selbu.protocol.wire.codec import Garbled
from p2p_selbu.protocol.wire.messages import ReplyAnswer
from p2p_selbu.protocol.wire.request import Request, read_request, sign_request
from p2p_selbu.ratelimit import TokenBucket
from p2p_selbu.store.journal.format import Owner
from p2p_selbu.text import MAX_NAME, fold, same_name

MAX_KNOCKS = 4  # from newcomers, at one time
NEW_KNOCK_SECONDS = 15  # between two, once that many have come at once
REPEAT_SECONDS = 2
FORGET_SECONDS = 12

_LEAST_GAP_SECONDS = 0.5
_KNOCKS_PER_RUN = 2**32
_NAME_DIGITS = 3, 5, 7, 9, 20  # each other knock can spoil one by its name, and the short ones by its key


@dataclass(frozen=True, slots=True)
class HeardKnock:
    """The newest copy of one request."""

    request: Request
    frame: bytes
    name: str  # safe to show, and unlike the others at the table
    at: float


class KnockChannel:
    """Holds the open requests for a seat, and signs our own."""

    def __init__(self, replica: Replica, owner: Owner, run: int) -> None:
        self.open: dict[bytes, HeardKnock] = {}  # by key, oldest first. Ours is among them.
        self._replica = replica
        self._name = free_name(owner.name, ())
        self._vouched, self._via = owner.vouched, owner.via
        self._seat: int | None = None  # the held one that we ask for
        self._passed_on: dict[bytes, tuple[int, float]] = {}  # for tables ahead: the last number, and when
        self._number = run * _KNOCKS_PER_RUN
        self._allowance = TokenBucket(burst=MAX_KNOCKS, per_second=1 / NEW_KNOCK_SECONDS)

    @property
    def newcomers(self) -> list[HeardKnock]:
        """The knocks of those who need a yes to be seated. The other knocks ask for a held seat back."""
        position = self._replica.viewpoint.base.position
        return [knock for knock in self.open.values() if roster.may_grant(position, knock.request)]

    @property
    def own_request(self) -> Request:
        replica, charter = self._replica, self._replica.charter
        name, names = self._name, list(charter.names)
        if self._seat is not None:  # "Bjorn" for Bjørn, or "Ola" for Ola 2, would be billed as another person
            held = names.pop(self._seat)
            name = held if fold(free_name(name, names)) == fold(held) else name
        asking = replica.log.table_id, replica.signer.public, name, self._number
        player, proof = self._vouched
        request = Request(*asking, player, proof, charter.member_of(self._via), self._seat)
        return request if request.fits(charter.abilities) else request.shortened()

    def ask_for(self, member: int | None) -> None:
        """Have our request name this member's held seat, or with None ask for any."""
        self._seat = member

    def knock(self, now: float) -> bytes | None:
        """Sign our own request for a seat and return its frame, if it is time to send it again."""
        last = self.open.get(self._replica.signer.public)
        if last and last.request.table_id == self._replica.log.table_id and now - last.at < REPEAT_SECONDS:
            return None
        self._number += 1
        frame = sign_request(self._replica.signer, self.own_request)
        self._keep(self.own_request, frame, now)
        return frame

    def hear(self, frame: bytes, now: float) -> bool:
        """Take another's request for a seat, and return whether to pass it on.

        Raises `Garbled` if it is forged.
        """
        request, replica = read_request(frame), self._replica
        if not request.fits(replica.charter.abilities):
            raise Garbled(f"not a request of version {replica.charter.version}")
        if request.key == replica.signer.public:
            return False
        if request.table_id != replica.log.table_id:
            return self._passes_on(request, now)
        if last := self.open.get(request.key):
            age = now - last.at if last.request.table_id == request.table_id else math.inf
            is_news = request.subject == last.request.subject and _is_fresh_copy(
                request, last.request.number, age
            )
        else:
            is_news = roster.held_for(replica.viewpoint.base.position, request.key) is not None or (
                roster.may_grant(replica.viewpoint.base.position, request)
                and not self.refusers(request)
                and len(self.newcomers) < MAX_KNOCKS
                and self._allowance.spend(now)
            )
        if is_news:
            self._keep(request, frame, now)
        return is_news

    def forget(self, key: bytes) -> None:
        self.open.pop(key, None)

    def answers(self, subject: bytes, asked: Members) -> dict[int, ReplyAnswer]:
        replies = self._replica.log.replies.get(subject, {})
        return {person: replies[person].answer for person in asked.intersection(replies)}

    def refusers(self, request: Request) -> list[int]:
        answers = self.answers(request.subject, people.asked(self._replica))
        return sorted(person for person in answers if answers[person] == "refuse")

    def _passes_on(self, request: Request, now: float) -> bool:
        """Whether to pass on a request for a held seat at a table that we have not followed.

        We may be unable to follow it until this person is back there, and be their only link.
        """
        number, at = self._passed_on.get(request.key, (0, -math.inf))
        is_held = self._replica.chain.is_held_ahead(request.table_id, request.key)
        if is_news := is_held and _is_fresh_copy(request, number, now - at):
            self._passed_on[request.key] = request.number, now
        return is_news

    def _keep(self, request: Request, frame: bytes, now: float) -> None:
        self.open[request.key] = HeardKnock(request, frame, free_name(request.name, ()), now)
        self._name_all()

    def _name_all(self) -> None:
        """Give each newcomer the shortest name that no other could get, so that nobody can take it over.

        That does not depend on who came first, so every screen calls them the same.
        """
        roster_names = list(enumerate(self._replica.charter.names))
        requests = {each.request.key: each.request for each in self.newcomers}
        # One who asks for a held seat may go by that seat's name.
        seated = {key: [name for m, name in roster_names if m != each.seat] for key, each in requests.items()}
        choices = {key: _names_for(each, seated[key]) for key, each in requests.items()}
        for key, names in choices.items():
            taken = [*seated[key], *(name for other in choices.keys() - {key} for name in choices[other])]
            free = (name for name in names if not any(same_name(name, other) for other in taken))
            self.open[key] = replace(self.open[key], name=next(free, names[-1]))


class PassedOverWatch:
    """Tells the screen if a muster closes without our request for a held seat, made in good time."""

    def __init__(self, replica: Replica, emit: Emit) -> None:
        self._replica = replica
        self._emit = emit
        self._knocking_since = math.inf
        self._last_base: Node | None = None
        self._due_at: Node | None = None  # a muster that our request was in good time for

    def look(self, now: float, *, is_knocking: bool) -> None:
        key, base = self._replica.signer.public, self._replica.viewpoint.base
        is_new, self._last_base = base is not self._last_base, base
        if not is_knocking:
            self._knocking_since, self._due_at = math.inf, None
            return
        self._knocking_since = min(self._knocking_since, now)
        if self._due_at and (closed := self._due_at.next):
            charter = self._due_at.position.charter
            if not any(key in entry.blob for entry in closed.closing):
                names = [charter.names[each] for each in sorted(charter.people(self._due_at.members))]
                self._emit(Status("leaving.passed-over", names=names, round=closed.position.sealed + 1))
            self._due_at = None
        if is_new and base.position.phase == "muster" and now - self._knocking_since > REPEAT_SECONDS:
            self._due_at = base


def _is_fresh_copy(request: Request, last_number: int, last_age: float) -> bool:
    """Whether a request is newer than the last one from its key, and does not follow it too soon."""
    return request.number > last_number and last_age >= _LEAST_GAP_SECONDS


def _names_for(request: Request, seated: Sequence[str]) -> list[str]:
    """List the names that a request could go by: its usual one, and then with ever more digits of its key."""
    name, digits = free_name(request.name, seated), str(int.from_bytes(request.key))
    return [name, *(f"{name[: MAX_NAME - 1 - count].rstrip()} {digits[-count:]}" for count in _NAME_DIGITS)]
