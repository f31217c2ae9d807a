"""Attacks by a cheat who has read the code: to hang a peer, to frame it, or to outvote it."""

import pytest

from p2p_selbu.client.notices import Status
from p2p_selbu.protocol import intake, referee
from p2p_selbu.protocol.log import MAX_ASIDES
from p2p_selbu.protocol.pending import MAX_PENDING
from p2p_selbu.protocol.replica import Replica
from p2p_selbu.protocol.seat_signer import SeatSigner, bot_seed
from p2p_selbu.protocol.tree import Tree
from p2p_selbu.protocol.wire.messages import (
    Ballot,
    Closing,
    Done,
    Ground,
    Leave,
    Step,
    Vote,
    Whereabouts,
    sign,
)
from p2p_selbu.store.journal.format import Journal, parse
from tests.protocol.stage import Stage
from tests.sim.cheating import cheats
from tests.sim.story import assert_one_game, pause_at, reach, said
from tests.sim.world import World

pytestmark = pytest.mark.usefixtures("small_deck")


@pytest.fixture(autouse=True)
def no_endless_retry(monkeypatch):
    """Turns a hang into a failure: no test here needs a million look-ups."""
    look_ups = iter(range(1_000_000))

    def counted(real):
        def look_up(tree, hash_):
            assert next(look_ups, None) is not None, "an entry is retried for ever"
            return real(tree, hash_)

        return look_up

    for name in "node", "entry":
        monkeypatch.setattr(Tree, name, counted(getattr(Tree, name)))


def table_with_cheats(people, cheating, **options):
    world = World(people, **options)
    for member in cheating:
        world.machines[member].cheat = cheats.Cheat()
    return world


def secrets(world, member):
    person = world.charter.person(member)
    seed = world.machines[person].seed
    return SeatSigner(seed if member == person else bot_seed(seed, member), member)


def aside(world, member, body):
    return secrets(world, member).sign_aside(world.charter.id, body)


def give(machine, *entries):
    machine.act(lambda peer: [peer.replica.receive(entry.blob) for entry in entries])


def ids(*entries):
    return tuple(entry.id for entry in entries)


def ballot(base, votes_against, backing=()):
    grounds = tuple(Ground(member, "voted", ids(*votes)) for member, votes in sorted(votes_against.items()))
    return Ballot(base.hash, tuple(sorted(votes_against)), grounds, ids(*backing))


def restart(machine):
    """Gives the ids in its log before and after."""
    machine.disk_after_sync()
    before = ids(*machine.replica.log.entries)
    machine.stop()
    machine.boot()
    return before, ids(*machine.replica.log.entries)[: len(before)]


def futile_vote(world, round_, voter, lost):
    """`voter` votes against a seat that then comes back."""
    pause_at(world, round_, "commit", lost)
    lost.stop()
    voter.drop(lost)
    world.run(1)
    world.release()
    lost.boot()
    return said(world, "vote", voter)[-1].entry


def test_the_hash_of_a_position_cited_as_an_entry_is_waited_for():
    stage = Stage(2)
    closing = stage.aside(1, Closing((stage.log.table_id,)))
    assert stage.intake.find(closing.id) and not stage.log.entries


def test_the_id_of_an_entry_cited_as_a_position_is_waited_for():
    stage = Stage(2)
    first = stage.say(0)
    stage.send(sign(stage.seats[1].signer, Step(stage.log.table_id, 0, first.id, 1, b"")))
    stage.aside(1, Done(first.id))
    assert stage.log.entries == [first]


def test_a_backing_that_cites_a_position_as_an_entry_is_journalled_and_stops_nobody():
    world = table_with_cheats(3, [2], max_cards=2)
    kari, ola, cheat = world.machines
    pause_at(world, 2, "commit", cheat)
    cheat.vanish()
    base = kari.replica.viewpoint.base
    poison = aside(world, 2, Ballot(base.hash, (0,), (Ground(0, "left", ()),), (base.hash,)))
    vote = aside(world, 2, Vote(base.hash, None, (), (0, 1)))
    world.hold(lambda message, _: message.kind == "shuffle")
    give(kari, vote, poison, aside(world, 2, ballot(base, {0: [vote], 1: [vote]}, [poison])))
    world.run(2)
    for machine in kari, ola:
        before, after = restart(machine)
        assert poison.id in before and after == before
    world.release()
    world.finish()
    assert_one_game([kari, ola], {2: "left"})


def test_ballots_kept_past_their_authors_quota_do_not_shrink_the_log_at_a_restart():
    """A host's bot leaves, and has more ballots cited than it may sign. Its last must not be lost."""
    world = table_with_cheats(3, [0], bots=1, max_cards=3)
    cheat, kari, ola = world.machines
    pause_at(world, 1, "commit", cheat)
    cheat.vanish()
    first = kari.replica.viewpoint.base

    def votes(stalled):
        return [aside(world, member, Vote(first.hash, stalled, (), (1, 2))) for member in (0, 3)]

    leave = aside(world, 3, Leave())
    left = Ballot(first.hash, (3,), (Ground(3, "left", ids(leave)),), ())
    for machine in kari, ola:
        give(machine, leave, aside(world, 0, left))
    world.run(until=lambda: kari.replica.viewpoint.base.gone == ola.replica.viewpoint.base.gone == {3})
    cast, withheld = votes(None), [votes(bytes([n]) * 32) for n in range(MAX_ASIDES[Ballot] - 1)]
    waiting = [aside(world, 3, ballot(first, {1: each, 2: each})) for each in withheld]
    give(kari, *cast, *waiting, aside(world, 3, ballot(first, {1: cast, 2: cast}, waiting)))
    signer = secrets(world, 3).signer
    give(kari, *(sign(signer, Step(world.charter.id, 0, n.to_bytes(32), 3, b"")) for n in range(MAX_PENDING)))
    give(kari, *(vote for each in withheld for vote in each))
    for start in range(0, 160, 32):
        junk = [aside(world, 3, Ballot(n.to_bytes(32), (0,), (), ())) for n in range(start, start + 32)]
        give(kari, *junk, aside(world, 3, ballot(first, {1: cast, 2: cast}, junk)))
    give(kari, aside(world, 0, Leave()))
    world.run(until=lambda: kari.replica.viewpoint.base.position.sealed >= 2)
    world.isolate(kari)
    before, after = restart(kari)
    assert after == before
    world.run(4)
    world.heal()
    world.finish()
    assert_one_game([kari, ola], {0: "left", 3: "left"})


def test_a_seat_that_cannot_place_its_own_message_signs_nothing_until_it_can():
    world = World(3)
    kari, ola, _ = world.machines
    reach(world, 1, "shuffle", kari)
    old_disk = bytes(kari.disk)
    pause_at(world, 2, "commit", ola)
    kari.stop()
    world.isolate(kari)
    kari.disk[:] = old_disk
    journal = Journal(kari, parse(old_disk))
    journal.add(said(world, "commit", kari)[-1].entry.blob)
    journal.sync()
    kari.boot()
    world.run(10)
    assert len(parse(bytes(kari.disk)).blobs) == len(parse(old_disk).blobs) + 1
    assert Status("table.own-missing") in kari.notices
    world.heal()
    world.release()
    world.finish()
    assert_one_game(world.machines, {})


@pytest.mark.parametrize("beside_a_fresh_minority_vote", [False, True])
def test_two_of_four_cannot_put_the_honest_out_with_one_old_vote(beside_a_fresh_minority_vote):
    world = table_with_cheats(4, [2, 3], max_cards=3, spectators=1)
    kari, ola, *others = world.machines
    old = futile_vote(world, 1, kari, ola)
    pause_at(world, 6, "commit", others[0])
    for machine in others[:2]:
        machine.vanish()
    base = kari.replica.viewpoint.base
    against_ola = [old, *(aside(world, member, old.aside) for member in (2, 3))]
    against_kari = [aside(world, member, Vote(base.hash, None, (1,), (0,))) for member in (2, 3)]
    against_both = [aside(world, member, Vote(base.hash, None, (), (0, 1))) for member in (2, 3)]
    coup = ballot(base, {0: against_kari, 1: against_ola})
    second = ballot(base, {0: against_both, 1: against_both}) if beside_a_fresh_minority_vote else coup
    give(kari, *against_ola, *against_kari, *against_both, aside(world, 2, coup), aside(world, 3, second))
    world.run(20)
    for machine in world.honest:
        assert frozenset({0, 1}) in machine.replica.log.epochs and not {0, 1} & machine.outs.keys()
    for machine in kari, ola:
        machine.drop(*others[: 1 if beside_a_fresh_minority_vote else 2])
    world.finish([kari, ola])
    assert_one_game([kari, ola], {2: "voted", 3: "left" if beside_a_fresh_minority_vote else "voted"})


def end_alone(world, to, member, node):
    """The only member of an epoch musters, seals and says `done`. Gives that end."""
    seat = SeatSigner(world.machines[member].seed, member)
    while node.position.owing:
        give(to, seat.sign_step(node.position, seat.routine(node.position)))
        node = node.next
    give(to, aside(world, member, Done(node.hash)))
    return node


def test_a_lone_cheat_cannot_erase_sealed_rounds_with_two_old_votes():
    world = table_with_cheats(3, [2], max_cards=3, spectators=1)
    kari, ola, cheat, _ = world.machines
    old = {1: futile_vote(world, 1, kari, ola), 0: futile_vote(world, 2, ola, kari)}
    pause_at(world, 6, "commit", cheat)
    cheat.vanish()
    cast = {member: [vote, aside(world, 2, vote.aside)] for member, vote in old.items()}
    give(kari, *cast[0], *cast[1], aside(world, 2, ballot(kari.replica.log.tree.bases[0], cast)))
    end_alone(world, kari, 2, kari.replica.log.epochs[frozenset({0, 1})])
    world.run(20)
    for machine in world.honest:
        assert machine.replica.log.done and not machine.final and len(machine.view.game.sheet) == 5
    kari.drop(cheat)
    ola.drop(cheat)
    world.finish()
    assert_one_game(world.honest, {2: "voted"})


def test_a_late_watcher_is_not_shown_an_old_epoch_of_a_cheat_who_has_since_left():
    world = table_with_cheats(3, [2], max_cards=3, spectators=1)
    kari, ola, cheat, watcher = world.machines
    pause_at(world, 2, "commit", cheat)
    old = {}
    for voter, lost in (kari, ola), (ola, kari):
        lost.stop()
        voter.drop(lost)
        world.run(1)
        old[lost.member] = said(world, "vote", voter)[-1].entry
        lost.boot()
        world.run(5)
    cheat.vanish()
    give(kari, aside(world, 2, Leave()))
    world.finish()
    watcher.stop()
    cast = {member: [vote, aside(world, 2, vote.aside)] for member, vote in old.items()}
    give(
        kari,
        *cast[0],
        *cast[1],
        aside(world, 2, ballot(kari.replica.log.tree.nodes[old[0].aside.base], cast)),
    )
    late = Replica(world.charter, watcher.seed, None)
    for entry in kari.replica.log.entries:
        late.add(entry)
    assert frozenset({0, 1}) in late.log.epochs
    assert late.viewpoint.base.hash == kari.final.hash


def test_an_honest_closing_does_not_pay_for_the_junk_that_a_cheats_ballot_cites(monkeypatch):
    monkeypatch.setattr(intake, "MAX_SIDELINE_BYTES", 0)
    stage = Stage(3).play_to("muster")
    base, left = stage.tip.hash, (stage.left(2),)
    junk = [stage.aside(2, Ballot(number.to_bytes(32), (0,), (), ())) for number in range(32)]
    ballots = [
        stage.aside(0, Ballot(base, (2,), left, ())),
        stage.aside(1, Ballot(base, (2,), left, ids(*junk))),
    ]
    for closed in ballots, stage.tip.closing:
        assert stage.aside(0, Closing(ids(*closed))).id in stage.log.kept


@pytest.mark.parametrize(("rounds_back", "is_followed"), [(0, True), (1, False)])
def test_a_majority_can_put_a_seat_out_but_cannot_take_back_a_settled_round(rounds_back, is_followed):
    world = table_with_cheats(3, [1, 2], max_cards=2)
    kari = world.machines[0]
    pause_at(world, 3, "commit", world.machines[1])
    for machine in world.machines[1:]:
        machine.vanish()
    bases = list(kari.replica.viewpoint.base.bases())
    cast = [aside(world, member, Vote(bases[0].hash, None, (), (0,))) for member in (1, 2)]
    give(kari, *cast, *(aside(world, member, ballot(bases[rounds_back], {0: cast})) for member in (1, 2)))
    assert kari.outs == ({0: "voted"} if is_followed else {})
    assert len(kari.view.game.sheet) == 2


@pytest.mark.parametrize("cited_by", [Ballot, Closing])
def test_checks_that_lead_to_nothing_are_charged_to_the_member_who_asks_for_them(monkeypatch, cited_by):
    monkeypatch.setattr(intake, "MAX_FRUITLESS_CHECKS", 5)
    stage = Stage(3).play_to("shuffle").play_to("commit")
    at, base = stage.position, next(stage.tip.bases())
    first = [stage.say(member) for member in range(3)]

    def variant(**changes):
        return stage.send(stage.signed(1, position=at, **changes))

    variant(bid_commitment=bytes(32))
    judged, judge = [], referee.judge
    monkeypatch.setattr(referee, "judge", lambda *args: judged.append(args) or judge(*args))
    kept = len(stage.log.entries)
    for number in range(1, 20):
        if cited_by is Ballot:
            sound = variant(bid_commitment=number.to_bytes(32))
            stage.aside(2, Ballot(base.hash, (1,), (stage.cheated(sound),), ()))
        else:
            false = variant(hand_digest=number.to_bytes(32))
            stage.aside(2, Closing(ids(first[0], false, first[2])))
    assert (len(judged), len(stage.log.entries)) == (5, kept)
    evidence = variant(hand_digest=bytes(32))
    honest = stage.aside(0, Ballot(base.hash, (1,), (stage.cheated(evidence),), ()))
    assert stage.log.is_in_effect(honest.id)


def test_a_restart_gives_a_cheat_no_new_budget(monkeypatch):
    monkeypatch.setattr(intake, "MAX_SIDELINE_BYTES", 3000)
    world = table_with_cheats(3, [2])
    kari, _, cheat = world.machines
    pause_at(world, 1, "reveal", cheat)
    cheat.vanish()
    node = kari.replica.viewpoint.tip.parent
    first, signer = node.next.closing, secrets(world, 2)

    def kept_variants(numbers):
        kept = 0
        for number in numbers:
            body = signer.chosen(node.position, 0)
            other = signer.sign_step(node.position, type(body)(number.to_bytes(32), body.hand_digest))
            give(kari, other, closing := aside(world, 2, Closing(ids(*first[:2], other))))
            kept += closing.id in kari.replica.log.kept
        return kept

    assert kept_variants(range(10)) == 4
    restart(kari)
    assert kept_variants(range(10, 20)) == 0


def test_a_neighbours_junk_is_fetched_slowly_and_does_not_cost_it_the_link(monkeypatch):
    monkeypatch.setitem(MAX_ASIDES, Whereabouts, 2000)
    world = table_with_cheats(3, [2])
    kari, ola, cheat = world.machines
    pause_at(world, 1, "commit", cheat)
    cheat.vanish()
    world.run(10)
    (link,) = ola.peer.mesh.neighbours
    for start, machine in (10_000, kari), (20_000, ola):
        give(machine, *(aside(world, 2, Whereabouts(start + n, ())) for n in range(2000)))
    give(kari, leave := aside(world, 2, Leave()))
    world.run(5)
    assert leave.id not in ola.replica.log.kept
    world.finish()
    assert ola.peer.mesh.neighbours == [link]
    assert_one_game([kari, ola], {2: "left"})


def test_a_message_that_junk_pushed_out_while_it_waited_is_fetched_again():
    world = table_with_cheats(3, [2])
    kari, ola, cheat = world.machines
    pause_at(world, 1, "commit", cheat)
    cheat.vanish()
    commit, signer = said(world, "commit", cheat)[-1].entry, secrets(world, 2)
    position = cheat.replica.viewpoint.tip.position
    reveal = signer.sign_step(position, signer.routine(position))
    give(kari, commit, reveal)
    give(ola, reveal)
    world.run(3)
    junk = (Step(world.charter.id, 0, number.to_bytes(32), 2, b"") for number in range(MAX_PENDING))
    give(ola, *(sign(signer.signer, step) for step in junk))
    assert not ola.replica.intake.find(reveal.id)
    world.release()
    world.run(5)
    assert reveal.id in ola.replica.log.kept


def test_a_done_at_an_epoch_that_undoes_settled_rounds_ends_nobodys_game():
    world = table_with_cheats(3, [1, 2], max_cards=2)
    kari = world.machines[0]
    pause_at(world, 3, "commit", world.machines[1])
    for machine in world.machines[1:]:
        machine.vanish()
    base, *_, first = kari.replica.viewpoint.base.bases()
    cast, leave = [aside(world, m, Vote(base.hash, None, (), (0,))) for m in (1, 2)], aside(world, 1, Leave())
    grounds = Ground(0, "voted", ids(*cast)), Ground(1, "left", ids(leave))
    now, old = (aside(world, 2, Ballot(each.hash, (0, 1), grounds, ())) for each in (base, first))
    give(kari, *cast, leave, now, old, aside(world, 2, Closing(ids(old))))
    (epoch,) = (each for each in kari.replica.log.tree.bases if each.is_epoch and each.parent is first)
    end = end_alone(world, kari, 2, epoch)
    assert kari.replica.log.done[end] and not kari.final
