from random import Random

import numpy as np
import pytest

from p2p_selbu.bots.compact_view import ranking
from p2p_selbu.bots.strong.features import bid_inputs, play_inputs
from p2p_selbu.bots.strong.worlds import Worlds, mask
from p2p_selbu.game.events import Deal, Play
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.game.state import Game
from p2p_selbu.game.trick import draw_trump
from tests.bots.tables import cards, play_round, random_hands, start


def held(*worlds):
    return np.array([[mask(card.number for card in hand) for hand in hands] for hands in worlds]).T


@pytest.mark.parametrize("trump", ["one", "none", "setesdal"])
@pytest.mark.parametrize(("seats", "size"), [(2, 10), (5, 10), (10, 5)])
def test_imagined_play_agrees_with_the_rules_engine(trump, seats, size):
    rng = Random(seats)
    deal = Deal(1, size, seats - 1, tuple(range(seats)), draw_trump(trump, rng.randrange))
    hands, legal = random_hands(deal, rng), []

    def decide(view):
        if view.ask.what == "card":
            legal.append(mask(card.number for card in view.ask.legal))
        return rng.choice(view.ask.legal)

    game = Game.begin(start(seats, HouseRules(trump=trump)))
    events = play_round(game, deal, hands, decide)
    round_ = game.after(*events).round
    ranks = ranking(tuple(int(card.suit) for card in deal.trump))
    worlds = Worlds.dealt(ranks, size, held(hands.values()), np.array(round_.bids)[:, None])
    for play, allowed in zip((event for event in events if isinstance(event, Play)), legal, strict=True):
        assert (worlds.mover[0], worlds.legal()[0]) == (play.seat, allowed)
        worlds.play(np.array([play.card.number]))
    assert worlds.needs[:, 0].tolist() == [round_.needs(seat) for seat in deal.seats]


def test_a_network_is_shown_the_same_whatever_the_other_hands_hold():
    one, other = ("HA S3 D9", "H2 H3 H4", "C2 C3 C4"), ("HA S3 D9", "SA SK DT", "HK DA CA")
    hands = held(map(cards, one), map(cards, other))
    worlds = Worlds.dealt(ranking((3,)), 3, hands, np.ones_like(hands))
    for inputs in bid_inputs(worlds, worlds.mover), play_inputs(worlds, 1.0, 0.0):
        assert np.array_equal(inputs.cards[..., 0], inputs.cards[..., 1])
        assert np.array_equal(inputs.table[..., 0], inputs.table[..., 1])
