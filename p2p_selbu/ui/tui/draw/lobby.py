"""Paints the lobby, and the screen that comes before it."""

import re

from p2p_selbu.bots.levels import LEVELS
from p2p_selbu.client.notices import Evening, Lobby
from p2p_selbu.client.state import ClientState
from p2p_selbu.game.cards import ACE, Card, Suit
from p2p_selbu.game.rules import MAX_SEATS
from p2p_selbu.ui import lobby_text, rules_text
from p2p_selbu.ui.reports import settlement
from p2p_selbu.ui.terminal.width import first_fitting, fit, width, wrap
from p2p_selbu.ui.texts import Texts
from p2p_selbu.ui.tui.draw import cards, inks, qr
from p2p_selbu.ui.tui.draw.canvas import Box, Canvas, Line, paragraph

_LOGO = (
    "█▀▀ █▀▀ █   █▀▄ █ █    █   █ █ █ █ █▀▀ ▀█▀",
    "▀▀█ █▀  █   █▀▄ █ █ ▀▀ █ █ █ █▀█ █ ▀▀█  █ ",
    "▀▀▀ ▀▀▀ ▀▀▀ ▀▀  ▀▀▀     ▀ ▀  ▀ ▀ ▀ ▀▀▀  ▀ ",
)
BANNER_ROWS = 5


def connecting(canvas: Canvas, status: str, texts: Texts, *, asks: bool) -> None:
    """Paint the screen for finding, dialling or resuming a table. `asks` makes a place for the password."""
    box = canvas.box.centred(min(canvas.box.w, 80), 12)
    banner(canvas, box, texts)
    for offset, line in enumerate(wrap(status, box.w - 4), BANNER_ROWS + 2):
        canvas.centre(box.row(offset), (line, inks.STRONG))
    if asks:
        field = canvas.place_field(box.row(box.h - 2).centred(32, 1))
        canvas.frame(field.inset(-2, -1), inks.GOLD)


def lobby(canvas: Canvas, state: ClientState, texts: Texts) -> tuple[Box, Box]:
    """Paint the lobby, and return the boxes that are left for the chat and for the next step."""
    assert state.lobby is not None
    box = canvas.box._replace(h=canvas.box.h - 1).centred(min(canvas.box.w, 100), min(canvas.box.h - 1, 36))
    if state.phones and (beside := qr.at_left(canvas, box, state.phones.url)) != box:
        return _beside_qr_code(canvas, beside, state, state.phones.url, texts)
    roomy = box.h >= 30
    headlines = lobby_text.headline(state.lobby, texts), lobby_text.games_in_brief(state.lobby, texts)
    banner(canvas, box, texts, first_fitting(box.w - 2, headlines[0], headlines[1] or headlines[0]))
    invitation = _invitation(state, state.lobby, box.w - 2, texts)
    if state.evening:
        # The mark comes first, since the end may be cut off.
        score = settlement.mark_lines(state.evening, texts) + running_score(state.evening, box.w - 4, texts)
        rows = 2 if canvas.box.h >= 24 else 1
        score[rows - 1 :] = [fit(" ".join(score[rows - 1 :]), box.w - 2)] * (len(score) >= rows)
        invitation += [[(line, inks.GOLD)] for line in score]
    gap = (canvas.box.h >= 21 + max(len(invitation), 3)) + roomy
    y = box.y + BANNER_ROWS + gap
    for offset, line in enumerate(invitation):
        canvas.centre(Box(box.x + 1, y + offset, box.w - 2), *line)
    y += len(invitation) + gap
    left = Box(box.x + 1, y, (box.w - 2) // 2, min(MAX_SEATS + 2, box.bottom - 1 - y))
    right = Box(left.right + 1, y, box.right - left.right - 2, left.h)
    lines = _rules(state.lobby, right.inset(2, 1), texts, is_roomy=roomy)
    step = box.row(box.h - 2) if roomy else Box(box.x, (left.bottom + box.bottom) // 2, box.w)
    # In a small window the chat lies under whichever list is shorter.
    if roomy:
        chat = Box(left.x, left.bottom, box.w - 2, box.bottom - left.bottom - 3)
    elif len(lines) <= max(len(state.lobby.players), 5):
        right, chat = _split(right, len(lines) + 2)
    else:
        left, chat = _split(left, len(state.lobby.players) + 2)
    _players(canvas, left, state.lobby, texts)
    canvas.lines(canvas.panel(right, texts("tui.title.rules")), lines)
    return chat, step


def _beside_qr_code(canvas: Canvas, box: Box, state: ClientState, url: str, texts: Texts) -> tuple[Box, Box]:
    """Paint the lobby in one column, in the room that the code for phones leaves."""
    assert state.lobby is not None
    news = [lobby_text.headline(state.lobby, texts)]
    if state.evening:
        news.append(
            " ".join(
                [*settlement.mark_lines(state.evening, texts), settlement.score_line(state.evening, texts)]
            )
        )
    invitation = [
        *paragraph(texts("phones.invite"), box.w),
        *paragraph(url, box.w, inks.GOLD),
        *_invitation(state, state.lobby, box.w, texts),
        *(
            line
            for text in news
            if text
            for line in paragraph(fit(text, 2 * box.w - 12), box.w, inks.GOLD)[:2]
        ),
    ]
    canvas.lines(box, invitation)
    rest = Box(box.x, box.y + len(invitation), box.w, box.h - len(invitation) - 1)
    players, rest = _split(rest, min(len(state.lobby.players) + 2, rest.h))
    _players(canvas, players, state.lobby, texts)
    lines = _rules(state.lobby, rest.inset(2, 1), texts, is_roomy=False) if rest.h > 4 else []
    rules, chat = _split(rest, len(lines) + 2 if lines else 0)
    canvas.lines(canvas.panel(rules, texts("tui.title.rules")), lines)
    return chat, box.row(box.h - 1)


def banner(canvas: Canvas, box: Box, texts: Texts, news: str = "") -> None:
    """Paint the logo, and under it the motto, or any `news` in its place."""
    canvas.fill(box._replace(h=BANNER_ROWS), inks.TEXT.on(inks.FELT))
    for offset, row in enumerate(_LOGO, 1):
        logo = canvas.centre(box.row(offset), (row, inks.GOLD))
    if box.w >= 72:
        for suit, x in zip(Suit, (logo.x - 15, logo.x - 9, logo.right + 4, logo.right + 10), strict=True):
            cards.card(canvas, Box(x, box.y + 1, 5, 3), Card(suit, ACE))
    canvas.centre(
        box.row(BANNER_ROWS - 1), (news, inks.STRONG) if news else (texts("draw.motto"), inks.CHALK)
    )


def running_score(evening: Evening, room: int, texts: Texts) -> list[str]:
    """Wrap the evening's running score into lines, keeping each name on the line of its points."""
    line = settlement.score_line(evening, texts)
    return wrap(line, room) if evening.missing else run_together(re.split("(?<=,) ", line), room, " ")


def _split(box: Box, rows: int) -> tuple[Box, Box]:
    return box._replace(h=rows), Box(box.x, box.y + rows, box.w, box.h - rows)


def _invitation(state: ClientState, table: Lobby, room: int, texts: Texts) -> list[Line]:
    """Say how to join. The long code is there only for someone with release 1.0, which shows no other."""
    if state.listening and not state.listening.has_network:
        return [[(texts("draw.lobby.no-network"), inks.BAD)]]
    codes = (f"{texts(key)}: {table.fingerprint}" for key in ("draw.long-code.lobby", "draw.long-code"))
    command = f"selbu-p2p join {table.address}"
    label = first_fitting(room - len(command) - 3, texts("draw.lobby.invite"), "")
    others = state.listening.others if state.listening and state.is_host else ()
    notes = [texts("draw.lobby.password")] * table.password
    notes += [texts("draw.lobby.or", addresses=others)] * bool(others)
    return [
        [(label + " ", inks.TEXT), (f" {command} ", inks.CHOSEN)],
        *([[(" · ".join(notes), inks.QUIET)]] if notes else []),
        *([[(first_fitting(room, *codes), inks.TEXT)]] if table.old_release else []),
    ]


def _rules(table: Lobby, box: Box, texts: Texts, *, is_roomy: bool) -> list[Line]:
    """List the game's length and then the rules: one to a line if they are few, or else run together."""
    length = wrap(rules_text.length(table.rules, table.bots, texts), box.w)
    phrases = rules_text.house_rules(table.rules, texts)
    rows = box.h - len(length)
    lines = [line for phrase in phrases for line in wrap(phrase, box.w)]
    if len(lines) > (rows if is_roomy else 4):
        lines = run_together(phrases, box.w, " · ")
    if len(lines) > rows:
        lines[rows - 1 :] = [fit(lines[rows - 1] + " …", box.w)]
    return [*([(line, inks.STRONG)] for line in length), *([(line, inks.TEXT)] for line in lines)]


def run_together(phrases: list[str], room: int, gap: str) -> list[str]:
    """Join phrases into lines of at most `room` cells, breaking only those too long for a line."""
    lines: list[str] = []
    for phrase in phrases:
        if lines and width(joined := f"{lines[-1]}{gap}{phrase}") <= room:
            lines[-1] = joined
        else:
            lines += wrap(phrase, room)
    return lines


def _players(canvas: Canvas, box: Box, state: Lobby, texts: Texts) -> None:
    inner = canvas.panel(
        box, texts("draw.lobby.players", count=len(state.players), of=state.starts_at or MAX_SEATS)
    )
    for place in range(min(inner.h, max(len(state.players), state.starts_at or MAX_SEATS))):
        row = inner.row(place)
        if place >= len(state.players):
            canvas.left(row, (f"{place + 1:>2}  ·", inks.FAINT))
            continue
        level = state.bots[place]
        words = [texts("draw.lobby.old-release")] * (state.players[place] in state.old_release)
        words += [texts("draw.lobby.release-2")] * (state.players[place] in state.release_2)
        words += [texts("phones.via", name=via) for via in state.via[place : place + 1] if via]
        words += [texts("describe.you")] * (place == state.you) + [texts("describe.host")] * (place == 0)
        words += ["bot"] * bool(level) + ([texts(f"tui.level.{level}")] if level in LEVELS else [])
        room = max(row.w - 5 - width(state.players[place]), len(words[0]) if words else 0)
        end = canvas.right(row, (first_fitting(room, ", ".join(words), *words[:1]), inks.QUIET))
        name = state.players[place], inks.GOLD if place == state.you else inks.STRONG
        canvas.left(Box(row.x, row.y, end - row.x - 1), (f"{place + 1:>2}  ", inks.QUIET), name)
