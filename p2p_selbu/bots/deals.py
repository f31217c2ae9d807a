"""Deals the unseen cards at random, as one guess at the hidden hands."""

from random import Random

from p2p_selbu.bots.compact_view import SUIT, CompactView


def guess_hands(position: CompactView, rng: Random) -> list[list[int]]:
    """A hand for each place, weakest card first, that keeps to the voids shown wherever it can."""
    pool = list(position.unseen)
    rng.shuffle(pool)
    hands = [list(position.hand) for _ in range(position.seats)]
    for place in sorted(position.others, key=lambda place: -len(position.voids[place])):
        if voids := position.voids[place]:
            pool.sort(key=lambda card: SUIT[card] in voids)
        size = position.holds(place)
        hands[place] = sorted(pool[:size], key=position.ranking.power.__getitem__)
        del pool[:size]
        if voids:
            rng.shuffle(pool)
    return hands
