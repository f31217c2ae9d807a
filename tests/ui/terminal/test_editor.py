"""Plain mode's line editing, on a real pseudo-terminal."""

import os
import select
import signal
import sys
import threading

import pytest

from p2p_selbu.client import commands, notices
from p2p_selbu.ui.plain import screen as plain
from tests.ui.scripted import lobby, needs_pty

pytestmark = needs_pty
LEFT, UP, HOME = b"\x1b[D", b"\x1b[A", b"\x01"
DRAWN = "\x1b[?25h"  # the cursor is shown again


async def sit_down(stage):
    stage.emit(lobby())
    await stage.sees("Type start")


def test_arrow_keys_edit_the_line_and_bring_back_earlier_ones(perform):
    async def script(stage):
        await sit_down(stage)
        stage.type(b"say helo" + LEFT + b"l\r")
        assert await stage.command() == commands.Say("hello")
        stage.type("blåbær".encode() + HOME + b"say \r")
        assert await stage.command() == commands.Say("blåbær")
        await stage.sees("blåbær\n")
        await stage.sees(DRAWN)
        stage.type(UP + UP + b"!\r")
        assert await stage.command() == commands.Say("hello!")

    perform(plain, script, terminal=True)


def test_news_leaves_a_half_typed_line_whole_and_shows_it_again_below(perform):
    async def script(stage):
        await sit_down(stage)
        stage.type(b"say-pizza")
        await stage.sees("pizza")
        stage.emit(notices.Chat("Ola", "hei"))
        await stage.sees("Ola says: hei\n")
        await stage.sees("say-pizza")
        stage.type(LEFT * 5 + b"\x7f \r")
        assert await stage.command() == commands.Say("pizza")

    perform(plain, script, terminal=True)


def test_with_nothing_typed_news_is_bare_text(perform):
    async def script(stage):
        await sit_down(stage)
        for word in "one", "two":
            stage.emit(notices.Chat("Ola", word))
            await stage.sees(word)

    assert "Ola says: one\nOla says: two\n" in perform(plain, script, terminal=True).text


def test_each_line_of_a_paste_is_a_line(perform):
    async def script(stage):
        await sit_down(stage)
        stage.type(b"\x1b[200~say pizza\r\nsay who pays\x1b[201~?\r")
        assert [(await stage.command()).text for _ in range(2)] == ["pizza", "who pays?"]

    perform(plain, script, terminal=True)


def test_a_password_is_not_in_the_history(perform):
    async def script(stage):
        stage.emit(notices.NeedPassword(False))
        await stage.sees("it will not show")
        stage.type("multe")
        await stage.command()
        await sit_down(stage)
        stage.type(UP + b"say hei\r")
        assert await stage.command() == commands.Say("hei")

    assert "multe" not in perform(plain, script, terminal=True).text


@pytest.mark.parametrize("variable", [("TERM", "dumb"), ("SELBU_EDITING", "off")])
def test_without_editing_no_control_sequence_is_written(perform, monkeypatch, variable):
    async def script(stage):
        await sit_down(stage)
        stage.type("say hei")
        await stage.command()

    monkeypatch.setenv(*variable)
    assert "\x1b" not in perform(plain, script, terminal=True).text


def test_ctrl_d_ends_the_input_and_news_still_comes(perform):
    async def script(stage):
        await sit_down(stage)
        stage.type(b"\x04")
        assert await stage.command() == commands.InputEnded()
        stage.emit(notices.Chat("Ola", "hei"))
        await stage.sees("Ola says: hei")

    perform(plain, script, terminal=True)


def test_ctrl_c_stops_the_program(perform, request):
    # As the program does at its start: a shell's background job begins with Ctrl-C ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))

    async def script(stage):
        await sit_down(stage)
        stage.type(b"\x03")
        await stage.command()

    with pytest.raises(KeyboardInterrupt):
        perform(plain, script, terminal=True)


@pytest.mark.usefixtures("with_and_without_editing")
def test_the_next_line_after_the_screen_has_closed_is_left_for_whoever_reads_next(perform):
    threads = set(threading.enumerate())
    stage = perform(plain, sit_down, terminal=True)
    stage.type("menu")
    for thread in set(threading.enumerate()) - threads:
        thread.join(0.1)
    assert select.select([sys.stdin], [], [], 5)[0]
    assert os.read(sys.stdin.fileno(), 100) == b"menu\n"


def test_a_long_line_is_broken_between_words_but_a_path_is_not(perform):
    path = "/home/Kari Nordmann/" + "long folder/" * 8

    async def script(stage):
        await sit_down(stage)
        stage.emit(notices.Chat("Ola", "pizza " * 15), notices.Status("describe.record", path=path))
        await stage.sees("pizza\n  pizza")
        await stage.sees(path)

    perform(plain, script, terminal=True)
