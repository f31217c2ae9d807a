"""Draws a QR code in text, two rows of modules to a line. The ink is the light part of the code."""

import io
from functools import lru_cache

# White on black from the fixed part of the palette, which no terminal's theme changes.
_COLOURED = "\x1b[38;5;231;48;5;16m{}\x1b[0m"


@lru_cache(maxsize=2)
def rows(text: str) -> tuple[str, ...]:
    """Give the lines of the code, with its margin. An address fits in 41 columns and 21 rows."""
    import segno

    drawn = io.StringIO()
    segno.make_qr(text).terminal(drawn, compact=True)
    return tuple(drawn.getvalue().splitlines())


def coloured_rows(text: str) -> list[str]:
    return [_COLOURED.format(row) for row in rows(text)]
