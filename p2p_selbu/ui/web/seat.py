"""Runs one phone's seat: its sessions from the lobby through every rematch, and the views for its page."""

import math
import secrets
from collections.abc import Awaitable, Callable
from pathlib import Path

import trio

from p2p_selbu import unforeseen
from p2p_selbu.client import notices
from p2p_selbu.client.commands import Auto, Command, LeaveTable, Say
from p2p_selbu.client.interface import Session
from p2p_selbu.client.state import ClientState
from p2p_selbu.client.visit import Visit
from p2p_selbu.errors import Problem
from p2p_selbu.game.events import Start
from p2p_selbu.protocol.versions import VERSIONS
from p2p_selbu.ratelimit import TokenBucket
from p2p_selbu.store.phones import SavedSeat
from p2p_selbu.ui.texts import Texts
from p2p_selbu.ui.web.screen import PhoneScreen
from p2p_selbu.ui.web.view import Choice, encode

# A locked phone may keep its connection open. So each stream ends, and a page that is awake asks anew.
STREAM_SECONDS = 15
MAX_STREAMS = 4  # for one seat, since each builds every view
_HEARTBEAT_SECONDS = 2
AWAY_SECONDS = 4
_LAST_VIEWS_SECONDS = 8
_FLUSH_SECONDS = 0.2
LEAST_PATIENCE_SECONDS = 30


def new_secret() -> str:
    return secrets.token_hex(16)


def _lacks_laptop(state: ClientState) -> bool:
    """Whether the roster cannot say whose laptop runs our seat: it is too old, or the owner is not in it."""
    if not state.holds_seat:
        return False
    if state.view and state.view.seat is not None:
        return not state.view.game.via_of(state.view.seat)
    return state.lobby is not None and not VERSIONS[state.lobby.protocol].shares_evening


class PhoneSeat:
    """Joins a phone's sessions to its `PhoneScreen`, and that to whichever pages have the seat's secret."""

    def __init__(
        self,
        folder: Path,
        saved: SavedSeat,
        session: Session,
        texts: Texts,
        *,
        laptop: Callable[[], str],
        on_change: Callable[[], None],
    ) -> None:
        """Set up the seat. `texts` are the laptop's, for what the table is told in the chat."""
        self.folder, self.typed_name, self.secret = folder, saved.name, saved.secret
        self.table = saved.table
        self.transfer_code: str | None = None  # for another phone, until one has used it
        self.visit = Visit(session)
        self.is_open = True
        self.is_connected = False
        self.allowance = TokenBucket(burst=100, per_second=40)  # of requests
        self._laptop, self._texts, self._on_change = laptop, texts, on_change
        self._sender, self._commands = trio.open_memory_channel[Command](math.inf)
        self._screen = PhoneScreen(self.visit, lambda command: self._sender.send_nowait(command), laptop)
        self._changed = trio.Event()
        self._page_texts = texts
        self._streams: list[object] = []  # the newest last
        self._seen_at = -math.inf
        self._named_laptop_in: str | None = None  # a phase of the visit

    @property
    def name(self) -> str:
        return self.visit.state.own_name or self.typed_name

    @property
    def is_playing(self) -> bool:
        return self.visit.phase == "playing" and self.visit.state.holds_seat

    async def run(self, patience: float) -> None:
        """Run the seat until its person has left, or it has failed. Cancelling keeps the seat.

        A move that has been waited for `patience` seconds puts the seat on auto.
        """
        failure: Problem | None = Problem("log.unforeseen")
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._notice_absence)
            nursery.start_soon(self._put_on_auto_if_slow, max(patience, LEAST_PATIENCE_SECONDS))
            try:
                with unforeseen.contained("running a phone's seat"):
                    await self._run_sessions()
                    failure = None
            except Problem as problem:
                failure = problem
            nursery.cancel_scope.cancel()
        self._screen.close(failure)
        self.is_open = False
        self._wake()

    def send(self, command: Command) -> None:
        self._screen.send(command)
        self._wake()

    def leave(self) -> None:
        if self.visit.phase != "gone":
            self.send(LeaveTable())

    def choose(self, choice: Choice) -> None:
        self._screen.choose(choice, trio.current_time())
        self._wake()

    def offer_transfer(self, code: str) -> None:
        """Lock the seat's phone out, tell the table, and let one other phone have the seat for this code."""
        self.secret, self.transfer_code = new_secret(), code
        self.send(Say(self._texts("phones.chat.transferred", name=self._laptop())))

    def transfer(self) -> None:
        self.transfer_code = None
        self._wake()

    async def stream(self, secret: str, texts: Texts, write: Callable[[bytes], Awaitable[None]]) -> None:
        """Write server-sent events for a while: the present view, and each new one."""
        self._streams = [*self._streams, own := object()][-MAX_STREAMS:]
        try:
            await self._write_views(texts, write, lambda: secret == self.secret and own in self._streams)
        finally:
            self._streams = [each for each in self._streams if each is not own]

    async def _write_views(
        self, texts: Texts, write: Callable[[bytes], Awaitable[None]], is_wanted: Callable[[], bool]
    ) -> None:
        sent, now = b"", trio.current_time()
        ends, heartbeat_at = now + STREAM_SECONDS, now
        if not self.is_connected or texts != self._page_texts:
            self.is_connected, self._page_texts, self._seen_at = True, texts, now
            self._screen.connect(texts, now)
            self._wake()
        while is_wanted() and (now := trio.current_time()) < ends:
            changed, self._seen_at = self._changed, now
            view, wait = encode(self._screen.view(now)), self._screen.wait(now)
            if view != sent or now >= heartbeat_at:
                await write(b":\n\n" if view == sent else b"data: " + view + b"\n\n")
                sent, heartbeat_at = view, now + _HEARTBEAT_SECONDS
            with trio.move_on_at(min(ends, heartbeat_at, math.inf if wait is None else now + wait)):
                await changed.wait()

    async def show_last_views(self) -> None:
        """Wait until an open page has been shown the end, which comes after the last trick's pauses."""
        with trio.move_on_after(_LAST_VIEWS_SECONDS):
            while self._is_watched and self._screen.view(trio.current_time()).table:  # noqa: ASYNC110
                await trio.sleep(_FLUSH_SECONDS)
        if self._is_watched:
            self._screen.connect(self._page_texts, trio.current_time())
            self._wake()
            await trio.sleep(_FLUSH_SECONDS)

    @property
    def _is_watched(self) -> bool:
        return trio.current_time() < self._seen_at + AWAY_SECONDS

    async def _run_sessions(self) -> None:
        while True:
            await self.visit.session.run(self._tell, self._commands)
            while self.visit.phase == "ended" and self.visit.offers_rematch:
                await self._changed.wait()
            if self.visit.phase != "rematching":
                return
            self._sender, self._commands = trio.open_memory_channel[Command](math.inf)
            self.table = self._named_laptop_in = None
            self._screen.rematch()
            self._wake()

    def _tell(self, notice: notices.Notice) -> None:
        self._screen.tell(notice, trio.current_time())
        state, phase = self.visit.state, self.visit.phase
        if isinstance(notice, Start):
            self.table = notice.table
        if phase != self._named_laptop_in and phase in ("lobby", "playing") and _lacks_laptop(state):
            self._named_laptop_in = phase
            self._screen.send(Say(self._texts("phones.chat.via", name=self._laptop())))
        self._wake()

    async def _notice_absence(self) -> None:
        while True:
            while not self.is_connected:
                await self._changed.wait()
            await trio.sleep_until(self._seen_at + AWAY_SECONDS)
            if not self._is_watched:
                self.is_connected = False
                self._screen.disconnect(trio.current_time())
                self._wake()

    async def _put_on_auto_if_slow(self, patience: float) -> None:
        while True:
            ask = self.visit.state.ask
            with trio.move_on_after(patience if ask else math.inf) as waiting:
                while self.visit.state.ask is ask:
                    await self._changed.wait()
            if waiting.cancelled_caught:
                self.send(Auto(True))

    def _wake(self) -> None:
        self._changed.set()
        self._changed = trio.Event()
        self._on_change()
