"""The lots, and every house rule through real signed steps and a verified record."""

import dataclasses
from collections import Counter
from itertools import permutations, product

import pytest

from p2p_selbu.crypto.hashing import commit, digest
from p2p_selbu.game.events import Adjusted, Bids, Deal, Out, Score, Start
from p2p_selbu.protocol import steps
from p2p_selbu.protocol.record import check_record, story, write_record
from p2p_selbu.protocol.referee import Said
from p2p_selbu.protocol.wire.messages import Lot
from tests.protocol.playing import play_alone
from tests.protocol.stage import Stage, plain_move


def only(kind, events):
    return [event for event in events if isinstance(event, kind)]


def chi_square(counts, outcomes):
    expected = counts.total() / len(outcomes)
    return sum((counts[outcome] - expected) ** 2 / expected for outcome in outcomes)


def said_in(stage, position):
    return {
        member: stage.log.tree.verdict(stage.log.slots[member, position.hash]) for member in position.owing
    }


def outcomes(position, said, honest, draws):
    """The events that the step could end in, as only the honest member's secret value varies."""
    for number in range(draws):
        varied = said | {honest: dataclasses.replace(said[honest], lot=digest("honest", number))}
        yield steps.close(position, [], varied)[1][0]


@pytest.mark.parametrize("honest", range(3))
def test_one_honest_value_makes_seating_and_dealer_uniform_whatever_the_others_chose(honest):
    position = Stage(3).play_to("lot").position
    starts = outcomes(position, dict.fromkeys(range(3), Said(lot=bytes(32))), honest, 720)
    counts = Counter((start.players, start.dealer) for start in starts)
    # 17 degrees of freedom: a fair lot passes 40.8 once in a thousand seeds.
    assert chi_square(counts, list(product(permutations(position.charter.names), range(3)))) < 40.8


def test_one_honest_value_makes_the_trump_uniform():
    stage = Stage(2).play_to("commit")
    position = stage.at("shares")
    counts = Counter(deal.trump[0].suit for deal in outcomes(position, said_in(stage, position), 1, 400))
    assert chi_square(counts, range(4)) < 16.3  # 3 degrees of freedom, once in a thousand


def test_the_last_to_commit_cannot_steer_the_lot_by_its_salt():
    """It changes every hash from there on, so the lot must rest on the values alone."""
    starts, hashes = set(), set()
    for number in range(8):
        stage, opening = Stage(4), Lot(bytes(32), number.to_bytes(32))
        context = stage.position.context(3)
        stage.say(3, lot_commitment=commit("lot", context, opening.value, opening.salt))
        stage.play_to("lot").say(3, opening)
        stage.play_to("muster")
        starts.update(only(Start, stage.tip.events))
        hashes.add(stage.tip.hash)
    assert (len(starts), len(hashes)) == (1, 8)


def test_a_rounds_lot_stays_closed_until_the_deck_is_fixed():
    stage = Stage(2).play_to("shares")
    before = b"".join(entry.blob for entry in stage.log.entries)
    for member in range(2):
        opening = stage.honest(member)
        assert opening.lot_value not in before
        assert opening.lot_salt not in before


def test_a_round_dealt_again_repeats_no_lot_and_no_hand():
    stage = Stage(3, rounds="down-up").play_to("commit")
    first_lot, first_hand = (
        stage.honest(0, stage.at("shares")).lot_value,
        stage.seats[0].cards(stage.position),
    )
    stage.put_out(stage.left(2)).play_to("shares")
    assert stage.honest(0).lot_value != first_lot
    assert stage.seats[0].cards(stage.play_to("commit").position) != first_hand


def verified(seats, **rules):
    """The story of a game played by a real table, as its record tells it. The deals follow from the table's
    id, so version 1 keeps them as they are."""
    table = play_alone(seats, version=1, **rules)
    _, final = check_record(write_record(table.log.tree, table.final))
    assert story(final) == story(table.final)
    assert story(final)[0].rules == table.charter.rules
    return story(final)


def results(events):
    """Bid, tricks and points for every seat in every round."""
    return [row for score in only(Score, events) for row in zip(score.bids, score.tricks, score.points)]  # noqa: B905


def test_the_classic_rules():
    events = verified(2, max_cards=2)
    assert [(deal.cards, len(deal.trump)) for deal in only(Deal, events)] == [(1, 1), (2, 1), (2, 1), (1, 1)]
    first = events[0].dealer
    assert [deal.dealer for deal in only(Deal, events)] == [first, 1 - first] * 2
    assert all(points == (10 + bid if bid == tricks else 0) for bid, tricks, points in results(events))


def test_down_up_with_no_trump_and_squares():
    events = verified(2, max_cards=2, rounds="down-up", trump="none", scoring="squares", seed=0)
    assert [(deal.cards, deal.trump) for deal in only(Deal, events)] == [(2, ()), (1, ()), (1, ()), (2, ())]
    assert (2, 2, 14) in results(events)


def test_setesdal_with_zero_five_hints_and_a_clock():
    events = verified(
        2, max_cards=1, trump="setesdal", scoring="zero-five", hints=True, turn_seconds=5, seed=1
    )
    assert all(under.suit != over.suit for under, over in (deal.trump for deal in only(Deal, events)))
    assert (0, 0, 5) in results(events)


def test_a_tables_own_scoring():
    events = verified(2, max_cards=2, made=(10, 15), missed=(-5, -15), seed=5)
    for bid, tricks, points in results(events):
        assert points == ((10, 15, 20)[bid] if bid == tricks else (-5, -15)[abs(bid - tricks) - 1])
    assert {-15, -5, 10, 15} <= {points for _, _, points in results(events)}


def test_opp_ned_moves_a_bid_after_exact_bids_and_only_then():
    events = verified(2, max_cards=2, opp_ned=True)
    after = [(event.balance, events[at + 1]) for at, event in enumerate(events) if isinstance(event, Bids)]
    assert {(balance == "exact", isinstance(event, Adjusted)) for balance, event in after} == {
        (True, True),
        (False, False),
    }


def test_a_perfect_vri_scores_its_points():
    stage = Stage(2, max_cards=2, rounds="down-up", vri_points=7, seed=0, version=1)
    stage.choose = lambda view: 0 if view.ask.what == "bid" else plain_move(view)
    score = only(Score, story(check_record(stage.record())[1]))[0]
    assert (score.bids, score.tricks, sorted(score.points)) == ((0, 0), (1, 1), [0, 7])


def test_ten_seats_lose_their_last_two_before_the_round_of_six():
    events = verified(10, max_cards=6)
    deals, outs = only(Deal, events), only(Out, events)
    assert [deal.cards for deal in deals] == [5, 4, 3, 2, 1, 1, 2, 3, 4, 5, 6]
    assert [len(deal.seats) for deal in deals] == [10] * 10 + [8]
    assert [out.why for out in outs] == ["knockout"] * 2
    totals = only(Score, events)[9].totals
    assert sorted(totals[out.seat] for out in outs) == sorted(totals)[:2]
    assert events[-1].complete


def test_without_knockouts_nine_seats_turn_at_five_cards():
    events = verified(9, max_cards=6, knockout=False)
    assert [(deal.cards, len(deal.seats)) for deal in only(Deal, events)] == [
        (cards, 9) for cards in (5, 4, 3, 2, 1, 1, 2, 3, 4, 5)
    ]
    assert not only(Out, events)
