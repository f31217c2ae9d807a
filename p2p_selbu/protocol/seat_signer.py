"""One seat's secrets, and the messages that it makes with them.

Everything derives from one seed and the step's previous hash, so a restarted seat says the same
bytes again. This module says nothing of *when* to speak; `Replica` decides that.
"""

from p2p_selbu.crypto.deck import Deck, open_own
from p2p_selbu.crypto.forehead import show
from p2p_selbu.crypto.hashing import Context, commit, digest
from p2p_selbu.crypto.keys import DeckKey, prove_possession
from p2p_selbu.crypto.shares import make_shares
from p2p_selbu.crypto.shuffle import shuffle
from p2p_selbu.crypto.signing import Signer
from p2p_selbu.crypto.void import prove_void
from p2p_selbu.game.cards import DECK, Card
from p2p_selbu.game.view import Move, View
from p2p_selbu.protocol.position import Pledge, Position
from p2p_selbu.protocol.wire import messages
from p2p_selbu.protocol.wire.codec import pack
from p2p_selbu.protocol.wire.messages import Aside, AsideBody, Entry, Step, StepBody, sign


def bot_seed(seed: bytes, member: int) -> bytes:
    """Derive a bot's seed from its owner's, so that the journal need not hold one for each bot."""
    return digest("bot-seed", seed, member)


class SeatSigner:
    """Makes and signs one seat's messages, with their proofs."""

    def __init__(self, seed: bytes, member: int, signer: Signer | None = None) -> None:
        """Derive the seat's keys from the seed. A bot that has moved here is given its owner's `signer`."""
        self.member = member
        self.signer = signer or Signer(seed)
        self.deck_key = DeckKey(seed)
        self._seed = seed
        self._opened: tuple[Deck, tuple[Card, ...]] = ((), ())

    def cards(self, position: Position) -> tuple[Card, ...]:
        """Open our hand as it was dealt, place by place. It is empty in a forehead round."""
        hand = () if position.foreheads else position.hands.get(self.member, ())
        if hand is not self._opened[0]:
            self._opened = hand, tuple(DECK[open_own(self.deck_key, card)] for card in hand)
        return self._opened[1]

    def foreheads(self, position: Position) -> tuple[Card | None, ...]:
        """By seat, the cards that this seat is shown in a forehead round."""
        if not (shown := position.foreheads.get(self.member)):
            return ()
        return tuple(
            DECK[open_own(self.deck_key, shown[m])] if m in shown else None for m in position.seating
        )

    def view(self, position: Position) -> View:
        unplayed = position.unplayed(self.member)
        hand = sorted(card for place, card in enumerate(self.cards(position)) if place in unplayed)
        return View(position.seated_game, position.seat(self.member), tuple(hand), self.foreheads(position))

    def routine(self, position: Position, muster: messages.Muster | None = None) -> StepBody | None:
        """Make the message that this seat owes, or None if the step takes a choice."""
        context = position.context(self.member)
        match position.phase:
            case "charter":
                proof = prove_possession(context, self.deck_key)
                return messages.Consent(
                    self.deck_key.public.encoded, proof, commit("lot", context, *self._lot(context))
                )
            case "lot":
                return messages.Lot(*self._lot(position.lots[self.member].context))
            case "muster":
                return muster or messages.Muster()
            case "key":
                return messages.NewDeckKey(
                    self.deck_key.public.encoded, prove_possession(context, self.deck_key)
                )
            case "shuffle":
                deck, proof = shuffle(context, self.deck_key, *position.to_shuffle())
                return messages.Shuffle(deck, proof, commit("lot", context, *self._lot(context)))
            case "shares":
                return messages.Shares(*self._shares(position))
            case "show":
                return messages.Show(
                    *self._shares(position), *show(context, self.deck_key, *position.to_show(self.member))
                )
            case "open":
                return messages.Open(
                    *make_shares(context, self.deck_key, position.hands[position.kept_by(self.member)])
                )
            case "reveal":
                pledge = position.bids[self.member]
                return messages.Reveal(
                    self.committed_bid(position, pledge), self._secret("bid", pledge.context)
                )
            case "seal":
                return messages.Seal()
        return None

    def chosen(self, position: Position, move: Move) -> StepBody:
        """The message for a move that `View.check` has passed."""
        if isinstance(move, Card):
            return self._lay(position, move)
        if position.phase == "adjust":
            return messages.Adjust(move)
        if position.phase == "bid":
            return messages.OpenBid(move, position.hand_digest(self.member))
        context = position.context(self.member)
        return messages.Commit(
            commit("bid", context, move, self._secret("bid", context)), position.hand_digest(self.member)
        )

    def committed_bid(self, position: Position, pledge: Pledge) -> int:
        """Find the bid that we committed to, by trying each with our salt. So it is never stored."""
        context, commitment = pledge
        salt = self._secret("bid", context)
        return next(
            bid for bid in position.round.legal_bids if commit("bid", context, bid, salt) == commitment
        )

    def sign_step(self, position: Position, body: StepBody) -> Entry:
        return sign(
            self.signer, Step(position.table_id, position.step, position.hash, self.member, pack(body))
        )

    def sign_aside(self, table_id: bytes, body: AsideBody) -> Entry:
        return sign(self.signer, Aside(table_id, self.member, body))

    def _shares(self, position: Position) -> tuple[bytes, bytes, bytes, bytes]:
        shares, proof = make_shares(
            position.context(self.member), self.deck_key, position.to_share(self.member)
        )
        return shares, proof, *self._lot(position.lots[self.member].context)

    def _lay(self, position: Position, card: Card) -> messages.Lay:
        context = position.context(self.member)
        hand, cards = position.hands[self.member], self.cards(position)
        place = cards.index(card)
        share, proof = make_shares(context, self.deck_key, [hand[place]])
        void_proof = b""
        if owed := position.void_owed(self.member, place, card):
            suit, places = owed
            numbers = [cards[other].number for other in places]
            void_proof = prove_void(context, self.deck_key, suit, [hand[other] for other in places], numbers)
        return messages.Lay(place, share, proof, void_proof)

    def _lot(self, context: Context) -> tuple[bytes, bytes]:
        return self._secret("lot-value", context), self._secret("lot-salt", context)

    def _secret(self, purpose: str, context: Context) -> bytes:
        return digest("secret", self._seed, purpose.encode(), context.prev)
