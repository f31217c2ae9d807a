"""Rounds that the networks play against themselves, and what each network learns from them.

The bidder learns how its bids ended. The player learns by actor-critic: its two outputs foresee
its own reward and the others' mean reward, and a card is encouraged if things then went better.
"""

from dataclasses import dataclass

import numpy as np

from p2p_selbu.bots.compact_view import ranking
from p2p_selbu.bots.strong import network
from p2p_selbu.bots.strong.features import Inputs, bid_inputs, play_inputs
from p2p_selbu.bots.strong.network import BIDS, MISSES, CardScores, Summary
from p2p_selbu.bots.strong.worlds import CARDS, Floats, Ints, Worlds, lowest
from p2p_selbu.game.rules import USUAL_CARDS
from scripts.train_bot.learner import Learner, first_weights

SEATS = (2, 2, 3, 3, 3, *(4,) * 11, 5, 5, 5, 5, 6, 7, 8, 9, 10)
TRUMPS = ((), (0, 1), *((0,),) * 5)
SPITES = (0.0, 0.0, 1.0, 1.0, 1.0, 2.0)
HINDSIGHT = 0.4  # the λ of the advantage estimate


@dataclass(frozen=True, slots=True)
class Turn:
    cells: tuple[Ints, Ints]  # the mover's place, and the world
    inputs: Inputs
    summary: Summary
    choice: CardScores
    chances: Floats
    picked: Ints


def beginners(rng: np.random.Generator) -> tuple[Learner, Learner]:
    worlds = deal(4, 2, (), 1, rng)
    bidder = first_weights(bid_inputs(worlds, worlds.mover), BIDS * (len(MISSES) + 1), rng, plays=False)
    return Learner(bidder), Learner(first_weights(play_inputs(worlds, 0, 0), 2, rng, plays=True))


def deal(seats: int, cards: int, trumps: tuple[int, ...], count: int, rng: np.random.Generator) -> Worlds:
    decks = rng.random((count, len(CARDS))).argsort(axis=1)[:, : seats * cards]
    held = (1 << decks).reshape(count, seats, cards).sum(axis=2).T
    return Worlds.dealt(ranking(trumps), cards, held, np.zeros(held.shape, dtype=np.int64))


def practise(
    bidder: Learner, player: Learner, count: int, curiosity: float, rng: np.random.Generator
) -> float:
    """Play this many rounds at one kind of table, and add the gradients. Gives the share of bids made."""
    seats = int(rng.choice(SEATS))
    cards = int(rng.integers(min(USUAL_CARDS, len(CARDS) // seats))) + 1
    worlds = deal(seats, cards, TRUMPS[rng.integers(len(TRUMPS))], count, rng)
    places, columns = np.divmod(np.arange(seats * count), count)
    inputs = bid_inputs(worlds.only(columns), places)
    summary = network.summarise(bidder.weights, inputs)
    bids = _bid(summary, cards, rng)
    worlds.bids, worlds.needs = bids.reshape(seats, count), bids.reshape(seats, count).copy()

    spite = rng.choice(SPITES, (seats, count)).astype(np.float32)
    graded = rng.random((seats, count)) < 0.1
    turns = _play(player, worlds, spite, graded.astype(np.float32), rng)

    made = worlds.needs == 0
    points = made * (1 + worlds.bids / 10)
    rewards = np.stack([points - 0.4 * graded * abs(worlds.needs), _others(points)], axis=2)
    _teach_player(player, turns, rewards.astype(np.float32), spite, curiosity)
    _teach_bidder(bidder, inputs, summary, bids, -worlds.needs.ravel(), _others(made * 1.0).ravel())
    return float(made.mean())


def _bid(summary: Summary, cards: int, rng: np.random.Generator) -> Ints:
    """Draw each seat's bid, mostly a good one. Some seats are careless, and every bid must be tried."""
    misses, _ = network.foresee(summary)
    count, bids = len(misses), np.arange(cards + 1)[:, None]
    worth = misses[:, : cards + 1, len(MISSES) // 2].T * (1 + bids / 10)
    care = rng.choice((40, 40, 15, 6), count)
    chances = 0.975 * network.softmax(worth * care, axis=0) + 0.025 / (cards + 1)
    return network.draw(chances, rng.random(count, dtype=np.float32))


def _play(
    player: Learner, worlds: Worlds, spite: Floats, graded: Floats, rng: np.random.Generator
) -> list[Turn]:
    turns = []
    while worlds.left:
        legal = worlds.legal()
        cards, free = lowest(legal), np.flatnonzero(legal & (legal - 1))
        if len(free):
            cells = worlds.mover[free], free
            inputs = play_inputs(worlds.only(free), spite[cells], graded[cells])
            summary = network.summarise(player.weights, inputs)
            choice = network.score_cards(player.weights, inputs, summary)
            chances = network.softmax(choice.logits, axis=0)
            picked = network.draw(chances, rng.random(len(free), dtype=np.float32))
            cards[free] = inputs.hand[picked, np.arange(len(free))]
            turns.append(Turn(cells, inputs, summary, choice, chances, picked))
        worlds.play(cards)
    return turns


def _teach_player(
    player: Learner, turns: list[Turn], returns: Floats, spite: Floats, curiosity: float
) -> None:
    for turn in reversed(turns):
        foreseen = turn.summary.out
        surprise = returns[turn.cells] - foreseen
        returns[turn.cells] = foreseen + HINDSIGHT * surprise
        advantage = surprise[:, 0] - spite[turn.cells] * surprise[:, 1]
        logs = np.log(turn.chances)
        entropy = -(turn.chances * logs).sum(axis=0)
        slopes = turn.chances * (advantage + curiosity * (logs + entropy))
        slopes[turn.picked, np.arange(len(advantage))] -= advantage
        player.blame(turn.inputs, turn.summary, -surprise, turn.choice, slopes)


def _teach_bidder(
    bidder: Learner, inputs: Inputs, summary: Summary, bids: Ints, miss: Ints, share: Floats
) -> None:
    misses, shares = network.foresee(summary)
    rows = np.arange(len(bids))
    slopes = np.zeros((len(bids), BIDS, len(MISSES) + 1), dtype=np.float32)
    slopes[rows, bids, :-1] = misses[rows, bids]
    slopes[rows, bids, np.clip(miss, MISSES[0], MISSES[-1]) - MISSES[0]] -= 1
    slopes[rows, bids, -1] = 2 * (shares[rows, bids] - share)
    bidder.blame(inputs, summary, slopes.reshape(len(bids), -1))


def _others(values: Floats) -> Floats:
    """Give, for each place, the mean of the other places."""
    return (values.sum(axis=0) - values) / (len(values) - 1)
