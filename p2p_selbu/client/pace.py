"""Holds notices back so that a person can follow them. The session itself never pauses.

A pause is the least time that one picture stays before the next, so a slow opponent adds nothing.
"""

from collections import deque
from collections.abc import Callable

from msgspec import Struct

from p2p_selbu.client import notices
from p2p_selbu.client.notices import Answered, CatchingUp, End, Lesson, Notice
from p2p_selbu.client.state import ClientState
from p2p_selbu.game.events import (
    Adjusted,
    Bid,
    Bids,
    Committed,
    Deal,
    Out,
    Play,
    Result,
    Score,
    Seated,
    Start,
    Trick,
)
from p2p_selbu.game.rules import MAX_CLASSIC_SEATS
from p2p_selbu.game.view import Ask

TRICK_STAYS = 1.4
CODE_STAYS = 8.0  # for five cards to be read aloud
LONGEST_LAG = 10.0  # from the session's question until the player sees it
_LONG_QUEUE = 80  # more than two tricks and a deal at the largest table
_HURRY = 0.5
# These answer the player or come from people, and do not wait behind the game's pauses.
_AT_ONCE = (
    notices.Chat
    | notices.Refused
    | notices.Hint
    | notices.Status
    | notices.AutoChanged
    | notices.PlayForcedChanged
    | notices.Going
    | notices.Cautions
    | notices.Split
    | notices.Finishing
    | notices.Phones
)


class CountWord(Struct, frozen=True):
    """One word of "én, to, tre!"."""

    word: int


class Turn(Struct, frozen=True):
    """An `Ask` that is still open, with the time when the turn clock ends it."""

    ask: Ask
    ends: float | None


class Retold(Struct, frozen=True):
    """The whole game, told again from its `Start`. It is shown in one step, so that nothing flickers."""

    notices: tuple[Notice, ...]


Update = Notice | CountWord | Turn | Retold


class Pacer:
    """A queue of updates, each with the pause that comes before it. `factor` gives the pace."""

    def __init__(self, factor: Callable[[], float] = lambda: 1) -> None:
        self._queue: deque[tuple[float, Update]] = deque()  # each with the pause before it
        self._start: Start | None = None
        self._last: Update | None = None  # the newest update that changes the picture
        self._turn: Turn | None = None  # queued and not yet shown
        self._retold: list[Notice] = []  # held back until it is whole
        self._catching_up = False
        self._own_move = False
        self._shown_at = float("-inf")
        self._factor = factor

    @property
    def is_behind(self) -> bool:
        return len(self._queue) > _LONG_QUEUE

    def has_queued(self, kind: type) -> bool:
        return any(isinstance(each, kind) for each in (*self._retold, *(update for _, update in self._queue)))

    def shows_at_once(self, notice: Notice, on_view: ClientState) -> bool:
        """Whether a notice skips the queue, so that the screen shows it now and does not `add` it.

        One that ends our wait for a seat stays behind the events that seat us.
        """
        match notice:
            case notices.AutoChanged(on=True):
                self.withdraw_turn()
            case notices.Knocks():
                was_ours, is_ours = (
                    any(each.is_ours for each in knocks) for knocks in (on_view.knocks, notice.open)
                )
                return (is_ours or not was_ours) and not self.has_queued(notices.Knocks)
            case notices.SeatHeld():
                return (
                    bool(on_view.held) and notice.seat is not None and not self.has_queued(notices.SeatHeld)
                )
        return isinstance(notice, _AT_ONCE)

    def add(self, notice: Notice, now: float) -> None:
        if isinstance(notice, Answered | Start | Out | Result):
            self.withdraw_turn()
        if self._retold and (notice == CatchingUp(False) or isinstance(notice, Ask | End)):
            self._add_retold()
        if self._retold or (isinstance(notice, Start) and self._start and self._catching_up):
            self._retold.append(notice)
            return
        match notice:
            case Start():
                self._start, self._last = notice, None
                self.catch_up()
            case CatchingUp():
                self._catching_up = notice.active
            case Answered():
                self._own_move = notice.by == "you"
            case Bids() if not (self._catching_up or isinstance(self._last, Bid)):
                for word in (1, 2, 3):
                    self._append(CountWord(word))
            case Ask():
                self._add_turn(notice, now)
                return
        self._append(notice)

    def take(self, now: float) -> Update | None:
        """Take the next update from the queue, if it is due."""
        if self.wait(now) != 0:
            return None
        _, update = self._queue.popleft()
        if update is self._turn:
            self._turn = None
        if _changes_picture(update):
            self._shown_at = now
        return update

    def wait(self, now: float) -> float | None:
        """Give the seconds until the next update is due, or None if there is none."""
        if not self._queue:
            return None
        pause = self._queue[0][0] * self._factor() * (_HURRY if self.is_behind else 1)
        return max(0, self._shown_at + pause - now)

    def skip(self) -> None:
        """End the present pause."""
        if self._queue:
            self._queue[0] = (0, self._queue[0][1])

    def catch_up(self) -> None:
        self._scale(0)

    def withdraw_turn(self) -> None:
        """Remove the queued question, so that one that closes before it is shown is never shown."""
        if self._turn:
            self._queue = deque(item for item in self._queue if item[1] is not self._turn)
            self._turn = None

    def _add_retold(self) -> None:
        """Queue the retold game as one update, and end the pauses before it.

        Between two rounds it follows a change of roster, and there the pauses are kept.
        """
        retold, self._retold = Retold(tuple(self._retold)), []
        self._start = [each for each in retold.notices if isinstance(each, Start)][-1]
        if not isinstance(self._last, Score | Out | Seated):
            self.catch_up()
        self._queue.append((self._pause_before(retold), retold))
        self._last = retold

    def _add_turn(self, ask: Ask, now: float) -> None:
        clock = self._start.rules.turn_seconds if self._start else None
        self._turn = Turn(ask, now + clock if clock else None)
        self._append(self._turn)
        allowed = min(LONGEST_LAG, clock / 4) if clock else LONGEST_LAG
        lag = sum(pause for pause, _ in self._queue) * self._factor()
        if lag > allowed:
            self._scale(allowed / lag)

    def _scale(self, factor: float) -> None:
        self._queue = deque((pause * factor, update) for pause, update in self._queue)

    def _append(self, update: Update) -> None:
        self._queue.append((0 if self._catching_up else self._pause_before(update), update))
        if _changes_picture(update):
            self._last = update
            self._own_move = False

    def _pause_before(self, update: Update) -> float:
        if isinstance(update, Play | Adjusted | Bid) and self._own_move:
            return 0
        match self._last, update:
            case Trick(), Play() | Turn() | Lesson(waits=False) | Score() | Out():
                return TRICK_STAYS
            case notices.TableCode(), Deal():
                return CODE_STAYS
            case Bids(), Play() | Adjusted() | Turn() | Lesson(waits=False):
                return 1.8
            case (Score() | Out() | Seated(), Deal() | Result()) | (Score(), Out() | Seated() | Retold()):
                return 2.6
            case (Out(), Out()) | (Out(why="knockout"), Retold()):
                return 2.6
            case CountWord(), Bids():
                return 0.35
            case (_, Bid()) | (Bid(), Bids()):
                return 0.9
            case _, CountWord():
                return 0.5
            case _, Committed():
                return 0.1
            case _, Trick():
                return 0.4
            case _, Play() | Adjusted():
                return 0.6 if self._start and len(self._start.players) <= MAX_CLASSIC_SEATS else 0.4
        return 0


def _changes_picture(update: Update) -> bool:
    if isinstance(update, notices.TableCode):
        return update.is_reliable
    return isinstance(
        update, Deal | Committed | CountWord | Bid | Bids | Adjusted | Play | Trick | Score | Out | Seated
    )
