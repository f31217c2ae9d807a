"""A re-encrypting shuffle with Terelius and Wikström's proof ("Proofs of Restricted Shuffles", 2010).

The symbols follow Haenni, Locher, Koenig and Dubuis, "Pseudo-Code Algorithms for Verifiable
Re-Encryption Mix-Nets", written additively. The prover commits to a permutation matrix (`c`), is given
a weight `u` for each card, and shows that the weights come out permuted (the chain `c_hat` carries
their product) and that both decks have the same weighted sum, up to a re-encryption.
"""

from collections.abc import Sequence
from math import prod

from p2p_selbu.crypto.deck import Ciphertext, Deck, pack_cards, unpack_deck
from p2p_selbu.crypto.encoding import pack_points, pack_scalars, unpack
from p2p_selbu.crypto.errors import Unsound
from p2p_selbu.crypto.group import (
    IDENTITY,
    ORDER,
    G,
    Point,
    generator,
    public_sum,
    public_times,
    secret_times,
    secret_times_g,
    total,
)
from p2p_selbu.crypto.hashing import Context, Stream, digest
from p2p_selbu.crypto.keys import DeckKey
from p2p_selbu.crypto.scalars import as_scalar, challenge, draw_secrets, draw_weights

H = generator("chain", 0)


def shuffle(context: Context, key: DeckKey, joint: Point, deck: Deck) -> tuple[bytes, bytes]:
    """The deck permuted and re-encrypted, and the proof of that."""
    stream = key.stream("shuffle/secrets", *context.parts, joint.encoded, pack_cards(deck))
    psi = stream.permutation(len(deck))
    masks = draw_secrets(stream, len(deck))
    shuffled = tuple(
        Ciphertext(deck[j].a + secret_times_g(mask), deck[j].b + secret_times(mask, joint))
        for j, mask in zip(psi, masks, strict=True)
    )
    return pack_cards(shuffled), prove_shuffle(context, key, joint, deck, shuffled, psi, masks)


def prove_shuffle(
    context: Context,
    key: DeckKey,
    joint: Point,
    deck: Deck,
    shuffled: Deck,
    psi: Sequence[int],
    masks: Sequence[int],
) -> bytes:
    """Prove that `shuffled[i]` is `deck[psi[i]]` re-encrypted with `masks[i]`."""
    n = len(deck)
    h = _generators(n)
    statement = _statement(context, joint, deck, shuffled)
    stream = key.stream("shuffle/nonces", statement, *psi, pack_scalars(masks))
    r, r_hat, w_hat, w_prime = (draw_secrets(stream, n) for _ in range(4))
    w1, w2, w3, w4 = draw_secrets(stream, 4)

    c = [IDENTITY] * n
    for i, j in enumerate(psi):
        c[j] = secret_times_g(r[j]) + h[i]
    u = _weights(statement, c)
    u_prime = [u[j] for j in psi]

    c_hat, t_hat = [], []
    link, r_chain = H, 0
    for i in range(n):
        t_hat.append(secret_times_g(w_hat[i]) + secret_times(w_prime[i], link))
        link = secret_times_g(r_hat[i]) + secret_times(u_prime[i], link)
        c_hat.append(link)
        r_chain = (r_hat[i] + u_prime[i] * r_chain) % ORDER
    t = [
        secret_times_g(w1),
        secret_times_g(w2),
        total([secret_times_g(w3), *map(secret_times, w_prime, h)]),
        total([secret_times_g(-w4), *map(secret_times, w_prime, [card.a for card in shuffled])]),
        total([secret_times(-w4, joint), *map(secret_times, w_prime, [card.b for card in shuffled])]),
    ]

    points = pack_points([*c, *c_hat, *t_hat, *t])
    e = _challenge(statement, points)
    nonces = [*w_hat, *w_prime, w1, w2, w3, w4]
    witnesses = [*r_hat, *u_prime, sum(r), r_chain, _dot(r, u), _dot(masks, u_prime)]
    return points + pack_scalars(w + e * secret for w, secret in zip(nonces, witnesses, strict=True))


def check_shuffle(context: Context, joint: Point, deck: Deck, shuffled: bytes, proof: bytes) -> Deck:
    """The n + 5 equations are summed into one, with weights that the prover cannot foresee."""
    n = len(deck)
    h = _generators(n)
    result = unpack_deck(shuffled, n)
    points, _, scalars = unpack("the proof of the shuffle", proof, points=3 * n + 5, scalars=2 * n + 4)
    c, c_hat, t_hat = points[:n], points[n : 2 * n], points[2 * n : 3 * n]
    t1, t2, t3, t4a, t4b = points[3 * n :]
    s_hat, s_prime = scalars[:n], scalars[n : 2 * n]
    s1, s2, s3, s4 = scalars[2 * n :]

    statement = _statement(context, joint, deck, result)
    u = _weights(statement, c)
    e = _challenge(statement, pack_points(points))
    # Hashed, not drawn, so that every peer reaches the same verdict. The equation of t3 has weight 1.
    v1, v2, va, vb, *v = draw_weights(Stream("shuffle/batch", statement, proof), n + 4)

    # Link i of the chain stands in equations i and i + 1, and the two ends stand in that of t2.
    chain = [0] * (n + 1)
    for i in range(n):
        chain[i] -= v[i] * s_prime[i]
        chain[i + 1] += v[i] * e
    chain[0] -= v2 * e * prod(u)
    chain[n] += v2 * e
    # Three equations use s_prime[i]. Two short multiplications and one long beat three long ones.
    bases = [
        total([h_i, public_times(va, card.a), public_times(vb, card.b)])
        for h_i, card in zip(h, result, strict=True)
    ]
    terms = [
        (va * s4 - v1 * s1 - v2 * s2 - s3 - _dot(v, s_hat), G),
        (vb * s4, joint),
        (v1 * e, total(c) - total(h)),
        (e, public_sum(zip(u, c, strict=True))),
        (va * e, public_sum(zip(u, [card.a for card in deck], strict=True))),
        (vb * e, public_sum(zip(u, [card.b for card in deck], strict=True))),
        *zip([v1, v2, 1, va, vb, *v], [t1, t2, t3, t4a, t4b, *t_hat], strict=True),
        *zip(chain, [H, *c_hat], strict=True),
        *zip([-s for s in s_prime], bases, strict=True),
    ]
    if public_sum(terms) != IDENTITY:
        raise Unsound("the proof of the shuffle does not hold")
    return result


def _generators(n: int) -> list[Point]:
    return [generator("position", i) for i in range(n)]


def _statement(context: Context, joint: Point, deck: Deck, shuffled: Deck) -> bytes:
    return digest("shuffle/statement", *context.parts, joint.encoded, pack_cards(deck), pack_cards(shuffled))


def _weights(statement: bytes, c: Sequence[Point]) -> list[int]:
    return draw_weights(Stream("shuffle/weights", statement, pack_points(c)), len(c))


def _challenge(statement: bytes, points: bytes) -> int:
    return as_scalar(challenge("shuffle/challenge", statement, points))


def _dot(left: Sequence[int], right: Sequence[int]) -> int:
    return sum(x * y for x, y in zip(left, right, strict=True))
