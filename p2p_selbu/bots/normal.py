"""The normal bot: it bids by imagining a few deals, and plays by rules of thumb."""

from random import Random

from p2p_selbu.bots import forehead
from p2p_selbu.bots.blunders import sensible
from p2p_selbu.bots.compact_view import CompactView
from p2p_selbu.bots.deals import guess_hands
from p2p_selbu.bots.heuristics import HeuristicPlayer

_IMAGINED_CARDS = 4500  # played in the head for one bid
_MOST_DEALS = 60


def choose(position: CompactView, rng: Random) -> int:
    if position.foreheads:
        return forehead.choose(position)
    moves = sensible(position)
    if len(moves) == 1:
        return moves[0]
    player = HeuristicPlayer(position)
    if position.is_bidding:
        return _bid(position, moves, player, rng)
    card = player.card(_aim(position))
    return card if card in moves else max(moves, key=player.worth.__getitem__)


def _bid(position: CompactView, bids: tuple[int, ...], player: HeuristicPlayer, rng: Random) -> int:
    deals = min(_MOST_DEALS, _IMAGINED_CARDS // (3 * position.seats * position.cards))
    guesses = [guess_hands(position, rng) for _ in range(deals)]
    counts = [[sum(player.worth[card] for card in hand) for hand in hands] for hands in guesses]
    # The worths are rough, but the tricks on offer are known, so scale the one to the other.
    scale = position.cards * deals / sum(map(sum, counts))
    expected = counts[0][position.me] * scale
    scores = dict.fromkeys(sorted(bids, key=lambda bid: abs(bid - expected))[:3], 0)
    for hands, count in zip(guesses, counts, strict=True):
        table = [min(position.cards, round(tricks * scale)) for tricks in count]
        table[: len(position.known_bids)] = position.known_bids
        for bid in scores:
            table[position.me] = bid
            scores[bid] += position.rules.points(bid, player.play_out(hands, table)[position.me])
    return max(scores, key=scores.__getitem__)


def _aim(position: CompactView) -> int | None:
    """How many more tricks score best, or None if it is all the same."""
    bid, took = position.bids[position.me], position.tricks[position.me]
    points = [position.rules.points(bid, took + more) for more in range(position.left + 1)]
    return None if min(points) == max(points) else points.index(max(points))
