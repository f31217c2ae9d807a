"""The lobby, and the screen that comes before it."""

from collections.abc import Sequence

from p2p_selbu.client.notices import Lobby
from p2p_selbu.game.cards import ACE, Card, Suit
from p2p_selbu.game.rules import MAX_SEATS
from p2p_selbu.ui import describe
from p2p_selbu.ui.terminal.width import first_fitting, wrap
from p2p_selbu.ui.texts import Texts
from p2p_selbu.ui.tui.draw import cards
from p2p_selbu.ui.tui.draw import ink as inks
from p2p_selbu.ui.tui.draw.canvas import Box, Canvas, Line

_LOGO = (
    "█▀▀ █▀▀ █   █▀▄ █ █    █   █ █ █ █ █▀▀ ▀█▀",
    "▀▀█ █▀  █   █▀▄ █ █ ▀▀ █ █ █ █▀█ █ ▀▀█  █ ",
    "▀▀▀ ▀▀▀ ▀▀▀ ▀▀  ▀▀▀     ▀ ▀  ▀ ▀ ▀ ▀▀▀  ▀ ",
)
_BANNER_ROWS = 5


def connecting(canvas: Canvas, status: str, texts: Texts, *, asks: bool) -> None:
    """While a table is found, dialled or resumed. `asks` makes a place for the password."""
    box = canvas.box.centred(min(canvas.box.w, 80), 12)
    _banner(canvas, box, texts)
    for offset, line in enumerate(wrap(status, box.w - 4), _BANNER_ROWS + 2):
        canvas.centre(box.row(offset), (line, inks.STRONG))
    if asks:
        canvas.field = box.row(box.h - 2).centred(32, 1)
        canvas.frame(canvas.field.inset(-2, -1), inks.GOLD)


def lobby(canvas: Canvas, state: Lobby, others: Sequence[str], texts: Texts) -> tuple[Box, Box]:
    """`others` are more addresses of this machine. Returns the room for the chat and for the next step."""
    box = canvas.box._replace(h=canvas.box.h - 1).centred(min(canvas.box.w, 100), min(canvas.box.h - 1, 36))
    roomy = box.h >= 30
    _banner(canvas, box, texts)
    y = (
        _table_settings(canvas, Box(box.x + 1, box.y + _BANNER_ROWS + roomy, box.w - 2), state, others, texts)
        + roomy
    )
    left = Box(box.x + 1, y, (box.w - 2) // 2, min(MAX_SEATS + 2, box.bottom - 1 - y))
    _players(canvas, left, state, texts)
    right = Box(left.right + 1, y, box.right - left.right - 2, left.h)
    phrases = describe.house_rules(state.rules, texts)
    lines = [line for phrase in phrases for line in wrap(phrase, right.w - 4)]
    if not roomy and len(lines) > 4:
        lines = wrap(" · ".join(phrases), right.w - 4)
    rules = right if roomy else right._replace(h=min(len(lines) + 2, right.h - 3))
    canvas.lines(canvas.panel(rules, texts("tui.title.rules")), ([(line, inks.TEXT)] for line in lines))
    if roomy:
        return Box(left.x, left.bottom, box.w - 2, box.bottom - left.bottom - 3), box.row(box.h - 2)
    return Box(right.x, rules.bottom, right.w, right.h - rules.h), Box(
        box.x, left.bottom + (box.bottom - left.bottom) // 2, box.w
    )


def _banner(canvas: Canvas, box: Box, texts: Texts) -> None:
    canvas.fill(box._replace(h=_BANNER_ROWS), inks.TEXT.on(inks.FELT))
    for offset, row in enumerate(_LOGO, 1):
        logo = canvas.centre(box.row(offset), (row, inks.GOLD))
    if box.w >= 72:
        for suit, x in zip(Suit, (logo.x - 15, logo.x - 9, logo.right + 4, logo.right + 10), strict=True):
            cards.card(canvas, Box(x, box.y + 1, 5, 3), Card(suit, ACE))
    canvas.centre(box.row(_BANNER_ROWS - 1), (texts("tui.motto"), inks.CHALK))


def _table_settings(canvas: Canvas, row: Box, state: Lobby, others: Sequence[str], texts: Texts) -> int:
    command = f"selbu-p2p join {state.address}"
    notes = [texts("tui.lobby.password")] * state.password
    notes += [texts("tui.lobby.or", addresses=tuple(others))] * bool(others)
    label = first_fitting(row.w - len(command) - 3, texts("tui.lobby.invite"), "")
    lines: list[Line] = [
        [(" · ".join(notes), inks.QUIET)],
        [(texts("tui.lobby.fingerprint") + " ", inks.TEXT), (state.fingerprint, inks.GOLD)],
    ]
    canvas.centre(row.row(1), (label + " ", inks.TEXT), (f" {command} ", inks.CHOSEN))
    for offset, line in enumerate(lines if notes else lines[1:], 2):
        canvas.centre(row.row(offset), *line)
    return row.y + 4 + (bool(notes) and canvas.box.h >= 24)


def _players(canvas: Canvas, box: Box, state: Lobby, texts: Texts) -> None:
    inner = canvas.panel(
        box, texts("tui.lobby.players", count=len(state.players), of=state.starts_at or MAX_SEATS)
    )
    for place in range(min(inner.h, max(len(state.players), state.starts_at or MAX_SEATS))):
        row = inner.row(place)
        if place >= len(state.players):
            canvas.left(row, (f"{place + 1:>2}  ·", inks.FAINT))
            continue
        level = state.bots[place]
        words = [texts("describe.you")] * (place == state.you) + [texts("describe.host")] * (place == 0)
        words += (
            [f"bot, {texts(f'tui.level.{level}')}"]
            if level in ("easy", "normal", "strong", "sjobaep")
            else ["bot"] * bool(level)
        )
        end = canvas.right(row, (", ".join(words), inks.QUIET))
        name = state.players[place], inks.GOLD if place == state.you else inks.STRONG
        canvas.left(Box(row.x, row.y, end - row.x - 1), (f"{place + 1:>2}  ", inks.QUIET), name)
