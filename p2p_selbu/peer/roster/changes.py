"""Takes our person's commands about the roster, fills in our musters, and moves to the next table."""

import math
from collections.abc import Sequence

from msgspec import structs

from p2p_selbu.client.commands import (
    Admit,
    Drop,
    Finish,
    HandOver,
    Relay,
    Retire,
    RosterCommand,
    TakeOver,
    TakeSeat,
)
from p2p_selbu.client.interface import Emit
from p2p_selbu.client.notices import Status
from p2p_selbu.errors import CommandRefused, Problem
from p2p_selbu.peer.mesh import Mesh
from p2p_selbu.peer.presence import PresenceMonitor
from p2p_selbu.peer.roster.admission import Admission
from p2p_selbu.peer.roster.finishing import FinishPoll
from p2p_selbu.peer.roster.knocks import KnockChannel
from p2p_selbu.peer.roster.own_seat import OwnSeat
from p2p_selbu.peer.roster.split import SplitWatch
from p2p_selbu.peer.turns import Turns
from p2p_selbu.protocol.replica import Replica
from p2p_selbu.protocol.wire.charter import Members
from p2p_selbu.protocol.wire.messages import Ballot, Muster
from p2p_selbu.store.journal.format import Contents

STAND_IN_SECONDS = 5  # for the muster that follows the ballots of those who said that they want a stand-in


def old_release(names: Sequence[str], kind: type[Problem] = CommandRefused) -> Problem:
    """Make the problem that says why nobody can come or go at a table of version 1."""
    return kind("roster.old-release", names=list(names)) if names else kind("roster.old-table")


class RosterChanges:
    """Ties together the knocks, our answers to them, and what our person does with their own seat."""

    def __init__(
        self,
        replica: Replica,
        mesh: Mesh,
        presence: PresenceMonitor,
        turns: Turns,
        journal: Contents,
        emit: Emit,
    ) -> None:
        self.knocks = KnockChannel(replica, journal.owner, len(journal.runs))
        self.admission = Admission(replica, self.knocks, turns.autoplay, emit)
        self.finish = FinishPoll(replica, turns.autoplay, emit)
        self.own = OwnSeat(replica, mesh, self.knocks, emit, turns.set_auto)
        self.split = SplitWatch(replica, emit)
        self.accepts_stand_in = False  # whether to follow those who have `gone_on`
        self.gone_on: Members = frozenset()  # to a table where a bot holds our seat, with no majority
        self._replica = replica
        self._journal = journal
        self._mesh = mesh
        self._presence = presence
        self._autoplay = turns.autoplay
        self.old_release = journal.old_release
        self._emit = emit
        self._held_until = math.inf
        self._restored = 0  # how many of the chain's entries are from before this run

    def resume(self) -> None:
        """Accept any stand-in that the others chose while our program was off.

        That is safe, since no cheat can make a program restart.
        """
        self.accepts_stand_in, self._restored = True, len(self._replica.chain.entries)

    def obey(self, command: RosterCommand) -> None:
        if not isinstance(command, Finish):
            self._require_roster_changes()
        is_auto = self._autoplay.is_auto
        match command:
            case Admit():
                subject = self.admission.knock_named(command.name).request.subject
                self.admission.reply(subject, "admit" if command.yes else "refuse")
            case Retire():
                self.own.leave_after_round("retire", None, is_auto=is_auto)
            case HandOver(to=None):
                self.own.leave_after_round("bot", None, is_auto=is_auto)
            case HandOver(to=str(name)):
                friend = self.admission.knock_named(name)
                if (seat := friend.request.seat) is not None:
                    raise CommandRefused(
                        "take-over.no-friend", name=friend.name, seat=self._replica.charter.names[seat]
                    )
                self.own.leave_after_round("friend", friend, is_auto=is_auto)
                self.admission.reply(friend.request.subject, "admit")
            case TakeSeat():
                self.own.take_seat()
                if self.own.is_asking:
                    self.accepts_stand_in = bool(self._replica.end_with_our_seat_held)
            case Relay():
                self.own.put_off.set_relay(on=command.on)
            case Finish():
                self.finish.answer(yes=command.yes)
            case TakeOver():
                self.own.wish.choose(takes_over=command.yes)

    def drop(self, member: int, command: Drop) -> None:
        """Vote to go on without a member, and say whether a bot is to hold the seat.

        The reply about the bot is signed before the vote, so that it arrives first.
        """
        charter = self._replica.charter
        person = charter.person(member)
        if command.stand_in:
            self._require_roster_changes()
            if (
                member in self._presence.missing
                and person in self._replica.viewpoint.remaining - self._presence.missing.keys()
            ):
                raise CommandRefused("roster.stand-in-for-bot", name=charter.names[member])
        self._presence.drop(member)
        if charter.abilities.can_change_roster:
            self.admission.reply(charter.roster[person].key, "stand-in" if command.stand_in else "drop")

    def move_on(self, now: float) -> bool:
        """Go to the next table, if there is one."""
        if not self._replica.move_on():
            return False
        was_away = self._presence.was_away(now)
        self._held_until, self.gone_on = math.inf, frozenset()
        self._mesh.follow_roster()
        self._presence.begin_again(now)
        self.own.after_change(was_away=was_away)
        return True

    def look_at_others(self, now: float) -> None:
        """Look for a split table and for players who need us as a relay, also once the game is over."""
        if self._replica.viewpoint.base.is_base:
            carried = self.admission.requests()
            self.own.look_at_others(
                now, [each for each in self.knocks.open.values() if each.frame in carried]
            )
            self.split.look()

    def look(self, now: float) -> None:
        """Bring the others' knocks and our own seat up to date with the log and the time."""
        replica = self._replica
        replica.check_branch()
        if not replica.charter.abilities.can_change_roster:
            return
        end = replica.end_with_our_seat_held
        if self.accepts_stand_in and not end and (self._mesh.has_waited_enough or self._has_played_on()):
            self.accepts_stand_in = False
        gone_on = end.members if end else frozenset()
        if gone_on and not self.gone_on:
            names = [replica.charter.names[each] for each in sorted(replica.charter.people(gone_on))]
            self._emit(Status("roster.kept-for-us", names=names))
        self.gone_on = gone_on
        self.admission.look(now)
        self.finish.look()
        self.own.poll(now)

    def muster(self) -> Muster:
        """Make our seats' next muster: whether we stay, whom we let in, and whether to finish."""
        muster = self.own.muster(self.admission.requests(), self.admission.stand_ins())
        is_paused = self._journal.has_paused and self._replica.charter.abilities.shares_evening
        return structs.replace(muster, finish=self.finish.agrees, paused=is_paused)

    def holds_back(self, ballot: Ballot, now: float) -> bool:
        """Whether to wait before we count as gone those who left us out, and have kept our seat for us."""
        replica = self._replica
        if replica.me is None or self._presence.without or all(g.kind != "walked" for g in ballot.grounds):
            return False
        replies = replica.log.replies.get(replica.signer.public, {})
        if any(reply.answer == "stand-in" and member in ballot.out for member, reply in replies.items()):
            self._held_until = min(self._held_until, now + STAND_IN_SECONDS)
            return now < self._held_until or replica.end_with_our_seat_held is not None
        return False

    def _has_played_on(self) -> bool:
        """Whether another program has built on a step that we signed in this run."""
        replica, is_built_on = self._replica, False
        new = {entry.id for entry in replica.chain.entries[self._restored :]}
        for node in replica.viewpoint.tip.lineage():
            if is_built_on and any(
                entry.id in new and entry.member in replica.local for entry in node.closing
            ):
                return True
            is_built_on |= any(entry.member not in replica.local for entry in node.closing)
        return False

    def _require_roster_changes(self) -> None:
        if not self._replica.charter.abilities.can_change_roster:
            raise old_release(self.old_release)
