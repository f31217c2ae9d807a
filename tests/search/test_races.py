"""Races that only the longer searches reach, each played as one trace."""

from contextlib import contextmanager, nullcontext

import pytest

from p2p_selbu.game.events import Charged
from p2p_selbu.protocol import replica
from p2p_selbu.protocol.wire.messages import Aside, Ballot, Done, Ground, Leave, Naming, Step
from tests.protocol.playing import seed_of
from tests.search.bounds import SEARCHES, Bounds
from tests.search.peers import Peer, deliver, intend, sign_all_due
from tests.search.rounds import SOUND, abstract_rounds, signed
from tests.search.rules import without


class Trace:
    """Honest peers that hear each other at once, and cheats who speak only when they are told to."""

    def __init__(self, bounds):
        self.charter = bounds.charter
        self.tables = [
            replica.Replica(self.charter, seed_of(me), me) for me in range(bounds.seats.count("h"))
        ]
        self.first, self.cheats = self.tables[0], bounds.cheats_at(self.charter)
        self.tell([])
        self.close_step()

    def tell(self, entries, to=None):
        """With `to`, one peer hears them, and nobody hears of that."""
        for table in [to] if to else self.tables:
            deliver(table, entries)
            sign_all_due(table)
        for _ in range(0 if to else 3):
            for table in self.tables:
                deliver(table, [entry for other in self.tables for entry in other.chain.entries])
                sign_all_due(table)

    def step(self):
        at = self.first.viewpoint.tip.position
        return [
            signed(Step(at.table_id, at.step, at.hash, cheat, SOUND)) for cheat in self.cheats & at.members
        ]

    def close_step(self):
        self.tell(self.step())

    def aside(self, member, body):
        return signed(Aside(self.charter.id, member, body))

    def put_out_at_the_seal(self, leaver, accomplice):
        """The cheats seal only once the ballots have made an epoch. Gives the end that this makes."""
        seals = self.step()
        self.tell([self.aside(leaver, Leave())])
        own = self.first.log.ballots[frozenset([leaver])][0].entry.aside
        self.tell([self.aside(accomplice, Ballot(own.base, own.out, own.grounds, ())), *seals])
        return next(base for base in self.first.log.tree.bases if base.position.phase == "over")


@contextmanager
def trace(name, rule):
    with without(rule) if rule else nullcontext(), abstract_rounds(SEARCHES[name]):
        yield Trace(SEARCHES[name])


@pytest.mark.parametrize("rule", [None, "choose-at-the-muster"])
def test_a_late_done_does_not_undo_a_deal_for_which_we_have_given_our_shares(rule):
    with trace("muster-4-redeal", rule) as game:
        game.close_step()
        end = game.put_out_at_the_seal(2, accomplice=3)
        game.close_step()
        assert game.first.viewpoint.tip.position.phase == "shares"
        game.tell([game.aside(3, Done(end.hash))])
        assert (game.first.log.table_id == end.position.successor) == bool(rule)


@pytest.mark.parametrize("rule", [None, "also-at-the-last-seal"])
def test_a_late_done_for_the_last_round_does_not_end_the_game_after_the_next_muster(rule):
    with trace("last-seal-stand-in", rule) as game:
        game.close_step()
        game.close_step()
        end = game.put_out_at_the_seal(2, accomplice=3)
        game.close_step()
        game.tell([game.aside(3, Done(end.hash))])
        assert end.position.successor is None
        assert (game.first.final is end) == bool(rule)


@pytest.mark.parametrize("rule", [None, "watchers-go-by-seats"])
def test_a_newcomer_follows_the_seats_although_it_alone_saw_the_epochs_muster_close(rule):
    with trace("muster-3-watcher", rule) as game:
        game.close_step()
        end = game.put_out_at_the_seal(1, accomplice=2)
        newcomer = replica.Replica(game.charter, seed_of(3), None)
        game.tell([*game.first.chain.entries, *game.step()], to=newcomer)
        game.tell([game.aside(2, Done(end.hash))])
        game.tell(game.first.chain.entries, to=newcomer)
        assert game.first.log.table_id == end.position.successor
        assert newcomer.me == (None if rule else 3)


@pytest.mark.parametrize("rule", [None, "later-signers"])
def test_a_newcomer_needs_no_done_from_those_who_have_signed_at_the_successor(rule):
    with trace("muster-3-watcher", rule) as game:
        game.close_step()
        game.close_step()
        newcomer = replica.Replica(game.charter, seed_of(3), None)
        for cheat in 1, 2:
            assert newcomer.me is None
            game.tell([signed(Aside(game.first.log.table_id, cheat, Naming(0, 0)))])
            game.tell(game.first.chain.entries, to=newcomer)
        assert newcomer.me == (None if rule else 3)


@pytest.mark.parametrize("rule", [None, "half-after-a-ballot"])
def test_a_seat_is_kept_for_us_although_we_have_put_somebody_out_before(rule):
    with trace("half-after-leave", rule) as game:
        away, other = game.tables
        game.tell([game.aside(2, Leave())], to=away)
        game.tell(away.chain.entries, to=other)
        intend(other, without=frozenset([0]))
        sign_all_due(other)
        deliver(away, other.chain.entries)
        kept = away.end_with_our_seat_held
        assert (kept and kept.position.successor) == (None if rule else other.log.table_id)


@pytest.mark.parametrize("rule", [None, "own-done-stands"])
def test_a_seat_that_is_done_stays_so_after_a_restart_although_another_has_kept_its_seat(rule):
    with trace("half-after-leave", rule) as game:
        ended, other = game.tables
        game.close_step()
        game.close_step()
        game.tell(game.step(), to=ended)
        intend(other, without=frozenset([0]))
        game.tell([game.aside(2, other.viewpoint.vote(other.intent.without))], to=other)
        game.tell([game.aside(2, Leave())], to=other)
        assert len(other.chain.followed) == 2
        deliver(ended, other.chain.entries)
        again = Peer(SEARCHES["half-after-leave"], 0).restarted(ended)
        assert (again.final.hash == ended.final.hash) == (rule is None)


@pytest.mark.parametrize(("seats", "charges"), [("hhc2", (Charged(2, 3),)), ("hhcc", ())])
def test_a_redeal_through_a_knocked_out_bot_is_charged_to_its_owner(seats, charges):
    bounds = Bounds(seats, rounds=2, change="", knocked_out=3)
    with abstract_rounds(bounds):
        game = Trace(bounds)
        while game.first.viewpoint.base.position.sealed == 0 or not game.first.viewpoint.tip.position.hands:
            game.close_step()
        base, leave = game.first.viewpoint.base, game.aside(3, Leave())
        game.tell([leave, game.aside(2, Ballot(base.hash, (3,), (Ground(3, "left", (leave.id,)),), ()))])
        epoch = game.first.viewpoint.base
        assert (epoch.parent, epoch.events) == (base, charges)
