import pytest
from msgspec.structs import replace

from p2p_selbu.protocol.wire.codec import Garbled
from p2p_selbu.protocol.wire.messages import ASIDE, STEP, Aside, Leave, entry_id, read_entry, sign, split
from tests.protocol.stage import Stage

STAGE = Stage(3)
ENTRY = STAGE.signed(1)


def read(blob, stage=STAGE):
    return read_entry(blob, stage.charter, stage.charter.id)


def test_a_message_is_read_as_it_was_signed():
    assert read(ENTRY.blob) == ENTRY


def test_no_byte_of_a_message_can_change():
    for at in range(len(ENTRY.blob)):
        blob = bytearray(ENTRY.blob)
        blob[at] ^= 1 << at % 8
        with pytest.raises(Garbled):
            read(bytes(blob))


def test_a_message_in_another_members_name_is_garbage_and_blames_nobody():
    stage = Stage(3)
    forged = sign(stage.seats[2].signer, replace(ENTRY.message, body=b"nonsense"))
    with pytest.raises(Garbled, match="signature"):
        stage.intake.receive(forged.blob)
    assert not stage.log.proven
    assert not stage.log.entries


def test_a_message_from_beyond_the_roster_is_garbage():
    with pytest.raises(Garbled, match="roster"):
        read(sign(STAGE.seats[1].signer, replace(ENTRY.message, member=3)).blob)


def test_a_message_for_another_table_is_garbage_even_with_the_same_keys():
    rematch = Stage(3, started=STAGE.charter.started + 1)
    assert rematch.charter.roster == STAGE.charter.roster
    for entry in (ENTRY, STAGE.seats[1].sign_aside(STAGE.charter.id, Leave())):
        with pytest.raises(Garbled, match="another table"):
            read(entry.blob, rematch)


@pytest.mark.parametrize("tag", ["aside", "chat"])
def test_a_signature_under_another_tag_does_not_hold(tag):
    payload = split(ENTRY.blob)[2]
    with pytest.raises(Garbled, match="signature"):
        read(STEP + STAGE.seats[1].signer.sign(tag, payload) + payload)


def test_the_id_covers_the_class_and_the_payload_but_not_the_signature():
    kind, signature, payload = split(ENTRY.blob)
    assert entry_id(kind + bytes(64) + payload) == ENTRY.id
    assert entry_id(ASIDE + signature + payload) != ENTRY.id
    assert entry_id(kind + signature + payload[:-1]) != ENTRY.id


def test_a_forged_copy_that_comes_first_does_not_shut_the_true_message_out():
    intake = Stage(3).intake
    leave = sign(STAGE.seats[0].signer, Aside(intake.log.table_id, 0, Leave()))
    with pytest.raises(Garbled):
        intake.receive(ASIDE + bytes(64) + split(leave.blob)[2])
    assert intake.receive(leave.blob) == "kept"
