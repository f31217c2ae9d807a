"""The screen before a lobby or a game: choosing a table, giving its password, and asking for a seat."""

from functools import partial

from p2p_selbu.client.commands import ChooseLate, Command, GivePassword, PickTable, Rename
from p2p_selbu.client.model import Model
from p2p_selbu.client.notices import ChooseTable, FoundTable, GameRunning, NeedName, NeedPassword
from p2p_selbu.client.preferences import check_name
from p2p_selbu.ui import describe
from p2p_selbu.ui.tui.draw.canvas import Canvas
from p2p_selbu.ui.tui.draw.lobby import connecting
from p2p_selbu.ui.tui.input.controls import Field, Key
from p2p_selbu.ui.tui.overlays.panels import Item, Menu
from p2p_selbu.ui.tui.overlays.stack import Overlays


class ConnectScreen:
    """Shows how far connecting has come, and asks the session's questions."""

    def __init__(self, model: Model, overlays: Overlays) -> None:
        self._model, self._overlays, self._texts = model, overlays, overlays.texts
        self._status = self._texts("tui.starting")

    def show_status(self, status: str) -> None:
        self._status = status

    def keys(self) -> list[Key]:
        """List the key that opens the session's question again, if there is a question."""
        question = self._model.state.question
        if not isinstance(question, ChooseTable | NeedPassword | NeedName | GameRunning):
            return []
        return [Key(("enter",), partial(self.ask, question), self._texts("tui.key.continue"), "Enter")]

    def paint(self, canvas: Canvas) -> None:
        answers, status = self._model.state.rematch, self._status
        if answers:
            status = f"{status} {describe.rematch(answers, 'tui.rematch', self._texts)}"
        connecting(canvas, status, self._texts, asks=self._overlays.field is not None)

    def ask(self, question: ChooseTable | NeedPassword | NeedName | GameRunning) -> None:
        overlays, texts = self._overlays, self._texts
        if isinstance(question, NeedPassword):
            self._status = texts("tui.password.wrong" if question.was_wrong else "tui.password.needed")
            overlays.close_panel()
            field = Field(texts("tui.password"), self._give_password, overlays.stop_typing, secret=True)
            overlays.start_typing(field)
            return
        if isinstance(question, NeedName):
            self._status = texts("lobby.name.needed", name=question.taken)
            overlays.ask_for(texts("lobby.name"), "", lambda text: self._reply(Rename(check_name(text))))
            return
        if isinstance(question, GameRunning):
            ways = [
                Item(
                    texts(f"tui.late.{way}"),
                    partial(self._reply, ChooseLate(way == "ask")),
                    about=texts(f"tui.late.{way}.about"),
                )
                for way in ("ask", "watch")
            ]
            self._status = texts("tui.late.title")
            intro = texts("tui.late.intro", names=question.players)
            overlays.show(Menu(self._status, lambda: ways, intro, about_rows=3))
            return
        items = [
            Item(table.host, partial(self._reply, PickTable(place)), self._about(table))
            for place, table in enumerate(question.tables)
        ]
        self._status = texts("tui.tables.title")
        overlays.show(Menu(self._status, lambda: items))

    def _give_password(self, text: str) -> None:
        if text:
            self._reply(GivePassword(text))

    def _reply(self, command: Command) -> None:
        self._status = self._texts("tui.starting")
        self._overlays.stop_typing()
        self._overlays.close_panel()
        self._model.send(command)

    def _about(self, table: FoundTable) -> str:
        return " · ".join([*describe.found_notes(table, self._texts), *table.addresses[:1]])
