"""`--ui json`: events out and commands in, one JSON object to a line."""

import trio

from p2p_selbu.client.commands import Command, InputEnded
from p2p_selbu.client.notices import Notice, Refused, Status
from p2p_selbu.client.visit import Visit
from p2p_selbu.errors import Problem
from p2p_selbu.ui.jsonl import reader, writer
from p2p_selbu.ui.terminal import streams
from p2p_selbu.ui.texts import Texts


def run(visit: Visit, texts: Texts) -> None:
    streams.run(lambda output: _JsonScreen(output, texts, visit).run())


class _JsonScreen:
    """Writes each notice of a session as a JSON line, and turns the lines read into commands."""

    def __init__(self, output: streams.Output, texts: Texts, visit: Visit) -> None:
        self._visit = visit
        self._output = output
        self._texts = texts
        self._has_spoken = trio.Event()

    async def run(self) -> None:
        # No buffer, so that a line is taken or refused before the next one is read.
        send, receive = trio.open_memory_channel[Command](0)
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._listen, send)
            nursery.start_soon(self._visit.run_phones)
            await self._visit.play(self._show, receive)
            nursery.cancel_scope.cancel()

    def _show(self, notice: Notice) -> None:
        # `listening` is the first line, though a guest looks for the table before it opens a port.
        if isinstance(notice, Status) and not self._has_spoken.is_set():
            return
        self._has_spoken.set()
        before = self._visit.state
        self._visit.after(notice)
        # `end` is the last line, though the session stays a moment to serve the other peers.
        if not before.end:
            knocks = writer.new_knocks(before.knocks, self._visit.state.knocks, self._visit.state.own_name)
            self._write(*knocks, writer.of_notice(notice, self._texts))

    def _write(self, *events: writer.Object | None) -> None:
        for event in filter(None, events):
            self._output.write(writer.line(event).encode("utf-8", "backslashreplace") + b"\n")

    async def _listen(self, send: trio.MemorySendChannel[Command]) -> None:
        await self._has_spoken.wait()  # or an `error` could get in ahead of `listening`
        lines = streams.Input()
        command: Command | None = None
        while not isinstance(command, InputEnded):
            await self._output.room()
            try:
                line = await lines.line()
                if line is None or line.strip():
                    rules = self._visit.state.rules_to_change
                    command = InputEnded() if line is None else reader.read(line, rules)
                    self._visit.sent(command)
                    await send.send(command)
            except Problem as problem:  # no command was sent, so the state stays as it is
                if not self._visit.state.end:
                    self._write(writer.of_notice(Refused(problem), self._texts))
            except trio.BrokenResourceError:  # the session is over
                return
