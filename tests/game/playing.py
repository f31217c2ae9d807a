"""Whole games from a seed, played through the engine with random legal moves."""

import random
from dataclasses import replace

from p2p_selbu.game import engine, hindsight
from p2p_selbu.game.cards import DECK
from p2p_selbu.game.events import Committed, Deal, Start
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.game.state import Game
from p2p_selbu.game.trick import draw_trump, legal_cards

NAMES = ("Kari", "Ola", "Bjørn", "Åse", "Per", "Ingrid", "Sæming", "Liv", "Nils", "Tove")


def play_game(seed=0, players=4, *, outs=None, **rules):
    """A game's events from `Start` to `Result`, as a spectator gets them.

    `players` is a number of seats or their names, and `rules` are fields of `HouseRules`.
    `outs` maps a round number to the `Out` events that come before its deal, or to a function that
    gives such events for the game as it stands.
    """
    rng = random.Random(seed)
    names = NAMES[:players] if isinstance(players, int) else tuple(players)
    settled = HouseRules(**rules).for_seats(len(names))
    start = Start(rng.randbytes(32).hex(), names, settled, rng.randrange(len(names)), (None,) * len(names))
    events, game = [start], Game.begin(start)
    outs = dict(outs or {})
    while not game.is_over:
        news = outs.pop(len(game.sheet) + 1, None)
        news = (news(game) if callable(news) else news) or _play_round(game, rng)
        events += news
        game = game.after(*news)
    return (*events, *engine.finish(game))


def seen_by(seat, events):
    """The same events as one seat gets them, with its hand in each `Deal`."""
    hands = hindsight.hands(events)

    def seen(event):
        if isinstance(event, Start):
            return replace(event, seat=seat)
        if isinstance(event, Deal) and events[0].rules.is_forehead(event.cards) and seat in event.seats:
            held = {other: cards[0] for other, cards in hands[event.round].items() if other != seat}
            return replace(event, hand=(), foreheads=tuple(map(held.get, range(len(events[0].players)))))
        if isinstance(event, Deal):
            return replace(event, hand=hands[event.round].get(seat))
        return event

    return tuple(map(seen, events))


def game_after(events):
    return Game.begin(events[0]).after(*events[1:])


def _play_round(game, rng):
    events = []

    def happen(*news):
        nonlocal game
        events.extend(news)
        game = game.after(*news)

    happen(engine.deal(game, draw_trump(game.rules.trump, rng.randrange)))
    seats, cards = game.seats, game.round.cards
    deck = rng.sample(DECK, len(DECK))
    hands = {seat: deck[place * cards : (place + 1) * cards] for place, seat in enumerate(seats)}

    def likely_bid():
        """Near a fair share, or hardly anybody would ever make one."""
        return rng.choice([bid for bid in game.round.legal_bids if bid <= cards // len(seats) + 1])

    while game.round.bidder is not None:
        happen(*engine.bid_in_turn(game, game.round.bidder, likely_bid()))
    if not game.round.bids:
        happen(*map(Committed, rng.sample(seats, len(seats))))
        happen(engine.reveal(game, {seat: likely_bid() for seat in seats}))
    if game.round.adjuster is not None:
        happen(engine.adjust(game, game.round.adjuster, rng.choice(game.round.legal_adjustments)))
    while (seat := game.round.turn) is not None:
        card = rng.choice(legal_cards(hands[seat], game.round.led))
        hands[seat].remove(card)
        happen(*engine.play(game, seat, card))
    happen(*engine.score(game, rng.sample(seats, len(seats))))
    return events
