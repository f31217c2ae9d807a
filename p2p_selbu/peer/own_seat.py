"""Our own person's coming and going: asking for a seat, giving it up after the round, and taking it back."""

import math
from collections.abc import Callable
from typing import Literal

from p2p_selbu.client.interface import Emit
from p2p_selbu.client.notices import Going, SeatHeld, Status
from p2p_selbu.errors import CommandRefused
from p2p_selbu.peer.knocks import HeardKnock, KnockChannel
from p2p_selbu.peer.mesh import Mesh
from p2p_selbu.protocol import roster
from p2p_selbu.protocol.node import Node
from p2p_selbu.protocol.replica import Replica

WITNESS_SECONDS = 15  # how long one who has gone waits to hear that another player knows it

Outcome = Literal["retired", "friend", "bot"]


class OwnSeat:
    """Knocks while our person wants a seat, and knows when they have given theirs up."""

    def __init__(
        self, table: Replica, mesh: Mesh, knocks: KnockChannel, emit: Emit, set_auto: Callable[[bool], None]
    ) -> None:
        self.going = Going(None)
        self.friend: HeardKnock | None = None
        self.left_at: Node | None = None  # our person is told nothing past this
        self.has_gone = False  # and may exit
        self.was_refused = False
        self._table = table
        self._mesh = mesh
        self._knocks = knocks
        self._emit = emit
        self._set_auto = set_auto
        self._is_asking = self._was_auto = False
        self._outcome: Outcome | None = None
        self._gone_by = math.inf
        self._told = SeatHeld(None)

    @property
    def is_needed_again(self) -> bool:
        """Whether the journal must outlive this run: a bot holds the seat, or the others may wait for us."""
        is_held = roster.held_for(self._table.stance.base.position, self._table.signer.public) is not None
        return is_held or not self._is_known()

    def ask(self) -> None:
        """For a new seat, unless we turn out to have one."""
        self._is_asking = True

    def go(
        self, how: Literal["retire", "bot", "friend"], friend: HeardKnock | None, *, is_auto: bool
    ) -> None:
        table = self._table
        if not table.stance.active:
            raise CommandRefused("table.spectator" if table.me is None else "roster.already-out")
        if how == "friend" and table.me not in table.stance.active:
            raise CommandRefused("roster.already-out")
        if how == "bot" and not table.stance.remaining - table.local:
            raise CommandRefused("roster.nobody-for-bot")
        if self.going.how is None:
            self._was_auto = is_auto
        self.going, self.friend = Going(how, friend.name if friend else None), friend
        self._set_auto(True)
        self._emit(self.going)

    def stay(self) -> None:
        if self.going.how:
            self.going, self.friend = Going(None), None
            self._emit(self.going)

    def take_seat(self) -> None:
        if self._outcome is None and self.going.how:
            self.stay()
            self._set_auto(self._was_auto)
        elif self._outcome is None and self._told.seat is not None:
            self._is_asking = True
            self._table.accepts_stand_in = bool(self._table.kept_for_us)
        else:
            raise CommandRefused("roster.nothing-to-take")

    def after_change(self, *, was_away: bool) -> None:
        """We are at a new table. One who was only silent must ask for the seat back themselves."""
        table, key = self._table, self._table.signer.public
        root, end = table.log.tree.root, table.log.tree.root.founded_by
        assert end is not None
        was = end.position.charter.person_with(key)
        if root.members & table.local:
            self._is_asking, self.was_refused, self._outcome = False, False, None
        elif was is not None and root.position.held.get(was) == key:
            self._outcome, self.was_refused = "bot" if self.going.how else None, False
            # One who handed over, and is no longer going, has changed their mind too late for the muster.
            self._is_asking |= was_away or was in end.members
        elif was in end.position.charter.people(end.members) and (table.me is None or was in root.gone):
            self._outcome = "retired" if table.me is not None else "friend"
        self.left_at = (self.left_at or root) if self._outcome else None

    def look(self, now: float) -> None:
        table, position = self._table, self._table.stance.base.position
        if self._outcome:
            self._depart(self._outcome, now)
            return
        if self.friend and self.friend.request.key not in self._knocks.open:
            self._emit(Status("roster.friend-gone", (("name", self.friend.name),)))
            self.take_seat()
        elif self.going.how and not table.stance.active and not table.log.tree.ends:
            # Put out, or knocked out, in the round that we were finishing.
            self._outcome, self.left_at = "retired", table.stance.base
        member = table.me if table.kept_for_us else roster.held_for(position, table.signer.public)
        self._knock(now, is_held=member is not None)
        held = SeatHeld(None) if member is None else SeatHeld(position.seat(member), self._is_asking)
        if held != self._told:
            self._told = held
            self._emit(held)

    def _knock(self, now: float, *, is_held: bool) -> None:
        table, knocks, key = self._table, self._knocks, self._table.signer.public
        if self._is_asking and not is_held:
            if table.stance.active:
                self._is_asking = not self._mesh.is_caught_up
            elif refusers := [table.charter.names[each] for each in knocks.refusers(knocks.own_request)]:
                self._emit(Status("roster.we-are-refused", (("names", refusers),)))
                self._is_asking, self.was_refused = False, True
            elif self._told.seat is not None:
                self._is_asking = False  # the bot that held our seat is out
        if not self._is_asking or table.stance.active or not table.stance.base.is_base:
            knocks.forget(key)
        elif (
            self._mesh.linked
            and (key in knocks.open or self._mesh.has_waited_enough)
            and (frame := knocks.knock(now))
        ):
            self._mesh.gossip(frame, None)

    def _depart(self, outcome: Outcome, now: float) -> None:
        self._gone_by = min(self._gone_by, now + WITNESS_SECONDS)
        if not self.has_gone and (self._is_known() or now >= self._gone_by):
            self.has_gone = True
            self._emit(Status(f"roster.goodbye-{outcome}"))

    def _is_known(self) -> bool:
        """Whether someone who plays at the next table has said `done` at ours, or has spoken there."""
        root, chain = self.left_at, self._table.chain
        if root is None or (end := root.founded_by) is None:
            return True  # we have not gone by a muster
        log = next(each.log for each in chain.followed if each.log.table == end.position.table)
        spoken = {log.charter.roster[person].key for person in log.charter.people(log.done[end])}
        spoken |= chain.signers_from(root.hash)
        charter = root.position.charter
        return any(charter.roster[person].key in spoken for person in charter.people(root.members))
