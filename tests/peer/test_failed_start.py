"""Who is named when a game is called off before the seats are drawn."""

from p2p_selbu.peer.failed_start import why_not_start
from p2p_selbu.protocol.replica import Replica
from p2p_selbu.protocol.wire.messages import Seal
from tests.protocol.playing import make_charter, seed_of


def test_the_owner_is_named_for_what_a_bot_has_signed():
    charter = make_charter(2, bots=1)
    owner, guest = (Replica(charter, seed_of(person), person) for person in (0, 1))
    guest.receive(owner.seats[2].sign_step(owner.viewpoint.tip.position, Seal()).blob)
    problem = why_not_start(guest, frozenset())
    assert (problem.key, problem.facts["name"]) == ("table.off-cheat", "Kari")
