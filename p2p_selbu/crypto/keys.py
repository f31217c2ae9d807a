"""A seat's part of the deck key, Schnorr's proof that it knows the secret, and the joint key.

Without that proof the last seat to speak could choose its key to cancel the others', and read the deck.
"""

from collections.abc import Sequence

from p2p_selbu.crypto.encoding import pack_scalars, unpack
from p2p_selbu.crypto.errors import Unsound
from p2p_selbu.crypto.group import IDENTITY, G, Point, public_sum, secret_times_g, total
from p2p_selbu.crypto.hashing import SEED_SIZE, Context, Stream, digest
from p2p_selbu.crypto.scalars import as_scalar, challenge, draw_secret


class DeckKey:
    """One seat's part of the key that the deck is encrypted under."""

    def __init__(self, seed: bytes) -> None:
        if len(seed) != SEED_SIZE:
            raise ValueError(f"a seed has {SEED_SIZE} bytes, not {len(seed)}")
        self._seed = seed
        self.secret = draw_secret(Stream("deck-key", seed))
        self.public: Point = secret_times_g(self.secret)

    def stream(self, tag: str, *parts: bytes | int) -> Stream:
        """Make a stream of secret randomness, which a restarted peer draws again alike.

        The parts must settle everything that the challenge will hash: a nonce that meets two
        challenges gives the secret away.
        """
        return Stream(tag, self._seed, *parts)


def prove_possession(context: Context, key: DeckKey) -> bytes:
    statement = _statement(context, key.public)
    nonce = draw_secret(key.stream("possession/nonce", statement))
    c = _challenge(statement, secret_times_g(nonce))
    return c + pack_scalars([nonce + as_scalar(c) * key.secret])


def check_possession(context: Context, public: bytes, proof: bytes) -> Point:
    (point,), _, _ = unpack("the deck key", public, points=1)
    _, (c,), (s,) = unpack("the proof of possession", proof, challenges=1, scalars=1)
    if c != _challenge(_statement(context, point), public_sum([(s, G), (-as_scalar(c), point)])):
        raise Unsound("the proof of possession does not hold")
    return point


def joint_key(publics: Sequence[Point]) -> Point:
    joint = total(publics)
    if joint == IDENTITY:
        raise Unsound("the deck keys cancel each other")
    return joint


def _statement(context: Context, public: Point) -> bytes:
    return digest("possession/statement", *context.parts, public.encoded)


def _challenge(statement: bytes, t: Point) -> bytes:
    return challenge("possession/challenge", statement, t.encoded)
