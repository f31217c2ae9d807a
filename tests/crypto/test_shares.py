import pytest

from p2p_selbu.crypto import shares
from p2p_selbu.crypto.deck import Ciphertext, R
from p2p_selbu.crypto.encoding import pack_points, pack_scalars
from p2p_selbu.crypto.errors import Unsound
from p2p_selbu.crypto.group import public_sum, public_times, secret_times, secret_times_g
from p2p_selbu.crypto.hashing import Stream
from p2p_selbu.crypto.scalars import as_scalar, draw_weights
from p2p_selbu.crypto.shares import check_shares, make_shares
from tests.crypto.examples import CONTEXT, JOINT, KEY, OTHER_KEY, encrypted, inverse

CARDS = encrypted([4, 20, 33], JOINT)
TRUE = [secret_times(KEY.secret, card.a) for card in CARDS]


def check_claim(points, secret=KEY.secret):
    """Prove the given shares as an honest seat would, true or not."""
    statement = shares._statement(CONTEXT, KEY.public, CARDS, pack_points(points))
    a = shares._fold(statement, [card.a for card in CARDS])
    c = shares._challenge(statement, secret_times_g(99), secret_times(99, a))
    proof = c + pack_scalars([99 + as_scalar(c) * secret])
    return check_shares(CONTEXT, KEY.public, CARDS, pack_points(points), proof)


@pytest.mark.parametrize("n", [0, 1, 2, 3])
def test_a_share_is_the_secret_times_the_first_half_of_the_card(n):
    made = make_shares(CONTEXT, KEY, CARDS[:n])
    assert check_shares(CONTEXT, KEY.public, CARDS[:n], *made) == tuple(TRUE[:n])


@pytest.mark.parametrize("place", range(3))
def test_one_false_share_among_true_ones_is_refused(place):
    assert check_claim(TRUE) == tuple(TRUE)
    with pytest.raises(Unsound, match="does not hold"):
        check_claim([share + R if i == place else share for i, share in enumerate(TRUE)])


@pytest.mark.parametrize(
    "false", [[TRUE[0] + R, TRUE[1] - R, TRUE[2]], [TRUE[0], TRUE[2], TRUE[1]]], ids=["cancelling", "swapped"]
)
def test_false_shares_with_the_true_sum_are_refused(false):
    with pytest.raises(Unsound, match="does not hold"):
        check_claim(false)


def test_shares_of_another_secret_are_refused():
    with pytest.raises(Unsound, match="does not hold"):
        check_claim([secret_times(OTHER_KEY.secret, card.a) for card in CARDS], OTHER_KEY.secret)


def test_false_shares_chosen_after_the_weights_are_refused(monkeypatch):
    statement = shares._statement(CONTEXT, KEY.public, CARDS, pack_points(TRUE))
    (weight,) = draw_weights(Stream("shares/weights", statement), 1)
    false = [TRUE[0] + public_times(weight, R), TRUE[1] - R, TRUE[2]]
    with pytest.raises(Unsound, match="does not hold"):
        check_claim(false)

    # The forgery is real: it passes once the statement leaves the shares out.
    monkeypatch.setattr(shares, "_statement", lambda *_: statement)
    assert check_claim(false) == tuple(false)


def test_a_false_share_chosen_after_the_challenge_is_refused(monkeypatch):
    statement = shares._statement(CONTEXT, KEY.public, CARDS[:1], TRUE[0].encoded)
    c = shares._challenge(statement, secret_times_g(99), R)
    e = as_scalar(c)
    s = 99 + e * KEY.secret
    false = public_sum([(s * inverse(e), CARDS[0].a), (-inverse(e), R)])
    claim = CONTEXT, KEY.public, CARDS[:1], false.encoded, c + pack_scalars([s])
    with pytest.raises(Unsound, match="does not hold"):
        check_shares(*claim)

    monkeypatch.setattr(shares, "_statement", lambda *_: statement)
    assert check_shares(*claim) == (false,) != (TRUE[0],)


def test_a_shuffler_who_makes_cards_cancel_cannot_fail_an_honest_seat():
    cards = [CARDS[0], Ciphertext(-CARDS[0].a, CARDS[1].b), CARDS[0]]
    made = make_shares(CONTEXT, KEY, cards)
    assert check_shares(CONTEXT, KEY.public, cards, *made) == (TRUE[0], -TRUE[0], TRUE[0])
