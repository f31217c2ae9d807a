"""One round as everybody sees it: bids, cards played, tricks, and whose turn it is."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from p2p_selbu.game.cards import Suit
from p2p_selbu.game.events import Balance, Bid, BySeat, Play, Seat
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.game.trick import Trump, winning_place


class Taken(NamedTuple):
    """A finished trick."""

    plays: tuple[Play, ...]
    winner: Seat


def clockwise(seats: tuple[Seat, ...], first: Seat) -> tuple[Seat, ...]:
    """The seats in turn, from `first` or else the next one on its left."""
    return tuple(sorted(seats, key=lambda seat: (seat < first, seat)))


def balance(bids: BySeat, cards: int) -> Balance:
    total = sum(bid or 0 for bid in bids)
    return "under" if total < cards else "over" if total > cards else "exact"


@dataclass(frozen=True, slots=True)
class Round:
    """The public state of one round."""

    number: int
    cards: int
    dealer: Seat
    seats: tuple[Seat, ...]
    trump: Trump
    rules: HouseRules = field(default_factory=HouseRules)
    shown: Trump = ()
    committed: frozenset[Seat] = frozenset()  # those who have bid, in secret or in turn
    heard: tuple[Bid, ...] = ()  # the bids made in turn so far
    bids: BySeat = ()  # empty until all are revealed
    adjuster: Seat | None = None  # who must move their bid before the first lead (opp/ned)
    taken: tuple[Taken, ...] = ()
    trick: tuple[Play, ...] = ()

    @property
    def order(self) -> tuple[Seat, ...]:
        """From the dealer's left; the dealer comes last."""
        return clockwise(self.seats, self.dealer + 1)

    @property
    def tricks_left(self) -> int:
        return self.cards - len(self.taken)

    @property
    def led(self) -> Suit | None:
        return self.trick[0].card.suit if self.trick else None

    @property
    def leader(self) -> Seat:
        if self.taken:
            return self.taken[-1].winner
        return self._highest_bidder if self.bids and self.rules.lead == "highest-bid" else self.order[0]

    @property
    def is_forehead(self) -> bool:
        return self.rules.is_forehead(self.cards)

    @property
    def bidder(self) -> Seat | None:
        """Who bids next, where bids go in turn."""
        if self.rules.bidding == "together":
            return None
        return next((seat for seat in self.order if seat not in self.committed), None)

    @property
    def hooked_bid(self) -> int | None:
        """The bid that the last bidder may not make now, since the bids would add up to the tricks."""
        if self.rules.bidding != "hook" or self.bidder != self.order[-1]:
            return None
        rest = self.cards - sum(each.bid for each in self.heard)
        return rest if rest >= 0 else None

    @property
    def turn(self) -> Seat | None:
        """Who plays the next card, if a card is due."""
        if not self.bids or self.adjuster is not None or not self.tricks_left or self.trick_is_full:
            return None
        return clockwise(self.seats, self.leader)[len(self.trick)]

    @property
    def trick_is_full(self) -> bool:
        return len(self.trick) == len(self.seats)

    @property
    def winning(self) -> Play:
        """The card that holds the open trick so far."""
        return self.trick[winning_place([play.card for play in self.trick], self.trump)]

    @property
    def legal_bids(self) -> tuple[int, ...]:
        hooked = self.hooked_bid
        return tuple(bid for bid in range(self.cards + 1) if bid != hooked)

    @property
    def legal_adjustments(self) -> tuple[int, ...]:
        if self.adjuster is None:
            return ()
        return tuple(bid for bid in self.legal_bids if abs(bid - self.bid(self.adjuster)) == 1)

    def bid(self, seat: Seat) -> int:
        bid = self.bids[seat]
        assert bid is not None
        return bid

    def open_bid(self, seat: Seat) -> int | None:
        """Give the seat's bid, if the whole table knows it."""
        heard = (each.bid for each in self.heard if each.seat == seat)
        return self.bids[seat] if self.bids else next(heard, None)

    def tricks(self, seat: Seat) -> int:
        return sum(trick.winner == seat for trick in self.taken)

    def needs(self, seat: Seat) -> int:
        """How many tricks the seat must still take. It is negative if the seat has too many."""
        return self.bid(seat) - self.tricks(seat)

    def is_bust(self, seat: Seat) -> bool:
        return not 0 <= self.needs(seat) <= self.tricks_left

    def voids(self, seat: Seat) -> frozenset[Suit]:
        """The suits that the seat has failed to follow."""
        tricks = (*(trick.plays for trick in self.taken), self.trick)
        return frozenset(
            plays[0].card.suit
            for plays in tricks
            for play in plays
            if play.seat == seat and play.card.suit != plays[0].card.suit
        )

    def pos(self, seat: Seat) -> Seat:
        """The seat that has pos on this one, which means that it plays right after it."""
        return clockwise(self.seats, seat + 1)[0]

    def anti_pos(self, seat: Seat) -> Seat:
        return clockwise(self.seats, seat)[-1]

    def with_bid(self, bid: Bid) -> "Round":
        return replace(self, heard=(*self.heard, bid), committed=self.committed | {bid.seat})

    def with_bids(self, bids: BySeat) -> "Round":
        after = replace(self, bids=bids, committed=frozenset(self.seats))
        if self.rules.opp_ned and balance(bids, self.cards) == "exact":
            return replace(
                after, adjuster=after.order[0] if self.rules.mover == "first" else after._highest_bidder
            )
        return after

    def with_adjustment(self, seat: Seat, bid: int) -> "Round":
        return replace(self, bids=(*self.bids[:seat], bid, *self.bids[seat + 1 :]), adjuster=None)

    def after_tricks(self, count: int) -> "Round":
        """The round as it stood when this many tricks were taken."""
        return replace(self, taken=self.taken[:count], trick=())

    @property
    def _highest_bidder(self) -> Seat:
        """The seat with the highest bid. Of equals, it is the first from the dealer's left."""
        return max(self.order, key=self.bid)
