"""Cards as points, encrypted with ElGamal under the joint key (Barnett and Smart's mental poker).

A card is `S[suit] + rank·R`. Keeping the suit in a term of its own is what makes the void proof short.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from p2p_selbu.crypto.encoding import unpack
from p2p_selbu.crypto.errors import Unsound
from p2p_selbu.crypto.group import G, Point, generator, public_times, secret_times, total
from p2p_selbu.crypto.keys import DeckKey

SUITS = range(4)
RANKS = range(2, 15)

S = tuple(generator("suit", suit) for suit in SUITS)
R = generator("rank", 0)


@dataclass(frozen=True, slots=True)
class Ciphertext:
    """An encrypted card.

    `a = r·G` and `b = card + r·Y`, where Y is the sum of the keys whose shares are still on it.
    """

    a: Point
    b: Point

    @property
    def encoded(self) -> bytes:
        return self.a.encoded + self.b.encoded


Deck = tuple[Ciphertext, ...]


def pack_cards(cards: Iterable[Ciphertext]) -> bytes:
    return b"".join([card.encoded for card in cards])


def unpack_deck(data: bytes, size: int) -> Deck:
    points, _, _ = unpack("the deck", data, points=2 * size)
    return tuple(map(Ciphertext, points[0::2], points[1::2]))


def suit_and_rank(number: int) -> tuple[int, int]:
    suit, place = divmod(number, len(RANKS))
    return suit, RANKS[place]


@lru_cache(maxsize=4)
def fresh_deck(joint: Point) -> Deck:
    """The cards in order, encrypted with r = 1, so that every peer computes the same deck."""
    return tuple(Ciphertext(G, face + joint) for face in _numbers_by_face())


def strip(card: Ciphertext, shares: Sequence[Point]) -> Ciphertext:
    return Ciphertext(card.a, card.b - total(shares))


def open_own(key: DeckKey, card: Ciphertext) -> int:
    """The number of a card that has been stripped of every other seat's share."""
    return open_with(card, secret_times(key.secret, card.a))


def open_with(card: Ciphertext, share: Point) -> int:
    """The number of a stripped card, given the last share."""
    number = _numbers_by_face().get(card.b - share)
    if number is None:
        raise Unsound("the shares open no card")
    return number


@cache
def _numbers_by_face() -> dict[Point, int]:
    faces = (S[suit] + public_times(rank, R) for suit in SUITS for rank in RANKS)
    return {face: number for number, face in enumerate(faces)}
