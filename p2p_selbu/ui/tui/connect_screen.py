"""Before there is a lobby or a game: choosing among tables, and giving the password."""

from collections.abc import Callable
from functools import partial

from p2p_selbu.client.commands import Command, GivePassword, PickTable
from p2p_selbu.client.notices import ChooseTable, FoundTable, NeedPassword
from p2p_selbu.ui.tui.controls import Field, Key
from p2p_selbu.ui.tui.draw.canvas import Canvas
from p2p_selbu.ui.tui.draw.lobby import entrance
from p2p_selbu.ui.tui.overlays import Overlays
from p2p_selbu.ui.tui.panels import Item, Menu


class ConnectScreen:
    def __init__(self, desk: Overlays, send: Callable[[Command], None]) -> None:
        self._desk, self._texts, self._send = desk, desk.texts, send
        self._question: ChooseTable | NeedPassword | None = None
        self.status = self._texts("tui.starting")

    def keys(self) -> list[Key]:
        """A question that was put away can be taken up again."""
        if self._question is None:
            return []
        return [Key(("enter",), partial(self.ask, self._question), self._texts("tui.key.continue"), "Enter")]

    def paint(self, canvas: Canvas) -> None:
        entrance(canvas, self.status, self._texts, asks=self._desk.field is not None)

    def ask(self, question: ChooseTable | NeedPassword) -> None:
        desk, texts, self._question = self._desk, self._texts, question
        if isinstance(question, NeedPassword):
            self.status = texts("tui.password.wrong" if question.was_wrong else "tui.password.needed")
            desk.put_away()
            desk.field = Field(texts("tui.password"), self._give_password, desk.stop_typing, secret=True)
            return
        items = [
            Item(table.host, partial(self._reply, PickTable(place)), self._about(table))
            for place, table in enumerate(question.tables)
        ]
        self.status = texts("tui.tables.title")
        desk.show(Menu(self.status, lambda: items))

    def _give_password(self, text: str) -> None:
        if text:
            self._reply(GivePassword(text))

    def _reply(self, command: Command) -> None:
        self._question, self.status = None, self._texts("tui.starting")
        self._desk.field = self._desk.panel = None
        self._send(command)

    def _about(self, table: FoundTable) -> str:
        texts = self._texts
        words = [texts("tui.tables.players", count=table.players)]
        words += [texts("tui.tables.started")] * table.started + [
            texts("tui.tables.password")
        ] * table.password
        return " · ".join([*words, *table.addresses[:1]])
