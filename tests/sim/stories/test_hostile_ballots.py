"""Hand-made ballots and junk from cheats who work together. None may cost an honest seat its game."""

import pytest

from p2p_selbu.client.commands import LeaveTable, NameSjobaep
from p2p_selbu.peer import log_sync
from p2p_selbu.protocol.intake import MAX_FRUITLESS_CHECKS
from p2p_selbu.protocol.log import MAX_ASIDES
from p2p_selbu.protocol.node import Unfounded
from p2p_selbu.protocol.wire.messages import Ballot, Closing, Ground, Seal, Step, Vote, Whereabouts, sign
from tests.sim.cheating import cheats
from tests.sim.shortcuts import shortcuts
from tests.sim.story import assert_one_game, pause_at, said
from tests.sim.world import World

pytestmark = pytest.mark.usefixtures("small_deck")


def stalled_table(people, *cheating):
    world = World(people)
    for member in cheating:
        world.machines[member].cheat = cheats.Cheat()
    pause_at(world, 1, "commit", world.machines[cheating[0]])
    return world, world.machines[0].replica.viewpoint


def aside(world, member, body):
    return world.machines[member].replica.aside(member, body)


def give(machine, *entries):
    for entry in entries:
        machine.act(lambda peer, entry=entry: peer.replica.receive(entry.blob))


def votes(world, viewpoint, voters, *, gone=(), without):
    return [
        aside(world, voter, Vote(viewpoint.base.hash, viewpoint.tip.hash, gone, without)) for voter in voters
    ]


def voted(member, cast):
    return Ground(member, "voted", tuple(entry.id for entry in cast))


def test_a_minority_cannot_make_itself_a_majority_in_two_votes():
    world, viewpoint = stalled_table(4, 2, 3)
    first = votes(world, viewpoint, (2, 3), without=(0, 1))
    second = votes(world, viewpoint, (2, 3), gone=(0,), without=(1,))
    ballot = Ballot(viewpoint.base.hash, (0, 1), (voted(0, first), voted(1, second)), ())
    for machine in world.honest:
        give(machine, *first, *second, aside(world, 2, ballot), aside(world, 3, ballot))
    world.finish()
    assert_one_game(world.honest, {2: "left", 3: "left"})


def test_votes_that_rest_on_each_other_are_no_grounds():
    world, viewpoint = stalled_table(4, 2, 3)
    first = votes(world, viewpoint, (2, 3), gone=(1,), without=(0,))
    second = votes(world, viewpoint, (2, 3), gone=(0,), without=(1,))
    ballot = aside(world, 2, Ballot(viewpoint.base.hash, (0, 1), (voted(0, first), voted(1, second)), ()))
    kari = world.machines[0]
    give(kari, *first, *second)
    with pytest.raises(Unfounded, match="rest on each other"):
        kari.replica.log.tree.ballot(ballot)


def test_a_sound_message_is_no_evidence():
    world, viewpoint = stalled_table(3, 2)
    log = world.machines[0].replica.log
    shuffle = viewpoint.base.next.closing[0]
    accuser = 2 if shuffle.member != 2 else 1
    ballot = Ballot(
        viewpoint.base.hash, (shuffle.member,), (Ground(shuffle.member, "cheated", (shuffle.id,)),), ()
    )
    with pytest.raises(Unfounded, match="no offence"):
        log.tree.ballot(aside(world, accuser, ballot))


def test_an_unsound_ballot_that_a_sound_one_cites_stalls_nobody():
    world, viewpoint = stalled_table(4, 2)
    kari, ola, _, leaver = world.machines
    world.hold(lambda message, _: message.kind in ("leave", "ballot"))
    leaver.command(LeaveTable())
    leave = leaver.replica.log.proven[3].ground
    unsound = aside(world, 2, Ballot(viewpoint.base.hash, (3,), (), ()))
    sound = aside(world, 2, Ballot(viewpoint.base.hash, (3,), (leave,), (unsound.id,)))
    world.machines[2].stop()
    give(ola, unsound)
    give(kari, sound, unsound, leaver.replica.log.kept[leave.exhibits[0]])
    world.release()
    world.run(5)
    assert sound.id in ola.replica.log.kept
    assert all(frozenset({3}) in machine.replica.log.epochs for machine in (kari, ola))


def test_the_loser_cannot_vote_the_winners_out_of_a_finished_game():
    world = World(3)
    world.finish()
    final, log = world.machines[2].final, world.machines[2].replica.log
    vote = aside(world, 2, Vote(final.hash, final.hash, (), (0, 1)))
    world.machines[2].replica.add(vote)
    with pytest.raises(Unfounded, match="no round"):
        log.tree.ballot(aside(world, 2, Ballot(final.hash, (0, 1), (voted(0, [vote]), voted(1, [vote])), ())))


def test_one_proof_against_a_cheat_is_all_that_is_kept():
    world, viewpoint = stalled_table(3, 2)
    log, signer = world.machines[0].replica.log, world.machines[2].replica.seats[2].signer
    before = len(log.entries)
    for node in viewpoint.tip.lineage():
        for filler in b"x", b"y":
            junk = Step(log.table_id, node.position.step, node.hash, 2, filler * 19_000)
            world.machines[0].replica.add(sign(signer, junk))
    assert len(log.entries) == before + 1
    assert log.proven[2].offence == "malformed"


def test_many_losses_in_one_open_ballot_still_make_a_readable_ballot():
    world = World(10)
    *stayers, slow = world.machines[:3]
    pause_at(world, 1, "commit", slow)
    world.hold(lambda message, _: (message.kind, message.member) == ("ballot", slow.member))
    for leaver in world.machines[3:]:
        leaver.command(LeaveTable())
        world.run(0.5)
    world.release()
    world.finish()
    assert_one_game([*stayers, slow], dict.fromkeys(range(3, 10), "left"))


def test_a_cheat_cannot_borrow_the_knocked_out_to_erase_the_game():
    with shortcuts(6):
        world = World(6, max_cards=2)
        world.run(until=lambda: all(machine.view and machine.outs for machine in world.machines))
        late = world.machines[0].replica.viewpoint.base
        first = world.machines[0].replica.log.tree.bases[0]
        cheat, *honest = sorted(late.members)
        world.machines[cheat].cheat = cheats.Cheat()
        world.machines[cheat].stop()
        vote = aside(world, cheat, Vote(late.hash, late.hash, (), tuple(honest)))
        grounds = tuple(voted(member, [vote]) for member in honest)
        ballot = aside(world, cheat, Ballot(first.hash, tuple(honest), grounds, ()))
        for machine in world.honest:
            give(machine, vote, ballot)
        world.finish()
        assert {message.member for message in said(world, "ballot")} <= late.members
        assert_one_game(world.honest, {**world.honest[0].outs, cheat: "left"})


def test_peers_that_a_cheat_has_filled_with_different_junk_still_keep_in_step():
    world, _ = stalled_table(3, 2)
    kari, ola, _ = world.machines
    world.block([kari], [ola])
    world.machines[2].stop()
    for start, machine in (1000, kari), (2000, ola):
        give(machine, *(aside(world, 2, Whereabouts(start + n, ())) for n in range(MAX_ASIDES[Whereabouts])))
    kari.command(NameSjobaep(ola.seat))
    world.run(20)
    world.heal()
    world.run(5)
    assert kari.member in ola.replica.log.namings
    assert len(kari.peer.mesh.neighbours) == 1


def test_a_log_longer_than_the_window_of_offers_is_listed_as_it_is_fetched(monkeypatch):
    monkeypatch.setattr(log_sync, "MAX_OFFERS", 8)
    world = World(3, spectators=1)
    late = world.machines[-1]
    world.run(0)
    late.stop()
    pause_at(world, 2, "seal", world.machines[0])
    late.boot()
    world.run(until=lambda: late.peer.mesh.neighbours)
    (link,) = late.peer.mesh.neighbours
    world.run(20)
    assert len(late.view.game.sheet) == 1 and late.peer.mesh.neighbours == [link]


def wear_out(world, cheat, machine):
    """Spend all that the machine will take from the cheat, and then cheat in its sight."""
    table, signer = machine.replica.log.table_id, world.machines[cheat].replica.seats[cheat].signer
    give(machine, sign(signer, Step(table, 0, table, cheat, b"junk")))
    shuffle = next(
        node for node in machine.replica.viewpoint.tip.lineage() if node.position.owing == (cheat,)
    )
    for number in range(MAX_FRUITLESS_CHECKS):
        junk = sign(signer, Step(table, 0, shuffle.hash, cheat, number.to_bytes(2)))
        for entry in junk, aside(world, cheat, Closing((junk.id,))):
            assert machine.replica.receive(entry.blob) == "ignored"


def test_an_accomplice_cannot_cite_a_base_that_one_honest_peer_never_reaches():
    world = World(4, max_cards=2)
    kari, ola, accomplice, cheat = world.machines
    accomplice.cheat, cheat.cheat = cheats.Cheat(), cheats.Cheat()
    pause_at(world, 1, "seal", cheat)
    accomplice.stop()
    cheat.stop()
    wear_out(world, 3, ola)
    world.run(2)
    give(kari, said(world, "seal", cheat)[0].entry)
    sealed, evidence = kari.replica.viewpoint.base, kari.replica.log.proven[3].ground
    give(kari, aside(world, 2, Ballot(sealed.hash, (3,), (evidence,), ())))
    world.release()
    world.run(5)
    assert sealed.position.sealed == 1
    assert kari.replica.viewpoint.base.parent is sealed
    assert ola.replica.viewpoint.base.hash == kari.replica.viewpoint.base.hash


def test_a_ballots_base_reaches_a_peer_that_has_stopped_listening_to_the_cheat():
    world = World(3, max_cards=2)
    kari, ola, cheat = world.machines
    cheat.cheat = cheats.Cheat()
    pause_at(world, 1, "seal", cheat)
    cheat.stop()
    world.block([kari], [ola])
    wear_out(world, 2, ola)
    give(kari, said(world, "seal", cheat)[0].entry)
    world.heal()
    world.release()
    world.finish()
    assert_one_game(world.honest, {2: "two-messages"})
    assert kari.view.game.sheet[0].tricks[cheat.seat] is not None


def test_an_offence_in_a_cheats_private_game_is_not_cited_to_those_who_cannot_see_it():
    world, viewpoint = stalled_table(3, 2)
    kari, ola, cheat = world.machines
    cheat.stop()

    def lone_ballot(number):
        vote = aside(world, 2, Vote(viewpoint.base.hash, number.to_bytes(32), (), (0, 1)))
        return vote, aside(
            world, 2, Ballot(viewpoint.base.hash, (0, 1), (voted(0, [vote]), voted(1, [vote])), ())
        )

    log = kari.replica.log
    for entry in lone_ballot(1):
        kari.replica.add(entry)
    private = log.epochs[frozenset({0, 1})].position
    kari.replica.add(cheat.replica.seats[2].sign_step(private, Seal()))
    assert 2 not in log.proven
    give(ola, *lone_ballot(2), *lone_ballot(3))
    world.finish()
    assert len({machine.final.hash for machine in world.honest}) == 1
