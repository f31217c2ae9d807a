"""Fetches and serves earlier games beside a game, with trio and the disk. `peer/fetch` decides.

Nothing is asked for, served or verified during a deal, which needs the processor and the network.
"""

import logging
import math
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import TypeVar
from weakref import WeakValueDictionary

import trio

from p2p_selbu import unforeseen
from p2p_selbu.client.notices import Status
from p2p_selbu.errors import Problem
from p2p_selbu.net.queued_link import QueuedLink
from p2p_selbu.peer.fetch.asking import Download, Fetcher
from p2p_selbu.peer.fetch.link import FetchLink
from p2p_selbu.peer.fetch.serving import GameServer
from p2p_selbu.peer.mesh import Neighbour
from p2p_selbu.protocol.replica import Replica
from p2p_selbu.protocol.wire.codec import Garbled
from p2p_selbu.session.lifecycle import TableSession
from p2p_selbu.session.record_checker import RecordChecker
from p2p_selbu.store import tonight
from p2p_selbu.store.history import workers
from p2p_selbu.store.history.fetched import HomeGames, read_record
from p2p_selbu.store.history.index import PastGame

END_SECONDS = 10  # from the end of the game, for what is still being fetched or served
PAUSE_SECONDS = 5  # for one deal
_LIST_SECONDS = 60  # the longest that our list of the club's games waits for copied files to be verified
_POLL_SECONDS = 0.1
_PHONE_SECONDS = 1  # lets the laptop's own seat fetch, since the games that it left are served to its key
_DEALING = frozenset({"charter", "lot", "seal", "muster", "key", "shuffle", "shares", "show"})

_T = TypeVar("_T")
_log = logging.getLogger(__name__)


class _Laptop:
    """What the seats that one program runs at one game share. The one that has the turn fetches for all."""

    def __init__(self) -> None:
        self.turn = trio.Lock()
        self.awaits_tonight = True
        self.awaits_club = False
        self.arrivals = 0  # of tonight's games
        self._changed = trio.Event()

    def notify(self) -> None:
        self._changed.set()
        self._changed = trio.Event()

    def report(self, awaits_tonight: bool, awaits_club: bool) -> None:
        self.awaits_club = awaits_club
        if awaits_tonight != self.awaits_tonight:
            self.awaits_tonight = awaits_tonight
            self.notify()

    def count_arrival(self) -> None:
        self.arrivals += 1

    async def wait(self, seconds: float = math.inf) -> None:
        with trio.move_on_after(seconds):
            await self._changed.wait()

    async def until(self, is_so: Callable[[], object]) -> None:
        while not is_so():
            await self._changed.wait()


_laptops = WeakValueDictionary[object, _Laptop]()


class Fetching:
    """Runs one seat's fetching and serving, over the links that its driver has."""

    def __init__(self, session: TableSession, replica: Replica) -> None:
        self._settings, self._emit = session.settings, session.router.emit
        self._replica, self._first = replica, replica.chain.first
        self._games, self._disk = HomeGames(self._settings.home, self._first), trio.CapacityLimiter(1)
        self._checker = RecordChecker()
        self._links: dict[QueuedLink, FetchLink] = {}
        self._fetcher: Fetcher | None = None
        self._is_seated = trio.Event()
        self._new_in_club = self._arrivals_told = 0
        self._is_running = self._is_loading = self._is_dealing = False
        self._paused_until, self._end = -math.inf, math.inf
        self._lists_from = -math.inf
        program = trio.lowlevel.current_trio_token()
        self._laptop = _laptops.setdefault((program, self._settings.home, self._first.id), _Laptop())

    def attach(self, link: QueuedLink, neighbour: Neighbour) -> None:
        self._links[link] = FetchLink(neighbour)
        self._report()  # ahead of the heartbeat that lets the other end exit
        self._laptop.notify()

    def detach(self, link: QueuedLink) -> None:
        del self._links[link]
        self._laptop.notify()

    def receive(self, link: QueuedLink, frame: bytes) -> None:
        try:
            with unforeseen.contained("taking a frame for fetching games", Garbled):
                self._links[link].receive(frame, self._fetcher, trio.current_time())
        except Garbled as error:
            link.close(f"we closed it: {error}")
        self._laptop.notify()

    def follow_game(self) -> None:
        """Pause or go on, as a deal begins or ends. Call it whenever the game may have moved."""
        is_dealing = self._replica.viewpoint.tip.position.phase in _DEALING and self._end == math.inf
        if is_dealing != self._is_dealing:
            seconds = PAUSE_SECONDS if is_dealing else 0
            self._is_dealing, self._paused_until = is_dealing, trio.current_time() + seconds
            self._checker.pause(seconds)
            self._laptop.notify()

    def begin_if_seated(self) -> None:
        """Let `run` begin once the seats are drawn. Call it when the club's file knows of the table."""
        replica = self._replica
        is_seated = replica.me is not None and replica.viewpoint.base.is_base and not replica.charter.is_solo
        if is_seated and self._first.abilities.shares_evening and not self._is_seated.is_set():
            self._is_running = True
            self._lists_from = -math.inf if self._settings.phone else trio.current_time() + _LIST_SECONDS
            self._is_seated.set()

    async def run(self) -> None:
        """Fetch and serve until cancelled. A fault here does not stop the game."""
        with unforeseen.contained("fetching games"):
            await self._is_seated.wait()
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._serve)
                nursery.start_soon(self._fetch)
        self._is_running = False

    async def wait_for_tonight(self) -> None:
        """Wait a little for tonight's games, if any may yet come. Call it when the game has ended."""
        self._end = trio.current_time() + END_SECONDS
        self.follow_game()
        if self._fetcher:
            self._fetcher.ask_again()
            self._report()
        if self._is_running and self._first.tonight:
            with trio.move_on_after(1) as briefly:
                await self._laptop.until(lambda: not self._laptop.awaits_tonight)
            if briefly.cancelled_caught:
                self._emit(Status("fetch.tonight"))
            with trio.move_on_at(self._end):
                await self._laptop.until(lambda: not self._laptop.awaits_tonight)
        self._arrivals_told = self._laptop.arrivals

    async def tell_arrivals(self, tell: Callable[[], Awaitable[None]]) -> None:
        """Call `tell` after each of tonight's games that comes too late for `wait_for_tonight`."""
        while True:
            await self._laptop.until(lambda: self._laptop.arrivals > self._arrivals_told)
            self._arrivals_told = self._laptop.arrivals
            await tell()

    async def linger(self) -> None:
        """Wait a little after the game's end, while we fetch or somebody fetches from us."""
        with trio.move_on_at(self._end):
            await self._laptop.until(lambda: not (self._is_running and self._has_work))

    @property
    def awaits_club(self) -> bool:
        return self._laptop.awaits_club

    @property
    def _has_work(self) -> bool:
        people = self._people
        is_fetching = self._fetcher.is_busy(people) if self._fetcher else self._is_loading
        return is_fetching or any(link.is_needed for link in people.values())

    @property
    def _people(self) -> dict[bytes, FetchLink]:
        """The newest link to each other person at the table, by key."""
        return {
            each.neighbour.key: each for each in self._links.values() if each.neighbour.person is not None
        }

    def _report(self) -> None:
        """Tell the others whether we need them, and our own seats whether tonight's games may yet come."""
        fetcher, people = self._fetcher, self._people
        may_need = self._is_loading and bool(self._first.tonight or self._first.club)
        for key, link in people.items():
            link.ask_to_stay(fetcher.needs(key) if fetcher else may_need)
        if fetcher:
            self._laptop.report(fetcher.awaits_tonight(people), fetcher.awaits_club(people))

    async def _blocking(self, function: Callable[[], _T]) -> _T:
        return await trio.to_thread.run_sync(function, limiter=self._disk)

    async def _give_way(self) -> None:
        while (seconds := self._paused_until - trio.current_time()) > 0:
            self._report()
            await self._laptop.wait(seconds)

    async def _serve(self) -> None:
        server = GameServer(self._games)
        while True:
            asking = {q: each for q, each in self._links.items() if each.is_asking}
            # One who does not read gets no more, so that pieces cannot pile up in a link's queue.
            flushed = [each for queued, each in asking.items() if queued.is_flushed]
            may_list = trio.current_time() >= self._lists_from
            if not (ready := [each for each in flushed if may_list or not each.asks_for_list]):
                await self._laptop.wait(_POLL_SECONDS if asking else math.inf)
            for link in ready:
                await self._give_way()
                answer = partial(
                    server.answer, self._replica.charter, link.neighbour.key, link.take_request()
                )
                link.send(await self._blocking(answer))

    async def _fetch(self) -> None:
        await trio.sleep(_PHONE_SECONDS if self._settings.phone else 0)
        async with self._laptop.turn:
            self._is_loading = True
            self._report()
            await self._give_way()
            missing = await self._blocking(self._games.missing_tonight)
            left = await self._blocking(partial(tonight.left, self._settings.home))
            fetcher = Fetcher(self._first, missing, left)
            copied = await self._blocking(self._games.unverified)
            if self._first.club and not copied:
                await self._join_club(fetcher)
            self._fetcher, self._is_loading = fetcher, False
            self._laptop.notify()
            try:
                async with trio.open_nursery() as nursery:
                    for _ in range(workers.most()):
                        nursery.start_soon(self._verify, fetcher)
                    nursery.start_soon(self._ask, fetcher)
                    if copied:  # so that we serve them, and do not fetch them again
                        await self._verify_copied(copied)
                        await self._join_club(fetcher)
            finally:
                self._games.update_club()

    async def _join_club(self, fetcher: Fetcher) -> None:
        fetcher.want_club(await self._blocking(self._games.saved_of_club))
        self._lists_from = -math.inf
        self._laptop.notify()

    async def _verify_copied(self, paths: list[Path]) -> None:
        while paths:
            await self._give_way()
            with self._checker.worker() as verify:
                while paths:
                    data = await self._blocking(partial(read_record, path := paths.pop()))
                    if not (past := await verify(data)):
                        break
                    await self._blocking(partial(self._games.note_verified, path, data, past))

    async def _ask(self, fetcher: Fetcher) -> None:
        was_busy = False
        while True:
            await self._give_way()
            people = self._people
            for key, get in fetcher.requests(people, trio.current_time()):
                people[key].send(get)
            self._report()
            is_busy = fetcher.is_busy(people)
            if self._new_in_club and not is_busy:
                self._emit(Status("fetch.club", count=self._new_in_club))
                self._new_in_club = 0
            if was_busy and not is_busy:
                self._laptop.notify()
            was_busy = is_busy
            await self._laptop.wait(_POLL_SECONDS if is_busy else math.inf)

    async def _verify(self, fetcher: Fetcher) -> None:
        """Verify and save one record after another. A worker runs only while more may come."""

        async def take(is_done: Callable[[], bool]) -> Download | None:
            await self._give_way()
            while not (download := fetcher.next_check()) and not is_done():
                await self._laptop.wait()
            return download

        while download := await take(lambda: False):
            with self._checker.worker() as verify:
                while download:
                    past = await verify(bytes(download.data))
                    await self._keep(fetcher, download, past)
                    download = await take(lambda: not fetcher.is_busy(self._people)) if past else None

    async def _keep(self, fetcher: Fetcher, download: Download, past: PastGame | None) -> None:
        kind = download.wanted.kind
        if past and fetcher.accepts(download, past):
            try:
                keep = partial(self._games.keep, bytes(download.data), past, kind == "club")
                self._new_in_club += await self._blocking(keep) and kind == "club"
                if past.name in self._first.tonight:
                    self._laptop.count_arrival()
            except Problem as problem:
                _log.info("a fetched game cannot be saved: %s", problem.key)
                if fetcher.give_up(kind):
                    self._emit(Status("fetch.not-saved", problem=problem))
        fetcher.checked(download, past)
        self._laptop.notify()
