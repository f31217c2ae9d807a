"""What can be done before the game starts: the host's bots, guests, rules and start."""

from collections.abc import Callable
from functools import partial

from p2p_selbu.bots.levels import LEVELS
from p2p_selbu.client import commands
from p2p_selbu.client.notices import Lobby
from p2p_selbu.game.rules import MIN_SEATS
from p2p_selbu.ui.tui.controls import Key
from p2p_selbu.ui.tui.draw import ink as inks
from p2p_selbu.ui.tui.draw import lobby as drawing
from p2p_selbu.ui.tui.draw.canvas import Canvas
from p2p_selbu.ui.tui.overlays import Overlays
from p2p_selbu.ui.tui.panels import Item, Menu
from p2p_selbu.ui.tui.rules_editor import RulesEditor


class LobbyScreen:
    def __init__(self, state: Lobby, desk: Overlays, send: Callable[[commands.Command], None]) -> None:
        self.state = state
        self._desk, self._texts, self._send = desk, desk.texts, send

    @property
    def is_host(self) -> bool:
        return self.state.you == 0

    def keys(self) -> list[Key]:
        if not self.is_host:
            return []
        desk = self._desk
        return [
            Key(("enter",), self._begin, self._texts("tui.key.start"), "Enter"),
            desk.opener("b", "add-bot", self._bot_menu),
            desk.opener("r", "rules", lambda: RulesEditor(self.state.rules, desk, self._send).menu()),
            *([desk.opener("x", "remove", self._remove_menu)] if len(self.state.players) > 1 else []),
        ]

    def paint(self, canvas: Canvas, other_addresses: tuple[str, ...]) -> None:
        state, texts = self.state, self._texts
        talk, step = drawing.lobby(canvas, state, other_addresses if self.is_host else (), texts)
        self._desk.paint_talk(canvas, talk)
        if self.is_host and len(state.players) < MIN_SEATS:
            canvas.centre(step, (texts("tui.lobby.alone"), inks.GOLD))
        elif self.is_host:
            button = f" {texts('tui.lobby.start', count=len(state.players))} "
            canvas.spot(canvas.centre(step, (button, inks.CHOSEN)), self._begin)
        elif state.starts_at:
            canvas.centre(step, (texts("tui.lobby.starts-at", count=state.starts_at), inks.GOLD))
        else:
            canvas.centre(step, (texts("tui.lobby.waiting", name=state.players[0]), inks.GOLD))

    def _begin(self) -> None:
        self._send(commands.Begin())

    def _bot_menu(self) -> Menu:
        texts = self._texts
        items = [
            Item(
                texts(f"tui.level.{level}"),
                self._desk.then(partial(self._send, commands.AddBot(level))),
                texts(f"tui.level.{level}.about"),
            )
            for level in LEVELS
        ]
        return Menu(texts("tui.lobby.add-bot"), lambda: items, cursor=LEVELS.index("normal"))

    def _remove_menu(self) -> Menu:
        # By name, and fixed while the menu is open: places shift as guests come and go.
        items = [Item(name, self._desk.then(partial(self._remove, name))) for name in self.state.players[1:]]
        return Menu(self._texts("tui.lobby.remove"), lambda: items)

    def _remove(self, name: str) -> None:
        if name in self.state.players:
            self._send(commands.Remove(self.state.players.index(name)))
