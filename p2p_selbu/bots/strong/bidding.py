"""The bidder network's forecasts, turned into points under the scoring in force."""

import numpy as np

from p2p_selbu.bots.compact_view import CompactView
from p2p_selbu.bots.strong import aims, network
from p2p_selbu.bots.strong.features import bid_inputs
from p2p_selbu.bots.strong.network import MISSES
from p2p_selbu.bots.strong.worlds import Floats, Ints, Worlds


def forecast(position: CompactView, place: int, hands: Ints) -> tuple[Floats, Floats, Floats]:
    """By bid and hand as dealt: expected points, the chance of making it, and the others' chance."""
    held = np.broadcast_to(hands, (position.seats, len(hands)))
    worlds = Worlds.dealt(position.ranking, position.cards, held, np.zeros_like(held))
    summary = network.summarise(network.learned("bidder"), bid_inputs(worlds, np.full(len(hands), place)))
    bids = np.arange(position.cards + 1)
    misses, others = (part[:, : len(bids)] for part in network.foresee(summary))
    tricks = bids[:, None] + MISSES
    misses = misses * ((tricks >= 0) & (tricks <= position.cards))
    misses /= misses.sum(axis=2, keepdims=True)
    points = aims.points_table(position.rules)[bids[:, None], tricks.clip(0, position.cards)]
    return (misses * points).sum(axis=2).T, misses[:, :, len(MISSES) // 2].T, others.T
