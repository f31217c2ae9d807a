"""Real processes go on without a player who does not come back."""

import pytest

from tests.processes.story import named

pytestmark = pytest.mark.slow


def test_a_table_of_three_plays_a_whole_game_through_a_kill_and_a_vote(party):
    kari = party.seat("Kari", "host", "--players", 3, "--max-cards", 2)
    ola, per = (party.seat(name, "join", kari.address) for name in ("Ola", "Per"))
    for player in ola, per:
        player.next("ask")
        player.process.kill()
        player.exit()
    ola = party.seat("Ola", "resume")
    for player in kari, ola:
        player.saw("waiting", seats=[per.seat])
        player.send(drop=per.seat)
        player.play_on()
    ends = [named(player.finish(), "end")[-1] for player in (kari, ola)]
    assert ends[0]["hash"] == ends[1]["hash"] and ends[0]["complete"]
    assert kari.saw("out") | {"seat": per.seat, "why": "voted"} == kari.saw("out")
    assert party.report("verify", ends[1]["record"])["hash"] == ends[0]["hash"]
