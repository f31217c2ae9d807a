"""The screen for a game under way."""

import math
import time
from functools import partial

from p2p_selbu.client import commands, notices
from p2p_selbu.client.state import ClientState
from p2p_selbu.errors import Problem
from p2p_selbu.game.cards import Card
from p2p_selbu.game.events import Deal, GameEvent, Out, Result, Start
from p2p_selbu.game.view import Ask, Move
from p2p_selbu.ui import describe
from p2p_selbu.ui.tui import prompts
from p2p_selbu.ui.tui.chat_log import entry_for
from p2p_selbu.ui.tui.controls import Key
from p2p_selbu.ui.tui.draw import hands
from p2p_selbu.ui.tui.draw import ink as inks
from p2p_selbu.ui.tui.draw.canvas import Action, Canvas, Span
from p2p_selbu.ui.tui.draw.layout import layout
from p2p_selbu.ui.tui.draw.seats import LiveDetails, clock
from p2p_selbu.ui.tui.draw.table import table
from p2p_selbu.ui.tui.model import Model
from p2p_selbu.ui.tui.overlays import Overlays
from p2p_selbu.ui.tui.pace import Turn, Update
from p2p_selbu.ui.tui.polls import Polls
from p2p_selbu.ui.tui.scene import Scene


class TableScreen:
    """Paints the table, and turns keys and clicks into moves and other commands."""

    def __init__(self, model: Model, overlays: Overlays) -> None:
        self.standing_in = False  # whether the coach plays our moves; see `_toggle_auto`
        self._model, self._overlays, self._texts, self._send = model, overlays, overlays.texts, model.send
        self._cursor: Move | None = None
        self._turn_ends: float | None = None
        self._looking_back = False
        self._polls = Polls(model, overlays)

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
        """It stays on view while our answer is on its way."""
        question = self._model.state.question
        return question if isinstance(question, Ask) else None

    @property
    def _is_alone(self) -> bool:
        owners, own = self.scene.game.owners, self.scene.seat
        return own is not None and all(own in (seat, owner) for seat, owner in enumerate(owners))

    def show(self, update: Update, before: ClientState) -> None:
        """The model has already taken the update."""
        overlays, texts = self._overlays, self._texts
        match update:
            case Turn():
                self._open(update)
            case notices.Answered(by="clock"):
                overlays.note = texts("tui.clock-ran-out", move=update.move), inks.GOLD
            case notices.Refused():
                self.standing_in = False
            case notices.Hint() if update == self._model.state.hint:
                self._cursor = update.move
                if self.standing_in:
                    self._choose(update.move)
            case notices.Voted() if update.without and update not in before.votes:
                self._polls.log(update)
            case Out() if update.why != "knockout":
                overlays.note = describe.out(update, self.scene.game, texts), inks.ALARM
        if isinstance(update, GameEvent):
            overlays.log.add(entry_for(update, self.scene, texts))
        if isinstance(update, Start | Deal | Out | Result):
            self._looking_back = False

    def keys(self) -> list[Key]:
        """Those for choosing a move."""
        if self._looking_back:
            return [Key(("escape", "enter", "space", "left", "right"), self._look_back)]
        if not self.is_asked:
            return []
        return [
            Key(("left", "down"), partial(self._step, -1)),
            Key(("right", "up", "tab"), partial(self._step, 1)),
            Key(("enter",), self._confirm),
            *(Key((str(digit),), partial(self._digit, digit)) for digit in range(10)),
        ]

    def requests(self) -> list[Key]:
        """Those for everything else that a seat can do."""
        overlays, state, game = self._overlays, self._model.state, self.scene.game
        keys = [overlays.key("l", "last", self._look_back)]
        if not state.holds_seat:
            return keys
        if state.missing:
            keys.insert(0, overlays.opener("v", "vote", self._polls.vote_menu))
        hint = overlays.key("h", "hint", self._want_hint)
        return [
            *keys,
            hint if self._is_alone or game.rules.hints else hint._replace(label=""),
            overlays.key("a", "manual" if state.auto or self.standing_in else "auto", self._toggle_auto),
            overlays.opener("n", "sjobaep", self._polls.sjobaep_menu, spare=True),
        ]

    def paint(self, canvas: Canvas, skip: Action) -> None:
        scene, state, texts = self.scene, self._model.state, self._texts
        ask, left = self._ask if self.is_asked else None, self.seconds_left
        plan = layout(canvas.box.w, canvas.box.h, len(scene.game.players))
        shuffled = None if scene.round or scene.gone else 0.0
        if state.shuffling:
            shuffled = min(1, state.shuffling.done / max(state.shuffling.of, 1))
        details = LiveDetails(shuffled, None if left is None else math.ceil(left), self._looking_back)
        table(canvas, plan, scene, details, texts)
        canvas.spot(plan.felt, self._look_back if self._looking_back else skip)
        choice = hands.Choice(ask.legal if ask else (), self._cursor, self._point, self._choose)
        coming = scene.game.hand_sizes[len(scene.game.sheet) :]
        if not state.holds_seat:
            canvas.centre(plan.hand.row(plan.hand.h // 2), (prompts.onlooker(scene, texts), inks.QUIET))
        elif coming and shuffled is not None:
            hands.face_down(canvas, plan.hand, coming[0], shuffled)
        elif scene.round:
            hands.own(canvas, plan.hand, scene.view.hand, scene.round.trump, choice, texts)
        if ask and ask.what != "card":
            hands.bids(canvas, plan.prompt, prompts.bid_questions(scene, ask, texts), choice)
        else:
            line = prompts.line(scene, ask is not None, self._cursor, plan.prompt.w, texts)
            canvas.centre(plan.prompt, *line)
        self._overlays.paint_beside(canvas, plan, scene, self._notes())

    def badge(self) -> list[Span]:
        """For the corner, while a panel covers the table."""
        if not self.is_asked or self._overlays.panel is None:
            return []
        left = self.seconds_left
        return [
            (f" ▸ {self._texts('tui.your-turn')} ", inks.CHOSEN),
            *([] if left is None else [clock(math.ceil(left), self._texts)]),
        ]

    def _notes(self) -> list[Span]:
        state, texts = self._model.state, self._texts
        notes = []
        if state.waiting:
            notes.append((self._polls.standing(), inks.BAD))
        if (state.auto or self.standing_in) and state.holds_seat:
            notes.append((texts("tui.auto"), inks.GOLD))
        elif state.hint:
            notes.append((prompts.hint(state.hint, texts), inks.GOOD))
        elif self._ask and self._ask.what != "card":
            notes.append((prompts.bid_guide(self.scene, self._cursor, texts), inks.TEXT))
        return notes

    def _open(self, turn: Turn) -> None:
        self._turn_ends = turn.ends
        # No bid is offered ready-made: a stray Enter must not bind anyone for a whole round.
        self._cursor = turn.ask.legal[0] if turn.ask.what == "card" else None
        self._overlays.drop_refusal()
        if self.standing_in:
            self._send(commands.WantHint())

    def _point(self, move: Move) -> None:
        if self._ask and isinstance(move, Card) == (self._ask.what == "card"):
            self._cursor = move

    def _step(self, step: int) -> None:
        assert self._ask is not None
        legal = self._ask.legal
        onward = legal.index(self._cursor) + step if self._cursor in legal else min(step, 0)
        self._cursor = legal[onward % len(legal)]

    def _digit(self, digit: int) -> None:
        assert self._ask is not None
        hand = self.scene.view.hand
        if self._ask.what != "card":
            self._cursor = 10 if (self._cursor, digit) == (1, 0) and 10 in self._ask.legal else digit
        elif (digit - 1) % 10 < len(hand):
            self._cursor = hand[(digit - 1) % 10]
        if self._cursor is not None:
            self._is_allowed(self._cursor)

    def _confirm(self) -> None:
        if self._cursor is None:
            self._overlays.note = self._texts("tui.guide.choose-first"), inks.GOLD
        else:
            self._choose(self._cursor)

    def _choose(self, move: Move) -> None:
        self._point(move)
        if self._ask is None:
            self._overlays.refuse(self._texts("tui.auto" if self._model.state.auto else "move.not-your-turn"))
        elif self._model.state.ask and self._is_allowed(move):
            self._looking_back = False
            self._send(commands.Answer(move))

    def _is_allowed(self, move: Move) -> bool:
        try:
            self.scene.view.check(move)
        except Problem as problem:
            self._overlays.refuse(self._texts.problem(problem))
            return False
        return True

    def _want_hint(self) -> None:
        if self._ask:
            self._send(commands.WantHint())
        else:
            self._overlays.refuse(self._texts("move.not-your-turn"))

    def _look_back(self) -> None:
        if self._model.state.last_trick is None:
            self._overlays.note = self._texts("tui.no-trick-yet"), inks.TEXT
        else:
            self._looking_back = not self._looking_back

    def _toggle_auto(self) -> None:
        if self._model.state.auto or not (self.standing_in or self._is_alone):
            self._send(commands.Auto(not self._model.state.auto))
            return
        # With nobody to wait for, the session's bot would end the game in seconds, far ahead of the
        # screen. So the coach plays instead, one move at a time as each comes up.
        self.standing_in = not self.standing_in
        if self.standing_in and self._ask:
            self._send(commands.WantHint())
