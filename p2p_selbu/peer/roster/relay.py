"""Finds out whether the other players need our program to reach each other.

Each neighbour's heartbeat lists its direct links. If those links do not join the players without us,
the table stalls when we go.
"""

import math
from collections.abc import Sequence

from p2p_selbu.peer.mesh import Mesh
from p2p_selbu.peer.roster.knocks import HeardKnock
from p2p_selbu.peer.roster.ways_out import announced
from p2p_selbu.protocol.replica import Replica

SETTLE_SECONDS = 3  # for links that are still being dialed


class RelayNeed:
    """Knows who needs us as a relay, and remembers it while one of them restarts."""

    def __init__(self, replica: Replica, mesh: Mesh) -> None:
        self._replica = replica
        self._mesh = mesh
        self._needed_by: dict[bytes, str] = {}  # names by key
        self._apart_since = math.inf

    @property
    def names(self) -> tuple[str, ...]:
        """The names of those who cannot all reach each other without us. Empty if we are not needed."""
        return tuple(self._needed_by.values())

    @property
    def is_unsure(self) -> bool:
        """Whether a link between the others is lacking, and may still come up in a moment."""
        return self._apart_since < math.inf and not self._needed_by

    def look(self, now: float, arriving: Sequence[HeardKnock], friend: HeardKnock | None) -> None:
        """Work out from the neighbours' heartbeats who needs us as a relay.

        `arriving` may be seated at the next muster. Of those, only the `friend` is sure to be if we go.
        """
        replica, charter = self._replica, self._replica.charter
        # Of two relays who both mean to go, the later in the roster stays.
        first_to_go = {
            person for person in announced(replica) if replica.me is not None and person < replica.me
        }
        people = sorted(charter.people(replica.viewpoint.remaining) - replica.local - first_to_go)
        names = {charter.roster[person].key: charter.names[person] for person in people}
        carriers = {*names, *([friend.request.key] if friend else [])}
        names |= {knock.request.key: knock.name for knock in arriving}
        links = {
            each.key: {player.key for at, player in enumerate(charter.roster) if at in each.heartbeat.direct}
            for each in self._mesh.neighbours
            if each.key in names and each.heartbeat.direct
        }
        ours = {key: name for key, name in names.items() if key in links or key in self._needed_by}
        if replica.me is None or replica.final or _are_joined(set(ours), carriers, links):
            self._needed_by, self._apart_since = {}, math.inf
        else:
            self._apart_since = min(self._apart_since, now)
            self._needed_by = ours if now - self._apart_since >= SETTLE_SECONDS else {}


def _are_joined(keys: set[bytes], carriers: set[bytes], links: dict[bytes, set[bytes]]) -> bool:
    """Whether a message can get between any two of `keys`, passed on by `carriers` alone."""
    if not (due := sorted(keys & carriers)[:1]):
        return True
    reached = set(due)
    while due:
        key = due.pop()
        new = links.get(key, set()).union(other for other in links if key in links[other]) - reached
        reached |= new
        due += new & carriers
    return keys <= reached
