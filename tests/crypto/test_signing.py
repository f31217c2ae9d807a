import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from p2p_selbu.crypto.hashing import digest
from p2p_selbu.crypto.signing import Signer, is_signed, is_sound_key

SIGNER = Signer(digest("seed"))
SIGNATURE = SIGNER.sign("step", b"vri")

P = 2**255 - 19
BASE_ORDER = 2**252 + 27742317777372353535851937790883648493
Y_OF_ORDER_8 = 0x05FC536D880238B13933C6D305ACDFD5F098EFF289F4C345B027B2C28F95E826


def key(y, sign=0):
    return (y + (sign << 255)).to_bytes(32, "little")


def each_bit_flipped(data):
    return [(int.from_bytes(data) ^ 1 << bit).to_bytes(len(data)) for bit in range(8 * len(data))]


def test_a_signature_holds_only_for_its_key_tag_and_payload():
    assert is_signed(SIGNER.public, "step", b"vri", SIGNATURE)
    assert not is_signed(Signer(digest("other")).public, "step", b"vri", SIGNATURE)
    assert not is_signed(SIGNER.public, "chat", b"vri", SIGNATURE)
    assert not is_signed(SIGNER.public, "step", b"ryk", SIGNATURE)
    assert not is_signed(SIGNER.public, "stepv", b"ri", SIGNATURE)


def test_every_bit_of_a_signature_and_its_key_is_checked():
    assert not any(is_signed(SIGNER.public, "step", b"vri", each) for each in each_bit_flipped(SIGNATURE))
    assert not any(is_signed(each, "step", b"vri", SIGNATURE) for each in each_bit_flipped(SIGNER.public))


def test_nobody_can_make_a_second_signature_by_adding_the_order():
    s = int.from_bytes(SIGNATURE[32:], "little") + BASE_ORDER
    assert not is_signed(SIGNER.public, "step", b"vri", SIGNATURE[:32] + s.to_bytes(32, "little"))


def test_honest_keys_are_sound():
    assert all(is_sound_key(Signer(digest("seed", i)).public) for i in range(100))


@pytest.mark.parametrize("sign", [0, 1])
@pytest.mark.parametrize("y", [1, P - 1, 0, Y_OF_ORDER_8, P - Y_OF_ORDER_8])
def test_keys_of_small_order_are_refused(y, sign):
    assert not is_sound_key(key(y, sign))


def test_the_signature_that_fits_every_message_is_refused():
    assert not is_signed(key(1), "step", b"anything", key(1) + bytes(32))


def test_a_key_has_one_encoding():
    assert is_sound_key(key(3))
    assert not any(is_sound_key(key(y, sign)) for y in range(P, 2**255) for sign in (0, 1))


@pytest.mark.parametrize("public", [key(2), b"", SIGNER.public[:-1], SIGNER.public + b"\0"])
def test_a_key_off_the_curve_or_of_the_wrong_size_is_refused(public):
    assert not is_sound_key(public)


@settings(derandomize=True, deadline=None)
@given(st.just(SIGNER.public) | st.binary(max_size=40), st.binary(max_size=70))
def test_garbage_is_no_signature(public, signature):
    assert not is_signed(public, "step", b"vri", signature)


def test_a_short_seed_is_refused():
    with pytest.raises(ValueError, match="32 bytes"):
        Signer(b"short")
