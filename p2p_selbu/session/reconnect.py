"""Finds addresses for those whom a peer's `DialPlan` names, dials them, and keeps each link up."""

import random
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress

import trio

from p2p_selbu.errors import JoinRefused, Problem
from p2p_selbu.net.addresses import Address, numeric, parse_address
from p2p_selbu.net.dial import Target, dial, first_answer
from p2p_selbu.net.discovery import lan
from p2p_selbu.net.endpoint import Endpoint
from p2p_selbu.net.link import Link
from p2p_selbu.peer.dial_plan import PLACES, DialPlan
from p2p_selbu.peer.peer import Peer
from p2p_selbu.protocol.wire.frames import Control, Hello, Refusal, Started, Welcome
from p2p_selbu.protocol.wire.messages import Whereabouts

_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 2.0
_YIELD_SECONDS = 1  # the earlier in the roster lets the later dial first, so that one link comes of it
_FIRST_SEARCH, _LONGEST_SEARCH = 2.0, 15.0  # the pause before each search of the LAN
_LOOK_SECONDS = 2  # for an announced address to say which game it has
STRANGER_SECONDS = 15  # for a stranger to bring us the table where they have a seat
_STRANGER = -2  # the place of one more link, to somebody who may have been seated since


class Reconnector:
    """Dials whoever we have no link to, again and again with growing pauses, and serves each link.

    When everyone has moved, no address that we know is right. So while someone is out of reach, it also
    looks for the table on the LAN.
    """

    def __init__(
        self,
        peer: Peer,
        endpoint: Endpoint,
        reached: Mapping[bytes, str],
        serve: Callable[[Link], Awaitable[None]],
        on_failure: Callable[[bytes, Address, Problem], None] = lambda *_: None,
    ) -> None:
        """Set up the dialling for one peer, where `serve` runs each link that comes up.

        `on_failure` is told of each failed dial to a person's likeliest address, with their key.
        """
        self._on_failure = on_failure
        self._peer = peer
        self._plan = DialPlan(peer)
        self._endpoint = endpoint
        self._reached = reached
        self._serve = serve
        self._news = trio.Event()
        self._seen: object = None
        self._found: list[Address] = []  # announced for our table, by nobody knows whom
        self._announcers: frozenset[Target] = frozenset()  # those of them that answer for our game
        self._was_welcomed = self._was_crowded_out = False

    def notice_changes(self) -> None:
        seen = self._plan.inputs, self._found, self._announcers
        if seen != self._seen:
            self._seen = seen
            self._news.set()
            self._news = trio.Event()

    def addresses_of(self, person: int) -> list[Address]:
        """List the addresses that the person last gave, and the one where we once found them."""
        replica = self._peer.replica
        return self._addresses(replica.charter.roster[person].key, replica.whereabouts.get(person))

    def _addresses(self, key: bytes, told: Whereabouts | None) -> list[Address]:
        found = []
        for text in told.addresses if told else ():
            with suppress(Problem):
                address = parse_address(text)
                # A peer must not be able to make us look up names, or leave loopback.
                if numeric(address.host) and (address.is_loopback or not self._endpoint.is_loopback):
                    found.append(address)
        if typed := self._reached.get(key):
            found.insert(1, parse_address(typed))
        return list(dict.fromkeys(found))

    async def run(self) -> None:
        """Keep all the links up, with one task for each place, since the roster can change."""
        async with trio.open_nursery() as nursery:
            for place in (_STRANGER, *PLACES):
                nursery.start_soon(self._keep_linked, place)
            if not self._endpoint.is_loopback:
                nursery.start_soon(self._search)

    async def _search(self) -> None:
        pause, searched_from = _FIRST_SEARCH, self._endpoint.addresses
        search_at = trio.current_time() + pause
        while True:
            await trio.sleep(1)
            now = trio.current_time()
            if not self._plan.needs_search(now) or searched_from != self._endpoint.addresses:
                pause, search_at, searched_from = _FIRST_SEARCH, now + 1, self._endpoint.addresses
                self._found, self._announcers = [], frozenset()
            elif now >= search_at:
                found = await lan.find_peers(self._peer.replica.chain.first.roster[0].key)
                self._found = [address for address in found if address not in self._endpoint.addresses]
                self.notice_changes()
                await self._identify_announcers()
                search_at, pause = trio.current_time() + pause, min(2 * pause, _LONGEST_SEARCH)

    async def _identify_announcers(self) -> None:
        """Learn the key at each announced address. It may be of someone who was seated while we were away."""
        first = self._peer.replica.chain.first

        async def look(address: Address) -> None:
            with suppress(Problem):
                link, answer = await dial(address, self._endpoint.auth, Hello("look"), version=first.version)
                await link.aclose()
                if answer == Started(first):
                    self._announcers |= {Target(address, link.key)}
                    self.notice_changes()

        self._announcers = frozenset()
        with trio.move_on_after(_LOOK_SECONDS):
            async with trio.open_nursery() as nursery:
                for address in self._found if first.abilities.can_change_roster else ():
                    nursery.start_soon(look, address)

    async def _keep_linked(self, place: int) -> None:
        pause = _FIRST_PAUSE
        while True:
            news = self._news
            if not self._targets(place):
                await news.wait()
                pause, me = _FIRST_PAUSE, self._peer.replica.me
                if me is not None and me < place:
                    await trio.sleep(_YIELD_SECONDS)
                continue
            if link := await self._dial(place):
                self._was_welcomed, began = True, trio.current_time()
                await self._serve_while_useful(link)
                if trio.current_time() - began > _LONGEST_PAUSE:
                    pause = _FIRST_PAUSE
                await trio.sleep(pause)
            elif self._was_crowded_out and not self._was_welcomed:
                raise JoinRefused("door.crowded")
            else:
                with trio.move_on_after(pause):
                    await news.wait()
            pause = min(2 * pause, _LONGEST_PAUSE)

    async def _serve_while_useful(self, link: Link) -> None:
        """Serve a link, but close a stranger's in time, so that a false one cannot keep us from the next."""

        async def close_if_still_a_stranger() -> None:
            await trio.sleep(STRANGER_SECONDS)
            if self._plan.is_stranger(link.key):
                nursery.cancel_scope.cancel()

        async with trio.open_nursery() as nursery:
            nursery.start_soon(close_if_still_a_stranger)
            await self._serve(link)
            nursery.cancel_scope.cancel()

    def _targets(self, place: int) -> list[Target]:
        if place == _STRANGER:
            reached = [Target(parse_address(at), key) for key, at in self._reached.items()]
            announced = random.sample(list(self._announcers), len(self._announcers))
            return [
                each
                for each in reached + announced
                if self._plan.wants_stranger(each.key or b"", is_announced=each in announced)
            ]
        people = self._plan.people(place)
        known = [Target(at, each.key) for each in people for at in self._addresses(*each)]
        return list(dict.fromkeys([*known, *(Target(at, each.key) for at in self._found for each in people)]))

    async def _dial(self, place: int) -> Link | None:
        def accept(answer: Control) -> bool:
            # One player's word must not keep anyone from their own seat.
            self._was_crowded_out |= (
                answer == Refusal("crowded") and not self._peer.replica.chain.has_seated_us
            )
            return isinstance(answer, Welcome)

        def on_failure(target: Target, problem: Problem) -> None:
            # A less likely address, such as that of a bridge, may lead to another machine than theirs.
            person = self._peer.replica.charter.person_with(key := target.key or b"")
            if person is not None and [target.address] == self.addresses_of(person)[:1]:
                self._on_failure(key, target.address, problem)

        async def give_up_when_outdated() -> None:
            """Cancel the dial when there is a new address, since a dead one takes long to fail."""
            while set(self._targets(place)) <= set(targets):
                await self._news.wait()
            nursery.cancel_scope.cancel()

        targets, link = self._targets(place), None
        hello, auth = Hello("link", table_id=self._peer.replica.chain.first.id), self._endpoint.auth
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(give_up_when_outdated)
                with suppress(Problem):
                    _, link, _ = await first_answer(
                        targets,
                        auth,
                        hello,
                        version=self._peer.replica.charter.version,
                        accept=accept,
                        on_failure=on_failure,
                    )
                nursery.cancel_scope.cancel()
        except BaseException:
            if link:
                await link.aclose()
            raise
        return link
