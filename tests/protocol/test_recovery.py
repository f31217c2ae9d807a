"""Where a peer stands, for logs that are put together by hand."""

from p2p_selbu.protocol.recovery import final, viewpoint_of
from p2p_selbu.protocol.wire.messages import Ballot, Done
from tests.protocol.stage import Stage

NOBODY = frozenset()


def test_a_watcher_that_followed_a_minority_changes_to_the_majoritys_table():
    stage = Stage(3).play_to("muster")
    viewpoint = None
    for voters, without, present in ([2], (0, 1), {2}), ([0, 1], (2,), {2}), ([], (2,), {0, 1, 2}):
        for voter in voters:
            stage.aside(voter, Ballot(stage.tip.hash, without, tuple(stage.voted(*without)), ()))
        viewpoint = viewpoint_of(stage.log, NOBODY, viewpoint, frozenset(present))
        assert viewpoint.base.gone == set(without)


def test_a_watcher_does_not_end_on_one_seats_word_while_the_others_are_there():
    stage, everyone = Stage(3, max_cards=1).play_to("over"), frozenset(range(3))

    def end(present):
        return final(stage.log, viewpoint_of(stage.log, NOBODY, None, present), NOBODY, present)

    stage.aside(0, Done(stage.tip.hash))
    assert (end(everyone), end(frozenset({0}))) == (None, stage.tip)
    stage.aside(1, Done(stage.tip.hash))
    assert end(everyone) is stage.tip
