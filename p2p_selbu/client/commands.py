"""The commands that a screen can send to its session. One that is refused comes back as `Refused`."""

from typing import Literal

from msgspec import Struct

from p2p_selbu.game.evening import GameName
from p2p_selbu.game.events import Seat
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.game.view import Move


class Answer(Struct, frozen=True):
    """Answers the open `Ask`."""

    move: Move


class Say(Struct, frozen=True):
    """Sends a line of chat."""

    text: str


class Drop(Struct, frozen=True):
    """Vote to go on without a seat that is unreachable or awaited."""

    seat: Seat
    stand_in: bool = False  # a bot is to hold the seat, if all the people who vote say so


class Admit(Struct, frozen=True):
    """Answers someone who asks for a seat. The answer can be changed until they are seated."""

    name: str
    yes: bool = True


class Retire(Struct, frozen=True):
    """Leave after this round, which our bot finishes."""


class HandOver(Struct, frozen=True):
    """Leave after this round, and give the seat to a bot, or to the named person who asks for one."""

    to: str | None = None


class TakeSeat(Struct, frozen=True):
    """Take back a `Retire` or `HandOver` that is not yet signed, or ask for our seat back from a bot."""


class Finish(Struct, frozen=True):
    """Our yes or no to making this round the last. The first yes proposes it, and any no ends that."""

    yes: bool


class TakeOver(Struct, frozen=True):
    """Answers `SeatOffer`: ask for that seat, or else for a new one."""

    yes: bool


class Relay(Struct, frozen=True):
    """Whether to stay open after `Retire` or `HandOver` while the others need us to reach each other."""

    on: bool


class ChooseLate(Struct, frozen=True):
    """Answers `GameRunning`: ask for a seat, or only watch."""

    asks: bool


class NameSjobaep(Struct, frozen=True):
    """Names the seat that we think plays only to sabotage."""

    seat: Seat


class Auto(Struct, frozen=True):
    """Lets a bot play our seat, or takes the seat back."""

    on: bool


class Away(Struct, frozen=True):
    """Says whether our person cannot be asked, as when their phone is locked.

    Their turn still waits for them. In what the table decides together, the seat goes along as under `Auto`.
    """

    on: bool


class PlayForced(Struct, frozen=True):
    """Whether to have a card played for you when it is the only one that you may play."""

    on: bool


class WantHint(Struct, frozen=True):
    """Asks for a `Hint` on the open `Ask`."""


class Proceed(Struct, frozen=True):
    """Goes on from a `Lesson` that waits."""


class LeaveTable(Struct, frozen=True):
    """Give up the seat for good."""


class InputEnded(Struct, frozen=True):
    """Says that no more commands will come. The session fails at the next question that needs an answer."""


class Begin(Struct, frozen=True):
    """Host only: start with those present."""


class AddBot(Struct, frozen=True):
    """Host only: seat a bot."""

    level: str | None = None


class Remove(Struct, frozen=True):
    """Host only: free a place in the lobby, counted from 0 as in `Lobby.players`."""

    place: int


class SetRules(Struct, frozen=True):
    """Host only: replace the house rules."""

    rules: HouseRules


class SetClub(Struct, frozen=True):
    """Host only: count the game in this club, or in none. A club that we know brings its rules."""

    name: str | None


class TickGame(Struct, frozen=True):
    """Host only: put one of `Lobby.games` in or out, whoever brings it."""

    game: GameName | str  # or its hash in hex, which a cheat can give to a game of its own too
    on: bool


class NewEvening(Struct, frozen=True):
    """Host only: drop the ticks, and leave out all earlier games or go by the majority again."""

    on: bool


class HoldStart(Struct, frozen=True):
    """Says whether the host is editing, so that the game must not start by itself. It is never refused."""

    on: bool


class Rename(Struct, frozen=True):
    """Changes our name in a lobby, or answers `NeedName`."""

    name: str


class GivePassword(Struct, frozen=True):
    """Answers `NeedPassword`."""

    text: str


class PickTable(Struct, frozen=True):
    """Answers `ChooseTable`, counting from 0."""

    place: int


PhoneAction = Literal["open", "renew", "address", "auto", "manual", "code", "remove"]


class ManagePhones(Struct, frozen=True):
    """Acts on the seats that our program runs for phones. It never reaches our own session."""

    action: PhoneAction
    subject: str = ""  # a phone's name, or one of our addresses

    @property
    def is_for_one_phone(self) -> bool:
        return self.action not in ("open", "renew", "address")


LobbyCommand = Begin | AddBot | Remove | SetRules | SetClub | TickGame | NewEvening
RosterCommand = Admit | Retire | HandOver | TakeSeat | Relay | Finish | TakeOver
Command = (
    Answer | Say | Drop | NameSjobaep | Auto | PlayForced | WantHint | LeaveTable | InputEnded
    | LobbyCommand | GivePassword | PickTable | Proceed | RosterCommand | ChooseLate | Away | HoldStart
    | Rename | ManagePhones
)  # fmt: skip
