"""Saves a finished game and compares it with the history, once for all the seats that a program runs."""

from collections.abc import Callable
from pathlib import Path

import trio

from p2p_selbu import unforeseen
from p2p_selbu.client.settings import SessionSettings
from p2p_selbu.game.standings import AllTime
from p2p_selbu.protocol.node import Node
from p2p_selbu.protocol.record import disputed
from p2p_selbu.protocol.tree import Tree
from p2p_selbu.store import records
from p2p_selbu.store.records import Record


class SavedGame:
    """A finished game whose record is in the home. Other seats find it for as long as one holds on to it."""

    def __init__(self, home: Path, tree: Tree, final: Node) -> None:
        self.record = Record.ending_at(final)
        self.path = records.save(home, tree, final)
        self._comparing = trio.Lock()
        self._all_time: tuple[AllTime, ...] | None = None

    @classmethod
    def of(cls, settings: SessionSettings, tree: Tree, final: Node) -> "SavedGame":
        """Save the game, unless another seat in this program has."""
        # At version 1, a disputed ending and an undisputed one can have the same hash.
        key = final.hash + (b"disputed" if list(disputed(final)) else b"end")
        saved: SavedGame = settings.shared.get(key) or cls(settings.home, tree, final)
        settings.shared[key] = saved
        return saved

    async def all_time(self, compare: Callable[[Path, Record], tuple[AllTime, ...]]) -> tuple[AllTime, ...]:
        """Give the all-time marks that the game beats. The first seat's `compare` finds them, on a thread."""
        async with self._comparing:
            if self._all_time is None:
                with unforeseen.contained("comparing the game with the history"):
                    self._all_time = await trio.to_thread.run_sync(
                        compare, self.path, self.record, abandon_on_cancel=True
                    )
        return self._all_time or ()
