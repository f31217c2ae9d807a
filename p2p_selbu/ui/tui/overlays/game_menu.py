"""The menu behind Esc: the pace, the forced card, pausing and leaving."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from p2p_selbu.client import choices
from p2p_selbu.client.commands import PlayForced, Relay, TakeSeat
from p2p_selbu.client.preferences import PACES, Preferences
from p2p_selbu.errors import Problem
from p2p_selbu.ui.tui.draw import code
from p2p_selbu.ui.tui.draw.canvas import Action
from p2p_selbu.ui.tui.model import Model
from p2p_selbu.ui.tui.overlays import leaving
from p2p_selbu.ui.tui.overlays.panels import Item, Menu, Page
from p2p_selbu.ui.tui.overlays.stack import Overlays


class PreferenceItems:
    """Holds the preferences, and gives the menu's rows that change them."""

    def __init__(
        self, preferences: Preferences, remember: Callable[[Preferences], object], overlays: Overlays
    ) -> None:
        self.value = preferences
        self._remember, self._overlays = remember, overlays

    def items(self, model: Model) -> list[Item]:
        texts, value = self._overlays.texts, self.value
        rows = (
            ("pace", texts(f"tui.pace.{value.pace}"), self._turn_pace),
            (
                "forced",
                texts("tui.rule.on" if value.play_forced else "tui.rule.off"),
                partial(self._turn_forced, model),
            ),
        )
        return [
            Item(texts(f"tui.menu.{name}"), partial(turn, 1), shown, turn, texts(f"tui.menu.{name}.about"))
            for name, shown, turn in rows
        ]

    def _turn_pace(self, step: int) -> None:
        paces = list(PACES)
        self._set(replace(self.value, pace=paces[(paces.index(self.value.pace) + step) % len(paces)]))

    def _turn_forced(self, model: Model, _: int) -> None:
        self._set(replace(self.value, play_forced=not self.value.play_forced))
        model.send(PlayForced(self.value.play_forced))

    def _set(self, preferences: Preferences) -> None:
        self.value = preferences
        try:
            self._remember(preferences)
        except Problem as problem:
            self._overlays.refuse(self._overlays.texts.problem(problem))


def game_menu(
    model: Model, overlays: Overlays, more: Callable[[], Sequence[Item]], pause: Action, leave: Action
) -> Menu:
    """Build the menu. `more` gives the rows between going back and the ways out."""
    texts, state = overlays.texts, model.state
    items, offered = [], choices.offered(state)
    if state.fingerprint:
        page = Page(texts("draw.code"), partial(code.lines, state, texts), widest=64)
        items.append(Item(page.title + "…", partial(overlays.show, page)))
    if Relay(False) in offered:
        items.append(Item(texts("leaving.tui.no-relay"), overlays.then(partial(model.send, Relay(False)))))
    if TakeSeat() in offered:
        label = texts("tui.stay.yes" if state.going else "tui.held.take")
        items.append(Item(label, overlays.then(partial(model.send, TakeSeat()))))
    label = texts("tui.menu.leave")
    if choices.can_pause(state):
        pause = partial(leaving.warn_first, model, overlays, "pause", texts("tui.menu.pause"), pause)
        items.append(Item(texts("tui.menu.pause"), pause, about=texts("tui.menu.pause.about")))
        label = texts("tui.menu.ways-to-leave" if choices.ways_to_go(state) else "tui.menu.leave-for-good")
    items.append(Item(label, partial(leaving.ask_to_leave, model, overlays, leave)))
    back = Item(texts("tui.menu.back"), overlays.close_panel)
    return Menu(texts("tui.menu.title"), lambda: [back, *more(), *items], about_rows=4)
