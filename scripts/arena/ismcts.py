"""OpenSpiel's C++ ISMCTS on `oh_hell`, as a player of Selbu-whist.

In `oh_hell` the bids come in turn and in the open. So that ISMCTS sees no real bid and still knows
its true seat, those who bid before it are given an even share of the tricks. There the dealer may
not make the bids add up, so for the dealer the stand-in bids already exceed the tricks, which
leaves every bid open. Once all the real bids are in, it sees them.

The library wants the true state, and guesses the hidden hands anew for each simulation. In
open-spiel 1.6.15 it draws them from all the unseen cards. In 2.0.2 it only shuffles those that the
other seats really hold, and so knows which cards are in play. `peeks` tells the two apart.
"""

from collections.abc import Sequence
from functools import cache
from random import Random

import pyspiel

from p2p_selbu.game.cards import DECK, Card
from p2p_selbu.game.events import Play
from p2p_selbu.game.round import Round
from p2p_selbu.game.view import Move, View
from scripts.arena.rounds import Board, Player

UCT_C = 10.0
_FIRST_BID = len(DECK)
_CARDS = tuple(sorted(DECK, key=lambda card: (card.rank, "CDSH".index(card.code[0]))))
_ACTIONS = {card: action for action, card in enumerate(_CARDS)}


def ismcts(simulations: int, *, greedy: bool) -> Player:
    """Make a player that runs this many simulations for each move.

    The library's default is to draw a move in proportion to its visits. `greedy` takes the most visited.
    """

    def player(view: View, rng: Random, board: Board) -> Move:
        assert view.ask is not None
        if len(view.ask.legal) == 1:
            return view.ask.legal[0]
        state = state_of(view, board.hands)
        assert state.current_player() == view.seat
        assert set(map(_move, state.legal_actions())) == set(view.ask.legal)
        rollouts = pyspiel.RandomRolloutEvaluator(1, rng.getrandbits(31))
        search = pyspiel.ISMCTSBot(rng.getrandbits(31), rollouts, UCT_C, simulations)
        if not greedy:
            return _move(search.step(state))
        visits = dict(search.get_policy(state))
        return _move(max(rng.sample(sorted(visits), len(visits)), key=visits.__getitem__))

    return player


def peeks() -> bool:
    """Whether the installed library's guesses at the hidden hands never hold an undealt card."""
    state = _game(4, 1).new_initial_state()
    for action in (1, 0, 10, 20, 30, 40, 50):  # one card each, the dealer, four hands, the trump
        state.apply_action(action)
    lots = pyspiel.UniformProbabilitySampler(0.0, 1.0)
    guesses = (state.resample_from_infostate(1, lots).history() for _ in range(10))
    return all(sorted(guess) == sorted(state.history()) for guess in guesses)


def state_of(view: View, hands: Sequence[Sequence[Card]]) -> pyspiel.State:
    round_ = view.game.round
    assert round_ is not None and view.seat is not None
    dealt = [hand[turn] for turn in range(round_.cards) for hand in hands]
    bids = [round_.bid(seat) for seat in round_.order] if round_.bids else _stand_ins(round_, view.seat)
    plays: list[Play] = [*(play for trick in round_.taken for play in trick.plays), *round_.trick]
    state = _game(len(round_.seats), round_.cards).new_initial_state()
    for action in (
        round_.cards,
        round_.dealer,
        *(_ACTIONS[card] for card in (*dealt, *round_.trump)),
        *(_FIRST_BID + bid for bid in bids),
        *(_ACTIONS[play.card] for play in plays),
    ):
        state.apply_action(action)
    return state


def _stand_ins(round_: Round, seat: int) -> list[int]:
    before = round_.order.index(seat)
    if seat == round_.dealer:
        return [(round_.cards + 1 + turn) // before for turn in range(before)]
    return [round(round_.cards / len(round_.seats))] * before


def _move(action: int) -> Move:
    return action - _FIRST_BID if action >= _FIRST_BID else _CARDS[action]


@cache
def _game(seats: int, cards: int) -> pyspiel.Game:
    return pyspiel.load_game("oh_hell", {"players": seats, "num_tricks_fixed": cards, "points_per_trick": 0})
