"""The bidder network's forecasts, turned into points under the scoring in force."""

import numpy as np

from p2p_selbu.bots.compact_view import CompactView
from p2p_selbu.bots.strong import aims, network
from p2p_selbu.bots.strong.features import bid_inputs
from p2p_selbu.bots.strong.network import MISSES
from p2p_selbu.bots.strong.worlds import Floats, Ints, Worlds


def forecast(position: CompactView, place: int, hands: Ints) -> tuple[Floats, Floats, Floats]:
    """Forecast each bid for each hand as dealt: its points, its chance, and the others' chance of theirs."""
    held = np.broadcast_to(hands, (position.seats, len(hands)))
    worlds = Worlds.dealt(position.ranking, position.cards, held, np.zeros_like(held))
    summary = network.summarise(network.learned("bidder"), bid_inputs(worlds, np.full(len(hands), place)))
    bids = np.arange(position.cards + 1)
    # The network knows no bid above ten. A higher one is taken to bring the tricks that ten would.
    learned = bids.clip(max=network.BIDS - 1)
    misses, others = (part[:, learned] for part in network.foresee(summary))
    tricks = learned[:, None] + MISSES
    misses = misses * ((tricks >= 0) & (tricks <= position.cards))
    misses /= misses.sum(axis=2, keepdims=True)
    points = aims.points_table(position.rules)[bids[:, None], tricks.clip(0, position.cards)]
    return (misses * points).sum(axis=2).T, (misses * (tricks == bids[:, None])).sum(axis=2).T, others.T


def knows_enough(position: CompactView) -> bool:
    """Whether this bid is like those that the network learned: secret, final, and in an early round."""
    rules = position.rules
    is_plain = rules.bidding == "together" and rules.lead == "first" and not rules.opp_ned
    return is_plain and position.cards < network.BIDS and not aims.match_stake(position)
