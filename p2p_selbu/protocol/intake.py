"""Decides which entries a log keeps, and which member pays for the memory and the work.

An entry is kept if it is sound and within its author's limits, or if a sound ballot or closing
cites it. Any other is pending for a while. The journal's entries were let in once, so `restore` keeps
them all, and only counts their cost again.

Another's entry that raises an unforeseen error is taken back, and is then pending, like an unsound one.
Our own is already on its way, and one that a sound entry cites is needed, so those stay with what effect they
can have.
"""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from p2p_selbu import unforeseen
from p2p_selbu.protocol import explain
from p2p_selbu.protocol.ballots import Evidence, SoundBallot, check_ballot, check_done, check_vote
from p2p_selbu.protocol.log import Log
from p2p_selbu.protocol.node import Missing, Need, Node, Unfounded
from p2p_selbu.protocol.pending import PendingEntries
from p2p_selbu.protocol.readers import read_ahead
from p2p_selbu.protocol.referee import Offence, Said
from p2p_selbu.protocol.tree import outcome
from p2p_selbu.protocol.wire.messages import Ballot, Closing, Done, Entry, Step, Vote, entry_id, read_entry

Fate = Literal["kept", "pending", "known", "ignored"]

# For each member. The main line needs no limit: it has one slot for each message.
MAX_SIDELINE_BYTES = 2 * 1024 * 1024
MAX_FRUITLESS_CHECKS = 128
MAX_LATE_BYTES = 512 * 1024  # at tables that we have gone on from, where nothing can put an author out
MAX_ASIDE_BYTES = 1024 * 1024  # at the tables after the first, since their numbers start anew at each
MAX_FAILURES = 32  # entries of one kind that raised an unforeseen error
_LEAST_CHARGE = 1024

_log = logging.getLogger(__name__)


@dataclass(slots=True)
class _Spent:
    """The bytes that one member has cost us under one key, at all the tables of a game."""

    sideline: int = 0
    late: int = 0
    asides: int = 0
    failures: Counter[type] = field(default_factory=Counter)


class Intake:
    """Takes entries from the network or the journal, and passes those that belong there to a log."""

    def __init__(self, log: Log, before: "Intake | None" = None) -> None:
        """Feed this log, and share the limits of `before`, the intake of the table that founded it.

        So a change of roster gives nobody a fresh limit.
        """
        self.log = log
        self.contested: set[object] = set()  # slots for which we saw a second entry and did not keep it
        self.refused: set[bytes] = set()  # after an unforeseen error, and not judged again
        self._pending = PendingEntries()
        self._own: set[bytes] = set()  # our seats' entries that may not be in effect yet
        self._unpaid: set[bytes] = set()  # kept past their authors' limits, because they are cited
        self._checked_for: dict[bytes, int] = {}  # judged and not kept, with the member who caused that
        self._is_closed = False
        self._spending: dict[tuple[int, bytes], _Spent] = before._spending if before else defaultdict(_Spent)

    @property
    def cited(self) -> set[bytes]:
        """The ids that the pending entries are waiting for."""
        return {need.hash for _, need in self._pending.waiting if need.kind == "entry"}

    @property
    def lacks_own_entries(self) -> bool:
        self._own = {id_ for id_ in self._own if not self.log.is_in_effect(id_)}
        return bool(self._own)

    def close(self) -> None:
        """Note that we have gone on to the next table, which limits what is still kept here."""
        self._is_closed = True

    def find(self, id_: bytes) -> Entry | None:
        return self.log.kept.get(id_) or self._pending.get(id_)

    def knows(self, need: Need) -> bool:
        return self.log.knows(need) or (need.kind == "entry" and self._pending.get(need.hash) is not None)

    def need_of(self, id_: bytes) -> Need | None:
        """What this pending entry is waiting for."""
        return self._pending.waiting.need_of(id_)

    def receive(self, blob: bytes) -> Fate:
        """Take an entry from the network, and say what became of it.

        Raises `Garbled` for anything that a member has not signed for this table.
        """
        if self.find(entry_id(blob)):
            return "known"
        return self.add(read_entry(blob, self.log.charter, self.log.table_id))

    def add(self, entry: Entry) -> Fate:
        self._note_own(entry)
        fate = self._try(entry)
        self._try_ready()
        return "kept" if entry.id in self.log.kept else fate

    def restore(self, blob: bytes, *, is_sound: bool = False) -> None:
        """Keep the next entry of our own journal. Raises `Garbled` as `receive` does.

        `is_sound` says that this seat has checked these very bytes before, and found no offence.
        """
        entry = read_entry(blob, self.log.charter, self.log.table_id, is_known=is_sound)
        if is_sound:
            with unforeseen.contained("recalling a verdict"):
                self.log.tree.recall(entry)
        self._note_own(entry)
        self._keep_or_refuse(entry, ())
        if need := self.log.waiting.need_of(entry.id):
            self._pending.add(entry, need)
        if self.refused:  # it may cite one of them
            self._try_ready()

    def _try_ready(self) -> None:
        for ready in self._pending.waiting.take_ready(self.knows):
            if self._try(ready) == "kept":
                _log.info("%s is kept, now that its wait is over", explain.entry(ready))

    def _note_own(self, entry: Entry) -> None:
        if entry.member in self.log.local:
            self._own.add(entry.id)

    def _try(self, entry: Entry) -> Fate:
        if entry.id in self.refused and entry.id not in self.log.kept:
            self._pending.add(entry, None)
            return "ignored"
        earlier = self._pending.exhibits(entry)
        trial = _Trial(
            self.log,
            lambda id_: self.find(id_) or earlier.get(id_),
            lambda step: self._judge(step, entry.member),
        )
        try:
            cited = [] if self.log.is_in_effect(entry.id) else self._check(entry, trial)
        except Missing as missing:
            self._pending.add(entry, missing.need, trial.unkept.values())
            if _log.isEnabledFor(logging.INFO):
                _log.info(
                    "%s is pending: %s", explain.entry(entry), explain.wait(entry, missing.need, self.log)
                )
            return "pending"
        except Unfounded as why:
            _log.info("%s is ignored: %s", explain.entry(entry), str(why))
            # Not dropped: a sound ballot may cite it, and must then be sound for every peer.
            self._pending.add(entry, None)
            return "ignored"
        except Exception as error:
            unforeseen.report(error, f"checking {explain.entry(entry)}")
            if entry.member not in self.log.local:
                return self._refuse(entry)
            cited = []
        return self._keep_or_refuse(entry, cited)

    def _keep_or_refuse(self, entry: Entry, cited: Sequence[Entry]) -> Fate:
        log, proven = self.log, dict(self.log.proven)
        may_refuse = entry.member not in log.local and entry.id not in log.kept
        try:
            for each in (*cited, entry):
                if self._is_closed and each.id not in log.kept:
                    self._spent(entry.member).late += len(each.blob)
                self._keep(each)
            if may_refuse and entry.id in log.failed:
                log.undo.back_to(0)
                return self._refuse(entry)
        except Exception:
            log.undo.back_to(0)
            raise
        finally:
            log.undo.clear()
        for member, finding in log.proven.items():
            if finding.offence and proven.get(member) is not finding:
                evidence = ", ".join(id_.hex()[:16] for id_ in finding.ground.exhibits)
                _log.info("member %d has cheated: %s, shown by %s", member, finding.offence, evidence)
        self._pending.discard(entry.id)
        return "kept"

    def _refuse(self, entry: Entry) -> Fate:
        _log.info("%s is ignored: it raised an unforeseen error", explain.entry(entry))
        self.refused.add(entry.id)
        self._spent(entry.member).failures[type(entry.aside)] += 1
        self._pending.add(entry, None)
        return "ignored"

    def _check(self, entry: Entry, trial: "_Trial") -> list[Entry]:
        """Raise unless the entry should be kept. Gives what must be kept before it."""
        log, member = self.log, entry.member
        if isinstance(entry.message, Step):
            log.tree.node(entry.message.prev)
        if member not in log.local and not self._is_within_limits(entry):
            if log.slots.get(entry.slot, entry).id != entry.id:
                self.contested.add(entry.slot)
            raise Unfounded("past its author's limits")
        if self._spent(member).failures[type(entry.aside)] >= MAX_FAILURES:
            raise Unfounded("too many of its author's like it have raised errors")
        is_late = self._is_closed and self._spent(member).late > MAX_LATE_BYTES
        if is_late and member not in log.local and not isinstance(entry.aside, Done):
            raise Unfounded("too much for a table that is over")
        match entry.aside:
            case None if log.has_cheated(member) and isinstance(trial.verdict(entry), str):
                raise Unfounded("one proof against a cheat is enough")
            case Vote() as vote:
                check_vote(member, vote, trial)
            case Done() as done:
                check_done(member, done, trial)
            case Ballot():
                return trial.ballot(entry).exhibits
            case Closing() as closing:
                outcome([trial.entry(id_) for id_ in closing.entries], trial)
                return _rests_on(closing, trial)
        return []

    def _is_within_limits(self, entry: Entry) -> bool:
        log, member = self.log, entry.member
        has_bytes = self._spent(member).sideline <= MAX_SIDELINE_BYTES
        if entry.aside and not isinstance(entry.aside, Done) and self._spent(member).asides > MAX_ASIDE_BYTES:
            return False
        if entry.aside is not None:
            return log.has_room(member, type(entry.aside)) and (
                has_bytes or not isinstance(entry.aside, Closing)
            )
        if log.has_cheated(member) and entry.slot in log.slots:
            return False
        return has_bytes or self._is_free(entry)

    def _is_free(self, entry: Entry) -> bool:
        """Whether the entry is not charged to its author's bytes for side lines.

        Asides are limited by number. So are step messages on the main line, but for a known cheat's.
        """
        if not isinstance(entry.message, Step):
            return True
        node = self.log.tree.nodes.get(entry.message.prev)
        return node in self.log.main_line and not self.log.has_cheated(entry.member)

    def _judge(self, step: Entry, payer: int) -> Said | Offence:
        """Give the verdict on a step message.

        Checking one that is not kept counts against `payer` until it is.
        """
        tree = self.log.tree
        if step.id not in self.log.kept and not tree.is_judged(step) and payer not in self.log.local:
            if sum(member == payer for member in self._checked_for.values()) >= MAX_FRUITLESS_CHECKS:
                raise Unfounded("too many checks that led to nothing")
            self._checked_for[step.id] = payer
        return tree.verdict(step)

    def _keep(self, entry: Entry) -> None:
        log = self.log
        if entry.id in log.kept:
            return
        self._checked_for.pop(entry.id, None)
        if not self._is_within_limits(entry):
            self._unpaid.add(entry.id)
        elif not self._is_free(entry):
            self._charge(entry.member, entry)
        elif isinstance(ballot := entry.aside, Ballot):
            # It is one of its author's ten, which pays for all that it cites.
            self._unpaid.difference_update(ballot.backing, *(ground.exhibits for ground in ballot.grounds))
        if entry.aside and log.tree.before:
            self._spent(entry.member).asides += len(entry.blob)
        log.keep(entry, read_ahead)
        if isinstance(entry.aside, Closing) and log.is_in_effect(entry.id):
            for cited in _rests_on(entry.aside, log.tree):
                if cited.id in self._unpaid:
                    self._unpaid.remove(cited.id)
                    self._charge(entry.member, cited)

    def _charge(self, member: int, entry: Entry) -> None:
        self._spent(member).sideline += max(len(entry.blob), _LEAST_CHARGE)

    def _spent(self, member: int) -> _Spent:
        return self._spending[member, self.log.charter.roster[member].key]


@dataclass(frozen=True, slots=True)
class _Trial:
    """Looks up what an entry cites among the pending entries too, and changes nothing in the log."""

    log: Log
    find: Callable[[bytes], Entry | None]
    judge: Callable[[Entry], Said | Offence]
    unkept: dict[bytes, Entry] = field(default_factory=dict)  # what it has found outside the log

    def entry(self, id_: bytes) -> Entry:
        entry = self.find(id_) or self.log.tree.entry(id_)
        if id_ not in self.log.kept:
            self.unkept[id_] = entry
        return entry

    def node(self, hash_: bytes) -> Node:
        return self.log.tree.node(hash_)

    def verdict(self, entry: Entry) -> Said | Offence:
        return self.judge(entry)

    def ballot(self, entry: Entry) -> SoundBallot:
        return check_ballot(entry, self)


def _rests_on(closing: Closing, evidence: Evidence) -> list[Entry]:
    """The entries that a sound closing cites, each after its own exhibits."""
    entries: list[Entry] = []
    for entry in map(evidence.entry, closing.entries):
        entries += [*(evidence.ballot(entry).exhibits if entry.aside else ()), entry]
    return entries
