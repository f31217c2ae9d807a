"""Asking for a seat, giving it up after the round, and taking it back."""

from types import SimpleNamespace

import pytest

from p2p_selbu.client.notices import Going, Goodbye, SeatHeld, SeatRefused, Status
from p2p_selbu.errors import CommandRefused
from p2p_selbu.peer.roster.knocks import KnockChannel
from p2p_selbu.peer.roster.own_seat import (
    WITNESS_SECONDS,
    Asking,
    Departing,
    Gone,
    Leaving,
    OwnSeat,
    Staying,
    TurnedAway,
)
from p2p_selbu.peer.roster.put_off import MUSTER_WAIT_SECONDS
from p2p_selbu.peer.roster.relay import SETTLE_SECONDS
from p2p_selbu.peer.seat_claim import HAND_OVER, RELAY
from p2p_selbu.protocol.wire.frames import Heartbeat
from p2p_selbu.protocol.wire.messages import Muster, Reply
from p2p_selbu.store.journal.format import Owner
from tests.peer.at_table import AASE, BJORN, KARI, OLA, SetMesh, at_the_first_muster, follow, replica_of


class Person:
    def __init__(self, person):
        self.game, self.mesh, self.notices, self.auto = at_the_first_muster(), SetMesh(), [], []
        self.replica = replica_of(self.game, person)
        self.knocks = KnockChannel(self.replica, Owner(bytes(32), "Åse", None, 0), 0)
        self.own = OwnSeat(self.replica, self.mesh, self.knocks, self.notices.append, self.auto.append)

    def at(self, now):
        self.own.look_at_others(now, [])
        self.own.poll(now)
        return self.own.state

    def go(self, how):
        self.own.leave_after_round(how, None, is_auto=False)

    def muster(self, usual=None, by=None):
        follow(self.replica, self.game.muster(usual, by))
        self.own.after_change(was_away=False)
        return self.own.state

    def link_only_through_us(self):
        heartbeat, roster = Heartbeat((OLA,), (), (), 0), self.game.charter.roster
        self.mesh.neighbours = [
            SimpleNamespace(key=roster[m].key, heartbeat=heartbeat) for m in (KARI, BJORN)
        ]


def test_a_latecomer_knocks_until_seated():
    aase = Person(AASE)
    aase.own.request_seat()
    assert aase.at(0) == Asking() and len(aase.mesh.sent) == 1
    assert aase.muster(Muster(requests=(aase.game.request(AASE),))) == Staying()
    assert aase.at(10) == Staying() and len(aase.mesh.sent) == 1


def test_one_no_turns_a_latecomer_away():
    aase = Person(AASE)
    aase.own.request_seat()
    aase.replica.receive(aase.game.aside(KARI, Reply(0, aase.knocks.own_request.subject, "refuse")).blob)
    assert aase.at(0) == aase.at(1) == TurnedAway() and aase.own.was_refused
    assert aase.notices == [SeatRefused(["Kari"])] and not aase.mesh.sent


def test_one_who_turns_out_to_have_a_seat_stops_asking_once_caught_up():
    ola = Person(OLA)
    ola.own.request_seat()
    ola.mesh.is_caught_up = False
    assert ola.at(0) == Asking()
    ola.mesh.is_caught_up = True
    assert ola.at(1) == Staying() and not ola.mesh.sent


def test_taking_a_departure_back_gives_the_person_the_cards_again():
    ola = Person(OLA)
    ola.go("retire")
    ola.own.leave_after_round("bot", None, is_auto=True)  # as our bot now plays
    assert (ola.own.state, ola.own.word) == (Leaving("bot", None, was_auto=False), HAND_OVER)
    ola.own.take_seat()
    assert (ola.own.state, ola.own.word, ola.auto) == (Staying(), None, [True, True, False])
    assert ola.notices == [Going("retire"), Going("bot"), Going(None)]
    with pytest.raises(CommandRefused, match="nothing-to-take"):
        ola.own.take_seat()


@pytest.mark.parametrize(("how", "outcome"), [("bot", "bot"), ("retire", "retired")])
def test_a_leaver_says_goodbye_once_when_the_others_know(how, outcome):
    ola = Person(OLA)
    ola.go(how)
    assert isinstance(ola.muster(by={OLA: Muster(how)}), Departing) and not ola.own.has_gone
    assert ola.at(0) == ola.at(1) == Gone(ola.replica.log.tree.root) and ola.own.has_gone
    assert ola.notices == [Going(how), Goodbye(outcome)]
    assert ola.own.is_needed_again == (how == "bot")


def test_a_leaver_whom_nobody_answers_goes_after_a_time_and_keeps_the_journal():
    ola = Person(OLA)
    ola.go("retire")
    ola.muster(by={OLA: Muster("retire")})
    ola.replica.chain.followed[0].log.done.clear()
    assert ola.at(1).until == ola.at(WITNESS_SECONDS).until == 1 + WITNESS_SECONDS
    assert isinstance(ola.at(1 + WITNESS_SECONDS), Gone) and ola.own.is_needed_again


def test_one_who_stays_too_late_for_the_muster_asks_for_the_seat_back():
    ola = Person(OLA)
    ola.go("bot")
    ola.own.take_seat()
    assert ola.muster(by={OLA: Muster("bot")}) == ola.at(0) == Asking()
    assert ola.notices[-1] == SeatHeld(ola.game.position.seat(OLA), is_asked_for=True) and ola.mesh.sent


def test_a_leaver_signs_last_and_stays_a_round_if_nobody_else_signs():
    ola = Person(OLA)
    ola.go("bot")
    assert not (ola.own.may_muster(Muster("bot"), 0) or ola.own.may_muster(Muster("bot"), 29))
    assert ola.own.may_muster(Muster("bot"), MUSTER_WAIT_SECONDS)
    assert (ola.notices[-1], ola.own.word) == (Going("bot", is_put_off=True), None)


def test_a_relay_who_retires_departs_only_when_the_others_reach_each_other():
    ola = Person(OLA)
    ola.link_only_through_us()
    ola.go("retire")
    ola.at(0)
    ola.muster(by={OLA: Muster("retire")})
    assert isinstance(ola.at(SETTLE_SECONDS), Departing) and isinstance(ola.at(60), Departing)
    assert (ola.own.word, ola.own.told_up_to) == (RELAY, None)
    ola.mesh.neighbours[0].heartbeat = Heartbeat((OLA, BJORN), (), (), 0)
    assert isinstance(ola.at(61), Gone)
    assert Status("leaving.relay.over") in ola.notices and ola.notices[-1] == Goodbye("retired")
