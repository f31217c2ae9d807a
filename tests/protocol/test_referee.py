"""Each offence, at the message that commits it. One honest game supplies the positions."""

import dataclasses
from typing import get_args

import pytest
from msgspec.structs import replace

from p2p_selbu.crypto.hashing import commit
from p2p_selbu.crypto.shares import make_shares
from p2p_selbu.crypto.void import prove_void
from p2p_selbu.protocol.position import Phase, Pledge
from p2p_selbu.protocol.referee import Cheat, judge
from p2p_selbu.protocol.versions import VERSIONS
from p2p_selbu.protocol.wire.codec import pack
from p2p_selbu.protocol.wire.messages import Adjust, Lay, Reveal, Seal, Step
from tests.protocol.stage import Stage, plain_move

PHASES = [phase for phase in get_args(Phase) if phase in VERSIONS[1].phases]
OTHER = bytes(32)


def bid_exactly(view):
    """The bids add up to the tricks, so that opp/ned is due."""
    if view.ask.what == "bid":
        return view.game.round.cards if view.seat == 0 else 0
    return plain_move(view)


def first_round(**options):
    stage = Stage(3, rounds="down-up", opp_ned=True, **options)
    stage.choose = bid_exactly
    return stage.play_to("shuffle", sealed=1)


@pytest.fixture(scope="module")
def stage():
    return first_round()


@pytest.fixture(scope="module")
def rematch():
    """The same keys and rules at another table."""
    return first_round(started=1)


def offence(position, member, body, **envelope):
    packed = body if isinstance(body, bytes) else pack(body)
    step = replace(Step(position.table_id, position.step, position.hash, member, packed), **envelope)
    try:
        judge(position, step)
    except Cheat as cheat:
        return cheat.offence
    return None


def owed(stage, phase):
    position = stage.at(phase)
    return position, position.owing[0], stage.honest(position.owing[0], position)


def plays(stage):
    """Each position in which a card was due, who owed it, and their unplayed cards by place."""
    for node in reversed(list(stage.tip.lineage())):
        if (position := node.position).phase == "play":
            (member,) = position.owing
            cards = stage.seats[member].cards(position)
            yield position, member, {place: cards[place] for place in position.unplayed(member)}


def lay(stage, position, member, place, void_proof=b""):
    card = position.hands[member][place]
    share, proof = make_shares(position.context(member), stage.seats[member].deck_key, [card])
    return Lay(place, share, proof, void_proof)


@pytest.mark.parametrize("phase", PHASES)
def test_an_honest_message_is_no_offence(stage, phase):
    assert offence(*owed(stage, phase)) is None


@pytest.mark.parametrize("body", [b"", b"\xc1", pack(["shout"]), pack(["seal", 0]), pack(["adjust", -1])])
def test_a_signed_body_that_makes_no_sense_is_malformed(stage, body):
    assert offence(stage.at("seal"), 0, body) == "malformed"


def test_a_false_step_number_is_malformed(stage):
    position = stage.at("seal")
    assert offence(position, 0, Seal(), step=position.step + 1) == "malformed"


def test_a_message_of_any_other_phase_is_out_of_turn(stage):
    bodies = {phase: owed(stage, phase)[2] for phase in PHASES}
    for phase in PHASES:
        position = stage.at(phase)
        for other in bodies.keys() - {phase}:
            assert offence(position, position.owing[0], bodies[other]) == "out-of-turn"


@pytest.mark.parametrize("phase", ["shuffle", "adjust", "play"])
def test_a_sound_message_from_a_seat_whose_turn_it_is_not_is_out_of_turn(stage, phase):
    position = stage.at(phase)
    member = (position.owing[0] + 1) % 3
    bodies = {"adjust": lambda: Adjust(1), "play": lambda: lay(stage, position, member, 0)}
    body = bodies.get(phase, lambda: stage.honest(member, position))()
    assert offence(position, member, body) == "out-of-turn"


def test_nobody_speaks_after_the_end():
    ended = Stage(2).play_to("shuffle")
    ended.put_out(ended.left(1)).play_to("over")
    assert offence(ended.at("over"), 0, Seal()) == "out-of-turn"


@pytest.mark.parametrize(
    ("phase", "field", "expected"),
    [
        ("charter", "deck_key", "false-key"),
        ("charter", "proof", "false-key"),
        ("lot", "value", "changed-lot"),
        ("lot", "salt", "changed-lot"),
        ("shuffle", "deck", "stacked-deck"),
        ("shuffle", "proof", "stacked-deck"),
        ("shares", "shares", "false-share"),
        ("shares", "proof", "false-share"),
        ("shares", "lot_value", "changed-lot"),
        ("shares", "lot_salt", "changed-lot"),
        ("commit", "hand_digest", "false-hand"),
        ("reveal", "salt", "changed-bid"),
        ("play", "share", "card-not-held"),
        ("play", "proof", "card-not-held"),
    ],
)
def test_one_changed_bit_in_any_checked_field_is_an_offence(stage, phase, field, expected):
    position, member, body = owed(stage, phase)
    value = getattr(body, field)
    changed = replace(body, **{field: value[:-1] + bytes([value[-1] ^ 1])})
    assert offence(position, member, changed) == expected


def test_a_doubled_or_swapped_card_is_a_stacked_deck(stage):
    position, member, body = owed(stage, "shuffle")
    first, second, rest = body.deck[:130], body.deck[130:260], body.deck[260:]
    for deck in (first + first + rest, second + first + rest, first + rest):
        assert offence(position, member, replace(body, deck=deck)) == "stacked-deck"


def test_well_proved_shares_for_other_cards_are_false(stage):
    position, member, body = owed(stage, "shares")
    cards = position.to_share(member)[::-1]
    shares, proof = make_shares(position.context(member), stage.seats[member].deck_key, cards)
    assert offence(position, member, replace(body, shares=shares, proof=proof)) == "false-share"


def test_only_the_committed_bid_can_be_revealed(stage):
    position, member, body = owed(stage, "reveal")
    verdicts = {bid: offence(position, member, replace(body, bid=bid)) for bid in range(11)}
    assert verdicts == {bid: None if bid == body.bid else "changed-bid" for bid in range(11)}


def test_a_bid_of_more_than_the_cards_is_illegal_though_it_was_committed(stage):
    position = stage.at("reveal")
    context = position.bids[0].context
    position = dataclasses.replace(position, bids={0: Pledge(context, commit("bid", context, 11, OTHER))})
    assert offence(position, 0, Reveal(11, OTHER)) == "illegal-bid"


def test_a_bid_of_all_ten_tricks_can_only_move_down_to_nine(stage):
    position = stage.at("adjust")
    verdicts = {bid: offence(position, position.owing[0], Adjust(bid)) for bid in range(13)}
    assert verdicts == {bid: None if bid == 9 else "illegal-bid" for bid in range(13)}


def test_a_card_from_beyond_the_hand_or_from_another_hand_is_not_held(stage):
    position, member, body = owed(stage, "play")
    assert offence(position, member, replace(body, place=10)) == "card-not-held"
    assert offence(position, member, replace(body, place=(body.place + 1) % 10)) == "card-not-held"
    theirs = position.hands[(member + 1) % 3][0]
    share, proof = make_shares(position.context(member), stage.seats[member].deck_key, [theirs])
    assert offence(position, member, Lay(0, share, proof, b"")) == "card-not-held"


def test_a_card_cannot_be_played_twice(stage):
    position, member, held = list(plays(stage))[3]
    (played,) = set(range(10)) - held.keys()
    assert offence(position, member, lay(stage, position, member, played)) == "card-twice"


def test_every_card_that_fails_to_follow_suit_is_a_revoke(stage):
    tried = 0
    for position, member, held in plays(stage):
        led = position.round.led
        if any(card.suit == led for card in held.values()):
            for place in (place for place, card in held.items() if card.suit != led):
                assert offence(position, member, lay(stage, position, member, place)) == "revoke"
                tried += 1
    assert tried > 20


def test_a_void_proof_that_leaves_out_the_cards_of_the_suit_is_a_revoke(stage):
    position, member, held = next(
        (position, member, held)
        for position, member, held in plays(stage)
        if any(card.suit == position.round.led for card in held.values())
    )
    led = position.round.led
    place, *rest = (place for place, card in held.items() if card.suit != led)
    # One harmless card stands in for each of the suit, so the proof has the right size.
    rest += rest[:1] * (len(held) - 1 - len(rest))
    cards, numbers = [position.hands[member][at] for at in rest], [held[at].number for at in rest]
    proof = prove_void(position.context(member), stage.seats[member].deck_key, led, cards, numbers)
    assert offence(position, member, lay(stage, position, member, place, proof)) == "revoke"


def test_a_void_is_proved_once_for_each_suit_over_all_the_cards_that_are_left(stage):
    shown, repeats = set(), 0
    for position, member, held in plays(stage):
        body, led = stage.honest(member, position), position.round.led
        is_void = led is not None and all(card.suit != led for card in held.values())
        is_first = is_void and (member, led) not in shown
        assert len(body.void_proof) == (240 * (len(held) - 1) if is_first else 0)
        if body.void_proof:
            assert offence(position, member, replace(body, void_proof=b"")) == "revoke"
        if is_void:
            shown.add((member, led))
            repeats += not is_first
    assert shown
    assert repeats


def test_a_void_proof_that_is_not_owed_is_malformed(stage):
    position, member, body = owed(stage, "play")
    assert offence(position, member, replace(body, void_proof=bytes(240))) == "malformed"


BOUND = {
    "charter": "false-key",
    "lot": "changed-lot",
    "shuffle": "stacked-deck",
    "shares": "changed-lot",
    "commit": "false-hand",
    "reveal": "changed-bid",
    "play": "card-not-held",
}


@pytest.mark.parametrize("phase", BOUND)
def test_a_body_replayed_from_another_table_is_an_offence(stage, rematch, phase):
    position, member, _ = owed(stage, phase)
    there = rematch.at(phase)
    body = lay(rematch, there, member, 0) if phase == "play" else rematch.honest(member, there)
    assert offence(position, member, body) == BOUND[phase]


@pytest.mark.parametrize("phase", BOUND)
def test_a_body_replayed_from_another_seat_is_an_offence(stage, phase):
    position, member, _ = owed(stage, phase)
    other = (member + 1) % 3
    body = lay(stage, position, other, 0) if phase == "play" else stage.honest(other, position)
    assert offence(position, member, body) == BOUND[phase]


@pytest.mark.parametrize("moved", [{"step": 999}, {"hash": OTHER}, {"table_id": OTHER}], ids=str)
@pytest.mark.parametrize(
    ("phase", "expected"),
    [
        ("charter", "false-key"),
        ("shuffle", "stacked-deck"),
        ("shares", "false-share"),
        ("play", "card-not-held"),
    ],
)
def test_a_proof_replayed_at_another_step_fails_though_its_statement_is_the_same(
    stage, phase, expected, moved
):
    position, member, body = owed(stage, phase)
    assert offence(dataclasses.replace(position, **moved), member, body) == expected
