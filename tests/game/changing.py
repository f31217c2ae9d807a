"""Changes of roster, and whole games that have them."""

import random
from dataclasses import replace
from functools import cache

from p2p_selbu.game import engine, story
from p2p_selbu.game.events import Out, Seated
from p2p_selbu.game.rules import MAX_SEATS
from tests.game.playing import game_after, play_game
from tests.game.scripted import Story


def late(game, name="Late"):
    lowest = min(game.totals[seat] for seat in game.seats)
    return Seated(len(game.players), name, None, lowest, len(game.sheet) + 1, "late")


def friend(game, seat, name):
    return replace(held(game, seat, "friend"), name=name, before=game.players[seat])


def held(game, seat, how, owner=None):
    level = None if owner is None else "normal"
    return Seated(seat, game.players[seat], level, game.totals[seat], len(game.sheet) + 1, how, owner)


def retired(seat):
    return Out(seat, "left", is_retired=True)


def retold(events):
    today = game_after(events)
    return tuple(story.retold(event, today) for event in events)


def changing_game(seed, seats, **rules):
    """As it happens, with a change of some kind before most rounds. Seat 0 runs every bot, and stays."""
    rng = random.Random(seed)

    def change(game):
        people = [seat for seat in game.seats if seat and game.owners[seat] is None]
        bots = [seat for seat in game.seats if game.owners[seat] is not None]
        name, choices = f"New {len(game.sheet)}", [[]]
        if len(game.players) < MAX_SEATS:
            choices += [[late(game, name)]] * 2
        if people and 0 in game.seats:
            seat = rng.choice(people)
            choices += [[friend(game, seat, name)], [held(game, seat, "bot", 0)]]
            choices += [[Out(seat, "voted"), held(game, seat, "stand-in", 0)]]
            choices += [[retired(seat)]] * (len(game.seats) > 2)
        if bots:
            lost = [Out(rng.choice(bots), "voted")]
            choices += [[held(game, rng.choice(bots), "back")]]
            choices += [[*lost, *engine.charge(game, lost)]] * 2 * (len(game.seats) > 2)
        return rng.choice(choices)

    return play_game(seed, seats, outs=dict.fromkeys(range(1, 40), change), **rules)


@cache
def party():
    """A record's events. Kari, Ola, Bjørn and Kari's bot Åse begin, and every change is among them.

    Round 2 brings Per. In 3 Liv takes Kari's seat, and Åse moves to Ola. In 4 a bot stands in for Bjørn,
    and Per has retired. In 5 Åse is voted out, at Ola's cost. Bjørn is back for 6.
    """
    told = Story(4, max_cards=3, trump="none")
    told.events[0] = replace(told.events[0], owners=(None, None, None, 0))
    told.game = game_after(told.events)
    told.round((1, 0, 0, 0), [0])
    told.happen(late(told.game, "Per"))
    told.round((0, 1, 1, 1, 1), [1])
    told.happen(friend(told.game, 0, "Liv"), held(told.game, 3, "moved", 1))
    told.round((0, 0, 1, 1, 1), [2])
    told.happen(retired(4), Out(2, "voted"), held(told.game, 2, "stand-in", 1))
    told.round((1, 1, 1, 1), [2])
    lost = [Out(3, "voted")]
    told.happen(*lost, *engine.charge(told.game, lost))
    told.round((1, 0, 1), [2])
    told.happen(held(told.game, 2, "back"))
    told.round((1, 1, 1), [2])
    told.finish()
    return retold(told.events)
