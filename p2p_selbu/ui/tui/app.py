"""Opens the full-screen table, and gives the terminal back however it ends."""

import asyncio
import signal
import sys
from collections.abc import Sequence

from p2p_selbu.game.events import GameEvent
from p2p_selbu.net.sitting import Sitting
from p2p_selbu.ui import describe
from p2p_selbu.ui.texts import Texts
from p2p_selbu.ui.tui.controls import Show
from p2p_selbu.ui.tui.live import Live
from p2p_selbu.ui.tui.shell import Shell


def run(sitting: Sitting, texts: Texts) -> None:
    """Raises `Problem`, or `KeyboardInterrupt` if the window was closed with the seat kept."""
    live = Live(sitting, texts)
    try:
        _open(live)
    finally:
        if live.ended:
            game, end = live.ended
            records = (describe.all_time(record, game, texts) for record in end.all_time)
            print(*describe.ending(game, texts), *records, texts("tui.end.record", path=end.record), sep="\n")


def replay(events: Sequence[GameEvent], texts: Texts) -> None:
    from p2p_selbu.ui.tui.review import Review

    _open(Review(events, texts))


def _open(show: Show) -> None:
    shell = Shell(show)
    asyncio.run(_until_closed(shell))
    if shell.failure:
        raise shell.failure


async def _until_closed(shell: Shell) -> None:
    def interrupt(*_: object) -> None:
        loop.call_soon_threadsafe(shell.post, shell.action_interrupt)

    loop = asyncio.get_running_loop()
    if sys.platform == "win32":
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGBREAK):
            signal.signal(number, interrupt)
    else:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            loop.add_signal_handler(number, interrupt)
    await shell.run_async()
