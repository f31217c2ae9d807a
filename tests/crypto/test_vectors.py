"""The published vectors hold the program and the specification to each other."""

import json

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from scripts.make_proof_vectors import PATH, render
from tests.crypto import reference

TEXT = PATH.read_text(encoding="utf-8")


def from_hex(value):
    match value:
        case {"table": _}:
            return [from_hex(value[name]) for name in ("table", "step", "prev", "seat")]
        case dict():
            return {k: v if k in ("tag", "purpose") else from_hex(v) for k, v in value.items()}
        case list():
            return [from_hex(item) for item in value]
        case str():
            return bytes.fromhex(value)
    return value


VECTORS = from_hex(json.loads(TEXT))


def seed_of(vector):
    return VECTORS["possession"][vector["context"][3]]["seed"]


def spoiled(proof):
    return proof[:-1] + bytes([proof[-1] ^ 1])


def test_the_program_still_gives_the_published_vectors():
    assert render() == TEXT


def test_hashes_commitments_and_challenges_are_as_specified():
    for v in VECTORS["hashes"]:
        assert reference.hash_of(v["tag"], *v["parts"]) == v["hash"]
    v = VECTORS["commitment"]
    assert (
        reference.hash_of("commit/" + v["purpose"], *v["context"], v["value"], v["salt"]) == v["commitment"]
    )
    for v in VECTORS["challenges"]:
        assert reference.scalar_of(v["challenge"]) == int.from_bytes(v["scalar"])


def test_streams_are_as_specified():
    v = VECTORS["stream"]
    stream = reference.Stream(v["tag"], *v["parts"])
    assert stream.take(40) == v["take_40"]
    assert [stream.below(bound) for bound in v["bounds"]] == v["below"]
    assert stream.permutation(10) == v["permutation_10"]


def test_signatures_are_as_specified():
    v = VECTORS["signature"]
    key = Ed25519PrivateKey.from_private_bytes(reference.hash_of("signing-key", v["seed"]))
    assert key.public_key().public_bytes_raw() == v["public"]
    assert key.sign(reference.hash_of("sign/" + v["tag"], v["payload"])) == v["signature"]


def test_all_58_generators_differ_and_are_hashed_from_their_labels():
    for label, points in VECTORS["generators"].items():
        assert points == [reference.encode(reference.generator(label, i)) for i in range(len(points))]
    assert len({point for points in VECTORS["generators"].values() for point in points}) == 4 + 1 + 1 + 52


@pytest.mark.parametrize("v", VECTORS["possession"])
def test_possession_is_as_specified(v):
    assert reference.make_possession(v["context"], v["seed"]) == (v["public"], v["proof"])
    assert reference.possession_holds(v["context"], v["public"], v["proof"])
    assert not reference.possession_holds(v["context"], v["public"], spoiled(v["proof"]))


def test_the_shuffle_is_as_specified():
    v = VECTORS["shuffle"]
    assert v["deck"] == b"".join(reference.fresh_card(v["joint"], number) for number in v["numbers"])
    assert reference.make_shuffle(v["context"], seed_of(v), v["joint"], v["deck"]) == (
        v["shuffled"],
        v["proof"],
    )
    statement = v["context"], v["joint"], v["deck"], v["shuffled"]
    assert reference.shuffle_faults(*statement, v["proof"]) == []
    assert reference.shuffle_faults(*statement, spoiled(v["proof"])) == ["E5"]


@pytest.mark.parametrize("v", VECTORS["shares"])
def test_shares_are_as_specified(v):
    assert reference.make_shares(v["context"], seed_of(v), v["cards"]) == (v["shares"], v["proof"])
    statement = v["context"], v["public"], v["cards"], v["shares"]
    assert reference.shares_hold(*statement, v["proof"])
    assert not reference.shares_hold(*statement, spoiled(v["proof"]))


def test_the_void_proof_is_as_specified():
    v = VECTORS["void"]
    assert reference.make_void(v["context"], seed_of(v), v["suit"], v["cards"], v["numbers"]) == v["proof"]
    statement = v["context"], v["public"], v["suit"], v["cards"]
    assert reference.void_holds(*statement, v["proof"])
    assert not reference.void_holds(*statement, spoiled(v["proof"]))
