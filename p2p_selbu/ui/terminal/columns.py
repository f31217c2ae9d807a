"""Lines up rows of text in columns, also when a name holds wide or combining characters."""

from collections.abc import Collection, Sequence

from p2p_selbu.ui.terminal.width import width

SCREEN_WIDTH = 79  # some consoles wrap a line that fills the eightieth column
GAP = 2


def aligned(rows: Sequence[Sequence[str]], *, left: Collection[int] = ()) -> list[str]:
    """Line up the rows' cells in columns. They keep to the right, but for those numbered in `left`."""
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]

    def padded(place: int, cell: str) -> str:
        padding = " " * (widths[place] - width(cell))
        return cell + padding if place in left else padding + cell

    return [(" " * GAP).join(padded(*cell) for cell in enumerate(row)).rstrip() for row in rows]


def packed(lead: str, items: Sequence[str]) -> list[str]:
    """List the items after `lead` with commas between, in lines that break only between items."""
    lines = [lead]
    for place, item in enumerate(items, 1):
        piece = f" {item}" + ("," if place < len(items) else "")
        if place > 1 and width(lines[-1] + piece) > SCREEN_WIDTH:
            lines.append(" " * width(lead))
        lines[-1] += piece
    return lines
