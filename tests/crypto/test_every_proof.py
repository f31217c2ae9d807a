"""What all the proofs owe alike: every field and every part of the statement counts."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from types import ModuleType

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from p2p_selbu.crypto import forehead, keys, shares, shuffle, void
from p2p_selbu.crypto.deck import Ciphertext
from p2p_selbu.crypto.encoding import pack_scalars
from p2p_selbu.crypto.errors import Unsound
from p2p_selbu.crypto.group import ORDER, G, Point
from p2p_selbu.crypto.hashing import digest
from p2p_selbu.crypto.keys import DeckKey
from tests.crypto.examples import CONTEXT, JOINT, KEY, KEYS, OTHER_CONTEXTS, OTHER_KEY, encrypted

NUMBERS = [0, 14, 15]
CARDS = encrypted(NUMBERS, KEY.public)
WIDTHS = {"P": 65, "C": 16, "S": 32}


@dataclass
class Proof:
    module: ModuleType
    make: Callable  # (key, *statement) -> the values sent
    check: Callable  # (*statement, *values sent)
    statement: tuple
    layouts: tuple  # for each value sent, its points, challenges and scalars

    def sent(self):
        return self.make(KEY, *self.statement)

    def with_each_field(self, kinds, change):
        sent = self.sent()
        for i, layout in enumerate(self.layouts):
            end = 0
            for kind in layout:
                start, end = end, end + WIDTHS[kind]
                if kind in kinds:
                    value = sent[i][:start] + change(sent[i][start:end]) + sent[i][end:]
                    yield *sent[:i], value, *sent[i + 1 :]
            assert end == len(sent[i])

    def other_statements(self):
        for i, part in enumerate(self.statement):
            for other in others(part):
                yield *self.statement[:i], other, *self.statement[i + 1 :]


def others(part):
    match part:
        case Point():
            return [OTHER_KEY.public, -part]
        case int():
            return [3]
        case Ciphertext():
            return [replace(part, a=part.a + G), replace(part, b=part.b + G)]
        case (Point(), *_):
            return [part[::-1], *((*part[:i], key + G, *part[i + 1 :]) for i, key in enumerate(part))]
        case tuple():
            return [
                part[::-1],
                *((*part[:i], replace(card, a=card.a + G), *part[i + 1 :]) for i, card in enumerate(part)),
                *((*part[:i], replace(card, b=card.b + G), *part[i + 1 :]) for i, card in enumerate(part)),
            ]
    return OTHER_CONTEXTS.values()


def claiming(key, public):
    """The same seed and secret, for a statement about another key."""
    claimant = DeckKey(key._seed)
    claimant.public = public
    return claimant


PROOFS = {
    "possession": Proof(
        keys,
        lambda key, context: (key.public.encoded, keys.prove_possession(context, key)),
        keys.check_possession,
        (CONTEXT,),
        ("P", "CS"),
    ),
    "shuffle": Proof(
        shuffle,
        lambda key, context, joint, deck: shuffle.shuffle(context, key, joint, deck),
        shuffle.check_shuffle,
        (CONTEXT, JOINT, CARDS),
        ("P" * 6, "P" * 12 + "S" * 8),
    ),
    "shares": Proof(
        shares,
        lambda key, context, public, cards: shares.make_shares(context, claiming(key, public), cards),
        shares.check_shares,
        (CONTEXT, KEY.public, CARDS),
        ("PPP", "CS"),
    ),
    "show": Proof(
        forehead,
        lambda key, context, public, card, viewers: forehead.show(
            context, claiming(key, public), card, viewers
        ),
        forehead.check_show,
        (CONTEXT, KEY.public, CARDS[0], (KEYS[0].public, OTHER_KEY.public)),
        ("PPPP", "CSSS"),
    ),
    "void": Proof(
        void,
        lambda key, context, public, suit, cards: (
            void.prove_void(context, claiming(key, public), suit, cards, NUMBERS),
        ),
        void.check_void,
        (CONTEXT, KEY.public, 2, CARDS),
        ("C" * 9 + "S" * 18,),
    ),
}
pytestmark = pytest.mark.parametrize("proof", PROOFS.values(), ids=PROOFS)


def refusals(proof, attempts):
    """The reason given for each attempt, all of which must be refused."""
    reasons = []
    for sent in attempts:
        with pytest.raises(Unsound) as caught:
            proof.check(*proof.statement, *sent)
        reasons.append(str(caught.value))
    return reasons


def spy_on_challenges(proof, monkeypatch):
    """Collects what each challenge hashes: the statement's digest, and the first moves."""
    seen, challenge = [], proof.module.challenge

    def spy(tag, statement, *moves):
        seen.append((statement, b"".join(moves)))
        return challenge(tag, statement, *moves)

    monkeypatch.setattr(proof.module, "challenge", spy)
    return seen


def test_an_honest_proof_passes_and_a_restarted_seat_sends_it_again(proof):
    proof.check(*proof.statement, *proof.sent())
    assert proof.make(DeckKey(digest("seed", 1)), *proof.statement) == proof.sent()


def test_changing_any_one_element_fails(proof):
    attempts = [
        *proof.with_each_field("P", lambda field: (Point.decode(field) + G).encoded),
        *proof.with_each_field("C", lambda field: bytes([field[0] ^ 128]) + field[1:]),
        *proof.with_each_field("S", lambda field: pack_scalars([int.from_bytes(field) + 1])),
    ]
    assert len(attempts) == len("".join(proof.layouts))
    assert all("does not hold" in reason for reason in refusals(proof, attempts))


def test_a_proof_holds_for_no_other_table_step_seat_key_suit_or_card(proof):
    sent = proof.sent()
    for statement in proof.other_statements():
        with pytest.raises(Unsound, match="does not hold"):
            proof.check(*statement, *sent)


def test_the_challenge_leaves_out_no_part_of_the_statement(proof, monkeypatch):
    sent = proof.sent()
    seen = spy_on_challenges(proof, monkeypatch)
    proof.check(*proof.statement, *sent)
    claims = [(*statement, *sent) for statement in proof.other_statements()]
    # All that is sent but the proof itself is part of the statement too.
    changed = proof.with_each_field("P", lambda field: (Point.decode(field) + G).encoded)
    claims += [(*proof.statement, *other) for other in changed if other[-1] == sent[-1]]
    for claim in claims:
        with pytest.raises(Unsound):
            proof.check(*claim)
    assert len({statement for statement, _ in seen}) == 1 + len(claims)


def test_no_nonce_serves_two_statements_or_two_seeds(proof, monkeypatch):
    seen = spy_on_challenges(proof, monkeypatch)
    statements = [proof.statement, *proof.other_statements()]
    for statement in statements:
        proof.make(KEY, *statement)
    proof.make(OTHER_KEY, *proof.statement)
    points = [moves[i : i + 65] for _, moves in seen for i in range(0, len(moves), 65)]
    assert len(set(points)) == len(points) > len(statements)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda _: bytes(65),
        lambda _: b"\4" + bytes(64),
        lambda point: point[:-1] + bytes([point[-1] ^ 1]),
        lambda point: bytes([6 + point[-1] % 2]) + point[1:],
        lambda _: b"\4" + b"\xff" * 64,
    ],
    ids=["identity", "origin", "off the curve", "hybrid", "beyond the field"],
)
def test_a_bad_point_is_refused_in_any_field(proof, spoil):
    reasons = refusals(proof, proof.with_each_field("P", spoil))
    assert sum("a point is not" in reason for reason in reasons) == "".join(proof.layouts).count("P")


@pytest.mark.parametrize("scalar", [ORDER, 2**256 - 1])
def test_a_scalar_out_of_range_is_refused_in_any_field(proof, scalar):
    reasons = refusals(proof, proof.with_each_field("S", lambda _: scalar.to_bytes(32)))
    assert sum("out of range" in reason for reason in reasons) == "".join(proof.layouts).count("S")


def test_a_zero_in_any_field_is_just_a_bad_proof(proof):
    reasons = refusals(proof, proof.with_each_field("CS", lambda field: bytes(len(field))))
    assert {reason[-13:] for reason in reasons} == {"does not hold"}


def test_nothing_can_be_added_or_left_off(proof):
    sent = proof.sent()
    attempts = [
        (*sent[:i], other, *sent[i + 1 :])
        for i, value in enumerate(sent)
        for other in (b"", value[:-1], value[:-65], value + b"\0", value + G.encoded, value * 2)
    ]
    assert all("are due" in reason for reason in refusals(proof, attempts))


@settings(derandomize=True, deadline=None, max_examples=40)
@given(data=st.data())
def test_garbage_raises_unsound_and_nothing_else(proof, data):
    # Well-formed fields from a small stock, so that sums meet the identity and doublings.
    stock = {
        "P": st.sampled_from([p.encoded for q in (G, CARDS[0].a, CARDS[0].b, KEY.public) for p in (q, -q)]),
        "C": st.sampled_from([bytes(16), bytes(7) + b"\1" + bytes(8), b"\xff" * 16]),
        "S": st.sampled_from([pack_scalars([k]) for k in (0, 1, -1, KEY.secret)]),
    }
    values = [st.tuples(*map(stock.get, layout)).map(b"".join) for layout in proof.layouts]
    sent = data.draw(st.tuples(*values) | st.tuples(*(st.binary() for _ in values)))
    with pytest.raises(Unsound):
        proof.check(*proof.statement, *sent)
