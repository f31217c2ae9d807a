"""The waits in a lobby and for a rematch end, and a stranger cannot make a host flood its guests."""

import pytest

from p2p_selbu.client.settings import TableSettings
from p2p_selbu.crypto.signing import Signer
from p2p_selbu.errors import GameAborted
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.peer.lobby.guest import OLD_TABLE_SECONDS, STARTING_SECONDS, AwaitedHost, GuestLobby, OpenLobby
from p2p_selbu.peer.lobby.host import HostLobby
from p2p_selbu.peer.lobby.rematch import RESERVATION_SECONDS, UNDECIDED_HOST_SECONDS, RematchPlan
from p2p_selbu.protocol.wire import frames
from p2p_selbu.protocol.wire.frames import Draft, Hello, LobbyChat, OldRelease, Refusal, Started
from p2p_selbu.store.journal.format import Owner
from tests.protocol.playing import make_charter, seed_of

CHARTER = make_charter(2)
HOST = CHARTER.roster[0]


class Wire:
    def __init__(self, send=lambda frame: None):
        self.send = send

    def close(self):
        pass


def guest_of(host):
    return GuestLobby(
        Owner(seed_of(1, 0), "Ola", None, 0),
        host,
        lambda _: None,
        lambda _: None,
        watch=False,
        patience=30,
        now=0,
    )


@pytest.mark.parametrize("again", [Draft(CHARTER, 2, ""), OldRelease(())], ids=["full", "never shown"])
def test_a_guest_can_leave_a_lobby_that_always_seems_about_to_start(again):
    guest = guest_of(OpenLobby(HOST.name, HOST.key))
    guest.attach(Wire(), again, 2, 0)
    for now in range(1, 2 * STARTING_SECONDS):
        guest.tick(now)
        guest.receive(frames.encode(again), now)
        assert guest.takes_commands == (now >= STARTING_SECONDS)


def test_a_program_gives_up_on_a_host_who_stays_at_the_old_table():
    guest = guest_of(AwaitedHost(HOST.name, CHARTER))
    for now in range(OLD_TABLE_SECONDS + 30):
        assert not guest.found(HOST.key, Started(CHARTER), now)
        guest.dial_failed(None, now)
    with pytest.raises(GameAborted, match=r"lobby\.lost"):
        guest.dial_failed(None, OLD_TABLE_SECONDS + 30)


@pytest.mark.parametrize("answers", [[Started(CHARTER)], [Refusal("not-yet"), Started(CHARTER)]])
def test_a_rematch_stops_waiting_for_one_who_answers_and_never_comes(answers):
    plan = RematchPlan(CHARTER, 1, (0, 1))
    plan.say_yes()
    for second in range(1, RESERVATION_SECONDS + 2):
        plan.hear(0, answers[second % len(answers)], 1)
        plan.hear_hello(Hello("look", HOST.name, CHARTER.id))
        assert plan.host == 1 or second < 2 * UNDECIDED_HOST_SECONDS
        assert bool(plan.reservations) == (second < RESERVATION_SECONDS)


@pytest.mark.parametrize(("purpose", "lines"), [("sit", 0), ("watch", 40)])
def test_strangers_who_come_chat_and_go_cannot_make_a_guest_give_up_on_the_host(purpose, lines):
    now, heard = 0, []
    owner, settings = Owner(seed_of(0, 0), HOST.name, None, 0), TableSettings(rules=HouseRules())
    host, guest = (
        HostLobby(owner, settings, "", lambda _: None, lambda: 0),
        guest_of(OpenLobby(HOST.name, HOST.key)),
    )
    guest.attach(Wire(), host.draft, 2, now)
    wire = Wire(lambda frame: heard.append(guest.receive(frame, now)))
    host.attach(wire, CHARTER.roster[1].key, guest.offer_key(), 2)
    key, hello = Signer(bytes(32)).public, Hello(purpose, "Per")
    for number in range(60 if lines else 500):
        now = number / 1000
        if host.turn_away(key, hello, 2 if lines else 1, now) is None:
            place = host.attach(Wire(), key, hello, 2 if lines else 1)
            for _ in range(lines):
                host.receive(place, frames.encode(LobbyChat("Per", "hei")), now)
            host.detach(place)
    assert len(heard) > 200
