"""Paints playing cards in four sizes, and the big numbers that bids and points are shown in."""

from typing import Literal

from p2p_selbu.game.cards import ACE, TEN, Card
from p2p_selbu.game.trick import Trump, is_trump
from p2p_selbu.ui.texts import card_label, rank_label
from p2p_selbu.ui.tui.draw import inks
from p2p_selbu.ui.tui.draw.canvas import Box, Canvas, Span
from p2p_selbu.ui.tui.draw.inks import Ink

Look = Literal["plain", "lit", "dimmed"]

_FACES = {"plain": inks.PAPER, "lit": inks.CREAM, "dimmed": inks.SHADED}
_OUTLINES = {"plain": "╭─╮│╰╯", "lit": "╔═╗║╚╝", "dimmed": "┌╌┐╎└┘"}

# The five rows of pips on a large card: none, one in the middle, or a pair.
_PIPS = {
    2: "10001", 3: "10101", 4: "20002", 5: "20102", 6: "20202",
    7: "21202", 8: "21212", 9: "22122", TEN: "22222", ACE: "00100",
}  # fmt: skip
_COURT = ("┌───┐", "│ {s} │", "│ {r} │", "│ {s} │", "└───┘")

_FIGURES = {
    "0": ("█▀█", "█ █", "▀▀▀"), "1": ("▄█ ", " █ ", "▀▀▀"), "2": ("▀▀█", "█▀▀", "▀▀▀"),
    "3": ("▀▀█", " ▀█", "▀▀▀"), "4": ("█ █", "▀▀█", "  ▀"), "5": ("█▀▀", "▀▀█", "▀▀▀"),
    "6": ("█▀▀", "█▀█", "▀▀▀"), "7": ("▀▀█", "  █", "  ▀"), "8": ("█▀█", "█▀█", "▀▀▀"),
    "9": ("█▀█", "▀▀█", "▀▀▀"),
}  # fmt: skip


def card_width(height: int) -> int:
    return 5 if height < 5 else height + 2


def card(canvas: Canvas, box: Box, shown: Card, look: Look = "plain", mark: str = "") -> None:
    """Paint a card face up. `mark` goes in its lower left corner."""
    dimmed = look == "dimmed"
    colours = inks.ON_SHADED if dimmed else inks.ON_PAPER
    ink = Ink(colours[shown.suit], _FACES[look], bold=not dimmed, mono="dim" if dimmed else None)
    rank, suit = rank_label(shown.rank), shown.suit.symbol
    canvas.fill(box, ink)
    # Without colour the outline takes the edge, and leaves no room for pips.
    face = box.inset(int(box.w >= 7)) if canvas.colour else box.inset(1, 1)
    if not canvas.colour:
        canvas.frame(box, ink, _OUTLINES[look])
    if face.h >= 7:
        for offset, row in enumerate(_middle(shown), 1):
            canvas.centre(face.row(offset), (row, ink))
    elif face.h >= 3:
        canvas.centre(face.row(face.h // 2), (suit, ink))
    canvas.left(face, (rank + suit, ink))
    foot = face.row(max(face.h - 1, 1))
    if face.h >= 3 and len(mark) + len(rank) < face.w:
        canvas.right(foot, (rank, ink))
    canvas.left(foot, (mark, ink if dimmed else Ink("#7a5200")))


def band(canvas: Canvas, box: Box, word: str) -> None:
    """Paint a word across the foot of a card."""
    foot = box.row(box.h - 1)
    canvas.fill(foot, inks.LED)
    canvas.centre(foot, (word, inks.LED))


def back(canvas: Canvas, box: Box, mark: str) -> None:
    """Paint the back of a card, with a mark in its middle."""
    ink = Ink(inks.CREAM, "#8f2430", bold=True)
    canvas.fill(box, ink)
    canvas.frame(box, ink)
    canvas.centre(box.row(box.h // 2), (mark, ink))


def bid(canvas: Canvas, box: Box, tricks: int) -> None:
    """Paint a bid as a card turned face up. Where that would be too small, paint only its figures."""
    ink = inks.STRONG
    if box.h >= 5 and canvas.colour:
        ink = Ink(inks.COAL, inks.PAPER)
        canvas.fill(box, ink)
    number(canvas, box.centred(7, box.h), str(tricks), ink)


def chip(shown: Card) -> Span:
    """Make a span that shows a card within a line of text."""
    return f" {card_label(shown)} ", Ink(inks.ON_PAPER[shown.suit], inks.PAPER, True, "reverse")


def on_dark(shown: Card, trump: Trump) -> Span:
    """Make a span, three cells wide, for a card in a list of many. Trumps stand out."""
    label = f"{card_label(shown):<3}"
    return label, chip(shown)[1] if is_trump(shown, trump) else inks.ON_DARK[shown.suit]


def number(canvas: Canvas, box: Box, text: str, ink: Ink) -> None:
    """Paint a number three rows high in the middle of the box, or in ordinary figures if that is too wide."""
    figures = text.lstrip("+-")
    sign = text.removesuffix(figures)
    if 4 * len(figures) - 1 + 2 * len(sign) > box.w:
        canvas.centre(box.row(box.h // 2), (text, ink))
        return
    place = box.centred(4 * len(figures) - 1, 3)
    canvas.lines(place, ([(" ".join(_FIGURES[figure][row] for figure in figures), ink)] for row in range(3)))
    canvas.write(place.x - 1, place.y + 1, sign, ink)


def _middle(shown: Card) -> list[str]:
    suit = shown.suit.symbol
    if shown.rank in _PIPS:
        return ["   ".join([suit] * int(count)) for count in _PIPS[shown.rank]]
    return [row.format(s=suit, r=rank_label(shown.rank)) for row in _COURT]
