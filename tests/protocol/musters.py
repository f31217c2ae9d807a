"""A game from muster to muster, with the real steps and rules but no messages or proofs."""

import random
from dataclasses import replace
from itertools import takewhile

from p2p_selbu.crypto.group import G
from p2p_selbu.crypto.hashing import digest
from p2p_selbu.crypto.signing import Signer
from p2p_selbu.game.events import Out, Score
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.protocol import steps
from p2p_selbu.protocol.position import Position
from p2p_selbu.protocol.referee import Said
from p2p_selbu.protocol.wire.charter import Charter, Player
from p2p_selbu.protocol.wire.messages import Muster
from p2p_selbu.protocol.wire.request import Request
from tests.game.playing import _play_round
from tests.protocol.playing import NAMES


def key_of(name):
    return Signer(digest("test-seed", name.encode())).public


def asks(name, key_name=None):
    """The referee has checked its table."""
    return Request(bytes(32), key_of(key_name or name), name, 1)


def says(going="stay", *requests, friend=None, stand_ins=()):
    requests = tuple(asks(each) if isinstance(each, str) else each for each in requests)
    return Said(muster=Muster(going, friend and key_of(friend), (), stand_ins), requests=requests)


def yes(*requests):
    return says("stay", *requests)


class Musters:
    def __init__(self, members, owners=None, *, seed=0, names=NAMES, version=2, **rules):
        owners = owners or {}
        roster = tuple(
            Player(key_of(NAMES[m]), names[m], owners.get(m), "easy" if m in owners else None)
            for m in range(members)
        )
        rules = HouseRules(**{"max_cards": 3} | rules).for_seats(members)
        self.position = self.base = Position.first(Charter.of(version, rules, roster, seed))
        self.events, self.lots, self._rng = [], [], random.Random(seed)
        for _ in ("charter", "lot"):
            self._close(dict.fromkeys(range(members), Said(points=(G,), lot=bytes(32))))

    @property
    def roster(self):
        return self.position.charter.roster

    @property
    def owners(self):
        """Of the bots that are still in."""
        return {m: self.roster[m].owner for m in self.position.members if self.roster[m].owner is not None}

    def muster(self, usual=None, by=None):
        """Each member whom it moves, with how. Their events are then in `changed`."""
        assert self.position.phase == "muster"
        self._close({member: (by or {}).get(member, usual or says()) for member in self.position.owing})
        self.changed, self.new_keys = (), ()
        if self.position.phase == "seal":
            self._close(dict.fromkeys(self.position.owing, Said()))
        if self.position.successor:
            self.changed = self._go(*steps.successor(self.position))
        if self.position.phase == "key":
            self.new_keys = self.position.owing
            self._close(dict.fromkeys(self.new_keys, Said(points=(G,))))
        return {self.position.seating[each.seat]: getattr(each, "how", "retired") for each in self.changed}

    def put_out(self, why, *members):
        base = self.base
        outs = [Out(seat, why) for seat in sorted(map(base.seat, base.members.intersection(members)))]
        self._go(*steps.new_epoch(base, base.gone.union(members), outs, frozenset()))
        return self

    def play(self, rounds=1):
        for _ in range(rounds):
            if self.position.phase == "muster":
                self.muster()
            game = self.position.seated_game
            played = list(takewhile(lambda event: not isinstance(event, Score), _play_round(game, self._rng)))
            self.lots.append(lot := tuple(self._rng.sample(range(len(game.players)), len(game.players))))
            self._go(
                replace(self.position, game=game.after(*played), phase="seal", unlucky=lot, is_base=False),
                played,
            )
            self._close(dict.fromkeys(sorted(self.position.members), Said()))
        return self

    def _close(self, said):
        self._go(*steps.close(self.position, [], said))

    def _go(self, position, events):
        self.position, self.base = position, position if position.is_base else self.base
        self.events += events
        return events
