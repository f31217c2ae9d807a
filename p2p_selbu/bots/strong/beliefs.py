"""Guesses at the hidden hands that fit the voids, the bids and the cards that each seat chose.

The hands are dealt one seat at a time. After each seat, the guesses are drawn anew by how likely
the networks are to have bid and played that hand as the seat did (sequential importance
resampling). No bid or card is ever taken as impossible, since people are not networks.
"""

from dataclasses import replace
from math import comb

import numpy as np

from p2p_selbu.bots.compact_view import CompactView
from p2p_selbu.bots.strong import aims, bidding, network
from p2p_selbu.bots.strong.features import play_inputs
from p2p_selbu.bots.strong.worlds import IN_SUIT, Floats, Ints, Worlds, mask

_GUESSES = 1000  # at a hand, for all the other seats together
_BID_CARE = 8.0  # a bid that is worse by a whole stake is e to this power less likely
_ODD_BIDS = 0.03
_PLAY_CARE = 0.5
_ODD_CARDS = 0.25
_CARDS_READ = 3  # of each seat's latest
RIVALS_SPITE = 0.5


def imagine(position: CompactView, count: int, rng: np.random.Generator) -> Worlds:
    """Guess `count` deals that fit the round so far. A bid that is not known is one that suits the hand."""
    moments, tries = history(position), min(2 * count, _GUESSES // (position.seats - 1))
    held = np.zeros((position.seats, tries), dtype=np.int64)
    held[position.me] = mask(position.hand)
    rivals = sorted(position.others, key=lambda place: -len(position.voids[place]))
    for place in rivals:
        held[place], room = _deal(position, place, np.bitwise_or.reduce(held, axis=0), rng)
        weights = (
            room * _likelihood(position, place, held[place], moments)
            if place < len(position.known_bids)
            else room
        )
        held = held[:, _resample(weights, count if place == rivals[-1] else tries, rng)]
    worlds = replace(moments[-1].only(np.zeros(count, dtype=np.int64)), held=np.ascontiguousarray(held))
    for place in range(len(position.known_bids), position.seats):
        if place != position.me:
            worlds.bids[place] = bidding.forecast(position, place, held[place])[0].argmax(axis=0)
    return worlds


def history(position: CompactView) -> list[Worlds]:
    """Replay the round without hands, and give its state before each play and now, as one world each."""
    bids = np.zeros((position.seats, 1), dtype=np.int64)
    bids[: len(position.known_bids), 0] = position.known_bids
    moments = [Worlds.dealt(position.ranking, position.cards, np.zeros_like(bids), bids)]
    moments[0].begin_play(np.array([position.first_leader(bids[:, 0].tolist())], dtype=np.int64))
    for _, card in position.plays:
        moments.append(moments[-1].only(np.zeros(1, dtype=np.int64)))
        moments[-1].play(np.array([card]))
    return moments


def _deal(position: CompactView, place: int, taken: Ints, rng: np.random.Generator) -> tuple[Ints, Floats]:
    """Deal the place a hand from the cards not taken, and count the ways in which it could be dealt.

    Weighting by the ways makes every whole deal that fits the voids equally likely. Should the
    voids leave no way, the hand breaks them and gets a weight that counts only if all do.
    """
    size, bits = position.holds(place), 1 << np.array(position.unseen, dtype=np.int64)
    if not size:
        return np.zeros_like(taken), np.ones(len(taken), dtype=np.float32)
    is_taken = (taken[:, None] & bits) != 0
    is_void = (int(IN_SUIT[list(position.voids[place])].sum()) & bits) != 0
    lots = rng.random(is_taken.shape, dtype=np.float32) + np.float32(2) * is_void + np.float32(4) * is_taken
    hands = bits[lots.argpartition(size - 1, axis=1)[:, :size]].sum(axis=1)
    ways = np.array([comb(free, size) or 1e-12 for free in range(len(bits) + 1)], dtype=np.float32)
    return hands, ways[(~is_taken & ~is_void).sum(axis=1)]


def _likelihood(position: CompactView, place: int, hands: Ints, moments: list[Worlds]) -> Floats:
    hands, repeats = np.unique(hands, return_inverse=True)
    own = [(moment, card) for moment, (mover, card) in enumerate(position.plays) if mover == place]
    dealt = hands | mask(card for _, card in own)
    points, _, _ = bidding.forecast(position, place, dealt)
    bids, logits = position.known_bids, points * (_BID_CARE / aims.stake(position))
    if position.rules.bidding == "hook" and place == position.seats - 1 and sum(bids[:-1]) <= position.cards:
        logits[position.cards - sum(bids[:-1])] = -np.inf
    likelihood = network.softmax(logits, axis=0)[bids[place]]
    likelihood += _ODD_BIDS
    player = network.learned("player")
    for moment, card in own[-_CARDS_READ:]:
        worlds = moments[moment].only(np.zeros(len(hands), dtype=np.int64))
        worlds.held[place] = dealt & ~worlds.played
        inputs = play_inputs(worlds, RIVALS_SPITE, aims.is_graded(position))
        logits = network.score_cards(player, inputs, network.summarise(player, inputs)).logits
        chance = (network.softmax(logits * _PLAY_CARE, axis=0) * (inputs.hand == card)).sum(axis=0)
        likelihood *= (1 - _ODD_CARDS) * chance + _ODD_CARDS / inputs.legal.sum(axis=0)
    return np.asarray(likelihood[repeats])


def _resample(weights: Floats, count: int, rng: np.random.Generator) -> Ints:
    """Draw `count` guesses by weight. Evenly spaced draws repeat fewer of them than independent ones."""
    bounds = weights.cumsum(dtype=np.float64)
    picks = np.searchsorted(bounds, (np.arange(count) + rng.random()) / count * bounds[-1])
    return rng.permutation(picks.clip(max=len(weights) - 1))
