"""What the table decides together: to go on without somebody, and who is a sjøbæp."""

from collections.abc import Callable, Sequence
from functools import partial

from p2p_selbu.client.commands import Drop, NameSjobaep
from p2p_selbu.client.notices import Voted
from p2p_selbu.game.events import Seat
from p2p_selbu.ui import describe
from p2p_selbu.ui.tui.chat_log import Entry
from p2p_selbu.ui.tui.draw import ink as inks
from p2p_selbu.ui.tui.draw.canvas import Action
from p2p_selbu.ui.tui.model import Model
from p2p_selbu.ui.tui.overlays import Overlays
from p2p_selbu.ui.tui.panels import Item, Menu


class Polls:
    """The menus for voting and for naming a sjøbæp, and the text on how a vote stands."""

    def __init__(self, model: Model, overlays: Overlays, pause: Action) -> None:
        self._pause = pause
        self._model, self._overlays, self._texts, self._send = model, overlays, overlays.texts, model.send

    def log(self, vote: Voted) -> None:
        scene, texts = self._model.scene, self._texts
        names = describe.names(vote.without, scene.game, texts, scene.seat)
        text = describe.about(vote.seat, "describe.voted", scene.game, texts, scene.seat, names=names)
        self._overlays.log.add(Entry(text))

    def standing(self) -> list[str]:
        """Who is awaited, and who has voted. Someone who reaches nobody is not invited to vote."""
        scene, state, texts = self._model.scene, self._model.state, self._texts
        if not state.missing:
            return [texts("describe.waiting.you")]
        if state.is_alone:
            address = [texts("tui.alone.address", address=state.listening.address)] if state.listening else []
            return [texts("tui.alone"), " ".join([*address, texts("tui.alone.pause")])]
        parts = [texts("describe.waiting", names=describe.names(state.missing, scene.game, texts))]
        if voters := [vote.seat for vote in state.votes if set(vote.without) & set(state.missing)]:
            parts.append(
                texts("tui.waiting.votes", names=describe.names(voters, scene.game, texts, scene.seat))
            )
        if state.holds_seat and scene.seat not in voters:
            parts.append(texts("tui.waiting.vote"))
        return [" ".join(parts)]

    def vote_menu(self) -> Menu:
        # The list is fixed while it is open, so that Enter cannot land on somebody else.
        return self._menu("tui.vote.intro", self._model.state.missing, self._ask_or_vote)

    def _menu(self, intro: str, seats: Sequence[Seat], vote: Callable[[Seat], None]) -> Menu:
        overlays, texts, players = self._overlays, self._texts, self._model.scene.game.players
        items = [
            Item(texts("tui.vote.wait"), overlays.close_panel),
            Item(texts("tui.menu.pause"), self._pause),
        ]
        items += [
            Item(texts("tui.vote.drop", name=players[seat]), overlays.then(partial(vote, seat)))
            for seat in seats
        ]
        return Menu(texts("tui.vote.title"), lambda: items, texts(intro))

    def _ask_or_vote(self, seat: Seat) -> None:
        if risk := self._model.state.drop_risk:
            self._overlays.show(self._menu(f"vote.{risk}", [seat], lambda seat: self._send(Drop(seat))))
        else:
            self._send(Drop(seat))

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
