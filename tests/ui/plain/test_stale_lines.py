"""A line that was meant for one question does not answer the next."""

import pytest
from msgspec.structs import replace

from p2p_selbu.client import commands, notices
from p2p_selbu.game.cards import BY_CODE
from p2p_selbu.ui import typed
from p2p_selbu.ui.plain import screen as plain
from tests.ui.plain.test_lobby_requests import CLAIMED, PLAYED
from tests.ui.scripted import dealt, lobby, needs_pty

pytestmark = needs_pty


def test_a_bid_that_was_begun_before_the_clock_ran_out_is_not_the_next_card(perform, monkeypatch):
    monkeypatch.setattr(typed, "REACTION_SECONDS", 0)

    async def script(stage):
        stage.ask(dealt("H2 HT ST"))
        await stage.sees("0 to 3?")
        stage.type(b"2")
        await stage.sees("2\x1b[?7h")
        stage.emit(notices.Answered(1, "clock"))
        stage.ask(dealt("H2 HT ST", bids=(1, 1, 0)))
        await stage.sees("Your card?")
        stage.type("")
        await stage.sees("does not count")
        stage.type("S10")
        assert await stage.move() == BY_CODE["ST"]

    perform(plain, script, terminal=True)


@pytest.mark.usefixtures("with_and_without_editing")
def test_a_number_does_not_remove_whoever_has_just_moved_up_to_it(perform, monkeypatch):
    monkeypatch.setattr(typed, "REACTION_SECONDS", 60)

    async def script(stage):
        stage.emit(replace(lobby(), players=("Kari", "Ola", "Per"), bots=(None,) * 3))
        await stage.sees("Per")
        stage.emit(replace(lobby(), players=("Kari", "Per"), bots=(None,) * 2))
        await stage.sees("2 Per")
        stage.type("remove 2")
        await stage.sees("does not count")
        stage.type("remove Per")
        assert await stage.command() == commands.Remove(1)

    perform(plain, script, terminal=True)


def test_a_number_does_not_tick_the_game_that_has_just_taken_it(perform, monkeypatch):
    monkeypatch.setattr(typed, "REACTION_SECONDS", 60)

    async def script(stage):
        stage.emit(replace(lobby(you=1), games=(CLAIMED,)))
        stage.emit(replace(lobby(you=1), games=(PLAYED, CLAIMED)))
        await stage.sees("Game 1, in")
        stage.type("tonight 1 out")
        await stage.sees("does not count")

    perform(plain, script, terminal=True)


def test_a_half_typed_change_holds_the_start_until_it_is_sent_or_rubbed_out(perform):
    async def script(stage):
        stage.emit(lobby())
        await stage.sees("Type start")
        stage.type(b"set max")
        assert await stage.command() == commands.HoldStart(True)
        stage.type(b"\x15")  # Ctrl-U
        assert await stage.command() == commands.HoldStart(False)
        stage.type("set hints on")
        assert await stage.command() == commands.HoldStart(True)
        assert (await stage.command()).rules.hints
        stage.emit(lobby(hints=True))
        assert await stage.command() == commands.HoldStart(False)

    perform(plain, script, terminal=True)
