import itertools
import random
from collections import Counter

import pytest

from p2p_selbu.game.cards import DECK, Suit
from p2p_selbu.game.trick import draw_trump, is_doske, legal_cards, winning_place
from tests.game.scripted import cards


def winner(trick, trump=""):
    return trick.split()[winning_place(cards(trick), cards(trump))]


def drawing(codes):
    draws = iter(cards(codes))
    return lambda below: DECK.index(next(draws))


def test_the_deck_is_52_cards_in_the_order_of_a_hand():
    assert [card.code for card in DECK] == [suit + rank for suit in "CDHS" for rank in "23456789TJQKA"]
    assert sorted(DECK) == list(DECK)
    assert [card.number for card in DECK] == list(range(52))


def test_the_highest_card_of_the_suit_led_wins_and_ace_is_high():
    assert winner("D2 DK DA DQ", "S5") == "DA"


def test_a_discard_never_wins():
    assert winner("D2 HA CA", "S5") == "D2"


def test_the_lowest_trump_beats_the_ace_led():
    assert winner("DA S2 DK", "S5") == "S2"


def test_the_highest_trump_wins():
    assert winner("DA S2 SJ S9", "S5") == "SJ"


def test_without_trump_only_the_suit_led_can_win():
    assert winner("D3 SA D2") == "D3"


def test_undertrump_ten_beats_overtrump_nine():
    assert winner("D6 CT S9", "C2 S2") == "CT"


def test_overtrump_ten_beats_undertrump_ten():
    assert winner("D6 CT ST", "C2 S2") == "ST"
    assert winner("D6 ST CT", "C2 S2") == "ST"


def test_undertrump_five_led_beats_overtrump_four_and_a_side_ace():
    assert winner("C5 S4 DA", "C2 S2") == "C5"


def test_a_higher_undertrump_beats_the_overtrump_led():
    assert winner("S4 C5", "C2 S2") == "C5"


def test_the_ranks_of_the_cards_shown_mean_nothing():
    for under, over in itertools.product("29A", repeat=2):
        assert winner("D6 CT ST", f"C{under} S{over}") == "ST"


def test_the_suit_led_must_be_followed():
    assert legal_cards(cards("SA H9 C2 H3"), Suit.HEARTS) == cards("H3 H9")


def test_each_trump_suit_is_a_suit_of_its_own_to_follow():
    assert legal_cards(cards("C2 SA D5"), Suit.CLUBS) == cards("C2")


def test_a_seat_that_cannot_follow_may_play_anything():
    assert legal_cards(cards("SA D5"), Suit.CLUBS) == cards("D5 SA")


def test_the_leader_may_play_anything():
    assert legal_cards(cards("SA C2 D5"), None) == cards("C2 D5 SA")


@pytest.mark.parametrize(("rule", "shown"), [("none", ""), ("one", "H7"), ("setesdal", "H7 C2")])
def test_the_trump_rule_says_how_many_cards_are_shown(rule, shown):
    assert draw_trump(rule, drawing("H7 C2 S3")) == cards(shown)


def test_an_overtrump_of_the_same_suit_is_drawn_again():
    assert draw_trump("setesdal", drawing("H7 HA H7 D4")) == cards("H7 D4")


def test_every_pair_of_trump_suits_is_as_likely():
    rng = random.Random(1)
    pairs = Counter(tuple(card.suit for card in draw_trump("setesdal", rng.randrange)) for _ in range(6000))
    assert set(pairs) == set(itertools.permutations(Suit, 2))
    assert sum((count - 500) ** 2 / 500 for count in pairs.values()) < 31.3  # χ², 11 degrees, p = 0.001


@pytest.mark.parametrize(("trump", "suits"), [("", "CDHS"), ("H2", "CDS"), ("C2 S2", "DH")])
def test_doske_cards_are_eight_to_jack_outside_trump(trump, suits):
    marked = [card.code for card in DECK if is_doske(card, cards(trump))]
    assert marked == [suit + rank for suit in suits for rank in "89TJ"]
