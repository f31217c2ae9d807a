"""Bids in turn with a hook, and trick play, against an independent engine, OpenSpiel's Oh Hell."""

import random

import pytest

from p2p_selbu.game import engine
from p2p_selbu.game.cards import BY_CODE
from p2p_selbu.game.events import Deal
from p2p_selbu.game.trick import legal_cards
from tests.game.scripted import Story

pyspiel = pytest.importorskip("pyspiel")


def deal(state, rng):
    """Draw their chance moves: the dealer, a card for each seat in turn, and the trump."""
    drawn = []
    while state.is_chance_node():
        drawn.append(rng.choice(state.legal_actions()))
        state.apply_action(drawn[-1])
    return drawn[1], drawn[2:-1], drawn[-1]


def our_card(action):
    rank, suit = divmod(action, 4)
    return BY_CODE["CDSH"[suit] + "23456789TJQKA"[rank]]


@pytest.mark.parametrize("seats", range(3, 8))
def test_hooked_bids_turns_legal_cards_and_points_agree_with_oh_hell(seats):
    rng = random.Random(seats)
    for size in [*range(1, min(13, 51 // seats) + 1)] * 8:
        theirs = pyspiel.load_game(
            "oh_hell", {"players": seats, "num_tricks_fixed": size}
        ).new_initial_state()
        dealer, dealt, trump = deal(theirs, rng)
        hands = [[our_card(action) for action in dealt[seat::seats]] for seat in range(seats)]
        ours = Story(seats, dealer=dealer, bidding="hook", scoring="tricks")
        ours.happen(Deal(1, size, dealer, ours.game.seats, (our_card(trump),)))
        for _ in range(seats):
            legal = {int(theirs.action_to_string(action)): action for action in theirs.legal_actions()}
            assert (ours.game.round.bidder, ours.game.round.legal_bids) == (
                theirs.current_player(),
                tuple(legal),
            )
            bid = rng.choice(sorted(legal))
            theirs.apply_action(legal[bid])
            ours.happen(*engine.bid_in_turn(ours.game, ours.game.round.bidder, bid))
        while not theirs.is_terminal():
            seat = ours.game.round.turn
            assert seat == theirs.current_player()
            legal = {BY_CODE[theirs.action_to_string(action)]: action for action in theirs.legal_actions()}
            assert legal_cards(hands[seat], ours.game.round.led) == tuple(sorted(legal))
            card = rng.choice(sorted(legal))
            hands[seat].remove(card)
            theirs.apply_action(legal[card])
            ours.happen(*engine.play(ours.game, seat, card))

        score = ours.score()[0]
        assert theirs.returns() == list(score.points)
