"""Ties together one process's replica, journal, mesh and screen at a started table, without I/O.

`PeerRunner` says when each part is called.
"""

from collections.abc import Iterator

from p2p_selbu.client import commands
from p2p_selbu.client.commands import Command
from p2p_selbu.client.interface import Emit
from p2p_selbu.client.notices import MoveHeld, Status
from p2p_selbu.errors import CommandRefused, GameAborted, Problem
from p2p_selbu.peer.chat import ChatChannel
from p2p_selbu.peer.event_feed import EventFeed
from p2p_selbu.peer.failed_start import why_not_start, why_not_wait
from p2p_selbu.peer.journal_writer import JournalWriter
from p2p_selbu.peer.mesh import Mesh, Neighbour
from p2p_selbu.peer.naming import name_sjobaep
from p2p_selbu.peer.presence import PresenceMonitor
from p2p_selbu.peer.roster.changes import RosterChanges
from p2p_selbu.peer.seat_claim import SeatClaim, WaitingUntil
from p2p_selbu.peer.turns import Autoplay, Turns
from p2p_selbu.protocol.node import Node
from p2p_selbu.protocol.replica import Intent, Replica
from p2p_selbu.protocol.wire.frames import KNOCK
from p2p_selbu.protocol.wire.messages import Ballot, Entry, Muster
from p2p_selbu.store.journal.format import Journal
from p2p_selbu.store.verdicts.format import Verdicts

_CATCH_UP_SECONDS = 2.5  # without news for this long, a resumed seat speaks anyway
MAX_CATCH_UP_SECONDS = 20  # and after this long, whatever the news, unless it is messages of our own
_LOOK_SECONDS = 0.1


class Peer:
    """Turns frames and commands into signed entries and notices."""

    def __init__(
        self,
        replica: Replica,
        journal: Journal,
        autoplay: Autoplay,
        emit: Emit,
        *,
        patience: float,
        votes_alone: bool,
        now: float,
        verdicts: Verdicts | None = None,
    ) -> None:
        """Build the parts of a peer around its replica and journal.

        With `votes_alone`, we vote out whoever has been missing for `patience` seconds.
        """
        self.replica = replica
        self.mesh = Mesh(replica, self._hear)
        self.event_feed = EventFeed(replica, emit)
        self.turns = Turns(replica, autoplay, emit)
        self.presence = PresenceMonitor(replica, emit, now)
        self.claim = SeatClaim(replica, self.mesh)
        self.roster = RosterChanges(replica, self.mesh, self.presence, self.turns, journal.contents, emit)
        self.is_leaving = False
        self.was_over = False  # the game, when we came back to it
        self.called_off: Problem | None = None
        owner, runs = journal.contents.owner, journal.contents.runs
        self._chat = ChatChannel(replica, owner.name, len(runs))
        self._writer = JournalWriter(replica.chain, journal, verdicts or Verdicts(owner.seed), self.mesh)
        self._journal = journal.contents
        self._emit = emit
        self._patience = patience
        self._votes_alone = votes_alone
        self._may_sign = True
        self._quiet_until: float | None = None
        self._speak_by = self._next_look = now

    def restore(self) -> Iterator[None]:
        """Feed the journal to the referee, one message for each turn of the loop."""
        yield from self._writer.restore()
        self._move_on(self._next_look)
        self.presence.recall_wish()
        self._update_intent()

    def come_back(self, now: float, *, asks: bool, watches: bool, may_offer: bool = False) -> None:
        """Catch up with a game that has gone on without us, and sign nothing until we have all of it.

        Latecomers and spectators begin here too. Unless they only watch, one who has never had a seat asks
        for one. With `asks`, so does one whose seat turns out to be lost. With `may_offer`, a person is there
        to say whether a held seat with their name is theirs.
        """
        chain = self.replica.chain
        if not watches and chain.first.abilities.can_change_roster and (asks or not chain.has_seated_us):
            self.roster.own.request_seat()
            self.roster.own.wish.begin(self._journal.take_over, may_offer=may_offer)
        self.was_over = self.replica.final is not None
        self.event_feed.set_catching_up(True)
        self.claim.resume()
        self.roster.resume()
        self._update_intent()
        runs_every_seat = self.replica.me is not None and self.replica.charter.is_solo
        self._quiet_until = now if runs_every_seat else now + _CATCH_UP_SECONDS
        self._speak_by = now + MAX_CATCH_UP_SECONDS

    def receive(self, neighbour: Neighbour, frame: bytes, now: float) -> None:
        self._writer.settle()
        before = len(self.replica.chain.entries)
        self.mesh.receive(neighbour, frame, now)
        if self._quiet_until is not None and (new := self.replica.chain.entries[before:]):
            # Nobody else can sign those, and speaking before the last of them could contradict it.
            if any(entry.member in self.replica.chain.log_of(entry).local for entry in new):
                self._speak_by = now + MAX_CATCH_UP_SECONDS
            self._quiet_until = min(now + _CATCH_UP_SECONDS, self._speak_by)

    def work(self, now: float) -> bool:
        """Do one piece of what is due. False once there is nothing left but to wait."""
        self._writer.settle()
        self.event_feed.tell(self.roster.own.told_up_to or self.replica.final or self.replica.viewpoint.tip)
        if self._move_on(now):
            return True
        if self._quiet_until is not None:
            if now < self._quiet_until and not self.mesh.is_caught_up and not self.is_leaving:
                return False
            self._quiet_until = None
            self.event_feed.set_catching_up(False)
            if (bid := self.replica.secret_bid()) is not None:
                self.turns.remind(bid)
        if now >= self._next_look or (self.replica.final and self.roster.own.put_off.going.relay_for):
            self._look(now)
            self._update_intent()
        self.is_leaving |= self.replica.has_left or self.roster.own.has_gone
        if entry := self.replica.leave() if self.is_leaving else self._due(now):
            self._writer.send(entry)
        return entry is not None

    def rest(self, now: float) -> float:
        """Sync, send and ask what is due, and return the latest time to be woken.

        Call it once `work` is done.
        """
        wake = min(self._writer.rest(now), self.mesh.tick(now))
        if self._quiet_until is not None:
            return min(wake, self._quiet_until)
        if self.is_leaving:
            return wake
        if isinstance(self.claim.state, WaitingUntil):
            wake = min(wake, self.claim.state.time)
        return min(wake, self.turns.update(now, self.event_feed.interruptions))

    @property
    def final(self) -> Node | None:
        return None if self.is_leaving or self._quiet_until is not None else self.replica.final

    @property
    def is_unneeded(self) -> bool:
        """Whether nobody that we know of still needs us."""
        final, log = self.final, self.replica.log
        awaited = final.members - log.done[final] - log.proven.keys() if final else ()
        return self._writer.unchecked is None and self.mesh.has_delivered and not awaited

    def obey(self, command: Command, now: float) -> Problem | None:
        """Carry out a command, or give the reason why not. Raises if the journal cannot be written."""
        self._writer.settle()
        try:
            entry = self._entry_for(command, now)
        except Problem as refusal:
            return refusal
        finally:
            self._update_intent()
        if entry:
            self._writer.send(entry)
        return None

    def _entry_for(self, command: Command, now: float) -> Entry | None:
        match command:
            case commands.Answer():
                if self.replica.me is None:
                    raise CommandRefused("table.spectator")
                if self.turns.is_suspended and not self.mesh.linked:
                    self.turns.asked.check(command.move)
                    self._emit(MoveHeld())
                self.turns.answer(command.move)
            case commands.Say():
                frame, chat = self._chat.say(command.text, now)
                self.mesh.gossip(frame, None)
                self._emit(chat)
            case commands.WantHint():
                self.turns.want_hint()
            case commands.Auto():
                self.turns.set_auto(command.on)
                if not command.on:
                    self.roster.own.stay()
            case commands.PlayForced():
                self.turns.set_plays_forced(command.on)
            case commands.Drop() | commands.Remove() if not self.replica.viewpoint.base.is_base:
                if not self.presence.missing:
                    raise CommandRefused("table.starting")
                self._call_off(why_not_start(self.replica, frozenset(self.presence.missing)))
            case commands.Drop():
                self.roster.drop(self._member_at(command.seat), command)
            case _ if isinstance(command, commands.RosterCommand):
                if self.replica.final:
                    raise CommandRefused("roster.game-over")
                self.roster.obey(command)
                self._next_look = now
            case commands.NameSjobaep():
                return name_sjobaep(self.replica, self._member_at(command.seat))
            case commands.LeaveTable():
                self.is_leaving = self.replica.final is None
            case _:
                raise CommandRefused("table.started")
        return None

    def _member_at(self, seat: int) -> int:
        seating = self.replica.viewpoint.tip.position.seating
        if not seating:
            raise CommandRefused("table.not-started")
        if not 0 <= seat < len(seating):
            raise CommandRefused("table.no-such-seat", seat=seat, last=len(seating) - 1)
        return seating[seat]

    def _due(self, now: float) -> Entry | None:
        """Sign the next entry that we owe: our whereabouts, a reply, a chosen move, or a routine step."""
        replica, turns = self.replica, self.turns
        whereabouts = self.claim.due(now, is_auto=turns.autoplay.is_auto, word=self.roster.own.word)
        turns.suspend(self.claim.holds_choices)
        may_muster = True
        if is_mustering := replica.viewpoint.tip.position.phase == "muster":
            may_muster = self.roster.own.may_muster(self.roster.muster(), now)
            self._update_intent(self.roster.muster())
        entry = whereabouts or self.roster.admission.due() or self.roster.finish.due()
        entry = entry or turns.release() or replica.due()
        if entry and isinstance(entry.aside, Ballot):
            # With no link at all a ballot cannot wait: it may be the only way to end the game.
            if (turns.is_suspended and self.mesh.linked) or self.roster.holds_back(entry.aside, now):
                return None
        elif entry and entry.aside is None and is_mustering and (turns.is_suspended or not may_muster):
            return None  # a muster is a choice, which two copies of one seat could make differently
        return entry

    def _move_on(self, now: float) -> bool:
        """Follow each change of roster to its new table, and return whether there was one."""
        has_moved = False
        while self.roster.move_on(now):
            has_moved, self._next_look = True, now
            self._update_intent()
        return has_moved

    def _look(self, now: float) -> None:
        """Do the periodic checks: who is missing, who knocks, and whether to vote or give up."""
        replica, presence = self.replica, self.presence
        self._next_look = now + _LOOK_SECONDS
        reachable, is_behind = self.mesh.reachable(now), self.mesh.is_behind_newcomer
        presence.look(now, reachable, self.roster.gone_on, self.claim.addresses, is_behind=is_behind)
        if not self.is_leaving:
            self.roster.look_at_others(now)
        if self.is_leaving or replica.final:
            return
        self.roster.look(now)
        could_sign, self._may_sign = self._may_sign, replica.may_sign
        if could_sign and not self._may_sign:
            self._emit(Status("table.own-missing"))
        overdue = presence.overdue(now, self._patience)
        if not replica.viewpoint.base.is_base:
            missing = frozenset(presence.missing)
            self._call_off(why_not_wait(replica, self.mesh, missing, is_overdue=bool(overdue)))
        elif not replica.viewpoint.active:
            if presence.missing and all(
                member in replica.log.proven for member in replica.viewpoint.remaining
            ):
                self._call_off(GameAborted("table.deserted"))
        elif self.turns.autoplay.is_away:
            presence.go_along()
            self.roster.admission.go_along(presence.without)
        elif self._votes_alone:
            for member in sorted(overdue - presence.without):
                presence.drop(member)

    def _update_intent(self, muster: Muster | None = None) -> None:
        """Tell the replica what our person now wants. Call it after anything that can change that."""
        muster = muster or self.replica.intent.muster
        self.replica.set_intent(Intent(self.presence.without, muster, self.roster.accepts_stand_in))

    def _call_off(self, problem: Problem | None) -> None:
        if problem:
            self.called_off, self.is_leaving = problem, True

    def _hear(self, source: Neighbour, frame: bytes, now: float) -> None:
        """Take a knock or a line of chat from the mesh, and pass it on if it is new."""
        if frame.startswith(KNOCK):
            if self.roster.knocks.hear(frame, now):
                self.mesh.gossip(frame, source)
                self._next_look = min(self._next_look, now)
        elif chat := self._chat.hear(frame, now):
            self.mesh.gossip(frame, source)
            self._emit(chat)
