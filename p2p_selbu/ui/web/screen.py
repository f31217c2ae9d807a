"""Turns notices, taps and the time into one phone's views and commands. It does no I/O."""

import math
import secrets
from collections import deque
from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from p2p_selbu.client import commands, notices
from p2p_selbu.client.model import Model
from p2p_selbu.client.pace import Pacer, Turn, Update
from p2p_selbu.client.preferences import PACES, Preferences
from p2p_selbu.client.visit import Visit
from p2p_selbu.errors import Problem
from p2p_selbu.game.events import Bids, Deal, GameEvent, Play, Start
from p2p_selbu.game.view import Ask
from p2p_selbu.text import MAX_CHAT
from p2p_selbu.ui import captions, lobby_text
from p2p_selbu.ui.plain import sentences
from p2p_selbu.ui.texts import Texts
from p2p_selbu.ui.texts.words import FALLBACK, LANGUAGES
from p2p_selbu.ui.web import menus, sheets, table
from p2p_selbu.ui.web.offers import Action, Confirm, Offers, Open, Rematch
from p2p_selbu.ui.web.view import Block, Button, Choice, Field, Line, Sheet, Tone, View

_TOAST_SECONDS = 4.0  # and more for a long text
_LETTERS_A_SECOND = 25
_KEPT_LINES = 100
_Translated = dict[str, Line]  # by language, since the phone may switch


class PhoneScreen:
    """Follows one seat's visit at a person's pace, builds its page's views, and acts on its taps."""

    def __init__(
        self, visit: Visit, send: Callable[[commands.Command], object], laptop: Callable[[], str]
    ) -> None:
        """`send` passes a command to the visit's session, and `laptop` names the laptop's owner."""
        self._visit = visit  # as far as the session has come; the model has what is on view
        self._send, self._laptop = send, laptop
        self._texts = sheets.texts_for(FALLBACK)
        self._is_connected = self._is_closed = False
        self._failure: Problem | None = None
        self._question = secrets.randbelow(2**48)  # so that a tap from before a restart answers nothing
        self._log: deque[_Translated] = deque(maxlen=_KEPT_LINES)
        self._unread = 0
        self._toast: tuple[_Translated, float] | None = None  # and when it goes
        self._begin()

    def _begin(self) -> None:
        self._model = Model(self._visit.state, self._pass_on)
        self._pacer = Pacer(lambda: PACES[self._visit.preferences.pace] if self._is_connected else 0)
        self._dialog: Open | Confirm = Open()
        self._holds_start = self._came_in_time = False
        self._turn_ends: float | None = None
        self._status: notices.Status | None = None
        self._spoken = ""

    def tell(self, notice: notices.Notice, now: float) -> None:
        self._advance(now)
        self._visit.after(notice)
        self._question += isinstance(notice, Ask)
        if (
            isinstance(notice, notices.Lobby | Start)
            and not self._is_connected
            and not self._model.state.view
        ):
            self.send(commands.Away(True))
        self._pass_over_ended_game(notice)
        if self._pacer.shows_at_once(notice, self._model.state):
            self._show(notice, now)
            return
        is_prompt = self._pacer.wait(now) is None and self._is_persons_card(notice)
        self._pacer.add(notice, now)
        if is_prompt:
            self._pacer.skip()
        self._advance(now)

    def connect(self, texts: Texts, now: float) -> None:
        """Take note of a page that has opened, and show it the present."""
        self._texts = texts
        self._pacer.catch_up()
        self._advance(now)
        if not self._is_connected:
            self._is_connected = True
            self.send(commands.Away(False))

    def disconnect(self, now: float) -> None:
        """Take note that no page is open. The seat then goes along with the others' answers."""
        self._is_connected = False
        self._advance(now)
        self._hold_start()
        self.send(commands.Away(True))

    def send(self, command: commands.Command) -> None:
        self._model.send(command)

    def rematch(self) -> None:
        """Go on to the visit's next session, once the last one has returned."""
        carried_over = self._visit.rematch()
        self._begin()
        for command in carried_over:
            self.send(command)

    def close(self, problem: Problem | None = None) -> None:
        """Take note that the seat is over, perhaps because of a problem."""
        self._is_closed, self._failure = True, problem

    def choose(self, choice: Choice, now: float) -> bool:
        """Act on a tap. Returns False if it answers an old question, or is not on offer."""
        self._advance(now)
        ask, offers = self._ask, Offers(self._texts)
        if ask and choice.question == self._question:
            offers.actions.update(
                {f"move:{table.value_of(move)}": commands.Answer(move) for move in ask.legal}
            )
        if choice.choice not in offers.actions:
            self._build(now, offers)
        if (action := offers.actions.get(choice.choice)) is not None:
            self._act(
                type(action)(choice.text) if isinstance(action, commands.Say | commands.Rename) else action
            )
            self._hold_start()
        return action is not None

    def wait(self, now: float) -> float | None:
        """Give the seconds until the view changes by itself, or None if it will not."""
        waits = [self._pacer.wait(now), self._toast[1] - now if self._toast else None]
        if left := self._seconds_left(now):
            waits.append(left % 1 + 0.01)
        return min((max(0, wait) for wait in waits if wait is not None), default=None)

    def view(self, now: float) -> View:
        self._advance(now)
        view = self._build(now, Offers(self._texts))
        self._hold_start()  # a menu may have closed by itself, or be open on a page that has come back
        return view

    @property
    def _ask(self) -> Ask | None:
        """The question on view, if it is still the one that the session has open."""
        ask = self._model.state.ask
        return ask if ask is self._visit.state.ask and not self._is_closed else None

    def _seconds_left(self, now: float) -> float | None:
        return max(0, self._turn_ends - now) if self._ask and self._turn_ends else None

    def _is_persons_card(self, notice: notices.Notice) -> bool:
        """Whether a person has just chosen this card. They took their time, so it needs no pause."""
        scene = self._model.scene
        if not isinstance(notice, Play) or scene.finished or not scene.round or scene.round.is_forehead:
            return False
        return scene.game.owners[notice.seat] is None and notice.seat not in scene.state.bot_playing

    def _pass_over_ended_game(self, notice: notices.Notice) -> None:
        """Say yes to the rematch for one who has scanned between two games, and so has come for the next."""
        state = self._visit.state
        is_asking = any(each.is_ours for each in state.knocks)
        self._came_in_time |= bool(state.lobby or state.holds_seat or state.held or state.offer or is_asking)
        if isinstance(notice, notices.End) and self._visit.offers_rematch and not self._came_in_time:
            self._act(Rematch(True))

    def _hold_start(self) -> None:
        """Keep a rematch from starting by itself while its host is in one of the host's menus."""
        is_editing = self._is_connected and self._dialog in menus.HOST_MENUS
        if is_editing != self._holds_start:
            self._holds_start = is_editing
            self.send(commands.HoldStart(is_editing))

    def _pass_on(self, command: commands.Command) -> None:
        self._visit.sent(command)
        self._send(command)

    def _act(self, action: Action) -> None:
        match action:
            case Open() | Confirm():
                self._dialog, self._toast = action, None
                self._unread *= action != Open("chat")
            case Preferences():
                if action.play_forced != self._visit.preferences.play_forced:
                    self.send(commands.PlayForced(action.play_forced))
                self._visit.prefer(action)
            case Rematch():
                self._dialog = Open()
                for command in self._visit.answer_rematch(action.is_wanted):
                    self.send(command)
            case _:
                if not isinstance(action, commands.Say):
                    self._dialog = Open()
                self.send(action)

    def _advance(self, now: float) -> None:
        while (update := self._pacer.take(now)) is not None:
            self._show(update, now)
        if self._toast and self._toast[1] <= now:
            self._toast = None

    def _show(self, update: Update, now: float) -> None:
        before = self._model.state
        self._model.apply(update)
        scene = self._model.scene
        match update:
            case Turn():
                self._turn_ends = update.ends
            case Start() | notices.End() if not before.view or scene.state.end:
                self._dialog = self._dialog if self._dialog in (Open("chat"), Open("help")) else Open()
            case notices.SeatOffer() if scene.state.offer and not before.offer:
                self._dialog = Open("offer")
            case notices.Lobby() if lobby_text.numbered_name(before.lobby, update, self._texts):
                say = partial(lobby_text.numbered_name, before.lobby, update)
                self._pop_up(_translated(lambda texts: f"{say(texts)} {texts('phone.rename.where')}"), now)
            case notices.Chat():
                line = _translated(lambda _: update.text, lead=update.name)
                self._log.append(line)
                if self._dialog != Open("chat"):
                    self._unread += 1
                    self._pop_up(line, now)
            case notices.Status():
                self._status = update
                if before.view or scene.state.lobby:
                    self._log.append(_translated(lambda texts: texts(update.key, **update.facts), "quiet"))
                    self._pop_up(self._log[-1], now)
            case notices.Refused():
                self._pop_up(_translated(lambda texts: texts.problem(update.problem), "bad"), now)
            case notices.Answered(by="clock" | "forced"):
                key = "tui.clock-ran-out" if update.by == "clock" else "tui.forced"
                self._pop_up(_translated(lambda texts: texts(key, move=update.move, card=update.move)), now)
            case _ if isinstance(update, GameEvent) and not scene.state.catching_up:
                self._spoken = self._speak(update) or self._spoken
                if captions.news(update, scene, self._texts):
                    self._log.append(_translated(lambda texts: captions.news(update, scene, texts), "quiet"))

    def _speak(self, event: GameEvent) -> str:
        """Word an event for a screen reader. The page's prompt tells of turns, tricks and points."""
        say = sentences.Sentences(self._model.scene.view, self._texts)
        match event:
            case Deal():
                return " ".join([say.heading(), *say.hand(with_doske=False)])
            case Bids():
                return " ".join(say.bids())
            case Play():
                return say.about(event.seat, "plain.plays", card=sentences.move(event.card, self._texts))
        return captions.news(event, self._model.scene, self._texts)

    def _pop_up(self, line: _Translated, now: float) -> None:
        self._toast = line, now + _TOAST_SECONDS + len(line[self._texts.language].text) / _LETTERS_A_SECOND

    def _build(self, now: float, offers: Offers) -> View:
        texts, scene, state, visit = self._texts, self._model.scene, self._model.state, self._visit
        if self._failure:
            return sheets.message(texts, texts.problem(self._failure))
        if not visit.state.end and (self._is_closed or visit.phase == "gone"):
            return sheets.message(texts, texts(visit.goodbye.key) if visit.goodbye else texts("phone.left"))
        view = sheets.message(texts, texts("tui.starting"))
        if visit.phase == "rematching":
            return view
        if state.view and state.end:
            has_rematch = visit.offers_rematch and not self._is_closed
            view = replace(view, sheet=sheets.ending(scene, state.end, offers, has_rematch=has_rematch))
        elif scene.shows_code and not state.missing:
            view = replace(view, sheet=sheets.opening_code(state, texts))
        elif state.view:
            left = self._seconds_left(now)
            shown = table.table(scene, self._ask, None if left is None else math.ceil(left), offers)
            view = replace(
                view, title=table.heading(scene, texts), sheet=None, table=shown, spoken=self._spoken
            )
        elif state.lobby:
            view = replace(view, sheet=sheets.lobby(state, state.lobby, offers))
        else:
            status = texts(self._status.key, **self._status.facts) if self._status else ""
            view = replace(view, sheet=sheets.arriving(state, status, texts))
        if (dialog := self._open_dialog(offers)) is None:
            self._dialog = Open()
        return replace(
            view,
            offline=view.offline if state.end else texts("phone.offline"),
            question=self._question,
            tools=self._tools(offers),
            dialog=dialog,
            close=dialog and offers.tool("close", texts("phone.close"), Open()),
            toast=self._toast and self._toast[0][texts.language],
        )

    def _tools(self, offers: Offers) -> list[Button]:
        texts, state, tools = self._texts, self._model.state, []
        if state.view and not state.end:
            tools.append(offers.tool("last", texts("draw.last-trick"), Open("last")))
        if state.view:
            tools.append(offers.tool("scores", texts("tui.title.standings"), Open("scores")))
        if state.view or state.lobby:
            tools.append(offers.tool("chat", texts("tui.title.talk"), Open("chat"), self._unread))
        return [*tools, offers.tool("menu", texts("tui.menu.title"), Open("menu"))]

    def _open_dialog(self, offers: Offers) -> Sheet | None:
        texts, scene = self._texts, self._model.scene
        if isinstance(self._dialog, Confirm):
            return None if scene.state.end else menus.confirmation(self._dialog, offers)
        match self._dialog.dialog:
            case "scores" if scene.state.view:
                return sheets.scores(scene, texts)
            case "last" if scene.state.view:
                return sheets.last_trick(scene, texts)
            case "help":
                return sheets.help_(scene.state, self._laptop(), texts)
            case "code":
                return sheets.code(scene.state, texts)
            case "chat":
                lines = [line[texts.language] for line in self._log]
                say = offers.button(texts("phone.send"), commands.Say(""), tone="main", name="say")
                is_open = not self._is_closed and self._visit.phase != "gone"
                field = Field("chat", texts("phone.message"), MAX_CHAT, say) if is_open else None
                return Sheet("chat", texts("tui.title.talk"), [Block(lines=lines)], field=field)
        return menus.menu(self._dialog.dialog, scene, self._visit.preferences, offers)


def _translated(say: Callable[[Texts], str], tone: Tone = "", lead: str = "") -> _Translated:
    return {language: Line(say(sheets.texts_for(language)), lead, tone=tone) for language in LANGUAGES}
