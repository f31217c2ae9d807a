"""Shows a proposal that this round is the last, and takes the player's answer."""

from functools import partial

from p2p_selbu.client import choices
from p2p_selbu.client.commands import Finish
from p2p_selbu.client.model import Model
from p2p_selbu.ui import describe
from p2p_selbu.ui.terminal.width import first_fitting
from p2p_selbu.ui.tui.draw import inks
from p2p_selbu.ui.tui.draw.canvas import Span
from p2p_selbu.ui.tui.input.controls import Key
from p2p_selbu.ui.tui.overlays.chat_log import LogLine
from p2p_selbu.ui.tui.overlays.panels import Item, Menu
from p2p_selbu.ui.tui.overlays.stack import Overlays

_KEY = "f"


class FinishMenu:
    """Shows the proposal in a line that never takes the keyboard, and gives a menu to answer."""

    def __init__(self, model: Model, overlays: Overlays) -> None:
        self._model, self._overlays, self._texts = model, overlays, overlays.texts

    def log(self, told: str) -> None:
        """Put how the proposal stands in the log, in place of how it stood. An open one is on view anyway."""
        is_open = self._model.state.finishing is not None
        self._overlays.log.add(LogLine(told, inks.GOLD, is_minor=is_open, topic="finish"))

    def keys(self) -> list[Key]:
        is_open = Finish(False) in choices.finish_answers(self._model.state)
        return [self._overlays.key(_KEY, "finish", self.open_menu)] if is_open else []

    def line(self, room: int) -> Span | None:
        if not self._model.state.is_asked_to_finish:
            return None
        long = self._texts("finish.tui.line", told=describe.finishing(self._model.state, self._texts))
        return f" {first_fitting(room - 2, long, self._texts('finish.tui.line.short'))} ", inks.CHEER

    def open_menu(self) -> None:
        later = Item(self._texts("tui.menu.back"), self._overlays.close_panel)
        title, intro = self._texts("finish.tui.title"), self._texts("finish.propose.about")
        menu = Menu(title, lambda: [later, self._item(True), self._item(False)], intro, keeps_selection=True)
        self._overlays.show(menu, (_KEY,))

    def _item(self, yes: bool) -> Item:
        state, texts = self._model.state, self._texts
        mark = texts("tui.knock.yours") * (yes and state.has_said_finish)
        send = self._overlays.then(partial(self._model.send, Finish(yes)))
        return Item(texts("finish.yes" if yes else "finish.no"), send, mark)
