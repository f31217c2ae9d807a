"""protocol/proofs.md in plain integers, sharing no code with the program. Only for tests.

A point is a pair of coordinates and the identity is None. A context is a list of its four parts.
"""

import hashlib
from functools import cache, reduce
from itertools import count
from math import prod

from btclib_secp256k1 import ffi, lib
from btclib_secp256k1.context import ctx as library

P = 2**256 - 2**32 - 977
N = 0xFFFFFFFF_FFFFFFFF_FFFFFFFF_FFFFFFFE_BAAEDCE6_AF48A03B_BFD25E8C_D0364141
LAMBDA = 0x5363AD4C_C05C30E0_A5261C02_8812645A_122E22EA_20816678_DF02967C_1B23BD72
G = (
    0x79BE667E_F9DCBBAC_55A06295_CE870B07_029BFCDB_2DCE28D9_59F2815B_16F81798,
    0x483ADA77_26A3C465_5DA4FBFC_0E1108A8_FD17B448_A6855419_9C47D08F_FB10D4B8,
)


def add(p, q):
    if p is None or q is None:
        return p or q
    if p[0] == q[0] and p[1] != q[1]:
        return None
    rise, run = (3 * p[0] ** 2, 2 * p[1]) if p == q else (q[1] - p[1], q[0] - p[0])
    slope = rise * pow(run, -1, P) % P
    x = (slope**2 - p[0] - q[0]) % P
    return x, (slope * (p[0] - x) - p[1]) % P


def combine_by_hand(*terms):
    """The sum of (scalar, point) terms."""
    result = None
    for bit in reversed(range(256)):
        result = reduce(add, [point for k, point in terms if k % N >> bit & 1], add(result, result))
    return result


def combine(*terms):
    """The same sum from libsecp256k1, since a whole deck takes seconds by hand."""
    products = []
    for k, point in terms:
        if point and k % N:
            products.append(product := ffi.new("secp256k1_pubkey *"))
            assert lib.secp256k1_ec_pubkey_parse(library, product, encode(point), 65)
            assert lib.secp256k1_ec_pubkey_tweak_mul(library, product, encode_scalars(k))
    total, out = ffi.new("secp256k1_pubkey *"), ffi.new("unsigned char[]", 65)
    if not products or not lib.secp256k1_ec_pubkey_combine(library, total, products, len(products)):
        return None
    lib.secp256k1_ec_pubkey_serialize(library, out, ffi.new("size_t *", 65), total, 2)
    return decode(bytes(out))[0]


def times(scalars, points):
    return list(zip(scalars, points, strict=True))


def dot(left, right):
    return sum(x * y for x, y in times(left, right))


def encode(*points):
    return b"".join(b"\4" + p[0].to_bytes(32) + p[1].to_bytes(32) if p else bytes(65) for p in points)


def encode_scalars(*scalars):
    return b"".join((k % N).to_bytes(32) for k in scalars)


def cut(data, width):
    return [data[i : i + width] for i in range(0, len(data), width)]


def decode(data):
    return [(int.from_bytes(f[1:33]), int.from_bytes(f[33:])) if any(f) else None for f in cut(data, 65)]


def decode_scalars(data):
    return [int.from_bytes(field) for field in cut(data, 32)]


def hash_of(tag, *parts):
    framed = b""
    for part in (b"selbu-p2p/1/" + tag.encode(), *parts):
        content = part if isinstance(part, bytes) else str(part).encode()
        framed += (b"\x62" if isinstance(part, bytes) else b"\x69") + len(content).to_bytes(8) + content
    return hashlib.sha256(framed).digest()


def scalar_of(challenge):
    return (int.from_bytes(challenge[:8]) + LAMBDA * int.from_bytes(challenge[8:])) % N


class Stream:
    def __init__(self, tag, *parts):
        key = hash_of("stream/" + tag, *parts)
        self.bytes = (byte for i in count() for byte in hashlib.sha256(key + i.to_bytes(8)).digest())

    def take(self, m):
        return bytes(next(self.bytes) for _ in range(m))

    def below(self, m):
        b = (m - 1).bit_length()
        return next(x for _ in count() if (x := int.from_bytes(self.take(-(-b // 8))) % 2**b) < m)

    def permutation(self, m):
        items = list(range(m))
        for i in reversed(range(1, m)):
            j = self.below(i + 1)
            items[i], items[j] = items[j], items[i]
        return items

    def secrets(self, m):
        return [1 + self.below(N - 1) for _ in range(m)]

    def weights(self, m):
        return [scalar_of(self.take(16)) for _ in range(m)]


@cache
def generator(label, index):
    for attempt in count():
        x = int.from_bytes(hash_of("generator/" + label, index, attempt))
        y = pow(x**3 + 7, (P + 1) // 4, P)
        if x < P and y * y % P == (x**3 + 7) % P:
            return x, P - y if y % 2 else y
    raise AssertionError


S = [generator("suit", k) for k in range(4)]
R = generator("rank", 0)
H = generator("chain", 0)


def deck_secret(seed):
    return Stream("deck-key", seed).secrets(1)[0]


def fresh_card(joint, number):
    return encode(G, combine((1, S[number // 13]), (number % 13 + 2, R), (1, *decode(joint))))


def make_possession(ctx, seed):
    x = deck_secret(seed)
    public = encode(combine((x, G)))
    statement = hash_of("possession/statement", *ctx, public)
    (w,) = Stream("possession/nonce", seed, statement).secrets(1)
    c = hash_of("possession/challenge", statement, encode(combine((w, G))))[:16]
    return public, c + encode_scalars(w + scalar_of(c) * x)


def possession_holds(ctx, public, proof):
    c, s = proof[:16], int.from_bytes(proof[16:])
    t = combine((s, G), (-scalar_of(c), *decode(public)))
    return c == hash_of("possession/challenge", hash_of("possession/statement", *ctx, public), encode(t))[:16]


def fold_shares(ctx, public, cards, shares):
    statement = hash_of("shares/statement", *ctx, public, cards, shares)
    v = [1, *Stream("shares/weights", statement).weights(len(cards) // 130 - 1)]
    return statement, combine(*times(v, decode(cards)[::2])), combine(*times(v, decode(shares)))


def make_shares(ctx, seed, cards):
    x = deck_secret(seed)
    shares = encode(*(combine((x, a)) for a in decode(cards)[::2]))
    statement, a, _ = fold_shares(ctx, encode(combine((x, G))), cards, shares)
    (w,) = Stream("shares/nonce", seed, statement).secrets(1)
    c = hash_of("shares/challenge", statement, encode(combine((w, G))), encode(combine((w, a))))[:16]
    return shares, c + encode_scalars(w + scalar_of(c) * x)


def shares_hold(ctx, public, cards, shares, proof):
    c, s = proof[:16], int.from_bytes(proof[16:])
    statement, a, d = fold_shares(ctx, public, cards, shares)
    t1, t2 = combine((s, G), (-scalar_of(c), *decode(public))), combine((s, a), (-scalar_of(c), d))
    return c == hash_of("shares/challenge", statement, encode(t1), encode(t2))[:16]


def make_shuffle(ctx, seed, joint, deck, stack=(0, 0)):
    """With `stack`, a cheat adds those multiples of `R` to the two points of the top card."""
    n, (y,), a, b = len(deck) // 130, decode(joint), decode(deck)[::2], decode(deck)[1::2]
    h = [generator("position", i) for i in range(n)]
    stream = Stream("shuffle/secrets", seed, *ctx, joint, deck)
    psi, m = stream.permutation(n), stream.secrets(n)
    a_new = [combine((1, a[psi[i]]), (m[i], G)) for i in range(n)]
    b_new = [combine((1, b[psi[i]]), (m[i], y)) for i in range(n)]
    a_new[0], b_new[0] = combine((1, a_new[0]), (stack[0], R)), combine((1, b_new[0]), (stack[1], R))
    shuffled = b"".join(map(encode, a_new, b_new))
    statement = hash_of("shuffle/statement", *ctx, joint, deck, shuffled)
    stream = Stream("shuffle/nonces", seed, statement, *psi, encode_scalars(*m))
    r, r_hat, w_prime, w = stream.secrets(n), stream.secrets(n), stream.secrets(n), stream.secrets(5)
    c = [combine((r[j], G), (1, h[psi.index(j)])) for j in range(n)]
    u = Stream("shuffle/weights", statement, encode(*c)).weights(n)
    u_prime = [u[psi[i]] for i in range(n)]
    chain, rho = [H], 0
    for i in range(n):
        chain.append(combine((r_hat[i], G), (u_prime[i], chain[-1])))
        rho = r_hat[i] + u_prime[i] * rho
    v = Stream("shuffle/link-weights", statement, encode(*c, *chain[1:])).weights(n)
    points = encode(
        *c,
        *chain[1:],
        combine((w[0], G)),
        combine((w[1], G)),
        combine((w[2], G), *times(w_prime, h)),
        combine((-w[3], G), *times(w_prime, a_new)),
        combine((-w[3], y), *times(w_prime, b_new)),
        combine((w[4], G), *((v[i] * w_prime[i], chain[i]) for i in range(n))),
    )
    e = scalar_of(hash_of("shuffle/challenge", statement, points)[:16])
    witness = [*u_prime, sum(r), rho, dot(u, r), dot(u_prime, m), dot(v, r_hat)]
    return shuffled, points + encode_scalars(*(nonce + e * x for nonce, x in times(w_prime + w, witness)))


def shuffle_faults(ctx, joint, deck, shuffled, proof):
    """The names of the equations that fail."""
    n, old, new = len(deck) // 130, decode(deck), decode(shuffled)
    h = [generator("position", i) for i in range(n)]
    points = proof[: 65 * (2 * n + 6)]
    *commitments, t1, t2, t3, t4a, t4b, t5 = decode(points)
    c, chain = commitments[:n], [H, *commitments[n:]]
    *s_prime, s1, s2, s3, s4, s5 = decode_scalars(proof[len(points) :])
    statement = hash_of("shuffle/statement", *ctx, joint, deck, shuffled)
    u = Stream("shuffle/weights", statement, encode(*c)).weights(n)
    v = Stream("shuffle/link-weights", statement, encode(*commitments)).weights(n)
    e = scalar_of(hash_of("shuffle/challenge", statement, points)[:16])
    eu, ev, minus_s = [e * k for k in u], [e * k for k in v], [-k for k in s_prime]
    equations = {
        "E1": [(1, t1), *times([e] * n, c), *times([-e] * n, h), (-s1, G)],
        "E2": [(1, t2), (e, chain[n]), (-e * prod(u), H), (-s2, G)],
        "E3": [(1, t3), *times(eu, c), (-s3, G), *times(minus_s, h)],
        "E4a": [(1, t4a), *times(eu, old[::2]), (s4, G), *times(minus_s, new[::2])],
        "E4b": [(1, t4b), *times(eu, old[1::2]), (s4, *decode(joint)), *times(minus_s, new[1::2])],
        "E5": [(1, t5), *times(ev, chain[1:]), (-s5, G), *((v[i] * minus_s[i], chain[i]) for i in range(n))],
    }
    return [name for name, terms in equations.items() if combine(*terms) is not None]


def void_challenge(statement, public, suit, cards, branches):
    moves = []
    places = [(decode(card), k) for card in cut(cards, 130) for k in range(4) if k != suit]
    for ((a, b), k), (c, y, z) in times(places, branches):
        e = scalar_of(c)
        moves += [combine((y, G), (-e, *decode(public))), combine((y, a), (z, R), (-e, b), (e, S[k]))]
    return hash_of("void/challenge", statement, encode(*moves))[:16]


def xor(*challenges):
    return bytes(reduce(int.__xor__, column) for column in zip(*challenges, strict=True))


def make_void(ctx, seed, suit, cards, numbers):
    """A card of the suit has no true branch, so all three of its branches stay made up."""
    x = deck_secret(seed)
    public = encode(combine((x, G)))
    statement = hash_of("void/statement", *ctx, public, suit, cards)
    stream = Stream("void/nonces", seed, statement, bytes(numbers))
    branches = [(stream.take(16), *stream.secrets(2)) for _ in range(3 * len(numbers))]
    c = void_challenge(statement, public, suit, cards, branches)
    for i, number in enumerate(numbers):
        if number // 13 == suit:
            continue
        true = 3 * i + [k for k in range(4) if k != suit].index(number // 13)
        old, y, z = branches[true]
        new = xor(c, *(branches[j][0] for j in range(3 * i, 3 * i + 3) if j != true))
        delta = scalar_of(new) - scalar_of(old)
        branches[true] = (new, y + delta * x, z + delta * (number % 13 + 2))
    return b"".join([c for c, _, _ in branches] + [encode_scalars(y, z) for _, y, z in branches])


def void_challenges(ctx, public, suit, cards, proof):
    """The proof's challenge, and those of its branches."""
    split = 48 * (len(cards) // 130)
    challenges, scalars = cut(proof[:split], 16), decode_scalars(proof[split:])
    statement = hash_of("void/statement", *ctx, public, suit, cards)
    branches = list(zip(challenges, scalars[::2], scalars[1::2], strict=True))
    return void_challenge(statement, public, suit, cards, branches), challenges


def void_holds(*statement_and_proof):
    c, challenges = void_challenges(*statement_and_proof)
    return all(xor(*three) == c for three in cut(challenges, 3))


def show_challenge(statement, t, pairs):
    return hash_of("show/challenge", statement, encode(t), encode(*(p for pair in pairs for p in pair)))[:16]


def make_show(ctx, seed, card, viewers):
    x, (a, _), keys = deck_secret(seed), decode(card), decode(viewers)
    task = hash_of("show/task", *ctx, encode(combine((x, G))), card, viewers)
    rhos = Stream("show/rho", seed, task).secrets(len(keys))
    shown = b"".join(encode(combine((r, G)), combine((x, a), (r, key))) for r, key in times(rhos, keys))
    statement = hash_of("show/statement", task, shown)
    w, *nonces = Stream("show/nonce", seed, statement).secrets(1 + len(keys))
    pairs = [(combine((r, G)), combine((w, a), (r, key))) for r, key in times(nonces, keys)]
    c = show_challenge(statement, combine((w, G)), pairs)
    return shown, c + encode_scalars(*(r + scalar_of(c) * k for r, k in times([w, *nonces], [x, *rhos])))


def show_holds(ctx, public, card, viewers, shown, proof):
    c, (s, *responses), (a, _) = proof[:16], decode_scalars(proof[16:]), decode(card)
    statement = hash_of("show/statement", hash_of("show/task", *ctx, public, card, viewers), shown)
    e, u, v = scalar_of(c), decode(shown)[::2], decode(shown)[1::2]
    pairs = [
        (combine((responses[j], G), (-e, u[j])), combine((s, a), (responses[j], key), (-e, v[j])))
        for j, key in enumerate(decode(viewers))
    ]
    return c == show_challenge(statement, combine((s, G), (-e, *decode(public))), pairs)
