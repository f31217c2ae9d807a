"""The public checks on one step message. Live play, resume, spectators and `verify` all use these."""

from dataclasses import dataclass, replace
from typing import Literal, assert_never

from p2p_selbu.crypto.deck import Ciphertext, open_with, unpack_deck
from p2p_selbu.crypto.errors import Unsound
from p2p_selbu.crypto.forehead import check_show
from p2p_selbu.crypto.group import Point
from p2p_selbu.crypto.hashing import commit
from p2p_selbu.crypto.keys import check_possession
from p2p_selbu.crypto.shares import check_shares, read_shares
from p2p_selbu.crypto.shuffle import check_shuffle
from p2p_selbu.crypto.void import check_void
from p2p_selbu.game.cards import DECK, Card
from p2p_selbu.protocol.position import Pledge, Position
from p2p_selbu.protocol.wire import messages
from p2p_selbu.protocol.wire.codec import Garbled, unpack
from p2p_selbu.protocol.wire.messages import Step, StepBody
from p2p_selbu.protocol.wire.request import Request, read_request

Offence = Literal[
    "malformed", "out-of-turn", "false-key", "changed-lot", "stacked-deck", "false-share", "false-hand",
    "changed-bid", "illegal-bid", "hooked-bid", "card-not-held", "card-twice", "revoke", "two-messages",
    "two-ballots",
]  # fmt: skip


class Cheat(Exception):
    """Raised for a signed message that breaks a rule."""

    def __init__(self, offence: Offence) -> None:
        super().__init__(offence)
        self.offence = offence


@dataclass(frozen=True, slots=True, weakref_slot=True)
class Said:
    """What a sound message adds to the position. Each kind fills only its own fields."""

    commitment: bytes = b""
    lot: bytes = b""
    points: tuple[Point, ...] = ()  # a deck key, or shares
    deck: bytes = b""
    number: int = 0  # a bid, or a place in the hand
    card: Card | None = None
    for_viewers: tuple[Ciphertext, ...] = ()
    muster: messages.Muster | None = None
    requests: tuple[Request, ...] = ()


# A proof that fails, in each phase that has one.
_UNSOUND: dict[str, Offence] = {
    "charter": "false-key",
    "key": "false-key",
    "shuffle": "stacked-deck",
    "shares": "false-share",
    "show": "false-share",
    "play": "card-not-held",
    "open": "false-share",
}


def judge(position: Position, step: Step) -> Said:
    """Raise `Cheat` unless this message, signed on this position's hash, keeps every rule."""
    try:
        body: StepBody = unpack(step.body, StepBody)
    except Garbled:
        raise Cheat("malformed") from None
    phase, abilities = body.__struct_config__.tag, position.charter.abilities
    _require(phase in abilities.phases and body.fits(abilities), "malformed")
    _require(step.member in position.owing and phase == position.phase, "out-of-turn")
    _require(step.step == position.step, "malformed")
    try:
        return _check(position, step.member, body)
    except Unsound:
        raise Cheat(_UNSOUND[position.phase]) from None


def recall(position: Position, step: Step) -> Said:
    """Give again what `judge` gave for a message that it has passed, without checking the long proofs."""
    match unpack(step.body, StepBody):
        case messages.Shuffle() as body:
            return Said(deck=body.deck, commitment=body.lot_commitment)
        case messages.Shares() as body:
            shares = read_shares(body.shares, len(position.to_share(step.member)))
            return Said(points=shares, lot=body.lot_value)
        case messages.Show() as body:
            shares = read_shares(body.shares, len(position.to_share(step.member)))
            for_viewers = unpack_deck(body.for_viewers, len(position.viewers(step.member)))
            return Said(points=shares, lot=body.lot_value, for_viewers=for_viewers)
        case messages.Lay() as body:
            card = open_with(position.hands[step.member][body.place], *read_shares(body.share, 1))
            return Said(number=body.place, card=DECK[card])
    return judge(position, step)


def _check(position: Position, member: int, body: StepBody) -> Said:
    context = position.context(member)
    match body:
        case messages.Consent():
            key = check_possession(context, body.deck_key, body.proof)
            return Said(points=(key,), commitment=body.lot_commitment)
        case messages.Lot():
            _require(_opens("lot", position.lots[member], body.value, body.salt), "changed-lot")
            return Said(lot=body.value)
        case messages.Muster():
            return Said(muster=body, requests=_check_requests(position, body))
        case messages.NewDeckKey():
            return Said(points=(check_possession(context, body.deck_key, body.proof),))
        case messages.Shuffle():
            check_shuffle(context, *position.to_shuffle(), body.deck, body.proof)
            return Said(deck=body.deck, commitment=body.lot_commitment)
        case messages.Shares():
            return _check_shares(position, member, body)
        case messages.Show():
            said = _check_shares(position, member, body)
            key, shown = position.deck_keys[member], position.to_show(member)
            return replace(
                said, for_viewers=check_show(context, key, *shown, body.for_viewers, body.viewers_proof)
            )
        case messages.Commit():
            _require(body.hand_digest == position.hand_digest(member), "false-hand")
            return Said(commitment=body.bid_commitment)
        case messages.Reveal():
            _require(_opens("bid", position.bids[member], body.bid, body.salt), "changed-bid")
            _require(body.bid in position.round.legal_bids, "illegal-bid")
            return Said(number=body.bid)
        case messages.OpenBid():
            _require(body.hand_digest == position.hand_digest(member), "false-hand")
            _require(body.bid != position.round.hooked_bid, "hooked-bid")
            _require(body.bid in position.round.legal_bids, "illegal-bid")
            return Said(number=body.bid)
        case messages.Adjust():
            _require(body.bid in position.round.legal_adjustments, "illegal-bid")
            return Said(number=body.bid)
        case messages.Lay():
            return _check_play(position, member, body)
        case messages.Open():
            (card,) = position.hands[position.kept_by(member)]
            (share,) = check_shares(context, position.deck_keys[member], [card], body.share, body.proof)
            return Said(card=DECK[open_with(card, share)])
        case messages.Seal():
            return Said()
        case _:
            assert_never(body)


def _check_requests(position: Position, muster: messages.Muster) -> tuple[Request, ...]:
    try:
        requests = tuple(map(read_request, muster.requests))
    except Garbled:
        raise Cheat("malformed") from None
    for request in requests:
        _require(
            request.table_id == position.table_id and request.fits(position.charter.abilities), "malformed"
        )
    return requests


def _check_shares(position: Position, member: int, body: messages.Shares | messages.Show) -> Said:
    _require(_opens("lot", position.lots[member], body.lot_value, body.lot_salt), "changed-lot")
    context, key = position.context(member), position.deck_keys[member]
    shares = check_shares(context, key, position.to_share(member), body.shares, body.proof)
    return Said(points=shares, lot=body.lot_value)


def _check_play(position: Position, member: int, lay: messages.Lay) -> Said:
    context, key, hand = position.context(member), position.deck_keys[member], position.hands[member]
    _require(lay.place < len(hand), "card-not-held")
    _require(lay.place in position.unplayed(member), "card-twice")
    (share,) = check_shares(context, key, [hand[lay.place]], lay.share, lay.proof)
    card = DECK[open_with(hand[lay.place], share)]
    if owed := position.void_owed(member, lay.place, card):
        suit, places = owed
        try:
            check_void(context, key, suit, [hand[place] for place in places], lay.void_proof)
        except Unsound:
            raise Cheat("revoke") from None
    else:
        _require(not lay.void_proof, "malformed")
    return Said(number=lay.place, card=card)


def _opens(purpose: str, pledge: Pledge, value: bytes | int, salt: bytes) -> bool:
    return commit(purpose, pledge.context, value, salt) == pledge.commitment


def _require(holds: bool, offence: Offence) -> None:
    if not holds:
        raise Cheat(offence)
