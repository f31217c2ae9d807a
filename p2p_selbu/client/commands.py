"""The commands that a screen can send to its session. One that is refused comes back as `Refused`."""

from dataclasses import dataclass

from p2p_selbu.game.events import Seat
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.game.view import Move


@dataclass(frozen=True, slots=True)
class Answer:
    """Answers the open `Ask`."""

    move: Move


@dataclass(frozen=True, slots=True)
class Say:
    """Sends a line of chat."""

    text: str


@dataclass(frozen=True, slots=True)
class Drop:
    """Vote to go on without a seat that is unreachable or awaited."""

    seat: Seat
    stand_in: bool = False  # a bot is to hold the seat, if all the people who vote say so


@dataclass(frozen=True, slots=True)
class Admit:
    """Answers someone who asks for a seat. The answer can be changed until they are seated."""

    name: str
    yes: bool = True


@dataclass(frozen=True, slots=True)
class Retire:
    """Leave after this round, which our bot finishes."""


@dataclass(frozen=True, slots=True)
class HandOver:
    """Leave after this round, and give the seat to a bot, or to the named person who asks for one."""

    to: str | None = None


@dataclass(frozen=True, slots=True)
class TakeSeat:
    """Take back a `Retire` or `HandOver` that is not yet signed, or ask for our seat back from a bot."""


@dataclass(frozen=True, slots=True)
class Relay:
    """Whether to stay open after `Retire` or `HandOver` while the others need us to reach each other."""

    on: bool


@dataclass(frozen=True, slots=True)
class ChooseLate:
    """Answers `GameRunning`: ask for a seat, or only watch."""

    asks: bool


@dataclass(frozen=True, slots=True)
class NameSjobaep:
    """Names the seat that we think plays only to sabotage."""

    seat: Seat


@dataclass(frozen=True, slots=True)
class Auto:
    """Lets a bot play our seat, or takes the seat back."""

    on: bool


@dataclass(frozen=True, slots=True)
class PlayForced:
    """Whether to have a card played for you when it is the only one that you may play."""

    on: bool


@dataclass(frozen=True, slots=True)
class WantHint:
    """Asks for a `Hint` on the open `Ask`."""


@dataclass(frozen=True, slots=True)
class Proceed:
    """Goes on from a `Lesson` that waits."""


@dataclass(frozen=True, slots=True)
class LeaveTable:
    """Give up the seat for good."""


@dataclass(frozen=True, slots=True)
class InputEnded:
    """Says that no more commands will come. The session fails at the next question that needs an answer."""


@dataclass(frozen=True, slots=True)
class Begin:
    """Host only: start with those present."""


@dataclass(frozen=True, slots=True)
class AddBot:
    """Host only: seat a bot."""

    level: str | None = None


@dataclass(frozen=True, slots=True)
class Remove:
    """Host only: free a place in the lobby, counted from 0 as in `Lobby.players`."""

    place: int


@dataclass(frozen=True, slots=True)
class SetRules:
    """Host only: replace the house rules."""

    rules: HouseRules


@dataclass(frozen=True, slots=True)
class GivePassword:
    """Answers `NeedPassword`."""

    text: str


@dataclass(frozen=True, slots=True)
class PickTable:
    """Answers `ChooseTable`, counting from 0."""

    place: int


LobbyCommand = Begin | AddBot | Remove | SetRules
RosterCommand = Admit | Retire | HandOver | TakeSeat | Relay
Command = (
    Answer | Say | Drop | NameSjobaep | Auto | PlayForced | WantHint | LeaveTable | InputEnded
    | LobbyCommand | GivePassword | PickTable | Proceed | RosterCommand | ChooseLate
)  # fmt: skip
