"""Each wait in protocol/limits.md comes to its end, though a peer keeps renewing it."""

from itertools import count

import pytest

from p2p_selbu.client.commands import Admit, Drop, Retire
from p2p_selbu.client.notices import CatchingUp, Knocks
from p2p_selbu.crypto.signing import Signer
from p2p_selbu.peer.mesh import BEHIND_SECONDS, UNREACHABLE_SECONDS
from p2p_selbu.peer.peer import MAX_CATCH_UP_SECONDS
from p2p_selbu.peer.presence import SILENCE_SECONDS
from p2p_selbu.peer.roster.changes import STAND_IN_SECONDS
from p2p_selbu.peer.roster.knocks import FORGET_SECONDS
from p2p_selbu.peer.roster.own_seat import WITNESS_SECONDS
from p2p_selbu.peer.runner import LINGER_SECONDS
from p2p_selbu.peer.seat_claim import BUSY_LINK_SECONDS, TAKEOVER_SECONDS
from p2p_selbu.protocol.wire.frames import Have, Heartbeat
from p2p_selbu.protocol.wire.messages import Ballot, Ground, Leave, Reply
from p2p_selbu.protocol.wire.request import Request, sign_request
from tests.sim.cheating.scripted_link import ScriptedLink, harmless, take_over
from tests.sim.shortcuts import one_card_rounds
from tests.sim.story import pause_at
from tests.sim.world import World

pytestmark = pytest.mark.usefixtures("small_deck")


def keep_behind(machine, cheat):
    """The cheat lists an entry that it never serves, and sends some other news every two seconds."""
    link, news = ScriptedLink(machine, cheat.key), iter(harmless(cheat, 200))
    link.say(Have(bytes(32)))
    link.every(2, lambda: link.say(next(news)))
    return link


def resumed():
    world = World(2, max_cards=2)
    kari, cheat = world.machines
    take_over(world, cheat)
    kari.stop()
    kari.port += 10
    kari.boot()
    return world, kari, cheat


def test_catching_up_ends_though_news_keeps_coming():
    world, kari, cheat = resumed()
    link = keep_behind(kari, cheat)
    world.run(MAX_CATCH_UP_SECONDS - 1)
    assert kari.last(CatchingUp).active
    world.run(2)
    assert not kari.last(CatchingUp).active
    world.run(62)
    assert link.is_open and kari.command(Drop(cheat.seat)) is None


def test_a_resumed_seat_may_choose_though_its_only_link_comes_and_goes():
    world, kari, cheat = resumed()
    world.run(3)
    for _ in range(BUSY_LINK_SECONDS + TAKEOVER_SECONDS):
        link = keep_behind(kari, cheat)
        world.run(1.6)
        is_suspended = kari.peer.turns.is_suspended
        kari.act(lambda peer, link=link: peer.mesh.detach(link.neighbour))
        world.run(0.2)
    assert not is_suspended


def test_hearsay_and_asides_do_not_put_off_a_vote_against_one_who_owes_a_message():
    world = World(3, max_cards=2)
    kari, ola, cheat = world.machines
    ola.is_auto, ola.waits_in = False, 2
    take_over(world, cheat)
    ola.vanish()
    link = keep_behind(kari, cheat)
    link.every(1, lambda: link.say(Heartbeat((1,), (), ((1, 0),), 0)))
    world.run(SILENCE_SECONDS - 10)
    assert kari.waiting == ()
    world.run(10)
    assert set(kari.waiting) == {ola.seat, cheat.seat}


def test_one_who_never_votes_is_awaited_though_he_comes_and_goes():
    """Kari adds him to her vote each time that he is away, and he drops out of it when he is back."""
    world = World(4, max_cards=1)
    kari, ola, cheat, per = world.machines
    take_over(world, ola)
    cheat.vanish()
    kari.drop(ola)
    per.drop(ola)
    for _ in range(3):
        link = ScriptedLink(kari, cheat.key)
        world.run(SILENCE_SECONDS / 3)
        is_awaited = cheat.seat in kari.waiting
        link.close()
        world.run(UNREACHABLE_SECONDS + 2)
        assert kari.command(Drop(cheat.seat)) is None
        world.run(2)
    assert is_awaited


def test_a_peer_exits_after_the_game_though_a_link_never_confirms_the_end():
    world = World(2)
    kari, world.exits = world.machines[0], True
    world.run(0)
    link = ScriptedLink(kari, bytes(32))
    link.every(0.5, lambda: link.say(Have(world.rng.randbytes(32))))
    world.run(until=lambda: kari.final)
    world.run(LINGER_SECONDS - 1)
    assert not kari.is_gone
    world.run(1.1)
    assert kari.is_gone


def test_a_latecomer_knocks_though_her_link_lists_an_entry_that_never_comes():
    world = World(2, max_cards=2)
    _, cheat = world.machines
    take_over(world, cheat)
    late = world.arrive("Per")
    world.isolate(late)
    world.run(0)
    link = ScriptedLink(late, cheat.key)
    link.say(Have(bytes(32)), *cheat.replica.chain.entries)
    world.run(BEHIND_SECONDS - 1)
    assert late.key not in late.peer.roster.knocks.open
    world.run(4)
    assert late.key in late.peer.roster.knocks.open


def test_a_restart_stops_excusing_a_stand_in_though_the_seat_never_catches_up():
    world, kari, cheat = resumed()
    keep_behind(kari, cheat)
    world.run(BEHIND_SECONDS - 1)
    assert kari.replica.intent.accepts_stand_in
    world.run(4)
    assert not kari.replica.intent.accepts_stand_in


def test_a_start_that_someone_has_left_is_called_off_though_the_seat_never_catches_up():
    world = World(2)
    kari, cheat = world.machines
    world.isolate(cheat)
    world.run(0)
    link = ScriptedLink(kari, cheat.key)
    link.say(Have(bytes(32)), *cheat.replica.chain.entries, cheat.replica.aside(1, Leave()))
    world.run(BEHIND_SECONDS - 1)
    assert not kari.called_off
    world.run(4)
    assert kari.called_off.key == "table.off-left"


def test_a_ballot_waits_only_so_long_for_a_stand_in_that_is_promised_again_and_again():
    world = World(2, max_cards=2)
    kari, cheat = world.machines
    take_over(world, cheat)
    link, promises = ScriptedLink(kari, cheat.key), (Reply(n, kari.key, "stand-in") for n in count())
    link.every(1, lambda: link.say(cheat.replica.aside(1, next(promises))))
    world.run(1.5)
    viewpoint = cheat.replica.viewpoint
    vote = cheat.replica.aside(1, viewpoint.vote(frozenset({0})))
    ballot = Ballot(viewpoint.base.hash, (0,), (Ground(0, "voted", (vote.id,)),), ())
    link.say(vote, cheat.replica.aside(1, ballot))
    world.run(STAND_IN_SECONDS - 1)
    assert not kari.replica.viewpoint.out
    world.run(3)
    assert kari.replica.viewpoint.out == {1}


def test_a_leaver_exits_though_the_others_stay_in_touch_and_never_say_that_they_know():
    with one_card_rounds(4):
        world = World(3)
        kari = world.machines[0]
        pause_at(world, 1, "commit", kari)
        kari.command(Retire())
        world.release()
        world.hold(
            lambda message, to: to is kari and (message.kind == "done" or kari.peer.roster.own.left_at)
        )
        world.run(until=lambda: kari.peer.roster.own.left_at)
        world.run(WITNESS_SECONDS - 1)
        assert kari.peer.mesh.reachable(world.now) and not kari.peer.is_leaving
        world.run(3)
        assert kari.is_gone or kari.peer.is_leaving


def test_one_no_ends_a_knock_however_often_it_is_repeated():
    world = World(2, max_cards=2)
    kari, cheat = world.machines
    take_over(world, cheat)
    stranger = Signer(bytes(32))
    link, requests = ScriptedLink(kari, stranger.public), count(1)
    link.every(
        2,
        lambda: link.say(
            sign_request(stranger, Request(world.charter.id, stranger.public, "Per", next(requests)))
        ),
    )
    world.run(2 * FORGET_SECONDS)
    assert kari.last(Knocks).open and kari.command(Admit("Per", False)) is None
    world.run(5)
    assert link.is_open and not kari.last(Knocks).open


def test_an_old_copy_stays_silent_for_as_long_as_its_own_later_messages_keep_coming():
    world = World(2, max_cards=2)
    kari, cheat = world.machines
    world.run(0)
    early = bytearray(kari.disk)
    take_over(world, cheat)
    old_copy = kari.copy()
    old_copy.disk = early
    kari.vanish()
    old_copy.boot()
    link = ScriptedLink(old_copy, cheat.key)
    entries = (each for each in cheat.replica.chain.entries if each.id not in old_copy.replica.chain.kept)
    link.say(Have(bytes(32)))
    link.every(2, lambda: link.say(next(entries)))
    world.run(1.5 * MAX_CATCH_UP_SECONDS)
    assert old_copy.last(CatchingUp).active
