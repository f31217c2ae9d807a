"""Paints a QR code."""

from p2p_selbu.ui.terminal import qr
from p2p_selbu.ui.tui.draw import inks
from p2p_selbu.ui.tui.draw.canvas import Box, Canvas


def at_left(canvas: Canvas, box: Box, url: str) -> Box:
    """Paint the code at the left of the box, if it fits whole, and return the room beside it."""
    rows = qr.rows(url)
    if len(rows) > box.h or 2 * len(rows[0]) > box.w + 6:
        return box
    place = Box(box.x, box.y + (box.h - len(rows)) // 2, len(rows[0]), len(rows))
    canvas.lines(place, ([(row, inks.QR_CODE)] for row in rows))
    return Box(place.right + 1, box.y, box.right - place.right - 1, box.h)
