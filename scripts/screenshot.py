"""Play a real game against bots on the full-screen table, and save a picture of it in docs/table.svg.

    python scripts/screenshot.py [FILE]

The deck is shuffled as in any game, so no two runs give the same picture.
"""

import asyncio
import os
import sys
import tempfile
from pathlib import Path

from screenshot_svg import svg

from p2p_selbu.client.settings import SessionSettings, TableSettings
from p2p_selbu.client.state import ClientState
from p2p_selbu.client.visit import Visit
from p2p_selbu.game.cards import Suit
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.session import start
from p2p_selbu.ui.options.presets import Presets
from p2p_selbu.ui.texts import Texts
from p2p_selbu.ui.tui.live import Live
from p2p_selbu.ui.tui.shell import Shell

SIZE = 138, 38
BOTS = 4
FIRST_ROUND = 7


def is_telling(state: ClientState) -> bool:
    """Whether this makes a good picture: our turn, four suits in hand, a red trick, and a real choice."""
    if state.ask is None or state.view is None:
        return False
    round_, hand = state.view.game.round, state.view.hand
    if round_ is None or round_.number < FIRST_ROUND:
        return False
    colourful = round_.led in (Suit.DIAMONDS, Suit.HEARTS) and len({card.suit for card in hand}) == len(Suit)
    return colourful and len(round_.trick) >= 3 and len(hand) >= 6 and 2 < len(state.ask.legal) < len(hand)


async def picture(home: Path) -> str | None:
    """Play a game until a good moment comes, and give its picture as SVG. None if no such moment came."""
    table = TableSettings(rules=HouseRules(), bots=BOTS, players=BOTS + 1)
    live = Live(Visit(start.play(SessionSettings(home=home, name="Kari"), table)), Texts("en"), Presets(None))
    shell = Shell(live)
    async with shell.run_test(size=SIZE) as pilot:
        while live.state.end is None:
            if shell.failure:
                raise shell.failure
            if live.state.ask:
                await pilot.pause(0.2)  # a key counts only once its question is on view
            if is_telling(live.state):
                await pilot.press("right", "right")
                await pilot.pause(0.2)
                return svg(shell, "selbu-p2p play --bots 4")
            if live.state.ask:
                await pilot.press("i")
                while live.state.ask and live.state.hint is None:
                    await pilot.pause(0.01)
                await pilot.press("enter")
                while live.state.is_answering:
                    await pilot.pause(0.01)
            await pilot.press("end")
    return None


def main() -> None:
    target = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parents[1] / "docs" / "table.svg"
    os.environ.pop("NO_COLOR", None)
    os.environ["COLORTERM"] = "truecolor"
    found = None
    while found is None:
        with tempfile.TemporaryDirectory() as home:
            found = asyncio.run(picture(Path(home)))
    target.write_text(found, encoding="utf-8", newline="\n")
    print(target)


if __name__ == "__main__":
    main()
