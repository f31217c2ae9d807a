"""Rules out the moves that no decent player makes, before any estimate can favour them."""

from p2p_selbu.bots.compact_view import SUIT, CompactView
from p2p_selbu.game.cards import DECK

_DANGER = 8  # from this rank up, a card may take a trick that is not wanted


def sensible(position: CompactView) -> tuple[int, ...]:
    """The legal moves that are not plain blunders. Never empty."""
    if position.is_bidding:
        floor = len(sure_trumps(position))
        kept = [bid for bid in position.legal if bid >= floor or not pays_to_make(position, floor)]
    elif pays_to_make(position, position.bids[position.me]):
        kept = _sensible_cards(position)
    else:
        kept = []
    return tuple(kept) or position.legal


def distinct(position: CompactView, moves: tuple[int, ...]) -> tuple[int, ...]:
    """Keep one of each set of equivalent moves: cards of a suit with no live card between them."""
    rivals, outranks = (*position.unseen, *position.trick), position.ranking.outranks
    kinds: dict[object, int] = {}
    for move in moves:
        kind = move if position.is_bidding else (SUIT[move], sum(outranks(other, move) for other in rivals))
        kinds.setdefault(kind, move)
    return tuple(kinds.values())


def sure_trumps(position: CompactView) -> list[int]:
    """The trumps in hand that no card still out can beat. Each takes a trick, wanted or not."""
    rivals = (*position.unseen, *position.trick)
    return [c for c in position.hand if position.ranking.is_trump(c) and _is_top(position, c, rivals)]


def _sensible_cards(position: CompactView) -> list[int]:
    if position.need == position.left and not position.trick:
        # Every trick is needed, so the lead is the best of its suit, and no side card that
        # can be beaten goes before one that cannot.
        tops = list({SUIT[card]: card for card in position.legal}.values())
        masters = [card for card in tops if _is_top(position, card, position.unseen)]
        return [card for card in tops if not masters or card in masters or position.ranking.is_trump(card)]
    if position.need == 1 and position.trick and (sure := sure_trumps(position)):
        # A sure trump will take the last trick needed, so this is the chance to be rid of a high card.
        strength = position.ranking.strength[SUIT[position.trick[0]]]
        best = max(strength[card] for card in position.trick)
        dangers = [card for card in position.legal if strength[card] < best and DECK[card].rank >= _DANGER]
        if len(sure) == 1 and dangers:
            return [card for card in position.legal if card not in sure]
    return []


def _is_top(position: CompactView, card: int, rivals: tuple[int, ...]) -> bool:
    return not any(position.ranking.outranks(other, card) for other in rivals)


def pays_to_make(position: CompactView, bid: int) -> bool:
    """Whether making this bid scores more than any miss. Under a table's own scoring it may not."""
    points = position.rules.points
    return all(points(bid, bid) > points(bid, took) for took in range(position.cards + 1) if took != bid)
