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
@pytest.mark.parametrize("size", [1, 2, 10])
def test_ismcts_bids_from_its_true_seat_with_every_bid_open(seat, size):
    pytest.importorskip("pyspiel")
    from scripts.arena.ismcts import state_of

    board = Board.deal("seats", 4, size)
    view = position(" ".join(card.code for card in board.hands[seat]), seat=seat, trump=board.trump.code)
    state = state_of(view, board.hands)
    assert state.current_player() == seat
    assert len(state.legal_actions()) == size + 1


def test_an_ismcts_that_knows_the_hidden_cards_is_found_out():
    pytest.importorskip("pyspiel")
    from scripts.arena.ismcts import ismcts, peeks

    view = position("HK", trump="H2")
    boards = [
        Board("peek", tuple(map(cards, ("HK", rival, "D3", "C4"))), *cards("H2")) for rival in ("HA", "S5")
    ]
    # The king of trumps is a bid of one, except to a player who knows that the ace was dealt.
    assert [ismcts(200, greedy=True)(view, Random(1), board) for board in boards] == (
        [0, 1] if peeks() else [1, 1]
    )
