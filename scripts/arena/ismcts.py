"""OpenSpiel's C++ ISMCTS on `oh_hell`, as a player of Selbu-whist.

In `oh_hell` the bids come in turn and in the open. So that ISMCTS sees no real bid and still knows
its true seat, those who bid before it are given an even share of the tricks. There the dealer may
not make the bids add up, so for the dealer the stand-in bids already exceed the tricks, which
leaves every bid open. Once all the real bids are in, it sees them.

When ISMCTS guesses the hidden hands, `oh_hell` (in open-spiel 2.0.2) only shuffles the cards that
the other seats really hold, and never draws from the undealt ones. So `ismcts`, which is given the
true deal as the library expects, knows which cards are in play. `blind_ismcts` does not: its
simulations are shared among several searches, each on a deal that is made up from its view.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from random import Random

import pyspiel

from p2p_selbu.bots.deals import guess_hands
from p2p_selbu.bots.position import Position
from p2p_selbu.game.cards import DECK, Card
from p2p_selbu.game.events import Play
from p2p_selbu.game.round import Round
from p2p_selbu.game.view import Move, View
from scripts.arena.rounds import Board, Player

UCT_C = 10.0
BLIND_SEARCHES = 10
_FIRST_BID = len(DECK)
_CARDS = tuple(sorted(DECK, key=lambda card: (card.rank, "CDSH".index(card.code[0]))))
_ACTIONS = {card: action for action, card in enumerate(_CARDS)}


def ismcts(simulations: int) -> Player:
    def player(view: View, rng: Random, board: Board) -> Move:
        return _most_visited(view, [board.hands], simulations, rng)

    return player


def blind_ismcts(simulations: int) -> Player:
    def player(view: View, rng: Random, _: Board) -> Move:
        deals = [made_up_hands(view, rng) for _ in range(BLIND_SEARCHES)]
        return _most_visited(view, deals, simulations // BLIND_SEARCHES, rng)

    return player


def made_up_hands(view: View, rng: Random) -> list[list[Card]]:
    """Whole hands that fit what the seat has seen, from the dealer's left."""
    round_, position = view.game.round, Position.of(view)
    assert round_ is not None
    unseen = tuple(card for card in position.unseen if DECK[card] not in round_.trump)
    hands = guess_hands(replace(position, unseen=unseen), rng)
    for place, card in position.plays:
        hands[place].append(card)
    return [[DECK[card] for card in hand] for hand in hands]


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


def _most_visited(
    view: View, deals: Sequence[Sequence[Sequence[Card]]], simulations: int, rng: Random
) -> Move:
    """The library's default is to draw a move in proportion to the visits, which throws points away."""
    assert view.ask is not None
    if len(view.ask.legal) == 1:
        return view.ask.legal[0]
    visits: Counter[int] = Counter()
    for hands in deals:
        state = state_of(view, hands)
        assert state.current_player() == view.seat
        assert set(map(_move, state.legal_actions())) == set(view.ask.legal)
        rollouts = pyspiel.RandomRolloutEvaluator(1, rng.getrandbits(31))
        search = pyspiel.ISMCTSBot(rng.getrandbits(31), rollouts, UCT_C, simulations)
        visits.update(dict(search.get_policy(state)))
    return _move(max(rng.sample(sorted(visits), len(visits)), key=visits.__getitem__))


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
