"""A club player's rules of thumb, quick enough to play out imagined deals with."""

from collections.abc import Sequence

from p2p_selbu.bots.compact_view import SUIT, CompactView

_LIKELY = 0.55
_SURE = 0.95


def card_worths(position: CompactView) -> list[float]:
    """For each card, a rough chance that it takes a trick if its holder wants one."""
    ranking, unseen = position.ranking, position.unseen
    rivals = position.seats - 1
    dealt = min(1.0, rivals * position.left / len(unseen))
    in_suit = [sum(SUIT[card] == suit for card in unseen) for suit in range(4)]
    trumps = sum(in_suit[suit] for suit in ranking.trumps)
    miss = 1 - dealt / rivals  # that one rival lacks one card
    worths = []
    for card, suit in enumerate(SUIT):
        above = sum(ranking.outranks(other, card) for other in unseen)
        if ranking.is_trump(card):
            worths.append(0.25 + 0.75 * (1 - 0.45 * dealt) ** above)
        else:
            ruffed = miss ** (0.8 * in_suit[suit]) * (1 - miss**trumps)
            led = 1 - 0.6 / position.left
            worths.append(0.95 * led * (1 - 0.6 * dealt) ** above * (1 - 0.6 * ruffed) ** rivals)
    return worths


class HeuristicPlayer:
    """Chooses a card by rules of thumb. It looks at the mover's hand, the trick and the bids, and no more."""

    def __init__(self, position: CompactView) -> None:
        self._position = position
        self._strength = position.ranking.strength
        self._is_trump = [position.ranking.is_trump(card) for card in range(len(SUIT))]
        self.worth = card_worths(position)

    def card(self, need: int | None) -> int:
        """Choose our own card, to take `need` more tricks. With None, play to bust the others."""
        position, trick = self._position, self._position.trick
        needs = [bid - took for bid, took in zip(position.bids, position.tricks, strict=True)]
        hand = list(position.hand)
        if not trick:
            return self._lead(hand, need, needs)
        led = SUIT[trick[0]]
        best, turn = max((self._strength[led][card], turn) for turn, card in enumerate(trick))
        holder = needs[(position.leader + turn) % position.seats]
        return self._follow(hand, need, led, best, holder, len(trick) == position.seats - 1)

    def play_out(
        self, dealt: Sequence[list[int]], bids: Sequence[int], *, first: int | None = None, spoiler: int = -1
    ) -> list[int]:
        """Play an imagined deal to its end, and give everyone's tricks.

        We play `first` if it is given, and `spoiler` ignores its own bid.
        """
        position, seats = self._position, self._position.seats
        hands = [hand.copy() for hand in dealt]
        needs = [bid - took for bid, took in zip(bids, position.tricks, strict=True)]
        script = list(position.trick)
        if first is not None:
            script.append(first)
            hands[position.me].remove(first)
        winner = position.first_leader(bids) if position.is_bidding else position.leader
        for left in range(position.left, 0, -1):
            leader, led, best = winner, 0, 0
            for turn in range(seats):
                place = (leader + turn) % seats
                if script:
                    card = script.pop(0)
                else:
                    hand = hands[place]
                    need = needs[place] if 0 <= needs[place] <= left and place != spoiler else None
                    if left == 1:
                        card = hand[0]
                    elif turn:
                        card = self._follow(hand, need, led, best, needs[winner], turn == seats - 1)
                    else:
                        card = self._lead(hand, need, needs)
                    hand.remove(card)
                if not turn:
                    led = SUIT[card]
                if self._strength[led][card] > best:
                    best, winner = self._strength[led][card], place
            needs[winner] -= 1
        return [bid - need for bid, need in zip(bids, needs, strict=True)]

    def _lead(self, hand: list[int], need: int | None, needs: list[int]) -> int:
        worth = self.worth.__getitem__
        if need is None:
            wanted = sum(other for other in needs if 0 < other <= len(hand))
            return hand[-1] if wanted >= len(hand) else hand[0]
        if need >= len(hand):
            return max(reversed(hand), key=worth)
        if sum(worth(card) > _SURE for card in hand) >= need:
            return min(hand, key=worth)
        side = [card for card in hand if not self._is_trump[card]] or hand
        # Side cards go first: trumps can make up for one that fails, and not the other way round.
        if worth(side[-1]) > _LIKELY or sum(map(worth, hand)) > need:
            return side[-1]
        return hand[-1] if worth(hand[-1]) > _SURE and need > 1 else side[0]

    def _follow(self, hand: list[int], need: int | None, led: int, best: int, holder: int, last: bool) -> int:
        """Choose a card for an open trick. `holder` is what the seat that has it so far still needs."""
        legal = [card for card in hand if SUIT[card] == led] or hand
        if len(legal) == 1:
            return legal[0]
        strength, worth = self._strength[led], self.worth.__getitem__
        winners = [card for card in legal if strength[card] > best]
        losers = [card for card in legal if strength[card] <= best]
        if need is None:
            return winners[0] if winners and (0 < holder <= len(hand) or not losers) else losers[0]
        if need <= 0:
            return losers[-1] if losers else winners[-1] if last else winners[0]
        spare = sum(map(worth, hand)) - need
        banked = sum(worth(card) > _SURE for card in hand) >= need
        if losers and (banked or not winners):
            return losers[-1] if banked or spare > 0.3 else losers[0]
        if losers and spare - worth(losers[-1]) > 0.4:
            return losers[-1]
        if last or SUIT[winners[0]] != led:
            return winners[-1] if spare > 0.5 else winners[0]
        return winners[-1]
