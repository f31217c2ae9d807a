"""The menus for this laptop's seats for phones, with the QR code beside them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from p2p_selbu.client import choices
from p2p_selbu.client.commands import ManagePhones
from p2p_selbu.client.model import Model
from p2p_selbu.client.notices import PhoneSeat
from p2p_selbu.ui import describe
from p2p_selbu.ui.tui.draw import qr
from p2p_selbu.ui.tui.draw.canvas import Box, Canvas
from p2p_selbu.ui.tui.input.controls import Key
from p2p_selbu.ui.tui.overlays.panels import Item, Menu
from p2p_selbu.ui.tui.overlays.stack import Overlays

_WIDEST = 100


@dataclass
class _MenuWithCode(Menu):
    """A menu beside a QR code. `shown` gives the menu's intro, and the code's address if any."""

    shown: Callable[[], tuple[str, str | None]] = lambda: ("", None)

    def paint(self, canvas: Canvas, room: Box) -> Box:
        intro, url = self.shown()
        self.intro = f"{intro} {url}" if url else intro
        box = room.centred(min(room.w, _WIDEST), room.h)
        return super().paint(canvas, qr.at_left(canvas, box, url) if url else box)


class PhonesMenu:
    """Lets phones in, lists them, and offers what the laptop's owner can do with each."""

    def __init__(self, model: Model, overlays: Overlays) -> None:
        self._model, self._overlays, self._texts = model, overlays, overlays.texts

    def keys(self) -> list[Key]:
        """List the menu's key. In a game without phones, the menu is only behind Esc."""
        state = self._model.state
        is_offered = choices.for_phones(state) and (state.phones or state.view is None)
        return [self._overlays.opener("m", "phones", self._menu)] if is_offered else []

    def menu_items(self) -> list[Item]:
        label, about = self._texts("phones.title") + self._texts("tui.ellipsis"), self._texts("phones.about")
        item = Item(label, lambda: self._overlays.show(self._menu()), about=about)
        return [item] if choices.for_phones(self._model.state) else []

    def _menu(self) -> Menu:
        texts = self._texts

        def items() -> list[Item]:
            phones = self._model.state.phones
            seats = [
                Item(seat.name, partial(self._open_seat, seat.name), describe.phone(seat, texts))
                for seat in (phones.seats if phones else ())
            ]
            return [Item(texts("tui.menu.back"), self._overlays.close_panel), *seats, *self._items(None)]

        def shown() -> tuple[str, str | None]:
            phones = self._model.state.phones
            return (texts("phones.invite"), phones.url) if phones else (texts("phones.about"), None)

        return _MenuWithCode(texts("phones.title"), items, about_rows=5, shown=shown)

    def _open_seat(self, name: str) -> None:
        def shown() -> tuple[str, str | None]:
            seat = self._seat(name)
            if seat and seat.transfer_url:
                return self._texts("phones.transfer.scan", name=name), seat.transfer_url
            return describe.phone(seat, self._texts) if seat else "", None

        back = Item(self._texts("phones.back"), lambda: self._overlays.show(self._menu()))
        self._overlays.show(
            _MenuWithCode(name, lambda: [back, *self._items(name)], about_rows=5, shown=shown)
        )

    def _seat(self, name: str) -> PhoneSeat | None:
        phones = self._model.state.phones
        return next((seat for seat in phones.seats if seat.name == name), None) if phones else None

    def _items(self, name: str | None) -> list[Item]:
        """List what is offered for this phone, or with None, for the phones as a whole."""
        offered = choices.for_phones(self._model.state)
        return [
            self._item(each) for each in offered if (each.subject if each.is_for_one_phone else None) == name
        ]

    def _item(self, command: ManagePhones) -> Item:
        def choose() -> None:
            self._model.send(command)
            if command.action == "open" and self._model.state.view is None:
                self._overlays.close_panel()  # the lobby shows the code
            elif command.action == "remove":
                self._overlays.show(self._menu())

        label = self._texts(f"phones.do.{command.action}", subject=command.subject)
        return Item(label, choose, about=self._texts(f"phones.do.{command.action}.about"))
