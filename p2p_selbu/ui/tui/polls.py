"""What the table decides together: to go on without somebody, and who is a sjøbæp."""

from collections.abc import Callable
from functools import partial

from p2p_selbu.client.commands import Command, Drop, NameSjobaep
from p2p_selbu.client.notices import Voted
from p2p_selbu.game.events import Seat
from p2p_selbu.ui.tui.chat_log import Entry
from p2p_selbu.ui.tui.draw import ink as inks
from p2p_selbu.ui.tui.overlays import Overlays
from p2p_selbu.ui.tui.panels import Item, Menu
from p2p_selbu.ui.tui.scene import Scene


class Polls:
    def __init__(self, desk: Overlays, send: Callable[[Command], None]) -> None:
        self.waiting: tuple[Seat, ...] = ()
        self._desk, self._texts, self._send = desk, desk.texts, send
        self._votes: dict[Seat, tuple[Seat, ...]] = {}

    def missing(self, scene: Scene) -> list[Seat]:
        return [seat for seat in self.waiting if seat != scene.seat]

    def count(self, vote: Voted, scene: Scene) -> None:
        players = scene.game.players
        if vote.without and vote.without != self._votes.get(vote.seat):
            names = self._texts.listed(players[seat] for seat in vote.without)
            self._desk.talk.add(Entry(self._texts("tui.vote.cast", name=players[vote.seat], names=names)))
        self._votes[vote.seat] = vote.without

    def standing(self, scene: Scene) -> str:
        """Who is awaited, and who has voted."""
        texts, players, missing = self._texts, scene.game.players, self.missing(scene)
        if not missing:
            return texts("tui.waiting.you")
        parts = [texts("tui.waiting", names=texts.listed(players[seat] for seat in missing))]
        if voters := [seat for seat, without in self._votes.items() if set(without) & set(missing)]:
            parts.append(texts("tui.waiting.votes", names=texts.listed(players[seat] for seat in voters)))
        if scene.is_playing and scene.seat not in voters:
            parts.append(texts("tui.waiting.vote"))
        return " ".join(parts)

    def vote_menu(self, scene: Scene) -> Menu:
        # The list is fixed while it is open, so that Enter cannot land on somebody else.
        desk, texts, players = self._desk, self._texts, scene.game.players
        items = [Item(texts("tui.vote.wait"), desk.put_away)] + [
            Item(texts("tui.vote.drop", name=players[seat]), desk.then(partial(self._send, Drop(seat))))
            for seat in self.missing(scene)
        ]
        return Menu(texts("tui.vote.title"), lambda: items, texts("tui.vote.intro"))

    def sjobaep_menu(self, scene: Scene) -> Menu:
        players = scene.game.players
        items = [
            Item(players[seat], self._desk.then(partial(self._name_sjobaep, seat, players[seat])))
            for seat in scene.game.seats
            if seat != scene.seat
        ]
        return Menu("Sjøbæp", lambda: items, self._texts("tui.sjobaep.intro"))

    def _name_sjobaep(self, seat: Seat, name: str) -> None:
        self._send(NameSjobaep(seat))
        self._desk.note = self._texts("tui.sjobaep.named", name=name), inks.TEXT
