"""Where our seat is, as its `whereabouts` tell the table, and what happens when two programs have it.

A data folder can be copied, and both copies resumed. If each then chose a bid or a card, the player
would have signed two things, which is cheating. No two programs listen at one address, so a copy shows
itself by a `whereabouts` of our key that we did not sign. The newest claim wins and the other program
stops. A copy at a new address makes no choice until its claim has had time to reach the old one, and the
old one's last message has had time to come back. All that is not a choice or a ballot is the same bytes
from either copy, and need not wait.

Release 1.0 passes over whatever in a `whereabouts` is not a numeric address. So the word `bot` there can
say that a bot plays for the person, without a new message that 1.0 would refuse. One more word can say
that the person goes at the next muster, or has gone and stays as a relay.
"""

import math
from collections.abc import Sequence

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


class SeatClaim:
    """Signs our `whereabouts`, says when a resumed seat may choose, and stops us if a copy takes over."""

    def __init__(self, replica: Replica, mesh: Mesh) -> None:
        self.free_at = -math.inf  # from when we may sign choices and ballots
        self._replica = replica
        self._mesh = mesh
        self.addresses: tuple[str, ...] = ()
        self._ours: Whereabouts | None = None  # the newest that we signed, or took as our own
        self._seen = 0  # how much of the log we have searched for a copy's claims
        self._is_catching_up = self._must_claim = False
        self._linked = Stopwatch()

    def set_addresses(self, addresses: Sequence[str]) -> None:
        self.addresses = tuple(addresses[: MAX_ADDRESSES - 1])

    def resume(self) -> None:
        """This run began from a journal, so another copy may have the seat, or may have played on."""
        self._is_catching_up, self.free_at = True, math.inf

    def due(self, now: float, *, is_auto: bool, word: str | None) -> Entry | None:
        """The `whereabouts` to sign now, if any. Raises if another copy has claimed the seat."""
        replica, log, me = self._replica, self._replica.log, self._replica.me
        is_needed = (
            bool(replica.viewpoint.active and replica.viewpoint.remaining - replica.local)
            and not replica.final
        )
        if not self._mesh.linked and now >= self.free_at:
            self._linked = Stopwatch()
        self._linked.set_running(bool(self._mesh.linked), now)
        if me is None or not self.addresses:
            self.free_at = -math.inf
            return None
        if self._is_catching_up:
            if not (self._mesh.is_caught_up or self._has_been_linked()):
                self.free_at = math.inf if is_needed else -math.inf
                return None
            self._is_catching_up, self._ours, self._seen = (
                False,
                replica.whereabouts.get(me),
                len(replica.chain.entries),
            )
            self._must_claim = self._ours is not None and _places(self._ours) != self.addresses
            self.free_at = math.inf if self._must_claim else -math.inf
        if is_needed:
            self._look_for_a_copy()
        if not (is_needed and log.has_room(me, Whereabouts)):
            self.free_at = -math.inf
        elif self.free_at == math.inf and not self._must_claim and self._is_delivered():
            self.free_at = now + TAKEOVER_SECONDS
        return (
            self._sign(me, word, is_auto=is_auto)
            if replica.may_sign and log.has_room(me, Whereabouts)
            else None
        )

    def _sign(self, me: int, word: str | None, *, is_auto: bool) -> Entry | None:
        newest = self._replica.whereabouts.get(me)
        number = newest.number + 1 if newest else 0
        # Half of what a seat may sign is kept for changes of address. From there on, `bot` stays.
        is_auto |= newest is not None and BOT in newest.addresses and number > MAX_ASIDES[Whereabouts] // 2
        addresses = (*self.addresses, BOT) if is_auto else self.addresses
        if word and number <= MAX_ASIDES[Whereabouts] // 2:
            addresses = (*self.addresses[: MAX_ADDRESSES - 2], *[BOT] * is_auto, word)
        if newest and self._ours and self._ours.addresses == addresses and not self._must_claim:
            return None
        self._ours, self._must_claim = Whereabouts(number, addresses), False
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
                self._must_claim, self.free_at = True, math.inf

    def _is_delivered(self) -> bool:
        seats = (each for each in self._mesh.neighbours if each.person is not None)
        return any(each.sync.has_delivered for each in seats) or self._has_been_linked()

    def _has_been_linked(self) -> bool:
        return bool(self._mesh.linked) and self._linked.seconds >= BUSY_LINK_SECONDS


def _places(claim: Whereabouts) -> tuple[str, ...]:
    return tuple(address for address in claim.addresses if address not in (BOT, HAND_OVER, RETIRE, RELAY))
