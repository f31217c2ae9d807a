"""Packs and unpacks points, scalars and challenges at fixed widths. A proof's statement fixes every count."""

from collections.abc import Iterable

from p2p_selbu.crypto.errors import Unsound
from p2p_selbu.crypto.group import ORDER, POINT_SIZE, SCALAR_SIZE, Point
from p2p_selbu.crypto.scalars import CHALLENGE_SIZE


def pack_points(points: Iterable[Point]) -> bytes:
    return b"".join([point.encoded for point in points])


def pack_scalars(scalars: Iterable[int]) -> bytes:
    return b"".join([(scalar % ORDER).to_bytes(SCALAR_SIZE) for scalar in scalars])


def unpack(
    what: str, data: bytes, *, points: int = 0, challenges: int = 0, scalars: int = 0
) -> tuple[list[Point], list[bytes], list[int]]:
    """Read exactly that many points, then challenges, then scalars."""
    points_end = points * POINT_SIZE
    challenges_end = points_end + challenges * CHALLENGE_SIZE
    size = challenges_end + scalars * SCALAR_SIZE
    if len(data) != size:
        raise Unsound(f"{what}: {len(data)} bytes where {size} are due")
    numbers = [int.from_bytes(field) for field in _cut(data[challenges_end:], SCALAR_SIZE)]
    if any(number >= ORDER for number in numbers):
        raise Unsound(f"{what}: a scalar is out of range")
    try:
        decoded = [Point.decode(field) for field in _cut(data[:points_end], POINT_SIZE)]
    except Unsound as fault:
        raise Unsound(f"{what}: {fault}") from None
    return decoded, _cut(data[points_end:challenges_end], CHALLENGE_SIZE), numbers


def _cut(data: bytes, width: int) -> list[bytes]:
    return [data[start : start + width] for start in range(0, len(data), width)]
