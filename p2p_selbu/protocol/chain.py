"""All the tables of one game, as one list of entries for the journal and the mesh.

Recovery assumes a fixed roster, so a change of roster ends a table and founds its successor. Each
table has its own `Log` and `Intake`. An entry names its table, and is passed to that one.
"""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from typing import TypeVar

from p2p_selbu import unforeseen
from p2p_selbu.protocol.intake import Fate, Intake
from p2p_selbu.protocol.log import Log
from p2p_selbu.protocol.node import Need
from p2p_selbu.protocol.tree import Founding, SharedVerdicts
from p2p_selbu.protocol.wire.charter import Charter, Members
from p2p_selbu.protocol.wire.codec import Garbled
from p2p_selbu.protocol.wire.messages import Entry, entry_id, is_signed_by, read_message, table_named

MAX_TABLES_AHEAD = 8  # that we keep entries for before we follow them, or without ever doing so
MAX_BYTES_AHEAD = 8 * 1024 * 1024  # at all of those, where a cheat can seat as many keys as it likes
LEAST_BYTES_AHEAD = 2048  # for one entry: a neighbour must fetch them all before it gets to our real news

_T = TypeVar("_T")
_log = logging.getLogger(__name__)


class Chain:
    """The tables that we have followed, and any others that their ends have founded."""

    def __init__(
        self, charter: Charter, local: Members, key: bytes, shared: SharedVerdicts | None = None
    ) -> None:
        """Begin at the first table, where our members are `local`. At later ones, `key` finds them."""
        self.first = charter
        self.followed = [Intake(Log(charter, local, shared))]
        self.entries: list[Entry] = []
        self.kept: dict[bytes, Entry] = {}
        self._key = key
        self._tables = {charter.id: self.followed[0]}
        self._signers: dict[bytes, set[bytes]] = {}  # by table: the keys that have signed there or later
        self._bytes_ahead: Counter[Intake] = Counter()  # kept for each table that we have not followed

    @property
    def branches(self) -> int:
        """A count that changes whenever an entry that we could not use may have become useful."""
        logs = (each.log for each in self._tables.values())
        return len(self.followed) + sum(log.branches + len(log.tree.ends) for log in logs)

    @property
    def cited(self) -> set[bytes]:
        return set().union(*(each.cited for each in self._tables.values()))

    @property
    def lacks_own_entries(self) -> bool:
        return any(each.lacks_own_entries for each in self._tables.values())

    @property
    def has_seated_us(self) -> bool:
        """Whether our person has, or has had, a seat at a table that we have followed."""
        return any(each.log.charter.person_with(self._key) is not None for each in self.followed)

    def is_held_ahead(self, table_id: bytes, key: bytes) -> bool:
        """Whether a bot holds this key's seat at a table that we know of, and have not followed."""
        intake = self._tables.get(table_id)
        if intake is None or intake in self.followed:
            return False
        return intake.log.tree.root.position.held_member(key) is not None

    def log_of(self, entry: Entry) -> Log:
        return self._tables[entry.message.table_id].log

    def log_at(self, table_id: bytes | None) -> Log | None:
        """The log of the table with this id, if we have any entry from there."""
        return self._tables[table_id].log if table_id in self._tables else None

    def signers_from(self, table_id: bytes) -> set[bytes]:
        """The keys that have signed something at this table or at one after it."""
        return self._signers.get(table_id, set())

    def find(self, id_: bytes) -> Entry | None:
        return self.kept.get(id_) or next(filter(None, (each.find(id_) for each in self._newest())), None)

    def knows(self, need: Need) -> bool:
        return any(each.knows(need) for each in self._newest())

    def need_of(self, id_: bytes) -> Need | None:
        return next(filter(None, (each.need_of(id_) for each in self._newest())), None)

    def receive(self, blob: bytes) -> Fate:
        """Pass an entry from the network to its table, and say what became of it.

        Raises `Garbled` for anything that no member of the table that it names has signed.
        """
        with unforeseen.contained("reading an entry", Garbled):
            return self._receive(blob)
        return "ignored"

    def _receive(self, blob: bytes) -> Fate:
        has_room = len(self._tables) - len(self.followed) < MAX_TABLES_AHEAD
        intake = self._intake_for(blob, may_open=has_room)
        if not intake or (intake not in self.followed and self._bytes_ahead.total() > MAX_BYTES_AHEAD):
            # Not garbage: an honest neighbour can be a table ahead of us.
            if (id_ := entry_id(blob)) in self.kept:
                return "known"
            _log.info(
                "entry %s is ignored: it is for table %s, which %s; we are at table %s",
                id_.hex()[:16],
                table_named(blob).hex(),
                "we have no room for yet" if intake or not has_room else "we do not know",
                self.followed[-1].log.table_id.hex(),
            )
            return "ignored"
        return self._keeping(intake, lambda: intake.receive(blob))

    def add(self, entry: Entry) -> Fate:
        intake = self._tables[entry.message.table_id]
        return self._keeping(intake, lambda: intake.add(entry))

    def restore(self, blob: bytes, *, is_sound: bool = False) -> None:
        """Pass the next entry of our own journal to its table.

        Another's entry is passed over if an unforeseen error may have kept its table from being founded.
        One of our own never is: we could come to sign something else in its place.
        """
        if intake := self._intake_for(blob, may_open=True):
            self._keeping(intake, lambda: intake.restore(blob, is_sound=is_sound))
        elif not any(each.refused or each.log.failed for each in self._tables.values()):
            raise Garbled("signed for another table")
        elif self.lacks_own_entries or is_signed_by(self._key, blob):
            raise RuntimeError("we have played at a table that cannot be founded now")

    def follow(self, table_id: bytes) -> Intake:
        """Go on to a table that an end of the last one has founded."""
        intake = self._tables.get(table_id) or self._open(table_id)
        assert intake is not None
        self.followed[-1].close()
        self.followed.append(intake)
        del self._bytes_ahead[intake]
        return intake

    def _newest(self) -> Iterator[Intake]:
        return reversed(self._tables.values())

    def _intake_for(self, blob: bytes, *, may_open: bool) -> Intake | None:
        if not self.first.abilities.can_change_roster:
            return self.followed[0]
        if intake := self._tables.get(table_named(blob)):
            return intake
        table_id = read_message(blob).table_id
        return self._open(table_id) if may_open else None

    def _open(self, table_id: bytes) -> Intake | None:
        before = next((each for each in self._newest() if table_id in each.log.tree.ends), None)
        if before is None:
            return None
        end = before.log.tree.ends[table_id]
        assert end.position.change is not None
        charter = end.position.change.charter
        me = charter.person_with(self._key)
        log = Log(Founding(before.log.tree, end), charter.run_by(() if me is None else (me,)))
        self._tables[table_id] = Intake(log, before)
        return self._tables[table_id]

    def _keeping(self, intake: Intake, action: Callable[[], _T]) -> _T:
        log, before = intake.log, len(intake.log.entries)
        try:
            return action()
        finally:
            self._note_kept(intake, log.entries[before:])

    def _note_kept(self, intake: Intake, entries: list[Entry]) -> None:
        log = intake.log
        for entry in entries:
            self.entries.append(entry)
            self.kept[entry.id] = entry
            if intake not in self.followed:
                self._bytes_ahead[intake] += max(len(entry.blob), LEAST_BYTES_AHEAD)
            if log.tree.before:
                for tree in log.tree.after_the_first():
                    self._signers.setdefault(tree.root.hash, set()).add(log.charter.roster[entry.member].key)
