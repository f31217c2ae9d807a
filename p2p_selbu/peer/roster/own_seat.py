"""Asks for a seat for our person, gives it up after the round, and takes it back.

    TurnedAway <--- a no --- Asking <--- request_seat, take_seat ---+
                               |                                    |
                               +--------- we have a seat ------> Staying <------+
                                                                    |           | take_seat, stay
                                                  leave_after_round +------> Leaving
                                                                                | the muster, or a vote
    Gone <--- no relay is needed, and another knows or time is up --- Departing <+

The state is what our person wants. Whether we play, watch, or have a seat held for us is in the log.
So a muster can also lead to `Departing` from `Staying`, if it was taken back too late, and back from
`Departing`, if we turn out to be seated.
"""

from collections.abc import Callable, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from p2p_selbu.client.interface import Emit, Latest
from p2p_selbu.client.notices import Caution, Going, Goodbye, SeatHeld, SeatRefused, Status
from p2p_selbu.errors import CommandRefused
from p2p_selbu.game.events import Seated
from p2p_selbu.peer.mesh import Mesh
from p2p_selbu.peer.roster import ways_out
from p2p_selbu.peer.roster.knocks import HeardKnock, KnockChannel, PassedOverWatch
from p2p_selbu.peer.roster.put_off import PutOff
from p2p_selbu.peer.roster.take_over import SeatUnavailable, SeatWish
from p2p_selbu.peer.seat_claim import HAND_OVER, RELAY, RETIRE
from p2p_selbu.protocol import roster
from p2p_selbu.protocol.node import Node
from p2p_selbu.protocol.replica import Replica
from p2p_selbu.protocol.wire.messages import Muster

WITNESS_SECONDS = 15  # how long one who has gone waits to hear that another player knows it


class Staying(Struct, frozen=True):
    """The state in which our person plays or watches, and wants no change."""


class Asking(Struct, frozen=True):
    """The state in which we ask for a new seat, or for the one that a bot holds."""


class TurnedAway(Struct, frozen=True):
    """The state in which somebody has said no to our request for a seat."""


class Leaving(Struct, frozen=True):
    """The state in which our bot finishes the round, and the seat is given up at the next muster."""

    how: Literal["retire", "bot", "friend"]
    friend: HeardKnock | None
    was_auto: bool  # whether our bot played before, too


class Departing(Struct, frozen=True):
    """The state in which the seat is given up, and we wait until the others can do without our program."""

    outcome: Literal["retired", "friend", "bot"]
    at: Node
    leaving: Leaving | None = None  # unless our person has taken it back
    until: float | None = None  # from when we were first not needed as a relay


class Gone(Struct, frozen=True):
    """The state in which we have said goodbye, and may exit."""

    at: Node


SeatState = Staying | Asking | TurnedAway | Leaving | Departing | Gone
SeatEvent = Literal["ask", "refused", "no-need", "stay", "seated", "held", "goodbye"] | Leaving | Departing


def seat_after(state: SeatState, event: SeatEvent) -> SeatState:
    """Gives the state that an event leads to. Any other pair changes nothing."""
    match state, event:
        case Staying() | TurnedAway(), "ask":
            return Asking()
        case Asking(), "refused":
            return TurnedAway()
        case (Asking(), "no-need" | "seated") | (TurnedAway(), "seated" | "held") | (Leaving(), "stay"):
            return Staying()
        case Staying() | Asking() | TurnedAway() | Leaving(), Leaving() | Departing() as new:
            return replace(new, leaving=_leaving(state)) if isinstance(new, Departing) else new
        case Departing() as old, Departing() as new:
            return replace(old, outcome=new.outcome, until=old.until or new.until)
        case Departing() as old, Leaving() | "stay":
            return replace(old, leaving=event if isinstance(event, Leaving) else None)
        case Departing(leaving=leaving), "seated" | "held":
            return leaving or Staying()
        case Departing(at=at), "goodbye":
            return Gone(at)
    return state


def _leaving(state: SeatState) -> Leaving | None:
    return state if isinstance(state, Leaving) else state.leaving if isinstance(state, Departing) else None


def _takers(root: Node, key: bytes) -> list[str]:
    """Name whoever has taken over this key's held seat at the founding of a table, if anyone has."""
    assert root.founded_by is not None
    member = root.founded_by.position.held_member(key)
    takers = (each for each in root.events if isinstance(each, Seated) and each.how == "take-over")
    return [each.name for each in takers if root.position.seating[each.seat] == member]


class OwnSeat:
    """Knocks while our person wants a seat, and knows when they have given theirs up."""

    def __init__(
        self, replica: Replica, mesh: Mesh, knocks: KnockChannel, emit: Emit, set_auto: Callable[[bool], None]
    ) -> None:
        self.state: SeatState = Staying()
        self.put_off = PutOff(replica, mesh, emit)
        self.wish = SeatWish(replica, mesh, knocks, emit)
        self._replica = replica
        self._mesh = mesh
        self._knocks = knocks
        self._emit = emit
        self._set_auto = set_auto
        self._held = Latest(emit, SeatHeld(None))
        self._cautions = ways_out.CautionFeed(emit)
        self._passed_over = PassedOverWatch(replica, emit)
        self._taken_by: list[str] = []  # who has taken over our held seat, until the screen is told

    @property
    def is_asking(self) -> bool:
        return self.state == Asking()

    @property
    def friend(self) -> HeardKnock | None:
        return leaving.friend if (leaving := _leaving(self.state)) else None

    @property
    def was_refused(self) -> bool:
        return isinstance(self.state, TurnedAway)

    @property
    def has_gone(self) -> bool:
        return isinstance(self.state, Gone)

    @property
    def left_at(self) -> Node | None:
        return self.state.at if isinstance(self.state, Departing | Gone) else None

    @property
    def told_up_to(self) -> Node | None:
        """The last position that our person's screen is told of, once we have left. None for a relay."""
        return None if self.put_off.has_relayed else self.left_at

    @property
    def word(self) -> str | None:
        """The word in our `whereabouts` that tells the others how we are leaving, if we are."""
        going = self.put_off.going
        if self.left_at:
            return RELAY if going.relay_for else None
        return None if going.is_put_off else {"bot": HAND_OVER, "retire": RETIRE}.get(going.how or "")

    @property
    def is_needed_again(self) -> bool:
        """Whether the journal must outlive this run: a bot holds the seat, or the others may wait for us."""
        position = self._replica.viewpoint.base.position
        return roster.held_for(position, self._replica.signer.public) is not None or not self._is_known()

    def request_seat(self) -> None:
        """Ask for a new seat, unless we turn out to have one."""
        self._change("ask")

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
        earlier = _leaving(self.state)
        self._change(Leaving(how, friend, earlier.was_auto if earlier else is_auto))
        self._set_auto(True)
        self.put_off.announce(Going(how, friend.name if friend else None), has_left=bool(self.left_at))
        self._cautions.warn_anew(cautions, how)

    def muster(self, requests: tuple[bytes, ...], stand_ins: tuple[int, ...]) -> Muster:
        """Make a muster that lets these in, and says whether we stay."""
        going, key = self.put_off.going, self.friend.request.key if self.friend else None
        if not going.is_put_off:
            return Muster(going.how or "stay", key, requests, stand_ins)
        # The friend waits for our seat, and would otherwise be given a new one.
        friends = {knock.frame for knock in self._knocks.open.values() if knock.request.key == key}
        return Muster("stay", None, tuple(frame for frame in requests if frame not in friends), stand_ins)

    def may_muster(self, ours: Muster, now: float) -> bool:
        """Whether to sign this muster now. If it would leave nobody, our going is taken back first."""
        if not self._replica.viewpoint.active:
            return True
        verdict = ways_out.muster_verdict(self._replica, ours)
        if isinstance(verdict, Caution):
            self._emit(Status(verdict.key, names=verdict.names))
            self.take_seat()
        elif verdict == "wait" or (ours.going in ("bot", "friend") and self.put_off.may_be_needed):
            return self.put_off.has_waited_in_vain(now)
        return True

    def stay(self) -> None:
        if _leaving(self.state):
            self._change("stay")
            self.put_off.cancel()

    def take_seat(self) -> None:
        """Cancel our leaving, or else ask for the seat that a bot holds."""
        if isinstance(state := self.state, Leaving):
            self.stay()
            self._set_auto(state.was_auto)
        elif not self.left_at and self._held.notice.seat is not None:
            self._change("ask")
        else:
            raise CommandRefused("roster.nothing-to-take")

    def after_change(self, *, was_away: bool) -> None:
        """Update our state at a new table: we are seated, a bot holds our seat, or we have left."""
        replica, key = self._replica, self._replica.signer.public
        root, end = replica.log.tree.root, replica.log.tree.root.founded_by
        assert end is not None
        was = end.position.charter.person_with(key)
        if root.members & replica.local:
            self._change("seated")
            self.wish.end()
            self._taken_by = []
        elif takers := _takers(root, key):
            if self.wish.name is None:  # or else we know, and are asking for it again
                self._taken_by = takers
                self._change("no-need")
        elif was is not None and root.position.held.get(was) == key:
            self._change(Departing("bot", root) if _leaving(self.state) else "held")
            # One who handed over, and is no longer going, has changed their mind too late for the muster.
            if was_away or was in end.members:
                self._change("ask")
        elif was in end.position.charter.people(end.members) and (replica.me is None or was in root.gone):
            self._change(Departing("retired" if replica.me is not None else "friend", root))

    def look_at_others(self, now: float, arriving: Sequence[HeardKnock]) -> None:
        """Tell the screen what leaving would do to the others, and stay while they need us as a relay."""
        self.put_off.relay.look(now, arriving, self.friend)
        if not self.has_gone:
            self.put_off.update(has_left=bool(self.left_at))
        if not self._replica.final:
            self._cautions.update(self._find_cautions(), self.put_off.going.how)

    def poll(self, now: float) -> None:
        """Do what our state needs just now: knock, finish leaving, or say that a bot holds our seat."""
        replica, position = self._replica, self._replica.viewpoint.base.position
        key = replica.signer.public
        match self.state:
            case Departing() as departing:
                self._depart(departing, now)
                return
            case Gone():
                return
            case Leaving(friend=HeardKnock() as friend) if friend.request.key not in self._knocks.open:
                self._emit(Status("roster.friend-gone", name=friend.name))
                self.take_seat()
            case Leaving() if not replica.viewpoint.active and not replica.log.tree.ends:
                # Put out, or knocked out, in the round that we were finishing.
                self._change(Departing("retired", replica.viewpoint.base))
        if self._taken_by:
            self._emit(SeatRefused(self._taken_by, is_taken=True))
            self._taken_by = []
        member = replica.me if replica.end_with_our_seat_held else roster.held_for(position, key)
        self._knock(now, is_held=member is not None)
        is_heard = member is not None and key in self._knocks.open and bool(self._mesh.linked)
        self._passed_over.look(now, is_knocking=is_heard and not replica.viewpoint.active)
        held = SeatHeld(None) if member is None else SeatHeld(position.seat(member), self.is_asking)
        self._held.tell(held)

    def _change(self, event: SeatEvent) -> None:
        self.state = seat_after(self.state, event)

    def _knock(self, now: float, *, is_held: bool) -> None:
        """Repeat our request while we are `Asking`, and stop once it is refused or needless."""
        replica, knocks, key = self._replica, self._knocks, self._replica.signer.public
        if self.is_asking and not is_held:
            if replica.viewpoint.active:
                self._change("no-need" if self._mesh.is_caught_up else "ask")
            elif refusers := [replica.charter.names[each] for each in knocks.refusers(knocks.own_request)]:
                self._emit(SeatRefused(refusers))
                self._change("refused")
            elif self._held.notice.seat is not None and self.wish.name is None:
                self._change("no-need")  # the bot that held our seat is out
        if not self.is_asking or replica.viewpoint.active or not replica.viewpoint.base.is_base:
            knocks.forget(key)
        elif self._mesh.linked and (key in knocks.open or self._mesh.has_waited_enough):
            if not (is_held or self._knows_which_seat(now)):
                knocks.forget(key)
            elif frame := knocks.knock(now):
                self._mesh.gossip(frame, None)

    def _knows_which_seat(self, now: float) -> bool:
        try:
            return self.wish.is_ready(now)
        except SeatUnavailable:
            self._change("no-need" if self._replica.chain.has_seated_us else "refused")
            raise

    def _find_cautions(self) -> list[Caution]:
        position = self._replica.viewpoint.base.position
        is_returning = any(roster.held_for(position, key) is not None for key in self._knocks.open)
        return ways_out.cautions(self._replica, self.put_off.relay.names, is_anyone_returning=is_returning)

    def _depart(self, state: Departing, now: float) -> None:
        if self.put_off.going.relay_for or self.put_off.may_be_needed:
            return
        until = state.until or now + WITNESS_SECONDS
        self._change(replace(state, until=until))
        if self._is_known() or now >= until:
            self._change("goodbye")
            self._emit(Goodbye(state.outcome))

    def _is_known(self) -> bool:
        """Whether our leaving is known to someone who plays at the next table.

        It is once one of them has said `done` at our table, or has signed anything at the next.
        """
        root, chain = self.left_at, self._replica.chain
        if root is None or (end := root.founded_by) is None:
            return True  # we have not gone by a muster
        log = next(each.log for each in chain.followed if each.log.table_id == end.position.table_id)
        spoken = {log.charter.roster[person].key for person in log.charter.people(log.done[end])}
        spoken |= chain.signers_from(root.hash)
        charter = root.position.charter
        return any(charter.roster[person].key in spoken for person in charter.people(root.members))
