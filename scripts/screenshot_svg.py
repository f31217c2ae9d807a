"""Draws a terminal's cells as SVG.

Textual's own export leaves seams between the rows and loads a font from the web. Here every letter is
set in its own cell and blocks are rectangles, so the picture holds with whatever font the reader has.
"""

from collections.abc import Iterator, Sequence
from html import escape
from itertools import groupby

from rich.style import Style
from textual.app import App

from p2p_selbu.ui.terminal.width import cells

CELL_W, CELL_H, MARGIN, TITLE_BAR = 9, 18, 10, 30
FONTS = "'DejaVu Sans Mono',Menlo,Consolas,monospace"
BLOCKS = {"█": (0, CELL_H), "▀": (0, CELL_H // 2), "▄": (CELL_H // 2, CELL_H // 2)}


def svg(app: App[None], title: str, ink: str = "#e8e6df", paper: str = "#141618") -> str:
    """Draw the app's screen as SVG. `ink` and `paper` are the terminal's own colours."""
    w, h = app.size.width * CELL_W + 2 * MARGIN, app.size.height * CELL_H + TITLE_BAR + MARGIN
    shapes, letters = [], []
    for row, strip in enumerate(app.screen._compositor.render_strips()):
        column = 0
        for text, style, _ in strip:
            style = style or Style()
            fg, bg = _colours(style, ink, paper)
            parts = cells(text)
            if bg != paper:
                shapes.append(_rectangle(column, row, len(parts), "█", bg))
            shapes += _blocks(parts, column, row, fg)
            letters += _letters(parts, column, row, fg, style)
            column += len(parts)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{w}" height="{h}" viewBox="0 0 {w} {h}"'
            f' font-family="{FONTS}" font-size="15">',
            f'<rect width="{w}" height="{h}" rx="8" fill="{paper}"/>',
            f'<text x="{w // 2}" y="20" text-anchor="middle" fill="#8b9196">{escape(title)}</text>',
            f'<g transform="translate({MARGIN} {TITLE_BAR})"><g shape-rendering="crispEdges">',
            *shapes,
            "</g>",
            *letters,
            "</g></svg>\n",
        ]
    )


def _colours(style: Style, ink: str, paper: str) -> tuple[str, str]:
    fg, bg = (
        own if colour is None or colour.is_default else colour.get_truecolor().hex
        for colour, own in ((style.color, ink), (style.bgcolor, paper))
    )
    return (bg, fg) if style.reverse else (fg, bg)


def _rectangle(column: int, row: int, count: int, block: str, fill: str) -> str:
    down, height = BLOCKS[block]
    x, y = column * CELL_W, row * CELL_H + down
    return f'<rect x="{x}" y="{y}" width="{count * CELL_W}" height="{height}" fill="{fill}"/>'


def _blocks(parts: Sequence[str], column: int, row: int, fill: str) -> Iterator[str]:
    for part, run in groupby(parts):
        count = len(list(run))
        if part in BLOCKS:
            yield _rectangle(column, row, count, part, fill)
        column += count


def _letters(parts: Sequence[str], column: int, row: int, fill: str, style: Style) -> Iterator[str]:
    spans = "".join(
        f'<tspan x="{(column + offset) * CELL_W}">{escape(part)}</tspan>'
        for offset, part in enumerate(parts)
        if part.strip() and part not in BLOCKS
    )
    if spans:
        look = ' font-weight="bold"' * bool(style.bold) + ' opacity=".55"' * bool(style.dim)
        yield f'<text y="{row * CELL_H + 14}" fill="{fill}"{look}>{spans}</text>'
