import pytest

from p2p_selbu.crypto import void
from p2p_selbu.crypto.deck import pack_cards
from p2p_selbu.crypto.encoding import pack_scalars, unpack
from p2p_selbu.crypto.errors import Unsound
from p2p_selbu.crypto.group import ORDER
from p2p_selbu.crypto.keys import DeckKey
from p2p_selbu.crypto.scalars import as_scalar
from p2p_selbu.crypto.void import check_void, prove_void
from tests.crypto import reference
from tests.crypto.examples import CONTEXT, KEY, OTHER_KEY, encrypted

HEARTS = 2
HEART, NO_HEARTS = 30, [0, 14, 51]


@pytest.mark.parametrize("suit", range(4))
def test_every_card_of_the_other_suits_can_be_proved(suit):
    numbers = [number for number in range(52) if number // 13 != suit]
    cards = encrypted(numbers, KEY.public)
    proof = prove_void(CONTEXT, KEY, suit, cards, numbers)
    assert len(proof) == 240 * 39
    check_void(CONTEXT, KEY.public, suit, cards, proof)


@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize("claim", [HEART - 26, HEART - 13, HEART + 13])
def test_a_card_of_the_suit_cannot_pass_for_another(place, claim):
    held, claimed = list(NO_HEARTS), list(NO_HEARTS)
    held[place], claimed[place] = HEART, claim
    cards = encrypted(held, KEY.public)
    with pytest.raises(Unsound, match="does not hold"):
        check_void(CONTEXT, KEY.public, HEARTS, cards, prove_void(CONTEXT, KEY, HEARTS, cards, claimed))


@pytest.mark.parametrize("place", range(3))
def test_every_card_must_answer_the_challenge(place, monkeypatch):
    """The cheat proves the other cards truly, and simulates all three branches of its heart."""
    held = [HEART if i == place else number for i, number in enumerate(NO_HEARTS)]
    cards = encrypted(held, KEY.public)
    monkeypatch.setattr(void, "suit_and_rank", lambda n: (None if n == HEART else n // 13, n % 13 + 2))
    proof = prove_void(CONTEXT, KEY, HEARTS, cards, held)
    with pytest.raises(Unsound, match="does not hold"):
        check_void(CONTEXT, KEY.public, HEARTS, cards, proof)


def test_a_hand_cannot_be_opened_with_another_secret():
    # Under the other key these are no hearts, but that is not the key that the seat holds.
    cards = encrypted(NO_HEARTS, OTHER_KEY.public)
    cheat = DeckKey(bytes(32))
    cheat.secret, cheat.public = OTHER_KEY.secret, KEY.public
    with pytest.raises(Unsound, match="does not hold"):
        check_void(CONTEXT, KEY.public, HEARTS, cards, prove_void(CONTEXT, cheat, HEARTS, cards, NO_HEARTS))


def test_a_proof_for_part_of_the_hand_is_refused():
    cards = encrypted([*NO_HEARTS, HEART], KEY.public)
    with pytest.raises(Unsound, match="720 bytes where 960 are due"):
        check_void(CONTEXT, KEY.public, HEARTS, cards, prove_void(CONTEXT, KEY, HEARTS, cards[:3], NO_HEARTS))


def test_first_moves_arranged_to_be_the_identity_are_just_a_bad_proof():
    cards = encrypted([0], KEY.public)
    c = bytes(range(16))
    y, z = as_scalar(c) * KEY.secret, as_scalar(c) * 2
    for proof in (c * 3 + pack_scalars([y, z] * 3), bytes(240)):
        assert not reference.void_holds(CONTEXT.parts, KEY.public.encoded, HEARTS, pack_cards(cards), proof)
        with pytest.raises(Unsound, match="does not hold"):
            check_void(CONTEXT, KEY.public, HEARTS, cards, proof)


def test_no_branch_has_a_blank_or_shared_value_that_gives_it_away():
    cards = encrypted(NO_HEARTS, KEY.public)
    proof = prove_void(CONTEXT, KEY, HEARTS, cards, NO_HEARTS)
    _, challenges, scalars = unpack("proof", proof, challenges=9, scalars=18)
    assert len(set(challenges)) == 9
    assert len(set(scalars)) == 18
    assert all(int.from_bytes(c) > 2**96 for c in challenges)
    assert all(2**224 < scalar < ORDER - 2**224 for scalar in scalars)


def test_two_tries_at_one_statement_share_no_nonce():
    cards = encrypted([0], KEY.public)
    tries = [prove_void(CONTEXT, KEY, HEARTS, cards, [number]) for number in (0, 13)]
    assert len({field for proof in tries for field in reference.cut(proof, 16)}) == 2 * 15


@pytest.mark.parametrize("numbers", [[0, HEART, 51], [0, 14]])
def test_an_honest_seat_will_not_try_to_prove_what_is_false(numbers):
    with pytest.raises(ValueError, match="another suit"):
        prove_void(CONTEXT, KEY, HEARTS, encrypted([0, HEART, 51], KEY.public), numbers)


@pytest.mark.parametrize("suit", [-1, 4])
def test_there_are_four_suits(suit):
    with pytest.raises(Unsound, match="no suit"):
        check_void(CONTEXT, KEY.public, suit, encrypted([0], KEY.public), bytes(240))
