"""A re-encrypting shuffle with Terelius and Wikström's proof ("Proofs of Restricted Shuffles", 2010).

The symbols follow Haenni, Locher, Koenig and Dubuis, "Pseudo-Code Algorithms for Verifiable
Re-Encryption Mix-Nets", written additively. The prover commits to a permutation matrix (`c`), is given
a weight `u` for each card, and shows that the weights come out permuted (the chain `c_hat` carries
their product) and that both decks have the same weighted sum, up to a re-encryption.

One step differs from that pseudo-code. It proves each link of the chain apart; here the links are
folded into one equation (`t5`) by weights `v` that are hashed after the chain is fixed. That saves two
multiplications, a point and a scalar for each card. protocol/proofs.md shows that the same witness can
still be extracted.

A second thread is not worth it: the calls are so short that passing the GIL between them costs about
as much processor time as the thread saves in waiting.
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
    r, r_hat, w_prime = (draw_secrets(stream, n) for _ in range(3))
    w1, w2, w3, w4, w5 = draw_secrets(stream, 5)

    c = [IDENTITY] * n
    for i, j in enumerate(psi):
        c[j] = secret_times_g(r[j]) + h[i]
    u = _weights(statement, c)
    u_prime = [u[j] for j in psi]

    # Link i of the chain is g_log[i]·G + h_log[i]·H. Link 0 is H itself.
    g_log, h_log = [0], [1]
    for blind, factor in zip(r_hat, u_prime, strict=True):
        g_log.append((blind + factor * g_log[-1]) % ORDER)
        h_log.append(factor * h_log[-1] % ORDER)
    c_hat = [secret_times_g(g_log[i]) + secret_times(h_log[i], H) for i in range(1, n + 1)]
    v = _link_weights(statement, c, c_hat)
    vw = [v_i * w_i for v_i, w_i in zip(v, w_prime, strict=True)]

    t = [
        secret_times_g(w1),
        secret_times_g(w2),
        total([secret_times_g(w3), *map(secret_times, w_prime, h)]),
        total([secret_times_g(-w4), *map(secret_times, w_prime, [card.a for card in shuffled])]),
        total([secret_times(-w4, joint), *map(secret_times, w_prime, [card.b for card in shuffled])]),
        secret_times_g(w5 + _dot(vw, g_log[:n])) + secret_times(_dot(vw, h_log[:n]), H),
    ]
    points = pack_points([*c, *c_hat, *t])
    e = _challenge(statement, points)
    nonces = [*w_prime, w1, w2, w3, w4, w5]
    witnesses = [*u_prime, sum(r), g_log[n], _dot(r, u), _dot(masks, u_prime), _dot(v, r_hat)]
    return points + pack_scalars(w + e * secret for w, secret in zip(nonces, witnesses, strict=True))


def check_shuffle(context: Context, joint: Point, deck: Deck, shuffled: bytes, proof: bytes) -> Deck:
    """Check the proof of a shuffle, and give the shuffled deck.

    The six equations are summed into one, with weights `k` that the prover cannot foresee.
    """
    n = len(deck)
    h = _generators(n)
    result = unpack_deck(shuffled, n)
    points, _, scalars = unpack("the proof of the shuffle", proof, points=2 * n + 6, scalars=n + 5)
    c, c_hat, t = points[:n], points[n : 2 * n], points[2 * n :]
    *s_prime, s1, s2, s3, s4, s5 = scalars

    statement = _statement(context, joint, deck, result)
    u = _weights(statement, c)
    v = _link_weights(statement, c, c_hat)
    e = _challenge(statement, pack_points(points))
    # Hashed, not drawn, so that every peer reaches the same verdict. The equation of t3 has weight 1.
    k1, k2, k4a, k4b, k5 = draw_weights(Stream("shuffle/batch", statement, proof), 5)

    # A link stands in the equation of t5 once as a product and once as a factor; the ends in that of t2.
    links = [0] * (n + 1)
    for i in range(n):
        links[i] -= k5 * v[i] * s_prime[i]
        links[i + 1] += k5 * v[i] * e
    links[0] -= k2 * e * prod(u)
    links[n] += k2 * e
    # Three equations multiply by s_prime[i]. Two short multiplications and a long one beat three long ones.
    bases = [
        total([h_i, public_times(k4a, card.a), public_times(k4b, card.b)])
        for h_i, card in zip(h, result, strict=True)
    ]
    terms = [
        *zip([k1, k2, 1, k4a, k4b, k5], t, strict=True),
        (k4a * s4 - k1 * s1 - k2 * s2 - s3 - k5 * s5, G),
        (k4b * s4, joint),
        (k1 * e, total(c) - total(h)),
        (e, public_sum(zip(u, c, strict=True))),
        (k4a * e, public_sum(zip(u, [card.a for card in deck], strict=True))),
        (k4b * e, public_sum(zip(u, [card.b for card in deck], strict=True))),
        *zip(links, [H, *c_hat], strict=True),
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


def _link_weights(statement: bytes, c: Sequence[Point], c_hat: Sequence[Point]) -> list[int]:
    return draw_weights(Stream("shuffle/link-weights", statement, pack_points([*c, *c_hat])), len(c))


def _challenge(statement: bytes, points: bytes) -> int:
    return as_scalar(challenge("shuffle/challenge", statement, points))


def _dot(left: Sequence[int], right: Sequence[int]) -> int:
    return sum(x * y for x, y in zip(left, right, strict=True))
