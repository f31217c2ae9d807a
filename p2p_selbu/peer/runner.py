"""Orders the work of a peer at a started table, and says when it may exit.

`session/driver` runs it with trio, and the simulator runs it from a seed. After any event, either one
calls `step` until that gives a time, and then waits for the next event or for that time.
"""

from collections.abc import Iterable

from p2p_selbu.client.commands import Command, InputEnded, Say
from p2p_selbu.client.interface import Emit
from p2p_selbu.client.notices import Refused, Status
from p2p_selbu.errors import GameAborted, Problem
from p2p_selbu.peer.mesh import Neighbour, Wire
from p2p_selbu.peer.peer import Peer
from p2p_selbu.protocol.wire.frames import Control, Hello, OldRelease, Refusal, Started, Welcome

LINGER_SECONDS = 15  # at the end, for a seat that lacks the last seal and may be restarting
STRANDED_SECONDS = 120
_LEAVING_SECONDS = 5
_ARRIVAL_SECONDS = 5
_MAX_UNSENT_CHAT = 20


class PeerRunner:
    """Takes a `Peer` from its first link to its exit. It says who is let in and what is done next."""

    def __init__(self, peer: Peer, emit: Emit, watchers: Iterable[bytes], now: float) -> None:
        """Note whose links to expect, so that we do not exit ahead of them.

        `watchers` are the keys of the spectators in our lobby, who know no address but ours.
        """
        replica, charter = peer.replica, peer.replica.charter
        # Those whom we have put out as a minority have yet to hear of it.
        out = replica.viewpoint.out - replica.viewpoint.base.disputed
        others = () if replica.me is None else charter.everyone - replica.local - out
        self.peer = peer
        self.may_exit = False
        self._emit = emit
        # These should link up at once, and we do not exit ahead of them.
        self._expected = {*watchers, *(charter.roster[person].key for person in others)}
        self._expected_by = now + _ARRIVAL_SECONDS
        self._unsent_chat: list[Say] = []
        self._stranded_since: float | None = None
        self._told_late: list[str] = []
        self._exit_by = float("inf")
        self._is_released = False

    @property
    def is_through(self) -> bool:
        """Whether the game has ended, or our seats have left it."""
        return self.peer.final is not None or self.peer.is_leaving

    def step(self, now: float) -> float | None:
        """Do one piece of work and give None. With none left, give the time to be woken at the latest."""
        self._send_waiting_chat(now)
        if self.peer.work(now):
            return None
        wake_at = self.peer.rest(now)
        self._tell_who_is_late()
        self._give_up_if_stranded(now)
        if self._exit_by < float("inf"):
            self._is_released |= self.peer.is_unneeded and not self._is_expecting(now)
            # Our last list is what lets the others go.
            self.may_exit |= now >= self._exit_by or (self._is_released and self.peer.mesh.has_listed_all)
        return min([wake_at, *(at for at in (self._exit_by, self._expected_by) if at > now)])

    def begin_exit(self, now: float) -> None:
        """Start the wait that ends in `may_exit`. Call it once we are through and any record is saved."""
        self._exit_by = now + (LINGER_SECONDS if self.peer.final else _LEAVING_SECONDS)

    def answer(self, hello: Hello, key: bytes) -> Control:
        """Choose a seat's answer to a new link.

        After a `Welcome` the link is for `attach`; any other closes it.
        """
        first, mesh = self.peer.replica.chain.first, self.peer.mesh
        if hello.purpose == "late" and first.abilities.is_release_1:
            return OldRelease(self.peer.roster.old_release)
        if hello.purpose != "link":
            return Started(first)
        if hello.table_id != first.id:
            return Refusal("other-table")
        # Spectators must not be able to keep out one whose seat is held for them.
        position = self.peer.replica.viewpoint.base.position
        is_known = mesh.person_with(key) is not None or position.held_member(key) is not None
        return Refusal("crowded") if mesh.is_crowded and not is_known else Welcome()

    def attach(self, wire: Wire, key: bytes, now: float, *, is_dialed: bool = False) -> Neighbour:
        self._expected.discard(key)
        return self.peer.mesh.attach(wire, key, now, is_dialed=is_dialed)

    def obey(self, command: Command, now: float) -> Problem | None:
        """Carry out a command, or give the reason why not."""
        if isinstance(command, Say) and self._is_unheard(now) and len(self._unsent_chat) < _MAX_UNSENT_CHAT:
            self._unsent_chat.append(command)
            return None
        self._send_waiting_chat(now)
        return None if isinstance(command, InputEnded) else self.peer.obey(command, now)

    def _is_expecting(self, now: float) -> bool:
        return bool(self._expected) and now < self._expected_by

    def _is_unheard(self, now: float) -> bool:
        return self._is_expecting(now) and not self.peer.mesh.neighbours

    def _send_waiting_chat(self, now: float) -> None:
        """Send the lines that were typed before the first link was up. Chat is never sent twice."""
        while self._unsent_chat and not self._is_unheard(now):
            if refusal := self.peer.obey(self._unsent_chat.pop(0), now):
                self._emit(Refused(refusal))

    def _tell_who_is_late(self) -> None:
        """Name those who are missing before the lot, when there are no seats for `Waiting` to name."""
        replica = self.peer.replica
        missing = () if replica.viewpoint.base.is_base else self.peer.presence.missing
        late = [replica.charter.names[person] for person in sorted(replica.charter.people(missing))]
        if late and late != self._told_late:
            self._emit(Status("table.late", names=late))
        self._told_late = late

    def _give_up_if_stranded(self, now: float) -> None:
        """Stop a spectator who has long had no link. Nobody waits for one, so the game may be over."""
        if self.peer.replica.viewpoint.active or self.peer.mesh.linked or self.is_through:
            self._stranded_since = None
        elif self._stranded_since is None:
            self._stranded_since = now
        elif now - self._stranded_since > STRANDED_SECONDS:
            raise GameAborted("table.out-of-reach", seconds=STRANDED_SECONDS)
