"""Which of the library's routines a prover calls. Nothing here is timed."""

from itertools import product

import pytest
from btclib_secp256k1 import ecdh

from p2p_selbu.crypto import group
from p2p_selbu.crypto.deck import open_own
from p2p_selbu.crypto.hashing import digest
from p2p_selbu.crypto.keys import DeckKey, prove_possession
from p2p_selbu.crypto.shares import make_shares
from p2p_selbu.crypto.shuffle import shuffle
from p2p_selbu.crypto.void import prove_void
from tests.crypto import reference
from tests.crypto.examples import CONTEXT, JOINT, KEY, encrypted

VARIABLE_TIME = "secp256k1_ec_pubkey_tweak_mul"
CARDS = encrypted([0, 14, 51], KEY.public)


@pytest.fixture
def calls(monkeypatch):
    """Every call into libsecp256k1, as (name, arguments)."""
    seen, lib = [], group.lib

    class Spy:
        def __getattr__(self, name):
            def call(*arguments):
                seen.append((name, arguments))
                return getattr(lib, name)(*arguments)

            return call if name.startswith("secp256k1_") else getattr(lib, name)

    for module in group, ecdh:
        monkeypatch.setattr(module, "lib", Spy())
    return seen


@pytest.mark.parametrize(
    "work",
    [
        lambda: DeckKey(digest("seed")),
        lambda: prove_possession(CONTEXT, KEY),
        lambda: shuffle(CONTEXT, KEY, JOINT, CARDS),
        lambda: make_shares(CONTEXT, KEY, CARDS[:1]),
        lambda: prove_void(CONTEXT, KEY, 2, CARDS, [0, 14, 51]),
        lambda: open_own(KEY, CARDS[0]),
    ],
    ids=["key", "possession", "shuffle", "share", "void", "open"],
)
def test_a_seat_multiplies_by_its_secrets_in_constant_time(work, calls):
    work()
    names = {name for name, _ in calls}
    assert names & {"secp256k1_ecdh", "secp256k1_ec_pubkey_create"}
    assert VARIABLE_TIME not in names


def test_only_the_public_weights_of_shares_are_multiplied_in_variable_time(calls):
    shares, _ = make_shares(CONTEXT, KEY, CARDS)
    cards = b"".join(card.encoded for card in CARDS)
    statement = reference.hash_of("shares/statement", *CONTEXT.parts, KEY.public.encoded, cards, shares)
    scalars = [int.from_bytes(arguments[-1]) for name, arguments in calls if name == VARIABLE_TIME]
    assert scalars == reference.Stream("shares/weights", statement).weights(2)


def test_the_void_prover_does_the_same_whichever_suits_it_holds(calls):
    traces = set()
    for numbers in product([0, 20, 51], repeat=2):
        cards = encrypted(numbers, KEY.public)
        calls.clear()
        prove_void(CONTEXT, KEY, 2, cards, numbers)
        traces.add(tuple(name for name, _ in calls))
    (trace,) = traces
    assert trace.count("secp256k1_ecdh") == 2 * 3 * 3
