"""What can lie over the table: a page to read, a menu, or the chart."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from p2p_selbu.game.events import Seat
from p2p_selbu.game.standings import ranking
from p2p_selbu.game.state import Game
from p2p_selbu.ui.terminal.width import pad, width, wrap
from p2p_selbu.ui.texts import Texts
from p2p_selbu.ui.tui.draw import inks
from p2p_selbu.ui.tui.draw.canvas import Action, Box, Canvas, Line, line_width, paragraph
from p2p_selbu.ui.tui.draw.chart import chart
from p2p_selbu.ui.tui.input.controls import Key


@dataclass
class Page:
    """A panel of text that scrolls."""

    title: str
    lines: Callable[[int], Sequence[Line]]  # given the width
    widest: int = 100
    pinned: int = 0  # how many of the first lines stay while the rest scroll
    top: int | None = 0  # None follows the end
    _last_top: int = 0
    _rows: int = 1

    def keys(self, texts: Texts) -> list[Key]:
        label = texts("tui.key.scroll") if self._last_top else ""
        return [
            Key(("down", "j"), partial(self._scroll, 1), label, "↑↓"),
            Key(("up", "k"), partial(self._scroll, -1)),
            Key(("wheel_down",), partial(self._scroll, 3)),
            Key(("wheel_up",), partial(self._scroll, -3)),
            Key(("pagedown", "space"), partial(self._scroll, self._rows - 1)),
            Key(("pageup",), partial(self._scroll, 1 - self._rows)),
            Key(("home",), partial(self._scroll, -self._last_top)),
            Key(("end",), partial(self._scroll, self._last_top)),
        ]

    def paint(self, canvas: Canvas, room: Box) -> Box:
        w = min(room.w, self.widest)
        lines = self.lines(w - 4)
        box = room.centred(w, min(room.h, max(len(lines), 5) + 2))
        inner = canvas.panel(box, self.title)
        self._rows, self._last_top = inner.h - self.pinned, max(0, len(lines) - inner.h)
        top = self._place
        canvas.lines(inner, [*lines[: self.pinned], *lines[self.pinned + top :]])
        if self._last_top:
            thumb = max(1, inner.h * inner.h // len(lines))
            first = inner.y + round(top * (inner.h - thumb) / self._last_top)
            for y in range(first, first + thumb):
                canvas.write(box.right - 1, y, "┃", inks.GOLD)
        return box

    @property
    def _place(self) -> int:
        return self._last_top if self.top is None else min(self.top, self._last_top)

    def _scroll(self, rows: int) -> None:
        top = max(self._place + rows, 0)
        self.top = None if top >= self._last_top > 0 else min(top, self._last_top)


class Item(NamedTuple):
    """One row of a menu."""

    label: str
    choose: Action
    value: str = ""
    turn: Callable[[int], object] | None = None  # for a setting: to its next or previous value
    about: str = ""
    is_edited: bool = False  # the text field lies over its value
    enter: str = ""  # what the bottom row calls Enter, if it does more than choose or turn
    name: object = None  # tells it from the other rows while they come and go, if its label does not


@dataclass
class Menu:
    """A list to choose from, with the arrows and Enter or with the mouse."""

    title: str
    items: Callable[[], Sequence[Item]]  # asked anew each time, since a setting's value changes
    intro: str = ""
    about_rows: int = 0
    cursor: int = 0
    keeps_selection: bool = False  # its Enter leaves the chosen bid or card as it is
    on_close: Action | None = None
    _first: int = 0  # the top row, where they do not all fit
    _pointed: tuple[int, object] = (-1, None)  # the cursor, and the name of its row when we last looked

    def keys(self, texts: Texts) -> list[Key]:
        items = self._rows()
        if not items:
            return []
        item = items[self.cursor % len(items)]
        down, up = (partial(self._point, (self.cursor + step) % len(items)) for step in (1, -1))
        keys = [
            Key(("down", "tab", "wheel_down"), down, texts("tui.key.choose"), "↑↓"),
            Key(("up", "wheel_up"), up),
        ]
        if item.turn:
            keys.append(Key(("right",), partial(item.turn, 1), texts("tui.key.change"), "←→"))
            keys.append(Key(("left",), partial(item.turn, -1)))
        keys.append(Key(("enter",), item.choose, item.enter or ("" if item.turn else "ok"), "Enter"))
        return [key._replace(target=item.name or item.label) for key in keys]

    def paint(self, canvas: Canvas, room: Box) -> Box:
        items = self._rows()
        labels = max((width(item.label) for item in items), default=0)
        wanted = max((labels + line_width([(item.value, inks.TEXT)]) + 14 for item in items), default=0)
        w = min(room.w, max(wanted, 74 if self.about_rows else 56))
        intro = [*wrap(self.intro, w - 4), ""] if self.intro else []
        about_rows = self.about_rows
        rows = min(len(items), room.h - len(intro) - about_rows - 2)
        box = room.centred(w, len(intro) + rows + about_rows + 2)
        inner = canvas.panel(box, self.title, inks.GOLD)
        canvas.lines(inner, ([(line, inks.TEXT)] for line in intro))
        column = labels - max(0, wanted - w)  # in a narrow window, the values move left
        cursor = self.cursor % max(len(items), 1)
        self._first = first = max(min(self._first, cursor), cursor + 1 - rows)
        for y, arrow, is_cut in (0, "↑", first > 0), (rows - 1, "↓", first + rows < len(items)):
            canvas.write(box.right - 1, inner.y + len(intro) + y, arrow * is_cut, inks.GOLD)
        for place, item in enumerate(items[first : first + rows], first):
            row, here = inner.row(len(intro) + place - first), place == cursor
            value = f"‹ {item.value} ›" if item.turn and here else f"  {item.value}"
            label = ("▸ " if here else "  ") + pad(item.label, max(column, width(item.label)) + 2)
            ink = inks.CHOSEN if here else inks.TEXT
            canvas.fill(row, ink)
            canvas.left(row, (label, ink), (value, ink if here else inks.STRONG))
            if item.is_edited:
                canvas.place_field(Box(row.x + width(label) + 2, row.y, row.w - width(label) - 3))
            elif not any(each.is_edited for each in items):
                canvas.spot(
                    row,
                    partial(self._click, place, item),
                    partial(self._point, place),
                    item.name or item.label,
                )
        if about_rows > 1:
            below = Box(inner.x, inner.bottom - about_rows + 1, inner.w, about_rows - 1)
            canvas.lines(below, paragraph(items[cursor].about, inner.w, inks.QUIET))
        return box

    def _rows(self) -> Sequence[Item]:
        """Get the items as they are now, and keep the cursor on its own if that has moved."""
        items = self.items()
        if names := [item.name or item.label for item in items]:
            cursor, name = self._pointed
            if cursor == self.cursor and name in names and names[cursor % len(names)] != name:
                self.cursor = names.index(name)
            self._pointed = self.cursor, names[self.cursor % len(names)]
        return items

    def _click(self, place: int, item: Item) -> None:
        self._point(place)
        item.choose()

    def _point(self, place: int) -> None:
        self.cursor = place
        self._rows()


@dataclass
class Chart:
    """The chart of the game, with one player's line picked out."""

    title: str
    game: Callable[[], Game]
    followed: Seat

    def keys(self, texts: Texts) -> list[Key]:
        return [
            Key(("down", "right", "tab"), partial(self._follow, 1), texts("tui.key.follow"), "↑↓"),
            Key(("up", "left"), partial(self._follow, -1)),
        ]

    def paint(self, canvas: Canvas, room: Box) -> Box:
        box = room.centred(min(room.w, 130), min(room.h, 40))
        game = self.game()
        chart(canvas, canvas.panel(box, self.title), game, self.followed % len(game.seats_so_far))
        return box

    def _follow(self, step: int) -> None:
        seats = [standing.seat for standing in ranking(self.game())]
        self.followed = seats[(seats.index(self.followed % len(seats)) + step) % len(seats)]


Panel = Page | Menu | Chart
