"""Where a peer stands, for logs that are put together by hand."""

from p2p_selbu.protocol.messages import Ballot
from p2p_selbu.protocol.recovery import take_stance
from tests.protocol.stage import Stage

NOBODY = frozenset()


def test_a_watcher_that_followed_a_minority_changes_to_the_majoritys_table():
    stage = Stage(3).play_to("shuffle")
    stance = None
    for voters, without, present in ([2], (0, 1), {2}), ([0, 1], (2,), {2}), ([], (2,), {0, 1, 2}):
        for voter in voters:
            stage.aside(voter, Ballot(stage.tip.hash, without, tuple(stage.voted(*without)), ()))
        stance = take_stance(stage.log, NOBODY, stance, frozenset(present))
        assert stance.base.gone == set(without)
