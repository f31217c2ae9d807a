"""A guest's states in a lobby, from the first dial to the charter."""

import math

import pytest

from p2p_selbu.client.commands import LeaveTable, Say
from p2p_selbu.client.notices import Status
from p2p_selbu.errors import GameAborted, GameStarted, JoinRefused, Unreachable
from p2p_selbu.peer.journal_events import Event
from p2p_selbu.peer.lobby.guest import (
    REOPENING_SECONDS,
    AwaitedHost,
    Awaiting,
    Begun,
    Dialling,
    GuestLobby,
    HangingUp,
    Linked,
    Lost,
    OpenLobby,
)
from p2p_selbu.protocol.wire import frames
from p2p_selbu.protocol.wire.frames import Draft, Refusal, Started
from p2p_selbu.store.journal.format import Owner
from tests.protocol.playing import extended, make_charter, seed_of

CHARTER = make_charter(2)
HOST = OpenLobby(CHARTER.names[0], CHARTER.roster[0].key)
DRAFT = Draft(CHARTER, None, "")
NOT_OUR_KEY = extended(CHARTER, [seed_of(0)] * 2)  # the host has signed our seat with its own lasting key


class Guest:
    """A lobby, and all that it has sent, told and reported. By default its key is the second in `CHARTER`."""

    def __init__(self, host=HOST, *, member=1, watch=False, patience=30):
        self.sent, self.notices, self.events, self.is_closed = [], [], [], False
        owner = Owner(seed_of(member, 0), "Ola", None, 0)
        self.lobby = GuestLobby(
            owner, host, self.notices.append, self.events.append, watch=watch, patience=patience, now=0
        )

    def send(self, frame):
        self.sent.append(frames.decode(frame))

    def close(self):
        self.is_closed = True

    def link(self, answer=DRAFT, *later):
        self.lobby.offer_key()
        self.lobby.attach(self, answer, 2, 0)
        for control in later:
            self.lobby.receive(frames.encode(control), 0)
        return self.lobby

    @property
    def statuses(self):
        return [each.key for each in self.notices if isinstance(each, Status)]


def test_a_guest_goes_from_dialling_to_the_charter_and_takes_commands_only_in_an_open_lobby():
    guest = Guest()
    lobby, seen = guest.lobby, []
    for event in (
        lambda: None,
        guest.link,
        lambda: lobby.receive(frames.encode(Started(CHARTER)), 0),
        lambda: lobby.detach(0),
    ):
        event()
        seen.append((type(lobby.state), lobby.takes_commands))
    assert seen == [(Dialling, False), (Linked, True), (HangingUp, False), (Begun, False)]
    assert lobby.charter == CHARTER and guest.is_closed and guest.events == [Event.KEY_OFFERED]


def test_a_guest_whose_link_ends_looks_for_the_host_and_forgets_the_draft():
    guest = Guest()
    lobby = guest.link()
    assert lobby.detach(5) > 5
    assert lobby.state == Lost(5) and lobby.draft is None and lobby.takes_commands
    assert lobby.obey(Say("hei"), 5).key == "lobby.reconnecting"
    assert lobby.found(HOST.key, DRAFT, 6)
    assert isinstance(guest.link().state, Linked)
    assert guest.statuses == ["lobby.reconnecting", "lobby.found"]


def test_a_lost_guest_stays_lost_when_the_host_is_not_ready_and_gives_up_in_the_end():
    guest = Guest()
    guest.lobby.dial_failed(Unreachable("door.no-answer"), 0)
    lobby = guest.link(Refusal("not-yet"))
    lobby.detach(29)
    assert lobby.state == Lost(0) and guest.is_closed
    with pytest.raises(GameAborted, match=r"lobby\.lost"):
        lobby.dial_failed(None, 30)


def test_a_person_waits_a_minute_for_a_closed_lobby_to_open_again_and_a_program_does_not():
    lobby = Guest(patience=math.inf).link(DRAFT, Refusal("closed"))
    lobby.detach(0)
    lobby.dial_failed(None, 59)
    with pytest.raises(JoinRefused, match=r"door\.closed"):
        lobby.dial_failed(None, 60)
    with pytest.raises(JoinRefused, match=r"door\.closed"):
        Guest().link(DRAFT, Refusal("closed")).detach(0)


@pytest.mark.parametrize(
    ("member", "answers", "kind", "key"),
    [
        (5, [Started(CHARTER)], GameStarted, "door.started"),
        (1, [Refusal("full")], JoinRefused, "door.full"),
        (1, [DRAFT, Started(make_charter(3))], JoinRefused, "lobby.other-charter"),
        (1, [Draft(NOT_OUR_KEY, None, ""), Started(NOT_OUR_KEY)], JoinRefused, "lobby.other-charter"),
    ],
)
def test_a_guest_who_is_turned_away_needs_no_journal(member, answers, kind, key):
    guest = Guest(member=member)
    with pytest.raises(JoinRefused) as refusal:
        guest.link(*answers).detach(0)
    assert (refusal.type, refusal.value.key) == (kind, key)
    assert guest.events[-1] == Event.TURNED_AWAY


def test_a_spectator_takes_any_charter():
    lobby = Guest(member=5, watch=True).link(Started(CHARTER))
    lobby.detach(0)
    assert lobby.charter == CHARTER


@pytest.mark.parametrize("has_begun", [False, True])
def test_a_leaving_guest_learns_from_the_host_whether_a_game_counts_on_them(has_begun):
    guest = Guest()
    lobby = guest.link()
    lobby.obey(LeaveTable(), 0)
    assert guest.sent == [Refusal("closed")] and not lobby.has_left and not lobby.takes_commands
    if has_begun:
        lobby.receive(frames.encode(Started(CHARTER)), 0)
    lobby.detach(0)
    assert (lobby.has_left, lobby.charter) == ((False, CHARTER) if has_begun else (True, None))
    assert not guest.statuses


def test_a_guest_with_no_link_leaves_at_once():
    lobby = Guest(AwaitedHost(HOST.name, CHARTER)).lobby
    assert isinstance(lobby.state, Awaiting) and lobby.takes_commands
    lobby.obey(LeaveTable(), 0)
    assert lobby.has_left


def test_a_host_who_has_left_a_failed_start_is_awaited_only_briefly():
    lobby = Guest(AwaitedHost(HOST.name, CHARTER, left_with=GameAborted("table.off-left"))).lobby
    lobby.dial_failed(None, REOPENING_SECONDS - 1)
    with pytest.raises(GameAborted, match="off-left"):
        lobby.dial_failed(None, REOPENING_SECONDS)


def test_a_second_link_beside_the_first_is_a_fault_in_the_caller():
    guest = Guest()
    guest.link(Started(CHARTER))
    with pytest.raises(AssertionError, match="HangingUp cannot become Linked"):
        guest.link()
