"""When a seat may choose, and what happens when a copy of it shows itself."""

from types import SimpleNamespace

import pytest

from p2p_selbu.errors import GameAborted
from p2p_selbu.peer.seat_claim import (
    BUSY_LINK_SECONDS,
    TAKEOVER_SECONDS,
    Claiming,
    Delivering,
    Fetching,
    Free,
    SeatClaim,
    WaitingUntil,
    claim_after,
)
from p2p_selbu.protocol.wire.messages import Leave, Whereabouts
from tests.peer.at_table import BJORN, KARI, OLA, SetMesh, at_the_first_muster, replica_of

OLD, NEW = "127.0.0.1:1", "127.0.0.1:2"


class Ola:
    """He last played from the address `OLD`, and has started again at `address`."""

    def __init__(self, address):
        self.game, self.mesh = at_the_first_muster(), SetMesh()
        self.replica = replica_of(self.game, OLA)
        self.hear(OLA, Whereabouts(0, (OLD,)))
        self.claim = SeatClaim(self.replica, self.mesh)
        self.claim.set_addresses([address])
        self.claim.resume()

    def hear(self, member, body):
        self.replica.receive(self.game.aside(member, body).blob)

    def at(self, now):
        """What he signs, and the state that he is then in."""
        if entry := self.claim.due(now, is_auto=False, word=None):
            self.replica.add(entry)
        return entry and entry.aside, self.claim.state

    def deliver(self):
        self.mesh.neighbours = [SimpleNamespace(person=KARI, sync=SimpleNamespace(has_delivered=True))]


def test_a_seat_at_its_old_address_is_free_once_it_has_caught_up():
    ola = Ola(OLD)
    ola.mesh.is_caught_up = False
    assert ola.at(0) == (None, Fetching()) and ola.claim.holds_choices
    ola.mesh.is_caught_up = True
    assert ola.at(1) == (None, Free()) and not ola.claim.holds_choices


def test_a_seat_at_a_new_address_waits_until_its_claim_has_gone_there_and_back():
    ola = Ola(NEW)
    assert ola.at(0) == (Whereabouts(1, (NEW,)), Delivering())
    assert ola.at(1) == (None, Delivering()) and ola.claim.holds_choices
    ola.deliver()
    assert ola.at(2) == ola.at(3) == (None, WaitingUntil(2 + TAKEOVER_SECONDS)) and ola.claim.holds_choices
    assert ola.at(2 + TAKEOVER_SECONDS) == (None, Free())


def test_a_link_that_never_comes_to_rest_holds_the_seat_only_for_a_time():
    ola = Ola(NEW)
    ola.mesh.is_caught_up = False
    assert ola.at(0) == ola.at(BUSY_LINK_SECONDS - 1) == (None, Fetching())
    assert ola.at(BUSY_LINK_SECONDS)[1] == Delivering()
    assert ola.at(BUSY_LINK_SECONDS)[1] == WaitingUntil(BUSY_LINK_SECONDS + TAKEOVER_SECONDS)


def test_a_newer_claim_by_a_copy_stops_us():
    ola = Ola(OLD)
    ola.at(0)
    ola.hear(OLA, Whereabouts(1, (NEW,)))
    with pytest.raises(GameAborted) as stopped:
        ola.at(1)
    assert (stopped.value.key, stopped.value.facts) == ("seat.other-copy", {"address": NEW})


def test_a_copy_that_has_lost_is_claimed_from_again():
    ola = Ola(OLD)
    ola.at(0)
    ola.hear(OLA, Whereabouts(0, ("127.0.0.0:1",)))
    assert ola.at(1) == (Whereabouts(1, (OLD,)), Delivering())


def test_a_seat_with_nobody_else_to_play_with_holds_nothing_back():
    ola = Ola(NEW)
    ola.mesh.is_caught_up = False
    for member in KARI, BJORN:
        ola.hear(member, Leave())
    ola.replica.add(ola.replica.due())  # his ballot
    assert ola.at(0) == (None, Fetching(holds=False)) and not ola.claim.holds_choices


def test_a_claim_that_holds_nothing_back_is_still_signed_but_not_waited_for():
    assert claim_after(Claiming(), "unneeded") == Claiming(holds=False)
    assert claim_after(Claiming(holds=False), "signed") == Free()
