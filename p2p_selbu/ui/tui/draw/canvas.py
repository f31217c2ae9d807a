"""A grid of cells to paint a frame on, and the places in it that answer the mouse.

Text goes in as cells and is never parsed, so nothing that a player writes can act as markup.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from p2p_selbu.ui.terminal.width import cells, fit, width, wrap
from p2p_selbu.ui.tui.draw import inks
from p2p_selbu.ui.tui.draw.inks import Ink

Action = Callable[[], object]
Span = tuple[str, Ink]
Line = Sequence[Span]


class Box(NamedTuple):
    """A rectangle of cells."""

    x: int
    y: int
    w: int
    h: int = 1

    @property
    def right(self) -> int:
        return self.x + self.w

    @property
    def bottom(self) -> int:
        return self.y + self.h

    def row(self, offset: int) -> "Box":
        return Box(self.x, self.y + offset, self.w)

    def inset(self, x: int, y: int = 0) -> "Box":
        return Box(self.x + x, self.y + y, self.w - 2 * x, self.h - 2 * y)

    def centred(self, w: int, h: int) -> "Box":
        return Box(self.x + (self.w - w) // 2, self.y + (self.h - h) // 2, w, h)

    def holds(self, x: int, y: int) -> bool:
        return self.x <= x < self.right and self.y <= y < self.bottom


class Spot(NamedTuple):
    """A place that answers the mouse."""

    box: Box
    click: Action
    hover: Action | None = None
    name: object = None  # what it acts on, if its text does not say


def line_width(line: Line) -> int:
    return sum(width(text) for text, _ in line)


def paragraph(text: str, room: int, ink: Ink = inks.TEXT) -> list[Line]:
    return [[(line, ink)] for line in wrap(text, room)]


def fitting_line(room: int, *wordings: Line) -> Line:
    """Pick the first wording that fits in `room` cells, or else the last."""
    return next((line for line in wordings if line_width(line) <= room), wordings[-1])


class Canvas:
    """One frame: a character and an ink for each cell."""

    def __init__(self, w: int, h: int, *, colour: bool) -> None:
        self.box = Box(0, 0, w, h)
        self.colour = colour
        self.spots: list[Spot] = []
        self.field: Box | None = None  # where the text field lies, while one is open
        self.cells = [[" "] * w for _ in range(h)]
        self.inks = [[inks.TEXT.on(inks.ROOM)] * w for _ in range(h)]

    def write(self, x: int, y: int, text: str, ink: Ink = inks.TEXT) -> int:
        """Write text from a cell onwards, and return the column after it. What falls outside is lost."""
        parts = cells(text)
        start, stop = max(x, 0), min(x + len(parts), self.box.w)
        if start < stop and 0 <= y < self.box.h:
            row = self.cells[y]
            if not row[start]:  # the two halves of a wide character go together
                row[start - 1] = " "
            if stop < len(row) and not row[stop]:
                row[stop] = " "
            row[start:stop] = parts[start - x : stop - x]
            row[start] = row[start] or " "
            if stop - x < len(parts) and not parts[stop - x]:
                row[stop - 1] = " "
            ink = ink if ink.bg else ink.on(self.inks[y][start].bg or inks.ROOM)
            self.inks[y][start:stop] = [ink] * (stop - start)
        return x + len(parts)

    def left(self, box: Box, *line: Span) -> int:
        x = box.x
        for text, ink in line:
            x = self.write(x, box.y, fit(text, box.right - x), ink)
        return x

    def centre(self, box: Box, *line: Span) -> Box:
        place = box.row(0).centred(min(box.w, line_width(line)), 1)
        self.left(place, *line)
        return place

    def right(self, box: Box, *line: Span) -> int:
        """Write a line at the right end of the box, and return the column where it starts."""
        w = min(box.w, line_width(line))
        self.left(Box(box.right - w, box.y, w), *line)
        return box.right - w

    def lines(self, box: Box, lines: Iterable[Line]) -> None:
        for offset, line in zip(range(box.h), lines, strict=False):
            self.left(box.row(offset), *line)

    def fill(self, box: Box, ink: Ink) -> None:
        for y in range(box.y, box.bottom):
            self.write(box.x, y, " " * box.w, ink)

    def frame(self, box: Box, ink: Ink, pieces: str = "╭─╮│╰╯") -> None:
        top_left, across, top_right, down, bottom_left, bottom_right = tuple(pieces)
        self.write(box.x, box.y, top_left + across * (box.w - 2) + top_right, ink)
        self.write(box.x, box.bottom - 1, bottom_left + across * (box.w - 2) + bottom_right, ink)
        for y in range(box.y + 1, box.bottom - 1):
            self.write(box.x, y, down, ink)
            self.write(box.right - 1, y, down, ink)

    def fade(self) -> None:
        """Dim everything but the top and bottom rows, as the background for a panel."""
        for y, row in enumerate(self.inks):
            if row[0].bg != inks.BAR:
                self.inks[y] = [inks.FADED] * self.box.w
                self.cells[y] = [" " if cell in ("▀", "▄", "█") else cell for cell in self.cells[y]]

    def panel(self, box: Box, title: str, edge: Ink = inks.FAINT) -> Box:
        """Paint a titled frame, and return the room inside it. A box that is too low gets no frame."""
        if box.h < 3:
            return box._replace(h=0)
        self.fill(box, inks.TEXT.on(inks.PANEL))
        self.frame(box, edge)
        if title:
            self.left(box.inset(2), (f" {fit(title, box.w - 6)} ", inks.GOLD))
        return box.inset(2, 1)

    def place_field(self, box: Box) -> Box:
        self.field = box
        return box

    def spot(self, box: Box, click: Action, hover: Action | None = None, name: object = None) -> None:
        self.spots.append(Spot(box, click, hover, name))

    def spot_at(self, x: int, y: int) -> Spot | None:
        return next((spot for spot in reversed(self.spots) if spot.box.holds(x, y)), None)

    def spans(self, y: int) -> list[Span]:
        runs = groupby(zip(self.cells[y], self.inks[y], strict=True), itemgetter(1))
        return [("".join(map(itemgetter(0), run)), ink) for ink, run in runs]
