"""Decides whom a peer at a started table dials: a seat every other person, and a spectator any one. No I/O.

One who asks for a seat links up with everyone beforehand, so that their first deal waits for no dialling.
"""

from p2p_selbu.game.rules import MAX_SEATS
from p2p_selbu.peer.peer import Peer
from p2p_selbu.peer.roster.split import Sought
from p2p_selbu.peer.seat_claim import RELAY
from p2p_selbu.protocol.wire.charter import Members

ANY_PLAYER = -1  # the place of the one link that a spectator needs
PLACES = (ANY_PLAYER, *range(MAX_SEATS))  # each is filled by one link


class DialPlan:
    """Says which keys to dial just now, and when to search the LAN. It knows no addresses."""

    def __init__(self, peer: Peer) -> None:
        self._peer = peer

    def people(self, place: int) -> list[Sought]:
        """List those to dial for one of the `PLACES`. A link to any of them will do."""
        if sought := self._split_off.get(place):
            return [sought]
        replica, linked = self._peer.replica, self._peer.mesh.linked
        others = replica.charter.everyone - replica.local - self._left()
        if self._needs_all:
            people = [place] if place in others - linked else []
        else:
            people = sorted(others) if place == ANY_PLAYER and not linked & others else []
        return [Sought(replica.charter.roster[each].key, replica.whereabouts.get(each)) for each in people]

    def wants_stranger(self, key: bytes, *, is_announced: bool) -> bool:
        """Whether to dial an unknown key that we once reached, or that is announced for our game.

        It may hold a seat at a table that we have yet to see.
        """
        can_change = self._peer.replica.chain.first.abilities.can_change_roster
        # The announced also while we have links, which may lead only to others who were away or who watch.
        return can_change and (is_announced or not self._peer.mesh.neighbours) and self.is_stranger(key)

    def is_stranger(self, key: bytes) -> bool:
        """Whether this key has had no seat at any table that we have followed."""
        return all(each.log.charter.member_with(key) is None for each in self._peer.replica.chain.followed)

    def needs_search(self, now: float) -> bool:
        """Whether to search the LAN, because somebody whom we need is out of reach."""
        replica, mesh = self._peer.replica, self._peer.mesh
        people = replica.viewpoint.remaining & replica.charter.everyone - replica.local
        lost = people - mesh.linked - mesh.reachable(now)
        is_lost = bool(lost) and not replica.final and (replica.me is not None or not mesh.linked)
        return is_lost or bool(self._split_off)

    @property
    def inputs(self) -> object:
        """A value that changes when there may be somebody new to dial."""
        replica, mesh = self._peer.replica, self._peer.mesh
        links = mesh.linked, bool(mesh.neighbours)
        return links, self._needs_all, self._split_off, replica.log.table_id, replica.whereabouts

    @property
    def _needs_all(self) -> bool:
        """Whether we need a link to every person.

        A spectator does while the table seems stalled, since its one link may be holding back.
        """
        peer, replica = self._peer, self._peer.replica
        is_asking = replica.signer.public in peer.roster.knocks.open
        return replica.me is not None or is_asking or bool(peer.mesh.linked and peer.presence.missing)

    @property
    def _split_off(self) -> dict[int, Sought]:
        """The people who may be playing on without us, and to whom we have no link."""
        linked = {each.key for each in self._peer.mesh.neighbours}
        return {at: each for at, each in self._peer.roster.split.sought.items() if each.key not in linked}

    def _left(self) -> Members:
        """Find the people who have signed a leave, and do not stay on as a relay."""
        replica, log = self._peer.replica, self._peer.replica.log
        root = log.tree.root.position
        outs = root.game.out if root.game else ()
        earlier = (root.seating[out.seat] for out in outs if out.why == "left")
        left = frozenset(each for each, finding in log.proven.items() if finding.why == "left").union(earlier)
        return left - {each for each, told in replica.whereabouts.items() if RELAY in told.addresses}
