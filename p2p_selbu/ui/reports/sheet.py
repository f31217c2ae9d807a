"""Lays out the score sheet as text: a line for each round and a column for each seat."""

from collections.abc import Iterator

from p2p_selbu.game.events import Seat
from p2p_selbu.game.state import Game
from p2p_selbu.ui import describe
from p2p_selbu.ui.terminal.columns import GAP, SCREEN_WIDTH, aligned
from p2p_selbu.ui.terminal.width import width
from p2p_selbu.ui.texts import Texts

_Column = list[str]
_CHARGED = "*"


def lines(game: Game, texts: Texts) -> list[str]:
    """Lay out the score sheet so far. Seats that do not fit the screen go on in a block below."""
    played = range(len(game.sheet))
    margin = [
        [texts("sheet.round"), *(str(place + 1) for place in played), texts("sheet.total")],
        [texts("sheet.cards"), *(str(game.hand_sizes[place]) for place in played), ""],
    ]
    seats = [_column(game, seat) for seat in game.seats_so_far]
    found = []
    for block in _blocks(seats, SCREEN_WIDTH - _span(margin)):
        found += [*aligned(list(zip(*margin, *block, strict=True))), ""]
    return [*found, texts("sheet.key"), *_notes(game, texts)]


def _notes(game: Game, texts: Texts) -> Iterator[str]:
    if any(each.how == "late" and each.round > 1 for each in game.seated):
        yield texts("sheet.key.late")
    if any(score.charged for score in game.sheet):
        yield texts("sheet.key.charged", mark=_CHARGED)
    for each in game.seated:
        if each.how == "take-over":
            yield describe.seated(each, game, texts)
        elif each.how == "friend":
            yield texts("sheet.key.friend", name=each.name, before=each.before, round=each.round)
    yield from describe.early(game, texts)


def _column(game: Game, seat: Seat) -> _Column:
    rounds = [score for score in game.sheet if score.bids[seat] is not None]
    points = [
        _CHARGED * (seat in score.charged) + (f"{score.points[seat]:+}" if score.points[seat] else "-")
        for score in rounds
    ]
    totals = [str(score.totals[seat]) for score in rounds]
    widest_points, widest_total = (max(map(len, cells), default=0) for cells in (points, totals))
    cells = {
        each.round: f"{each.bids[seat]}/{each.tricks[seat]} {gain:>{widest_points}} {total:>{widest_total}}"
        for each, gain, total in zip(rounds, points, totals, strict=True)
    }
    cells |= {
        each.round - 1: f"({each.total})" for each in game.seated if each.seat == seat and each.how == "late"
    }
    return [game.players[seat], *(cells.get(score.round, "") for score in game.sheet), str(game.totals[seat])]


def _span(columns: list[_Column]) -> int:
    return sum(GAP + max(map(width, column)) for column in columns)


def _blocks(columns: list[_Column], room: int) -> list[list[_Column]]:
    """Split the seats' columns evenly into as few blocks as will fit the room."""
    for count in range(1, len(columns)):
        size = -(-len(columns) // count)
        blocks = [columns[first : first + size] for first in range(0, len(columns), size)]
        if all(_span(block) <= room + GAP for block in blocks):
            return blocks
    return [[column] for column in columns]
