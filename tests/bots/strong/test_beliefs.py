import numpy as np

from p2p_selbu.bots.compact_view import CompactView
from p2p_selbu.bots.strong.beliefs import imagine
from p2p_selbu.bots.strong.worlds import IN_SUIT, mask
from p2p_selbu.game.cards import Suit
from tests.bots.tables import cards, position


def guesses(view):
    return imagine(CompactView.of(view), 300, np.random.default_rng(1)).held


def holding(hands, codes):
    return np.bitwise_count(hands & mask(card.number for card in cards(codes))).mean()


def test_guessed_hands_are_whole_apart_and_keep_to_the_voids():
    played = "HA D2 H3 C2 H2 D3 H9 C3 D5"
    held = guesses(position("HA H2 S5 D9 C9", bids=(1, 1, 1, 1), played=played + " DT"))
    assert (np.bitwise_count(held).T == [3, 3, 2, 2]).all()
    assert (np.bitwise_count(np.bitwise_or.reduce(held, axis=0)) == 10).all()
    assert not (held[[1, 3]] & IN_SUIT[Suit.HEARTS]).any()
    assert holding(held, played) == 0
    assert (held[2] & IN_SUIT[Suit.HEARTS]).any()


def test_a_high_bid_is_read_as_high_trumps():
    held = guesses(position("H5 D5 C5", bids=(0, 2, 0, 0)))
    assert holding(held[1], "SA SK SQ SJ") > 4 * holding(held[2], "SA SK SQ SJ")


def test_the_card_that_named_the_trump_may_be_in_a_hand():
    assert holding(guesses(position("H5 D5 C5", trump="SA", bids=(0, 2, 0, 0)))[1], "SA") > 0


def test_a_seat_that_threw_a_middling_card_while_full_is_read_as_having_no_higher():
    def high_cards(thrown):
        held = guesses(position("HA D5 C5", bids=(2, 0, 1, 0), played=f"HA {thrown} H3 H4"))
        return holding(held[1], "DK DQ DJ CK CQ CJ")

    assert high_cards("D7") < high_cards("DA")
