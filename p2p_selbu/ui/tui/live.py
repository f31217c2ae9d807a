"""A live table, from finding it to the last rematch. Notices come in; commands go out."""

import time
from collections.abc import Sequence
from functools import partial

from p2p_selbu.client import commands, notices
from p2p_selbu.client.interface import Paused
from p2p_selbu.client.model import Model
from p2p_selbu.client.notices import Notice
from p2p_selbu.client.pace import Pacer, Retold, Turn, Update
from p2p_selbu.client.preferences import PACES
from p2p_selbu.client.state import ClientState
from p2p_selbu.client.visit import Visit
from p2p_selbu.errors import Problem
from p2p_selbu.game.events import Start
from p2p_selbu.game.view import View
from p2p_selbu.ui import describe
from p2p_selbu.ui.options.presets import Presets
from p2p_selbu.ui.reports import settlement
from p2p_selbu.ui.texts import Texts
from p2p_selbu.ui.tui.draw import bars, inks
from p2p_selbu.ui.tui.draw.canvas import Canvas, Span
from p2p_selbu.ui.tui.draw.ending import end_screen
from p2p_selbu.ui.tui.draw.lobby import connecting
from p2p_selbu.ui.tui.input.controls import Field, Key, Press, Timer, Window
from p2p_selbu.ui.tui.input.key_filter import KeyFilter
from p2p_selbu.ui.tui.overlays.chat_input import ChatInput
from p2p_selbu.ui.tui.overlays.chat_log import LogLine
from p2p_selbu.ui.tui.overlays.game_menu import game_menu, preference_items
from p2p_selbu.ui.tui.overlays.panels import Item
from p2p_selbu.ui.tui.overlays.phones import PhonesMenu
from p2p_selbu.ui.tui.overlays.stack import Overlays
from p2p_selbu.ui.tui.screens.connect import ConnectScreen
from p2p_selbu.ui.tui.screens.lobby import LobbyScreen
from p2p_selbu.ui.tui.screens.review import Review
from p2p_selbu.ui.tui.screens.table import TableScreen
from p2p_selbu.ui.tui.session_thread import SessionThread

_GOODBYE_SECONDS = 1.0  # for the others to hear that we want no rematch
_SHUFFLE_FRAME = 0.15  # painting beside a shuffle slows every one of its multiplications


class Live:
    """Runs a session, paces its notices, and shows the screen that fits: connect, lobby, table or end."""

    def __init__(self, visit: Visit, texts: Texts, presets: Presets, notes: Sequence[Problem] = ()) -> None:
        self._notes = list(notes)  # from the command line, until there is a lobby or a table to show them at
        self._visit = visit  # as far as the session has come; `state` is what is on view
        self._texts, self._presets = texts, presets
        self._overlays = Overlays(texts, "live")
        self._chat = ChatInput(self._overlays, self._send)
        self._window: Window
        self._loop: SessionThread | None = None
        self._thread: SessionThread | None = None  # the same, but None once the session has returned
        self._timer: Timer | None = None
        self._replay: Review | None = None  # while it lies over the end screen
        self._reset()

    def _reset(self) -> None:
        self._pacer = Pacer(lambda: PACES[self._visit.preferences.pace])
        self._model = Model(self._visit.state, self._send)
        self._connect = ConnectScreen(self._model, self._overlays)
        self._lobby = LobbyScreen(self._model, self._overlays, self._presets)
        self._table = TableScreen(self._model, self._overlays, self._pause, lambda: self._is_over)
        self._phones = PhonesMenu(self._model, self._overlays)
        self._keys = KeyFilter(self._table, self._overlays, self.offered)

    @property
    def state(self) -> ClientState:
        return self._model.state

    @property
    def _is_over(self) -> bool:
        """Whether the session has reported the game's end, though the screen may not have shown it yet."""
        return self._visit.state.end is not None

    @property
    def _is_staying(self) -> bool:
        """Whether our own seat is over, and the window is open only for the phones' seats."""
        return self.state.is_staying_for_phones and self._visit.phase != "ended"

    @property
    def goodbye(self) -> str | None:
        """What to say to one who has given up their seat between two rounds."""
        return self._texts(self._visit.goodbye.key) if self._visit.goodbye else None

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
        self._thread = self._loop = self._loop or SessionThread(
            self._visit,
            emit=lambda notice: window.post(partial(self._receive, notice, time.monotonic())),
            done=lambda failure: window.post(partial(self._session_returned, failure)),
        )
        self._thread.play()

    def close(self) -> None:
        self._close_replay()
        if self._timer:
            self._timer.cancel()
        if self._loop:
            self._loop.stop()

    def parting_words(self) -> list[str]:
        """Give the lines to leave on the terminal, once the window has closed."""
        state, texts = self._visit.state, self._texts
        match self._visit.parting():
            case "goodbye" if self.goodbye:
                return [self.goodbye]
            case "seat-kept":
                return describe.seat_kept(state, texts)
            case "result" if state.view and state.end:
                return [
                    *describe.ending(state.view.game, texts, state.view.seat),
                    *(text for text, _ in self._end_notes(state.view, state.end)),
                    *(settlement.evening_lines(state.evening, texts) if state.evening else []),
                ]
        return []

    def touched(self, press: Press) -> bool:
        if self._replay:
            return self._replay.touched(press)
        self._overlays.drop_note()
        can_chat = bool(self.state.lobby or self.state.view) and not self.state.is_tutorial
        return (can_chat and self._chat.takes(press)) or self._keys.takes(press)

    def offered(self) -> Sequence[Key]:
        return self._replay.offered() if self._replay else self._overlays.keys(self._own_keys())

    def paint(self, canvas: Canvas) -> None:
        overlays, state = self._overlays, self.state
        if self._replay:
            self._replay.paint(canvas)
            return
        if overlays.is_too_small(canvas):
            return
        if self._is_staying:
            connecting(canvas, self._texts("phones.staying", names=state.own_phones), self._texts, asks=False)
        elif state.view and not state.end:
            self._table.paint(canvas, self._skip)
        else:
            if state.view and state.end:
                notes = self._end_notes(state.view, state.end)
                notes += overlays.log.after_game(canvas.box.w - 4)
                if state.rematch and (answers := describe.rematch(state.rematch, "tui.rematch", self._texts)):
                    notes.append((answers, inks.GOLD))
                end_screen(canvas, self._model.scene, notes, self._texts)
            else:
                (self._lobby if state.lobby else self._connect).paint(canvas)
            overlays.paint_note(canvas)
        overlays.paint(canvas, self._own_keys(), self._table.badge())

    def _own_keys(self) -> list[Key]:
        overlays, state, texts = self._overlays, self.state, self._texts
        # At a card's turn `q` is the queen, and never comes here.
        menu = Key(("escape", "q"), self._open_menu, texts("tui.key.menu"), "Esc")
        leave = partial(overlays.confirm, "tui.quit", texts("tui.quit.about"), self._leave)
        if self._is_staying:
            warning = texts("phones.taken-along", names=state.own_phones)
            return [
                *self._phones.keys(),
                overlays.key("q", "quit", partial(overlays.confirm, "phones.quit", warning, self._pause)),
            ]
        if state.view is None and state.lobby is None:
            close = overlays.key("q", "quit", self._pause)
            if state.rematch:
                close = Key(("escape", "q"), leave, texts("tui.key.quit"), "Esc")
            return [*self._connect.keys(), overlays.help_key(), close]
        evening = [overlays.evening_key(state.evening)] if state.evening else []
        if state.view is None:
            return [
                *self._lobby.keys(),
                *self._phones.keys(),
                self._chat.key("c"),
                *evening,
                overlays.log_key(),
                overlays.help_key(),
                menu,
            ]
        scores = overlays.score_keys(lambda: self._model.scene.game, state.view.seat)
        if state.end:
            # People type here without opening the chat, so one letter must not take them from the table.
            again = partial(overlays.confirm, "tui.again", texts("tui.again.about"), self._play_again)
            has_rematch = self._visit.offers_rematch
            return [
                *([overlays.key("r", "rematch", again)] if has_rematch else []),
                *evening,
                overlays.key("v", "replay", self._open_replay),
                *([self._chat.key("c")] if self._thread else []),
                *scores,
                *self._phones.keys(),
                overlays.log_key(),
                overlays.help_key()._replace(spare=True),
                overlays.key("q", "quit", leave if self._thread and has_rematch else self._leave),
            ]
        return [
            *self._table.keys(),
            *([] if self._is_over else [*self._table.knocks.keys(), *self._table.finishing.keys()]),
            Key(("space",), self._skip),
            Key(("end",), self._catch_up, texts("tui.key.catch-up") * self._pacer.is_behind, "End"),
            overlays.help_key(),
            *([] if state.is_tutorial else [self._chat.key()]),
            *self._table.requests(),
            *scores,
            *self._phones.keys(),
            overlays.log_key(),
            menu,
        ]

    def _send(self, command: commands.Command) -> bool:
        """Sends a command to the session. Returns False if that has ended."""
        self._visit.sent(command)
        if self._thread:
            self._thread.send(command)
        return self._thread is not None

    def _receive(self, notice: Notice, when: float) -> None:
        self._visit.after(notice)
        if self._pacer.shows_at_once(notice, self.state):
            self._show(notice)
            return
        self._pacer.add(notice, when)
        self._advance()
        while self._notes and isinstance(notice, notices.Lobby | Start):
            note = self._notes.pop(0)
            self._show(notices.Status(note.key, **note.facts))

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
        scene, unanswered = self._model.scene, self._model.state.unanswered
        self._model.apply(update)
        view = self.state.view
        match update:
            case Retold():
                overlays.log.retell(scene, self._model.scene, texts)
            case Start() if before.view:
                overlays.log.forget_game()
            case Start():
                overlays.log.forget_game()  # the answers to this rematch
                overlays.close_menu()
                overlays.drop_note()
            case notices.PlayingOn():
                self._table.finishing.log(texts(update.key, **update.facts))
            case notices.Status():
                status = texts(update.key, **update.facts)
                self._connect.show_status(status)
                if view or before.lobby:
                    overlays.announce(status, "no-lobby" if update.key == "join.rematch" else "news")
            case notices.ChooseTable() | notices.NeedPassword() | notices.NeedName() | notices.GameRunning():
                self._connect.ask(update)
            case notices.TableCode(is_reliable=True):
                overlays.log.add(LogLine(texts("tui.log.code"), in_game=True))
            case notices.TableCode() | notices.Fingerprint() | notices.CatchingUp() if (
                code := self.state.long_code_to_compare
            ):
                text = texts("tui.log.compare", code=code)
                overlays.log.add(LogLine(text, inks.TEXT, in_game=True, topic="long code"))
            case notices.Knocks() if set(self._model.state.unanswered) - set(unanswered):
                self._window.bell()
            case notices.Finishing() if self.state.is_asked_to_finish and not before.is_asked_to_finish:
                self._window.bell()
            case notices.Split() if update.names:
                overlays.announce(texts("leaving.split", names=update.names))
                self._window.bell()
            case notices.Phones() if before.phones and len(update.seats) > len(before.phones.seats):
                overlays.log.add(LogLine(texts("phones.has-come", name=update.seats[-1].name), inks.TEXT))
            case notices.Chat():
                overlays.log.add(LogLine(update.text, inks.TEXT, update.name))
            case notices.Refused():
                overlays.refuse(texts.problem(update.problem))
            case notices.RematchAnswers() if not view:
                overlays.log.add(
                    LogLine(describe.rematch(update, "tui.rematch", texts), inks.TEXT, in_game=True)
                )
            case notices.Waiting() if before.reaches_nobody and not update.alone:
                overlays.drop_note()  # it said that we reach nobody
            case notices.Lobby():
                overlays.drop_note("no-lobby")
                self._lobby.show(update, before.lobby)
            case Turn() if not self._table.standing_in:
                self._window.bell()
            case notices.End():
                overlays.close_menu()
        if view:
            self._table.show(update, before)

    def _session_returned(self, failure: BaseException | None) -> None:
        self._thread = None
        if failure or self._visit.phase not in ("ended", "rematching"):
            self._window.finish(failure)
        elif self._visit.phase == "rematching":
            self._start_rematch()

    def _play_again(self) -> None:
        self._overlays.show_note(self._texts("tui.starting"))
        for command in self._visit.answer_rematch(True):
            self._send(command)
        if self._thread is None:
            self._start_rematch()

    def _start_rematch(self) -> None:
        carried_over = self._visit.rematch()
        self._overlays.drop_note()
        self._overlays.log.forget_game()
        self._overlays.close_panel()
        self._close_replay()
        self._reset()
        self.open(self._window)
        for command in carried_over:
            self._send(command)

    def _end_notes(self, view: View, end: notices.End) -> list[Span]:
        records = [
            (describe.all_time(record, view.game, self._texts, view.seat), inks.GOOD)
            for record in end.all_time
        ]
        disputed = [(line, inks.BAD) for line in describe.disputed(end.disputed, self._texts)]
        return [*disputed, *records, (describe.saved(end, self._texts), inks.QUIET)]

    def _open_replay(self) -> None:
        notes = describe.disputed(self.state.end.disputed if self.state.end else (), self._texts)
        self._replay = Review(
            self.state.events, self._texts, self._close_replay, notes=notes, reader=self.state.own_name
        )
        self._replay.open(self._window)

    def _close_replay(self) -> None:
        if self._replay:
            self._replay.close()
        self._replay = None

    def _open_menu(self) -> None:
        def more() -> list[Item]:
            pace, forced = preference_items(self._visit, self._model, self._overlays)
            return (
                [pace]
                if self.state.is_tutorial
                else [
                    pace,
                    forced,
                    *self._lobby.menu_items(),
                    *self._table.menu_items(),
                    *self._phones.menu_items(),
                ]
            )

        self._overlays.show(game_menu(self._model, self._overlays, more, self._pause, self._leave))

    def _pause(self) -> None:
        self._window.finish(None if self._is_over else Paused())

    def _leave(self) -> None:
        self._overlays.show_note(self._texts("tui.leave.leaving"))
        for command in self._visit.answer_rematch(False) if self._is_over else [commands.LeaveTable()]:
            self._send(command)
        if self._is_over and not self.state.own_phones:
            self._window.later(_GOODBYE_SECONDS if self._thread else 0, self._window.finish)
