"""Trump, following suit, and who takes a trick.

`trump` has one card for each trump suit: none, one, or the undertrumf and then the overtrumf. It is
the card that was shown, or the suit's ace where the rules name the suit.
"""

from collections.abc import Callable, Iterable, Sequence

from p2p_selbu.game.cards import ACE, DECK, JACK, KING, Card, Suit
from p2p_selbu.game.rules import LISTED_TRUMPS, SHOWN_TRUMPS

Trump = tuple[Card, ...]


def draw_trump(rule: str, below: Callable[[int], int]) -> Trump:
    """Draw the cards that are turned up for trump. `below(n)` is a fair draw from `range(n)`."""
    shown: list[Card] = []
    while len(shown) < SHOWN_TRUMPS.get(rule, 0):
        card = DECK[below(len(DECK))]
        if not is_trump(card, shown):
            shown.append(card)
    return tuple(shown)


def trump_of(rule: str, round_number: int, shown: Trump) -> Trump:
    """The trump of a round, counted from 1, in which these cards were shown."""
    if rule in SHOWN_TRUMPS:
        return () if rule == "pictures-none" and JACK <= shown[0].rank <= KING else shown
    listed = rule.split(",")
    suit = LISTED_TRUMPS[listed[(round_number - 1) % len(listed)]]
    return () if suit is None else (Card(suit, ACE),)


def is_trump(card: Card, trump: Sequence[Card]) -> bool:
    return any(card.suit == shown.suit for shown in trump)


def is_doske(card: Card, trump: Trump) -> bool:
    """Whether the card is a doske: too high to be sure of losing and too low to be sure of winning."""
    return 8 <= card.rank <= JACK and not is_trump(card, trump)


def legal_cards(hand: Iterable[Card], led: Suit | None) -> tuple[Card, ...]:
    cards = tuple(sorted(hand))
    return tuple(card for card in cards if card.suit == led) or cards


def strength(card: Card, led: Suit, trump: Trump) -> int:
    """The card's strength in a trick, where the strongest wins. One that neither follows nor trumps has 0."""
    for over, shown in enumerate(trump):
        if card.suit == shown.suit:
            return 100 + 2 * card.rank + over
    return card.rank if card.suit == led else 0


def winning_place(cards: Sequence[Card], trump: Trump) -> int:
    """Which of the cards, in the order played, takes the trick."""
    return max(range(len(cards)), key=lambda place: strength(cards[place], cards[0].suit, trump))
