"""Chooses the strong bot's move: the networks suggest some, and imagined deals decide among them.

A plain bid is the bidder's alone. It has learned from millions of rounds, and the few hundred that
there is time to imagine would only add noise. It has not learned heard bids, the hook, long hands or
the standings, so there its best few bids are tried too. All cards are tried in some deals, and those
that fall clearly behind are dropped before the next batch.
"""

from dataclasses import dataclass
from random import Random

import numpy as np

from p2p_selbu.bots import blunders
from p2p_selbu.bots.compact_view import CompactView
from p2p_selbu.bots.strong import aims, beliefs, bidding, network, rollout
from p2p_selbu.bots.strong.features import play_inputs
from p2p_selbu.bots.strong.worlds import Floats, mask

WORK = 13_000  # imagined cards for one move, at most
_MOST_WORLDS = 300
_BATCHES = (0.35, 0.65)  # shares of the work
_MOST_MOVES = 5
_MOST_BIDS = 3
_FORECAST_WORLDS = 60  # how many imagined deals the bidder's forecast counts as
_BEHIND = 2.0  # standard errors
# With many tricks left a rollout is dear and noisy, so the player network has more of the say.
_FARTHEST = 6  # tricks left; with more, the affordable deals are noisier than the network
_TRUST = 0.001  # stakes for each logit and trick left
_DOUBT = 30.0  # a card is tried if it is within this many logits of the best, divided by the tricks left


@dataclass(frozen=True, slots=True)
class Outlook:
    """How a move is expected to end."""

    points: float  # expected, for us
    chance: float  # of making the bid
    worth: float  # the points, less what the rivals get, and near the end the match


def choose(position: CompactView, rng: Random) -> int:
    moves = blunders.distinct(position, blunders.sensible(position))
    if len(moves) == 1:
        return moves[0]
    if position.foreheads:
        return _best_bid(position, rollout.try_on_the_forehead(position, moves), moves, 0)
    if not position.bids:
        return _bid(position, moves, rng)
    logits = preferences(position, moves)
    candidates = [move for move in logits if logits[move] * position.left > -_DOUBT][:_MOST_MOVES]
    if len(candidates) == 1 or (position.left > _FARTHEST and aims.are_usual(position)):
        return candidates[0]
    return _race(position, {move: logits[move] for move in candidates}, rng)


def weigh(position: CompactView, moves: tuple[int, ...], rng: Random, work: int = WORK) -> dict[int, Outlook]:
    """How each move would end, all judged on the same deals."""
    if not position.foreheads and not position.bids and bidding.knows_enough(position):
        return _forecast(position, moves)
    endings = _try(position, moves, rng, work)
    means = (part.mean(axis=1) for part in (endings.points, endings.made, endings.worth(position)))
    return dict(zip(moves, map(Outlook, *(part.tolist() for part in means)), strict=True))


def preferences(position: CompactView, moves: tuple[int, ...]) -> dict[int, float]:
    """The player network's logits, best first, with the best at 0."""
    if position.is_bidding:
        return dict.fromkeys(moves, 0.0)
    worlds = beliefs.history(position)[-1]
    worlds.held[position.me] = mask(position.hand)
    inputs = play_inputs(worlds, rollout.OWN_SPITE, aims.is_graded(position))
    player = network.learned("player")
    scores = network.score_cards(player, inputs, network.summarise(player, inputs)).logits
    logits = dict(zip(inputs.hand[:, 0].tolist(), scores[:, 0].tolist(), strict=True))
    ranked = sorted(moves, key=lambda move: -logits[move])
    say = 1.0 if aims.are_usual(position) else 0.1
    return {move: say * (logits[move] - logits[ranked[0]]) for move in ranked}


def _forecast(position: CompactView, bids: tuple[int, ...]) -> dict[int, Outlook]:
    forecast = bidding.forecast(position, position.me, np.array([mask(position.hand)]))
    points, made, standing = (part[list(bids), 0] for part in forecast)
    worth = points - rollout.OWN_SPITE * standing * aims.stake(position)
    return dict(zip(bids, map(Outlook, points.tolist(), made.tolist(), worth.tolist()), strict=True))


def _try(position: CompactView, moves: tuple[int, ...], rng: Random, work: int) -> rollout.Endings:
    if position.foreheads:
        return rollout.try_on_the_forehead(position, moves)
    lots = np.random.default_rng(rng.getrandbits(64))
    worlds = beliefs.imagine(position, _affordable(position, len(moves), work), lots)
    return rollout.try_moves(position, worlds, moves, lots)


def _bid(position: CompactView, bids: tuple[int, ...], rng: Random) -> int:
    forecast = _forecast(position, bids)
    likely = tuple(sorted(bids, key=lambda bid: -forecast[bid].worth)[:_MOST_BIDS])
    if bidding.knows_enough(position):
        return likely[0]
    prior = np.array([forecast[bid].worth for bid in likely], dtype=np.float32)
    return _best_bid(position, _try(position, likely, rng, WORK), likely, prior * _FORECAST_WORLDS)


def _best_bid(
    position: CompactView, endings: rollout.Endings, bids: tuple[int, ...], prior: Floats | int
) -> int:
    """Pick the bid that is worth the most.

    In the last round or before a knockout, a bid that cannot succeed never goes before one that can.
    """
    is_decisive = bool(position.knockouts) or position.rounds_left == 0
    has_hope = np.asarray(endings.match.any(axis=1) & is_decisive)
    return max(
        zip(has_hope.tolist(), (endings.worth(position).sum(axis=1) + prior).tolist(), bids, strict=True)
    )[2]


def _race(position: CompactView, logits: dict[int, float], rng: Random) -> int:
    lots = np.random.default_rng(rng.getrandbits(64))
    worlds = beliefs.imagine(position, _affordable(position, 2, WORK), lots)
    moves = np.array(list(logits))
    head_start = np.array(list(logits.values())) * (_TRUST * position.left * aims.stake(position))
    worths = np.empty((len(moves), 0), dtype=np.float32)
    for share in _BATCHES:
        used = worths.shape[1]
        size = min(int(share * worlds.count), _affordable(position, len(moves), int(share * WORK)))
        endings = rollout.try_moves(position, worlds.only(np.arange(used, used + size)), tuple(moves), lots)
        worths = np.concatenate([worths, endings.worth(position)], axis=1)
        standing = worths.mean(axis=1) + head_start
        best = int(standing.argmax())
        winner = int(moves[best])
        # The added stake keeps a card in the race while a rare disaster may not have come up yet.
        errors = (worths - worths[best]).std(axis=1) / (used + size) ** 0.5
        errors += 0.5 * aims.stake(position) / (used + size)
        close = standing + _BEHIND * errors >= standing[best]
        moves, head_start, worths = moves[close], head_start[close], worths[close]
        if len(moves) == 1:
            break
    return winner


def _affordable(position: CompactView, moves: int, work: int) -> int:
    """How many worlds the moves can be played out in, within `work`. The last trick costs nothing."""
    cards = max(1, position.seats * (position.left - 1) - len(position.trick))
    return max(8, min(_MOST_WORLDS, work // (moves * cards)))
