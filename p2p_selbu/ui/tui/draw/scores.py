"""Draws the standings and the score sheet."""

from collections.abc import Sequence

from p2p_selbu.game.events import Score, Seat
from p2p_selbu.game.standings import in_danger, ranking
from p2p_selbu.game.state import Game
from p2p_selbu.ui import describe
from p2p_selbu.ui.terminal.width import pad, width
from p2p_selbu.ui.texts import Texts
from p2p_selbu.ui.tui.draw import inks, marks
from p2p_selbu.ui.tui.draw.canvas import Box, Canvas, Line, Span, paragraph


def place_label(place: int | None) -> str:
    return "–" if place is None else f"{place}."


def standings(canvas: Canvas, box: Box, game: Game, own: Seat | None) -> None:
    """Paint the standings. The latest rounds get a mark each, in the room that the names leave."""
    danger = in_danger(game)
    digits = max(3, *(len(str(total)) for total in game.totals)) + 1
    latest = min(5, box.w - max(map(width, game.players)) - digits - 6)
    for offset, (place, seat) in zip(range(box.h), ranking(game), strict=False):
        row, is_in_danger = box.row(offset), danger is not None and seat in danger.seats
        ink = inks.FAINT if game.why_out(seat) else inks.STRONG if seat == own else inks.TEXT
        form = [_mark(score, seat) for score in game.sheet[-latest:]] if latest > 0 else []
        end = canvas.right(row, *form, (f"{game.totals[seat]:>{digits}}", inks.GOLD))
        canvas.left(
            Box(row.x, row.y, end - row.x),
            (f"{place_label(place):>3} ", inks.QUIET),
            (game.players[seat], inks.BAD if is_in_danger else ink),
            (marks.DANGER * is_in_danger, inks.BAD),
        )


def sheet(game: Game, room: int, texts: Texts) -> list[Line]:
    """Lay out the score sheet: the names, the totals, a row for each round, and who came when.

    With many seats the entries get shorter.
    """
    seats = game.seats_so_far
    lead = 7
    even = min(18, (room - lead) // len(seats))
    digits = max(len(str(total)) for score in game.sheet for total in score.totals) if game.sheet else 1
    with_totals = even >= 7 + digits + 1
    columns = _columns(
        game.players[: len(seats)], 7 + digits if with_totals else min(6, even), even, room - lead
    )

    def across(first: str, spans: Sequence[Span]) -> Line:
        cells = zip(spans, columns, strict=False)
        return [(first.ljust(lead), inks.QUIET), *((" " + pad(text, w - 1), ink) for (text, ink), w in cells)]

    lines = [across(texts("sheet.round"), [(name, inks.GOLD) for name in game.players])]
    for number, size in enumerate(game.hand_sizes, 1):
        played = game.sheet[number - 1 : number]
        entries = [_entry(score, seat, digits if with_totals else 0) for score in played for seat in seats]
        lines.append(across(f"{number:>2} ({size})", entries))
    totals = across(
        texts("sheet.total"),
        [(str(total).rjust(6 + digits if with_totals else 0), inks.GOLD) for total in game.totals],
    )
    notes = [describe.seated(each, game, texts) for each in game.seated if each.how != "moved"]
    notes += [texts("draw.sheet.charged")] * any(score.charged for score in game.sheet)
    notes += describe.early(game, texts)
    below = [line for note in notes for line in paragraph(note, room, inks.QUIET)]
    return [lines[0], totals, *lines[1:], *[()] * bool(below), *below]


def _columns(names: Sequence[str], least: int, even: int, room: int) -> list[int]:
    """Work out the columns' widths: equal, except that long names get what the short ones can spare."""
    wanted = [width(name) + 1 for name in names]
    for base in range(even, least - 1, -1):
        if sum(columns := [max(base, w) for w in wanted]) <= room:
            return columns
    while sum(columns) > room:
        columns[columns.index(max(columns))] -= 1
    return columns


def _mark(score: Score, seat: Seat) -> Span:
    if score.bids[seat] is None:
        return " ", inks.FAINT
    return ("✓", inks.GOOD) if score.made(seat) else ("·", inks.QUIET)


def _entry(score: Score, seat: Seat, digits: int) -> Span:
    if score.bids[seat] is None:
        return "", inks.FAINT
    made = score.made(seat)
    text = f"{score.bids[seat]}✓" if made else f"{score.bids[seat]}/{score.tricks[seat]}"
    text = f"{score.bids[seat]}✗" if seat in score.charged else text
    return f"{text:<5} {score.totals[seat]:>{digits}}" if digits else text, inks.GOOD if made else inks.QUIET
