"""Keeps track of the table's own words, so that a screen explains each the first time that it appears."""

from dataclasses import dataclass, replace

from p2p_selbu.game.events import Call, Deal, GameEvent, Seat
from p2p_selbu.game.trick import is_doske


@dataclass(frozen=True, slots=True)
class TableTalk:
    """The words that a person has met, oldest first. Each has the text `talk.<word>`."""

    met: tuple[str, ...] = ()
    unread: tuple[str, ...] = ()

    def after(self, event: GameEvent, seat: Seat | None) -> "TableTalk":
        words: list[str] = [event.term] if isinstance(event, Call) else []
        if isinstance(event, Deal):
            words += ["pos"] * (seat in event.seats)
            words += ["doske"] * any(is_doske(card, event.trump) for card in event.hand or ())
            words += ["trumps"] * (len(event.trump) > 1)
        new = tuple(word for word in words if word not in self.met)
        return TableTalk(self.met + new, self.unread + new)

    def read(self) -> "TableTalk":
        """Count the newest unread word as explained."""
        return replace(self, unread=self.unread[:-1])
