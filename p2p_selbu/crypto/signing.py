"""Ed25519 signatures under a tag, so that one kind of message can never pass for another."""

from functools import lru_cache

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from p2p_selbu.crypto.hashing import SEED_SIZE, digest

_KEY_SIZE = 32
# The field and the curve constant of RFC 8032, section 5.1.
_P = 2**255 - 19
_D = -121665 * pow(121666, -1, _P) % _P


class Signer:
    """The Ed25519 key that a seed gives."""

    def __init__(self, seed: bytes) -> None:
        if len(seed) != SEED_SIZE:
            raise ValueError(f"a seed has {SEED_SIZE} bytes, not {len(seed)}")
        self.private_key = Ed25519PrivateKey.from_private_bytes(digest("signing-key", seed))
        self.public: bytes = self.private_key.public_key().public_bytes_raw()

    def sign(self, tag: str, payload: bytes) -> bytes:
        return self.private_key.sign(_message(tag, payload))


def is_signed(public: bytes, tag: str, payload: bytes, signature: bytes) -> bool:
    if not is_sound_key(public):
        return False
    try:
        Ed25519PublicKey.from_public_bytes(public).verify(signature, _message(tag, payload))
    except InvalidSignature:
        return False
    return True


def is_sound_key(public: bytes) -> bool:
    """Whether the key is a canonical point on the curve, and not of small order.

    Anyone can sign for a key of small order, so its owner could deny a signature. OpenSSL accepts them.
    """
    return len(public) == _KEY_SIZE and _is_sound_y(int.from_bytes(public, "little") % 2**255)


@lru_cache(maxsize=256)
def _is_sound_y(y: int) -> bool:
    yy = y * y % _P
    # The factors vanish on the points of order 4, of order 1 or 2, and of order 8.
    small_order = y * (yy - 1) * (_D * yy * yy + 2 * yy - 1) % _P == 0
    # x² = (y² − 1) / (d·y² + 1) must have a root: Euler's criterion.
    on_curve = pow((yy - 1) * (_D * yy + 1), (_P - 1) // 2, _P) == 1
    return y < _P and on_curve and not small_order


def _message(tag: str, payload: bytes) -> bytes:
    # The same key signs certificates and TLS handshakes. Those are never as short as a digest.
    return digest("sign/" + tag, payload)
