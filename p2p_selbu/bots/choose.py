"""Asks the bot of a given level for its move. It gets only one seat's view, so it cannot see other hands."""

from random import Random

from p2p_selbu.bots import easy, normal, sjobaep
from p2p_selbu.bots.compact_view import CompactView
from p2p_selbu.game.view import Move, View


def _strong(position: CompactView, rng: Random) -> int:
    # Not at the top: numpy costs time and memory that a table of other bots need not pay.
    from p2p_selbu.bots.strong import search

    return search.choose(position, rng)


_BOTS = {"easy": easy.choose, "normal": normal.choose, "strong": _strong, "sjobaep": sjobaep.choose}


def choose(level: str, view: View, rng: Random) -> Move:
    """Answer `view.ask`. Thinking is budgeted in work, not time, so one seed gives one choice."""
    bot, position = _BOTS[level], CompactView.of(view)
    return position.as_move(position.legal[0] if len(position.legal) == 1 else bot(position, rng))
