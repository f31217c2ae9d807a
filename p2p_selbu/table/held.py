"""Entries that we cannot use yet, within limits that one author cannot spend for another."""

from collections import defaultdict
from collections.abc import Callable

from p2p_selbu.table.messages import Entry

MAX_HELD = 128
MAX_HELD_BYTES = 1024 * 1024


class Held:
    def __init__(self) -> None:
        self._entries: dict[bytes, Entry] = {}
        self._needs: dict[bytes, bytes] = {}
        self._by_author: defaultdict[int, dict[bytes, int]] = defaultdict(dict)

    @property
    def needed(self) -> set[bytes]:
        return set(self._needs.values())

    def get(self, id_: bytes) -> Entry | None:
        return self._entries.get(id_)

    def add(self, entry: Entry, needs: bytes | None) -> None:
        """`needs` is what it waits for; with None it is kept only in case somebody cites it."""
        self._entries[entry.id] = entry
        if needs is not None:
            self._needs[entry.id] = needs
        sizes = self._by_author[entry.member]
        sizes[entry.id] = len(entry.blob)
        while len(sizes) > MAX_HELD or sum(sizes.values()) > MAX_HELD_BYTES:
            self._remove(next(iter(sizes)))

    def take_ready(self, is_known: Callable[[bytes], bool]) -> Entry | None:
        ready = next((id_ for id_, needs in self._needs.items() if is_known(needs)), None)
        return None if ready is None else self._remove(ready)

    def _remove(self, id_: bytes) -> Entry:
        entry = self._entries.pop(id_)
        self._needs.pop(id_, None)
        del self._by_author[entry.member][id_]
        return entry
