import subprocess
import sys
from collections import Counter

import pytest

from p2p_selbu.crypto.hashing import Stream, commit, digest
from tests.crypto.examples import CONTEXT, OTHER_CONTEXTS, chi_square

SALT = digest("salt")
# A fair draw among 24 outcomes passes this one time in a thousand.
CHI_SQUARE_23 = 49.73


def test_no_two_lists_of_parts_hash_alike():
    inputs = [
        ("t",),
        ("t", b""),
        ("t", b"", b""),
        ("t", b"12"),
        ("t", b"1", b"2"),
        ("t", b"12", b""),
        ("t1", b"2"),
        ("t12",),
        ("t", 12),
        ("t", -12),
        ("t", 1, 2),
        ("t", 0),
        ("t", b"\0"),
        ("t", 2**64),
        ("t", b"1b\0\0\0\0\0\0\0\x012"),
    ]
    assert len({digest(*each) for each in inputs}) == len(inputs)


@pytest.mark.parametrize("part", OTHER_CONTEXTS)
def test_a_commitment_copied_to_another_table_step_or_seat_does_not_open(part):
    assert commit("bid", OTHER_CONTEXTS[part], 3, SALT) != commit("bid", CONTEXT, 3, SALT)


@pytest.mark.parametrize(
    ("purpose", "value", "salt"),
    [("lot", 3, SALT), ("bid", 4, SALT), ("bid", b"3", SALT), ("bid", 3, bytes(32))],
)
def test_a_commitment_binds_its_purpose_value_and_salt(purpose, value, salt):
    assert commit(purpose, CONTEXT, value, salt) != commit("bid", CONTEXT, 3, SALT)


def test_a_stream_is_the_same_however_it_is_cut():
    stream = Stream("t", 1)
    assert b"".join(stream.take(n) for n in (0, 1, 31, 33, 0, 64, 7)) == Stream("t", 1).take(136)


def test_streams_differ_by_tag_and_by_part():
    assert len({Stream(*each).take(32) for each in [("t", 1), ("u", 1), ("t", 2), ("t",)]}) == 4


def test_below_does_not_favour_low_numbers():
    # A remainder of one byte would land in the first third of 192 half of the time.
    stream = Stream("below")
    eighths = Counter(stream.below(192) // 8 for _ in range(6000))
    assert set(eighths) == set(range(24))
    assert chi_square(eighths, 24) < CHI_SQUARE_23


@pytest.mark.parametrize("bound", [0, -1])
def test_below_refuses_an_empty_range(bound):
    with pytest.raises(ValueError, match="no number"):
        Stream("t").below(bound)


@pytest.mark.parametrize("n", [0, 1, 2, 52])
def test_a_permutation_holds_each_number_once(n):
    assert sorted(Stream("t").permutation(n)) == list(range(n))


def swap_each_with_any(stream, n):
    """The classic biased shuffle."""
    order = list(range(n))
    for i in range(n):
        j = stream.below(n)
        order[i], order[j] = order[j], order[i]
    return order


@pytest.mark.parametrize(("permute", "fair"), [(Stream.permutation, True), (swap_each_with_any, False)])
def test_all_orders_of_four_cards_are_equally_likely(permute, fair):
    orders = Counter(tuple(permute(Stream("order", i), 4)) for i in range(12_000))
    assert (chi_square(orders, 24) < CHI_SQUARE_23) == fair


def test_hashing_loads_no_curve():
    code = "import sys, p2p_selbu.crypto.hashing; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"btclib_secp256k1", "cryptography"} & set(loaded.split())
