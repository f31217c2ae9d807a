"""Keeps the logs at the two ends of a link alike: each end lists its ids, and fetches what it lacks.

A third peer can decide what there is to list and to fetch. So we pace both, below what the other end allows.
"""

from collections.abc import Callable

from p2p_selbu.protocol.chain import Chain
from p2p_selbu.protocol.node import Need
from p2p_selbu.protocol.wire import frames
from p2p_selbu.protocol.wire.codec import Garbled
from p2p_selbu.protocol.wire.frames import MAX_HAVE, MAX_WANT, Have, Want
from p2p_selbu.ratelimit import TokenBucket

MAX_OFFERS = 4096  # how far a list may run ahead of what the other end has settled
MAX_DECLINED = 6000  # for each member: about all that one can make an honest neighbour keep
MAX_SPECTATOR_DECLINED = 64
PUSH_SECONDS = 0.4  # how long a push gets to arrive before we ask for the entry
WANT_SECONDS = 2  # how long other links may keep us from asking for what this one has listed
UNKEPT_SECONDS = 0.005  # how long each fetched entry that we do not keep delays the next batch


def list_cost(ids: int) -> float:
    """Work out how much of a link's allowance a `Have` of so many ids uses."""
    return 1 + ids / 128


class LogSync:
    """Lists our entries to one neighbour, serves those that it wants, and fetches those that we lack."""

    def __init__(self, chain: Chain, send: Callable[[bytes], None], asked: dict[bytes, float] | None) -> None:
        """Begin by listing our entries to the neighbour.

        `asked` holds the requests that the seats' links share. A spectator gets none, so it cannot make us
        wait.
        """
        self.offers: dict[bytes, float] = {}  # ids that we lack, and when to ask for each
        self._chain = chain
        self._send = send
        self._asked = asked
        self._listed = 0  # how much of our log the other end has been told of
        self._acknowledged = 0  # how many of our entries it has listed back
        self._offered: int | None = None
        # Seen and not kept, with `Chain.branches` then and what each was waiting for.
        self._declined: dict[bytes, tuple[int, Need | None]] = {}
        self._owed: set[bytes] = set()
        self._nothing_to_fetch_at: object = None
        self._served = self._asked_again = 0
        self._next_batch = 0.0
        self._lists = TokenBucket(burst=100, per_second=20)
        self._wants = TokenBucket(burst=100, per_second=15)
        self._extra_asked = TokenBucket(burst=64, per_second=64)
        self._extra_served = TokenBucket(burst=256, per_second=128)
        self._list(min(len(chain.entries), MAX_HAVE, MAX_OFFERS))

    def trust(self, asked: dict[bytes, float] | None) -> None:
        """Replace the shared requests, when the other end gets a seat or, with None, gives its seat away."""
        self._asked = asked

    @property
    def settled(self) -> int:
        return (self._offered or 0) - len(self.offers)

    @property
    def is_caught_up(self) -> bool:
        return self._offered is not None and all(map(self._chain.find, self.offers))

    @property
    def has_listed_all(self) -> bool:
        return self._listed == len(self._chain.entries)

    @property
    def has_delivered(self) -> bool:
        kept = self._chain.kept
        return self._acknowledged + sum(id_ in kept for id_ in (*self.offers, *self._declined)) >= len(kept)

    def is_awaited(self, id_: bytes) -> bool:
        """Whether we have asked for this entry, and it has yet to come."""
        return id_ in self._owed

    def list_news(self, their_settled: int, now: float) -> None:
        end = min(len(self._chain.entries), their_settled + MAX_OFFERS)
        while (count := min(end - self._listed, MAX_HAVE)) > 0 and self._lists.spend(now, list_cost(count)):
            self._list(count)

    def take_list(self, ids: list[bytes], now: float) -> None:
        # What a link lists as it comes up is old news, and no push is on its way.
        due = now if self._offered is None else now + PUSH_SECONDS
        self._offered = (self._offered or 0) + len(ids)
        for id_ in ids:
            if id_ in self._chain.kept:
                self._acknowledged += 1
            else:  # also for a spectator, who may turn out to have a seat, and lists nothing twice
                self.offers.setdefault(id_, due)
        if len(self.offers) > MAX_OFFERS:
            raise Garbled("too many offers")
        self.fetch(now)

    def take_delivery(self, id_: bytes, now: float) -> bool:
        """Note that an entry has arrived, and fetch more. Returns whether we had asked for it."""
        if id_ not in self._owed:
            return False
        self._owed.remove(id_)
        if id_ not in self._chain.kept:
            # An honest neighbour may have kept a cheat's junk, so this slows the link and does not close it.
            self._next_batch = max(now, self._next_batch) + UNKEPT_SECONDS
        self._settle(id_)
        self.fetch(now)
        return True

    def serve(self, ids: list[bytes], now: float) -> None:
        self._served += len(ids)
        is_allowed = self._served <= 2 * len(self._chain.entries) or self._extra_served.spend(now, len(ids))
        if not is_allowed or not all(id_ in self._chain.kept for id_ in ids):
            raise Garbled("wants what we never listed, or wants it over and over")
        for id_ in ids:
            self._send(self._chain.kept[id_].blob)

    def fetch(self, now: float) -> None:
        """Ask for the next batch of entries that we lack, unless a batch is still on its way.

        They are asked for in the other end's order, so that each comes after those that it builds on.
        """
        if self._owed or now < self._next_batch:
            return
        if wanted := self._new_offers(now):
            may_ask = self._wants.spend(now)
        else:
            wanted = self._second_looks()
            may_ask = bool(wanted) and self._wants.spend(now) and self._may_ask_again(len(wanted), now)
        if may_ask:
            self._owed = set(wanted)
            if self._asked is not None:
                self._asked |= dict.fromkeys(wanted, now)
            self._send(frames.encode(Want(b"".join(wanted))))

    def _new_offers(self, now: float) -> list[bytes]:
        wanted: list[bytes] = []
        for id_, due in list(self.offers.items()):
            if self._chain.find(id_):
                self._settle(id_)
            elif due > now or len(wanted) == MAX_WANT:
                break
            elif id_ in (self._asked or ()) and now < due + WANT_SECONDS:
                break  # counted from this link's own list, so that a slow server cannot renew the wait
            else:
                wanted.append(id_)
        return wanted

    def _may_ask_again(self, count: int, now: float) -> bool:
        """Whether to ask for so many entries a second time. Past one for each id listed, it is paced."""
        if self._asked_again + count > (self._offered or 0) and not self._extra_asked.spend(now, count):
            return False
        self._asked_again += count
        return True

    def _second_looks(self) -> list[bytes]:
        """List the entries that we could not keep and should fetch again.

        One is due once it is cited, what it waited for has come, or a branch opens.
        """
        chain, wanted = self._chain, list[bytes]()
        if not self._declined:
            return []
        cited = chain.cited
        if (moment := (len(chain.entries), chain.branches, cited)) == self._nothing_to_fetch_at:
            return []
        for id_, (branches, need) in list(self._declined.items()):
            if id_ in chain.kept:
                self._settle(id_)
            elif not chain.find(id_) and (
                id_ in cited or branches != chain.branches or (need and chain.knows(need))
            ):
                wanted.append(id_)
        self._nothing_to_fetch_at = None if wanted else moment
        return wanted[:MAX_WANT]

    def _settle(self, id_: bytes) -> None:
        self.offers.pop(id_, None)
        room = MAX_SPECTATOR_DECLINED if self._asked is None else MAX_DECLINED * len(self._chain.first.roster)
        was_declined = self._declined.pop(id_, None)  # it goes last, so that each gets its turn
        if id_ in self._chain.kept:
            self._acknowledged += 1
        elif was_declined or len(self._declined) < room:
            self._declined[id_] = self._chain.branches, self._chain.need_of(id_)

    def _list(self, count: int) -> None:
        entries = self._chain.entries[self._listed : self._listed + count]
        self._listed += count
        self._send(frames.encode(Have(b"".join(entry.id for entry in entries))))
