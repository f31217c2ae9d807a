"""Draws the table in ASCII on a terminal whose encoding lacks its symbols.

Each character is replaced by as many as the cells that it takes, so the layout stays in place.
"""

import codecs
import unicodedata

from p2p_selbu.ui.terminal.width import width

KEEP_CELLS = "selbu-keep-cells"  # an `errors` handler for encoding

_STAND_INS = {
    symbol: stand_in
    for stand_in, symbols in {
        "C": "♣", "D": "♦", "H": "♥", "S": "♠", "#": "█", '"': "▀“”«", "_": "▄", "*": "★☆•●", "+": "✓",
        "x": "✗×", "<": "←‹◀◂", ">": "→›▶▸»", "^": "↑▲△▴", "v": "↓▼▽▾", "-": "─╌–—−·", "=": "━═",
        "|": "│┃║", ":": "╎", "'": "‘’", "o": "ø○", "O": "Ø", "e": "æ", "E": "Æ",
    }.items()
    for symbol in symbols
}  # fmt: skip


def _stand_in(character: str) -> str:
    if character in _STAND_INS:
        return _STAND_INS[character]
    if unicodedata.name(character, "").startswith("BOX DRAWINGS"):
        return "+"
    cells = width(character)
    return (
        unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode().ljust(cells, "?")[:cells]
    )


def _keep_cells(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return "".join(map(_stand_in, error.object[error.start : error.end])), error.end


codecs.register_error(KEEP_CELLS, _keep_cells)
