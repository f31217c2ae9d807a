"""Run a `PeerRunner` with trio: its links, its clock, and a thread for its bots and hints.

Whatever touches the peer is protected from Ctrl-C, which then arrives between two calls. Otherwise
the other tasks would go on for a moment with a log or a journal that is only half changed.
"""

import random
from collections.abc import Callable, Iterable
from contextlib import suppress

import trio
from trio.lowlevel import enable_ki_protection

from p2p_selbu.client.commands import Command
from p2p_selbu.client.notices import Hint
from p2p_selbu.errors import Problem
from p2p_selbu.game.view import Move, View
from p2p_selbu.net.addresses import Address
from p2p_selbu.net.link import Link
from p2p_selbu.net.listener import redirect_handler, turn_away
from p2p_selbu.net.queued_link import QueuedLink
from p2p_selbu.peer.mesh import Neighbour
from p2p_selbu.peer.peer import Peer
from p2p_selbu.peer.runner import PeerRunner
from p2p_selbu.peer.turns import BotRequest
from p2p_selbu.protocol.versions import is_enough
from p2p_selbu.protocol.wire import frames
from p2p_selbu.protocol.wire.fetch import FETCH
from p2p_selbu.protocol.wire.frames import Hello, Welcome
from p2p_selbu.session.absence import AbsenceAdvisor
from p2p_selbu.session.fetching import Fetching
from p2p_selbu.session.lifecycle import TableSession
from p2p_selbu.session.reconnect import Reconnector
from p2p_selbu.store.home import records_folder

_FLUSH_TURNS = 40  # of trio's scheduler; a write that is not blocked needs about ten


class Driver:
    """Feeds one peer its frames, commands and time, and keeps it linked to the others."""

    def __init__(
        self, peer: Peer, session: TableSession, watchers: Iterable[bytes], on_new_base: Callable[[], None]
    ) -> None:
        """Set up the peer's runner and, if the session has an open port, its dialling.

        `on_new_base` is called after each round, vote and change of roster.
        """
        emit, endpoint, reached = session.router.emit, session.endpoint, session.journal.contents.reached
        records = records_folder(session.settings.home) if session.is_player else None
        self.peer = peer
        self.is_through = trio.Event()  # the game has ended, or our seats have left it
        self.has_been_linked = False
        self.fetching = Fetching(session, peer.replica)
        self._runner = PeerRunner(peer, emit, watchers, trio.current_time())
        self._endpoint = endpoint
        self._advisor = AbsenceAdvisor(peer, endpoint, records, emit) if endpoint and records else None
        on_failure = self._advisor.hear if self._advisor else lambda *_: None
        self._reconnector = endpoint and Reconnector(peer, endpoint, reached, self._serve, on_failure)
        self._emit = emit
        self._on_new_base = on_new_base
        self._wake = trio.Event()
        self._has_requests = trio.Event()
        self._may_exit = trio.Event()
        self._links: dict[QueuedLink, Neighbour] = {}

    @enable_ki_protection
    async def run(self) -> None:
        runner, base = self._runner, self.peer.replica.viewpoint.base
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._think)
            nursery.start_soon(self.fetching.run)
            if self._reconnector:
                nursery.start_soon(self._reconnector.run)
            if self._advisor:
                nursery.start_soon(self._advisor.run)
            while True:
                self._wake = trio.Event()
                if self._endpoint:
                    self.peer.claim.set_addresses([str(address) for address in self._endpoint.addresses])
                while (wake_at := runner.step(trio.current_time())) is None:
                    self.fetching.follow_game()
                    await self._flush()
                self.fetching.follow_game()
                if base is not self.peer.replica.viewpoint.base:
                    base = self.peer.replica.viewpoint.base
                    self._on_new_base()
                self.fetching.begin_if_seated()
                if self._reconnector:
                    self._reconnector.notice_changes()
                if self.peer.turns.request or self.peer.turns.hint_wanted:
                    self._has_requests.set()
                if runner.is_through:
                    self.is_through.set()
                if runner.may_exit:
                    self._may_exit.set()
                with trio.move_on_at(wake_at):
                    await self._wake.wait()
                await self._flush()

    async def linger(self) -> None:
        """Wait until the others have all that they need from us. Call it once we are through."""
        self._runner.begin_exit(trio.current_time())
        self._wake.set()
        await self._may_exit.wait()
        await self._flush()

    @enable_ki_protection
    def obey(self, command: Command) -> Problem | None:
        self._wake.set()
        return self._runner.obey(command, trio.current_time())

    def addresses_of(self, person: int) -> list[Address]:
        return self._reconnector.addresses_of(person) if self._reconnector else []

    async def handler(self, link: Link, hello: Hello) -> None:
        """Serve or turn away an incoming connection. As a spectator, we only tell it where a player is."""
        if not is_enough(link.version, self.peer.replica.charter.version):
            return  # it greeted just before the game began, and is told why when it dials again
        if self.peer.replica.me is None:
            await redirect_handler(self._where_a_player_is)(link, hello)
        elif isinstance(answer := self._runner.answer(hello, link.key), Welcome):
            await self._serve(link, welcome=True)
        else:
            await turn_away(link, answer)

    def _where_a_player_is(self) -> str | None:
        linked = sorted(self.peer.mesh.linked)
        return next((str(address) for person in linked for address in self.addresses_of(person)), None)

    @enable_ki_protection
    async def _serve(self, link: Link, *, welcome: bool = False) -> None:
        queued, self.has_been_linked = QueuedLink(link), True
        if welcome:
            queued.send(frames.encode(Welcome()))
        neighbour = self._runner.attach(queued, link.key, trio.current_time(), is_dialed=not welcome)

        def on_frame(frame: bytes) -> None:
            if frame.startswith(FETCH) and self.peer.replica.charter.abilities.shares_evening:
                self.fetching.receive(queued, frame)
            else:
                self.peer.receive(neighbour, frame, trio.current_time())
                self._wake.set()

        self._links[queued] = neighbour
        self.fetching.attach(queued, neighbour)
        try:
            self._wake.set()
            await queued.run(on_frame)
        finally:
            del self._links[queued]
            self.fetching.detach(queued)
            self.peer.mesh.detach(neighbour)
            self._wake.set()

    async def _flush(self) -> None:
        """Let the players' links send what is queued, before a long computation blocks the loop."""
        for _ in range(_FLUSH_TURNS):
            await trio.lowlevel.checkpoint()
            if all(link.is_flushed for link, each in self._links.items() if each.person is not None):
                return

    @enable_ki_protection
    async def _think(self) -> None:
        """Work out bots' moves and hints on a thread. The table waits, so none runs beside a shuffle."""
        while True:
            await self._has_requests.wait()
            self._has_requests = trio.Event()
            if request := self.peer.turns.request:
                move = await trio.to_thread.run_sync(_choose, request, abandon_on_cancel=True)
                self.peer.turns.decide(request, move)
                self._wake.set()
            if view := self.peer.turns.take_hint_request():
                hint = await trio.to_thread.run_sync(_hint, view, abandon_on_cancel=True)
                with suppress(Problem):
                    if self.peer.turns.asked is view:
                        self._emit(hint)


def _choose(request: BotRequest) -> Move:
    from p2p_selbu.bots.choose import choose

    return choose(request.level, request.view, random.Random())


def _hint(view: View) -> Hint:
    from p2p_selbu.bots import coach

    advice = coach.hint(view, random.Random())
    return Hint(advice.move, advice.chance, *advice.reason)
