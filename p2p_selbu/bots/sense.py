"""Card sense: moves that no decent player makes, ruled out before any estimate can favour them."""

from p2p_selbu.bots.position import SUIT, Position


def sensible(position: Position) -> tuple[int, ...]:
    """The legal moves that are not plain blunders. Never empty."""
    if position.is_bidding:
        floor = len(sure_trumps(position))
        kept = [bid for bid in position.legal if bid >= floor or not _pays_to_make(position, floor)]
    elif _pays_to_make(position, position.bids[position.me]):
        kept = _sensible_cards(position)
    else:
        kept = []
    return tuple(kept) or position.legal


def sure_trumps(position: Position) -> list[int]:
    """Those in hand that no card still out can beat. Each takes a trick, like it or not."""
    rivals = (*position.unseen, *position.trick)
    return [c for c in position.hand if position.ranking.is_trump(c) and _is_top(position, c, rivals)]


def _sensible_cards(position: Position) -> list[int]:
    if position.need == position.left and not position.trick:
        # Every trick is needed, so a card is never led from under a better one of its suit.
        return list({SUIT[card]: card for card in position.legal}.values())
    if position.need == 1 and position.trick and (sure := sure_trumps(position)):
        # The last trick needed is in the bank, so this is the chance to be rid of a danger.
        strength = position.ranking.strength[SUIT[position.trick[0]]]
        best = max(strength[card] for card in position.trick)
        losers = [card for card in position.legal if strength[card] < best]
        if len(sure) == 1 and losers:
            return [card for card in position.legal if card not in sure]
    return []


def _is_top(position: Position, card: int, rivals: tuple[int, ...]) -> bool:
    return not any(position.ranking.outranks(other, card) for other in rivals)


def _pays_to_make(position: Position, bid: int) -> bool:
    """A table's own scoring may say otherwise."""
    points = position.rules.points
    return all(points(bid, bid) > points(bid, took) for took in range(position.cards + 1) if took != bid)
