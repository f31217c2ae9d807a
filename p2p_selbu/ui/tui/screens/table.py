"""The screen for a game under way."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from p2p_selbu.client import choices, commands, notices
from p2p_selbu.client.model import Model
from p2p_selbu.client.pace import Retold, Turn, Update
from p2p_selbu.client.scene import Scene
from p2p_selbu.client.state import ClientState
from p2p_selbu.errors import AmbiguousCard, Problem
from p2p_selbu.game.events import Deal, GameEvent, Out, Result, Score, Seated, Start
from p2p_selbu.game.view import Ask, Move
from p2p_selbu.ui import describe
from p2p_selbu.ui.terminal.width import wrap
from p2p_selbu.ui.tui.draw import bars, code, hands, inks
from p2p_selbu.ui.tui.draw.canvas import Action, Box, Canvas, Span
from p2p_selbu.ui.tui.draw.layout import layout
from p2p_selbu.ui.tui.draw.seats import LiveDetails, clock
from p2p_selbu.ui.tui.draw.table import table
from p2p_selbu.ui.tui.input.controls import Key, Press
from p2p_selbu.ui.tui.input.selection import Selection
from p2p_selbu.ui.tui.overlays import leaving
from p2p_selbu.ui.tui.overlays.chat_log import LogLine, entry_for
from p2p_selbu.ui.tui.overlays.finishing import FinishMenu
from p2p_selbu.ui.tui.overlays.knocks import KnockMenu
from p2p_selbu.ui.tui.overlays.panels import Item
from p2p_selbu.ui.tui.overlays.polls import Polls
from p2p_selbu.ui.tui.overlays.stack import Overlays
from p2p_selbu.ui.tui.screens import prompts


class TableScreen:
    """Paints the table, and turns keys and clicks into moves and other commands."""

    def __init__(
        self, model: Model, overlays: Overlays, pause: Action, is_decided: Callable[[], bool]
    ) -> None:
        self.standing_in = False  # whether the coach plays our moves; see `_toggle_auto`
        self._model, self._overlays, self._texts, self._send = model, overlays, overlays.texts, model.send
        self._proceed = partial(model.send, commands.Proceed())
        self._take_seat = partial(model.send, commands.TakeSeat())
        self._selection: Selection | None = None  # for the latest question
        self._shown_at = math.inf  # when that question was first painted
        self._turn_ends: float | None = None
        self._looking_back = False
        self._is_decided = is_decided  # whether the game has ended, though the screen has not come so far
        self._polls = Polls(model, overlays, pause)
        self.knocks = KnockMenu(model, overlays)
        self.finishing = FinishMenu(model, overlays)

    @property
    def scene(self) -> Scene:
        return self._model.scene

    @property
    def is_asked(self) -> bool:
        return self._ask is not None and not self.standing_in

    @property
    def seconds_left(self) -> float | None:
        return max(0, self._turn_ends - time.monotonic()) if self._ask and self._turn_ends else None

    @property
    def _ask(self) -> Ask | None:
        """The open question, which stays on view while our answer is on its way."""
        question = self._model.state.question
        return question if isinstance(question, Ask) else None

    @property
    def _lesson_waits(self) -> bool:
        return self._model.state.lesson is not None and self._model.state.lesson.waits

    @property
    def _cursor(self) -> Move | None:
        return self._selection.move if self._selection else None

    @property
    def _offered(self) -> list[commands.Command]:
        return [] if self._is_decided() else choices.offered(self._model.state)

    def show(self, update: Update, before: ClientState) -> None:
        """Add the notes and log lines for an update, which the model has already taken."""
        overlays, texts = self._overlays, self._texts
        match update:
            case Turn():
                self._open(update)
            case notices.Answered(by="clock"):
                overlays.show_note(texts("tui.clock-ran-out", move=update.move))
            case notices.Answered(by="forced"):
                overlays.show_note(texts("tui.forced", card=update.move), "remark")
            case notices.BotPlaying():
                came_or_went = {change.seat for change in self.scene.changes} - {*update.seats}
                for seat in sorted(({*update.seats} ^ {*before.bot_playing}) - came_or_went):
                    key = "tui.bot.plays-for" if seat in update.seats else "tui.bot.plays-again"
                    overlays.log.add(LogLine(texts(key, name=self.scene.game.players[seat]), inks.TEXT))
            case notices.Lesson():
                overlays.log.add(LogLine(texts(update.key), inks.TEXT, is_lesson=True))
            case notices.Refused():
                self.standing_in = False
            case notices.Hint() if update == self._model.state.hint:
                if self.standing_in:
                    self._play(update.move)
                elif self._selection:
                    self._selection.select(update.move)
            case notices.Voted() if update.without and update not in before.votes:
                told = describe.voted(update, self.scene.game, texts, self.scene.seat)
                overlays.log.add(LogLine(told, in_game=True))
            case notices.Knocks():
                self.knocks.log(before.knocks)
            case notices.SeatOffer() if update.name and not before.offer:
                self.knocks.open_menu()
            case notices.SeatOffer(name=None) if self._model.state.offer != before.offer:
                overlays.close_menu()
            case notices.Finishing():
                self.finishing.log(describe.finishing(self._model.state, texts))
            case notices.Going(how=None) if before.going and overlays.note is None:  # a note may say why
                overlays.show_note(describe.going(update, texts), "remark")
            case Out() if update.why != "knockout" and not update.is_retired:
                overlays.show_note(
                    describe.out(update, self.scene.game, texts, self.scene.seat), "player-out"
                )
            case Seated() | Score() | Retold():
                overlays.drop_note("player-out")  # that is no longer news
        if isinstance(update, GameEvent):
            overlays.log.add(entry_for(update, self.scene, texts))
        if isinstance(update, Start | Retold | Deal | Out | Result):
            self._looking_back = False

    def is_early(self, press: Press) -> bool:
        """Whether the key was pressed before the open question could be seen."""
        return self.is_asked and press.at < self._shown_at

    def type(self, word: str) -> bool:
        """Selects the move that the word names. False if it names none, or if none is wanted."""
        if not (self.is_asked and self._selection and self._selection.is_named(word)):
            return False
        self._looking_back = False
        self._selection.type(word)
        if self._selection.refusal:
            self._explain(self._selection.refusal)
        return True

    def deselect(self) -> None:
        if self._selection:
            self._selection.clear()

    def keys(self) -> list[Key]:
        """List the keys for choosing a move, beside what is typed."""
        if self._looking_back:
            return [Key(("escape", "enter", "space", "left", "right"), self._look_back)]
        if self._lesson_waits:
            return [Key(("enter", "space"), self._proceed)]
        if not (self.is_asked and self._selection):
            return []
        return [
            Key(("left", "down", "shift+tab"), partial(self._selection.step, -1)),
            Key(("right", "up", "tab"), partial(self._selection.step, 1)),
            Key(("backspace", "delete"), self.deselect),
            Key(("enter",), self._confirm),
        ]

    def requests(self) -> list[Key]:
        """List the keys for all that a seat can do beside moving. None of them is a rank or a suit."""
        overlays, state, offered = self._overlays, self._model.state, self._offered
        keys = [overlays.key("l", "last", self._look_back)]
        if any(isinstance(each, commands.Drop) for each in offered):
            label = "what-now" if state.reaches_nobody else "vote"
            keys.insert(0, overlays.opener("v", label, self._polls.vote_menu))
        if commands.TakeSeat() in offered and state.held:
            return [overlays.key("b", "manual", self._take_seat), *keys]
        if commands.TakeSeat() in offered and state.holds_seat:
            return [overlays.key("b", "stay", partial(leaving.ask_to_stay, self._model, overlays)), *keys]
        hint = overlays.key("i", "hint", self._want_hint)
        if commands.Auto(not state.auto) not in offered:
            return [*keys, hint] if commands.WantHint() in offered else keys
        if state.auto or self.standing_in:
            # No card is asked for meanwhile, so `a` is free.
            bot = Key(("b", "a"), self._toggle_auto, self._texts("tui.key.manual"))
        else:
            warning = self._texts("tui.bot.alone" if choices.auto_ends_game(state) else "tui.bot.warning")
            bot = overlays.key("b", "auto", partial(overlays.confirm, "tui.bot", warning, self._toggle_auto))
        # Where hints are off, the key is not shown, and the session says why it gives none.
        return [*keys, hint if commands.WantHint() in offered else hint._replace(label=""), bot]

    def menu_items(self) -> list[Item]:
        if not any(isinstance(each, commands.NameSjobaep) for each in choices.offered(self._model.state)):
            return []
        label, about = self._texts("tui.menu.sjobaep"), self._texts("tui.sjobaep.intro")
        return [Item(label, lambda: self._overlays.show(self._polls.sjobaep_menu()), about=about)]

    def paint(self, canvas: Canvas, skip: Action) -> None:
        scene, state, texts = self.scene, self._model.state, self._texts
        ask, left = self._ask if self.is_asked else None, self.seconds_left
        if ask:
            self._shown_at = min(self._shown_at, time.monotonic())
        plan = layout(canvas.box.w, canvas.box.h, len(scene.game.seats_so_far))
        if scene.shows_code:
            bars.top(canvas)
            box = Box(plan.notes.x, 1, plan.notes.w, plan.notes.y - 1)
            code.alone(canvas, box, state.table_code, texts)
            canvas.spot(box, skip)
            self._overlays.paint_beside(canvas, plan, scene, self._notes())
            return
        shuffled = None if scene.round or scene.changes else 0.0
        if state.shuffling:
            shuffled = min(1, state.shuffling.done / max(state.shuffling.of, 1))
        details = LiveDetails(shuffled, None if left is None else math.ceil(left), self._looking_back)
        table(canvas, plan, scene, details, texts)
        go_on = self._proceed if self._lesson_waits else skip
        canvas.spot(plan.felt, self._look_back if self._looking_back else go_on)
        choice = hands.OfferedMoves(ask.legal if ask else (), self._cursor, self._click)
        coming = scene.game.hand_sizes[len(scene.game.sheet) :]
        if not state.holds_seat:
            self._paint_onlooker(canvas, plan.hand)
        elif coming and shuffled is not None:
            hands.face_down(canvas, plan.hand, coming[0], shuffled)
        elif scene.round:
            hands.own(canvas, plan.hand, scene, choice, texts)
        if self._lesson_waits:
            canvas.centre(plan.prompt, (f" {texts('learn.go-on')} ", inks.CHOSEN))
        elif ask and ask.what != "card" and scene.round:
            questions = prompts.bid_questions(scene, ask, texts)
            hands.bids(canvas, plan.prompt, questions, choice, scene.round.hooked_bid)
        else:
            line = prompts.line(scene, ask is not None, self._cursor, plan.prompt.w, texts)
            canvas.centre(plan.prompt, *line)
        # A question to us gets the last row of the notes, unless a refusal needs the only one.
        menu = self.knocks if state.unanswered else self.finishing
        question = None if self._is_decided() else menu.line(plan.notes.w)
        if question and (plan.notes.h > 1 or self._overlays.note is None):
            canvas.spot(canvas.centre(plan.notes.row(plan.notes.h - 1), question), menu.open_menu)
            plan = replace(plan, notes=plan.notes._replace(h=plan.notes.h - 1))
        self._overlays.paint_beside(canvas, plan, scene, self._notes())

    def badge(self) -> list[Span]:
        """Say in the corner that it is our turn, while a panel covers the table."""
        if not self.is_asked or self._overlays.panel is None:
            return []
        left = self.seconds_left
        return [
            (f" ▸ {self._texts('tui.your-turn')} ", inks.CHOSEN),
            *([] if left is None else [clock(math.ceil(left), self._texts)]),
        ]

    def _paint_onlooker(self, canvas: Canvas, box: Box) -> None:
        text, ink = prompts.onlooker(self.scene, self._texts)
        lines = wrap(text, box.w - 4)[: box.h]
        for offset, line in enumerate(lines, (box.h - len(lines)) // 2):
            canvas.centre(box.row(offset), (line, ink))
        if self._model.state.held and commands.TakeSeat() in self._offered:
            button = f" {self._texts('tui.held.button')} ", inks.CHOSEN
            canvas.spot(canvas.centre(box.row((box.h + 1) // 2), button), self._take_seat)

    def _notes(self) -> list[Span]:
        state, texts = self._model.state, self._texts
        notes: list[Span] = []
        if state.split_from:
            notes.append((texts("leaving.split.short", names=state.split_from), inks.BAD))
        if state.waiting:
            notes += [(line, inks.BAD) for line in self._polls.standing()]
        friend = next(
            (each for each in state.knocks if state.going and each.name == state.going.friend), None
        )
        if friend and friend.waiting_for and not self._is_decided():
            waits = texts("describe.going.friend.waits", name=friend.name)
            notes.append((f"{waits} {describe.yet_to_answer(friend, state, texts)}", inks.GOLD))
        elif state.going and not self._is_decided():
            is_long = state.going.friend or state.going.relay_for  # and a knock needs a row for its answers
            stay = "" if is_long else " " + texts("tui.going.stay")
            notes.append((describe.going(state.going, texts) + stay, inks.GOLD))
        elif (state.auto or self.standing_in) and state.holds_seat:
            notes.append((texts("tui.auto.done" if self._is_decided() else "tui.auto"), inks.GOLD))
        elif state.hint:
            notes += [(line, inks.GOOD) for line in describe.hint(state.hint, texts)]
        elif state.lesson:
            notes.append((texts(state.lesson.key), inks.GOLD))
        elif self._ask and self._ask.what != "card":
            notes += [(line, inks.TEXT) for line in prompts.bid_guide(self.scene, self._cursor, texts)]
        elif self._ask and self._cursor is None:
            notes.append((texts("tui.guide.keys"), inks.TEXT))
        if not (state.is_asked_to_finish or self._is_decided()) and (
            told := describe.finishing(state, texts)
        ):
            notes.append((told, inks.GOLD))
        return notes

    def _open(self, turn: Turn) -> None:
        self._turn_ends = turn.ends
        self._selection = Selection(turn.ask, self.scene.view, self._texts.language)
        self._shown_at = math.inf
        self._overlays.drop_note("refusal", "remark")  # the table has moved on, so they may be untrue
        if self.standing_in and not choices.auto_ends_game(self._model.state):  # a person has been seated
            self.standing_in = False
            self._send(commands.Auto(True))
        elif self.standing_in:
            self._send(commands.WantHint())

    def _confirm(self) -> None:
        selection = self._selection
        assert selection is not None and self._ask is not None
        if selection.refusal:
            self._explain(selection.refusal)
        elif selection.move is None:
            key = "tui.guide.choose-card" if self._ask.what == "card" else "tui.guide.choose-first"
            self._overlays.show_note(self._texts(key))
        elif selection.may_be_a_word:
            selection.take_as_move()
            self._overlays.show_note(self._texts("tui.select.enter-again", card=selection.move))
        else:
            self._play(selection.move)

    def _explain(self, refusal: Problem) -> None:
        is_unclear = isinstance(refusal, AmbiguousCard)
        self._overlays.show_note(self._texts.problem(refusal), "news" if is_unclear else "refusal")

    def _click(self, move: Move) -> None:
        selection = self._selection
        if not (self.is_asked and selection):
            is_played_for = self._model.state.auto or self.standing_in
            self._overlays.refuse(self._texts("tui.auto" if is_played_for else "move.not-your-turn"))
            return
        if selection.was_clicked and selection.move == move:
            self._play(move)
            return
        selection.clear()
        try:
            self.scene.view.check(move)
        except Problem as problem:
            self._overlays.refuse(self._texts.problem(problem))
        else:
            selection.select(move, by_click=True)
            self._overlays.show_note(self._texts("tui.select.click-again"), "remark")

    def _play(self, move: Move) -> None:
        if self._model.state.ask:
            self._looking_back = False
            self._send(commands.Answer(move))

    def _want_hint(self) -> None:
        if self._ask:
            self._send(commands.WantHint())
        else:
            self._overlays.refuse(self._texts("move.not-your-turn"))

    def _look_back(self) -> None:
        if self._model.state.last_trick is None:
            self._overlays.show_note(self._texts("tui.no-trick-yet"), "remark")
        else:
            self._looking_back = not self._looking_back

    def _toggle_auto(self) -> None:
        if self._model.state.auto or not (self.standing_in or choices.auto_ends_game(self._model.state)):
            self._send(commands.Auto(not self._model.state.auto))
            return
        # So that the screen keeps up, the coach plays instead, one move at a time as each comes up.
        self.standing_in = not self.standing_in
        if self.standing_in and self._ask:
            self._send(commands.WantHint())
