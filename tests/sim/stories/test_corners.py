"""The hard corners of going on without someone, each told as a story."""

import pytest

from p2p_selbu.client.commands import Drop, LeaveTable
from p2p_selbu.client.notices import Answered
from p2p_selbu.game.events import Deal, Score, Start
from p2p_selbu.protocol.wire.messages import Ballot, Ground
from tests.sim.cheating import cheats
from tests.sim.shortcuts import shortcuts
from tests.sim.story import assert_one_game, pause_at, reach, said
from tests.sim.world import World

pytestmark = pytest.mark.usefixtures("small_deck")


def lose(world, round_, kind, machine):
    """It signs that message, which reaches nobody, and loses power."""
    pause_at(world, round_, kind, machine)
    machine.stop(silently=True)


def told(machine, kind):
    return [notice for notice in machine.notices if isinstance(notice, kind)]


def test_sealed_rounds_stand_and_the_open_one_is_dealt_again_by_the_same_dealer():
    world = World(4)
    *rest, lost = world.machines
    lose(world, 2, "reveal", lost)
    for machine in rest:
        machine.drop(lost)
    world.finish(rest)
    assert_one_game(rest, {3: "voted"})
    first, abandoned, again = told(rest[0], Deal)
    assert (first.round, abandoned.round, again.round) == (1, 2, 2)
    assert again.dealer == abandoned.dealer or abandoned.dealer == lost.seat
    assert [score.round for score in told(rest[0], Score)] == [1, 2]


@pytest.mark.parametrize("kind", ["commit", "reveal"])
def test_a_seat_that_resumes_before_the_bids_are_shown_is_reminded_of_its_own(kind):
    world = World(3)
    kari, ola, _ = world.machines
    pause_at(world, 2, kind, ola)
    bid = told(kari, Answered)[-1]
    kari.stop(down_for=1)
    kari.notices.clear()
    world.run(5)
    assert told(kari, Answered) == [bid]
    assert kari.view.ask is None


def test_a_vote_alone_stops_nothing():
    world = World(3)
    kari, _, lost = world.machines
    lose(world, 1, "commit", lost)
    kari.drop(lost)
    world.run(5)
    world.release()
    lost.boot()
    world.finish()
    assert_one_game(world.machines, {})
    assert not kari.replica.intent.without


def test_a_seat_that_is_there_cannot_be_voted_out():
    world = World(3)
    reach(world, 1, "commit", world.machines[0])
    kari, ola, _ = world.machines
    world.run(until=lambda: ola.view)
    assert kari.command(Drop(ola.seat)).key == "vote.not-missing"


def test_two_seats_lost_at_once_go_out_together():
    world = World(5)
    *rest, one, other = world.machines
    lose(world, 1, "commit", one)
    other.stop()
    for machine in rest:
        machine.drop(one, other)
    world.finish(rest)
    assert_one_game(rest, {3: "voted", 4: "voted"})


def test_a_second_loss_during_a_ballot_starts_a_wider_one():
    world = World(4)
    kari, ola, second, first = world.machines
    lose(world, 1, "commit", first)
    world.hold(lambda message, _: (message.kind, message.member) == ("ballot", second.member))
    for machine in kari, ola, second:
        machine.drop(first)
    world.run(until=lambda: said(world, "ballot", kari) and said(world, "ballot", ola))
    second.stop()
    kari.drop(second)
    ola.drop(second)
    world.finish([kari, ola])
    assert [message.body.out for message in said(world, "ballot", kari)] == [(3,), (2, 3)]
    assert_one_game([kari, ola], {2: "voted", 3: "voted"})


def test_a_voted_seat_that_returns_mid_ballot_is_still_out_and_watches():
    world = World(4)
    *rest, lost = world.machines
    lose(world, 1, "commit", lost)
    world.hold(lambda message, to: message.kind == "ballot" or (message.kind == "vote" and to is rest[2]))
    for machine in rest:
        machine.drop(lost)
    world.run(until=lambda: said(world, "ballot", rest[0]))
    lost.boot()
    world.run(5)
    assert not rest[2].replica.intent.without and not said(world, "ballot", rest[2])
    world.release()
    world.finish()
    assert_one_game(world.machines, {3: "voted"})


@pytest.mark.parametrize("round_", [1, 2])
def test_a_seal_that_turns_up_after_the_ballot_is_void(round_):
    world = World(3)
    kari, ola, lost = world.machines
    lose(world, round_, "seal", lost)
    for machine in kari, ola:
        machine.thinks = 20
        machine.drop(lost)
    world.run(until=lambda: len(told(kari, Deal)) > round_ and len(told(ola, Deal)) > round_)
    world.release()
    lost.boot()
    world.finish([kari, ola])
    assert_one_game([kari, ola], {2: "voted"})
    assert kari.view.game.sheet[round_ - 1].tricks[lost.seat] is None


def test_a_peer_that_had_scored_a_void_round_tells_the_game_again():
    world = World(3)
    kari, ola, lost = world.machines
    lose(world, 1, "seal", lost)
    world.hold(lambda message, _: message.kind == "ballot")
    kari.drop(lost)
    ola.drop(lost)
    world.run(until=lambda: len(said(world, "ballot")) == 2)
    kari.act(lambda peer: peer.replica.receive(said(world, "seal", lost)[0].entry.blob))
    assert len(told(kari, Score)) == 1
    world.release()
    world.finish([kari, ola])
    assert len(told(kari, Start)) == 2
    assert_one_game([kari, ola], {2: "voted"})


def race_ballot_and_seal(world, round_):
    """Everyone votes the last seat out. Kari acts on it, while its seal reaches Ola first."""
    kari, ola, *others, lost = world.machines
    lose(world, round_, "seal", lost)
    world.hold(lambda message, to: to is ola and message.kind in ("vote", "ballot"))
    for machine in kari, ola, *others:
        machine.drop(lost)
    world.run(until=lambda: all(said(world, "ballot", machine) for machine in (kari, *others)))
    seal = said(world, "seal", lost)[-1].entry.blob
    ola.act(lambda peer: peer.replica.receive(seal))
    world.release()


def test_a_round_that_any_ballot_has_sealed_counts():
    world = World(3)
    race_ballot_and_seal(world, 1)
    kari, ola, lost = world.machines
    world.finish([kari, ola])
    assert_one_game([kari, ola], {2: "voted"})
    assert [score.tricks[lost.seat] is None for score in kari.view.game.sheet] == [False, True]


def test_in_the_last_round_a_seat_that_is_done_cancels_the_open_ballot():
    world = World(3)
    race_ballot_and_seal(world, 2)
    world.finish(world.machines[:2])
    assert_one_game(world.machines[:2], {})


@pytest.mark.parametrize("seed", range(5))
def test_a_ballot_may_race_the_seal_that_knocks_someone_out(seed):
    with shortcuts(6):
        world = World(4, seed=seed, max_cards=2)
        race_ballot_and_seal(world, 1)
        world.finish(world.machines[:3])
        assert len({machine.final.hash for machine in world.machines[:3]}) == 1
        assert world.machines[0].view.game.result.complete


def test_the_knocked_out_can_close_their_laptops():
    with shortcuts(4):
        world = World(3, max_cards=2)
        world.run(until=lambda: all(machine.view and machine.outs for machine in world.machines))
        (out,) = world.machines[0].outs
        world.machines[out].vanish()
        world.finish()
        rest = [machine for machine in world.machines if machine.member != out]
        assert_one_game(rest, {out: "knockout"})
        assert not said(world, "vote") and rest[0].waiting == ()


def test_a_seat_that_never_votes_is_awaited_and_can_be_voted_out_too():
    world = World(4)
    kari, ola, idle, lost = world.machines
    lose(world, 1, "commit", lost)
    kari.drop(lost)
    ola.drop(lost)
    world.run(55)
    assert kari.waiting == (lost.seat,)
    kari.drop(idle)
    ola.drop(idle)
    world.finish([kari, ola])
    assert_one_game([kari, ola], {2: "voted", 3: "voted"})


def test_an_old_vote_raised_rounds_later_moves_nobody():
    world = World(4, max_cards=2)
    kari, ola, cheat, lost = world.machines
    cheat.cheat = cheats.Cheat()
    lose(world, 1, "commit", lost)
    kari.drop(lost)
    ola.drop(lost)
    world.run(1)
    vote = said(world, "vote")[-1].body
    world.release()
    lost.boot()
    reach(world, 3, "commit", cheat)
    late = cheat.replica.aside(cheat.member, vote)
    votes = (*(kari.replica.log.votes[vote][each.member].id for each in (kari, ola)), late.id)
    ballot = cheat.replica.aside(cheat.member, Ballot(vote.base, (3,), (Ground(3, "voted", votes),), ()))
    cheat.peer.mesh.push(late)
    cheat.peer.mesh.push(ballot)
    cheat.replica.intake.receive = lambda blob, receive=cheat.replica.intake.receive: (
        "ignored" if blob in (late.blob, ballot.blob) else receive(blob)
    )
    world.finish()
    assert ballot.id in kari.replica.log.kept
    assert_one_game(world.honest, {})


def test_a_voter_who_sends_different_ballots_goes_out_as_a_cheat():
    world = World(4, spectators=1)
    kari, ola, cheat, leaver, spectator = world.machines
    cheat.cheat = cheats.TwoBallots()
    reach(world, 1, "commit", leaver)
    leaver.command(LeaveTable())
    world.finish()
    assert_one_game([kari, ola, spectator], {2: "two-ballots", 3: "left"})


def test_a_redeal_repeats_no_deck_and_no_lot():
    world = World(4)
    *rest, second, first = world.machines
    for deals, leaver in enumerate((first, second), 1):
        world.run(until=lambda deals=deals: len(told(rest[0], Deal)) == deals)
        leaver.command(LeaveTable())
    world.finish(rest)
    assert [deal.round for deal in told(rest[0], Deal)] == [1, 1, 1, 2]
    shuffles, lots = said(world, "shuffle", rest[0]), said(world, "shares", rest[0])
    assert len({message.entry.message.prev for message in shuffles}) == len(shuffles) == 4
    assert len({message.body.lot_value for message in lots}) == 4


def test_a_peer_does_not_exit_while_another_lacks_the_last_seal():
    world = World(3)
    world.exits = True
    kari, ola, slow = world.machines
    pause_at(world, 2, "seal", kari)
    slow.stop()
    world.release()
    world.run(5)
    assert kari.final and not kari.is_gone and not slow.final
    slow.boot()
    world.finish()
    world.run(2)
    assert_one_game(world.machines, {})
    assert kari.is_gone and ola.is_gone


def test_a_split_network_leaves_two_sound_records():
    world = World(4, patience=1)
    pause_at(world, 2, "commit", world.machines[0])
    world.isolate(*world.machines[:2])
    world.release()
    world.finish()
    assert_one_game(world.machines[:2], {2: "voted", 3: "voted"})
    assert_one_game(world.machines[2:], {0: "voted", 1: "voted"})


def test_a_seat_that_has_said_done_ends_the_same_way_after_a_crash():
    world = World(3, patience=1)
    alone = world.machines[0]
    pause_at(world, 2, "commit", alone)
    world.isolate(alone)
    world.release()
    world.finish()
    ended = alone.final.hash
    world.heal()
    alone.stop(down_for=1)
    world.run(10)
    assert alone.peer.final.hash == ended != world.machines[1].final.hash


def test_peers_who_cannot_reach_each_other_play_through_the_others():
    world = World(4)
    a, b, c, d = world.machines
    world.block([a], [c, d])
    world.block([b], [d])
    world.finish()
    assert_one_game(world.machines, {})
    assert all(machine.waiting == () for machine in (a, b, c, d))


def test_a_seat_with_a_rolled_back_journal_adopts_its_own_messages_before_it_speaks():
    world = World(3)
    kari, ola, _ = world.machines
    reach(world, 1, "shuffle", kari)
    old_disk = bytes(kari.disk)
    pause_at(world, 2, "commit", ola)
    kari.stop()
    kari.disk[:] = old_disk
    kari.boot()
    world.release()
    world.finish()
    assert_one_game(world.machines, {})


def test_a_spectator_that_hears_of_a_leave_before_the_lot_does_not_call_the_game_off():
    world = World(3, spectators=1)
    kari, ola, leaver, spectator = world.machines
    world.hold(lambda message, to: to is spectator and message.kind != "leave")
    world.block([spectator], [kari, ola])
    leaver.thinks = 1000
    world.run(2)
    leaver.command(LeaveTable())
    world.run(1)
    assert spectator.replica.log.proven
    world.heal()
    world.release()
    world.finish()
    assert_one_game([kari, ola, spectator], {2: "left"})
