import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

from p2p_selbu.bots.choose import choose
from p2p_selbu.bots.levels import LEVELS
from p2p_selbu.game import engine
from p2p_selbu.game.cards import DECK
from p2p_selbu.game.events import Deal, Out, Result
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.game.state import Game
from p2p_selbu.game.trick import draw_trump
from tests.bots.tables import cards, play_game, play_round, position, random_hands, start

TABLES = [
    (2, 5, HouseRules(opp_ned=True, scoring="squares")),
    (3, 4, HouseRules(trump="none", scoring="zero-five")),
    (4, 1, HouseRules(opp_ned=True)),
    (5, 10, HouseRules(trump="setesdal", vri_points=25)),
    (6, 3, HouseRules(made=(10, 15), missed=(-5, -15, -35, -75))),
    (7, 7, HouseRules(made=(0,), missed=(0,))),
    (8, 2, HouseRules(made=(-10_000,), missed=(10_000,))),
    (10, 5, HouseRules(trump="setesdal", opp_ned=True)),
]


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize(("seats", "size", "rules"), TABLES)
def test_every_move_is_legal_among_players_who_bid_and_play_at_random(level, seats, size, rules):
    rng = Random(seats)
    deal = Deal(1, size, 0, tuple(range(seats)), draw_trump(rules.trump, rng.randrange))
    answers = []

    def decide(view):
        if view.seat != 1:
            return rng.choice(view.ask.legal)
        move = choose(level, view, rng)
        answers.append(move in view.ask.legal)
        return move

    play_round(Game.begin(start(seats, rules)), deal, random_hands(deal, rng), decide)
    assert len(answers) > size
    assert all(answers)


@pytest.mark.parametrize("level", LEVELS)
def test_a_bot_plays_on_when_seats_are_out(level):
    rng = Random(1)
    game = Game.begin(start(6, HouseRules(max_cards=3))).after(Out(0, "left"), Out(3, "voted"))
    deal = engine.deal(game, cards("H4"))
    events = play_round(game, deal, random_hands(deal, rng), lambda view: choose(level, view, rng))
    assert game.after(*events).round.tricks_left == 0


@pytest.mark.parametrize("level", LEVELS)
def test_a_bid_that_must_move_goes_one_up_or_down(level):
    view = position("SK H9 D4 C2", bids=(2, 1, 1, 0), rules=HouseRules(opp_ned=True))
    assert choose(level, view, Random(1)) in (1, 3)


def test_normal_bots_finish_a_large_game_with_knockouts():
    rng = Random(1)
    events = play_game(
        10, HouseRules(max_cards=6, rounds="up-down"), lambda view: choose("normal", view, rng)
    )
    assert sum(isinstance(event, Out) for event in events) == 2
    assert isinstance(events[-1], Result)
    assert events[-1].complete


@pytest.mark.parametrize("level", LEVELS)
def test_changing_the_hidden_cards_does_not_change_a_choice(level):
    # Seat 3 plays last to the first trick. The others show the same three cards in every deal.
    own, shown = cards("SK S4 HQ H3 D9"), cards("H9 HJ H5")
    deal = Deal(1, 5, 3, (0, 1, 2, 3), cards("S2"))

    def first_choices(seed):
        hidden = Random(seed).sample([card for card in DECK if card not in own + shown], 12)
        hands = {seat: [shown[seat], *hidden[seat::3]] for seat in range(3)} | {3: own}
        choices = []

        def decide(view):
            if view.seat == 3 and len(choices) < 2:
                choices.append(choose(level, view, Random(7)))
                return choices[-1]
            if view.ask.what == "bid":
                return 1
            return view.ask.legal[0] if view.game.round.taken else shown[view.seat]

        play_round(Game.begin(start(4, HouseRules(), dealer=3)), deal, hands, decide)
        return tuple(choices)

    assert len({first_choices(seed) for seed in range(4)}) == 1


def test_only_strong_and_the_coach_at_work_load_numpy():
    script = """
import random, sys
from p2p_selbu.bots import choose, coach
from tests.bots.tables import position
for level in ("easy", "normal", "sjobaep", "strong"):
    choose.choose(level, position("SK H9 D4", bids=(1, 1, 0, 0)), random.Random(1))
    print("numpy" in sys.modules)
"""
    root = Path(__file__).parents[2]
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True, cwd=root
    )
    assert done.stdout.split() == ["False", "False", "False", "True"]
