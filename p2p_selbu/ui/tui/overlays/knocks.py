"""Those who ask for a seat in a running game, and our answers to them."""

from functools import partial

from p2p_selbu.client.commands import Admit
from p2p_selbu.client.notices import Knock
from p2p_selbu.ui import describe
from p2p_selbu.ui.terminal.width import first_fitting
from p2p_selbu.ui.tui.draw import ink as inks
from p2p_selbu.ui.tui.draw.canvas import Span
from p2p_selbu.ui.tui.input.controls import Key
from p2p_selbu.ui.tui.model import Model
from p2p_selbu.ui.tui.overlays.chat_log import LogLine
from p2p_selbu.ui.tui.overlays.panels import Item, Menu
from p2p_selbu.ui.tui.overlays.stack import Overlays

_KEY = "w"  # no rank or suit, and few words begin with it


class KnockMenu:
    """A knock never takes the keyboard. It stands in a line of its own until the player opens its menu."""

    def __init__(self, model: Model, overlays: Overlays) -> None:
        self._model, self._overlays, self._texts = model, overlays, overlays.texts

    @property
    def _ours_to_answer(self) -> list[Knock]:
        state = self._model.state
        return [knock for knock in state.knocks if state.holds_seat and not knock.is_ours]

    def log(self, before: tuple[Knock, ...]) -> None:
        for knock in self._model.state.knocks:
            if not knock.is_ours and self._about(knock) not in map(self._about, before):
                self._overlays.log.add(
                    LogLine(self._about(knock), inks.TEXT, in_game=True, topic=f"knock {knock.name}")
                )

    def keys(self) -> list[Key]:
        return [self._overlays.key(_KEY, "knock", self.open_menu)] if self._ours_to_answer else []

    def line(self, room: int) -> Span | None:
        if not (names := self._model.state.unanswered):
            return None
        long = self._texts("tui.knock.line", count=len(names), names=self._texts.listed(names))
        return f" {first_fitting(room - 2, long, self._texts('tui.knock.line.short'))} ", inks.CHEER

    def open_menu(self) -> None:
        # The rows are fixed while it is open, so that Enter cannot land on somebody else.
        texts, knocks = self._texts, self._ours_to_answer
        later = Item(texts("tui.menu.back"), self._overlays.close_panel)

        def items() -> list[Item]:
            return [later, *(self._item(knock.name, yes) for knock in knocks for yes in (True, False))]

        menu = Menu(
            texts("tui.knock.title"), items, texts("tui.knock.intro"), about_rows=3, keeps_selection=True
        )
        self._overlays.show(menu, (_KEY,))

    def _item(self, name: str, yes: bool) -> Item:
        texts, overlays = self._texts, self._overlays
        label = texts("tui.knock.yes" if yes else "tui.knock.no", name=name)
        knock = next((knock for knock in self._ours_to_answer if knock.name == name), None)
        if knock is None:
            return Item(label, overlays.close_panel, texts("tui.knock.closed"))
        answer = overlays.then(partial(self._model.send, Admit(name, yes)))
        return Item(label, answer, texts("tui.knock.yours") * (knock.answer is yes), about=self._about(knock))

    def _about(self, knock: Knock) -> str:
        return describe.knock(knock, self._model.state, self._texts)
