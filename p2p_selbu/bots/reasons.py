"""Why a hinted move makes sense, as one fact of the position that the player can check.

The strong bot has no reasons of its own to give. So a reason claims only what follows from the cards
that the seat has seen, and there is one for every legal move.
"""

from collections.abc import Iterable
from typing import NamedTuple

from p2p_selbu.game.cards import DECK, KING, Card
from p2p_selbu.game.events import Seat
from p2p_selbu.game.round import Round
from p2p_selbu.game.trick import is_trump, legal_cards, strength
from p2p_selbu.game.view import Move, View


class Reason(NamedTuple):
    """The key of a text, and the facts that fill its blanks."""

    key: str
    facts: tuple[tuple[str, object], ...] = ()


def reason(view: View, move: Move) -> Reason:
    round_ = view.game.round
    assert round_ is not None and view.seat is not None
    if isinstance(move, Card):
        return _for_card(view, round_, view.seat, move)
    return _for_bid(view, round_, move)


def _because(name: str, **facts: object) -> Reason:
    return Reason(f"hint.{name}", tuple(facts.items()))


def _for_bid(view: View, round_: Round, bid: int) -> Reason:
    if round_.is_forehead:
        shown = [card for card in view.foreheads if card]
        return _because("forehead", count=sum(is_trump(card, round_.trump) for card in shown))
    strong = [card for card in view.hand if is_trump(card, round_.trump) or card.rank >= KING]
    sure = [card for card in strong if is_trump(card, round_.trump) and not _better(view, round_, card)]
    if sure and len(sure) in (bid, len(strong)):
        return _because("sure-trumps", count=len(sure))
    if bid > len(strong):
        return _because("few-players", count=round_.cards, players=len(round_.seats))
    if not strong:
        return _because("weak-hand")
    return _because("strong-cards" if bid == len(strong) else "some-lose", count=len(strong))


def _for_card(view: View, round_: Round, seat: Seat, card: Card) -> Reason:
    legal, need = legal_cards(view.hand, round_.led), round_.needs(seat)
    if len(legal) == 1:
        return _because("forced")
    if round_.is_bust(seat):
        bid = round_.bid(seat)
        misses = {view.game.rules.points(bid, took) for took in range(round_.cards + 1) if took != bid}
        return _because(_spoiling(view, round_, seat, card) if len(misses) == 1 else "bust-points")
    losers = [each for each in legal if not _is_ahead(round_, each)]
    if card in losers:
        return _for_loser(view, round_, card, losers, need)
    threats = _threats(view, round_, seat, card)
    if not threats:
        return _because("win", count=need) if need else _because("one-too-many")
    if need == 0:
        return _because("can-be-beaten", count=len(threats))
    return _because("ahead" if round_.trick else _lead(view, round_, card, threats), count=need)


def _for_loser(view: View, round_: Round, card: Card, losers: Iterable[Card], need: int) -> Reason:
    """Say why this card is played, of those that lose the trick."""
    power = {each: (is_trump(each, round_.trump), each.rank) for each in losers}
    low, high = min(power, key=power.__getitem__), max(power, key=power.__getitem__)
    later = round_.tricks_left - 1
    if need > later:
        return _because("bid-goes")
    if need == 0 and card.rank == max(each.rank for each in power):
        return _because("lose-highest")
    if need and power[card] == power[low] < power[high]:
        return _because("keep-high", count=need, card=high)
    if len(power) > 1 and sum(each.suit == card.suit for each in view.hand) == 1:
        return _because("last-of-suit", suit=card.suit)
    if need == 0:
        return _because("lose")
    if need == later or power[low] == power[high]:
        return _because("let-go", count=need, later=later)
    if power[card] == power[high]:
        return _because("shed-high", count=need, later=later)
    return _because("keep-both", low=low, high=high)


def _spoiling(view: View, round_: Round, seat: Seat, card: Card) -> str:
    """Say what a bust seat's card does to those who can still make their bids."""
    needs = {other: round_.needs(other) for other in round_.seats if not round_.is_bust(other)}
    holder = needs.get(round_.winning.seat) if round_.trick else None
    if not _is_ahead(round_, card):
        return "bust-give" if holder == 0 else "bust"
    if holder:
        return "bust-take"
    if not _threats(view, round_, seat, card):
        return "bust-win" if any(needs.values()) else "bust"
    return "bust-low" if 0 in needs.values() and not round_.trick else "bust"


def _lead(view: View, round_: Round, card: Card, threats: Iterable[Card]) -> str:
    if not is_trump(card, round_.trump) and all(is_trump(each, round_.trump) for each in threats):
        return "only-trump"
    power = {each: strength(each, each.suit, round_.trump) for each in view.hand}
    return "strongest" if power[card] == max(power.values()) else "keep-stronger"


def _is_ahead(round_: Round, card: Card) -> bool:
    """Whether the card beats those in the trick so far. A lead does."""
    led = card.suit if round_.led is None else round_.led
    own = strength(card, led, round_.trump)
    return all(own > strength(play.card, led, round_.trump) for play in round_.trick)


def _better(view: View, round_: Round, card: Card) -> list[Card]:
    """The cards that the seat has not seen, and that would beat this one in the open trick."""
    led = card.suit if round_.led is None else round_.led
    plays = (*(play for trick in round_.taken for play in trick.plays), *round_.trick)
    seen, own = {*view.hand, *(play.card for play in plays)}, strength(card, led, round_.trump)
    return [each for each in DECK if each not in seen and strength(each, led, round_.trump) > own]


def _threats(view: View, round_: Round, seat: Seat, card: Card) -> list[Card]:
    """The better cards that someone who has yet to play may hold."""
    later = set(round_.seats) - {seat, *(play.seat for play in round_.trick)}
    voids = [round_.voids(other) for other in later]
    return [each for each in _better(view, round_, card) if any(each.suit not in void for void in voids)]
