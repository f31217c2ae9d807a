"""Names what can happen to a journal's seat, and decides which of these a game has ended with. No I/O.

`session/journal_lease` is told these events, and keeps or deletes the journal by the last one.
"""

from collections.abc import Callable
from enum import Enum, auto
from typing import TYPE_CHECKING

from p2p_selbu.protocol.node import Node
from p2p_selbu.protocol.replica import Replica
from p2p_selbu.protocol.wire.messages import Ballot

if TYPE_CHECKING:  # the commands that only list or forget games load no peer
    from p2p_selbu.peer.peer import Peer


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


Report = Callable[[Event], None]


def report_stop(peer: "Peer", report: Report) -> None:
    """Report a run that stops for any reason. One who was refused a seat needs a new key to ask again."""
    if peer.roster.own.was_refused:
        report(Event.TURNED_AWAY)


def report_end(peer: "Peer", final: Node | None, report: Report) -> None:
    """Report a game that we have left, or whose record we have saved, which ends at `final`."""
    if final is None:
        report(Event.STEPPED_OUT if peer.roster.own.is_needed_again else Event.LEFT)
    elif peer.was_over:
        report(Event.END_OFFERED_AGAIN)
    else:
        report(Event.END_DELIVERED if _is_delivered(peer.replica, final) else Event.RECORDED)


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
