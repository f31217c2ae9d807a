"""Builds the networks' inputs, from only what the seat that is to move could know.

Nothing names a suit or a seat, so one network serves every trump rule and every size of table.
The weights were learned on exactly these rows, in this order: change one, and learn them anew.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from p2p_selbu.bots.strong.worlds import ALL, CARDS, IN_SUIT, SUITS, Flags, Floats, Ints, Worlds, spread
from p2p_selbu.game.cards import RANKS
from p2p_selbu.game.rules import MAX_CARDS

_RANK = (np.array(CARDS) % len(RANKS) / len(RANKS)).astype(np.float32)
_SAME_SUIT = IN_SUIT[SUITS]
_ONE = np.float32(1)

FeatureRow = NDArray[Any] | float


@dataclass(frozen=True, slots=True)
class Inputs:
    """What a network is given, for many imagined deals at once."""

    hand: Ints  # by card in hand, then by world
    legal: Flags  # likewise
    cards: Floats  # by feature, card in hand and world
    table: Floats  # by feature and world


def bid_inputs(worlds: Worlds, place: Ints) -> Inputs:
    """Build the bidder network's inputs for fresh deals, for the given place in each."""
    own = worlds.held[place, np.arange(worlds.count)]
    hand, unseen = spread(own, worlds.left), ALL & ~own
    rows, _ = _card_rows(worlds, own, hand, unseen)
    seating = [place == 0, place == 1, place == worlds.seats - 1, place / worlds.seats]
    table = _stack([*_table_rows(worlds, own, unseen), *seating], own.shape)
    return Inputs(hand, hand >= 0, _stack(rows, hand.shape), table)


def play_inputs(worlds: Worlds, spite: FeatureRow, graded: FeatureRow) -> Inputs:
    """Build the player network's inputs for the seat that is to move.

    It minds the others' points by `spite`, and the size of a miss if `graded`.
    """
    order, seats, left, turn = worlds.order, worlds.seats, worlds.left, worlds.turn
    behind = seats - 1 - turn
    # From here on the places are counted from the mover, who is 0.
    columns = np.arange(worlds.count)
    cells = (worlds.mover + np.arange(seats)[:, None]) % seats * worlds.count + columns
    own, needs, voids = worlds.held.take(cells[0]), worlds.needs.take(cells), worlds.voids.take(cells)
    hand, unseen = spread(own, left), ALL & ~(own | worlds.played)
    bits = 1 << hand

    wants, full = (needs > 0) & (needs <= left), needs == 0
    can_ruff = (order.trumps & unseen & ~voids) != 0
    coming = slice(1, behind + 1)

    def void_among(chosen: Flags) -> Flags:
        """Tell for each card whether one of the chosen seats behind has no more of the trick's suit."""
        lacking = np.bitwise_or.reduce(voids[coming] * chosen[coming], axis=0)
        is_void: Flags = (lacking & (IN_SUIT[worlds.led] if turn else bits)) != 0
        return is_void

    rows, above = _card_rows(worlds, own, hand, unseen)
    legal = (worlds.legal() & bits) != 0
    beats = (order.stronger[worlds.best] & bits) != 0 if turn else legal
    follows = (IN_SUIT[worlds.led] & bits) != 0
    holds = np.exp(above * np.float32(-behind * left / _unseen(worlds))) * beats * legal
    rows += [legal, beats & legal, follows, holds, (np.bitwise_or.reduce(voids[1:], axis=0) & bits) != 0]
    rows += [void_among(wants & can_ruff), void_among(full), void_among(~wants & ~full & can_ruff)]

    need_features = _need_features(left).take(needs + MAX_CARDS, axis=1)  # by feature, place and world
    holder = need_features[:, (worlds.winner - worlds.mover) % seats, columns] * (turn > 0)
    slack = np.clip(needs, 0, left).sum(axis=0) - left
    table = [
        *_table_rows(worlds, own, unseen),
        *(turn == 0, behind == 0, behind == 1, behind / 4, spite, graded, worlds.bids.take(cells[0]) / 4),
        *(np.clip(slack, -4, 4) / 2, slack > 0, slack < 0, slack / left / 2),
        *need_features[:, 0], *need_features[:, 1], *need_features[:, -1], *holder,
        *need_features[:, coming].sum(axis=1) / 2, *need_features[:, 1:].mean(axis=1),
        can_ruff[1], can_ruff[-1], (can_ruff & wants)[1:].sum(axis=0) / 2,
        (IN_SUIT[worlds.led] & order.trumps) != 0, order.is_trump[worlds.best] * (turn > 0),
        _count(IN_SUIT[worlds.led] & unseen) / 8, _count(IN_SUIT[worlds.led] & own) / 3,
        _count(order.above[worlds.best] & unseen) * (turn > 0) / 6,
    ]  # fmt: skip
    return Inputs(hand, legal, _stack(rows, hand.shape), _stack(table, own.shape))


def _card_rows(worlds: Worlds, own: Ints, hand: Ints, unseen: Ints) -> tuple[list[FeatureRow], Floats]:
    """The features of each card that need no bids, and how many unseen cards outrank it."""
    order = worlds.order
    in_one_hand = np.float32(worlds.left / _unseen(worlds))
    in_any_hand = in_one_hand * (worlds.seats - 1)
    suit, higher, lower, trump = _SAME_SUIT[hand], order.above[hand], order.below[hand], order.is_trump[hand]
    above, below, out = _count(higher & unseen), _count(lower & unseen), _count(suit & unseen)
    own_suit = suit & own
    own_above, own_below, length = _count(higher & own), _count(lower & own), _count(own_suit)
    # How safely the suit can be ducked: the unseen cards under our lowest.
    under_guard = _count(((own_suit & -own_suit) - 1) & suit & unseen)
    top = np.exp(-in_any_hand * above)
    rows: list[FeatureRow] = [
        trump, _RANK[hand], above / 6, below / 6, above == 0, above == 1, below == 0,
        top, top * trump, np.exp(-in_any_hand * below), above / (above + below + _ONE / 2),
        out / 8, np.exp(-in_one_hand * out), under_guard / 6,
        own_above / 2, own_below / 2, own_above == 0, own_below == 0, length == 1, length / 4,
        np.clip(own_below - above * in_any_hand, -2, 2) / 2,
    ]  # fmt: skip
    return rows, above


def _table_rows(worlds: Worlds, own: Ints, unseen: Ints) -> list[FeatureRow]:
    order, seats, left = worlds.order, worlds.seats, worlds.left
    in_any_hand = (seats - 1) * left / _unseen(worlds)
    trumps_out, own_trumps = _count(unseen & order.trumps), _count(own & order.trumps)
    return [
        seats / 5, 3 / seats, seats == 2, left / 5, 2 / left, left == 2, left == 3, left / seats / 2,
        order.trump_suits == 0, order.trump_suits == 2, in_any_hand,
        trumps_out / 10, trumps_out * (in_any_hand / 5), own_trumps / 3, own_trumps == 0,
        ((own & IN_SUIT[:4, None]) == 0).sum(axis=0) / 2,
    ]  # fmt: skip


@cache
def _need_features(left: int) -> Floats:
    """The features of each number of tricks needed, with this many left. They go by feature first."""
    need = np.arange(-MAX_CARDS, MAX_CARDS + 1)
    alive = (need >= 0) & (need <= left)
    rows = [need < 0, need == 0, need == 1, need == left, need > left, alive * need / 3, alive * need / left]
    return _stack(rows, need.shape)


def _unseen(worlds: Worlds) -> int:
    return len(CARDS) - worlds.left - (worlds.cards - worlds.left) * worlds.seats - worlds.turn


def _count(sets: Ints) -> Floats:
    return np.bitwise_count(sets).astype(np.float32)


def _stack(rows: Sequence[FeatureRow], shape: tuple[int, ...]) -> Floats:
    stacked = np.empty((len(rows), *shape), dtype=np.float32)
    for number, row in enumerate(rows):
        stacked[number] = row
    return stacked
