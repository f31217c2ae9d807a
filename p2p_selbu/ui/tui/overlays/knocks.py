"""Shows who asks for a seat in a running game, and takes the player's answers, also to an offered seat."""

from functools import partial

from p2p_selbu.client import choices
from p2p_selbu.client.commands import Admit, TakeOver
from p2p_selbu.client.model import Model
from p2p_selbu.client.notices import Knock, SeatOffer
from p2p_selbu.ui import captions, describe
from p2p_selbu.ui.terminal.width import first_fitting
from p2p_selbu.ui.tui.draw import inks
from p2p_selbu.ui.tui.draw.canvas import Span
from p2p_selbu.ui.tui.input.controls import Key
from p2p_selbu.ui.tui.overlays.chat_log import LogLine
from p2p_selbu.ui.tui.overlays.panels import Item, Menu
from p2p_selbu.ui.tui.overlays.stack import Overlays

_KEY = "w"  # no rank or suit, and few words begin with it


class KnockMenu:
    """Shows who asks for a seat in a line that never takes the keyboard, and gives a menu to answer."""

    def __init__(self, model: Model, overlays: Overlays) -> None:
        self._model, self._overlays, self._texts = model, overlays, overlays.texts

    @property
    def _answers(self) -> list[Admit]:
        return [each for each in choices.offered(self._model.state) if isinstance(each, Admit)]

    def log(self, before: tuple[Knock, ...]) -> None:
        for knock in self._model.state.knocks:
            if not knock.is_ours and self._about(knock) not in map(self._about, before):
                self._overlays.log.add(
                    LogLine(self._about(knock), inks.TEXT, in_game=True, topic=f"knock {knock.name}")
                )

    def keys(self) -> list[Key]:
        return (
            [self._overlays.key(_KEY, "knock", self.open_menu)]
            if self._answers or self._model.state.offer
            else []
        )

    def line(self, room: int) -> Span | None:
        if not (names := self._model.state.unanswered):
            return None
        long = self._texts("tui.knock.line", count=len(names), names=names)
        if takers := [each for each in self._model.state.knocks if each.take_over and [each.name] == names]:
            told = self._texts("describe.knock.take-over", name=takers[0].name, seat=takers[0].take_over)
            long = self._texts("take-over.tui.line", told=told)
        return f" {first_fitting(room - 2, long, self._texts('tui.knock.line.short'))} ", inks.CHEER

    def open_menu(self) -> None:
        if self._model.state.offer:
            self._show_offer(self._model.state.offer)
            return
        # The rows are fixed while it is open, so that Enter cannot land on somebody else.
        texts, answers = self._texts, self._answers
        later = Item(texts("tui.menu.back"), self._overlays.close_panel)
        title, intro = captions.knocks_heading(self._model.state, texts)
        menu = Menu(
            title, lambda: [later, *map(self._item, answers)], intro, about_rows=3, keeps_selection=True
        )
        self._overlays.show(menu, (_KEY,))

    def _show_offer(self, offer: SeatOffer) -> None:
        texts, send = self._texts, self._model.send
        items = [
            Item(texts("take-over.yes", name=offer.name), self._overlays.then(partial(send, TakeOver(True)))),
            Item(texts("take-over.no"), self._overlays.then(partial(send, TakeOver(False)))),
        ]
        self._overlays.show(
            Menu(texts("take-over.title"), lambda: items, describe.offer(offer, texts)), (_KEY,)
        )

    def _item(self, answer: Admit) -> Item:
        texts, overlays = self._texts, self._overlays
        label = texts("tui.knock.yes" if answer.yes else "tui.knock.no", name=answer.name)
        if answer not in self._answers:
            return Item(label, overlays.close_panel, texts("tui.knock.closed"))
        knock = next(knock for knock in self._model.state.knocks if knock.name == answer.name)
        label = describe.admit(knock, texts) if answer.yes else label
        mark = texts("tui.knock.yours") * (knock.answer is answer.yes)
        return Item(label, overlays.then(partial(self._model.send, answer)), mark, about=self._about(knock))

    def _about(self, knock: Knock) -> str:
        return describe.knock(knock, self._model.state, self._texts)
