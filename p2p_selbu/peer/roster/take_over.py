"""Decides which seat a latecomer asks for: a new one, or one that a bot holds for somebody.

A person whose laptop has died may be here before the others have voted for a stand-in. So the seat of one who
cannot be reached is waited for, and offered, as if it were held already.
"""

from p2p_selbu.client.interface import Emit, Latest
from p2p_selbu.client.notices import SeatOffer, Status
from p2p_selbu.errors import CommandRefused, GameAborted
from p2p_selbu.peer.mesh import UNREACHABLE_SECONDS, Mesh
from p2p_selbu.peer.roster.knocks import KnockChannel
from p2p_selbu.peer.roster.ways_out import announced, held_names
from p2p_selbu.peer.seat_claim import HAND_OVER
from p2p_selbu.protocol import roster
from p2p_selbu.protocol.replica import Replica
from p2p_selbu.text import find_name

_SETTLE_SECONDS = 2  # before we give up: the roster may be changing just now


class SeatWish:
    """Holds the name of the seat that our person wants, and offers them one that has their own name."""

    def __init__(self, replica: Replica, mesh: Mesh, knocks: KnockChannel, emit: Emit) -> None:
        self.name: str | None = None  # None: any seat
        self._replica = replica
        self._mesh = mesh
        self._knocks = knocks
        self._may_offer = False
        self._emit = emit
        self._offer = Latest(emit, SeatOffer(None))
        self._has_told_of_wait = False
        self._hopeless_since: float | None = None

    def begin(self, name: str | None, *, may_offer: bool) -> None:
        """Wish for the named person's seat. With no name, `may_offer` says whether a person can be asked."""
        self.name = name
        self._may_offer = may_offer and self._replica.charter.abilities.can_finish_early

    def end(self) -> None:
        self.name, self._may_offer = None, False
        self._knocks.ask_for(None)
        self._offer.tell(SeatOffer(None))

    def choose(self, *, takes_over: bool) -> None:
        """Take our person's answer to the offer."""
        if (offered := self._offer.notice.name) is None:
            raise CommandRefused("take-over.no-offer")
        self.end()
        self.name = offered if takes_over else None

    def is_ready(self, now: float) -> bool:
        """Fill in our request, and return whether to send it now. Raises if the seat cannot be had."""
        if self.name is None:
            member = self._named(self._knocks.own_request.name) if self._may_offer else None
            if member is None or not (self._is_held(member) or self._may_be_held(member, now)):
                self._offer.tell(SeatOffer(None))
                return True
            self._offer.tell(SeatOffer(self._replica.charter.names[member], self._is_held(member)))
            return False
        member = self._named(self.name)
        if member is None or not (self._is_held(member) or self._may_be_held(member, now)):
            self._give_up_in_time(member, now)
            return False
        self._hopeless_since = None
        self._knocks.ask_for(member)
        if not (self._is_held(member) or self._has_told_of_wait):
            self._has_told_of_wait = True
            self._emit(Status("take-over.not-held-yet", name=self._replica.charter.names[member]))
        return self._is_held(member)

    def _give_up_in_time(self, member: int | None, now: float) -> None:
        """Raise once the cause has stood for a moment. A laptop that has just died is still heard of."""
        replica = self._replica
        is_playing = member in replica.charter.everyone & replica.viewpoint.remaining
        is_hearsay = is_playing and member not in self._mesh.linked
        if self._hopeless_since is None:
            self._hopeless_since = now
        if now - self._hopeless_since < _SETTLE_SECONDS + UNREACHABLE_SECONDS * is_hearsay:
            return
        if member is not None and is_playing:
            raise SeatUnavailable("take-over.playing", name=replica.charter.names[member])
        if held := held_names(replica):
            raise SeatUnavailable("take-over.not-held", name=self.name, names=held)
        raise SeatUnavailable("take-over.none-held", name=self.name)

    def _named(self, name: str) -> int | None:
        found = find_name(name, self._replica.charter.names)
        return found[0] if len(found) == 1 else None

    def _is_held(self, member: int) -> bool:
        return roster.is_held(self._replica.viewpoint.base.position, member)

    def _may_be_held(self, member: int, now: float) -> bool:
        """Whether a bot may soon hold this person's seat: they are lost, just voted out, or handing over."""
        replica, base = self._replica, self._replica.viewpoint.base
        if member not in replica.charter.everyone or member == replica.me:
            return False
        if member not in base.members:
            return member in base.position.voted_out and (
                base.next is None or bool(base.next.position.change)
            )
        return member not in self._mesh.reachable(now) or announced(replica).get(member) == HAND_OVER


class SeatUnavailable(GameAborted):
    """Raised when no bot holds the seat that our person has asked to take over."""
