"""Tries moves in imagined deals, with the player network in every seat. No seat sees another's hand."""

from dataclasses import dataclass

import numpy as np

from p2p_selbu.bots import forehead
from p2p_selbu.bots.compact_view import CompactView
from p2p_selbu.bots.strong import aims, network
from p2p_selbu.bots.strong.beliefs import RIVALS_SPITE
from p2p_selbu.bots.strong.features import play_inputs
from p2p_selbu.bots.strong.worlds import Floats, Ints, Worlds, lowest

OWN_SPITE = 1.0
_OWN_CARE, _RIVALS_CARE = 8.0, 1.0  # logits are multiplied by these
_CARDS_AT_ONCE = 4000  # in the hands that the network is shown, which bounds the memory
_NOBODY, _SHARED = -1, -2  # in place of the seat on the vri


@dataclass(frozen=True, slots=True)
class Endings:
    """How the imagined rounds ended, by move and world."""

    points: Floats
    made: Floats
    rivals: Floats  # the others' points, weighted by `aims.rivalry`
    match: Floats  # `aims.match_chance`

    def worth(self, position: CompactView) -> Floats:
        return np.asarray(self.points - OWN_SPITE * self.rivals + aims.match_stake(position) * self.match)


def try_moves(
    position: CompactView, worlds: Worlds, moves: tuple[int, ...], rng: np.random.Generator
) -> Endings:
    step = max(1, _CARDS_AT_ONCE // (len(moves) * position.left))
    batches = (np.arange(first, min(first + step, worlds.count)) for first in range(0, worlds.count, step))
    return Endings(*np.concatenate([_play_out(position, worlds, b, moves, rng) for b in batches], axis=2))


def _play_out(
    position: CompactView, start: Worlds, batch: Ints, moves: tuple[int, ...], rng: np.random.Generator
) -> Floats:
    worlds = start.only(np.tile(batch, len(moves)))
    tried, is_due = np.repeat(moves, len(batch)), not position.is_bidding
    if position.is_bidding:
        _finish_bidding(position, worlds, tried)
    vri = np.full(worlds.count, _vri_so_far(position))
    while worlds.left:
        if is_due:
            worlds.play(tried)
            is_due = False
        else:
            # Every move meets the same luck, so that what differs in the end is the move.
            luck = np.tile(rng.random(len(batch), dtype=np.float32), len(moves))
            worlds.play(_next_cards(position, worlds, luck))
        if position.rules.vri_points and worlds.left and not worlds.turn:
            bust = (worlds.needs < 0) | (worlds.needs > worlds.left)
            fresh = np.where(bust.sum(axis=0) == 1, bust.argmax(axis=0), _SHARED)
            vri = np.where((vri == _NOBODY) & bust.any(axis=0), fresh, vri)
    endings = _score(position, worlds.bids, worlds.bids - worlds.needs, vri)
    return endings.reshape(len(endings), len(moves), len(batch))


def try_on_the_forehead(position: CompactView, bids: tuple[int, ...]) -> Endings:
    """Work out exactly how each bid ends in a forehead round, as one world with the weighted mean."""
    means = []
    for bid in bids:
        weights, table, winners = map(np.array, zip(*forehead.endings(position, bid), strict=True))
        tricks = (np.arange(position.seats)[:, None] == winners).astype(np.int64)
        means.append(
            _score(position, table.T, tricks, np.full(len(winners), _NOBODY)) @ weights / weights.sum()
        )
    return Endings(*np.array(means, dtype=np.float32).T[:, :, None])


def _finish_bidding(position: CompactView, worlds: Worlds, own: Ints) -> None:
    """Make our bid. Where the bids may not add up and do, whoever must give way goes down if they can."""
    rules, bids, columns = position.rules, worlds.bids, np.arange(worlds.count)
    bids[position.me] = own
    if not position.bids and (rules.opp_ned or rules.bidding == "hook"):
        mover = -1 if rules.bidding == "hook" else 0 if rules.mover == "first" else bids.argmax(axis=0)
        bids[mover, columns] += np.where(bids[mover, columns] > 0, -1, 1) * (
            bids.sum(axis=0) == position.cards
        )
    worlds.begin_play(bids.argmax(axis=0) * (rules.lead == "highest-bid"))


def _score(position: CompactView, bids: Ints, tricks: Ints, vri: Ints) -> Floats:
    """Score finished rounds, and give the fields of `Endings` by world."""
    rules, me, made = position.rules, position.me, bids == tricks
    points = aims.points_table(rules)[bids, tricks]
    if rules.vri_points:
        is_perfect = (np.arange(position.seats)[:, None] == vri) & ~made.any(axis=0)
        points[is_perfect] = [rules.vri_score(taken) for taken in tricks[is_perfect].tolist()]
    rivals, match = aims.rivalry(position) @ points, aims.match_chance(position, points)
    return np.array([points[me], made[me], rivals, match], dtype=np.float32)


def _next_cards(position: CompactView, worlds: Worlds, luck: Floats) -> Ints:
    legal = worlds.legal()
    cards, free = lowest(legal), np.flatnonzero(legal & (legal - 1))
    if len(free):
        player, ours = network.learned("player"), worlds.mover[free] == position.me
        inputs = play_inputs(
            worlds.only(free), np.where(ours, OWN_SPITE, RIVALS_SPITE), aims.is_graded(position)
        )
        logits = network.score_cards(player, inputs, network.summarise(player, inputs)).logits
        logits *= np.where(ours, _OWN_CARE, _RIVALS_CARE)
        cards[free] = inputs.hand[
            network.draw(network.softmax(logits, axis=0), luck[free]), np.arange(len(free))
        ]
    return cards


def _vri_so_far(position: CompactView) -> int:
    if position.is_bidding:
        return _NOBODY
    if position.on_the_vri is not None:
        return position.on_the_vri
    needs = [bid - took for bid, took in zip(position.bids, position.tricks, strict=True)]
    return _NOBODY if all(0 <= need <= position.left for need in needs) else _SHARED
