"""The ways to leave a table: after this round, with or without a new holder of the seat, or at once."""

from functools import partial

from p2p_selbu.client.commands import Auto, Command, HandOver, Retire, TakeSeat
from p2p_selbu.client.notices import Way
from p2p_selbu.game.rules import MIN_SEATS
from p2p_selbu.ui import describe
from p2p_selbu.ui.tui.draw.canvas import Action
from p2p_selbu.ui.tui.model import Model
from p2p_selbu.ui.tui.overlays.panels import Item, Menu
from p2p_selbu.ui.tui.overlays.stack import Overlays


def ask_to_leave(model: Model, overlays: Overlays, leave: Action) -> None:
    """`leave` leaves at once. It is offered last, and asks again."""
    texts, at_once = overlays.texts, partial(_ask_to_leave_at_once, model, overlays, leave)
    if not (ways := gentle_ways(model, overlays)):
        at_once()
        return
    items = [
        Item(texts("tui.leave.no"), overlays.close_panel),
        *ways,
        Item(texts("tui.leave.at-once"), at_once, about=texts("tui.leave.at-once.about")),
    ]
    if model.state.going:
        items[0] = Item(texts("tui.menu.back"), overlays.close_panel)
    bots = own_bots(model)
    intro = texts("tui.leave.intro") + (" " + texts("tui.leave.bots-stay", names=texts.listed(bots))) * bool(
        bots
    )
    overlays.show(Menu(texts("tui.leave.title"), lambda: items, intro, about_rows=3))


def gentle_ways(model: Model, overlays: Overlays) -> list[Item]:
    """Those that let the round be finished. Bots need another person's program to run in."""
    texts, state = overlays.texts, model.state
    if not (state.view and state.holds_seat and model.can_change_roster) or state.end:
        return []
    game, own = state.view.game, state.view.seat

    def way(how: Way, command: Command, about: str = "about", name: str = "") -> Item:
        label = texts(f"tui.leave.{how}", name=name)
        choose = partial(warn_first, model, overlays, how, label, partial(model.send, command))
        return Item(label, choose, about=texts(f"tui.leave.{how}.{about}", name=name))

    ways = [way("friend", HandOver(knock.name), name=knock.name) for knock in state.knocks]
    if any(game.owners[seat] is None for seat in game.seats if seat != own):
        ways.append(way("bot", HandOver()))
        ways.append(way("retire", Retire(), "about" if len(game.seats) > MIN_SEATS else "ends"))
    return ways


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
    """It asks first, since a `bye` that misses the chat begins with its key."""
    if going := model.state.going:
        overlays.confirm("tui.stay", describe.going(going, overlays.texts), partial(model.send, TakeSeat()))


def own_bots(model: Model) -> list[str]:
    view = model.state.view
    if view is None or view.seat is None:
        return []
    return [view.game.players[bot] for bot in view.game.seats if view.game.owners[bot] == view.seat]


def _ask_to_leave_at_once(model: Model, overlays: Overlays, leave: Action) -> None:
    texts, state, bots = overlays.texts, model.state, own_bots(model)
    warnings = [texts("tui.leave.seat")] if state.view and state.holds_seat else []
    warnings += [texts("tui.leave.bots", names=texts.listed(bots))] if bots else []
    if warnings and state.view and state.lobby and state.lobby.old_release:
        warnings.append(texts("roster.old-release", names=texts.listed(state.lobby.old_release)))
    warnings += [texts("tui.leave.host")] if state.is_host and not state.view else []
    warnings += filter(None, [describe.warning("at-once", state, texts)])
    if warnings and not state.is_tutorial:
        overlays.confirm("tui.leave", " ".join(warnings), leave)
    else:
        overlays.then(leave)()
