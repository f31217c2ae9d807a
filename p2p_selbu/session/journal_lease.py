"""Deletes a journal once no game can need it. It holds a seat's secrets, which should not outlive it."""

from contextlib import suppress
from pathlib import Path

from p2p_selbu.errors import Problem
from p2p_selbu.peer.journal_events import Event
from p2p_selbu.store import phones
from p2p_selbu.store.journal import lookup
from p2p_selbu.store.journal.file import JournalFile


class JournalLease:
    """Holds a journal, is told what happens to its seat, and in the end keeps it or deletes it."""

    def __init__(self, file: JournalFile | None, first: Event) -> None:
        """Take charge of a journal, with `first` as its latest event. `file` is None for a spectator."""
        self._file = file
        self._last = first

    def report(self, event: Event) -> None:
        self._last = event

    def delete_if_unneeded(self) -> None:
        """Delete the journal, unless a game can begin or go on with it, or its end can be offered again."""
        needed = Event.OPENED, Event.KEY_OFFERED, Event.SEATED, Event.STEPPED_OUT, Event.RECORDED
        if self._file and self._last not in needed:
            self._file.delete()
            self._file = None

    def release(self) -> None:
        self.delete_if_unneeded()
        if self._file:
            self._file.close()


def release_unused(home: Path) -> None:
    """Delete the journals whose keys were shown to nobody. No other is deleted for its age."""
    for file in lookup.unused(home):
        JournalLease(file, Event.CREATED).release()


def forget(file: JournalFile) -> None:
    """Delete a journal because its owner has asked for that."""
    JournalLease(file, Event.FORGOTTEN).release()


def forget_game(home: Path, table: str, name: str | None) -> None:
    """Delete a person's journal of this game, and those of the phones whose seats their program ran."""
    games = [game for game in lookup.unfinished(home, name)[0] if game.table == table]
    if games and games[0].only_phones:
        [person] = games[0].yours
    else:
        forget(file := lookup.named_seat(home, table, name))
        person = file.journal.contents.owner.name
    for folder, seat in phones.load(home).items():
        if (seat.table, seat.laptop) == (table, person):
            with suppress(Problem):
                forget(lookup.named_seat(folder, table, None))
            phones.delete_if_unneeded(folder)
