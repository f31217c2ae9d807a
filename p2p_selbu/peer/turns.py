"""Who chooses for our seats: the person, who is asked, or a bot, which is sent a request."""

from dataclasses import dataclass
from typing import Literal

from p2p_selbu.client.interface import Emit
from p2p_selbu.client.notices import Answered, AutoChanged
from p2p_selbu.errors import CommandRefused, GameAborted
from p2p_selbu.game.view import Move, View
from p2p_selbu.protocol.messages import Entry
from p2p_selbu.protocol.replica import Replica

STAND_IN = "normal"


@dataclass(frozen=True, slots=True)
class BotRequest:
    """A choice for a bot. It holds one seat's view and nothing else of the table."""

    member: int
    at: bytes
    view: View
    level: str


@dataclass(slots=True)
class Autoplay:
    """Whether a bot plays the person's seat, and which. It lasts from the lobby into the game."""

    level: str = STAND_IN
    is_auto: bool = False
    has_input: bool = True


@dataclass(frozen=True, slots=True)
class _Question:
    """What the person has been asked, at which position, and until when."""

    at: bytes
    interruptions: int
    view: View
    deadline: float


class Turns:
    """Keeps the open question and its clock, and turns each answer into a signed move."""

    def __init__(self, table: Replica, autoplay: Autoplay, emit: Emit) -> None:
        self.request: BotRequest | None = None
        self._table = table
        self._autoplay = autoplay
        self._emit = emit
        self._open: _Question | None = None

    def update(self, now: float, interruptions: int) -> float:
        """Ask the person, or set `request` for a bot. Says when the turn clock runs out."""
        table, at = self._table, self._table.stance.tip.hash
        if self._open and (self._open.at, self._open.interruptions) != (at, interruptions):
            self._open = None
        views = table.questions()
        if table.me in views and not self._autoplay.is_auto:
            if self._open is None:
                seconds = table.charter.rules.turn_seconds or float("inf")
                self._open = _Question(at, interruptions, views[table.me], now + seconds)
                assert self._open.view.ask is not None
                self._emit(self._open.view.ask)
            if not self._autoplay.has_input:
                raise GameAborted("table.input-ended")
            if now < self._open.deadline:
                del views[table.me]
        requests = (
            BotRequest(m, at, view, table.charter.roster[m].level or self._autoplay.level)
            for m, view in views.items()
        )
        self.request = next(requests, None)
        return self._open.deadline if self._open and now < self._open.deadline else float("inf")

    @property
    def asked(self) -> View:
        if self._open is None:
            raise CommandRefused("table.bot-plays" if self._autoplay.is_auto else "move.not-your-turn")
        return self._open.view

    def answer(self, move: Move) -> Entry | None:
        """None if a ballot stopped the round while the person was thinking: that is no fault of theirs."""
        self.asked.check(move)
        assert self._table.me is not None and self._open is not None
        return self._make(self._table.me, self._open.at, move, "you")

    def decide(self, request: BotRequest, move: Move) -> Entry | None:
        """None if the moment has passed."""
        if request != self.request:
            return None
        self.request = None
        return self._make(request.member, request.at, move, "bot" if self._autoplay.is_auto else "clock")

    def remind(self, bid: int) -> None:
        """After a restart, the screen has forgotten the bid that is locked in."""
        self._emit(Answered(bid, "bot" if self._autoplay.is_auto else "you"))

    def set_auto(self, on: bool) -> None:
        if self._table.me is None:
            raise CommandRefused("table.spectator")
        if on != self._autoplay.is_auto:
            self._autoplay.is_auto, self._open, self.request = on, None, None
        self._emit(AutoChanged(on))

    def _make(self, member: int, at: bytes, move: Move, by: Literal["you", "bot", "clock"]) -> Entry | None:
        table = self._table
        if member == table.me:
            self._open = None
            self._emit(Answered(move, by))
        if at == table.stance.tip.hash and member in table.questions():
            return table.answer(member, move)
        return None
