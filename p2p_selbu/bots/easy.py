"""The easy bot: it counts big cards, plays high for a trick and low for none, and slips at times."""

from random import Random

from p2p_selbu.bots import forehead
from p2p_selbu.bots.compact_view import CompactView
from p2p_selbu.game.cards import ACE, DECK, KING

_SLIPS = 0.15


def choose(position: CompactView, rng: Random) -> int:
    if position.foreheads:
        return forehead.choose(position, doubt=rng.uniform(-0.3, 0.3))
    return _bid(position, rng) if position.is_bidding else _card(position, rng)


def _bid(position: CompactView, rng: Random) -> int:
    count = 0.0
    for card in position.hand:
        rank = DECK[card].rank
        if position.ranking.is_trump(card):
            count += (1.0 if rank >= 10 else 0.4) / len(position.ranking.trumps)
        else:
            count += {ACE: 0.9, KING: 0.5}.get(rank, 0.0)
    count = count * (4 / position.seats) ** 0.7 + rng.uniform(-0.3, 0.3)
    # A beginner is tempted by a bid that pays more, without asking how much harder it is.
    points = position.rules.points
    nearest = sorted(position.legal, key=lambda bid: abs(bid - count))[:2]
    return max(nearest, key=lambda bid: points(bid, bid) * max(0.0, 1.2 - abs(bid - count)))


def _card(position: CompactView, rng: Random) -> int:
    if rng.random() < _SLIPS:
        return rng.choice(position.legal)
    return position.legal[-1] if position.need > 0 else position.legal[0]
