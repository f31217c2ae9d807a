"""Honest peers that are linked make progress and keep their links, and none meets an unforeseen error.

What has arrived is taken from the wire, and who is catching up from the screens.
"""

import logging
from collections import defaultdict, deque
from contextlib import contextmanager
from logging.handlers import BufferingHandler

from p2p_selbu.client.notices import CatchingUp
from p2p_selbu.protocol.wire import frames
from p2p_selbu.protocol.wire.codec import Garbled
from p2p_selbu.protocol.wire.messages import ASIDE, STEP, entry_id

ARRIVAL_SECONDS = 15  # for an entry to cross a sound link, whatever other links do
CATCH_UP_SECONDS = 25
_LOOK_SECONDS = 1


@contextmanager
def no_logged_errors():
    """Fails if a peer reports an error that it has caught. That comes before any failure that follows."""
    logger, handler = logging.getLogger("p2p_selbu"), BufferingHandler(capacity=float("inf"))
    handler.setLevel(logging.ERROR)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        for record in handler.buffer[:1]:
            error = record.exc_info[1] if record.exc_info else None
            raise AssertionError(f"a peer reported an error: {record.getMessage()} ({error!r})") from error


class _Flow:
    """The entries that are due at one end of a link, as a stretch of the far end's log."""

    def __init__(self):
        self.sizes = deque()  # how long that log was at each look since the link was last in trouble
        self.arrived = 0  # how much of it is accounted for
        self.due = 0  # how much of it has had its time
        self.is_behind = False


class ProgressChecks:
    def __init__(self, world):
        self._world = world
        self._flows = {}  # by the receiving end
        self._received = defaultdict(set)  # the ids that each run of a peer has been sent
        self._catching_up = {}  # by machine: the run, and since when
        world.on_notice.append(self._on_notice)
        world.on_signed.append(self._on_signed)
        world.on_receive.append(self._on_receive)
        world.on_close.append(self._on_close)
        world.later(_LOOK_SECONDS, self._look)

    @property
    def is_anyone_behind(self):
        """Whether an honest peer is catching up, or has yet to get what an honest neighbour has."""
        return any(machine.peer is peer for machine, (peer, _) in self._catching_up.items()) or any(
            flow.is_behind for flow in self._flows.values()
        )

    def _on_receive(self, end, frame):
        if frame.startswith((STEP, ASIDE)):
            self._received[end.machine.peer].add(entry_id(frame))
        elif frame.startswith(frames.CONTROL) and end.far.machine.cheat is None:
            try:
                frames.decode(frame)
            except Garbled as error:
                raise AssertionError(f"{end.far.machine} sent a frame that costs the link: {error}") from None

    def _on_close(self, end):
        assert not _joins_honest_peers(end), f"{end.machine} closed its link to the honest {end.far.machine}"

    def _on_notice(self, machine, notice):
        if isinstance(notice, CatchingUp):
            self._catching_up.pop(machine, None)
            if notice.active:
                self._catching_up[machine] = machine.peer, self._world.now

    def _on_signed(self, message):
        """An honest seat votes against nobody honest who lacks a part of the game that it has long had."""
        voter = message.author
        if message.kind != "vote" or voter is None or voter.cheat:
            return
        charter = voter.checks.charter_of(message.entry.message.table_id)
        named = {voter.checks.machine_of(member, charter) for member in message.body.without}
        for end, flow in self._flows.items():
            if end.far.machine is voter and end.machine in named and _joins_honest_peers(end):
                line = {entry.id for node in voter.replica.viewpoint.tip.history() for entry in node.closing}
                due = (each.id for each in voter.replica.chain.entries[: flow.due] if each.id in line)
                assert all(map(end.machine.replica.chain.find, due)), (
                    f"{voter} votes against {end.machine}, which was kept from fetching the game"
                )

    def _look(self):
        world = self._world
        world.later(_LOOK_SECONDS, self._look)
        for machine, (peer, since) in self._catching_up.items():
            assert machine.cheat or machine.peer is not peer or world.now - since <= CATCH_UP_SECONDS, (
                f"{machine} is still catching up after {CATCH_UP_SECONDS} s"
            )
        self._flows = {end: self._flows.get(end) or _Flow() for end in world.ends if _joins_honest_peers(end)}
        for end, flow in self._flows.items():
            self._check_flow(end, flow)

    def _check_flow(self, end, flow):
        world, machine, sender = self._world, end.machine, end.far.machine
        entries = sender.replica.chain.entries
        if end.neighbour.person is None and not end.neighbour.is_dialed:
            flow.arrived = len(entries)  # a peer may pass over what a spectator lists
            flow.sizes.clear()
        elif world.is_holding or world.is_blocked(machine.laptop, sender.laptop):
            flow.sizes.clear()
        else:
            flow.sizes.append((world.now, len(entries)))
        while flow.sizes and world.now - flow.sizes[0][0] >= ARRIVAL_SECONDS:
            flow.due = flow.sizes.popleft()[1]
        received, find = self._received[machine.peer], machine.replica.chain.find
        while flow.arrived < len(entries) and ((id_ := entries[flow.arrived].id) in received or find(id_)):
            flow.arrived += 1
        flow.is_behind = flow.arrived < len(entries)
        assert flow.arrived >= flow.due, (
            f"an entry of {sender} did not reach {machine} in {ARRIVAL_SECONDS} s"
        )


def _joins_honest_peers(end):
    return all(each.is_open and each.neighbour and each.machine.cheat is None for each in (end, end.far))
