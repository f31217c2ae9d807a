"""A live table, from finding it to the last rematch. Notices come in; commands go out."""

import time
from collections.abc import Sequence
from functools import partial

from p2p_selbu.client import commands, notices
from p2p_selbu.client.interface import Session
from p2p_selbu.client.notices import Notice
from p2p_selbu.client.state import ClientState
from p2p_selbu.game.events import Start
from p2p_selbu.game.state import Game
from p2p_selbu.text import clean
from p2p_selbu.ui import describe
from p2p_selbu.ui.texts import Texts
from p2p_selbu.ui.tui.chat_log import Entry
from p2p_selbu.ui.tui.connect_screen import ConnectScreen
from p2p_selbu.ui.tui.controls import Field, Key, Timer, Window
from p2p_selbu.ui.tui.draw import bars
from p2p_selbu.ui.tui.draw import ink as inks
from p2p_selbu.ui.tui.draw.canvas import Canvas, Span
from p2p_selbu.ui.tui.draw.ending import end_screen
from p2p_selbu.ui.tui.lobby_screen import LobbyScreen
from p2p_selbu.ui.tui.model import Model
from p2p_selbu.ui.tui.overlays import Overlays
from p2p_selbu.ui.tui.pace import Pacer, Turn, Update
from p2p_selbu.ui.tui.panels import Item, Menu
from p2p_selbu.ui.tui.session_thread import SessionThread
from p2p_selbu.ui.tui.table_screen import TableScreen

# These answer the player or come from people, and do not wait behind the game's pauses.
_AT_ONCE = notices.Chat | notices.Refused | notices.Hint | notices.Status | notices.AutoChanged
_SHUFFLE_FRAME = 0.15  # painting beside a shuffle slows every one of its multiplications


class Live:
    """Runs a session, paces its notices, and shows the screen that fits: connect, lobby, table or end."""

    def __init__(self, session: Session, texts: Texts) -> None:
        self._result: list[str] = []  # of the last game that was finished
        self._has_left = False
        self._session, self._texts = session, texts
        self._overlays = Overlays(texts, "live")
        self._window: Window
        self._thread: SessionThread | None = None  # None once the session has returned
        self._timer: Timer | None = None
        self._draft = ""
        self._reset()

    def _reset(self) -> None:
        self._pacer = Pacer()
        self._model = Model(ClientState.begin(self._session.settings), self._send)
        self._connect = ConnectScreen(self._model, self._overlays)
        self._lobby = LobbyScreen(self._model, self._overlays)
        self._table = TableScreen(self._model, self._overlays)
        self._rematch: Session | None = None
        self._is_over = False  # the session has told its end, though the screen may not have come so far
        self._wants_rematch = False

    @property
    def state(self) -> ClientState:
        return self._model.state

    @property
    def title(self) -> str:
        return f"▶ {self._texts('tui.your-turn')} · {bars.NAME}" if self._table.is_asked else bars.NAME

    @property
    def field(self) -> Field | None:
        return self._overlays.field

    @property
    def frame_seconds(self) -> float:
        shuffling = self.state.shuffling
        return _SHUFFLE_FRAME if shuffling and 0 < shuffling.done < shuffling.of else 0

    def open(self, window: Window) -> None:
        self._window = window
        self._thread = SessionThread(
            self._session,
            emit=lambda notice: window.post(partial(self._receive, notice, time.monotonic())),
            done=lambda failure: window.post(partial(self._session_returned, failure)),
        )

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
        if self._thread:
            self._thread.stop()
        if self._is_over:
            self._catch_up()

    def parting_words(self) -> list[str]:
        """For the terminal, once the window has closed."""
        if self.state.view and self.state.holds_seat and not (self._is_over or self._has_left):
            return [self._texts("describe.seat-kept")]
        return self._result

    def touched(self) -> None:
        self._overlays.note = None

    def offered(self) -> Sequence[Key]:
        return self._overlays.keys(self._own_keys())

    def paint(self, canvas: Canvas) -> None:
        overlays, state = self._overlays, self.state
        if overlays.is_too_small(canvas):
            return
        if state.view and not state.end:
            self._table.paint(canvas, self._skip)
        else:
            if state.view and state.end:
                end_screen(
                    canvas, self._model.scene, self._end_notes(state.view.game, state.end), self._texts
                )
            else:
                (self._lobby if state.lobby else self._connect).paint(canvas)
            overlays.paint_note(canvas)
        overlays.paint(canvas, self._own_keys(), self._table.badge())

    def _own_keys(self) -> list[Key]:
        overlays, state, texts = self._overlays, self.state, self._texts
        chat = [] if self._is_over else [overlays.key("c", "chat", self._open_chat)]
        leave = overlays.key("q", "leave", self._leave)
        if state.view is None:
            own = [*self._lobby.keys(), *chat, overlays.log_key()] if state.lobby else self._connect.keys()
            return [*own, overlays.help_key(), leave]
        scores = overlays.score_keys(lambda: self._model.scene.game, state.view.seat)
        if state.end:
            rematch = [overlays.key("r", "rematch", self._play_again)] if self._rematch else []
            close = overlays.key("q", "quit", self._window.finish)
            return [*rematch, *scores, overlays.log_key(), overlays.help_key(), close]
        return [
            *self._table.keys(),
            Key(("space",), self._skip),
            Key(("end",), self._catch_up, texts("tui.key.catch-up") * self._pacer.is_behind, "End"),
            overlays.help_key(),
            *chat,
            *self._table.requests(),
            *scores,
            overlays.log_key(),
            leave,
        ]

    def _send(self, command: commands.Command) -> None:
        if self._thread:
            self._thread.send(command)

    def _receive(self, notice: Notice, when: float) -> None:
        if notice == notices.AutoChanged(True):
            self._pacer.withdraw_turn()
        if isinstance(notice, _AT_ONCE):
            self._show(notice)
            return
        self._is_over |= isinstance(notice, notices.End)
        self._pacer.add(notice, when)
        self._advance()

    def _advance(self) -> None:
        """Show what is due, and wake for whatever comes next. An idle table has no timer."""
        while (update := self._pacer.take(time.monotonic())) is not None:
            self._show(update)
        wait = self._pacer.wait(time.monotonic())
        if left := self._table.seconds_left:
            wait = min(left % 1 + 0.01, 1 if wait is None else wait)
        if self._timer:
            self._timer.cancel()
        self._timer = None if wait is None else self._window.later(wait, self._advance)

    def _skip(self) -> None:
        self._pacer.skip()
        self._advance()

    def _catch_up(self) -> None:
        self._pacer.catch_up()
        self._advance()

    def _show(self, update: Update) -> None:
        overlays, texts, before = self._overlays, self._texts, self.state
        self._model.apply(update)
        view = self.state.view
        match update:
            case Start() if before.view:
                overlays.log.forget_game()
            case Start():
                overlays.close_menu()
            case notices.Status():
                self._connect.status = status = texts(update.key, **dict(update.facts))
                if view or before.lobby:
                    overlays.log.add(Entry(status, inks.TEXT))
                    overlays.note = status, inks.GOLD
            case notices.ChooseTable() | notices.NeedPassword():
                self._connect.ask(update)
            case notices.Fingerprint():
                overlays.log.add(Entry(f"{texts('tui.lobby.fingerprint')} {update.text}"))
            case notices.Chat():
                overlays.log.add(Entry(update.text, inks.TEXT, update.name))
            case notices.Refused():
                overlays.refuse(texts.problem(update.problem))
            case Turn() if not self._table.standing_in:
                self._window.bell()
            case notices.End() if view:
                self._rematch = self._session.rematch()
                notes = self._end_notes(view.game, update)
                self._result = [*describe.ending(view.game, texts), *(text for text, _ in notes)]
                overlays.close_menu()
        if view:
            self._table.show(update, before)

    def _session_returned(self, failure: BaseException | None) -> None:
        self._thread = None
        if failure or not self._is_over:
            self._window.finish(failure)
        elif self._wants_rematch:
            self._play_again()

    def _play_again(self) -> None:
        # The old session lingers to pass on its last messages, and holds the port until then.
        self._wants_rematch = True
        self._overlays.note = self._texts("tui.starting"), inks.GOLD
        if self._rematch and self._thread is None:
            self._session, self._overlays.note = self._rematch, None
            self._overlays.log.forget_game()
            self._overlays.close_panel()
            self._reset()
            self.open(self._window)

    def _end_notes(self, game: Game, end: notices.End) -> list[Span]:
        records = [(describe.all_time(record, game, self._texts), inks.GOOD) for record in end.all_time]
        return [*records, (self._texts("describe.record", path=end.record), inks.QUIET)]

    def _open_chat(self) -> None:
        self._overlays.field = Field(self._texts("tui.chat"), self._say, self._keep_draft, self._draft)

    def _say(self, text: str) -> None:
        self._keep_draft(text if self._thread is None else "")
        if self._thread is None:
            self._overlays.refuse(self._texts("tui.chat.closed"))
        elif clean(text):
            self._send(commands.Say(text))

    def _keep_draft(self, text: str) -> None:
        self._draft, self._overlays.field = text, None

    def _leave(self) -> None:
        overlays, texts, state = self._overlays, self._texts, self.state
        if self._is_over or not (state.view or state.lobby):
            self._window.finish(None if self._is_over else KeyboardInterrupt())
            return
        items = [Item(texts("tui.leave.stay"), overlays.close_panel)]
        intro, leave = "", texts("tui.leave.go")
        if state.view:
            game, seat = state.view.game, state.view.seat
            bots = [game.players[bot] for bot in game.seats if seat is not None and game.owners[bot] == seat]
            if state.holds_seat or bots:
                items.append(
                    Item(texts("tui.leave.pause"), partial(self._window.finish, KeyboardInterrupt()))
                )
                intro, leave = texts("tui.leave.intro"), texts("tui.leave.for-good")
            if bots:
                intro = texts("tui.leave.bots", names=texts.listed(bots)) + " " + intro
        elif state.is_host:
            intro = texts("tui.leave.host")
        items.append(Item(leave, overlays.then(self._give_up_seat)))
        overlays.show(Menu(texts("tui.leave.title"), lambda: items, intro))

    def _give_up_seat(self) -> None:
        if self._is_over:
            self._window.finish()
        else:
            self._overlays.note = self._texts("tui.leave.leaving"), inks.GOLD
            self._has_left = True
            self._send(commands.Leave())
