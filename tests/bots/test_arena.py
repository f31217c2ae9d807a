from random import Random

import pytest

from scripts.arena import contests, figures
from scripts.arena.rounds import Board, bot
from tests.bots.tables import cards, position


def test_the_interval_of_a_mean_is_1_96_standard_errors():
    assert figures.mean([1, 3]) == pytest.approx((2, 1.96))


def test_luck_that_both_sides_share_does_not_widen_a_ratio():
    assert figures.ratio([3, 30, 15], [2, 20, 10]) == pytest.approx((1.5, 0))


def test_a_level_draws_with_itself_because_the_sides_are_swapped():
    ours, theirs, _, _ = contests.duel(Board.deal("swap", 4, 6), bot("easy"), bot("easy"))
    assert ours == theirs > 0


def test_normal_outscores_easy():
    rows = [
        contests.duel(Board.deal(f"test/{n}", 4, n % 5 + 3), bot("normal"), bot("easy")) for n in range(30)
    ]
    assert sum(row[0] for row in rows) > sum(row[1] for row in rows)


@pytest.mark.parametrize("seat", range(4))
@pytest.mark.parametrize("hand", ["SK", "SK H9", "SK H9 D4 C2 C7"])
def test_ismcts_bids_from_its_true_seat_with_every_bid_open(seat, hand):
    pytest.importorskip("pyspiel")
    from scripts.arena.ismcts import made_up_hands, state_of

    view = position(hand, seat=seat)
    state = state_of(view, made_up_hands(view, Random(1)))
    assert state.current_player() == seat
    assert len(state.legal_actions()) == len(hand.split()) + 1


def test_ismcts_knows_which_cards_are_in_play_and_the_blind_one_does_not():
    pytest.importorskip("pyspiel")
    from scripts.arena.ismcts import blind_ismcts, ismcts

    view = position("HK", trump="H2")
    boards = [
        Board("peek", tuple(map(cards, ("HK", rival, "D3", "C4"))), *cards("H2")) for rival in ("HA", "S5")
    ]
    assert [ismcts(200)(view, Random(1), board) for board in boards] == [0, 1]
    assert [blind_ismcts(200)(view, Random(1), board) for board in boards] == [1, 1]
