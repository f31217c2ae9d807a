"""Our own person's coming and going: asking for a seat, giving it up after the round, and taking it back."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal

from p2p_selbu.client.interface import Emit
from p2p_selbu.client.notices import (
    Caution,
    Cautions,
    Going,
    Goodbye,
    RelayCaution,
    SeatHeld,
    SeatRefused,
    Status,
)
from p2p_selbu.errors import CommandRefused
from p2p_selbu.peer.mesh import Mesh
from p2p_selbu.peer.roster import ways_out
from p2p_selbu.peer.roster.knocks import REPEAT_SECONDS, HeardKnock, KnockChannel
from p2p_selbu.peer.roster.relay import RelayNeed
from p2p_selbu.peer.seat_claim import HAND_OVER, RELAY, RETIRE
from p2p_selbu.protocol import roster
from p2p_selbu.protocol.node import Node
from p2p_selbu.protocol.replica import Replica
from p2p_selbu.protocol.wire.messages import Muster

WITNESS_SECONDS = 15  # how long one who has gone waits to hear that another player knows it
MUSTER_WAIT_SECONDS = 30  # for another program to sign that it stays; well short of counting as silent

Outcome = Literal["retired", "friend", "bot"]


class OwnSeat:
    """Knocks while our person wants a seat, and knows when they have given theirs up."""

    def __init__(
        self, replica: Replica, mesh: Mesh, knocks: KnockChannel, emit: Emit, set_auto: Callable[[bool], None]
    ) -> None:
        self.going = Going(None)
        self.friend: HeardKnock | None = None
        self.left_at: Node | None = None  # our person is told nothing past this
        self.has_gone = False  # and may exit
        self.was_refused = False
        self._replica = replica
        self._mesh = mesh
        self._knocks = knocks
        self._emit = emit
        self._set_auto = set_auto
        self._is_asking = self._was_auto = False
        self._outcome: Outcome | None = None
        self._gone_by = math.inf
        self._told = SeatHeld(None)
        self._relay = RelayNeed(replica, mesh)
        self._may_relay, self._has_relayed = True, False
        self._cautions = Cautions(())
        self._warned: set[Caution] = set()  # since our person said that they go
        self._waited: tuple[Node | None, float] = None, 0  # the muster that we hold back, and since when
        self._given_up: Node | None = None  # a muster that we waited at in vain
        self._knocking_since = math.inf
        self._last_base: Node | None = None
        self._due_at: Node | None = None  # a muster that our request was in good time for

    @property
    def told_up_to(self) -> Node | None:
        """Where the game ends for our person's screen. A relay watches on."""
        return None if self._has_relayed else self.left_at

    @property
    def word(self) -> str | None:
        """What our `whereabouts` tell the others of our going."""
        if self._outcome:
            return RELAY if self.going.relay_for else None
        return (
            None if self.going.is_put_off else {"bot": HAND_OVER, "retire": RETIRE}.get(self.going.how or "")
        )

    @property
    def is_needed_again(self) -> bool:
        """Whether the journal must outlive this run: a bot holds the seat, or the others may wait for us."""
        is_held = (
            roster.held_for(self._replica.viewpoint.base.position, self._replica.signer.public) is not None
        )
        return is_held or not self._is_known()

    def request_seat(self) -> None:
        """For a new seat, unless we turn out to have one."""
        self._is_asking = True

    def leave_after_round(
        self, how: Literal["retire", "bot", "friend"], friend: HeardKnock | None, *, is_auto: bool
    ) -> None:
        replica = self._replica
        if not replica.viewpoint.active:
            raise CommandRefused("table.spectator" if replica.me is None else "roster.already-out")
        if how == "friend" and replica.me not in replica.viewpoint.active:
            raise CommandRefused("roster.already-out")
        cautions = self._find_cautions()
        if refusal := next((each for each in cautions if each.way == how and each.is_refusal), None):
            raise CommandRefused(refusal.key, names=refusal.names)
        if self.going.how is None:
            self._was_auto = is_auto
        self.going, self.friend = self._as_it_stands(Going(how, friend.name if friend else None)), friend
        self._set_auto(True)
        self._emit(self.going)
        self._warned.clear()
        self._warn(cautions)

    def set_relay(self, *, on: bool) -> None:
        if self._may_relay and not on and self._relay.names:
            self._tell("leaving.relay.declined", self._relay.names)
        self._may_relay = on

    def may_muster(self, ours: Muster, now: float) -> bool:
        """Whether to sign this muster now. If it would leave nobody, our going is taken back first."""
        if not self._replica.viewpoint.active:
            return True
        tip = self._replica.viewpoint.tip
        verdict = ways_out.muster_verdict(self._replica, ours)
        if isinstance(verdict, Caution):
            self._tell(verdict.key, verdict.names)
            self.take_seat()
        elif verdict == "wait" or (ours.going in ("bot", "friend") and self._may_be_needed):
            since = self._waited[1] if self._waited[0] is tip else now
            self._waited = tip, since
            if now - since < MUSTER_WAIT_SECONDS:
                return False
            self._given_up = tip
            self._update_going()
        return True

    def stay(self) -> None:
        if self.going.how:
            self.going, self.friend, self._may_relay = Going(None), None, True
            self._emit(self.going)

    def take_seat(self) -> None:
        if self._outcome is None and self.going.how:
            self.stay()
            self._set_auto(self._was_auto)
        elif self._outcome is None and self._told.seat is not None:
            self._is_asking = True
            self._replica.accepts_stand_in = bool(self._replica.end_with_our_seat_held)
        else:
            raise CommandRefused("roster.nothing-to-take")

    def after_change(self, *, was_away: bool) -> None:
        """We are at a new table. One who was only silent must ask for the seat back themselves."""
        replica, key = self._replica, self._replica.signer.public
        root, end = replica.log.tree.root, replica.log.tree.root.founded_by
        assert end is not None
        was = end.position.charter.person_with(key)
        if root.members & replica.local:
            self._is_asking, self.was_refused, self._outcome = False, False, None
        elif was is not None and root.position.held.get(was) == key:
            self._outcome, self.was_refused = "bot" if self.going.how else None, False
            # One who handed over, and is no longer going, has changed their mind too late for the muster.
            self._is_asking |= was_away or was in end.members
        elif was in end.position.charter.people(end.members) and (replica.me is None or was in root.gone):
            self._outcome = "retired" if replica.me is not None else "friend"
        self.left_at = (self.left_at or root) if self._outcome else None

    def look_at_others(self, now: float, arriving: Sequence[HeardKnock]) -> None:
        """Tell the screen what leaving would do to the others, and stay while they need us as a relay."""
        self._relay.look(now, arriving, self.friend)
        self._update_going()
        if not self._replica.final and (cautions := Cautions(tuple(self._find_cautions()))) != self._cautions:
            self._cautions = cautions
            self._emit(cautions)
            self._warn(cautions.open)

    def poll(self, now: float) -> None:
        replica, position = self._replica, self._replica.viewpoint.base.position
        if self._outcome:
            self._depart(self._outcome, now)
            return
        if self.friend and self.friend.request.key not in self._knocks.open:
            self._emit(Status("roster.friend-gone", name=self.friend.name))
            self.take_seat()
        elif self.going.how and not replica.viewpoint.active and not replica.log.tree.ends:
            # Put out, or knocked out, in the round that we were finishing.
            self._outcome, self.left_at = "retired", replica.viewpoint.base
        member = (
            replica.me if replica.end_with_our_seat_held else roster.held_for(position, replica.signer.public)
        )
        self._knock(now, is_held=member is not None)
        self._check_musters(now, is_held=member is not None)
        held = SeatHeld(None) if member is None else SeatHeld(position.seat(member), self._is_asking)
        if held != self._told:
            self._told = held
            self._emit(held)

    def _knock(self, now: float, *, is_held: bool) -> None:
        replica, knocks, key = self._replica, self._knocks, self._replica.signer.public
        if self._is_asking and not is_held:
            if replica.viewpoint.active:
                self._is_asking = not self._mesh.is_caught_up
            elif refusers := [replica.charter.names[each] for each in knocks.refusers(knocks.own_request)]:
                self._emit(SeatRefused(refusers))
                self._is_asking, self.was_refused = False, True
            elif self._told.seat is not None:
                self._is_asking = False  # the bot that held our seat is out
        if not self._is_asking or replica.viewpoint.active or not replica.viewpoint.base.is_base:
            knocks.forget(key)
        elif (
            self._mesh.linked
            and (key in knocks.open or self._mesh.has_waited_enough)
            and (frame := knocks.knock(now))
        ):
            self._mesh.gossip(frame, None)

    @property
    def _may_be_needed(self) -> bool:
        return self._may_relay and self._relay.is_unsure

    def _find_cautions(self) -> list[Caution]:
        position = self._replica.viewpoint.base.position
        is_returning = any(roster.held_for(position, key) is not None for key in self._knocks.open)
        return ways_out.cautions(self._replica, self._relay.names, is_anyone_returning=is_returning)

    def _as_it_stands(self, going: Going) -> Going:
        """A relay must stay on the roster, or the others would not trust what it says of who is reachable.

        One who retires does. One who hands over does not, and so keeps the seat for as long as it relays.
        """
        relay_for = self._relay.names if self._may_relay else ()
        keeps_seat = bool(relay_for) and going.how != "retire" and self._outcome is None
        return replace(going, relay_for=relay_for, is_put_off=keeps_seat or self._is_waiting_in_vain)

    @property
    def _is_waiting_in_vain(self) -> bool:
        return self._given_up is self._replica.viewpoint.tip

    def _update_going(self) -> None:
        if self.going.how and not self.has_gone and (going := self._as_it_stands(self.going)) != self.going:
            if self.going.relay_for and self._may_relay and not going.relay_for:
                self._emit(Status("leaving.relay.over"))
            self.going = going
            if going.relay_for or not (self._outcome or self._replica.final):
                self._emit(going)

    def _check_musters(self, now: float, *, is_held: bool) -> None:
        """Say so if a muster has closed without our request for the held seat, made in good time."""
        replica, key, base = self._replica, self._replica.signer.public, self._replica.viewpoint.base
        is_new, self._last_base = base is not self._last_base, base
        if not (is_held and key in self._knocks.open and self._mesh.linked) or replica.viewpoint.active:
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

    def _warn(self, cautions: Sequence[Caution]) -> None:
        """Tell each warning about our way of going once, also one that arises while we finish the round."""
        for each in cautions:
            is_told_elsewhere = each.is_refusal or isinstance(each, RelayCaution)
            if each.way == self.going.how and not is_told_elsewhere and each not in self._warned:
                self._warned.add(each)
                self._tell(each.key, each.names)

    def _tell(self, key: str, names: Sequence[str]) -> None:
        self._emit(Status(key, names=names))

    def _depart(self, outcome: Outcome, now: float) -> None:
        self._has_relayed |= bool(self.going.relay_for)
        if self.going.relay_for or self._may_be_needed:
            return
        self._gone_by = min(self._gone_by, now + WITNESS_SECONDS)
        if not self.has_gone and (self._is_known() or now >= self._gone_by):
            self.has_gone = True
            self._emit(Goodbye(outcome))

    def _is_known(self) -> bool:
        """Whether someone who plays at the next table has said `done` at ours, or has spoken there."""
        root, chain = self.left_at, self._replica.chain
        if root is None or (end := root.founded_by) is None:
            return True  # we have not gone by a muster
        log = next(each.log for each in chain.followed if each.log.table_id == end.position.table_id)
        spoken = {log.charter.roster[person].key for person in log.charter.people(log.done[end])}
        spoken |= chain.signers_from(root.hash)
        charter = root.position.charter
        return any(charter.roster[person].key in spoken for person in charter.people(root.members))
