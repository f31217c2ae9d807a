"""The sjøbæp bot: it plays the card that lets the fewest others make their bids in imagined deals."""

from random import Random

from p2p_selbu.bots.blunders import distinct
from p2p_selbu.bots.compact_view import CompactView
from p2p_selbu.bots.deals import guess_hands
from p2p_selbu.bots.heuristics import HeuristicPlayer

_IMAGINED_CARDS = 30_000  # played in the head for one card
_MOST_DEALS = 80
_GUESSES_A_DEAL = 3


def choose(position: CompactView, rng: Random) -> int:
    if position.is_bidding:
        # It does not mean to make its bid, so the bid had better tell the table nothing.
        decoy = rng.uniform(0, 2) * position.cards / position.seats
        return min(position.legal, key=lambda bid: abs(bid - decoy))
    player = HeuristicPlayer(position)
    standing = dict.fromkeys(distinct(position, (player.card(None), *position.legal)), 0)
    if len(standing) == 1:
        return next(iter(standing))
    deals = min(_MOST_DEALS, _IMAGINED_CARDS // (len(standing) * position.seats * position.left))
    for _ in range(deals):
        guesses = (guess_hands(position, rng) for _ in range(_GUESSES_A_DEAL))
        hands = min(guesses, key=lambda hands: _misfit(position, player, hands))
        for card in standing:
            tricks = player.play_out(hands, position.bids, first=card, spoiler=position.me)
            standing[card] += sum(tricks[place] == position.bids[place] for place in position.others)
    return min(standing, key=standing.__getitem__)


def _misfit(position: CompactView, player: HeuristicPlayer, hands: list[list[int]]) -> float:
    """How badly the hands suit what their holders still need."""
    return sum(
        (sum(player.worth[card] for card in hands[place]) - position.bids[place] + position.tricks[place])
        ** 2
        for place in position.others
    )
