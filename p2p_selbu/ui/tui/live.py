"""A stay at a live table, from finding it to the last rematch. Notices come in; commands go out."""

import time
from collections.abc import Sequence
from functools import partial

from p2p_selbu.client import commands, notices
from p2p_selbu.client.interface import Session
from p2p_selbu.client.notices import Notice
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
from p2p_selbu.ui.tui.overlays import Overlays
from p2p_selbu.ui.tui.pace import Beat, Pacer, Turn
from p2p_selbu.ui.tui.panels import Item, Menu
from p2p_selbu.ui.tui.session_thread import SessionThread
from p2p_selbu.ui.tui.table_screen import TableScreen

# These answer the player or come from people, and do not wait behind the game's pauses.
_AT_ONCE = notices.Chat | notices.Refused | notices.Hint | notices.Status | notices.AutoChanged
_SHUFFLE_FRAME = 0.15  # painting beside a shuffle slows every one of its multiplications


class Live:
    def __init__(self, session: Session, texts: Texts) -> None:
        self._result: list[str] = []  # of the last game that was finished
        self._has_left = False
        self._sitting, self._texts = session, texts
        self._desk = Overlays(texts, "live")
        self._window: Window
        self._backstage: SessionThread | None = None  # None once the sitting has returned
        self._timer: Timer | None = None
        self._draft = ""
        self._reset()

    def _reset(self) -> None:
        self._pacer = Pacer()
        self._room: LobbyScreen | None = None
        self._chair: TableScreen | None = None
        self._end: notices.End | None = None
        self._rematch: Session | None = None
        self._is_over = False  # the sitting has told its end, though the screen may not have come so far
        self._wants_rematch = False
        self._auto = False  # it can be told before there is a chair
        self._door = ConnectScreen(self._desk, self._send)
        self._fingerprint = ""
        self._other_addresses: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        return (
            f"▶ {self._texts('tui.your-turn')} · {bars.NAME}"
            if self._chair and self._chair.is_asked
            else bars.NAME
        )

    @property
    def field(self) -> Field | None:
        return self._desk.field

    @property
    def frame_seconds(self) -> float:
        return _SHUFFLE_FRAME if self._chair and 0 < (self._chair.asides.shuffled or 0) < 1 else 0

    def open(self, window: Window) -> None:
        self._window = window
        self._backstage = SessionThread(
            self._sitting,
            emit=lambda notice: window.post(partial(self._receive, notice, time.monotonic())),
            done=lambda failure: window.post(partial(self._sitting_returned, failure)),
        )

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
        if self._backstage:
            self._backstage.stop()
        if self._is_over:
            self._catch_up()

    def parting_words(self) -> list[str]:
        """For the terminal, once the window has closed."""
        if self._chair and self._chair.scene.is_playing and not (self._is_over or self._has_left):
            return [self._texts("tui.seat-kept")]
        return self._result

    def touched(self) -> None:
        self._desk.note = None

    def offered(self) -> Sequence[Key]:
        return self._desk.keys(self._own_keys())

    def paint(self, canvas: Canvas) -> None:
        desk, chair = self._desk, self._chair
        if desk.is_too_small(canvas):
            return
        if chair and not self._end:
            chair.paint(canvas, self._skip)
        else:
            if chair and self._end:
                end_screen(canvas, chair.scene, self._end_notes(chair.scene.game, self._end), self._texts)
            elif self._room:
                self._room.paint(canvas, self._other_addresses)
            else:
                self._door.paint(canvas)
            desk.paint_note(canvas)
        desk.paint(canvas, self._own_keys(), chair.badge() if chair else ())

    def _own_keys(self) -> list[Key]:
        desk, chair, texts = self._desk, self._chair, self._texts
        chat = [desk.key("c", "chat", self._open_chat)] if (chair or self._room) and not self._is_over else []
        if chair is None:
            own = (self._room or self._door).keys()
            talk = [desk.talk_key()] if self._room else []
            return [*own, *chat, *talk, desk.help_key(), desk.key("q", "leave", self._leave)]
        scores = desk.score_keys(lambda: chair.scene.game, chair.scene.seat)
        if self._end:
            rematch = [desk.key("r", "rematch", self._play_again)] if self._rematch else []
            return [
                *rematch,
                *scores,
                desk.talk_key(),
                desk.help_key(),
                desk.key("q", "quit", self._window.finish),
            ]
        return [
            *chair.keys(),
            Key(("space",), self._skip),
            Key(("end",), self._catch_up, texts("tui.key.catch-up") * self._pacer.is_behind, "End"),
            desk.help_key(),
            *chat,
            *chair.requests(),
            *scores,
            desk.talk_key(),
            desk.key("q", "leave", self._leave),
        ]

    def _send(self, command: commands.Command) -> None:
        if self._backstage:
            self._backstage.send(command)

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
        while (beat := self._pacer.take(time.monotonic())) is not None:
            self._show(beat)
        wait = self._pacer.wait(time.monotonic())
        if self._chair and (left := self._chair.seconds_left):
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

    def _show(self, beat: Beat) -> None:
        desk, texts = self._desk, self._texts
        match beat:
            case Start() if self._chair:
                desk.talk.forget_game()
            case Start():
                self._sit_down(beat)
                return
            case notices.Listening():
                self._other_addresses = beat.others
            case notices.Status():
                self._door.status = texts(beat.key, **dict(beat.facts))
                if self._chair or self._room:
                    desk.talk.add(Entry(self._door.status, inks.TEXT))
                    desk.note = self._door.status, inks.GOLD
            case notices.ChooseTable() | notices.NeedPassword():
                self._room = None
                self._door.ask(beat)
            case notices.Lobby() if self._room:
                self._room.state = beat
            case notices.Lobby():
                self._room = LobbyScreen(beat, desk, self._send)
            case notices.Fingerprint() if beat.text != self._fingerprint:
                self._fingerprint = beat.text
                desk.talk.add(Entry(f"{texts('tui.lobby.fingerprint')} {beat.text}"))
            case notices.Chat():
                desk.talk.add(Entry(beat.text, inks.TEXT, beat.name))
            case notices.Refused():
                desk.refuse(texts.problem(beat.problem))
            case notices.AutoChanged():
                self._auto = beat.on
            case Turn() if self._chair and not self._chair.standing_in:
                self._window.bell()
            case notices.End() if self._chair:
                self._end, self._rematch = beat, self._sitting.rematch()
                game = self._chair.scene.game
                self._result = [
                    *describe.ending(game, texts),
                    *(text for text, _ in self._end_notes(game, beat)),
                ]
                if isinstance(desk.panel, Menu):
                    desk.put_away()
        if self._chair:
            self._chair.show(beat)

    def _sit_down(self, start: Start) -> None:
        self._chair = TableScreen(start, self._desk, self._send)
        self._chair.auto = self._auto
        if isinstance(self._desk.panel, Menu):
            self._desk.put_away()

    def _sitting_returned(self, failure: BaseException | None) -> None:
        self._backstage = None
        if failure or not self._is_over:
            self._window.finish(failure)
        elif self._wants_rematch:
            self._play_again()

    def _play_again(self) -> None:
        # The old sitting lingers to pass on its last messages, and holds the port until then.
        self._wants_rematch = True
        self._desk.note = self._texts("tui.starting"), inks.GOLD
        if self._rematch and self._backstage is None:
            self._sitting, self._desk.note = self._rematch, None
            self._desk.talk.forget_game()
            self._desk.put_away()
            self._reset()
            self.open(self._window)

    def _end_notes(self, game: Game, end: notices.End) -> list[Span]:
        records = [(describe.all_time(record, game, self._texts), inks.GOOD) for record in end.all_time]
        return [*records, (self._texts("tui.end.record", path=end.record), inks.QUIET)]

    def _open_chat(self) -> None:
        self._desk.field = Field(self._texts("tui.chat"), self._say, self._keep_draft, self._draft)

    def _say(self, text: str) -> None:
        self._keep_draft(text if self._backstage is None else "")
        if self._backstage is None:
            self._desk.refuse(self._texts("tui.chat.closed"))
        elif clean(text):
            self._send(commands.Say(text))

    def _keep_draft(self, text: str) -> None:
        self._draft, self._desk.field = text, None

    def _leave(self) -> None:
        desk, texts, chair = self._desk, self._texts, self._chair
        if self._is_over or not (chair or self._room):
            self._window.finish(None if self._is_over else KeyboardInterrupt())
            return
        items = [Item(texts("tui.leave.stay"), desk.put_away)]
        intro, leave = "", texts("tui.leave.go")
        if chair:
            game, seat = chair.scene.game, chair.scene.seat
            bots = [game.players[bot] for bot in game.seats if seat is not None and game.owners[bot] == seat]
            if chair.scene.is_playing or bots:
                items.append(
                    Item(texts("tui.leave.pause"), partial(self._window.finish, KeyboardInterrupt()))
                )
                intro, leave = texts("tui.leave.intro"), texts("tui.leave.for-good")
            if bots:
                intro = texts("tui.leave.bots", names=texts.listed(bots)) + " " + intro
        elif self._room and self._room.is_host:
            intro = texts("tui.leave.host")
        items.append(Item(leave, desk.then(self._give_up_seat)))
        desk.show(Menu(texts("tui.leave.title"), lambda: items, intro))

    def _give_up_seat(self) -> None:
        if self._is_over:
            self._window.finish()
        else:
            self._desk.note = self._texts("tui.leave.leaving"), inks.GOLD
            self._has_left = True
            self._send(commands.Leave())
