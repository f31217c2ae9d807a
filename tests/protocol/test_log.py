import random

import pytest
from msgspec.structs import replace

from p2p_selbu.protocol.intake import Intake
from p2p_selbu.protocol.log import Log
from p2p_selbu.protocol.pending import MAX_PENDING, MAX_PENDING_BYTES
from p2p_selbu.protocol.record import story, write_record
from p2p_selbu.protocol.wire.codec import unpack
from p2p_selbu.protocol.wire.messages import Ballot, Seal, Step, Whereabouts, sign
from tests.protocol.stage import Stage


def convicted(log):
    return {member: finding.offence for member, finding in log.proven.items()}


def on_unknown_hash(stage, member, number, size=0):
    step = Step(stage.log.table_id, 0, number.to_bytes(32), member, bytes(size))
    return sign(stage.seats[member].signer, step)


@pytest.fixture(scope="module")
def eventful():
    """A vote in the first deal, a cheat in the second, and then two rounds between those who are left."""
    stage = Stage(4, max_cards=1).play_to("shuffle")
    stage.put_out(*stage.voted(3))
    stage.say(stage.speaker)
    stage.put_out(stage.cheated(stage.say(1, Seal())))
    return stage.play_to("over")


@pytest.mark.parametrize("order", ["as played", "backwards", "by author", *range(6)])
def test_the_same_messages_in_any_order_give_the_same_game(eventful, order):
    entries = list(eventful.log.entries)
    if order == "backwards":
        entries.reverse()
    elif order == "by author":
        entries.sort(key=lambda entry: entry.member)
    elif order != "as played":
        entries = random.Random(order).sample(entries * 2, 2 * len(entries))
    intake = Intake(log := Log(eventful.charter))
    for entry in entries:
        intake.receive(entry.blob)
    final = log.tree.nodes[eventful.tip.hash]
    assert log.kept.keys() == eventful.log.kept.keys()
    assert log.tree.nodes.keys() == eventful.log.tree.nodes.keys()
    assert convicted(log) == {1: "out-of-turn"}
    assert story(final) == story(eventful.tip)
    assert write_record(log.tree, final) == eventful.record()


def test_each_entry_is_listed_after_all_that_it_rests_on(eventful):
    scrambled, again = Intake(Log(eventful.charter)), Intake(Log(eventful.charter))
    for entry in reversed(eventful.log.entries):
        scrambled.receive(entry.blob)
    assert {again.receive(entry.blob) for entry in scrambled.log.entries} == {"kept"}


def test_a_message_sent_again_later_changes_nothing_and_blames_nobody(eventful):
    before = list(eventful.log.entries)
    assert {eventful.intake.receive(entry.blob) for entry in before} == {"known"}
    assert eventful.log.entries == before
    assert convicted(eventful.log).keys() == {1}


def test_a_step_stays_open_when_one_of_its_messages_cheats():
    stage = Stage(2).play_to("lot")
    stage.say(0)
    stage.say(1, value=bytes(32))
    assert convicted(stage.log) == {1: "changed-lot"}
    assert stage.position.phase == "lot"


def test_a_copied_commitment_to_the_lot_cannot_be_opened():
    stage = Stage(2)
    stage.say(1, lot_commitment=stage.honest(0).lot_commitment)
    stage.say(0)
    stage.say(1, stage.honest(0))
    assert convicted(stage.log) == {1: "changed-lot"}


def test_a_copied_commitment_to_a_bid_cannot_be_opened():
    stage = Stage(2).play_to("commit")
    stage.say(1, bid_commitment=stage.honest(0).bid_commitment)
    stage.say(0)
    opening = unpack(stage.say(0).message.body, type(stage.honest(0)))
    assert not convicted(stage.log)
    stage.say(1, opening)
    assert convicted(stage.log) == {1: "changed-bid"}


def test_a_seats_own_commitment_from_an_earlier_round_cannot_be_opened():
    stage = Stage(2, max_cards=1).play_to("commit", sealed=1)
    stage.say(1, bid_commitment=stage.honest(1, stage.at("commit")).bid_commitment)
    stage.say(0)
    stage.say(1, stage.honest(1, stage.at("reveal")))
    assert convicted(stage.log) == {1: "changed-bid"}


def test_two_sound_messages_for_one_step_convict_their_author():
    stage = Stage(2)
    first, second = stage.say(1), stage.say(1, lot_commitment=bytes(32))
    assert convicted(stage.log) == {1: "two-messages"}
    assert stage.log.proven[1].ground.exhibits == (first.id, second.id)


def test_two_ballots_for_one_set_convict_their_author():
    stage = Stage(3).play_to("muster")
    for ground in (stage.left(2), *stage.voted(2)):
        assert 1 not in stage.log.proven
        stage.aside(1, Ballot(stage.tip.hash, (2,), (ground,), ()))
    assert convicted(stage.log)[1] == "two-ballots"


def test_a_message_on_an_unknown_hash_blames_nobody():
    stage = Stage(2)
    assert stage.intake.receive(on_unknown_hash(stage, 1, 7).blob) == "pending"
    assert not stage.log.proven
    assert not stage.log.entries


@pytest.mark.parametrize("size", [0, 16_000])
def test_a_flood_of_early_messages_pushes_out_only_its_authors_own(size):
    ahead, behind = Stage(2).play_to("shuffle"), Stage(2)
    early = ahead.log.slots[0, ahead.at("lot").hash]
    flood = [on_unknown_hash(behind, 1, number, size) for number in range(MAX_PENDING + 1)]
    for entry in (early, *flood):
        assert behind.intake.receive(entry.blob) == "pending"
    pending = [entry for entry in flood if behind.intake.find(entry.id)]
    assert pending == flood[-min(MAX_PENDING, MAX_PENDING_BYTES // len(flood[0].blob)) :]
    behind.play_to("lot")
    assert early.id in behind.log.kept


def test_an_old_address_cannot_be_replayed_over_a_newer_one():
    stage = Stage(2)
    newer = Whereabouts(1, ("192.0.2.2:7580",))
    stage.aside(1, newer)
    stage.aside(1, replace(newer, number=0, addresses=("192.0.2.1:7580",)))
    assert stage.log.whereabouts == {1: newer}
