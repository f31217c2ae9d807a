"""Drive a `Peer` with trio: its links, its clock, its bots' thinking and the person's commands.

Whatever touches the peer is protected from Ctrl-C, which then arrives between two calls. Otherwise
the other tasks would go on for a moment with a log or a journal that is only half changed.
"""

import random
from collections.abc import Callable, Iterable
from contextlib import suppress

import trio
from trio.lowlevel import enable_ki_protection

from p2p_selbu.client.commands import Command, InputEnded, Say, WantHint
from p2p_selbu.client.interface import Emit
from p2p_selbu.client.notices import Hint, Refused, Status
from p2p_selbu.errors import CommandRefused, GameAborted, Problem
from p2p_selbu.game.view import Move, View
from p2p_selbu.net.link import Link
from p2p_selbu.net.listener import turn_away
from p2p_selbu.net.queued_link import QueuedLink
from p2p_selbu.peer.peer import Peer
from p2p_selbu.peer.turns import BotRequest
from p2p_selbu.protocol import frames
from p2p_selbu.protocol.frames import Hello, Refusal, Started, Welcome

STRANDED_SECONDS = 120
_ARRIVAL_SECONDS = 5
_MAX_UNSAID = 20
_POLL_SECONDS = 0.03
_FLUSH_TURNS = 40  # of trio's scheduler; a write that is not blocked needs about ten


class Driver:
    def __init__(self, peer: Peer, emit: Emit, expected: Iterable[bytes]) -> None:
        """`expected` are the keys that should link up at once, and that we do not exit ahead of."""
        self.peer = peer
        self.is_through = trio.Event()  # the game has ended, or our seats have left it
        self.on_rest: Callable[[], None] = lambda: None
        self._emit = emit
        self._wake = trio.Event()
        self._has_thoughts = trio.Event()
        self._wants_hint: View | None = None
        self._seat_pipes: set[QueuedLink] = set()
        self._expected = set(expected)
        self._expected_by = trio.current_time() + _ARRIVAL_SECONDS
        self._unsaid: list[Say] = []
        self._stranded_since: float | None = None
        self._told_late: list[str] = []

    @enable_ki_protection
    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._think)
            while True:
                self._wake = trio.Event()
                self._say_what_waited()
                while self.peer.work(trio.current_time()):
                    await self._flush()
                wake_at = self.peer.rest(trio.current_time())
                self.on_rest()
                self._tell_who_is_late()
                self._give_up_if_stranded()
                if self.peer.turns.job:
                    self._has_thoughts.set()
                if self.peer.final or self.peer.is_leaving:
                    self.is_through.set()
                with trio.move_on_at(wake_at):
                    await self._wake.wait()
                await self._flush()

    async def linger(self, seconds: float) -> None:
        with trio.move_on_after(seconds):
            while not self._may_exit():  # noqa: ASYNC110 (a moment's polling, once a game)
                await trio.sleep(_POLL_SECONDS)
            # Our last list is what lets the others go.
            while not self.peer.mesh.has_listed_all:  # noqa: ASYNC110
                await trio.sleep(_POLL_SECONDS)
            await self._flush()

    @enable_ki_protection
    def obey(self, command: Command) -> Problem | None:
        self._wake.set()
        if isinstance(command, WantHint):
            return self._ask_coach()
        if isinstance(command, Say) and self._is_unheard() and len(self._unsaid) < _MAX_UNSAID:
            self._unsaid.append(command)
            return None
        self._say_what_waited()
        return None if isinstance(command, InputEnded) else self.peer.obey(command, trio.current_time())

    async def handler(self, link: Link, knock: Hello) -> None:
        table = self.peer.table
        if knock.purpose != "link":
            await turn_away(link, Started(table.charter))
        elif knock.table != table.log.table:
            await turn_away(link, Refusal("other-table"))
        elif self._person(link) is None and self.peer.mesh.is_crowded:
            await turn_away(link, Refusal("crowded"))
        else:
            await self.serve(link, welcome=True)

    @enable_ki_protection
    async def serve(self, link: Link, *, welcome: bool = False) -> None:
        pipe, person = QueuedLink(link), self._person(link)
        if welcome:
            pipe.send(frames.encode(Welcome()))
        neighbour = self.peer.mesh.attach(pipe, person, trio.current_time())

        def on_frame(frame: bytes) -> None:
            self.peer.receive(neighbour, frame, trio.current_time())
            self._wake.set()

        self._expected.discard(link.key)
        if person is not None:
            self._seat_pipes.add(pipe)
        try:
            self._wake.set()
            await pipe.run(on_frame)
        finally:
            self._seat_pipes.discard(pipe)
            self.peer.mesh.detach(neighbour)
            self._wake.set()

    def _may_exit(self) -> bool:
        return self.peer.may_exit and not self._is_expecting()

    def _is_expecting(self) -> bool:
        return bool(self._expected) and trio.current_time() < self._expected_by

    def _is_unheard(self) -> bool:
        return self._is_expecting() and not self.peer.mesh.neighbours

    def _say_what_waited(self) -> None:
        """Chat is never sent twice, so a line typed before the first link is up waits for it."""
        while self._unsaid and not self._is_unheard():
            if refusal := self.peer.obey(self._unsaid.pop(0), trio.current_time()):
                self._emit(Refused(refusal))

    def _tell_who_is_late(self) -> None:
        """Before the lot there are no seats for `Waiting` to name."""
        table = self.peer.table
        people = () if table.stance.base.is_base else sorted(table.charter.people(self.peer.presence.missing))
        late = [table.charter.names[person] for person in people]
        if late and late != self._told_late:
            self._emit(Status("table.late", (("names", late),)))
        self._told_late = late

    def _give_up_if_stranded(self) -> None:
        """Nobody waits for one who only looks on, so the game may be long over."""
        now = trio.current_time()
        if self.peer.table.stance.active or self.peer.mesh.linked or self.is_through.is_set():
            self._stranded_since = None
        elif self._stranded_since is None:
            self._stranded_since = now
        elif now - self._stranded_since > STRANDED_SECONDS:
            raise GameAborted("table.out-of-reach", seconds=STRANDED_SECONDS)

    def _person(self, link: Link) -> int | None:
        table = self.peer.table
        member = table.charter.member_with(link.key)
        return None if member is None or member in table.local else table.charter.person(member)

    async def _flush(self) -> None:
        """Let what we have signed leave before the next long computation holds up the loop."""
        for _ in range(_FLUSH_TURNS):
            await trio.lowlevel.checkpoint()
            if all(pipe.is_flushed for pipe in self._seat_pipes):
                return

    def _ask_coach(self) -> Problem | None:
        charter = self.peer.table.charter
        if not charter.rules.hints and len(charter.everyone) > 1:
            return CommandRefused("table.no-hints")
        try:
            self._wants_hint = self.peer.turns.asked
        except Problem as refusal:
            return refusal
        self._has_thoughts.set()
        return None

    @enable_ki_protection
    async def _think(self) -> None:
        """One thought at a time, on a thread. The table waits for it, so it never meets a shuffle."""
        while True:
            await self._has_thoughts.wait()
            self._has_thoughts = trio.Event()
            if job := self.peer.turns.job:
                self.peer.decide(job, await trio.to_thread.run_sync(_choose, job, abandon_on_cancel=True))
                self._wake.set()
            if view := self._wants_hint:
                self._wants_hint = None
                hint = await trio.to_thread.run_sync(_hint, view, abandon_on_cancel=True)
                with suppress(Problem):
                    if self.peer.turns.asked is view:
                        self._emit(hint)


def _choose(job: BotRequest) -> Move:
    from p2p_selbu.bots.choose import choose

    return choose(job.level, job.view, random.Random())


def _hint(view: View) -> Hint:
    from p2p_selbu.bots import coach

    advice = coach.hint(view, random.Random())
    return Hint(advice.move, advice.chance)
