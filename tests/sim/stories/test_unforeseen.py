"""A planted error in judging another's bytes costs those bytes: the links stay up, and the game ends."""

from itertools import count

import pytest

from p2p_selbu.client.commands import Say
from p2p_selbu.client.notices import Chat
from p2p_selbu.crypto.signing import Signer
from p2p_selbu.peer import chat, event_feed, log_sync
from p2p_selbu.peer.roster import knocks
from p2p_selbu.protocol import chain, intake, recovery
from p2p_selbu.protocol.wire.messages import Vote
from p2p_selbu.protocol.wire.request import Request, sign_request
from tests.logged_errors import plant
from tests.sim.story import assert_one_game, reach
from tests.sim.world import World

pytestmark = pytest.mark.usefixtures("small_deck")


def first_time():
    calls = count()
    return lambda *arguments: next(calls) == 0


def links(world):
    return [set(machine.peer.mesh.neighbours) for machine in world.machines]


@pytest.fixture
def world():
    """Three people, who wait for the first one's bid."""
    world = World(3)
    world.machines[0].is_auto, world.machines[0].waits_in = False, 1
    reach(world, 1, "commit")
    world.run(2)
    return world


def play_on(world, before):
    world.run(10)
    assert links(world) == before
    world.machines[0].waits_in = None
    world.finish()
    assert_one_game(world.machines, {})


@pytest.mark.parametrize(
    ("owner", "name"), [(chain, "table_named"), (intake, "check_vote"), (recovery, "ballot_due")]
)
def test_an_entry_that_fails_at_one_peer_is_not_journalled_there_nor_fetched_for_ever(
    world, monkeypatch, errors, owner, name
):
    (kari, ola, per), before = world.machines, links(world)
    vote = per.replica.aside(2, per.replica.viewpoint.vote(frozenset({0})))

    def is_it(*arguments):
        is_vote = any(each == vote.blob or isinstance(each, Vote) for each in arguments)
        return world.running is kari and (is_vote or vote.id in kari.replica.log.kept)

    plant(monkeypatch, owner, name, is_it)
    per.act(lambda peer: peer._writer.send(vote))
    play_on(world, before)
    assert vote.blob in ola.disk_after_sync() and vote.blob not in kari.disk_after_sync()
    assert 1 <= len(errors) <= 3  # what cannot even be read may come once on each link, and as a push


@pytest.mark.parametrize(
    ("owner", "name"),
    [(chat.ChatChannel, "hear"), (knocks.KnockChannel, "hear"), (log_sync.LogSync, "take_list")],
    ids=["chat", "knock", "list"],
)
def test_a_frame_that_fails_costs_no_link(world, monkeypatch, errors, owner, name):
    (kari, ola, _), before, stranger = world.machines, links(world), Signer(bytes(32))
    plant(monkeypatch, owner, name, first_time())
    ola.command(Say("first"))
    knock = sign_request(stranger, Request(kari.replica.log.table_id, stranger.public, "Liv", 1))
    kari.act(lambda peer: peer.receive(peer.mesh.neighbours[0], knock, world.now))
    world.run(1)
    ola.command(Say("second"))
    play_on(world, before)
    assert len(errors) == 1 and kari.last(Chat).text == "second"


def test_a_link_whose_lists_keep_failing_is_opened_anew(world, monkeypatch, errors):
    spoiled = world.machines[0].peer.mesh.neighbours[0].sync
    plant(monkeypatch, log_sync.LogSync, "list_news", lambda sync, *rest: sync is spoiled)
    world.run(5)
    play_on(world, links(world))
    assert len(errors) == 1 and all(len(each) == 2 for each in links(world))


def test_an_error_in_telling_the_screen_does_not_end_the_game(monkeypatch, errors):
    plant(monkeypatch, event_feed, "table_code")
    world = World(2)
    world.finish()
    assert_one_game(world.machines, {})
    assert len(errors) == 2
