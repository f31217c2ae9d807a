"""One round between any players, refereed by the rules engine."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

from p2p_selbu.bots.choose import choose
from p2p_selbu.game import engine
from p2p_selbu.game.cards import DECK, Card
from p2p_selbu.game.events import Deal, Score, Start
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.game.state import Game
from p2p_selbu.game.view import Move, View


@dataclass(frozen=True, slots=True)
class Board:
    """A deal that can be played again. Seat 0 leads."""

    name: str
    hands: tuple[tuple[Card, ...], ...]
    trump: Card

    @classmethod
    def deal(cls, name: str, seats: int, cards: int) -> "Board":
        """The trump is named by a card that nobody holds, as OpenSpiel must have it."""
        deck = Random(name).sample(DECK, len(DECK))
        return cls(
            name, tuple(tuple(sorted(deck[seat * cards :][:cards])) for seat in range(seats)), deck[-1]
        )


# No bid is in a view before all are in. The board is for OpenSpiel, which wants the whole state.
Player = Callable[[View, Random, Board], Move]


def bot(level: str) -> Player:
    return lambda view, rng, _: choose(level, view, rng)


def play(board: Board, players: Sequence[Player]) -> Score:
    """Play the board as the first round of a game, with the classic scoring."""
    seats = tuple(range(len(players)))
    rules = HouseRules().for_seats(len(seats))
    game = Game.begin(Start(board.name, tuple(map(str, seats)), rules, seats[-1], (None,) * len(seats)))
    game = game.after(Deal(1, len(board.hands[0]), seats[-1], seats, (board.trump,)))
    hands = list(board.hands)
    rngs = [Random(f"{board.name}/{seat}") for seat in seats]

    def move(seat: int) -> Move:
        view = View(game, seat, hands[seat])
        choice = players[seat](view, rngs[seat], board)
        view.check(choice)
        hands[seat] = tuple(card for card in hands[seat] if card != choice)
        return choice

    bids = {seat: bid for seat in seats if isinstance(bid := move(seat), int)}
    game = game.after(engine.reveal(game, bids))
    while game.round and (turn := game.round.turn) is not None:
        card = move(turn)
        assert isinstance(card, Card)
        game = game.after(*engine.play(game, turn, card))
    return game.after(*engine.score(game, seats)).sheet[-1]
