"""The colours. Every cell gets a background of ours, so the terminal's own theme cannot hide anything."""

from typing import Literal, NamedTuple


class Ink(NamedTuple):
    """The colours and weight of a cell."""

    fg: str
    bg: str | None = None  # None keeps what is underneath
    bold: bool = False
    mono: Literal["dim", "reverse"] | None = None  # what stands in for the colours under NO_COLOR

    def on(self, bg: str) -> "Ink":
        return Ink(self.fg, bg, self.bold, self.mono)


# The dark surfaces are nearly grey, or a 256-colour terminal would round them to navy.
ROOM = "#141618"
BAR = "#050506"
PANEL = "#212427"
PLATE = "#2e3237"
FELT = "#14572f"
FELT_SHADOW = "#0a2e19"
WOOD = "#744522"
PAPER = "#faf7ee"
SHADED = "#a0a4a0"
CREAM = "#ffe9a3"
AMBER = "#f2c94e"
COAL = "#16181a"

TEXT = Ink("#e8e6df")
STRONG = Ink("#ffffff", bold=True)
QUIET = Ink("#a3a9ad", mono="dim")
FAINT = Ink("#6c7378", mono="dim")
FADED = Ink("#33373b", ROOM, mono="dim")
GOLD = Ink(AMBER, bold=True)
GOOD = Ink("#7fe0a0", bold=True)
BAD = Ink("#ff9484", bold=True)
CHALK = Ink("#a9d6bd")  # small print on the felt
INLAY = Ink("#f0dcb8", WOOD)  # and on its rail
CHOSEN = Ink(COAL, AMBER, bold=True, mono="reverse")
CHEER = Ink(COAL, GOOD.fg, bold=True, mono="reverse")
ALARM = Ink("#ffffff", "#b3261e", bold=True, mono="reverse")
LED = Ink("#ffffff", "#1d3566", bold=True, mono="reverse")
QR_CODE = Ink("#ffffff", "#000000")
BUTTON = Ink("#ffffff", PLATE)

# Of sixteen colours the felt would round to grey, and their green is too bright to write on.
AMONG_SIXTEEN = {FELT: "blue", PLATE: "black", WOOD: "bright_black"}

# By suit: green clubs, blue diamonds, red hearts, black spades.
ON_PAPER = ("#0a7a33", "#1457d0", "#d01c28", COAL)
ON_SHADED = ("#17452a", "#1d3566", "#661c22", "#2a2d2f")
ON_DARK = tuple(Ink(fg, bold=True) for fg in ("#5fd68a", "#6fb0ff", "#ff7b7b", "#ffffff"))

SEATS = (
    "#f2c94e", "#6fb0ff", "#ff7b7b", "#5fd68a", "#d7a1ff",
    "#5fe0e0", "#ffa95e", "#ff9fd0", "#c3e06a", "#d0d0d0",
)  # fmt: skip
