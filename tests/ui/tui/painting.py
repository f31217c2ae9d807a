"""Paints the table after some notices, with no window, and reads the cells back."""

from p2p_selbu.client.model import Model
from p2p_selbu.client.state import ClientState
from p2p_selbu.ui.texts import Texts
from p2p_selbu.ui.tui.draw.canvas import Canvas
from p2p_selbu.ui.tui.overlays.stack import Overlays
from p2p_selbu.ui.tui.screens.table import TableScreen


def rows(canvas):
    return ["".join(row) for row in canvas.cells]


def within(canvas, box):
    return "\n".join("".join(row[box.x : box.right]) for row in canvas.cells[box.y : box.bottom])


def screen_after(events, language="en"):
    screen = TableScreen(
        Model(ClientState(), [].append), Overlays(Texts(language), "live"), lambda: None, lambda: False
    )
    for event in events:
        screen._model.apply(event)
    return screen


def painted(screen, size=(80, 24), colour=True):
    canvas = Canvas(*size, colour=colour)
    screen.paint(canvas, lambda: None)
    return canvas
