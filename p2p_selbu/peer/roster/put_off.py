"""Delays our leaving while the others need us as a relay, or no other program has signed that it stays."""

from msgspec.structs import replace

from p2p_selbu.client.interface import Emit
from p2p_selbu.client.notices import Going, Status
from p2p_selbu.peer.mesh import Mesh
from p2p_selbu.peer.roster.relay import RelayNeed
from p2p_selbu.protocol.node import Node
from p2p_selbu.protocol.replica import Replica

MUSTER_WAIT_SECONDS = 30  # for another program to sign that it stays; well short of counting as silent


class PutOff:
    """Tracks what our person's leaving still waits for, and tells the screen with `Going`."""

    def __init__(self, replica: Replica, mesh: Mesh, emit: Emit) -> None:
        self.going = Going(None)
        self.relay = RelayNeed(replica, mesh)
        self.has_relayed = False  # after our seat was given up
        self._replica = replica
        self._emit = emit
        self._may_relay = True
        self._waited: tuple[Node | None, float] = None, 0  # the muster that we hold back, and since when
        self._given_up: Node | None = None  # a muster that we waited at in vain

    @property
    def may_be_needed(self) -> bool:
        """Whether it is too early to say if we must stay as a relay."""
        return self._may_relay and self.relay.is_unsure

    def announce(self, going: Going, *, has_left: bool) -> None:
        self.going = self._as_it_stands(going, has_left=has_left)
        self._emit(self.going)

    def cancel(self) -> None:
        self.going, self._may_relay = Going(None), True
        self._emit(self.going)

    def set_relay(self, *, on: bool) -> None:
        if self._may_relay and not on and self.relay.names:
            self._emit(Status("leaving.relay.declined", names=self.relay.names))
        self._may_relay = on

    def has_waited_in_vain(self, now: float) -> bool:
        """Whether the open muster has been held back long enough. If so, put off our leaving for a round."""
        tip = self._replica.viewpoint.tip
        if self._waited[0] is not tip:
            self._waited = tip, now
        if is_over := now - self._waited[1] >= MUSTER_WAIT_SECONDS:
            self._given_up = tip
            self.update(has_left=False)
        return is_over

    def update(self, *, has_left: bool) -> None:
        """Tell the screen of any change. `has_left` says whether the seat is given up already."""
        if self.going.how and (going := self._as_it_stands(self.going, has_left=has_left)) != self.going:
            if self.going.relay_for and self._may_relay and not going.relay_for:
                self._emit(Status("leaving.relay.over"))
            self.going = going
            if going.relay_for or not (has_left or self._replica.final):
                self._emit(going)
        self.has_relayed |= has_left and bool(self.going.relay_for)

    def _as_it_stands(self, going: Going, *, has_left: bool) -> Going:
        """Fills in whom we relay for, and whether we keep the seat past this round.

        A relay must stay on the roster, or the others would not trust what it says of who is reachable.
        One who retires does. One who hands over does not, and so keeps the seat for as long as it relays.
        """
        relay_for = self.relay.names if self._may_relay else ()
        keeps_seat = bool(relay_for) and going.how != "retire" and not has_left
        has_given_up = self._given_up is self._replica.viewpoint.tip
        return replace(going, relay_for=relay_for, is_put_off=keeps_seat or has_given_up)
