"""Stores the entries that are not in the log yet, and what each is waiting for."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from p2p_selbu.protocol.node import Need
from p2p_selbu.protocol.wire.messages import Entry

MAX_PENDING = 128
MAX_PENDING_BYTES = 1024 * 1024


class BlockedEntries:
    """Entries that each wait for one position or entry."""

    def __init__(self) -> None:
        self._needs: dict[bytes, tuple[Entry, Need]] = {}

    def __iter__(self) -> Iterator[tuple[Entry, Need]]:
        return iter(self._needs.values())

    def add(self, entry: Entry, need: Need) -> None:
        self._needs[entry.id] = entry, need

    def reset(self, needs: Iterable[tuple[Entry, Need]]) -> None:
        self._needs = {entry.id: (entry, need) for entry, need in needs}

    def need_of(self, id_: bytes) -> Need | None:
        return self._needs[id_][1] if id_ in self._needs else None

    def discard(self, id_: bytes) -> None:
        self._needs.pop(id_, None)

    def take_ready(self, is_known: Callable[[Need], bool]) -> Iterator[Entry]:
        """Remove and yield each entry whose need is met, also those that the caller's work makes ready.

        This ends, because an entry comes back only with a need that is not met.
        """
        while ready := [entry for entry, need in self if is_known(need)]:
            yield from (entry for entry in ready if self._needs.pop(entry.id, None))


class PendingEntries:
    """Entries outside the log, within limits that one author cannot spend for another."""

    def __init__(self) -> None:
        self.waiting = BlockedEntries()
        self._entries: dict[bytes, Entry] = {}
        # For each pending entry, that entry and its exhibits. Its author pays for them all.
        self._by_author: defaultdict[int, dict[bytes, list[Entry]]] = defaultdict(dict)

    def get(self, id_: bytes) -> Entry | None:
        return self._entries.get(id_)

    def exhibits(self, entry: Entry) -> dict[bytes, Entry]:
        """Give what was stored with this entry, by id."""
        return {each.id: each for each in self._by_author[entry.member].get(entry.id, ())}

    def add(self, entry: Entry, need: Need | None, exhibits: Iterable[Entry] = ()) -> None:
        """Store an entry until its `need` is met, or with none, in case somebody cites it.

        `exhibits` are pending entries that it cites. They stay with it, or their author could push out each
        one before the next has come.
        """
        self._entries[entry.id] = entry
        if need is not None:
            self.waiting.add(entry, need)
        theirs = self._by_author[entry.member]
        theirs[entry.id] = [entry, *exhibits]
        while _is_too_much([each for group in theirs.values() for each in group]):
            self.discard(next(iter(theirs)))

    def discard(self, id_: bytes) -> None:
        if entry := self._entries.pop(id_, None):
            self.waiting.discard(id_)
            del self._by_author[entry.member][id_]


def _is_too_much(entries: list[Entry]) -> bool:
    return len(entries) > MAX_PENDING or sum(len(entry.blob) for entry in entries) > MAX_PENDING_BYTES
