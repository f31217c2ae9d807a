"""The proofs with their sizes and encodings. Each raises `Refused` unless it holds, and is checked once."""

from functools import cache

from tests.crypto import reference
from tests.crypto.reference import N, P, R, S, combine, cut, decode, decode_scalars, encode, xor
from tests.reader.wire import need

CARDS = [suit + rank for suit in "CDHS" for rank in "23456789TJQKA"]
_CARD_AT = {combine((1, S[n // 13]), (n % 13 + 2, R)): card for n, card in enumerate(CARDS)}


def exactly(data, *, points=0, challenges=0, scalars=0):
    """Check a value that holds so many of each field, in this order, and give it back."""
    size = 65 * points + 16 * challenges + 32 * scalars
    need(len(data) == size, "long-proof")
    for field in cut(data[: 65 * points], 65):
        x, y = int.from_bytes(field[1:33]), int.from_bytes(field[33:])
        need(field[0] == 4, "hybrid-point")
        need(x < P and y < P and (y * y - x**3 - 7) % P == 0, "point-off-curve")
    need(all(k < N for k in decode_scalars(data[size - 32 * scalars : size])), "large-scalar")
    return data[:size]


@cache
def check_possession(ctx, key, proof):
    key, proof = exactly(key, points=1), exactly(proof, challenges=1, scalars=1)
    need(reference.possession_holds(ctx, key, proof), "charter-proof")


@cache
def check_shuffle(ctx, keys, deck, shuffled, proof):
    joint = encode(combine(*((1, key) for key in decode(keys))))
    need(any(joint), "joint-key-is-identity")
    deck = deck or b"".join(reference.fresh_card(joint, number) for number in range(52))
    shuffled, proof = exactly(shuffled, points=104), exactly(proof, points=110, scalars=57)
    faults = reference.shuffle_faults(ctx, joint, deck, shuffled, proof)
    need("E1" not in faults, "shuffle-e1")
    need("E2" not in faults, "shuffle-e2")
    need("E3" not in faults, "shuffle-e3")
    need("E4a" not in faults, "shuffle-e4a")
    need("E4b" not in faults, "shuffle-e4b")
    need("E5" not in faults, "shuffle-e5")


@cache
def check_shares(ctx, key, cards, given, proof):
    given, proof = exactly(given, points=len(cards) // 130), exactly(proof, challenges=1, scalars=1)
    need(reference.shares_hold(ctx, key, cards, given, proof), "shares-proof")


@cache
def check_show(ctx, key, card, viewers, shown, proof):
    count = len(viewers) // 65
    shown, proof = exactly(shown, points=2 * count), exactly(proof, challenges=1, scalars=count + 1)
    need(reference.show_holds(ctx, key, card, viewers, shown, proof), "show-proof")


@cache
def check_void(ctx, key, suit, cards, proof):
    count = len(cards) // 130
    proof = exactly(proof, challenges=3 * count, scalars=6 * count)
    c, challenges = reference.void_challenges(ctx, key, suit, cards, proof)
    need(all(xor(*three) == c for three in cut(challenges, 3)), "void-proof")


@cache
def stripped(card, given):
    a, b = decode(card)
    return encode(a, combine((1, b), *((-1, share) for share in decode(given))))


def opened(card, share):
    """The card that the last share opens, or None if it is none of the 52."""
    return _CARD_AT.get(decode(stripped(card, share))[1])
