"""The lobby's screen, where the host adds bots, removes guests, sets the rules and starts the game."""

from functools import partial

from p2p_selbu.bots.levels import LEVELS
from p2p_selbu.client import choices, commands
from p2p_selbu.client.notices import Lobby
from p2p_selbu.ui import describe
from p2p_selbu.ui.options.presets import Presets
from p2p_selbu.ui.tui.draw import inks
from p2p_selbu.ui.tui.draw import lobby as drawing
from p2p_selbu.ui.tui.draw.canvas import Canvas
from p2p_selbu.ui.tui.input.controls import Key
from p2p_selbu.ui.tui.model import Model
from p2p_selbu.ui.tui.overlays.panels import Item, Menu
from p2p_selbu.ui.tui.overlays.rules_editor import RulesEditor
from p2p_selbu.ui.tui.overlays.stack import Overlays


class LobbyScreen:
    """Paints the lobby, and gives the host its keys."""

    def __init__(self, model: Model, overlays: Overlays, presets: Presets) -> None:
        self._editor = RulesEditor(model, overlays, presets)
        self._model, self._overlays, self._texts, self._send = model, overlays, overlays.texts, model.send
        self._begin = partial(model.send, commands.Begin())

    @property
    def _lobby(self) -> Lobby:
        assert self._model.state.lobby is not None
        return self._model.state.lobby

    def show(self, lobby: Lobby, before: Lobby | None) -> None:
        if before and before.you == 0 and lobby.you != 0:
            self._overlays.close_menu()
        if older := describe.older_releases(before, lobby, self._texts):
            self._overlays.announce(older)

    def keys(self) -> list[Key]:
        overlays, offered = self._overlays, choices.offered(self._model.state)
        if not offered:
            return []
        return [
            Key(("enter",), self._begin, self._texts("tui.key.start"), "Enter"),
            overlays.opener("b", "add-bot", self._bot_menu),
            overlays.opener("r", "rules", self._editor.menu),
            *([overlays.opener("x", "remove", self._remove_menu)] if commands.Remove(1) in offered else []),
        ]

    def paint(self, canvas: Canvas) -> None:
        state, lobby, texts = self._model.state, self._lobby, self._texts
        chat, step = drawing.lobby(canvas, state, texts)
        self._overlays.paint_log(canvas, chat)
        if commands.Begin() in choices.offered(state):
            button = f" {texts('tui.lobby.start', count=len(lobby.players))} "
            canvas.spot(canvas.centre(step, (button, inks.CHOSEN)), self._begin)
        elif state.is_host:
            canvas.centre(step, (texts("tui.lobby.alone"), inks.GOLD))
        elif lobby.starts_at:
            canvas.centre(step, (texts("describe.starts-at", count=lobby.starts_at), inks.GOLD))
        else:
            canvas.centre(step, (texts("tui.lobby.waiting", name=lobby.players[0]), inks.GOLD))

    def _bot_menu(self) -> Menu:
        texts = self._texts
        items = [
            Item(
                texts(f"tui.level.{level}"),
                self._overlays.then(partial(self._send, commands.AddBot(level))),
                texts(f"tui.level.{level}.about"),
            )
            for level in LEVELS
        ]
        return Menu(texts("tui.lobby.add-bot"), lambda: items, cursor=LEVELS.index("normal"))

    def _remove_menu(self) -> Menu:
        # By name, and fixed while the menu is open: places shift as guests come and go.
        items = [
            Item(name, self._overlays.then(partial(self._remove, name))) for name in self._lobby.players[1:]
        ]
        nobody = Item(self._texts("tui.menu.nobody"), self._overlays.close_panel)
        return Menu(self._texts("tui.lobby.remove"), lambda: [nobody, *items])

    def _remove(self, name: str) -> None:
        if name in self._lobby.players:
            self._send(commands.Remove(self._lobby.players.index(name)))
