import sys
from collections import Counter

import pytest

from p2p_selbu.peer.peer import Peer
from p2p_selbu.peer.turns import Autoplay
from p2p_selbu.protocol import referee
from p2p_selbu.protocol.replica import Replica
from p2p_selbu.protocol.wire.codec import pack, unpack
from p2p_selbu.protocol.wire.messages import Shuffle, StepBody
from p2p_selbu.store.home import journals_folder
from p2p_selbu.store.journal.format import Contents, Journal, Owner
from p2p_selbu.store.verdicts.file import delete_beside, open_beside
from p2p_selbu.store.verdicts.format import HEAD, Verdicts
from tests.protocol.playing import play_alone, seed_of

SEED = seed_of(0)


@pytest.fixture
def journal(tmp_path):
    for version in 1, 2:
        journals_folder(tmp_path, version).mkdir()
    (path := journals_folder(tmp_path, 2) / "1-a.journal").touch()
    return path


@pytest.fixture(scope="module")
def game():
    return play_alone(2, max_cards=1)


def restored(charter, blobs, verdicts):
    journal = Journal(None, Contents(Owner(SEED, "Kari", None, 0), blobs=list(blobs)))
    options = {"patience": 1, "votes_alone": False, "now": 0, "verdicts": verdicts}
    peer = Peer(Replica(charter, SEED, 0), journal, Autoplay(), lambda _: None, **options)
    list(peer.restore())
    return peer.replica


def test_verdicts_last_from_run_to_run_for_that_seed_alone_and_go_with_the_journal(journal):
    for blob in b"one", b"two":
        open_beside(journal, SEED).add([blob])
    assert [blob in open_beside(journal, SEED) for blob in (b"one", b"two", b"three")] == [True, True, False]
    assert b"one" not in open_beside(journal, seed_of(1))
    assert sys.platform == "win32" or journal.with_suffix(".verdicts").stat().st_mode & 0o777 == 0o600
    delete_beside(journal)
    assert list(journal.parent.iterdir()) == [journal]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: b"",
        lambda data: data[:-1],
        lambda data: data[:-1] + bytes([data[-1] ^ 1]),
        lambda data: HEAD[:-1] + b"\x63" + data[len(HEAD) :],
        lambda data: bytes(3_000_000),
    ],
    ids=["empty", "torn", "altered", "another version", "huge"],
)
def test_a_spoiled_file_forgets_and_then_remembers_again(journal, spoil):
    open_beside(journal, SEED).add([b"one"])
    path = journal.with_suffix(".verdicts")
    path.write_bytes(spoil(path.read_bytes()))
    verdicts = open_beside(journal, SEED)
    assert b"one" not in verdicts
    verdicts.add([b"one"])
    assert b"one" in open_beside(journal, SEED)


def test_a_file_that_cannot_be_written_is_no_error_and_one_without_a_journal_is_deleted(journal, tmp_path):
    journal.with_suffix(".verdicts").mkdir()
    (orphan := journals_folder(tmp_path, 1) / "0-b.verdicts").touch()
    open_beside(journal, SEED).add([b"one"])
    assert b"one" not in open_beside(journal, SEED) and not orphan.exists()


def test_nothing_is_written_once_the_journal_is_deleted(journal):
    verdicts = open_beside(journal, SEED)
    journal.unlink()
    verdicts.add([b"one"])
    assert not journal.with_suffix(".verdicts").exists()


def test_a_second_restore_checks_no_shuffle_and_the_same_bytes_from_the_network_are_checked(
    game, monkeypatch
):
    checks, check = Counter(), referee.check_shuffle
    monkeypatch.setattr(referee, "check_shuffle", lambda *facts: (checks.update("x"), check(*facts)))
    blobs, verdicts = [entry.blob for entry in game.log.entries], Verdicts(SEED)
    restored(game.charter, blobs, verdicts)
    assert checks.pop("x") == 4
    assert restored(game.charter, blobs, verdicts).final.hash == game.final.hash and not checks
    table = restored(game.charter, [], verdicts)
    for blob in blobs:
        table.receive(blob)
    assert checks["x"] == 4


def test_a_false_proof_in_the_journal_is_an_offence_at_every_restore(game):
    entries = game.log.entries
    bodies = [unpack(entry.message.body, StepBody) if entry.aside is None else None for entry in entries]
    at = next(number for number, body in enumerate(bodies) if isinstance(body, Shuffle))
    honest, position = bodies[at], game.log.tree.nodes[entries[at].message.prev].position
    false = unpack(pack(Shuffle(honest.deck, honest.proof[::-1], honest.lot_commitment)), StepBody)
    cheat = game.seats[entries[at].member].sign_step(position, false)
    verdicts = Verdicts(SEED)
    for _ in range(2):
        table = restored(game.charter, [entry.blob for entry in (*entries[:at], cheat)], verdicts)
        assert table.log.proven[cheat.member].offence == "stacked-deck"
