"""Decides when to call off a game whose seats are not yet drawn, and names the cause.

Before the lot nobody can be voted out: that would let the voters steer it.
"""

from p2p_selbu.errors import GameAborted, Problem
from p2p_selbu.peer.mesh import Mesh
from p2p_selbu.protocol.replica import Replica
from p2p_selbu.protocol.wire.charter import Members


class StartFailed(GameAborted):
    """Raised when somebody left or went missing before the seats were drawn. The rest can reopen a lobby."""

    def __init__(self, key: str, absent: Members, /, **facts: object) -> None:
        super().__init__(key, **facts)
        self.absent = absent


def why_not_wait(replica: Replica, mesh: Mesh, missing: Members, *, is_overdue: bool) -> Problem | None:
    """Gives the reason to call the game off without being asked to, if there is one yet."""
    if replica.me is None and not replica.log.proven:
        return None  # the seats can start without a spectator, and sign a leave if they do not
    if mesh.linked and not mesh.has_waited_enough and not is_overdue:
        return None  # a leave or evidence can reach us ahead of the lot that came before it
    # Until all have consented nobody can be past the lot, so there is no game to wait for.
    if is_overdue or replica.log.proven or replica.viewpoint.tip.position.phase == "charter":
        return why_not_start(replica, missing)
    return None


def why_not_start(replica: Replica, missing: Members) -> Problem | None:
    """Give the reason to call the game off: a cheat, else those `missing`, else one who has left."""
    names, proven = replica.charter.names, replica.log.proven
    for member, finding in proven.items():
        if finding.offence:
            offence = Problem(f"offence.{finding.offence}")
            return GameAborted("table.off-cheat", name=names[replica.charter.person(member)], offence=offence)
    # Whoever calls it off signs a leave too. The cause is the one who has not done their part.
    owing = replica.log.owing(replica.viewpoint.tip) - replica.local
    absent = replica.charter.people(missing or owing.intersection(proven) or owing or proven)
    if missing:
        return StartFailed("table.off-stalled", absent, names=[names[member] for member in sorted(missing)])
    return StartFailed("table.off-left", absent, name=names[next(iter(proven))]) if proven else None
