"""The lobby's panel for the club and the evening's earlier games. The host changes them, and guests read."""

from collections.abc import Callable
from functools import partial

from p2p_selbu.client.commands import NewEvening, SetClub, TickGame
from p2p_selbu.client.model import Model
from p2p_selbu.client.notices import Lobby, LobbyGame
from p2p_selbu.ui import lobby_text
from p2p_selbu.ui.options.values import club_name
from p2p_selbu.ui.terminal.width import fit
from p2p_selbu.ui.tui.draw import inks
from p2p_selbu.ui.tui.draw.canvas import Line, paragraph
from p2p_selbu.ui.tui.overlays.panels import Item, Menu, Page
from p2p_selbu.ui.tui.overlays.stack import Overlays

_LABEL_CELLS = 26


class EveningEditor:
    """Builds the host's menu, with a row for the club and one for each game, or the guests' page."""

    def __init__(self, model: Model, overlays: Overlays, lobby: Callable[[], Lobby]) -> None:
        self._model, self._overlays, self._texts, self._lobby = model, overlays, overlays.texts, lobby

    def menu(self) -> Menu:
        return Menu(self._texts("lobby.title"), self._items, about_rows=5)

    def page(self) -> Page:
        return Page(self._texts("lobby.title"), self._lines, widest=76)

    def _lines(self, room: int) -> list[Line]:
        lobby, texts = self._lobby(), self._texts
        head = lobby_text.headline(lobby, texts), lobby_text.other_club(lobby, texts)
        return [
            *(line for text in head if text for line in paragraph(text, room, inks.GOLD)),
            *(
                line
                for text in lobby_text.game_lines(lobby, texts)
                for line in paragraph(text, room, inks.TEXT)
            ),
        ]

    def _items(self) -> list[Item]:
        lobby, texts = self._lobby(), self._texts
        label = lobby.club_label or lobby.club
        value, about = label or texts("lobby.club.none"), texts("lobby.club.about")
        club = Item(
            texts("lobby.club"), lambda: None, value, self._turn_club if lobby.known_clubs else None, about
        )
        items = [self._overlays.typed_row(club, label or "", self._read_club)]
        if lobby.games:
            is_new = any(game.is_in for game in lobby.games)
            key = "lobby.new-evening" if is_new else "lobby.same-evening"
            start = partial(self._model.send, NewEvening(is_new))
            items.append(Item(texts(key), start, about=texts(f"{key}.about"), name="evening"))
        lines = lobby_text.game_lines(lobby, texts)
        return [*items, *map(self._game, range(1, len(lines) + 1), lobby.games, lines)]

    def _game(self, number: int, game: LobbyGame, about: str) -> Item:
        texts, tick = self._texts, partial(self._model.send, TickGame(game.name, not game.is_in))
        label = fit(f"[{'x' if game.is_in else ' '}] {number} {', '.join(game.players) or '?'}", _LABEL_CELLS)
        facts = [lobby_text.stake(game, texts)] * bool(game.players) + [", ".join(game.brought_by) or "–"]
        enter = texts("lobby.game.tick-out" if game.is_in else "lobby.game.tick-in")
        return Item(label, tick, fit(" · ".join(facts), 36), about=about, enter=enter, name=game.name)

    def _turn_club(self, step: int) -> None:
        lobby = self._lobby()
        labels = [None, *lobby.known_clubs]
        self._model.send(SetClub(labels[(labels.index(lobby.club_label) + step) % len(labels)]))

    def _read_club(self, text: str) -> None:
        self._model.send(SetClub(club_name("--club", text) if text.strip() else None))
