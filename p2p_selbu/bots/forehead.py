"""Bids in a forehead round, by trying each of the at most 51 cards that our own can be."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from p2p_selbu.bots.compact_view import SUIT, CompactView

_ODD_BID = 0.15  # how likely a bid is that its bidder's own odds speak against


class RoundEnd(NamedTuple):
    """How the round ends if we hold one of the unseen cards."""

    weight: float  # how well that card fits the bids that we have heard
    bids: list[int]
    winner: int


def choose(position: CompactView, *, doubt: float = 0) -> int:
    """The bid that the visible cards favour. `doubt` is added to the chance of taking the trick."""
    return _best_bid(position, position.foreheads, position.me, position.known_bids, doubt)


def endings(position: CompactView, own_bid: int) -> Iterator[RoundEnd]:
    """Give the round's end for each card that we may hold, weighted by how well it fits the others' bids.

    They see our card, so their bids say something about it.
    """
    known, rules = position.known_bids, position.rules
    for card in position.unseen:
        cards = [*position.foreheads[: position.me], card, *position.foreheads[position.me + 1 :]]
        bids: list[int] = []
        weight = 1.0
        for place in range(position.seats):
            if place == position.me:
                bids.append(own_bid)
                continue
            guess = _best_bid(position, cards, place, () if rules.bidding == "together" else bids)
            bids.append(known[place] if place < len(known) else guess)
            weight *= 1 if bids[-1] == guess else _ODD_BID
        if rules.opp_ned and not position.bids and sum(bids) == 1:
            mover = 0 if rules.mover == "first" else bids.index(1)
            bids[mover] = 1 - bids[mover]
        strength = position.ranking.strength[SUIT[cards[position.first_leader(bids)]]]
        yield RoundEnd(weight, bids, cards.index(max(cards, key=strength.__getitem__)))


def _best_bid(
    position: CompactView, cards: Sequence[int], place: int, heard: Sequence[int], doubt: float = 0
) -> int:
    if position.rules.bidding == "hook" and place == position.seats - 1 and sum(heard) <= 1:
        return sum(heard)

    def expected(bid: int) -> float:
        leader = position.first_leader([*(heard[:place] or [0] * place), bid])
        chance = _chance(position, cards, place, leader) + doubt
        return chance * position.rules.points(bid, 1) + (1 - chance) * position.rules.points(bid, 0)

    return max(0, 1, key=expected)


def _chance(position: CompactView, cards: Sequence[int], place: int, leader: int) -> float:
    """The chance that the place takes the trick, by the cards that it can see."""
    strength, seen = position.ranking.strength, {*cards[:place], *cards[place + 1 :]}
    to_beat = [max(by_card[card] for card in seen) for by_card in strength]
    led = [SUIT[card if place == leader else cards[leader]] for card in range(len(SUIT))]
    wins = sum(strength[suit][card] > to_beat[suit] for card, suit in enumerate(led) if card not in seen)
    return wins / (len(SUIT) - len(seen))
