"""Keep a peer's journal in step with its chain of tables.

Whatever we sign takes one path, in `send`: into the journal, onto the disk, and only then out on the links.
"""

import math
from collections.abc import Iterator

from p2p_selbu import unforeseen
from p2p_selbu.errors import StorageError
from p2p_selbu.peer.mesh import Mesh
from p2p_selbu.protocol.chain import Chain
from p2p_selbu.protocol.wire.codec import Garbled
from p2p_selbu.protocol.wire.messages import Entry
from p2p_selbu.store.journal.format import Journal
from p2p_selbu.store.verdicts.format import Verdicts

_SYNC_BYTES = 256 * 1024  # a peer that signs nothing still saves what it hears
_SYNC_SECONDS = 0.5  # and so a seat that is resumed alone can show the game where it stopped
_VERDICT_SECONDS = 0.5  # verdicts are written in batches, since one that is lost only costs a check


class JournalWriter:
    """Restores the chain from the journal, and then writes each entry that the chain keeps."""

    def __init__(self, chain: Chain, journal: Journal, verdicts: Verdicts, mesh: Mesh) -> None:
        self.unchecked: Entry | None = None  # sent, and not yet in the chain
        self._chain = chain
        self._journal = journal
        self._verdicts = verdicts
        self._mesh = mesh
        self._journaled = self._remembered = 0
        self._sync_at = self._remember_at = math.inf

    def restore(self) -> Iterator[None]:
        """Feed the journal to the referee, one message for each turn of the loop."""
        blobs = self._journal.contents.blobs
        for number, blob in enumerate(blobs):
            try:
                self._chain.restore(blob, is_sound=blob in self._verdicts)
            except Garbled:
                raise StorageError("journal.foreign", number=number + 1) from None
            except Exception as error:
                unforeseen.report(error, f"restoring message {number + 1} of the journal", tells=False)
                raise StorageError("log.resume", names=self._chain.first.names, number=number + 1) from None
            yield
        blobs.clear()
        self._journaled = len(self._chain.entries)
        self._remember()

    def send(self, entry: Entry) -> None:
        """Write our own entry to the journal, sync it, and then push it to the links.

        Call `settle` before the chain is used again.
        """
        self._copy()
        self._journal.add(entry.blob)
        self._sync()
        self._mesh.push(entry)
        self.unchecked = entry

    def settle(self) -> None:
        """Add the entry that we last sent to our own chain, whose referee checks it like any other."""
        entry, self.unchecked = self.unchecked, None
        if entry is not None:
            self._chain.add(entry)
            if entry.id not in self._chain.kept:
                raise RuntimeError(f"our own log refused our {type(entry.aside or entry.message).__name__}")
            self._copy(but=entry)

    def rest(self, now: float) -> float:
        """Write the entries that we have received, sync if it is time, and return when to be called again."""
        self._copy()
        self._sync_at = min(self._sync_at, now + _SYNC_SECONDS) if self._journal.unsynced_bytes else math.inf
        if self._journal.unsynced_bytes > _SYNC_BYTES or now >= self._sync_at:
            self._sync()
        if now >= self._remember_at:
            self._remember()
        elif self._remembered < self._journaled:
            self._remember_at = min(self._remember_at, now + _VERDICT_SECONDS)
        return min(self._sync_at, self._remember_at)

    def _sync(self) -> None:
        self._journal.sync()
        self._sync_at = math.inf

    def _copy(self, but: Entry | None = None) -> None:
        new = self._chain.entries[self._journaled :]
        for entry in new:
            if entry is not but:
                self._journal.add(entry.blob)
        self._journaled += len(new)

    def _remember(self) -> None:
        entries = self._chain.entries[self._remembered : self._journaled]
        self._remembered, self._remember_at = self._journaled, math.inf
        trees = ((entry, self._chain.log_of(entry).tree) for entry in entries)
        self._verdicts.add(
            entry.blob
            for entry, tree in trees
            if tree.is_judged(entry) and not isinstance(tree.verdict(entry), str)
        )
