from dataclasses import replace

import pytest

from p2p_selbu.crypto.deck import Ciphertext, R, S, fresh_deck, open_own, open_with, strip
from p2p_selbu.crypto.errors import Unsound
from p2p_selbu.crypto.group import IDENTITY, G, public_times, secret_times
from p2p_selbu.crypto.shares import check_shares, make_shares
from p2p_selbu.crypto.shuffle import check_shuffle, shuffle
from tests.crypto.examples import CONTEXT, JOINT, KEY, KEYS


@pytest.fixture(scope="module")
def deck():
    deck = fresh_deck(JOINT)
    for seat, key in enumerate(KEYS):
        context = replace(CONTEXT, seat=seat)
        deck = check_shuffle(context, JOINT, deck, *shuffle(context, key, JOINT, deck))
    return deck


def stripped(cards, keys):
    shares = [check_shares(CONTEXT, key.public, cards, *make_shares(CONTEXT, key, cards)) for key in keys]
    return [strip(card, column) for card, *column in zip(cards, *shares, strict=True)]


def test_a_cards_number_is_thirteen_times_its_suit_plus_its_rank_less_two():
    assert open_with(Ciphertext(G, S[2] + public_times(10, R)), IDENTITY) == 34
    assert [open_with(card, JOINT) for card in fresh_deck(JOINT)] == list(range(52))


def test_a_deal_holds_every_card_once_in_a_new_order(deck):
    numbers = [open_own(KEYS[0], card) for card in stripped(deck, KEYS[1:])]
    assert sorted(numbers) == list(range(52)) != numbers


def test_the_table_opens_a_played_card_to_what_its_holder_saw(deck):
    (card,) = stripped(deck[:1], KEYS[1:])
    (share,) = check_shares(CONTEXT, KEYS[0].public, [card], *make_shares(CONTEXT, KEYS[0], [card]))
    assert open_with(card, share) == open_own(KEYS[0], card)


def test_all_other_seats_together_open_none_of_a_hand(deck):
    for card in [*deck[:10], *stripped(deck[:10], KEYS[1:])]:
        for secret in (0, KEYS[1].secret, KEYS[2].secret, KEYS[1].secret + KEYS[2].secret):
            with pytest.raises(Unsound, match="no card"):
                open_with(card, secret_times(secret, card.a))


@pytest.mark.parametrize("face", [IDENTITY, S[0], S[0] + R, S[3] + public_times(15, R)])
def test_a_point_that_is_no_card_is_refused(face):
    with pytest.raises(Unsound, match="no card"):
        open_own(KEY, Ciphertext(G, face + KEY.public))


def test_shares_that_cancel_are_harmless(deck):
    assert strip(deck[0], [G, -G]) == deck[0]
    with pytest.raises(Unsound, match="no card"):
        open_own(KEY, strip(deck[0], [deck[0].b]))
