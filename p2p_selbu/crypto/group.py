"""The group secp256k1, written additively. No other module touches libsecp256k1.

There are two families of multiplication. `secret_*` is constant-time in the scalar. `public_*` is
quicker, and only for scalars that anyone can compute from the log.

libsecp256k1 has no value for the identity, and fails where one would arise. A cheat can arrange such
a sum, so here the identity is a `Point` like any other and all arithmetic is total. It is refused
only where it would cross the wire.
"""

from collections.abc import Iterable
from functools import cache
from itertools import count

from btclib_secp256k1 import CData, ffi, lib
from btclib_secp256k1.context import ctx
from btclib_secp256k1.ecdh import shared_point

from p2p_selbu.crypto.errors import Unsound
from p2p_selbu.crypto.hashing import digest

ORDER = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFEBAAEDCE6AF48A03BBFD25E8CD0364141
POINT_SIZE = 65
SCALAR_SIZE = 32

_UNCOMPRESSED = b"\x04"
_EVEN_Y = b"\x02"
_SERIALIZE_UNCOMPRESSED = 2
_PUBKEY = ffi.typeof("secp256k1_pubkey *")
_BYTES = ffi.typeof("unsigned char[]")
_SIZE = ffi.typeof("size_t *")


class Point:
    """An immutable point of the group. It stays parsed, and keeps its encoding once that is known."""

    __slots__ = ("_encoded", "_raw")

    def __init__(self, raw: CData | None, encoded: bytes | None = None) -> None:
        self._raw = raw
        self._encoded = encoded

    @classmethod
    def decode(cls, encoded: bytes) -> "Point":
        raw = ffi.new(_PUBKEY)
        # The library also reads compressed and hybrid forms. A point must have one encoding only.
        if len(encoded) != POINT_SIZE or encoded[:1] != _UNCOMPRESSED:
            raise Unsound("a point is not in uncompressed form")
        if not lib.secp256k1_ec_pubkey_parse(ctx, raw, encoded, POINT_SIZE):
            raise Unsound("a point is not on the curve")
        return cls(raw, encoded)

    @property
    def encoded(self) -> bytes:
        if self._encoded is None:
            out, size = ffi.new(_BYTES, POINT_SIZE), ffi.new(_SIZE, POINT_SIZE)
            lib.secp256k1_ec_pubkey_serialize(ctx, out, size, self._raw, _SERIALIZE_UNCOMPRESSED)
            self._encoded = ffi.buffer(out)[:]
        return self._encoded

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Point) and self.encoded == other.encoded

    def __hash__(self) -> int:
        return hash(self.encoded)

    def __repr__(self) -> str:
        return f"<Point {self.encoded[1:9].hex()}>"

    def __add__(self, other: "Point") -> "Point":
        return total((self, other))

    def __sub__(self, other: "Point") -> "Point":
        return total((self, -other))

    def __neg__(self) -> "Point":
        if self._raw is None:
            return self
        raw = ffi.new(_PUBKEY, self._raw[0])
        _must(lib.secp256k1_ec_pubkey_negate(ctx, raw))
        return Point(raw)


IDENTITY = Point(None, bytes(POINT_SIZE))


def total(points: Iterable[Point]) -> Point:
    """Add up the points.

    A long sum costs a tenth as much for each term as a chain of `+`, which inverts at every step.
    """
    terms = [point._raw for point in points if point._raw is not None]
    raw = ffi.new(_PUBKEY)
    if terms and lib.secp256k1_ec_pubkey_combine(ctx, raw, terms, len(terms)):
        return Point(raw)
    return IDENTITY


def secret_times_g(scalar: int) -> Point:
    """Multiply G by a secret scalar. The library's table for G makes it twice as quick as `secret_times`."""
    scalar %= ORDER
    if not scalar:
        return IDENTITY
    raw = ffi.new(_PUBKEY)
    _must(lib.secp256k1_ec_pubkey_create(ctx, raw, scalar.to_bytes(SCALAR_SIZE)))
    return Point(raw)


def secret_times(scalar: int, point: Point) -> Point:
    scalar %= ORDER
    if not scalar or point._raw is None:
        return IDENTITY
    # ECDH is the library's only constant-time way in.
    return Point.decode(shared_point(point.encoded, scalar.to_bytes(SCALAR_SIZE), compressed=False))


def public_times(scalar: int, point: Point) -> Point:
    scalar %= ORDER
    if not scalar or point._raw is None:
        return IDENTITY
    if scalar == 1:
        return point
    if point is G:
        return secret_times_g(scalar)
    raw = ffi.new(_PUBKEY, point._raw[0])
    _must(lib.secp256k1_ec_pubkey_tweak_mul(ctx, raw, scalar.to_bytes(SCALAR_SIZE)))
    return Point(raw)


def public_sum(terms: Iterable[tuple[int, Point]]) -> Point:
    return total([public_times(scalar, point) for scalar, point in terms])


@cache
def generator(label: str, index: int) -> Point:
    """A point hashed from a public label, so that nobody knows its logarithm to any other."""
    raw = ffi.new(_PUBKEY)
    for attempt in count():
        compressed = _EVEN_Y + digest("generator/" + label, index, attempt)
        if lib.secp256k1_ec_pubkey_parse(ctx, raw, compressed, len(compressed)):
            break
    return Point(raw)


def _must(succeeded: int) -> None:
    if not succeeded:
        raise RuntimeError("libsecp256k1 refused a valid point or scalar")


G = secret_times_g(1)
