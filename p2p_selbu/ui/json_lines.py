"""`--ui json`: events out and commands in, one JSON object to a line."""

import trio

from p2p_selbu.errors import Problem
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.net.commands import Command, InputEnded
from p2p_selbu.net.notices import End, Lobby, Notice, Refused
from p2p_selbu.net.sitting import Sitting
from p2p_selbu.ui import json_commands, json_events, streams
from p2p_selbu.ui.texts import Texts


def run(sitting: Sitting, texts: Texts) -> None:
    async def main() -> None:
        async with streams.Output.open() as output:
            await _Screen(output, texts).attend(sitting)

    streams.run(main)


class _Screen:
    def __init__(self, output: streams.Output, texts: Texts) -> None:
        self._output = output
        self._texts = texts
        self._rules = HouseRules()
        self._has_spoken = trio.Event()
        self._has_ended = False

    async def attend(self, sitting: Sitting) -> None:
        # No buffer, so that a line is taken or refused before the next one is read.
        send, receive = trio.open_memory_channel[Command](0)
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._listen, send)
            await sitting.run(self._show, receive)
            nursery.cancel_scope.cancel()

    def _show(self, notice: Notice) -> None:
        self._has_spoken.set()
        if isinstance(notice, Lobby):
            self._rules = notice.rules
        # `end` is the last line, though the sitting stays a moment to serve the other peers.
        if not self._has_ended and (event := json_events.of_notice(notice, self._texts)):
            self._output.write(json_events.line(event).encode("utf-8", "backslashreplace") + b"\n")
        self._has_ended |= isinstance(notice, End)

    async def _listen(self, send: trio.MemorySendChannel[Command]) -> None:
        await self._has_spoken.wait()  # or an `error` could get in ahead of `listening`
        lines = streams.Input()
        command: Command | None = None
        while not isinstance(command, InputEnded):
            await self._output.room()
            try:
                line = await lines.line()
                if line is None or line.strip():
                    command = InputEnded() if line is None else json_commands.read(line, self._rules)
                    await send.send(command)
            except Problem as problem:
                self._show(Refused(problem))
            except trio.BrokenResourceError:  # the sitting is over
                return
