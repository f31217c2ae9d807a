"""Games and positions for the bots' tests, made with the rules engine."""

from dataclasses import replace
from random import Random

from p2p_selbu.game import engine, hindsight
from p2p_selbu.game.cards import BY_CODE, DECK
from p2p_selbu.game.events import Deal, Start
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.game.state import Game
from p2p_selbu.game.trick import draw_trump
from p2p_selbu.game.view import View


def cards(codes):
    return tuple(BY_CODE[code] for code in codes.split())


def start(seats, rules, dealer=0):
    return Start(
        "table", tuple(f"P{seat}" for seat in range(seats)), rules.for_seats(seats), dealer, (None,) * seats
    )


def play_round(game, deal, hands, decide):
    """The events of one round up to its last trick. Every move is checked against the rules."""
    events = [deal]
    views = {
        seat: View(game, seat).after(replace(deal, hand=tuple(sorted(hands[seat])))) for seat in deal.seats
    }

    def move(seat):
        choice = decide(hindsight.as_seen(views[seat], hands))
        views[seat].check(choice)
        return choice

    game = game.after(deal)
    fresh = (
        []
        if game.round.bidder is not None
        else [engine.reveal(game, {seat: move(seat) for seat in deal.seats})]
    )
    while True:
        events += fresh
        game = game.after(*fresh)
        for event in fresh:
            views = {seat: view.after(event) for seat, view in views.items()}
        if (seat := game.round.bidder) is not None:
            fresh = engine.bid_in_turn(game, seat, move(seat))
        elif (seat := game.round.adjuster) is not None:
            fresh = [engine.adjust(game, seat, move(seat))]
        elif game.round.is_forehead and game.round.turn is not None:
            fresh = engine.play_foreheads(game, {seat: hand[0] for seat, hand in hands.items()})
        elif (seat := game.round.turn) is not None:
            fresh = engine.play(game, seat, move(seat))
        else:
            return events


def random_hands(deal, rng):
    deck = rng.sample(DECK, len(DECK))
    return {seat: deck[turn * deal.cards :][: deal.cards] for turn, seat in enumerate(deal.seats)}


def play_game(seats, rules, decide, seed=0):
    rng = Random(seed)
    events = [start(seats, rules)]
    game = Game.begin(events[0])
    while not game.is_over:
        deal = engine.deal(game, draw_trump(rules.trump, rng.randrange))
        played = play_round(game, deal, random_hands(deal, rng), decide)
        played += engine.score(game.after(*played), game.seats)
        game = game.after(*played)
        events += played
    return events + engine.finish(game)


def position(hand, *, seats=4, seat=0, trump="S2", bids=None, played="", rules=None):
    """The view of `seat`, which was dealt `hand`, after the cards `played`. Seat 0 leads first."""
    held = tuple(sorted(cards(hand)))
    view = View.begin(replace(start(seats, rules or HouseRules(), seats - 1), seat=seat))
    view = view.after(Deal(1, len(held), seats - 1, tuple(range(seats)), cards(trump), held))
    if bids:
        view = view.after(engine.reveal(view.game, dict(enumerate(bids))))
    for card in cards(played):
        for event in engine.play(view.game, view.game.round.turn, card):
            view = view.after(event)
    return view
