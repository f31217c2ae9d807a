import pytest

from p2p_selbu.crypto import keys
from p2p_selbu.crypto.encoding import pack_scalars
from p2p_selbu.crypto.errors import Unsound
from p2p_selbu.crypto.group import G, generator, public_sum, secret_times_g
from p2p_selbu.crypto.hashing import digest
from p2p_selbu.crypto.keys import DeckKey, check_possession, joint_key, prove_possession
from p2p_selbu.crypto.scalars import as_scalar
from tests.crypto.examples import CONTEXT, KEY, KEYS, OTHER_KEY, inverse


def test_possession_gives_the_key():
    assert check_possession(CONTEXT, KEY.public.encoded, prove_possession(CONTEXT, KEY)) == KEY.public


def test_a_key_chosen_to_cancel_the_others_cannot_be_proved():
    rogue = DeckKey(digest("rogue"))
    rogue.public = rogue.public - KEYS[0].public - KEYS[1].public
    assert joint_key([KEYS[0].public, KEYS[1].public, rogue.public]) == secret_times_g(rogue.secret)
    with pytest.raises(Unsound, match="does not hold"):
        check_possession(CONTEXT, rogue.public.encoded, prove_possession(CONTEXT, rogue))


def test_keys_that_sum_to_the_identity_are_refused():
    with pytest.raises(Unsound, match="cancel"):
        joint_key([KEY.public, OTHER_KEY.public, -(KEY.public + OTHER_KEY.public)])


def test_a_key_chosen_after_the_challenge_is_refused(monkeypatch):
    statement, t = keys._statement(CONTEXT, G), generator("unknown logarithm", 0)
    c, s = keys._challenge(statement, t), 12345
    forged = public_sum([(s * inverse(as_scalar(c)), G), (-inverse(as_scalar(c)), t)])
    with pytest.raises(Unsound, match="does not hold"):
        check_possession(CONTEXT, forged.encoded, c + pack_scalars([s]))

    # The forgery is real: it passes once the challenge leaves the key out.
    monkeypatch.setattr(keys, "_statement", lambda *_: statement)
    assert check_possession(CONTEXT, forged.encoded, c + pack_scalars([s])) == forged


def test_a_first_move_arranged_to_be_the_identity_is_just_a_bad_proof():
    c = bytes(range(16))
    with pytest.raises(Unsound, match="does not hold"):
        check_possession(CONTEXT, KEY.public.encoded, c + pack_scalars([as_scalar(c) * KEY.secret]))


def test_a_short_seed_is_refused():
    with pytest.raises(ValueError, match="32 bytes"):
        DeckKey(b"short")
