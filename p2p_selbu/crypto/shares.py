"""Decryption shares `d = x·a`, under one Chaum–Pedersen proof however many they are.

The cards and the shares are each folded into one point, with weights hashed from all of them. A false
share survives the folding with probability 2^-128. The first weight is 1, so one card needs no folding.
"""

from collections.abc import Sequence

from p2p_selbu.crypto.deck import Ciphertext, pack_cards
from p2p_selbu.crypto.encoding import pack_points, pack_scalars, unpack
from p2p_selbu.crypto.errors import Unsound
from p2p_selbu.crypto.group import IDENTITY, G, Point, public_sum, secret_times, secret_times_g
from p2p_selbu.crypto.hashing import Context, Stream, digest
from p2p_selbu.crypto.keys import DeckKey
from p2p_selbu.crypto.scalars import as_scalar, challenge, draw_secret, draw_weights


def make_shares(context: Context, key: DeckKey, cards: Sequence[Ciphertext]) -> tuple[bytes, bytes]:
    """Make our decryption share of each card, in order, and one proof for them all."""
    shares = pack_points(secret_times(key.secret, card.a) for card in cards)
    statement = _statement(context, key.public, cards, shares)
    a = _fold(statement, [card.a for card in cards])
    nonce = draw_secret(key.stream("shares/nonce", statement))
    c = _challenge(statement, secret_times_g(nonce), secret_times(nonce, a))
    return shares, c + pack_scalars([nonce + as_scalar(c) * key.secret])


def check_shares(
    context: Context, public: Point, cards: Sequence[Ciphertext], shares: bytes, proof: bytes
) -> tuple[Point, ...]:
    points = read_shares(shares, len(cards))
    _, (c,), (s,) = unpack("the proof of the shares", proof, challenges=1, scalars=1)
    statement = _statement(context, public, cards, shares)
    a, d = _fold(statement, [card.a for card in cards]), _fold(statement, points)
    e = as_scalar(c)
    if c != _challenge(statement, public_sum([(s, G), (-e, public)]), public_sum([(s, a), (-e, d)])):
        raise Unsound("the proof of the shares does not hold")
    return points


def read_shares(shares: bytes, count: int) -> tuple[Point, ...]:
    return tuple(unpack("the shares", shares, points=count)[0])


def _statement(context: Context, public: Point, cards: Sequence[Ciphertext], shares: bytes) -> bytes:
    return digest("shares/statement", *context.parts, public.encoded, pack_cards(cards), shares)


def _fold(statement: bytes, points: Sequence[Point]) -> Point:
    if len(points) < 2:
        return points[0] if points else IDENTITY
    weights = [1, *draw_weights(Stream("shares/weights", statement), len(points) - 1)]
    return public_sum(zip(weights, points, strict=True))


def _challenge(statement: bytes, t1: Point, t2: Point) -> bytes:
    return challenge("shares/challenge", statement, t1.encoded, t2.encoded)
