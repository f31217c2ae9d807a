import pytest

from p2p_selbu.protocol.record import check_record, paused
from p2p_selbu.protocol.wire.messages import Muster
from scripts.vectors.signed_game import SignedGame, record
from tests.sim.shortcuts import shortcuts


@pytest.mark.parametrize(
    ("saying", "owners", "verdict"),
    [((), {}, None), ((0,), {}, False), ((0, 1), {}, True), ((0, 3), {3: 0}, False)],
)
def test_a_game_stood_paused_if_half_the_people_at_a_muster_say_so_and_bots_have_no_say(
    saying, owners, verdict
):
    with shortcuts(6):
        game = SignedGame(4, version=3, owners=owners).play("muster")
        game.muster(by=dict.fromkeys(saying, Muster(paused=True))).play()
        assert paused(check_record(record(game.parts, 3))[1]) == verdict
