"""The lobby's screen, where the host adds bots, removes guests, sets the rules and starts the game."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from p2p_selbu.bots.levels import LEVELS
from p2p_selbu.client import choices, commands
from p2p_selbu.client.model import Model
from p2p_selbu.client.notices import Lobby
from p2p_selbu.client.preferences import check_name
from p2p_selbu.ui import lobby_text
from p2p_selbu.ui.options.presets import Presets
from p2p_selbu.ui.tui.draw import inks
from p2p_selbu.ui.tui.draw import lobby as drawing
from p2p_selbu.ui.tui.draw.canvas import Canvas
from p2p_selbu.ui.tui.input.controls import Key
from p2p_selbu.ui.tui.overlays.chat_log import LogLine
from p2p_selbu.ui.tui.overlays.evening_editor import EveningEditor
from p2p_selbu.ui.tui.overlays.panels import Item, Menu
from p2p_selbu.ui.tui.overlays.rules_editor import RulesEditor
from p2p_selbu.ui.tui.overlays.stack import Overlays


class LobbyScreen:
    """Paints the lobby, and gives the host its keys."""

    def __init__(self, model: Model, overlays: Overlays, presets: Presets) -> None:
        self._editor = RulesEditor(model, overlays, presets)
        self._evening = EveningEditor(model, overlays, lambda: self._lobby)
        self._model, self._overlays, self._texts, self._send = model, overlays, overlays.texts, model.send
        self._begin = partial(model.send, commands.Begin())

    @property
    def _lobby(self) -> Lobby:
        assert self._model.state.lobby is not None
        return self._model.state.lobby

    def show(self, lobby: Lobby, before: Lobby | None) -> None:
        if before and before.you == 0 and lobby.you != 0:
            self._overlays.close_menu()
        if older := lobby_text.older_releases(before, lobby, self._texts):
            self._overlays.announce(older)
        overlays, texts = self._overlays, self._texts
        headline = lobby_text.headline(lobby, texts)
        if headline != (lobby_text.headline(before, texts) if before else ""):
            # The log outlasts a lobby that starts by itself, perhaps at this very change.
            overlays.log.add(LogLine(headline or texts("lobby.games.empty"), inks.GOLD, topic="evening"))
        if (warning := lobby_text.other_club(lobby, texts)) and not (before and before.club == lobby.club):
            overlays.announce(warning)
        if numbered := lobby_text.numbered_name(before, lobby, texts):
            overlays.show_note(f"{numbered} {texts('tui.lobby.rename')}")

    def keys(self) -> list[Key]:
        overlays, offered = self._overlays, choices.offered(self._model.state)
        lobby, name = self._lobby, overlays.key("u", "name", self._ask_name, spare=self._model.state.is_host)
        if not self._model.state.is_host:
            evening = (
                [overlays.opener("e", "evening", self._evening.page)] if lobby.club or lobby.games else []
            )
            return [*evening, *([name] if offered else [])]
        return [
            Key(("enter",), self._begin, self._texts("tui.key.start"), "Enter"),
            overlays.opener("b", "add-bot", self._bot_menu),
            overlays.opener("r", "rules", partial(self._holding_start, self._editor.menu)),
            overlays.opener(
                "e", "evening" if lobby.games else "club", partial(self._holding_start, self._evening.menu)
            ),
            *([overlays.opener("x", "remove", self._remove_menu)] if commands.Remove(1) in offered else []),
            name,
        ]

    def menu_items(self) -> list[Item]:
        """List the rows that a lobby adds to the menu behind Esc."""
        state, texts = self._model.state, self._texts
        if state.view or not state.holds_seat:
            return []
        return [
            Item(
                texts("lobby.name.change"),
                self._overlays.then(self._ask_name),
                about=texts("lobby.name.about"),
            )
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

    def _holding_start(self, editor: Callable[[], Menu]) -> Menu:
        """Build an editor's menu, and keep the game from starting by itself until that is closed."""

        def release() -> None:
            self._overlays.stop_typing()
            self._send(commands.HoldStart(False))

        self._send(commands.HoldStart(True))
        return replace(editor(), on_close=release)

    def _ask_name(self) -> None:
        def take(text: str) -> None:
            if text.strip():
                self._send(commands.Rename(check_name(text)))

        self._overlays.ask_for(self._texts("lobby.name"), "", take)
        self._overlays.show_note(self._texts("lobby.name.about"), "remark")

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
