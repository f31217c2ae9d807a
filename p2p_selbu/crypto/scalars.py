"""Where scalars come from: secrets from a stream, challenges and weights from a hash.

A challenge is 16 bytes. Its halves `p` and `q` stand for the scalar `p + λ·q`, where λ is the cube
root of 1 by which libsecp256k1 splits every scalar in two. The split gives back the two 64-bit
halves, so a public multiplication needs half the doublings; a plain 128-bit number would save
nothing. No two challenges give the same scalar: if `p + λ·q = 0` then the group's order divides
`p² − p·q + q²`, which differences of 64-bit numbers keep far below it.
"""

from p2p_selbu.crypto.group import ORDER
from p2p_selbu.crypto.hashing import Stream, digest

CHALLENGE_SIZE = 16
LAMBDA = 0x5363AD4CC05C30E0A5261C028812645A122E22EA20816678DF02967C1B23BD72


def draw_secret(stream: Stream) -> int:
    return 1 + stream.below(ORDER - 1)


def draw_secrets(stream: Stream, count: int) -> list[int]:
    return [draw_secret(stream) for _ in range(count)]


def challenge(tag: str, *parts: bytes) -> bytes:
    return digest(tag, *parts)[:CHALLENGE_SIZE]


def as_scalar(challenge: bytes) -> int:
    p, q = divmod(int.from_bytes(challenge), 2**64)
    return (p + LAMBDA * q) % ORDER


def draw_weights(stream: Stream, count: int) -> list[int]:
    return [as_scalar(stream.take(CHALLENGE_SIZE)) for _ in range(count)]
