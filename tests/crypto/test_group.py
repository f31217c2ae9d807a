import pytest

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
from p2p_selbu.crypto.hashing import digest
from p2p_selbu.crypto.scalars import LAMBDA
from tests.crypto import reference

Q = generator("test", 0)


@pytest.mark.parametrize("k", [0, 1, 2, -1, ORDER - 1, ORDER, ORDER + 1, int.from_bytes(digest("k")) ** 2])
def test_every_multiplication_agrees_with_the_textbook(k):
    times_q = reference.encode(reference.combine_by_hand((k, *reference.decode(Q.encoded))))
    times_g = reference.encode(reference.combine_by_hand((k, reference.G)))
    assert secret_times(k, Q).encoded == public_times(k, Q).encoded == times_q
    assert secret_times_g(k).encoded == public_times(k, G).encoded == times_g


def test_a_sum_may_be_the_identity_or_pass_through_it():
    assert Q - Q == total([]) == public_sum([(5, Q), (-5, Q)]) == IDENTITY
    assert total([Q, -Q, G]) == total([IDENTITY, G]) == G - IDENTITY == G
    assert -IDENTITY == secret_times(5, IDENTITY) == public_times(5, IDENTITY) == IDENTITY
    assert public_times(2, Q) == Q + Q


def test_arithmetic_leaves_its_operands_alone():
    point = Point.decode(Q.encoded)
    assert -point != public_times(3, point)
    assert total([point]) == Q


def test_a_point_has_one_encoding():
    x, y = Q.encoded[1:33], Q.encoded[33:]
    for other in (b"\x02" + x, b"\x06" + x + y, b"\x07" + x + y, x + y, Q.encoded + b"\0", b"", b"\0"):
        with pytest.raises(Unsound, match="uncompressed"):
            Point.decode(other)


def test_a_coordinate_is_not_reduced():
    y = pow(8, (reference.P + 1) // 4, reference.P)
    assert Point.decode(reference.encode((1, y))) != IDENTITY
    with pytest.raises(Unsound, match="not on the curve"):
        Point.decode(reference.encode((1 + reference.P, y)))


def test_lambda_is_the_cube_root_that_keeps_challenges_apart():
    assert (LAMBDA**2 + LAMBDA + 1) % ORDER == 0
