"""Tell a player who reaches nobody that the game may be over, and what to do then."""

from pathlib import Path

import trio

from p2p_selbu.client.interface import Emit
from p2p_selbu.client.notices import Status
from p2p_selbu.errors import JoinRefused, PortClosed, Problem
from p2p_selbu.net.addresses import Address
from p2p_selbu.net.endpoint import Endpoint
from p2p_selbu.peer.peer import Peer

SILENT_SECONDS = 10  # after the player was told to check the network

_LOOK_SECONDS = 0.5


class AbsenceAdvisor:
    """Explains the others' absence from how our dials fail. None of it is proof, so it only advises."""

    def __init__(self, peer: Peer, endpoint: Endpoint, records: Path, emit: Emit) -> None:
        """Make an advisor for one peer. `records` is the folder that a saved game is to be copied into."""
        self._peer = peer
        self._endpoint = endpoint
        self._records = records
        self._emit = emit
        self._failures: dict[bytes, tuple[Address, Problem]] = {}

    def hear(self, key: bytes, address: Address, problem: Problem) -> None:
        """Note why the last dial to this person's likeliest address failed."""
        if address not in self._endpoint.addresses:
            self._failures[key] = address, problem

    async def run(self) -> None:
        presence, told = self._peer.presence, set[str]()
        alone_since, was_alone = trio.current_time(), False
        while True:
            await trio.sleep(_LOOK_SECONDS)
            advice = self._from_failures()
            presence.set_network_works(advice is not None)
            if not presence.reaches_nobody:
                if was_alone and self._peer.mesh.linked:
                    self._emit(Status("absence.over"))
                told, alone_since, was_alone = set(), trio.current_time(), False
                continue
            was_alone = True
            if not (advice or told) and trio.current_time() - alone_since >= SILENT_SECONDS:
                advice = Status("absence.silent", folder=self._records)
            if advice and advice.key not in told:
                told.add(advice.key)
                self._emit(advice)

    def _from_failures(self) -> Status | None:
        """Gives advice if somebody's machine has answered without the game."""
        charter, closed = self._peer.replica.charter, []
        for each in self._peer.mesh.neighbours:
            self._failures.pop(each.key, None)
        for person in sorted(charter.people(self._peer.replica.viewpoint.remaining)):
            address, problem = self._failures.get(charter.roster[person].key, (None, None))
            if isinstance(problem, JoinRefused):
                name = charter.names[person]
                return Status("absence.other-table", name=name, address=str(address), folder=self._records)
            if isinstance(problem, PortClosed):
                closed.append(charter.names[person])
        ours = str(self._endpoint.addresses[0])
        return Status("absence.closed", names=closed, address=ours, folder=self._records) if closed else None
