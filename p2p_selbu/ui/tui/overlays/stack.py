"""What every screen has around it: the keys' row, a panel, a text field, the chat log and a passing note."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal, NamedTuple

from p2p_selbu.client.notices import Evening
from p2p_selbu.client.scene import Scene
from p2p_selbu.errors import Problem
from p2p_selbu.game.events import Seat
from p2p_selbu.game.state import Game
from p2p_selbu.ui.terminal.width import wrap
from p2p_selbu.ui.texts import Texts
from p2p_selbu.ui.tui.draw import bars, ending, inks, scores
from p2p_selbu.ui.tui.draw.canvas import Action, Box, Canvas, Line, Span, Spot
from p2p_selbu.ui.tui.draw.layout import MIN_HEIGHT, MIN_WIDTH, Layout
from p2p_selbu.ui.tui.input.controls import HELP_KEYS, PANEL_KEYS, Field, Key
from p2p_selbu.ui.tui.overlays.chat_log import ChatLog, LogLine
from p2p_selbu.ui.tui.overlays.help import help_page
from p2p_selbu.ui.tui.overlays.panels import Chart, Item, Menu, Page, Panel

NoteKind = Literal["news", "remark", "refusal", "success", "player-out", "no-lobby"]
_NOTE_INKS = {
    "news": inks.GOLD,
    "remark": inks.TEXT,
    "refusal": inks.BAD,
    "success": inks.GOOD,
    "player-out": inks.ALARM,
    "no-lobby": inks.GOLD,
}


class Note(NamedTuple):
    """One message that is shown until the next key. Its kind decides its colour, and what else removes it."""

    text: str
    kind: NoteKind


class Overlays:
    """Holds and paints what lies over or beside a screen, and gives an open panel the keyboard."""

    def __init__(self, texts: Texts, help_topic: str) -> None:
        self.texts = texts
        self.log = ChatLog()
        self.panel: Panel | None = None
        self.field: Field | None = None
        self.note: Note | None = None
        self._help_topic = help_topic
        self._opened_by: tuple[str, ...] = ()

    def set_texts(self, texts: Texts) -> None:
        self.texts = texts

    def show(self, panel: Panel | None, opened_by: tuple[str, ...] = ()) -> None:
        closed, self.panel, self._opened_by = self.panel, panel, opened_by
        if isinstance(closed, Menu) and closed.on_close:
            closed.on_close()

    def close_panel(self) -> None:
        self.show(None)

    def close_menu(self) -> None:
        """Closes an open menu, whose choices no longer apply. A page that is being read stays open."""
        if isinstance(self.panel, Menu):
            self.close_panel()

    def confirm(self, key: str, warning: str, action: Action) -> None:
        """Asks with the texts `key`.title, .no and .yes. Enter alone says no."""
        texts = self.texts
        items = [
            Item(texts(f"{key}.no"), self.close_panel),
            Item(texts(f"{key}.yes"), self.then(action)),
        ]
        self.show(Menu(texts(f"{key}.title"), lambda: items, warning))

    def show_note(self, text: str, kind: NoteKind = "news") -> None:
        self.note = Note(text, kind)

    def announce(self, text: str, kind: NoteKind = "news") -> None:
        """Shows the text as a note, and keeps it in the log."""
        self.log.add(LogLine(text, inks.TEXT))
        self.show_note(text, kind)

    def refuse(self, why: str) -> None:
        self.show_note(why, "refusal")

    def drop_note(self, *kinds: NoteKind) -> None:
        """Removes the note: any note, or only one of these kinds."""
        if self.note and (not kinds or self.note.kind in kinds):
            self.note = None

    def start_typing(self, field: Field) -> None:
        self.field = field

    def stop_typing(self, _: str = "") -> None:
        self.field = None

    def ask_for(self, label: str, text: str, read: Callable[[str], None]) -> None:
        """Opens a text field. A text for which `read` raises a `Problem` stays there to be corrected."""

        def submit(typed: str) -> None:
            try:
                read(typed)
            except Problem as problem:
                self.refuse(self.texts.problem(problem))
            else:
                self.stop_typing()

        self.start_typing(Field(label, submit, self.stop_typing, text))

    def typed_row(self, item: Item, text: str, read: Callable[[str], None]) -> Item:
        """Returns the menu's item with a text field on its row, which Enter opens."""
        is_edited = self.field is not None and self.field.label == item.label
        edit = partial(self.ask_for, item.label, text, read)
        return item._replace(choose=edit, is_edited=is_edited, enter=self.texts("tui.key.type"))

    def then(self, action: Action) -> Action:
        """Returns an action that closes the menu, and then does `action`."""

        def both() -> None:
            self.close_panel()
            action()

        return both

    def key(self, name: str, label: str, action: Action, *, spare: bool = False) -> Key:
        return Key((name,), action, self.texts(f"tui.key.{label}"), spare=spare)

    def opener(self, name: str, label: str, panel: Callable[[], Panel], *, spare: bool = False) -> Key:
        return self.key(name, label, lambda: self.show(panel(), (name,)), spare=spare)

    def help_key(self) -> Key:
        def open_help() -> None:
            self.show(help_page(self._help_topic, self.texts), HELP_KEYS)

        return Key(HELP_KEYS, open_help, self.texts("tui.key.help"), "?")

    def log_key(self) -> Key:
        page = partial(Page, self.texts("tui.title.talk"), self.log.lines, top=None)
        return self.opener("n", "news", page, spare=True)

    def evening_key(self, evening: Evening) -> Key:
        lines = partial(ending.evening_page, evening, self.texts)
        return self.opener("s", "settle", partial(Page, self.texts("tui.title.evening"), lines, 76))

    def score_keys(self, game: Callable[[], Game], own: Seat | None) -> list[Key]:
        def sheet() -> Page:
            title, widest = self.texts("tui.title.sheet"), max(76, 11 + 18 * len(game().players))
            lines = lambda room: scores.sheet(game(), room, self.texts)  # noqa: E731
            return Page(title, lines, widest, pinned=2, top=max(0, len(game().sheet) - 16))

        chart = partial(Chart, self.texts("draw.title.chart"), game, own or 0)
        return [self.opener("p", "sheet", sheet), self.opener("g", "chart", chart)]

    def keys(self, beneath: Sequence[Key]) -> Sequence[Key]:
        """Returns the keys that work now: an open panel's, or else those `beneath` it."""
        if self.panel is None:
            return beneath
        back = Key((*PANEL_KEYS, *self._opened_by), self.close_panel, self.texts("tui.key.back"), "Esc")
        return [key._replace(target=(self.panel, key.target)) for key in (*self.panel.keys(self.texts), back)]

    def is_too_small(self, canvas: Canvas) -> bool:
        """Returns whether the window is too small for a table, and if so paints a message that says it."""
        if canvas.box.w >= MIN_WIDTH and canvas.box.h >= MIN_HEIGHT:
            return False
        lines = wrap(self.texts("tui.too-small", columns=MIN_WIDTH, rows=MIN_HEIGHT), canvas.box.w - 2)
        for y, line in enumerate(lines, max(0, canvas.box.h - len(lines)) // 2):
            canvas.centre(canvas.box.row(y), (line, inks.STRONG))
        return True

    def paint_beside(self, canvas: Canvas, plan: Layout, scene: Scene, notes: Sequence[Span]) -> None:
        """Paints the notes under the hand, and the chat log beside the table or in the rows that are left."""
        box = plan.notes
        # An open panel shows the note itself.
        note = [(self.note.text, _NOTE_INKS[self.note.kind])] if self.note and self.panel is None else []
        told = [*note, *notes]
        urgent = _wrapped(told, box.w)
        is_read_whole = scene.state.lesson or scene.state.hint
        needed = urgent if is_read_whole else _wrapped(told[:1], box.w)
        if len(needed) == box.h + 1:
            box = Box(box.x, box.y - 1, box.w, box.h + 1)  # over the foot of the hand
            canvas.fill(box.row(0), inks.TEXT.on(inks.ROOM))
        elif is_read_whole and len(urgent) > box.h:
            # These must be read whole with the hand in view, so they cover the far seats.
            for y, span in enumerate(_wrapped(notes, box.w), 1):
                canvas.fill(canvas.box.row(y), inks.TEXT.on(inks.PANEL))
                canvas.centre(canvas.box.row(y), span)
            urgent = _wrapped(note, box.w)
        for offset, span in enumerate(urgent[: box.h]):
            canvas.centre(box.row(offset), span)
        if len(_wrapped(note, box.w)) > box.h:
            self.paint_note(canvas)
        word = scene.state.word_to_explain
        explained = wrap(self.texts(f"talk.{word}"), box.w) if word else []
        rows = box.h - len(urgent)
        talk = [LogLine(line, inks.CHALK) for line in explained if len(explained) <= rows]
        if plan.sidebar is None:
            lines = self.log.glimpse(rows, [text for text, _ in told], talk)
            canvas.lines(Box(box.x, box.bottom - len(lines), box.w, len(lines)), lines)
            return
        for offset, entry in enumerate(talk, len(urgent)):
            canvas.centre(box.row(offset), *entry.line())
        side, rows = plan.sidebar, len(scene.game.seats_so_far) + 2
        inner = canvas.panel(Box(side.x, side.y, side.w, rows), self.texts("tui.title.standings"))
        scores.standings(canvas, inner, scene.game, scene.seat)
        self.paint_log(canvas, Box(side.x, side.y + rows, side.w, side.h - rows))

    def paint_log(self, canvas: Canvas, box: Box) -> None:
        inner = canvas.panel(box, self.texts("tui.title.talk"))
        canvas.lines(inner, self.log.tail(inner.w, inner.h))

    def paint_note(self, canvas: Canvas) -> None:
        """Paints the note above the keys' row, on a screen with no rows set aside for notes."""
        if self.note:
            lines = wrap(self.note.text, canvas.box.w - 2)
            for y, line in enumerate(lines, canvas.box.h - 1 - len(lines)):
                canvas.fill(canvas.box.row(y), inks.TEXT.on(inks.ROOM))
                canvas.centre(canvas.box.row(y), (line, _NOTE_INKS[self.note.kind]))

    def paint(self, canvas: Canvas, beneath: Sequence[Key], badge: Line = ()) -> None:
        if self.panel:
            canvas.fade()
            canvas.spot(canvas.box, self.close_panel)
            under = len(canvas.spots)
            box = self.panel.paint(canvas, canvas.box.inset(0, 1))
            canvas.spots.insert(under, Spot(box, lambda: None))
            self.paint_note(canvas)
        if self.field:
            bars.field(canvas, self.field, self.texts)
        else:
            bars.keys(canvas, self.keys(beneath), badge)


def _wrapped(notes: Sequence[Span], room: int) -> list[Span]:
    return [(line, ink) for text, ink in notes for line in wrap(text, room)]
