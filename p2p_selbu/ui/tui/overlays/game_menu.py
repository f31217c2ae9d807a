"""The menu behind Esc: the pace, the forced card, pausing and leaving."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from p2p_selbu.client import choices
from p2p_selbu.client.commands import PlayForced, Relay, TakeSeat
from p2p_selbu.client.model import Model
from p2p_selbu.client.preferences import PACES, Preferences
from p2p_selbu.client.visit import Visit
from p2p_selbu.errors import Problem
from p2p_selbu.ui import captions
from p2p_selbu.ui.tui.draw import code
from p2p_selbu.ui.tui.draw.canvas import Action
from p2p_selbu.ui.tui.overlays import leaving
from p2p_selbu.ui.tui.overlays.panels import Item, Menu, Page
from p2p_selbu.ui.tui.overlays.stack import Overlays


def preference_items(visit: Visit, model: Model, overlays: Overlays) -> list[Item]:
    """Returns the menu's rows that change the pace and the forced card."""
    texts, now, paces = overlays.texts, visit.preferences, list(PACES)

    def prefer(preferences: Preferences) -> None:
        try:
            visit.prefer(preferences)
        except Problem as problem:
            overlays.refuse(texts.problem(problem))

    def turn_pace(step: int) -> None:
        place = paces.index(visit.preferences.pace) + step
        prefer(replace(visit.preferences, pace=paces[place % len(paces)]))

    def turn_forced(_: int) -> None:
        prefer(replace(visit.preferences, play_forced=not visit.preferences.play_forced))
        model.send(PlayForced(visit.preferences.play_forced))

    rows = (
        ("pace", texts(f"tui.pace.{now.pace}"), turn_pace),
        ("forced", texts("tui.rule.on" if now.play_forced else "tui.rule.off"), turn_forced),
    )
    return [
        Item(texts(f"tui.menu.{name}"), partial(turn, 1), shown, turn, texts(f"tui.menu.{name}.about"))
        for name, shown, turn in rows
    ]


def game_menu(
    model: Model, overlays: Overlays, more: Callable[[], Sequence[Item]], pause: Action, leave: Action
) -> Menu:
    """Build the menu. `more` gives the rows between going back and the ways out."""
    texts, state = overlays.texts, model.state
    items, offered = [], choices.offered(state)
    if state.fingerprint:
        page = Page(texts("draw.code"), partial(code.lines, state, texts), widest=64)
        items.append(Item(page.title + texts("tui.ellipsis"), partial(overlays.show, page)))
    if Relay(False) in offered:
        items.append(Item(texts("leaving.tui.no-relay"), overlays.then(partial(model.send, Relay(False)))))
    if TakeSeat() in offered:
        label = texts("tui.stay.yes" if state.going else "tui.held.take")
        items.append(Item(label, overlays.then(partial(model.send, TakeSeat()))))
    label = texts("tui.menu.leave")
    if choices.can_pause(state):
        pause = partial(leaving.warn_first, model, overlays, "pause", texts("tui.menu.pause"), pause)
        items.append(Item(texts("tui.menu.pause"), pause, about=texts("tui.menu.pause.about")))
        label = captions.leave_label(state, texts, "tui.menu.leave-for-good")
    items.append(Item(label, partial(leaving.ask_to_leave, model, overlays, leave)))
    back = Item(texts("tui.menu.back"), overlays.close_panel)
    return Menu(texts("tui.menu.title"), lambda: [back, *more(), *items], about_rows=4)
