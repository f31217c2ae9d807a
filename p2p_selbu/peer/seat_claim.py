"""Signs the `whereabouts` that say where our seat is, and settles which of two programs has the seat.

A data folder can be copied, and both copies resumed. If each then chose a bid or a card, the player
would have signed two things, which is cheating. No two programs listen at one address, so a copy shows
itself by a `whereabouts` of our key that we did not sign. The newest claim wins and the other program
stops. A copy at a new address makes no choice until its claim has had time to reach the old one, and the
old one's last message has had time to come back. All that is not a choice or a ballot is the same bytes
from either copy, and need not wait.

    resume                   at a new address           signed              a seat has it
    ------> Fetching ----------------------> Claiming --------> Delivering ---------------> WaitingUntil
               |                                ^                                                |
               | at the old address             | from any later state: a copy that has lost     | time
               +-----------------------------> Free <--------------------------------------------+

A new game begins in `Free`, and every other state holds our choices back. Where a copy could do no harm,
as when nobody else plays, `Fetching` and `Claiming` go on without holding anything, and the rest are skipped.

Release 1.0 passes over whatever in a `whereabouts` is not a numeric address. So the word `bot` there can
say that a bot plays for the person, without a new message that 1.0 would refuse. One more word can say
that the person goes at the next muster, or has gone and stays as a relay.
"""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from p2p_selbu.errors import GameAborted
from p2p_selbu.peer.mesh import Mesh
from p2p_selbu.protocol.log import MAX_ASIDES
from p2p_selbu.protocol.replica import Replica
from p2p_selbu.protocol.wire.messages import MAX_ADDRESSES, Entry, Whereabouts
from p2p_selbu.ratelimit import Stopwatch

BOT = "bot"
HAND_OVER, RETIRE, RELAY = "hand-over", "retire", "relay"
TAKEOVER_SECONDS = 2  # two entries, each listed and then fetched through a peer that relays neither
BUSY_LINK_SECONDS = 5  # in all: a link that never comes to rest, or comes and goes, must not hold the seat up


class Fetching(Struct, frozen=True):
    """The state in which we have yet to get the table's entries, which show where our seat last was."""

    holds: bool = True


class Claiming(Struct, frozen=True):
    """The state in which we must sign a `whereabouts` that is newer than any copy's."""

    holds: bool = True


class Delivering(Struct, frozen=True):
    """The state in which our claim is signed, and no other seat has it yet."""


class WaitingUntil(Struct, frozen=True):
    """The state in which we wait, since a copy's last message may still be on its way to us."""

    time: float


class Free(Struct, frozen=True):
    """The state in which our seats may sign choices and ballots."""


ClaimState = Fetching | Claiming | Delivering | WaitingUntil | Free
ClaimEvent = Literal["behind", "at-home", "rival", "signed", "waited", "unneeded"] | WaitingUntil


def claim_after(state: ClaimState, event: ClaimEvent) -> ClaimState:
    """Gives the state that an event leads to. Any other pair changes nothing."""
    match state, event:
        case _, "behind":
            return Fetching()
        case _, "rival":
            return Claiming()
        case Fetching() | Claiming() as unfinished, "unneeded":
            return replace(unfinished, holds=False)
        case Claiming(holds=holds), "signed":
            return Delivering() if holds else Free()
        case Delivering(), WaitingUntil() as waiting:
            return waiting
        case (Fetching(), "at-home") | (WaitingUntil(), "waited") | (_, "unneeded"):
            return Free()
    return state


class SeatClaim:
    """Signs our `whereabouts`, says when a resumed seat may choose, and stops us if a copy takes over."""

    def __init__(self, replica: Replica, mesh: Mesh) -> None:
        self.state: ClaimState = Free()
        self._replica = replica
        self._mesh = mesh
        self.addresses: tuple[str, ...] = ()
        self._ours: Whereabouts | None = None  # the newest that we signed, or took as our own
        self._seen = 0  # how much of the log we have searched for a copy's claims
        self._linked = Stopwatch()

    @property
    def holds_choices(self) -> bool:
        """Whether choices and ballots must wait, as of the last call to `due`."""
        return self.state.holds if isinstance(self.state, Fetching | Claiming) else self.state != Free()

    def set_addresses(self, addresses: Sequence[str]) -> None:
        self.addresses = tuple(addresses[: MAX_ADDRESSES - 1])

    def resume(self) -> None:
        """Hold choices back, since this run began from a journal and a copy may have the seat."""
        self._change("behind")

    def due(self, now: float, *, is_auto: bool, word: str | None) -> Entry | None:
        """Gives the `whereabouts` to sign now, if any. Raises if another copy has claimed the seat."""
        replica, log, me = self._replica, self._replica.log, self._replica.me
        is_needed = (
            bool(replica.viewpoint.active and replica.viewpoint.remaining - replica.local)
            and not replica.final
        )
        if isinstance(self.state, WaitingUntil) and now >= self.state.time:
            self._change("waited")
        if not (self._mesh.linked or self.holds_choices):
            self._linked = Stopwatch()
        self._linked.set_running(bool(self._mesh.linked), now)
        if me is None or not self.addresses:
            self._change("unneeded")
            return None
        if isinstance(self.state, Fetching):
            if not (self._mesh.is_caught_up or self._has_been_linked()):
                self._change("behind" if is_needed else "unneeded")
                return None
            self._ours, self._seen = replica.whereabouts.get(me), len(replica.chain.entries)
            self._change("rival" if self._ours and _places(self._ours) != self.addresses else "at-home")
        if is_needed:
            self._look_for_a_copy()
        has_room = log.has_room(me, Whereabouts)
        if not (is_needed and has_room):
            self._change("unneeded")
        elif self.state == Delivering() and self._is_delivered():
            self._change(WaitingUntil(now + TAKEOVER_SECONDS))
        return self._sign(me, word, is_auto=is_auto) if replica.may_sign and has_room else None

    def _change(self, event: ClaimEvent) -> None:
        self.state = claim_after(self.state, event)

    def _sign(self, me: int, word: str | None, *, is_auto: bool) -> Entry | None:
        newest = self._replica.whereabouts.get(me)
        number = newest.number + 1 if newest else 0
        # Half of what a seat may sign is kept for changes of address. From there on, `bot` stays.
        is_auto |= newest is not None and BOT in newest.addresses and number > MAX_ASIDES[Whereabouts] // 2
        addresses = (*self.addresses, BOT) if is_auto else self.addresses
        if word and number <= MAX_ASIDES[Whereabouts] // 2:
            addresses = (*self.addresses[: MAX_ADDRESSES - 2], *[BOT] * is_auto, word)
        if (
            newest
            and self._ours
            and self._ours.addresses == addresses
            and not isinstance(self.state, Claiming)
        ):
            return None
        self._ours = Whereabouts(number, addresses)
        self._change("signed")
        return self._replica.aside(me, self._ours)

    def _look_for_a_copy(self) -> None:
        chain, key = self._replica.chain, self._replica.signer.public
        new, self._seen = chain.entries[self._seen :], len(chain.entries)
        for entry in new:
            if not isinstance(claim := entry.aside, Whereabouts) or self._ours is None or claim == self._ours:
                continue
            if entry.member != chain.log_of(entry).charter.person_with(key):
                continue
            if (claim.number, claim.addresses) > (self._ours.number, self._ours.addresses):
                raise GameAborted("seat.other-copy", address=next(iter(claim.addresses), "?"))
            # It has lost, but may be playing until it hears so.
            if _places(claim) != self.addresses:
                self._change("rival")

    def _is_delivered(self) -> bool:
        seats = (each for each in self._mesh.neighbours if each.person is not None)
        return any(each.sync.has_delivered for each in seats) or self._has_been_linked()

    def _has_been_linked(self) -> bool:
        return bool(self._mesh.linked) and self._linked.seconds >= BUSY_LINK_SECONDS


def _places(claim: Whereabouts) -> tuple[str, ...]:
    return tuple(address for address in claim.addresses if address not in (BOT, HAND_OVER, RETIRE, RELAY))
