"""Keeps one process's copy of a game, and turns its seats' moves into signed messages.

Methods that sign return the entry without adding it. The caller makes it durable and sends it, and
hands it to `add` before it asks for anything else.

`charter`, `me`, `local`, `log` and `seats` are those of the table that we are at. `move_on` replaces
them when a change of roster has ended it.
"""

from itertools import pairwise
from typing import NamedTuple

from p2p_selbu.crypto.signing import Signer
from p2p_selbu.errors import CommandRefused, GameAborted
from p2p_selbu.game.view import Move, View
from p2p_selbu.protocol import branches, recovery
from p2p_selbu.protocol.chain import Chain
from p2p_selbu.protocol.intake import Fate, Intake
from p2p_selbu.protocol.node import Node
from p2p_selbu.protocol.position import Pledge, Position
from p2p_selbu.protocol.recovery import Viewpoint
from p2p_selbu.protocol.seat_signer import SeatSigner, bot_seed
from p2p_selbu.protocol.tree import SharedVerdicts
from p2p_selbu.protocol.wire.charter import Charter, Members
from p2p_selbu.protocol.wire.messages import (
    Aside,
    AsideBody,
    Ballot,
    Closing,
    Done,
    Entry,
    Leave,
    Muster,
    Vote,
    Whereabouts,
    sign,
)

_CHOICES = ("commit", "bid", "adjust", "play")


class Intent(NamedTuple):
    """What our person wants, as far as it decides what our seats sign."""

    without: Members = frozenset()  # those whom we want to go on without, at the table that we are at
    muster: Muster = Muster()  # what our seats say at the open one
    accepts_stand_in: bool = False  # whether to go on from an end that is `end_with_our_seat_held`


class Replica:
    """One process's copy of a game: its logs, and what its own seats should sign next."""

    def __init__(
        self, charter: Charter, seed: bytes, me: int | None, shared: SharedVerdicts | None = None
    ) -> None:
        """Begin at the first table. `me` is our person's member, or None for a spectator or a latecomer."""
        self.signer = Signer(seed)
        self.chain = Chain(charter, charter.run_by(() if me is None else (me,)), self.signer.public, shared)
        self.intent = Intent()
        self._seed = seed
        self._had_left = False
        self._nothing_to_close_at: dict[bytes, object] = {}
        self._sit(self.chain.followed[0], me)

    def _sit(self, intake: Intake, me: int | None) -> None:
        self.intake, self.log, self.me = intake, intake.log, me
        self.charter, self.local = self.log.charter, self.log.local
        self.seats = {member: self._seat_signer(member) for member in sorted(self.local)}
        self._present: Members = frozenset(range(len(self.charter.roster)))
        self._viewpoint = recovery.viewpoint_of(self.log, self.local, None, self._present)
        self._viewpoint_at: object = None
        self._reached: Node | None = None
        self._idle_at: object = None

    def _seat_signer(self, member: int) -> SeatSigner:
        has_our_key = self.charter.roster[member].key == self.signer.public
        seed = self._seed if member == self.me else bot_seed(self._seed, member)
        return SeatSigner(seed, member, self.signer if has_our_key else None)

    @property
    def viewpoint(self) -> Viewpoint:
        if self._viewpoint_at != (moment := (len(self.log.entries), self._present)):
            self._viewpoint_at = moment
            self._viewpoint = recovery.viewpoint_of(self.log, self.local, self._viewpoint, self._present)
        return self._viewpoint

    @property
    def final(self) -> Node | None:
        """The end of the whole game, if we have reached it for good."""
        end = self._end
        return None if end is None or end.position.successor else end

    @property
    def end_with_our_seat_held(self) -> Node | None:
        if self.me is None or not self.log.tree.ends:
            return None
        return recovery.end_with_our_seat_held(self.log, self.viewpoint, self.me)

    @property
    def whereabouts(self) -> dict[int, Whereabouts]:
        """Each person's newest addresses, also from before the roster changed."""
        return {
            member: told
            for log in (each.log for each in self.chain.followed)
            for member, told in log.whereabouts.items()
            if log.charter.roster[member].key == self.charter.roster[member].key
        }

    @property
    def has_left(self) -> bool:
        return self._had_left or any(self._has_signed_leave(member) for member in self.local)

    @property
    def may_sign(self) -> bool:
        """Whether our seats may sign. They may not while an entry of their own is known and not in effect."""
        return not self.chain.lacks_own_entries

    def check_branch(self) -> None:
        """Raise if we have no seat, and a split has left us with no game to follow."""
        chain, viewpoint = self.chain, self.viewpoint
        if viewpoint.active:
            return
        if branches.is_a_minoritys(chain, self.signer.public):
            raise GameAborted("roster.other-table")
        if self._end is None and branches.is_forsaken(chain, viewpoint):
            raise GameAborted("roster.forsaken")
        if self._end is None and branches.all_are_over(chain, viewpoint, self._present):
            raise GameAborted("roster.all-over")

    def set_present(self, members: Members) -> None:
        self._present = members

    def set_intent(self, intent: Intent) -> None:
        self.intent = intent

    def receive(self, blob: bytes) -> Fate:
        return self.chain.receive(blob)

    def add(self, entry: Entry) -> None:
        self.chain.add(entry)

    def move_on(self) -> bool:
        """Go to the next table, if this one has founded it and our seats have said that they are done."""
        end = self._end if self.log.tree.ends else None
        if end is None or end.position.successor is None or (self._unsaid(end) and not self.has_left):
            return False
        has_left, intake = self.has_left, self.chain.follow(end.position.successor)
        self._sit(intake, intake.log.charter.person_with(self.signer.public))
        # A leave dies with its table, and is signed again. It does not give up a seat that a bot holds.
        self._had_left = has_left and self.me is not None
        return True

    def me_at(self, position: Position) -> int | None:
        """Our person's place in the roster of any of the game's tables."""
        return (
            self.me
            if position.table_id == self.log.table_id
            else position.charter.person_with(self.signer.public)
        )

    def view_at(self, position: Position) -> View | None:
        """What our person saw of a deal, at this table or an earlier one."""
        me = self.me_at(position)
        if me is None or me not in position.hands:
            return None
        return (self.seats[me] if me == self.me else SeatSigner(self._seed, me)).view(position)

    def aside(self, member: int, body: AsideBody) -> Entry:
        return self.seats[member].sign_aside(self.log.table_id, body)

    def due(self) -> Entry | None:
        """Sign the next thing that one of our seats owes and that takes no choice."""
        if not self.may_sign:
            return None
        contested = sum(len(each.contested) for each in self.chain.followed)
        moment = len(self.chain.entries), contested, self._present, self.intent.without
        entry = None if moment == self._idle_at else self._due()
        self._idle_at = None if entry else moment
        return entry

    def _due(self) -> Entry | None:
        viewpoint = self.viewpoint
        if self.has_left:
            return self.leave()
        if closing := self._closing_due():
            return closing
        if end := self._end:
            unsaid = self._unsaid(end)
            return self.aside(min(unsaid), Done(end.hash)) if unsaid else None
        if viewpoint.base.is_base:
            if ballot := self._ballot_due():
                return self.aside(*ballot)
            if vote := self._vote_due():
                return vote
        position = viewpoint.tip.position
        for member in sorted(self._owing()):
            if body := self.seats[member].routine(position, self.intent.muster):
                return self.seats[member].sign_step(position, body)
        return None

    def questions(self) -> dict[int, View]:
        """Our members that must choose a bid or a card now, and what each can see."""
        position = self.viewpoint.tip.position
        if position.phase not in _CHOICES:
            return {}
        return {member: self.seats[member].view(position) for member in sorted(self._owing())}

    def secret_bid(self) -> int | None:
        """What our person has locked in, until the bids are shown."""
        position, me = self.viewpoint.tip.position, self.me
        if me is None or position.phase not in ("commit", "reveal"):
            return None
        pledge = position.bids.get(me)
        if not pledge and (entry := self.log.slots.get((me, position.hash))):
            said = self.log.tree.verdict(entry)
            pledge = None if isinstance(said, str) else Pledge(position.context(me), said.commitment)
        return self.seats[me].committed_bid(position, pledge) if pledge else None

    def answer(self, member: int, move: Move) -> Entry:
        view = self.questions().get(member)
        if view is None:
            raise CommandRefused("move.not-your-turn")
        view.check(move)
        seat, position = self.seats[member], self.viewpoint.tip.position
        return seat.sign_step(position, seat.chosen(position, move))

    def leave(self) -> Entry | None:
        """Sign the next of our seats' leaves. The person's comes first, and takes their bots along."""
        staying = [member for member in self.viewpoint.active if not self._has_signed_leave(member)]
        if not staying or not self.may_sign:
            return None
        return self.aside(min(staying, key=lambda m: (m != self.me, m)), Leave())

    @property
    def _end(self) -> Node | None:
        """The end of this table, if we have reached it for good."""
        if self._reached is None and self.log.tree.has_end:
            self._reached = self._end_ahead() or recovery.final(
                self.log, self.viewpoint, self.local, self._present
            )
            if self._reached is None and not self.viewpoint.active:
                followed = branches.end_to_follow(self.chain, self.viewpoint)
                self._reached = followed or branches.end_that_seats(
                    self.log, self.viewpoint, self.signer.public
                )
        return self._reached

    def _end_ahead(self) -> Node | None:
        """An end that we need no `done` to be sure of."""
        log = self.log
        if log.tree.root.position.phase == "over":
            return log.tree.root  # so many retired that the game is over
        ends = [(end, self.chain.signers_from(table_id)) for table_id, end in log.tree.ends.items()]
        for end, later in ends:
            if self.signer.public in later:  # a restart keeps to where we went, whoever went elsewhere
                return recovery.own_end(log, self.local) or end
        for end, later in ends:
            if later and not self.viewpoint.active and recovery.all_went_on(log, end, later):
                return end
        return self.end_with_our_seat_held if self.intent.accepts_stand_in else None

    def _unsaid(self, end: Node) -> Members:
        return (end.members & self.local) - self.log.done[end]

    def _has_signed_leave(self, member: int) -> bool:
        return not self.log.has_room(member, Leave)

    def _owing(self) -> Members:
        viewpoint = self.viewpoint
        if viewpoint.is_balloting or self.has_left or self._end or not self.may_sign:
            return frozenset()
        stopped = self._ballot_due() is not None if viewpoint.base.is_base else bool(self.log.proven)
        return frozenset() if stopped else self.log.owing(viewpoint.tip) & viewpoint.active

    def _ballot_due(self) -> tuple[int, Ballot] | None:
        log = self.log
        has_grounds = log.proven or log.votes or log.ballots
        return (
            recovery.ballot_due(log, self.viewpoint, self.local, self.intent.without) if has_grounds else None
        )

    def _vote_due(self) -> Entry | None:
        viewpoint = self.viewpoint
        if not (without := self.intent.without - viewpoint.out):
            return None
        vote = viewpoint.vote(without)
        for member in sorted(viewpoint.active.difference(self.log.votes.get(vote, ()))):
            if self.log.has_room(member, Vote):
                return self.aside(member, vote)
        return None

    def _closing_due(self) -> Entry | None:
        """Sign the next `Closing` that we owe.

        It may be at an earlier table, which a newcomer or a slow seat must still get through.
        """
        tips = [(each, later.log.tree.root.founded_by) for each, later in pairwise(self.chain.followed)]
        here = [] if self.me is None else [(self.intake, self._end or self.viewpoint.tip)]
        for intake, tip in [*tips, *here]:
            log, contested = intake.log, intake.log.contested | intake.contested
            moment = len(log.entries), len(contested), tip
            if not (contested or log.ballots) or self._nothing_to_close_at.get(log.table_id) == moment:
                continue
            assert tip is not None
            if not log.local or (me := self.me_at(tip.position)) is None or not log.has_room(me, Closing):
                continue
            for node in recovery.in_doubt(log, tip, log.local, contested):
                ids = tuple(entry.id for entry in node.closing)
                if (me, ids) not in log.closings:
                    return sign(self.signer, Aside(log.table_id, me, Closing(ids)))
            self._nothing_to_close_at[log.table_id] = moment
        return None
