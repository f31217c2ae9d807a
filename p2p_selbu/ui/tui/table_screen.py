"""One person's place at a game under way: the open question, the cursor, and what they can ask for."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from p2p_selbu.client import commands, notices
from p2p_selbu.errors import Problem
from p2p_selbu.game.cards import Card
from p2p_selbu.game.events import Deal, GameEvent, Out, Result, Start
from p2p_selbu.game.view import Move
from p2p_selbu.ui import describe
from p2p_selbu.ui.tui import prompts
from p2p_selbu.ui.tui.chat_log import entry_for
from p2p_selbu.ui.tui.controls import Key
from p2p_selbu.ui.tui.draw import hands
from p2p_selbu.ui.tui.draw import ink as inks
from p2p_selbu.ui.tui.draw.canvas import Action, Canvas, Span
from p2p_selbu.ui.tui.draw.layout import layout
from p2p_selbu.ui.tui.draw.seats import Asides, clock
from p2p_selbu.ui.tui.draw.table import table
from p2p_selbu.ui.tui.overlays import Overlays
from p2p_selbu.ui.tui.pace import Beat, Count, Turn
from p2p_selbu.ui.tui.polls import Polls
from p2p_selbu.ui.tui.scene import Scene


class TableScreen:
    def __init__(self, start: Start, desk: Overlays, send: Callable[[commands.Command], None]) -> None:
        self.scene = Scene.begin(start)
        self.asides = Asides(shuffled=0)
        self.turn: Turn | None = None
        self.auto = False  # the sitting's bot holds the seat
        self.standing_in = False  # or the coach does
        self._desk, self._texts, self._send = desk, desk.texts, send
        self._cursor: Move | None = None
        self._answered = False  # sent, and not yet accepted or refused
        self._hint: notices.Hint | None = None
        self._polls = Polls(desk, send)

    @property
    def is_asked(self) -> bool:
        return self.turn is not None and not self.standing_in

    @property
    def _is_alone(self) -> bool:
        owners, own = self.scene.game.owners, self.scene.seat
        return own is not None and all(own in (seat, owner) for seat, owner in enumerate(owners))

    @property
    def seconds_left(self) -> float | None:
        return max(0, self.turn.ends - time.monotonic()) if self.turn and self.turn.ends else None

    def show(self, beat: Beat) -> None:
        match beat:
            case Turn():
                self._open(beat)
            case Count():
                self.scene = replace(self.scene, count=beat.word)
            case notices.Answered():
                self._close(beat)
            case notices.AutoChanged():
                self.auto, self.turn = beat.on, None if beat.on else self.turn
            case notices.Refused():
                self._answered = self.standing_in = False
            case notices.Hint() if self.turn and beat.move in self.turn.ask.legal:
                self._hint, self._cursor = beat, beat.move
                if self.standing_in:
                    self._choose(beat.move)
            case notices.Shuffling():
                self.asides = replace(self.asides, shuffled=min(1, beat.done / max(beat.of, 1)))
            case notices.Waiting():
                self._polls.waiting = beat.seats
            case notices.Voted():
                self._polls.count(beat, self.scene)
            case _ if isinstance(beat, GameEvent):
                self._fold(beat)

    def keys(self) -> list[Key]:
        """Those for choosing a move."""
        if self.asides.looking_back:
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
        desk, scene, game = self._desk, self.scene, self.scene.game
        keys = [desk.key("l", "last", self._look_back)]
        if not scene.is_playing:
            return keys
        if self._polls.missing(scene):
            keys.insert(0, desk.opener("v", "vote", partial(self._polls.vote_menu, scene)))
        hint = desk.key("h", "hint", self._want_hint)
        return [
            *keys,
            hint if self._is_alone or game.rules.hints else hint._replace(label=""),
            desk.key("a", "manual" if self.auto or self.standing_in else "auto", self._toggle_auto),
            desk.opener("n", "sjobaep", partial(self._polls.sjobaep_menu, scene), spare=True),
        ]

    def paint(self, canvas: Canvas, skip: Action) -> None:
        scene, texts, turn = self.scene, self._texts, self.turn if self.is_asked else None
        plan = layout(canvas.box.w, canvas.box.h, len(scene.game.players))
        left = self.seconds_left
        asides = replace(
            self.asides, waiting=self._polls.waiting, seconds_left=None if left is None else math.ceil(left)
        )
        table(canvas, plan, scene, asides, texts)
        canvas.spot(plan.felt, self._look_back if self.asides.looking_back else skip)
        choice = hands.Choice(turn.ask.legal if turn else (), self._cursor, self._point, self._choose)
        coming = scene.game.hand_sizes[len(scene.game.sheet) :]
        if scene.is_playing and coming and self.asides.shuffled is not None:
            hands.face_down(canvas, plan.hand, coming[0], self.asides.shuffled)
        elif scene.is_playing and scene.round:
            hands.own(canvas, plan.hand, scene.view.hand, scene.round.trump, choice, texts)
        elif not scene.is_playing:
            canvas.centre(plan.hand.row(plan.hand.h // 2), (prompts.onlooker(scene, texts), inks.QUIET))
        if turn and turn.ask.what != "card":
            hands.bids(canvas, plan.prompt, prompts.bid_questions(scene, turn.ask, texts), choice)
        else:
            canvas.centre(
                plan.prompt, *prompts.line(scene, turn is not None, self._cursor, plan.prompt.w, texts)
            )
        self._desk.paint_beside(canvas, plan, scene, self._notes())

    def badge(self) -> list[Span]:
        """For the corner, while a panel covers the table."""
        if not self.is_asked or self._desk.panel is None:
            return []
        left = self.seconds_left
        return [
            (f" ▸ {self._texts('tui.your-turn')} ", inks.CHOSEN),
            *([] if left is None else [clock(math.ceil(left), self._texts)]),
        ]

    def _notes(self) -> list[Span]:
        scene, texts = self.scene, self._texts
        notes = []
        if self._polls.waiting:
            notes.append((self._polls.standing(scene), inks.BAD))
        if (self.auto or self.standing_in) and scene.is_playing:
            notes.append((texts("tui.auto"), inks.GOLD))
        elif self.turn and self._hint:
            notes.append((prompts.hint(self._hint, texts), inks.GOOD))
        elif self.turn and self.turn.ask.what != "card":
            notes.append((prompts.bid_guide(scene, self._cursor, texts), inks.TEXT))
        return notes

    def _fold(self, event: GameEvent) -> None:
        self.scene = self.scene.after(event)
        self._desk.talk.add(entry_for(event, self.scene, self._texts))
        if isinstance(event, Start | Deal | Out | Result):
            self.turn = None
            self.asides = replace(self.asides, shuffled=None, secret_bid=None, looking_back=False)
        if isinstance(event, Out) and event.why != "knockout":
            self._desk.note = describe.out(event, self.scene.game, self._texts), inks.ALARM

    def _open(self, turn: Turn) -> None:
        self.turn, self._answered, self._hint = turn, False, None
        # No bid is offered ready-made: a stray Enter must not bind anyone for a whole round.
        self._cursor = turn.ask.legal[0] if turn.ask.what == "card" else None
        self.scene = self.scene.swept()
        self._desk.drop_refusal()
        if self.standing_in:
            self._send(commands.WantHint())

    def _close(self, answered: notices.Answered) -> None:
        round_ = self.scene.round
        self.turn = None
        if round_ and not round_.bids and not isinstance(answered.move, Card):
            self.asides = replace(self.asides, secret_bid=answered.move)
        if answered.by == "clock":
            self._desk.note = self._texts("tui.clock-ran-out", move=answered.move), inks.GOLD

    def _point(self, move: Move) -> None:
        if self.turn and isinstance(move, Card) == (self.turn.ask.what == "card"):
            self._cursor = move

    def _step(self, step: int) -> None:
        assert self.turn is not None
        legal = self.turn.ask.legal
        onward = legal.index(self._cursor) + step if self._cursor in legal else min(step, 0)
        self._cursor = legal[onward % len(legal)]

    def _digit(self, digit: int) -> None:
        assert self.turn is not None
        hand = self.scene.view.hand
        if self.turn.ask.what != "card":
            self._cursor = 10 if (self._cursor, digit) == (1, 0) and 10 in self.turn.ask.legal else digit
        elif (digit - 1) % 10 < len(hand):
            self._cursor = hand[(digit - 1) % 10]
        if self._cursor is not None:
            self._is_allowed(self._cursor)

    def _confirm(self) -> None:
        if self._cursor is None:
            self._desk.note = self._texts("tui.guide.choose-first"), inks.GOLD
        else:
            self._choose(self._cursor)

    def _choose(self, move: Move) -> None:
        self._point(move)
        if self.turn is None:
            self._desk.refuse(self._texts("tui.auto" if self.auto else "move.not-your-turn"))
        elif not self._answered and self._is_allowed(move):
            self._answered = True
            self.asides = replace(self.asides, looking_back=False)
            self._send(commands.Answer(move))

    def _is_allowed(self, move: Move) -> bool:
        try:
            self.scene.view.check(move)
        except Problem as problem:
            self._desk.refuse(self._texts.problem(problem))
            return False
        return True

    def _want_hint(self) -> None:
        if self.turn:
            self._send(commands.WantHint())
        else:
            self._desk.refuse(self._texts("move.not-your-turn"))

    def _look_back(self) -> None:
        if self.scene.last_trick is None:
            self._desk.note = self._texts("tui.no-trick-yet"), inks.TEXT
        else:
            self.asides = replace(self.asides, looking_back=not self.asides.looking_back)

    def _toggle_auto(self) -> None:
        if self.auto or not (self.standing_in or self._is_alone):
            self._send(commands.Auto(not self.auto))
            return
        # With nobody to wait for, the sitting's bot would end the game in seconds, far ahead of the
        # screen. So the coach plays instead, one move at a time as each comes up.
        self.standing_in = not self.standing_in
        if self.standing_in and self.turn:
            self._send(commands.WantHint())
