"""Opens the full-screen table, and gives the terminal back however it ends."""

import asyncio
import signal
from collections.abc import Sequence
from contextlib import suppress

from p2p_selbu.client.visit import Visit
from p2p_selbu.errors import Problem
from p2p_selbu.game.events import GameEvent
from p2p_selbu.ui.options.presets import Presets
from p2p_selbu.ui.texts import Texts
from p2p_selbu.ui.tui.input.controls import Content
from p2p_selbu.ui.tui.live import Live
from p2p_selbu.ui.tui.screens.review import Review
from p2p_selbu.ui.tui.shell import Shell


def run(visit: Visit, texts: Texts, presets: Presets, notes: Sequence[Problem] = ()) -> str | None:
    """Runs the session, and any rematches, on the full screen. Returns the goodbye, if the seat was given up.

    Raises `Problem`, or `KeyboardInterrupt` if the window was closed with the seat kept.
    """
    live = Live(visit, texts, presets, notes)
    try:
        show(live)
    finally:
        with suppress(OSError):  # the terminal may be gone
            for line in live.parting_words():
                print(line, flush=True)
    return live.goodbye


def replay(events: Sequence[GameEvent], texts: Texts, notes: Sequence[str], reader: str | None) -> None:
    show(Review(events, texts, notes=notes, reader=reader))


def show(content: Content) -> None:
    """Opens a window on the content, and raises the failure that it finished with, if any."""
    shell = Shell(content)
    asyncio.run(_until_closed(shell))
    if shell.failure:
        raise shell.failure


async def _until_closed(shell: Shell) -> None:
    loop = asyncio.get_running_loop()

    def interrupt(*_: object) -> None:
        loop.call_soon_threadsafe(shell.post, shell.action_interrupt)

    # The command line passes the other signals on to Ctrl-C's handler, and notes which it was.
    before = signal.signal(signal.SIGINT, interrupt)
    try:
        await shell.run_async()
    finally:
        signal.signal(signal.SIGINT, before)
