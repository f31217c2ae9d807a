"""One seat's view, with cards and seats as plain numbers that the bots can reckon with quickly.

A card is its place in `DECK`. A *place* is a seat counted from the dealer's left, so that place 0
bids first and those who are out leave no gaps.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from p2p_selbu.game import talk
from p2p_selbu.game.cards import DECK, RANKS, Card, Suit
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.game.trick import strength
from p2p_selbu.game.view import Move, View

SUIT = tuple(int(card.suit) for card in DECK)


@dataclass(frozen=True, slots=True, eq=False)
class Ranking:
    """Which card beats which, under one choice of trump suits."""

    trumps: tuple[int, ...]
    strength: tuple[tuple[int, ...], ...]  # by the suit led, then by card
    power: tuple[int, ...]  # each card's strength when it is led

    def is_trump(self, card: int) -> bool:
        return SUIT[card] in self.trumps

    def outranks(self, other: int, card: int) -> bool:
        """Whether `other` is higher than `card`, among trumps or within a side suit.

        A ruff does not count.
        """
        rivals = self.is_trump(other) if self.is_trump(card) else SUIT[other] == SUIT[card]
        return rivals and self.power[other] > self.power[card]


@cache
def ranking(trumps: tuple[int, ...]) -> Ranking:
    shown = tuple(Card(Suit(suit), RANKS[0]) for suit in trumps)
    table = tuple(tuple(strength(card, led, shown) for card in DECK) for led in Suit)
    return Ranking(trumps, table, tuple(table[card.suit][card.number] for card in DECK))


@dataclass(frozen=True, slots=True, kw_only=True)
class CompactView:
    """All that one seat knows when it is asked for a move, with cards and seats as numbers."""

    rules: HouseRules
    ranking: Ranking
    cards: int
    me: int
    hand: tuple[int, ...]  # weakest first
    legal: tuple[int, ...]  # bids, or cards with the weakest first
    is_bidding: bool  # also when moving a bid for opp/ned
    bids: tuple[int, ...]  # empty until they are shown
    known_bids: tuple[int, ...]  # those, or the ones heard so far
    foreheads: tuple[int, ...]  # in a forehead round, with -1 for our own
    rounds_left: int  # after this one
    knockouts: int  # when this round is scored
    tricks: tuple[int, ...]
    totals: tuple[int, ...]
    voids: tuple[frozenset[int], ...]
    plays: tuple[tuple[int, int], ...]  # place and card, from the first lead on
    leader: int
    on_the_vri: int | None
    unseen: tuple[int, ...]

    @classmethod
    def of(cls, view: View) -> "CompactView":
        ask, round_ = view.ask, view.game.round
        if ask is None or round_ is None or view.seat is None:
            raise ValueError("the seat has nothing to decide")
        order = round_.order
        ranks = ranking(tuple(int(card.suit) for card in round_.trump))
        hand = tuple(sorted((card.number for card in view.hand), key=ranks.power.__getitem__))
        played = [*(play for trick in round_.taken for play in trick.plays), *round_.trick]
        # The card that named the trump went back into the deck, so it does not count as seen.
        shown = [view.foreheads[seat] for seat in order] if view.foreheads else []
        foreheads = tuple(card.number if card else -1 for card in shown)
        shown_bids = tuple(map(round_.bid, order)) if round_.bids else ()
        seen = {*hand, *foreheads, *(play.card.number for play in played)}
        bids = tuple(move for move in ask.legal if isinstance(move, int))
        return cls(
            rules=view.game.rules,
            ranking=ranks,
            cards=round_.cards,
            me=order.index(view.seat),
            hand=hand,
            legal=bids or tuple(card for card in hand if DECK[card] in ask.legal),
            is_bidding=bool(bids),
            bids=shown_bids,
            known_bids=shown_bids or tuple(each.bid for each in round_.heard),
            foreheads=foreheads,
            rounds_left=len(view.game.hand_sizes) - round_.number,
            knockouts=view.game.knockouts_after(round_.number),
            tricks=tuple(map(round_.tricks, order)),
            totals=tuple(view.game.totals[seat] for seat in order),
            voids=tuple(frozenset(map(int, round_.voids(seat))) for seat in order),
            plays=tuple((order.index(play.seat), play.card.number) for play in played),
            leader=order.index(round_.leader),
            on_the_vri=None if (vri := talk.on_the_vri(round_)) is None else order.index(vri),
            unseen=tuple(card for card in range(len(DECK)) if card not in seen),
        )

    @property
    def seats(self) -> int:
        return len(self.tricks)

    @property
    def others(self) -> tuple[int, ...]:
        return tuple(place for place in range(self.seats) if place != self.me)

    @property
    def left(self) -> int:
        """Tricks still to be won, the open one included."""
        return len(self.hand)

    @property
    def trick(self) -> tuple[int, ...]:
        return tuple(card for _, card in self.plays[(self.cards - self.left) * self.seats :])

    @property
    def need(self) -> int:
        return self.bids[self.me] - self.tricks[self.me]

    @property
    def is_bust(self) -> bool:
        return not self.is_bidding and not 0 <= self.need <= self.left

    def first_leader(self, bids: Sequence[int]) -> int:
        return bids.index(max(bids)) if self.rules.lead == "highest-bid" else 0

    def holds(self, place: int) -> int:
        """How many cards the place has left."""
        return self.left - ((place - self.leader) % self.seats < len(self.trick))

    def as_move(self, choice: int) -> Move:
        return choice if self.is_bidding else DECK[choice]
