"""Tracks whom the table is waiting for, and whom our person wishes to go on without.

These are the only clocks in the protocol, and they prove nothing: they decide what is shown, and
when a player may vote.
"""

from collections import defaultdict
from collections.abc import Sequence

from p2p_selbu.client.interface import Emit, Latest
from p2p_selbu.client.notices import Status, Voted, Waiting
from p2p_selbu.errors import CommandRefused
from p2p_selbu.peer.mesh import UNREACHABLE_SECONDS
from p2p_selbu.protocol.replica import Replica
from p2p_selbu.protocol.wire.charter import Members
from p2p_selbu.ratelimit import Stopwatch

SILENCE_SECONDS = 60
BEHIND_NEWCOMER_SECONDS = 150  # at each table, for the entries that only a later member's link has listed
_ASLEEP_SECONDS = 5


class PresenceMonitor:
    """Tracks who is unreachable or silent, tells the screen, and takes the person's votes to drop them."""

    def __init__(self, replica: Replica, emit: Emit, now: float) -> None:
        self.missing: dict[int, float] = {}  # since when each has been unreachable or awaited
        self.without: Members = frozenset()  # those whom our person wants to go on without
        self._replica = replica
        self._emit = emit
        self._away_at = now
        self._awake_since = self._last_look = now
        self._unreachable: Members = frozenset()
        self._stall: tuple[object, float] = None, now
        # How long each wish has stood in this stall. One who comes and goes changes it back and forth.
        self._wished: defaultdict[Members, Stopwatch] = defaultdict(Stopwatch)
        self._owe_vote: dict[int, Members] = {}
        self._has_met_anyone = self._network_works = False
        self._waiting = Latest(emit, Waiting(()))
        self._told_votes: dict[int, Voted] = {}

    @property
    def reaches_nobody(self) -> bool:
        """Whether the screen has been told that we reach nobody."""
        return self._waiting.notice.alone

    def set_network_works(self, works: bool) -> None:
        """Note whether a missing player's machine answers.

        If so, our person is not told to check the network.
        """
        self._network_works = works

    def recall_wish(self) -> None:
        """Take up our vote again after a restart, if its step is still stalled."""
        if self._replica.me is not None:
            self.without = frozenset(self._standing_votes().get(self._replica.me, ()))

    def was_away(self, now: float) -> bool:
        """Whether we have just started, slept or lacked a player, which may be why we were voted out."""
        return now - self._away_at < SILENCE_SECONDS

    def begin_again(self, now: float) -> None:
        """Forget who was missing before the roster changed, so that a newcomer gets time to show up."""
        self._awake_since, self.missing, self.without = now, {}, frozenset()

    def look(
        self,
        now: float,
        reachable: Members,
        gone_on: Members,
        own_addresses: Sequence[str],
        *,
        is_behind: bool,
    ) -> None:
        """Work out who is missing, given the `reachable` people, and tell the screen.

        Those who have `gone_on` to a table where a bot holds our seat are missing too.
        After a start, or a sleep of our own, the others get time to show up. While we catch up through a
        later member (`is_behind`), we hear of nobody at this table, which is no reason to follow a minority.
        """
        replica, viewpoint = self._replica, self._replica.viewpoint
        if now - self._last_look > _ASLEEP_SECONDS:
            self._awake_since, self._stall, self._away_at = now, (None, now), now
        self._last_look = now
        everyone = frozenset(range(len(replica.charter.roster)))
        unheard = everyone - replica.charter.run_by(reachable) - replica.local
        self._unreachable = unheard if now - self._awake_since >= UNREACHABLE_SECONDS else frozenset()
        is_too_early = is_behind and now - self._awake_since < BEHIND_NEWCOMER_SECONDS
        replica.set_present(everyone if is_too_early else everyone - self._unreachable)
        others = (
            viewpoint.remaining - replica.local
            if viewpoint.base.position.phase != "over" or viewpoint.is_balloting
            else frozenset()
        )
        if self._unreachable & others:
            self._away_at = now
        missing = (self._unreachable | self._awaited(now) | gone_on) & others
        self.missing = {member: self.missing.get(member, now) for member in missing}
        self.without &= (missing | unheard) & others
        self._has_met_anyone |= bool(reachable)
        if viewpoint.base.is_base:
            self._tell_waiting(own_addresses, reaches_nobody=bool(missing) and not reachable)
            self._tell_votes()

    def overdue(self, now: float, patience: float) -> Members:
        return frozenset(member for member, since in self.missing.items() if now - since >= patience)

    def drop(self, member: int) -> None:
        replica = self._replica
        charter, viewpoint = replica.charter, replica.viewpoint
        if not viewpoint.active:
            raise CommandRefused("vote.no-say")
        if member not in self.missing:
            key = "vote.not-missing" if member in viewpoint.remaining else "table.already-out"
            raise CommandRefused(key, name=charter.names[member])
        # When a whole program is gone, its seats go together. A slow bot does not take its owner along.
        along = charter.run_by([charter.person(member) if member in self._unreachable else member])
        self.without |= along & viewpoint.remaining
        for each in self.without:
            self.missing.setdefault(each, self.missing[member])

    def go_along(self) -> None:
        """Vote as the people who are here have voted, but only against those whom we miss too."""
        for voter, without in self._standing_votes().items():
            if voter not in self.missing:
                for member in sorted(self.missing.keys() & set(without) - self.without):
                    self.drop(member)

    def _awaited(self, now: float) -> Members:
        replica, viewpoint = self._replica, self._replica.viewpoint
        if self._stall[0] != (stall := (viewpoint.tip, viewpoint.out)):
            self._stall, self._wished, self._owe_vote = (stall, now), defaultdict(Stopwatch), {}
        for wish in {*self._wished, self.without}:
            self._wished[wish].set_running(wish == self.without, now)
        if self.without and self._wished[self.without].seconds >= SILENCE_SECONDS:
            for member in viewpoint.remaining - self.without:
                self._owe_vote.setdefault(member, self.without)
        self._owe_vote = {
            member: owed
            for member, owed in self._owe_vote.items()
            if owed <= self.without
            and not self._has_cast(member, owed)
            and not self._has_cast(member, self.without)
        }
        awaited = frozenset(self._owe_vote)
        if now - self._stall[1] >= SILENCE_SECONDS:
            awaited |= (
                replica.log.owing_ballot(viewpoint.out)
                if viewpoint.is_balloting
                else replica.log.owing(viewpoint.tip)
            )
        # The bots of someone whom we are voting out for silence stay in that vote.
        return awaited | (replica.charter.run_by(awaited) & self.without)

    def _has_cast(self, member: int, without: Members) -> bool:
        return member in self._replica.log.votes.get(self._replica.viewpoint.vote(without), ())

    def _standing_votes(self) -> dict[int, tuple[int, ...]]:
        viewpoint = self._replica.viewpoint
        return {
            member: vote.without
            for vote, cast in self._replica.log.votes.items()
            if vote.base == viewpoint.base.hash and vote == viewpoint.vote(frozenset(vote.without))
            for member in cast
        }

    def _tell_waiting(self, own_addresses: Sequence[str], *, reaches_nobody: bool) -> None:
        charter, position = self._replica.charter, self._replica.viewpoint.base.position
        seats, told = tuple(sorted(map(position.seat, self.missing))), self._waiting.notice
        waiting = Waiting(seats, reaches_nobody, reaches_nobody and self._network_works)
        self._waiting.tell(waiting)
        if reaches_nobody and not told.alone and not waiting.closed:
            first, *more = charter.people(self.missing)
            if not self._has_met_anyone and own_addresses:
                self._emit(Status("table.first-back", address=own_addresses[0]))
            else:
                self._emit(
                    Status("table.alone") if more else Status("table.alone-two", name=charter.names[first])
                )

    def _tell_votes(self) -> None:
        replica, position = self._replica, self._replica.viewpoint.base.position
        votes = {
            position.seat(member): Voted(
                position.seat(member),
                tuple(sorted(map(position.seat, without))),
                any(self._wants_stand_in(member, each) for each in without),
            )
            for member, without in self._standing_votes().items()
            if replica.charter.person(member) == member and not self.missing.keys().isdisjoint(without)
        }
        for seat in sorted(votes.keys() | self._told_votes.keys()):
            if votes.get(seat) != self._told_votes.get(seat):
                self._emit(votes.get(seat, Voted(seat, ())))
        self._told_votes = votes

    def _wants_stand_in(self, voter: int, member: int) -> bool:
        charter = self._replica.charter
        reply = self._replica.log.replies.get(charter.roster[charter.person(member)].key, {}).get(voter)
        return reply is not None and reply.answer == "stand-in"
