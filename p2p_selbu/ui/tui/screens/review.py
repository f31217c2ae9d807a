"""Replays a finished game on the full screen, with all hands open and the costliest moves marked."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from p2p_selbu.client.pace import TRICK_STAYS
from p2p_selbu.client.scene import Scene
from p2p_selbu.client.state import ClientState
from p2p_selbu.errors import Problem
from p2p_selbu.game import hindsight
from p2p_selbu.game.events import Call, Charged, Committed, Deal, GameEvent, Start, Trick
from p2p_selbu.game.holders import first_names
from p2p_selbu.ui import describe
from p2p_selbu.ui.background import Abandoned, in_background
from p2p_selbu.ui.texts import Texts
from p2p_selbu.ui.tui.draw import bars, hands, inks
from p2p_selbu.ui.tui.draw.canvas import Action, Box, Canvas, Span
from p2p_selbu.ui.tui.draw.ending import end_screen
from p2p_selbu.ui.tui.draw.layout import layout
from p2p_selbu.ui.tui.draw.seats import LiveDetails
from p2p_selbu.ui.tui.draw.table import table
from p2p_selbu.ui.tui.input.controls import Field, Key, Press, Timer, Window
from p2p_selbu.ui.tui.overlays.chat_log import LogLine, entry_for
from p2p_selbu.ui.tui.overlays.stack import Overlays

if TYPE_CHECKING:
    from p2p_selbu.bots.coach import Mistake


class Review:
    """Steps through a finished game, while the coach looks for mistakes on another thread."""

    title = bars.NAME
    field: Field | None = None
    frame_seconds = 0.0

    def __init__(
        self,
        events: Sequence[GameEvent],
        texts: Texts,
        back: Action | None = None,
        *,
        notes: Sequence[str] = (),
        reader: str | None = None,
    ) -> None:
        """Work out the scene after each event.

        `back` leaves the replay, where that should not close the window. `notes` go on the end screen.
        `reader` is the name of the person whose own costliest moves come first.
        """
        self._back, self._reader = back, reader
        self._end_notes = [(note, inks.BAD) for note in notes]
        start = events[0]
        assert isinstance(start, Start)
        self._events, self._texts = events, texts
        self._overlays = Overlays(texts, "replay")
        self._hands = hindsight.hands(events)
        start = replace(start, players=first_names(events))
        # One after each event. Like any game that is told again, it brings no new table talk.
        self._scenes = [Scene(ClientState(catching_up=True)).after(start)]
        for event in events[1:]:
            self._scenes.append(self._scenes[-1].after(event))
        self._entries = [
            entry_for(event, scene, texts) for event, scene in zip(events, self._scenes, strict=True)
        ]
        self._stops = _stops(events)
        self._at = 0  # among the stops
        self._mistakes: dict[int, list[Mistake]] | None = None  # by stop; None while the coach thinks
        self._own: list[Mistake] = []  # the reader's, the costliest first
        self._percent = 0
        self._window: Window
        self._timer: Timer | None = None  # while it runs by itself
        self._closed = threading.Event()

    @property
    def _scene(self) -> Scene:
        return self._scenes[self._stops[self._at]]

    def open(self, window: Window) -> None:
        self._window = window
        in_background(
            self._consult_coach, lambda problem: window.post(partial(self._do_without_coach, problem))
        )

    def close(self) -> None:
        self._closed.set()
        self._halt()

    def touched(self, press: Press) -> bool:
        self._overlays.drop_note()
        return False

    def offered(self) -> Sequence[Key]:
        return self._overlays.keys(self._own_keys())

    def paint(self, canvas: Canvas) -> None:
        overlays, scene, texts = self._overlays, self._scene, self._texts
        if overlays.is_too_small(canvas):
            return
        if scene.game.result:
            end_screen(canvas, scene, self._end_notes, texts)
            overlays.paint_note(canvas)
        else:
            plan = layout(canvas.box.w, canvas.box.h, len(scene.game.seats_so_far))
            table(canvas, plan, scene, LiveDetails(), texts)
            self._paint_timeline(canvas, plan.prompt)
            hands.all_open(
                canvas, plan.hand, self._hands.get(scene.round.number, {}) if scene.round else {}, scene
            )
            overlays.paint_beside(canvas, plan, scene, self._notes())
        overlays.paint(canvas, self._own_keys())

    def _own_keys(self) -> list[Key]:
        overlays, texts = self._overlays, self._texts
        deals = [place for place, index in enumerate(self._stops) if isinstance(self._events[index], Deal)]
        run = texts("tui.key.halt" if self._timer else "tui.key.run")
        rounds = [*deals, len(self._stops) - 1]
        return [
            Key(("right", "enter"), partial(self._step, 1), texts("tui.key.step"), "←→"),
            Key(("left", "backspace"), partial(self._step, -1)),
            Key(("down", "pagedown"), partial(self._seek, rounds, 1), texts("tui.key.round"), "↑↓"),
            Key(("up", "pageup"), partial(self._seek, rounds, -1)),
            Key(("space",), self._halt if self._timer else self._run, run, "Space", spare=True),
            overlays.key("m", "mistake", partial(self._seek_mistake, 1)),
            Key(("b",), partial(self._seek_mistake, -1)),
            Key(("home",), partial(self._step, -len(self._stops))),
            Key(("end",), partial(self._step, len(self._stops))),
            *overlays.score_keys(lambda: self._scene.game, None),
            overlays.help_key(),
            overlays.log_key(),
            Key(("escape", "q"), self._back, texts("tui.key.back"), "Esc")
            if self._back
            else overlays.key("q", "quit", self._window.finish),
        ]

    def _notes(self) -> list[Span]:
        if self._mistakes is None:
            return [(self._texts("tui.coach.thinking", percent=self._percent), inks.QUIET)]
        here, notes = self._mistakes.get(self._at, ()), []
        for own in (mistake for mistake in self._own if mistake in here):
            told, *why = describe.own_mistake(own, self._scene.game, self._texts)
            notes += [(f"! {told}", inks.BAD), *((line, inks.GOOD) for line in why)]
        return notes + [(self._verdict(mistake), inks.BAD) for mistake in here if mistake not in self._own]

    def _verdict(self, mistake: "Mistake") -> str:
        return "! " + describe.mistake(mistake, self._scene.game, self._texts)

    def _paint_timeline(self, canvas: Canvas, box: Box) -> None:
        last = max(len(self._stops) - 1, 1)

        def column(place: int) -> int:
            return box.x + place * (box.w - 1) // last

        canvas.write(box.x, box.y, "╌" * box.w, inks.FAINT)
        canvas.write(box.x, box.y, "━" * (column(self._at) - box.x), inks.GOLD)
        for offset in range(box.w):
            canvas.spot(
                Box(box.x + offset, box.y, 1), partial(self._jump, round(offset * last / (box.w - 1)))
            )
        for place in self._mistakes or ():
            canvas.write(column(place), box.y, "!", inks.BAD)
            canvas.spot(Box(column(place), box.y, 1), partial(self._jump, place))
        canvas.write(column(self._at), box.y, "●", inks.STRONG)

    def _step(self, steps: int) -> None:
        self._jump(self._at + steps)

    def _seek(self, places: Sequence[int], direction: int) -> None:
        onward = [place for place in sorted(places)[::direction] if (place - self._at) * direction > 0]
        if onward:
            self._jump(onward[0])

    def _seek_mistake(self, direction: int) -> None:
        """Go to the next or the previous marked move: first the reader's own, then the rest as played."""
        if self._mistakes is None:
            return
        order = list(dict.fromkeys([*map(self._place, self._own), *sorted(self._mistakes)]))
        if self._at in order:
            order = order[::direction]
            onward = order[order.index(self._at) + 1 :]
        elif self._own and direction > 0:
            onward = order
        else:
            onward = [place for place in sorted(order)[::direction] if (place - self._at) * direction > 0]
        if onward:
            self._jump(onward[0])
        else:
            self._overlays.show_note(self._texts("tui.coach.no-more"), "remark")

    def _jump(self, place: int) -> None:
        self._halt()
        self._at = min(max(place, 0), len(self._stops) - 1)
        self._overlays.log.forget_game()
        marked = {self._stops[place]: found for place, found in (self._mistakes or {}).items()}
        for index in range(self._stops[self._at] + 1):
            self._overlays.log.add(self._entries[index])
            for mistake in marked.get(index, ()):
                self._overlays.log.add(LogLine(self._verdict(mistake), inks.BAD, in_game=True))

    def _run(self) -> None:
        self._step(1)
        scene = self._scene
        if not scene.game.result:
            mid_trick = scene.round and scene.round.trick
            seconds = 3 if self._at in (self._mistakes or ()) else 0.6 if mid_trick else TRICK_STAYS
            self._timer = self._window.later(seconds, self._run)

    def _halt(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = None

    def _consult_coach(self) -> None:
        """Have the coach review the game, and post its findings to the window. Runs on its own thread."""
        from p2p_selbu.bots import coach

        def progress(done: int, of: int) -> None:
            if self._closed.is_set():
                raise Abandoned
            if (percent := 100 * done // max(of, 1)) >= self._percent + 5:
                self._percent = percent
                self._window.post(lambda: None)

        mistakes = coach.review(self._events, progress)
        self._window.post(partial(self._mark, mistakes, coach.made_by(self._reader, mistakes, self._events)))

    def _do_without_coach(self, problem: Problem) -> None:
        self._mark((), [])
        self._overlays.refuse(self._texts.problem(problem))

    def _mark(self, mistakes: Sequence["Mistake"], own: list["Mistake"]) -> None:
        self._mistakes, self._own = {}, own
        for mistake in sorted(mistakes, key=lambda mistake: -mistake.cost):
            self._mistakes.setdefault(self._place(mistake), []).append(mistake)
        if own and self._at == 0 and self._timer is None:  # unless the reader has set off already
            self._jump(self._place(own[0]))

    def _place(self, mistake: "Mistake") -> int:
        return next(place for place, index in enumerate(self._stops) if index >= mistake.index)


def _stops(events: Sequence[GameEvent]) -> list[int]:
    """List the indexes of the events that a replay stops at. A card's trick and calls come with the card."""
    followers = Committed | Trick | Call | Charged
    return [
        index
        for index, (event, following) in enumerate(zip(events, [*events[1:], None], strict=True))
        if isinstance(event, Deal)
        or not (isinstance(event, Start | Committed) or isinstance(following, followers))
    ]
