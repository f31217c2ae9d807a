"""Drive a `Peer` with trio: its links, its clock, its bots' thinking and the person's commands."""

import random
from collections.abc import Callable
from contextlib import suppress

import trio

from p2p_selbu.errors import Problem
from p2p_selbu.game.view import Move, View
from p2p_selbu.net import frames
from p2p_selbu.net.commands import Command, InputEnded, WantHint
from p2p_selbu.net.door import turn_away
from p2p_selbu.net.frames import Knock, Refusal, Started, Welcome
from p2p_selbu.net.link import Link
from p2p_selbu.net.notices import Hint
from p2p_selbu.net.peer import Peer
from p2p_selbu.net.pipe import Pipe
from p2p_selbu.net.sitting import Emit
from p2p_selbu.net.turns import Job

_FLUSH_TURNS = 40  # of trio's scheduler; a write that is not blocked needs about ten


class Driver:
    def __init__(self, peer: Peer, emit: Emit) -> None:
        self.peer = peer
        self.is_through = trio.Event()  # the game has ended, or our seats have left it
        self.on_rest: Callable[[], None] = lambda: None
        self._emit = emit
        self._wake = trio.Event()
        self._has_thoughts = trio.Event()
        self._wants_hint: View | None = None
        self._seat_pipes: set[Pipe] = set()

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._think)
            while True:
                self._wake = trio.Event()
                while self.peer.work(trio.current_time()):
                    await self._flush()
                wake_at = self.peer.rest(trio.current_time())
                self.on_rest()
                if self.peer.turns.job:
                    self._has_thoughts.set()
                if self.peer.final or self.peer.is_leaving:
                    self.is_through.set()
                with trio.move_on_at(wake_at):
                    await self._wake.wait()
                await self._flush()

    async def linger(self, seconds: float) -> None:
        with trio.move_on_after(seconds):
            while not self.peer.may_exit:  # noqa: ASYNC110 (a moment's polling, once a game)
                await trio.sleep(0.03)
            # Our last list is what lets the others go.
            while not self.peer.mesh.has_listed_all:  # noqa: ASYNC110
                await trio.sleep(0.03)
            await self._flush()

    def obey(self, command: Command) -> Problem | None:
        self._wake.set()
        if isinstance(command, WantHint):
            return self._ask_coach()
        return None if isinstance(command, InputEnded) else self.peer.obey(command, trio.current_time())

    async def porter(self, link: Link, knock: Knock) -> None:
        table = self.peer.table
        if knock.purpose != "link":
            await turn_away(link, Started(table.charter))
        elif knock.table != table.log.table:
            await turn_away(link, Refusal("other-table"))
        elif self._person(link) is None and self.peer.mesh.is_crowded:
            await turn_away(link, Refusal("crowded"))
        else:
            await self.serve(link, welcome=True)

    async def serve(self, link: Link, *, welcome: bool = False) -> None:
        pipe, person = Pipe(link), self._person(link)
        if welcome:
            pipe.send(frames.encode(Welcome()))
        neighbour = self.peer.mesh.attach(pipe, person, trio.current_time())

        def on_frame(frame: bytes) -> None:
            self.peer.receive(neighbour, frame, trio.current_time())
            self._wake.set()

        if person is not None:
            self._seat_pipes.add(pipe)
        try:
            self._wake.set()
            await pipe.run(on_frame)
        finally:
            self._seat_pipes.discard(pipe)
            self.peer.mesh.detach(neighbour)
            self._wake.set()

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
            return Problem("table.no-hints")
        try:
            self._wants_hint = self.peer.turns.asked
        except Problem as refusal:
            return refusal
        self._has_thoughts.set()
        return None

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


def _choose(job: Job) -> Move:
    from p2p_selbu.bots.choose import choose

    return choose(job.level, job.view, random.Random())


def _hint(view: View) -> Hint:
    from p2p_selbu.bots import coach

    advice = coach.hint(view, random.Random())
    return Hint(advice.move, advice.chance)
