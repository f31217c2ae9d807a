from collections import Counter
from dataclasses import replace
from itertools import combinations, permutations
from math import prod

import pytest

from p2p_selbu.crypto import shuffle as module
from p2p_selbu.crypto.deck import Ciphertext, R, open_own, pack_cards, unpack_deck
from p2p_selbu.crypto.encoding import pack_points, pack_scalars, unpack
from p2p_selbu.crypto.errors import Unsound
from p2p_selbu.crypto.group import G, generator, public_sum, public_times, secret_times_g
from p2p_selbu.crypto.hashing import Stream, digest
from p2p_selbu.crypto.keys import DeckKey
from p2p_selbu.crypto.scalars import draw_secrets, draw_weights
from p2p_selbu.crypto.shuffle import H, check_shuffle, prove_shuffle, shuffle
from tests.crypto import reference
from tests.crypto.examples import CONTEXT, KEY, OTHER_CONTEXTS, chi_square, encrypted, inverse, masked

# One seat holds the whole key here, so that a test can look at the cards.
Y = KEY.public
DECK = encrypted([0, 1, 2], Y)
PSI, MASKS = [2, 0, 1], [11, 22, 33]
HONEST = tuple(masked(DECK[j], mask, Y) for j, mask in zip(PSI, MASKS, strict=True))
# A fair draw among 6 outcomes passes this one time in a thousand.
CHI_SQUARE_5 = 20.52


def order_after(context, key, deck):
    shuffled, _ = shuffle(context, key, Y, deck)
    return tuple(open_own(KEY, card) for card in unpack_deck(shuffled, len(deck)))


def check_claim(shuffled, psi=PSI):
    proof = prove_shuffle(CONTEXT, KEY, Y, DECK, shuffled, psi, MASKS)
    return check_shuffle(CONTEXT, Y, DECK, pack_cards(shuffled), proof)


def fields(proof):
    points, _, scalars = unpack("proof", proof, points=12, scalars=8)
    return points, scalars


@pytest.mark.parametrize("n", [0, 1, 2, 5, 52, 53])
def test_a_shuffle_keeps_the_cards_and_changes_every_ciphertext(n):
    numbers = [i % 52 for i in range(n)]
    deck = encrypted(numbers, Y)
    result = check_shuffle(CONTEXT, Y, deck, *shuffle(CONTEXT, KEY, Y, deck))
    assert sorted(open_own(KEY, card) for card in result) == sorted(numbers)
    assert len({point for card in deck + result for point in (card.a, card.b)}) == 4 * n


def test_all_orders_of_three_cards_are_equally_likely():
    orders = Counter(order_after(CONTEXT, DeckKey(digest("seed", i)), DECK) for i in range(600))
    assert set(orders) == set(permutations(range(3)))
    assert chi_square(orders, 6) < CHI_SQUARE_5


def test_no_permutation_is_used_again_in_another_context_or_by_another_seed():
    deck = encrypted(range(13), Y)
    orders = [order_after(context, KEY, deck) for context in (CONTEXT, *OTHER_CONTEXTS.values())]
    assert len({*orders, order_after(CONTEXT, DeckKey(digest("other")), deck)}) == 6


@pytest.mark.parametrize(
    "false",
    [
        (HONEST[0], HONEST[0], HONEST[2]),
        (HONEST[0], masked(HONEST[0], 5, Y), HONEST[2]),
        (HONEST[1], HONEST[0], HONEST[2]),
        (*encrypted([51], Y), *HONEST[1:]),
        (replace(HONEST[0], b=HONEST[0].b + R), *HONEST[1:]),
        (replace(HONEST[0], a=HONEST[0].a + G), *HONEST[1:]),
        (replace(HONEST[0], b=HONEST[0].b + R), replace(HONEST[1], b=HONEST[1].b - R), HONEST[2]),
    ],
    ids=["doubled", "doubled and masked", "swapped", "replaced", "raised", "marked", "raised and lowered"],
)
def test_a_stacked_deck_cannot_be_proved(false):
    assert check_claim(HONEST) == HONEST
    with pytest.raises(Unsound, match="does not hold"):
        check_claim(false)


def test_a_deck_changed_after_the_challenge_is_refused(monkeypatch):
    proof = prove_shuffle(CONTEXT, KEY, Y, DECK, HONEST, PSI, MASKS)
    _, s = fields(proof)
    false = (
        replace(HONEST[0], b=HONEST[0].b + public_times(s[1], R)),
        replace(HONEST[1], b=HONEST[1].b - public_times(s[0], R)),
        HONEST[2],
    )
    with pytest.raises(Unsound, match="does not hold"):
        check_shuffle(CONTEXT, Y, DECK, pack_cards(false), proof)

    # The forgery is real: it passes once the statement leaves the new deck out.
    statement = module._statement(CONTEXT, Y, DECK, HONEST)
    monkeypatch.setattr(module, "_statement", lambda *_: statement)
    assert check_shuffle(CONTEXT, Y, DECK, pack_cards(false), proof) == false


def test_a_proof_under_the_provers_own_generators_is_refused(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(module, "generator", lambda _, index: secret_times_g(index + 2))
        made = shuffle(CONTEXT, KEY, Y, DECK)
        check_shuffle(CONTEXT, Y, DECK, *made)
    with pytest.raises(Unsound, match="does not hold"):
        check_shuffle(CONTEXT, Y, DECK, *made)


def test_one_witness_gets_new_nonces_for_another_statement():
    contexts = [CONTEXT, *OTHER_CONTEXTS.values()]
    proofs = [prove_shuffle(context, KEY, Y, DECK, HONEST, PSI, MASKS) for context in contexts]
    assert len({point for proof in proofs for point in fields(proof)[0]}) == 12 * len(contexts)


def test_responses_chosen_after_the_batch_weights_are_refused(monkeypatch):
    proof = prove_shuffle(CONTEXT, KEY, Y, DECK, HONEST, PSI, MASKS)
    streams = []
    with monkeypatch.context() as patch:
        patch.setattr(module, "Stream", lambda *given: streams.append(given) or Stream(*given))
        check_shuffle(CONTEXT, Y, DECK, pack_cards(HONEST), proof)
    (batch,) = [given for given in streams if given[0] == "shuffle/batch"]
    (k1,) = draw_weights(Stream(*batch), 1)
    points, (*s_prime, s1, s2, s3, s4, s5) = fields(proof)
    forged = pack_points(points) + pack_scalars([*s_prime, s1 + 1, s2, s3 - k1, s4, s5])
    with pytest.raises(Unsound, match="does not hold"):
        check_shuffle(CONTEXT, Y, DECK, pack_cards(HONEST), forged)

    monkeypatch.setattr(module, "Stream", lambda *given: Stream(*(batch if given[0] == batch[0] else given)))
    assert check_shuffle(CONTEXT, Y, DECK, pack_cards(HONEST), forged) == HONEST


# A cheat who commits to a matrix that is no permutation, and blends two cards by it.

PAIR = DECK[:2]
SWAP, BLEND, SCALE = [[0, 1], [1, 0]], [[2, -1], [-1, 2]], [[2, 0], [0, inverse(2)]]


def true_chain(u, u_prime, v):
    return [1, u_prime[0], prod(u_prime)]


def chain_with_a_false_end(u, u_prime, v):
    return [1, u_prime[0], prod(u)]


def chain_whose_faults_cancel(u, u_prime, v):
    return [1, (v[0] * u_prime[0] - v[1] * prod(u)) * inverse(v[0] - v[1] * u_prime[1]), prod(u)]


def blend(matrix, chain, faults=()):
    """The new deck and a proof.

    `chain` gives each link's multiple of H, from a guess at the weights. `faults` are added to first moves.
    """
    (m00, m01), (m10, m11) = matrix
    scale = inverse(m00 * m11 - m01 * m10)
    a, b = [card.a for card in PAIR], [card.b for card in PAIR]
    rows = [[m11 * scale, -m10 * scale], [-m01 * scale, m00 * scale]]
    new = tuple(Ciphertext(*(public_sum(reference.times(row, half)) for half in (a, b))) for row in rows)
    statement = module._statement(CONTEXT, Y, PAIR, new)
    h = [generator("position", i) for i in range(2)]
    r, g_log, w_prime, w = (draw_secrets(Stream("cheat", i), n) for i, n in enumerate([2, 2, 2, 5]))

    c = [public_sum([(r[j], G), (matrix[0][j], h[0]), (matrix[1][j], h[1])]) for j in range(2)]
    u = module._weights(statement, c)
    u_prime = [reference.dot(row, u) for row in matrix]
    h_log = chain(u, u_prime, module._link_weights(statement, c, [G, G]))
    links = [public_sum([(x, G), (y, H)]) for x, y in zip([0, *g_log], h_log, strict=True)]
    v = module._link_weights(statement, c, links[1:])
    t = [
        [(w[0], G)],
        [(w[1], G)],
        [(w[2], G), *reference.times(w_prime, h)],
        [(-w[3], G), *reference.times(w_prime, [card.a for card in new])],
        [(-w[3], Y), *reference.times(w_prime, [card.b for card in new])],
        [(w[4], G), *((v[i] * w_prime[i], links[i]) for i in range(2))],
    ]
    for equation, fault in faults:
        t[equation].append((1, fault))
    points = pack_points([*c, *links[1:], *map(public_sum, t)])
    e = module._challenge(statement, points)
    r_hat = [g_log[0], g_log[1] - u_prime[1] * g_log[0]]
    witness = [*u_prime, sum(r), g_log[1], reference.dot(r, u), 0, reference.dot(v, r_hat)]
    return pack_cards(new), points + pack_scalars(x + e * y for x, y in reference.times(w_prime + w, witness))


def test_the_blending_cheats_proof_is_sound_for_a_true_permutation():
    assert check_shuffle(CONTEXT, Y, PAIR, *blend(SWAP, true_chain)) == PAIR[::-1]


@pytest.mark.parametrize(("up", "down"), list(combinations(range(6), 2)))
def test_faults_in_two_equations_do_not_cancel(up, down):
    with pytest.raises(Unsound, match="does not hold"):
        check_shuffle(CONTEXT, Y, PAIR, *blend(SWAP, true_chain, [(up, R), (down, -R)]))


@pytest.mark.parametrize(
    ("matrix", "chain", "equation"),
    [
        (SCALE, true_chain, "E1"),
        (BLEND, true_chain, "E2"),
        (BLEND, chain_with_a_false_end, "E5"),
        (BLEND, chain_whose_faults_cancel, "E5"),
    ],
)
def test_a_matrix_that_is_no_permutation_is_refused_though_just_one_equation_fails(matrix, chain, equation):
    made = blend(matrix, chain)
    assert reference.shuffle_faults(CONTEXT.parts, Y.encoded, pack_cards(PAIR), *made) == [equation]
    with pytest.raises(Unsound, match="does not hold"):
        check_shuffle(CONTEXT, Y, PAIR, *made)


def test_faults_in_the_chain_would_cancel_if_its_weights_left_it_out(monkeypatch):
    link_weights = module._link_weights
    monkeypatch.setattr(module, "_link_weights", lambda statement, c, _: link_weights(statement, c, []))
    blended = check_shuffle(CONTEXT, Y, PAIR, *blend(BLEND, chain_whose_faults_cancel))
    with pytest.raises(Unsound, match="no card"):
        open_own(KEY, blended[0])
