"""The one place where a journal is deleted. It holds a seat's secrets, which should not outlive the seat."""

from enum import Enum, auto
from pathlib import Path
from typing import Protocol

from p2p_selbu.protocol.node import Node
from p2p_selbu.protocol.replica import Replica
from p2p_selbu.protocol.wire.messages import Ballot
from p2p_selbu.store.journal import lookup


class Event(Enum):
    """What can happen to a journal's seat."""

    CREATED = auto()  # its key has been shown to nobody
    OPENED = auto()  # from an earlier run
    KEY_OFFERED = auto()  # to a host, who may start a game with it at any moment
    TURNED_AWAY = auto()
    FORGOTTEN = auto()  # its owner has said so
    SEATED = auto()
    LEFT = auto()  # or the game was called off
    STEPPED_OUT = auto()  # a bot holds the seat, or the others may not know yet that we have gone
    RECORDED = auto()  # but a player who needs the end from us may not have it
    END_DELIVERED = auto()
    END_OFFERED_AGAIN = auto()


class HeldFile(Protocol):
    """A journal that this process has locked."""

    def close(self) -> None: ...
    def delete(self) -> None: ...


class JournalLease:
    """Holds a journal, is told what happens to its seat, and in the end keeps it or deletes it."""

    def __init__(self, file: HeldFile | None, first: Event) -> None:
        """A spectator has no file."""
        self._file = file
        self._last = first

    def report(self, event: Event) -> None:
        self._last = event

    def report_end(
        self, replica: Replica, final: Node | None, *, was_over: bool, may_return: bool = False
    ) -> None:
        """We are through with a game: we have left it, or have saved the record that ends at `final`."""
        if final is None and may_return:
            self.report(Event.STEPPED_OUT)
        elif final is None or was_over:
            self.report(Event.END_OFFERED_AGAIN if final else Event.LEFT)
        else:
            self.report(Event.END_DELIVERED if _is_delivered(replica, final) else Event.RECORDED)

    def delete_if_unneeded(self) -> None:
        """The journal is needed if a game can begin or go on with it, or its end can be offered once more."""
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


def forget(file: HeldFile) -> None:
    """Delete a journal because its owner has asked for that."""
    JournalLease(file, Event.FORGOTTEN).release()


def _is_delivered(replica: Replica, final: Node) -> bool:
    """Whether another player has the end too, or none needs it from us."""
    if len(replica.charter.people(final.disputed)) > len(replica.charter.people(final.members)):
        # We voted out more people than we are. They may well be playing on, and waiting for us.
        return not final.disputed.isdisjoint(
            entry.member for entry in replica.log.entries if isinstance(entry.aside, Ballot)
        )
    others = final.members - replica.local - replica.log.proven.keys()
    return (
        not others
        or final.members.isdisjoint(replica.local)
        or not others.isdisjoint(replica.log.done[final])
    )
