"""What a player is told who comes back when the others have finished."""

import pytest

from p2p_selbu.client.notices import Waiting
from p2p_selbu.errors import Unreachable
from p2p_selbu.net import sockets
from p2p_selbu.session.absence import SILENT_SECONDS
from tests.processes.story import named
from tests.session.room import hurry, reach
from tests.session.test_saved_end import finish_without, told


@pytest.mark.parametrize("there", ["closed", "other-table", "silent"])
async def test_one_who_resumes_after_the_end_is_told_that_the_game_may_be_over(
    room, clock, monkeypatch, there
):
    async def no_route(address):
        raise Unreachable("connect.unreachable", address=str(address), reason="")

    kari, ola = await room.table("Kari", "Ola")
    await finish_without(clock, [ola], kari)
    if there == "other-table":
        await room.host("Kari", listen=await kari.address()).address()
    elif there == "silent":
        monkeypatch.setattr(sockets, "connect", no_route)
    ola = room.resume("Ola")
    await ola.saw("start")
    await hurry(clock, 10 + SILENT_SECONDS, or_until=lambda: f"absence.{there}" in told(ola))
    assert told(ola) == ["table.first-back"] * (there == "silent") + [f"absence.{there}"]
    assert str(room.home("Ola") / "records") in named(ola.events, "status")[-1]["message"]
    assert Waiting((await kari.seat(),), alone=True, closed=there != "silent") in ola.notices


@pytest.mark.slow
async def test_one_who_was_told_that_the_game_is_closed_is_told_when_it_is_open_again(room, clock):
    kari, ola = await room.table("Kari", "Ola")
    await reach(1, kari, ola)
    await ola.stop()
    await hurry(clock, 30, or_until=lambda: "absence.closed" in told(kari))
    assert told(kari)[-1] == "absence.closed"
    room.resume("Ola")
    await hurry(clock, 30, or_until=lambda: "absence.over" in told(kari))
    assert told(kari)[-2:] == ["absence.closed", "absence.over"]
