"""Reads and writes the frames for fetching games on one of a table's links."""

from p2p_selbu.peer.fetch.asking import Fetcher
from p2p_selbu.peer.mesh import Neighbour
from p2p_selbu.protocol.wire import fetch
from p2p_selbu.protocol.wire.codec import Garbled
from p2p_selbu.protocol.wire.fetch import FetchFrame, Get, Piece, Stay
from p2p_selbu.ratelimit import TokenBucket

UNASKED_PIECE_COST = 4


class FetchLink:
    """Holds what the other end has last asked for, and limits how often it may ask."""

    def __init__(self, neighbour: Neighbour) -> None:
        self.neighbour = neighbour
        self.is_needed = False  # whether the other end wants us to stay
        self._request: Get | None = None
        self._has_asked_to_stay = False
        self._budget = TokenBucket(burst=400, per_second=200)

    def receive(self, data: bytes, fetcher: Fetcher | None, now: float) -> None:
        """Handle one frame. Garbage or a flood raises `Garbled`, and the link is then to be closed."""
        cost = 1
        match frame := fetch.decode(data):
            case Get():
                self._request = frame
            case Stay():
                self.is_needed = frame.is_wanted
            case Piece():
                is_awaited = fetcher and fetcher.receive(self.neighbour.key, frame, now)
                cost = 0 if is_awaited else UNASKED_PIECE_COST
        if not self._budget.spend(now, cost):
            raise Garbled("too many frames for fetching games")

    @property
    def is_asking(self) -> bool:
        """Whether there is a request to answer. A latecomer's waits until we too have seated them."""
        return self._request is not None and self.neighbour.person is not None

    @property
    def asks_for_list(self) -> bool:
        return self._request is not None and self._request.kind == "list"

    def take_request(self) -> Get:
        request, self._request = self._request, None
        assert request is not None
        return request

    def ask_to_stay(self, is_wanted: bool) -> None:
        if is_wanted != self._has_asked_to_stay:
            self._has_asked_to_stay = is_wanted
            self.send(Stay(is_wanted))

    def send(self, frame: FetchFrame) -> None:
        self.neighbour.wire.send(fetch.encode(frame))
