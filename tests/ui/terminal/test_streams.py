import codecs
import io
import os
import subprocess
import sys

import pytest
import trio

from p2p_selbu.errors import Problem
from p2p_selbu.ui.terminal import streams
from p2p_selbu.ui.terminal.charset import SPELL_OUT, decode, mend


class Trickle(io.BytesIO):
    def read(self, size=-1):
        return super().read(1)


async def lines_of(file, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(file))
    source, lines = streams.Input(), []
    while True:
        try:
            if (line := await source.line()) is None:
                return lines
            lines.append(mend(line))
        except Problem as problem:
            lines.append(problem.key)


@pytest.mark.parametrize("kind", [io.BytesIO, Trickle])
@pytest.mark.parametrize(
    "data",
    [
        "blåbær\n\n2\n".encode(),
        "blåbær\r\n\r\n2\r\n".encode(),
        "blåbær\r\r2".encode(),
        "blåbær\n\n2\n".encode("utf-8-sig"),
        "blåbær\r\n\r\n2\r\n".encode("utf-16"),
        codecs.BOM_UTF16_BE + "blåbær\n\n2\n".encode("utf-16-be"),
        "blåbær\n\n2\n".encode("cp1252"),
    ],
)
async def test_lines_are_the_same_however_they_were_saved_or_cut(data, kind, monkeypatch):
    assert await lines_of(kind(data), monkeypatch) == ["blåbær", "", "2"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["ø", "€", "«PÅ»", "2 €", "# coding: cp1252\nstå"])
def test_even_a_short_text_with_few_letters_is_decoded(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_a_byte_that_no_known_encoding_has_loses_only_itself():
    assert mend("\udc8fse") == "\ufffdse"


async def test_an_overlong_line_is_one_refusal_and_the_next_is_read(monkeypatch):
    data = b"1\n" + b"x" * 300_000 + b"\n2\n"
    assert await lines_of(io.BytesIO(data), monkeypatch) == ["1", "input.too-long", "2"]


async def test_input_that_cannot_be_read_has_ended(monkeypatch, tmp_path):
    with (tmp_path / "write-only").open("wb") as file:
        assert await lines_of(file, monkeypatch) == []


async def test_a_reader_that_lags_does_not_block_the_writer_and_loses_nothing(monkeypatch):
    reading, writing = os.pipe()
    with open(reading, "rb") as reader, open(writing, "w") as stdout:  # noqa: ASYNC230
        monkeypatch.setattr(sys, "stdout", stdout)
        async with streams.Output.open() as output:
            for digit in b"0123456789":
                output.write(bytes([digit]) * 100_000)
            taken = await trio.to_thread.run_sync(reader.read, 1_000_000)
    assert taken == b"".join(bytes([digit]) * 100_000 for digit in b"0123456789")


def test_a_closed_pipe_stops_the_screen_with_a_problem(monkeypatch):
    async def main(output):
        output.write(b"hello\n")
        await trio.sleep_forever()

    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "w") as stdout, pytest.raises(Problem, match=r"output\.failed"):
        monkeypatch.setattr(sys, "stdout", stdout)
        streams.run(main)


def test_what_a_console_cannot_show_is_spelled_out():
    assert "Stå ♥10 «sjøbæp» 猫".encode("ascii", SPELL_OUT) == b'Sta H10 "sjobaep" ?'
    assert "Stå ♥10".encode("cp1252", SPELL_OUT) == b"St\xe5 H10"


WAITING_READER = """
import sys, trio, trio.testing
from p2p_selbu.ui.terminal import streams

async def main():
    lines = streams.Input()
    first = await lines.line()
    async with trio.open_nursery() as nursery:
        nursery.start_soon(lines.line)
        await trio.testing.wait_all_tasks_blocked(0.05)
        import numpy
        nursery.cancel_scope.cancel()
    print(first, sys.stdin.isatty())

trio.run(main)
"""


def test_a_native_library_loads_while_a_pipe_is_waited_on_and_the_pipe_is_still_no_terminal():
    command = [sys.executable, "-c", WAITING_READER]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as child:
        child.stdin.write(b"first\n")
        assert child.wait(60) == 0
        assert child.stdout.read().split() == [b"first", b"False"]
