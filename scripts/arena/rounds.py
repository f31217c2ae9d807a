"""Plays one round between any players, refereed by the rules engine."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Any

from p2p_selbu.bots.choose import choose
from p2p_selbu.game import engine, hindsight
from p2p_selbu.game.cards import DECK, Card
from p2p_selbu.game.events import Score, Start
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.game.state import Game
from p2p_selbu.game.trick import draw_trump
from p2p_selbu.game.view import Move, View

CLASSIC = HouseRules()


@dataclass(frozen=True, slots=True)
class Board:
    """A deal that can be played again. Seat 0 is on the dealer's left."""

    name: str
    hands: tuple[tuple[Card, ...], ...]
    trump: Card
    rules: HouseRules = CLASSIC

    @classmethod
    def deal(cls, name: str, seats: int, cards: int, rules: HouseRules = CLASSIC) -> "Board":
        """Deal a board from a seed. The trump is named by a card that nobody holds, as OpenSpiel needs."""
        deck = Random(name).sample(DECK, len(DECK))
        return cls(
            name, tuple(tuple(sorted(deck[seat * cards :][:cards])) for seat in range(seats)), deck[-1], rules
        )


# The board is for OpenSpiel, which wants the whole state.
Player = Callable[[View, Random, Board], Move]


def bot(level: str) -> Player:
    return lambda view, rng, _: choose(level, view, rng)


def play(board: Board, players: Sequence[Player]) -> Score:
    """Play the board as the first round of a game."""
    seats, rules = tuple(range(len(players))), board.rules.for_seats(len(players))
    game = Game.begin(Start(board.name, tuple(map(str, seats)), rules, seats[-1], (None,) * len(seats)))
    shown = (
        (board.trump,) if rules.trump != "setesdal" else draw_trump(rules.trump, Random(board.name).randrange)
    )
    game = game.after(replace(engine.deal(game, shown), cards=len(board.hands[0])))
    hands, rngs = dict(enumerate(board.hands)), [Random(f"{board.name}/{seat}") for seat in seats]

    def move(seat: int) -> Any:
        view = hindsight.as_seen(View(game, seat, hands[seat]), hands)
        choice = players[seat](view, rngs[seat], board)
        view.check(choice)
        hands[seat] = tuple(card for card in hands[seat] if card != choice)
        return choice

    while (round_ := game.round) and round_.tricks_left:
        if round_.bidder is not None:
            events = engine.bid_in_turn(game, round_.bidder, move(round_.bidder))
        elif not round_.bids:
            events = [engine.reveal(game, {seat: move(seat) for seat in seats})]
        elif round_.adjuster is not None:
            events = [engine.adjust(game, round_.adjuster, move(round_.adjuster))]
        elif round_.is_forehead:
            events = engine.play_foreheads(game, {seat: hand[0] for seat, hand in hands.items()})
        else:
            assert round_.turn is not None
            events = engine.play(game, round_.turn, move(round_.turn))
        game = game.after(*events)
    return game.after(*engine.score(game, seats)).sheet[-1]
