"""A table as one process has it, and the place where its seats' moves are turned into signed messages.

Methods that sign return the entry without adding it. The caller makes it durable and sends it, and
hands it to `add` before it asks for anything else.
"""

from p2p_selbu.errors import CommandRefused
from p2p_selbu.game.view import Move, View
from p2p_selbu.protocol import recovery
from p2p_selbu.protocol.charter import Charter, Members
from p2p_selbu.protocol.intake import Fate, Intake
from p2p_selbu.protocol.log import Log
from p2p_selbu.protocol.messages import AsideBody, Closing, Done, Entry, Leave, Vote
from p2p_selbu.protocol.node import Node
from p2p_selbu.protocol.position import Pledge
from p2p_selbu.protocol.recovery import Stance
from p2p_selbu.protocol.seat_signer import SeatSigner, bot_seed

_CHOICES = ("commit", "bid", "adjust", "play")


class Replica:
    """One process's copy of a table: the log, and what its own seats should sign next."""

    def __init__(self, charter: Charter, seed: bytes, me: int | None) -> None:
        """`me` is the person's place in the roster, or None for a spectator."""
        self.charter = charter
        self.me = me
        self.local = charter.run_by(() if me is None else (me,))
        self.log = Log(charter, self.local)
        self.intake = Intake(self.log)
        self.seats = {m: SeatSigner(seed if m == me else bot_seed(seed, m), m) for m in sorted(self.local)}
        self.wish: Members = frozenset()  # those whom our person wants to go on without
        self._present: Members = frozenset(range(len(charter.roster)))
        self._stance = recovery.take_stance(self.log, self.local, None, self._present)
        self._stance_at: object = None
        self._final: Node | None = None
        self._idle_at: object = None

    @property
    def stance(self) -> Stance:
        if self._stance_at != (moment := (len(self.log.entries), self._present)):
            self._stance_at = moment
            self._stance = recovery.take_stance(self.log, self.local, self._stance, self._present)
        return self._stance

    @property
    def final(self) -> Node | None:
        self._final = self._final or recovery.final(self.log, self.stance, self.local, self._present)
        return self._final

    @property
    def has_left(self) -> bool:
        return any(self._has_signed_leave(member) for member in self.local)

    @property
    def may_sign(self) -> bool:
        """False while we know of something that our seats have signed, and cannot yet act on it."""
        return not self.intake.lacks_own_entries

    def set_present(self, members: Members) -> None:
        self._present = members

    def receive(self, blob: bytes) -> Fate:
        return self.intake.receive(blob)

    def add(self, entry: Entry) -> None:
        self.intake.add(entry)

    def aside(self, member: int, body: AsideBody) -> Entry:
        return self.seats[member].sign_aside(self.log.table, body)

    def due(self) -> Entry | None:
        """The next thing that one of our seats owes and that takes no choice."""
        if not self.may_sign:
            return None
        moment = len(self.log.entries), len(self.intake.contested), self._present, self.wish
        entry = None if moment == self._idle_at else self._due()
        self._idle_at = None if entry else moment
        return entry

    def _due(self) -> Entry | None:
        stance = self.stance
        if self.has_left:
            return self.leave()
        if closing := self._closing_due():
            return closing
        if final := self.final:
            unsaid = (final.members & self.local) - self.log.done[final]
            return self.aside(min(unsaid), Done(final.hash)) if unsaid else None
        if stance.base.is_base:
            if ballot := recovery.ballot_due(self.log, stance, self.local, self.wish):
                return self.aside(*ballot)
            if vote := self._vote_due():
                return vote
        position = stance.tip.position
        for member in sorted(self._owing()):
            if body := self.seats[member].routine(position):
                return self.seats[member].sign_step(position, body)
        return None

    def questions(self) -> dict[int, View]:
        """Our members that must choose a bid or a card now, and what each can see."""
        position = self.stance.tip.position
        if position.phase not in _CHOICES:
            return {}
        return {member: self.seats[member].view(position) for member in sorted(self._owing())}

    def secret_bid(self) -> int | None:
        """What our person has locked in, until the bids are shown."""
        position, me = self.stance.tip.position, self.me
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
        seat, position = self.seats[member], self.stance.tip.position
        return seat.sign_step(position, seat.chosen(position, move))

    def leave(self) -> Entry | None:
        """The next of our seats' leaves. The person's comes first, and takes their bots along."""
        staying = [member for member in self.stance.active if not self._has_signed_leave(member)]
        if not staying or not self.may_sign:
            return None
        return self.aside(min(staying, key=lambda m: (m != self.me, m)), Leave())

    def _has_signed_leave(self, member: int) -> bool:
        return not self.log.has_room(member, Leave)

    def _owing(self) -> Members:
        stance = self.stance
        if stance.is_balloting or self.has_left or self.final or not self.may_sign:
            return frozenset()
        if stance.base.is_base:
            stopped = recovery.ballot_due(self.log, stance, self.local, self.wish) is not None
        else:
            stopped = bool(self.log.proven)
        return frozenset() if stopped else self.log.owing(stance.tip) & stance.active

    def _vote_due(self) -> Entry | None:
        stance = self.stance
        if not (without := self.wish - stance.out):
            return None
        vote = stance.vote(without)
        for member in sorted(stance.active.difference(self.log.votes.get(vote, ()))):
            if self.log.has_room(member, Vote):
                return self.aside(member, vote)
        return None

    def _closing_due(self) -> Entry | None:
        log, contested = self.log, self.log.contested | self.intake.contested
        if self.me is None or not (contested or log.ballots) or not log.has_room(self.me, Closing):
            return None
        for node in recovery.in_doubt(log, self.final or self.stance.tip, self.local, contested):
            ids = tuple(entry.id for entry in node.closing)
            if (self.me, ids) not in log.closings:
                return self.aside(self.me, Closing(ids))
        return None
