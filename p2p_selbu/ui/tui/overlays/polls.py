"""The menus for what the table decides together: to go on without somebody, and who is a sjøbæp."""

from collections.abc import Callable, Sequence
from functools import partial

from p2p_selbu.client import choices
from p2p_selbu.client.commands import Drop, NameSjobaep
from p2p_selbu.client.model import Model
from p2p_selbu.game.events import Seat
from p2p_selbu.ui import captions
from p2p_selbu.ui.tui.draw.canvas import Action
from p2p_selbu.ui.tui.overlays.panels import Item, Menu
from p2p_selbu.ui.tui.overlays.stack import Overlays


class Polls:
    """The menus for voting and for naming a sjøbæp, and the text on how a vote stands."""

    def __init__(self, model: Model, overlays: Overlays, pause: Action) -> None:
        self._pause = pause
        self._model, self._overlays, self._texts, self._send = model, overlays, overlays.texts, model.send

    def standing(self) -> list[str]:
        """Say who is awaited, and who has voted. Someone who reaches nobody is not invited to vote."""
        scene, state, texts = self._model.scene, self._model.state, self._texts
        if not state.missing:
            return [texts("describe.waiting.you")]
        if state.reaches_nobody:
            address = [texts("tui.alone.address", address=state.listening.address)] if state.listening else []
            return [captions.cut_off(state, texts), " ".join([*address, texts("tui.alone.pause")])]
        parts = [captions.awaited(scene, texts)]
        ours = {seat for vote in state.votes if vote.seat == scene.seat for seat in vote.without}
        if any(vote.seat not in ours for vote in choices.votes(state)):
            parts.append(texts("tui.waiting.vote"))
        return [" ".join(parts)]

    def vote_menu(self) -> Menu:
        # The list is fixed while it is open, so that Enter cannot land on somebody else.
        votes = choices.votes(self._model.state)
        return self._menu(captions.vote_intro(votes, self._texts), votes, self._ask_or_vote)

    def _menu(self, intro: str, votes: Sequence[Drop], cast: Callable[[Drop], object]) -> Menu:
        overlays, texts = self._overlays, self._texts

        def item(vote: Drop) -> Item:
            label, voters = captions.vote_choice(vote, self._model.scene, texts)
            return Item(label, overlays.then(partial(cast, vote)), voters)

        others = (
            Item(texts("tui.vote.wait"), overlays.close_panel),
            Item(texts("tui.menu.pause"), self._pause),
        )
        return Menu(texts("tui.vote.title"), lambda: [*others, *map(item, votes)], intro)

    def _ask_or_vote(self, vote: Drop) -> None:
        if risk := choices.vote_risk(self._model.state, stand_in=vote.stand_in):
            self._overlays.show(self._menu(self._texts(f"vote.{risk}"), [vote], self._send))
        else:
            self._send(vote)

    def sjobaep_menu(self) -> Menu:
        players = self._model.scene.game.players
        seats = [each.seat for each in choices.offered(self._model.state) if isinstance(each, NameSjobaep)]
        items = [
            Item(players[seat], self._overlays.then(partial(self._name_sjobaep, seat))) for seat in seats
        ]
        nobody = Item(self._texts("tui.menu.nobody"), self._overlays.close_panel)
        return Menu("Sjøbæp", lambda: [nobody, *items], self._texts("tui.sjobaep.intro"))

    def _name_sjobaep(self, seat: Seat) -> None:
        self._send(NameSjobaep(seat))
        name = self._model.scene.game.players[seat]
        self._overlays.show_note(self._texts("tui.sjobaep.named", name=name), "remark")
