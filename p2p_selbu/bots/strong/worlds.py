"""Many imagined deals, played in step. A set of cards is a bit mask, with a bit for each card."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from p2p_selbu.bots.compact_view import SUIT, Ranking

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]

CARDS = range(len(SUIT))
NO_SUIT = 4  # what is led before the first card of a trick


def mask(cards: Iterable[int]) -> int:
    return sum(1 << card for card in cards)


SUITS = np.array(SUIT, dtype=np.int64)
IN_SUIT = np.array([mask(c for c in CARDS if SUIT[c] == suit) for suit in range(NO_SUIT + 1)], dtype=np.int64)
ALL = mask(CARDS)


@dataclass(frozen=True, slots=True)
class Order:
    """A `Ranking` as arrays."""

    trump_suits: int  # how many
    trumps: int
    is_trump: Floats
    above: Ints  # by card: those that outrank it
    below: Ints
    stronger: Ints  # by card: those that take the trick from it, ruffs included


@cache
def order(ranking: Ranking) -> Order:
    def by_card(sets: Iterable[Iterable[int]]) -> Ints:
        return np.array([mask(cards) for cards in sets], dtype=np.int64)

    return Order(
        len(ranking.trumps),
        mask(filter(ranking.is_trump, CARDS)),
        np.array([ranking.is_trump(card) for card in CARDS], dtype=np.float32),
        by_card((other for other in CARDS if ranking.outranks(other, card)) for card in CARDS),
        by_card((other for other in CARDS if ranking.outranks(card, other)) for card in CARDS),
        by_card((o for o in CARDS if ranking.strength[SUIT[c]][o] > ranking.power[c]) for c in CARDS),
    )


@dataclass(slots=True)
class Worlds:
    """Many imagined deals (worlds) at the same moment of a round.

    The last axis of every array is the world. Those with two axes go by place first.
    """

    order: Order
    cards: int
    left: int  # tricks, the open one included
    turn: int  # cards in the open trick
    held: Ints
    bids: Ints
    needs: Ints
    voids: Ints  # all the cards of the suits that a place has failed to follow
    played: Ints
    leader: Ints
    led: Ints
    best: Ints  # the card that has the trick so far
    winner: Ints

    @classmethod
    def dealt(cls, ranking: Ranking, cards: int, held: Ints, bids: Ints) -> "Worlds":
        played, leader, best, winner = np.zeros((4, held.shape[1]), dtype=np.int64)
        return cls(
            order(ranking), cards, cards, 0, held.copy(), bids, bids.copy(), np.zeros_like(held),
            played, leader, leader + NO_SUIT, best, winner,
        )  # fmt: skip

    @property
    def seats(self) -> int:
        return int(self.held.shape[0])

    @property
    def count(self) -> int:
        return int(self.held.shape[1])

    @property
    def mover(self) -> Ints:
        return (self.leader + self.turn) % self.seats

    def legal(self) -> Ints:
        hand = self.held[self.mover, np.arange(self.count)]
        follows = hand & IN_SUIT[self.led]
        return np.where(follows, follows, hand)

    def only(self, worlds: Ints) -> "Worlds":
        """A copy of the worlds with these numbers."""
        arrays = ("held", "bids", "needs", "voids", "played", "leader", "led", "best", "winner")
        return replace(self, **{name: getattr(self, name).take(worlds, axis=-1) for name in arrays})

    def begin_play(self, leader: Ints) -> None:
        """Take the bids as final, and say who leads to the first trick in each world."""
        self.needs, self.leader = self.bids.copy(), leader

    def play(self, cards: Ints) -> None:
        mover, worlds, bits = self.mover, np.arange(self.count), 1 << cards
        self.held[mover, worlds] &= ~bits
        self.played = self.played | bits
        if self.turn:
            self.voids[mover, worlds] |= IN_SUIT[self.led] * (SUITS[cards] != self.led)
            takes = self.order.stronger[self.best] & bits
            self.best, self.winner = np.where(takes, cards, self.best), np.where(takes, mover, self.winner)
        else:
            self.led, self.best, self.winner = SUITS[cards], cards, mover
        self.turn += 1
        if self.turn == self.seats:
            self.needs[self.winner, worlds] -= 1
            self.leader, self.led = self.winner, np.full_like(self.led, NO_SUIT)
            self.turn, self.left = 0, self.left - 1


def lowest(sets: Ints) -> Ints:
    """The first card of each set."""
    return np.bitwise_count((sets & -sets) - 1).astype(np.int64)


def spread(sets: Ints, size: int) -> Ints:
    """List the cards of sets that all have this size, as an array by card and then by set."""
    bits = np.empty((size, len(sets)), dtype=np.int64)
    for row in bits:
        np.bitwise_and(sets, -sets, out=row)
        sets = sets ^ row
    return np.bitwise_count(bits - 1).astype(np.int64)
