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
        self.has_gone = False  # and may exit
        self.is_needed_again = False  # whether the journal must outlive that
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
            self._table.follows_half = bool(self._table.kept_for_us)
        else:
            raise CommandRefused("roster.nothing-to-take")

    def after_change(self, *, was_away: bool) -> None:
        """We are at a new table. One who was only silent must ask for the seat back themselves."""
        table, key = self._table, self._table.signer.public
        root, end = table.log.tree.root.position, table.log.tree.root.founded_by
        assert end is not None
        was = end.position.charter.person_with(key)
        if root.members & table.local:
            self._is_asking, self.was_refused, self._outcome = False, False, None
        elif was is not None and root.held.get(was) == key:
            self._outcome = "bot" if self.going.how else None
            self._is_asking |= was_away
        elif was in end.position.charter.people(end.members):
            self._outcome = "retired" if table.me is not None else "friend"

    def look(self, now: float) -> None:
        table, position = self._table, self._table.stance.base.position
        if self._outcome:
            self._depart(self._outcome, now)
            return
        if self.friend and self.friend.request.key not in self._knocks.open:
            self._emit(Status("roster.friend-gone", (("name", self.friend.name),)))
            self.take_seat()
        elif self.going.how and not table.stance.active and not table.log.tree.ends:
            self._outcome = "retired"  # put out, or knocked out, in the round that we were finishing
        member = table.me if table.kept_for_us else roster.held_for(position, table.signer.public)
        self._knock(now, is_held=member is not None)
        held = SeatHeld(None) if member is None else SeatHeld(position.seat(member), self._is_asking)
        if held != self._told:
            self._told = held
            self._emit(held)

    def _knock(self, now: float, *, is_held: bool) -> None:
        table, knocks, key = self._table, self._knocks, self._table.signer.public
        if self._is_asking and not is_held:
            if refusers := [table.charter.names[each] for each in knocks.refusers(knocks.own_request)]:
                self._emit(Status("roster.we-are-refused", (("names", refusers),)))
                self._is_asking, self.was_refused = False, True
            elif self._mesh.is_caught_up and table.stance.active:
                self._is_asking = False
            elif self._told.seat is not None and not table.stance.active:
                self._is_asking = False  # the bot that held our seat is out
        if not self._is_asking or table.stance.active or not table.stance.base.is_base:
            knocks.open.pop(key, None)
        elif (
            self._mesh.linked
            and (key in knocks.open or self._mesh.is_caught_up)
            and (frame := knocks.knock(now))
        ):
            self._mesh.gossip(frame, None)

    def _depart(self, outcome: Outcome, now: float) -> None:
        """Our seal ended the table. If nobody else has it, they will wait for us, so the journal stays."""
        self._gone_by = min(self._gone_by, now + WITNESS_SECONDS)
        log, end = self._table.chain.followed[-2:][0].log, self._table.log.tree.root.founded_by
        others = end.members - log.local if end else frozenset()
        is_known = end is None or not others or not others.isdisjoint(log.done[end])
        if not self.has_gone and (is_known or now >= self._gone_by):
            self.has_gone, self.is_needed_again = True, outcome == "bot" or not is_known
            self._emit(Status(f"roster.goodbye-{outcome}"))
