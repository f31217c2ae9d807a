"""The two networks. Each describes every card in hand, sums those up, and adds the table.

The *bidder* then foresees how each bid would end. The *player* scores each legal card.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from p2p_selbu.bots.strong.features import Inputs
from p2p_selbu.bots.strong.worlds import Floats, Ints
from p2p_selbu.game.rules import USUAL_CARDS

VERSION = 1
MISSES = np.arange(-3, 4)  # tricks less bid; the ends stand for anything further off
BIDS = USUAL_CARDS + 1

Weights = Mapping[str, Floats]


@dataclass(frozen=True, slots=True)
class Summary:
    """The output of each layer that both networks have. Training needs them all."""

    cards: Floats  # by card in hand, world and unit
    joined: Floats
    first: Floats
    second: Floats
    out: Floats


@dataclass(frozen=True, slots=True)
class CardScores:
    """The player network's score for each card, and the layers that led to it."""

    legal: Ints  # where the legal cards are in the flattened hands
    cards: Floats
    first: Floats
    second: Floats
    logits: Floats  # by card in hand and world


@cache
def learned(name: str) -> Weights:
    with (files(__package__) / "weights.npz").open("rb") as file, np.load(file) as stored:
        if stored["version"] != VERSION:
            raise ValueError("the weights were learned for other features")
        prefix = f"{name}/"
        return {k.removeprefix(prefix): stored[k].astype(np.float32) for k in stored if k.startswith(prefix)}


def summarise(weights: Weights, inputs: Inputs) -> Summary:
    features, size, count = inputs.cards.shape
    cards = _layer(weights, "card", inputs.cards.reshape(features, -1).T).reshape(size, count, -1)
    joined = np.concatenate([cards.sum(axis=0) / 3, inputs.table.T], axis=1)
    first = _layer(weights, "first", joined)
    second = _layer(weights, "second", first)
    return Summary(cards, joined, first, second, second @ weights["out"] + weights["out.bias"])


def score_cards(weights: Weights, inputs: Inputs, summary: Summary) -> CardScores:
    legal = np.flatnonzero(inputs.legal)
    cards = summary.cards.reshape(inputs.legal.size, -1).take(legal, axis=0)
    context = summary.second @ weights["context"] + weights["context.bias"]
    first = cards @ weights["candidate"]
    first += context.take(legal % len(context), axis=0)
    second = _layer(weights, "verdict", _rectify(first))
    logits = np.full(inputs.legal.shape, -1e4, dtype=np.float32)
    logits.put(legal, second @ weights["logit"])
    return CardScores(legal, cards, first, second, logits)


def foresee(summary: Summary) -> tuple[Floats, Floats]:
    """The bidder's outputs, by world and bid: the chance of each miss, and the others' share made."""
    out = summary.out.reshape(len(summary.out), BIDS, -1)
    return softmax(out[:, :, :-1], axis=2), out[:, :, -1]


def softmax(logits: Floats, axis: int) -> Floats:
    # The floor keeps out subnormal numbers, which are slow.
    odds: Floats = np.exp(np.maximum(logits - logits.max(axis=axis, keepdims=True), -30))
    odds /= odds.sum(axis=axis, keepdims=True)
    return odds


def draw(chances: Floats, luck: Floats) -> Ints:
    """Draw a row for each column, by the column's chances and its number in [0, 1) in `luck`."""
    bounds = chances.cumsum(axis=0)
    # Never quite 0 or 1, lest rounding pick a row that has no real chance.
    rows: Ints = (bounds < (0.9998 * luck + 0.0001) * bounds[-1]).sum(axis=0)
    return rows


def _layer(weights: Weights, name: str, inputs: Floats) -> Floats:
    out = inputs @ weights[name]
    out += weights[f"{name}.bias"]
    return _rectify(out)


def _rectify(units: Floats) -> Floats:
    # numpy is several times quicker against an array of zeros than against the number.
    return np.maximum(units, np.zeros_like(units), out=units)
