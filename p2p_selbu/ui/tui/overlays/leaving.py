"""The ways to leave a table: by finishing together, by going after this round, or at once."""

from functools import partial

from p2p_selbu.client import choices
from p2p_selbu.client.commands import Auto, Finish, HandOver, Retire, TakeSeat
from p2p_selbu.client.model import Model
from p2p_selbu.client.notices import Way
from p2p_selbu.ui import captions, describe
from p2p_selbu.ui.tui.draw.canvas import Action
from p2p_selbu.ui.tui.overlays.panels import Item, Menu
from p2p_selbu.ui.tui.overlays.stack import Overlays


def ask_to_leave(model: Model, overlays: Overlays, leave: Action) -> None:
    """Show the ways to go. `leave` leaves at once: it is offered last, and asks again."""
    texts, state = overlays.texts, model.state
    at_once = partial(_ask_to_leave_at_once, model, overlays, leave)
    ways, may_finish = choices.ways_to_go(state), Finish(True) in choices.finish_answers(state)
    if not (ways or may_finish):
        at_once()
        return
    items = [
        Item(texts("tui.menu.back" if state.going else "tui.leave.no"), overlays.close_panel),
        *([_finish_item(model, overlays)] if may_finish else []),
        *(_item(model, overlays, command) for command in ways),
        Item(
            texts("tui.leave.at-once"),
            at_once,
            about=texts("tui.leave.at-once.about" if ways else "tui.leave.seat"),
        ),
    ]
    intro = texts("tui.leave.intro") if ways else ""
    if ways and state.own_bots:
        intro += " " + texts("tui.leave.bots-stay", names=state.own_bots)
    overlays.show(Menu(texts("tui.leave.title"), lambda: items, intro, about_rows=3))


def _finish_item(model: Model, overlays: Overlays) -> Item:
    label, about = captions.finish_choice(model.state, overlays.texts)
    return Item(label, overlays.then(partial(model.send, Finish(True))), about=about)


def _item(model: Model, overlays: Overlays, command: HandOver | Retire) -> Item:
    label, about = captions.leaving_choice(command, model.state, overlays.texts)
    choose = partial(
        warn_first, model, overlays, choices.way_of(command), label, partial(model.send, command)
    )
    return Item(label, choose, about=about)


def warn_first(model: Model, overlays: Overlays, way: Way, label: str, action: Action) -> None:
    """Leave in this way, after showing any warning that the session has about it."""
    texts = overlays.texts
    if not (warning := describe.warning(way, model.state, texts)):
        overlays.then(action)()
        return
    items = [Item(texts("leaving.tui.no"), overlays.close_panel), Item(label, overlays.then(action))]
    if way == "pause" and model.state.holds_seat:
        items.insert(1, Item(texts("leaving.tui.relay"), overlays.then(partial(model.send, Auto(True)))))
    overlays.show(Menu(texts("leaving.tui.title"), lambda: items, warning))


def ask_to_stay(model: Model, overlays: Overlays) -> None:
    """Ask whether to stay after all. It asks, since `bye` typed outside the chat begins with this key."""
    if going := model.state.going:
        overlays.confirm("tui.stay", describe.going(going, overlays.texts), partial(model.send, TakeSeat()))


def _ask_to_leave_at_once(model: Model, overlays: Overlays, leave: Action) -> None:
    if warning := captions.at_once_warning(model.state, overlays.texts):
        overlays.confirm("tui.leave", warning, leave)
    else:
        overlays.then(leave)()
