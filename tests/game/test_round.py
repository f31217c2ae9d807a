import pytest

from p2p_selbu.errors import Problem
from p2p_selbu.game import engine, hindsight
from p2p_selbu.game.cards import BY_CODE, Suit
from p2p_selbu.game.events import Bids, Committed, Deal, Out, Play
from p2p_selbu.game.view import Ask, View
from tests.game.scripted import Story, cards


def refusal(move, *arguments):
    with pytest.raises(Problem) as raised:
        move(*arguments)
    return raised.value.key


@pytest.mark.parametrize(("bids", "told"), [((1, 1, 0), "under"), ((1, 1, 1), "exact"), ((3, 0, 1), "over")])
def test_the_table_is_told_how_the_bids_add_up_and_nothing_forbids_exact(bids, told):
    story = Story(3)
    assert story.bid(bids, size=3) == [Bids(bids, told)]
    assert story.game.round.turn is not None


@pytest.mark.parametrize("bid", [-1, 4])
def test_a_bid_is_from_zero_to_the_number_of_cards(bid):
    assert refusal(lambda: Story(2).bid((bid, 0), size=3)) == "move.bid-range"


def test_the_seat_left_of_the_dealer_leads_and_play_goes_clockwise():
    story = Story(4, dealer=2)
    story.bid((0, 0, 0, 0))
    assert [event.seat for event in story.trick(1) if isinstance(event, Play)] == [3, 0, 1, 2]


def test_the_winner_of_a_trick_leads_the_next():
    story = Story(4)
    story.bid((0, 0, 0, 0), size=2)
    story.trick(3)
    assert story.game.round.turn == 3


def test_nobody_plays_out_of_turn():
    story = Story(3)
    story.bid((0, 0, 0))
    assert refusal(engine.play, story.game, 2, BY_CODE["C2"]) == "move.not-your-turn"


def test_the_deal_passes_to_the_next_seat_on_the_left_that_is_still_in():
    story = Story(4, dealer=3)
    story.round((0, 0, 0, 0), [0])
    assert engine.deal(story.game, ()).dealer == 0
    story.round((0, 0, 0, 0), [0])
    story.happen(Out(1, "left"))
    assert engine.deal(story.game, ()).dealer == 2
    story.round((0, 0, 0), [0])
    assert engine.deal(story.game, ()).dealer == 3


@pytest.mark.parametrize(("gone", "dealer", "seats"), [(0, 2, (1, 2, 3)), (2, 3, (0, 1, 3))])
def test_a_round_dealt_again_keeps_its_number_and_its_dealer_if_still_in(gone, dealer, seats):
    story = Story(4, dealer=2)
    story.bid((0, 0, 0, 0))
    story.happen(Out(gone, "voted"))
    assert engine.deal(story.game, ()) == Deal(1, 1, dealer, seats, ())


def test_hindsight_leaves_out_the_cards_of_an_abandoned_deal():
    story = Story(3)
    story.bid((0, 0, 0))
    story.trick(0)
    story.happen(Out(2, "left"))
    story.round((0, 0), [1])
    assert hindsight.hands(story.events) == {1: {0: cards("C3"), 1: cards("CA")}}


def test_pos_is_directly_to_the_left_and_anti_pos_to_the_right_among_those_still_in():
    story = Story(4)
    story.happen(Out(1, "left"))
    story.bid((0, 0, 0))
    assert [story.game.round.pos(seat) for seat in (0, 2, 3)] == [2, 3, 0]
    assert [story.game.round.anti_pos(seat) for seat in (0, 2, 3)] == [3, 0, 2]


@pytest.mark.parametrize(
    ("dealer", "bids", "size", "who", "legal"),
    [
        (0, (1, 2, 0), 3, 1, (1, 3)),
        (0, (0, 0, 3), 3, 2, (2,)),
        (0, (1, 0, 0), 1, 0, (0,)),
        (0, (2, 0, 2), 4, 2, (1, 3)),
        (2, (2, 0, 2), 4, 0, (1, 3)),
        (1, (1, 1, 1), 3, 2, (0, 2)),
        (0, (1, 1, 0), 3, None, ()),
        (0, (3, 1, 0), 3, None, ()),
    ],
)
def test_opp_ned_falls_on_the_first_highest_bid_from_the_dealers_left(dealer, bids, size, who, legal):
    story = Story(3, dealer=dealer, opp_ned=True)
    story.bid(bids, size=size)
    assert (story.game.round.adjuster, story.game.round.legal_adjustments) == (who, legal)


def test_opp_ned_comes_before_the_lead_and_the_new_bid_is_the_one_scored():
    story = Story(2, opp_ned=True)
    story.bid((2, 0), size=2)
    assert refusal(engine.play, story.game, 1, BY_CODE["C2"]) == "move.not-your-turn"
    assert refusal(engine.adjust, story.game, 1, 1) == "move.not-your-turn"
    assert {refusal(engine.adjust, story.game, 0, bid) for bid in (0, 2, 3)} == {"move.adjust-by-one"}
    story.happen(engine.adjust(story.game, 0, 1))
    story.trick(0)
    story.trick(1)
    assert story.score()[0].points == (11, 0)


def seat_0_holding(hand, *events):
    view = View(Story(2).game, 0).after(Deal(1, 3, 0, (0, 1), cards("H2"), cards(hand)))
    for event in events:
        view = view.after(event)
    return view


def test_a_seat_owes_a_bid_until_it_has_committed():
    assert seat_0_holding("C2 H5 HK", Committed(1)).ask == Ask("bid", (0, 1, 2, 3))
    assert seat_0_holding("C2 H5 HK", Committed(0)).ask is None
    assert refusal(seat_0_holding("C2 H5 HK").check, BY_CODE["C2"]) == "move.bid-wanted"


def test_trump_led_must_be_followed_and_each_wrong_move_has_its_own_reason():
    view = seat_0_holding("C2 H5 HK", Bids((1, 1), "under"), Play(1, BY_CODE["HA"]))
    assert view.ask == Ask("card", cards("H5 HK"))
    assert refusal(view.check, BY_CODE["C2"]) == "move.follow-suit"
    assert refusal(view.check, BY_CODE["H6"]) == "move.not-held"
    assert refusal(view.check, 1) == "move.card-wanted"


def test_a_spectator_is_never_asked():
    view = View(Story(2).game, None).after(Deal(1, 1, 0, (0, 1), ()))
    assert view.ask is None
    assert refusal(view.check, 0) == "move.not-your-turn"


def test_a_seat_that_does_not_follow_is_known_to_be_void():
    view = seat_0_holding("C2 C3 H5", Bids((1, 1), "under"), Play(1, BY_CODE["SA"]), Play(0, BY_CODE["C2"]))
    assert (view.game.round.voids(0), view.game.round.voids(1)) == ({Suit.SPADES}, set())
    assert view.hand == cards("C3 H5")
