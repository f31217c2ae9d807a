"""The 52 cards. They sort as a hand is shown: clubs, diamonds, hearts, spades, low to high."""

from enum import IntEnum
from typing import NamedTuple

_SUIT_LETTERS = "CDHS"
_RANK_LETTERS = "23456789TJQKA"

TEN, JACK, QUEEN, KING, ACE = range(10, 15)
RANKS = range(2, ACE + 1)


class Suit(IntEnum):
    """The four suits, in the order in which a hand is sorted."""

    CLUBS = 0
    DIAMONDS = 1
    HEARTS = 2
    SPADES = 3

    @property
    def symbol(self) -> str:
        return "♣♦♥♠"[self]


class Card(NamedTuple):
    """A suit, and a rank from 2 to the ace at 14."""

    suit: Suit
    rank: int

    @property
    def code(self) -> str:
        """The card's two letters, as in the JSON lines: `HT`."""
        return _SUIT_LETTERS[self.suit] + _RANK_LETTERS[self.rank - 2]

    @property
    def number(self) -> int:
        """The card's index in `DECK`."""
        return self.suit * len(RANKS) + self.rank - 2


DECK = tuple(Card(suit, rank) for suit in Suit for rank in RANKS)
BY_CODE = {card.code: card for card in DECK}
