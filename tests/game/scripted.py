"""Rounds told as a story: the bids, and who takes each trick."""

from dataclasses import replace

from p2p_selbu.game import engine
from p2p_selbu.game.cards import ACE, BY_CODE, Card, Suit
from p2p_selbu.game.events import Call, Deal, Score, Start
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.game.state import Game
from tests.game.playing import NAMES


def cards(codes):
    return tuple(BY_CODE[code] for code in codes.split())


class Story:
    """A game that keeps its events. Each method gives the events that it caused."""

    def __init__(self, players, *, dealer=0, **rules):
        names = NAMES[:players] if isinstance(players, int) else players
        start = Start("00", names, HouseRules(**rules).for_seats(len(names)), dealer, (None,) * len(names))
        self.events, self.game = [start], Game.begin(start)

    def happen(self, *events):
        self.events += events
        self.game = self.game.after(*events)
        return list(events)

    def bid(self, bids, *, size=None):
        """Deal, with `size` cards if given, and show the bids of the seats still in."""
        deal = engine.deal(self.game, ())
        self.happen(replace(deal, cards=size or deal.cards))
        return self.happen(engine.reveal(self.game, dict(zip(self.game.seats, bids, strict=True))))

    def trick(self, winner):
        events = []
        for rank in range(2, 2 + len(self.game.seats)):
            seat = self.game.round.turn
            card = Card(Suit.CLUBS, ACE if seat == winner else rank)
            events += self.happen(*engine.play(self.game, seat, card))
        return events

    def score(self, unlucky=None):
        return self.happen(*engine.score(self.game, unlucky or self.game.seats))

    def round(self, bids, winners, unlucky=None):
        self.bid(bids, size=len(winners))
        for winner in winners:
            self.trick(winner)
        return self.score(unlucky)

    def skip_to(self, number, totals, made=()):
        """Fill the sheet up to this round. Each seat in `made` made one bid for each time it is named."""
        seats = range(len(totals))
        for place in range(len(self.game.sheet), number - 1):
            tricks = tuple(0 if place < made.count(seat) else 1 for seat in seats)
            zeros = (0,) * len(totals)
            self.happen(
                Deal(place + 1, 1, self.game.order[0], self.game.seats, ()),
                Score(place + 1, zeros, tricks, zeros, tuple(totals)),
            )

    def finish(self):
        return self.happen(*engine.finish(self.game))


def calls(events):
    return [(event.term, event.seat) for event in events if isinstance(event, Call)]
