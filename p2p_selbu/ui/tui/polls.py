"""What the table decides together: to go on without somebody, and who is a sjøbæp."""

from functools import partial

from p2p_selbu.client.commands import Drop, NameSjobaep
from p2p_selbu.client.notices import Voted
from p2p_selbu.game.events import Seat
from p2p_selbu.ui.tui.chat_log import Entry
from p2p_selbu.ui.tui.draw import ink as inks
from p2p_selbu.ui.tui.model import Model
from p2p_selbu.ui.tui.overlays import Overlays
from p2p_selbu.ui.tui.panels import Item, Menu


class Polls:
    """The menus for voting and for naming a sjøbæp, and the text on how a vote stands."""

    def __init__(self, model: Model, overlays: Overlays) -> None:
        self._model, self._overlays, self._texts, self._send = model, overlays, overlays.texts, model.send

    def log(self, vote: Voted) -> None:
        players = self._model.scene.game.players
        names = self._texts.listed(players[seat] for seat in vote.without)
        self._overlays.log.add(Entry(self._texts("describe.voted", name=players[vote.seat], names=names)))

    def standing(self) -> str:
        """Who is awaited, and who has voted."""
        scene, state, texts = self._model.scene, self._model.state, self._texts
        players = scene.game.players
        if not state.missing:
            return texts("describe.waiting.you")
        parts = [texts("describe.waiting", names=texts.listed(players[seat] for seat in state.missing))]
        if voters := [vote.seat for vote in state.votes if set(vote.without) & set(state.missing)]:
            parts.append(texts("tui.waiting.votes", names=texts.listed(players[seat] for seat in voters)))
        if state.holds_seat and scene.seat not in voters:
            parts.append(texts("tui.waiting.vote"))
        return " ".join(parts)

    def vote_menu(self) -> Menu:
        # The list is fixed while it is open, so that Enter cannot land on somebody else.
        overlays, texts, players = self._overlays, self._texts, self._model.scene.game.players
        items = [Item(texts("tui.vote.wait"), overlays.close_panel)] + [
            Item(texts("tui.vote.drop", name=players[seat]), overlays.then(partial(self._send, Drop(seat))))
            for seat in self._model.state.missing
        ]
        return Menu(texts("tui.vote.title"), lambda: items, texts("tui.vote.intro"))

    def sjobaep_menu(self) -> Menu:
        scene = self._model.scene
        players = scene.game.players
        items = [
            Item(players[seat], self._overlays.then(partial(self._name_sjobaep, seat, players[seat])))
            for seat in scene.game.seats
            if seat != scene.seat
        ]
        nobody = Item(self._texts("tui.menu.nobody"), self._overlays.close_panel)
        return Menu("Sjøbæp", lambda: [nobody, *items], self._texts("tui.sjobaep.intro"))

    def _name_sjobaep(self, seat: Seat, name: str) -> None:
        self._send(NameSjobaep(seat))
        self._overlays.note = self._texts("tui.sjobaep.named", name=name), inks.TEXT
