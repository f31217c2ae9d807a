"""What a session tells its screen, beside the game's own events.

Names and chat have been through `text.clean`, but may still look like markup.
Notices and commands are msgspec structs, since so many dataclasses are slow to define at start-up.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from msgspec import Struct

from p2p_selbu.errors import Problem
from p2p_selbu.game.cards import Card
from p2p_selbu.game.evening import GameName
from p2p_selbu.game.events import GameEvent, Result, Seat
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.game.settlement import Payment
from p2p_selbu.game.standings import AllTime as AllTime
from p2p_selbu.game.view import Ask, Move


class Listening(Struct, frozen=True):
    """The addresses at which others reach us. It is the first notice, and comes again when they change."""

    address: str
    others: tuple[str, ...] = ()  # less likely addresses of this machine
    has_network: bool = True  # if not, no guest can use these


@dataclass(frozen=True, init=False)
class Status:
    """A line for the screen, such as a warning. `key` picks the text, and `facts` fill its blanks.

    A status that a screen acts on has a class of its own: no code looks at the key.
    """

    key: str
    facts: dict[str, object]

    def __init__(self, key: str, /, **facts: object) -> None:
        object.__setattr__(self, "key", key)
        object.__setattr__(self, "facts", facts)


class Goodbye(Status):
    """Says that we have given up our seat between two rounds, and that the others play on."""

    def __init__(self, how: Literal["retired", "friend", "bot"]) -> None:
        super().__init__(f"roster.goodbye-{how}")
        self.how = how


class SeatRefused(Status):
    """Says that we get no seat: these players have said no, or this one has taken ours over from its bot."""

    def __init__(self, names: Sequence[str], *, is_taken: bool = False) -> None:
        super().__init__("take-over.lost" if is_taken else "roster.we-are-refused", names=names)


class PlayingOn(Status):
    """Says that a proposal to finish is over: these people have said no, or whoever wanted it has gone."""

    def __init__(self, names: Sequence[str]) -> None:
        super().__init__("finish.refused" if names else "finish.lapsed", names=names)


class MoveHeld(Status):
    """Says that the move in the next `Answered` is not signed until another player is back."""

    def __init__(self) -> None:
        super().__init__("seat.move-waits")


class FoundTable(Struct, frozen=True):
    """A table that announces itself on the LAN."""

    host: str  # the name of whoever opened it
    addresses: tuple[str, ...]  # likeliest first
    players: int
    started: bool
    password: bool


class ChooseTable(Struct, frozen=True):
    """Asks which of several tables on the LAN to join. Answer with `PickTable`."""

    tables: tuple[FoundTable, ...]


class NeedPassword(Struct, frozen=True):
    """Asks for the table's password. Answer with `GivePassword`."""

    was_wrong: bool


class NeedName(Struct, frozen=True):
    """Asks who plays here, since another window is at the table in our usual name. Answer with `Rename`."""

    taken: str


class GameRunning(Struct, frozen=True):
    """Asks whether to seek a seat in a game that has started without us. Answer with `ChooseLate`."""

    players: tuple[str, ...]  # those who began the game


class LobbyGame(Struct, frozen=True):
    """An earlier game that someone has brought to the lobby."""

    name: GameName
    is_in: bool  # it is settled with this table's game
    brought_by: tuple[str, ...]
    players: tuple[str, ...] = ()  # its people; none if nobody has said
    stake: int | None = None  # øre a point
    is_checked: bool = False  # those two are from our own file, and not just another's word


class Lobby(Struct, frozen=True):
    """The whole lobby, sent again at each change."""

    players: tuple[str, ...]  # the host first
    bots: tuple[str | None, ...]  # the level of each bot, None for a person
    rules: HouseRules
    fingerprint: str
    address: str  # what to type after `selbu-p2p join`
    you: int | None  # your place in `players`: 0 for the host, None for a spectator
    starts_at: int | None  # how many players start the game by themselves
    password: bool
    protocol: int = 2  # the newest version that everyone here speaks
    old_release: tuple[str, ...] = ()  # who has release 1.0, spectators too
    release_2: tuple[str, ...] = ()  # and who has release 2.0
    via: tuple[str | None, ...] = ()  # by place, for a phone, the name of the person whose laptop runs it
    games: tuple[LobbyGame, ...] = ()  # oldest first
    club: str | None = None  # its name
    club_label: str | None = None  # which of `known_clubs` it is, if any
    known_clubs: tuple[str, ...] = ()  # as this laptop calls them


class Fingerprint(Struct, frozen=True):
    """The started table's fingerprint, to compare aloud. It is the lobby's last one."""

    text: str


class TableCode(Struct, frozen=True):
    """Five cards to compare aloud, in this order. It follows each `Start` at a table with several people."""

    cards: tuple[Card, ...]
    # Only if our own value is in the first lot. Anyone else can be shown a false game with the same cards.
    is_reliable: bool = True


class CatchingUp(Struct, frozen=True):
    """Marks the events between `True` and `False` as past ones: show their outcome, without pauses."""

    active: bool


class Shuffling(Struct, frozen=True):
    """How far the shuffle for a round has come."""

    round: int
    done: int
    of: int


class Answered(Struct, frozen=True):
    """Says which move closed the open `Ask`, and who chose it. A bid is still secret."""

    move: Move
    by: Literal["you", "bot", "clock", "forced"]


class AutoChanged(Struct, frozen=True):
    """Whether a bot now plays our seat. While it does no `Ask` comes, and an open one is withdrawn."""

    on: bool


class PlayForcedChanged(Struct, frozen=True):
    """Whether the only legal card is played for us: it gives no `Ask`, and is `Answered` after a pause."""

    on: bool


class BotPlaying(Struct, frozen=True):
    """The other people for whom a bot now plays."""

    seats: tuple[Seat, ...]


class Hint(Struct, frozen=True):
    """The move that the coach would make."""

    move: Move
    chance: float  # of making the bid, for someone who goes on following the hints
    reason: str = ""  # names the text
    facts: tuple[tuple[str, object], ...] = ()


class Lesson(Struct, frozen=True):
    """What the tutorial has to say about the table as it lies now. `key` names the text."""

    key: str
    waits: bool = False  # nothing more comes until `Proceed`
    asks_for_bid: bool = False


class Waiting(Struct, frozen=True):
    """The seats that the table is waiting for. Empty when it goes on again."""

    seats: tuple[Seat, ...]
    alone: bool = False  # we reach nobody at all, so the trouble may well be our own
    closed: bool = False  # but their machines answer without the game, so it may be over


class RematchAnswers(Struct, frozen=True):
    """What the other people of a finished game have said to a rematch, by name."""

    yes: tuple[str, ...]
    undecided: tuple[str, ...]  # each has a reservation
    no: tuple[str, ...]


class Voted(Struct, frozen=True):
    """A person's standing vote to go on without these seats; none when it has lapsed."""

    seat: Seat
    without: tuple[Seat, ...]
    stand_in: bool = False  # whether they want a bot to hold the seat


class Knock(Struct, frozen=True):
    """Someone who asks for a seat."""

    name: str
    waiting_for: tuple[str, ...]  # who has yet to answer. With nobody, they are seated at the next round
    answer: bool | None = None  # ours
    is_ours: bool = False  # we are the one who asks
    has_room: bool = True  # if not, there are ten seats, and only a handover can seat them
    take_over: str | None = None  # the person whose held seat is asked for, in place of a new one


class Knocks(Struct, frozen=True):
    """All who ask for a seat, oldest first. One leaves the list when seated, refused, or gone."""

    open: tuple[Knock, ...]


class SeatOffer(Struct, frozen=True):
    """Asks a latecomer whether the seat with their name is theirs. No request is sent until `TakeOver`.

    With `name` None the question is over.
    """

    name: str | None
    is_held: bool = True  # if not, its person is lost or going, and no bot has it yet


class Finishing(Struct, frozen=True):
    """Who has said yes to making this round the last, and whose yes is lacking. Both are empty after a no."""

    agreed: tuple[str, ...]
    waiting_for: tuple[str, ...]  # without the seats that bots play, once most of the people have agreed


class Going(Struct, frozen=True):
    """Says that we leave after this round, and what becomes of our seat.

    With `how` None we stay after all.
    """

    how: Literal["retire", "bot", "friend"] | None
    friend: str | None = None
    relay_for: tuple[str, ...] = ()  # they need our program to reach each other, so it stays open
    is_put_off: bool = False  # our bot plays the seat past this round, until we can go


Way = Literal["bot", "retire", "friend", "at-once", "pause"]


class Caution(Struct, frozen=True):
    """What our person should know before leaving in one way. `key` names a text about `names`."""

    way: Way
    key: str
    names: tuple[str, ...]
    is_refusal: bool = False  # that way is closed just now


class RelayCaution(Caution, frozen=True):
    """Warns that our program would stay open to pass messages on. Once we go, `Going` says the same."""


class Cautions(Struct, frozen=True):
    """Every warning about leaving that applies now, sent again at each change."""

    open: tuple[Caution, ...]


class Split(Struct, frozen=True):
    """Names the people who play on without us, as we do without them. With no names, they are back."""

    names: tuple[str, ...]


class SeatHeld(Struct, frozen=True):
    """Says that a bot holds our seat while we watch, or with `seat` None, that it no longer does.

    `TakeSeat` asks for the seat back.
    """

    seat: Seat | None
    is_asked_for: bool = False  # it is ours again from the next round


class Dispute(Struct, frozen=True):
    """A saved game that is disputed, or that has other endings in other files."""

    started: int  # Unix seconds
    record: str  # the path of the ending that counts
    without: tuple[str, ...]  # those whom a minority went on without in that ending
    rivals: tuple[str, ...]
    is_clear: bool  # whether it is the only undisputed ending


class Evening(Struct, frozen=True):
    """The evening's running score. It comes before a game's `Result`, and again in a rematch's lobby.

    It also comes again when a missing game has been fetched.
    """

    games: int
    points: tuple[tuple[str, Fraction], ...]  # won, or owed if negative; best first
    payments: tuple[Payment, ...]  # at one krone a point
    disputes: tuple[Dispute, ...] = ()
    kroner: tuple[tuple[str, int], ...] = ()  # in øre, at each game's stake. Empty if none has a stake
    due: tuple[Payment, ...] = ()  # the payments that settle `kroner`
    missing: int = 0  # how many of its games this laptop lacks. With any, there are no sums
    is_own: bool = False  # this laptop's own sum, which no table has agreed on
    notes: tuple[Status, ...] = ()

    @property
    def is_empty(self) -> bool:
        return not (self.games or self.missing)


class PhoneSeat(Struct, frozen=True):
    """A seat that our program runs for a phone, as the laptop's screen may show it to the room."""

    name: str
    is_connected: bool
    is_auto: bool = False
    is_playing: bool = False  # it is a seat in a running game
    transfer_url: str | None = None  # gives this seat to the first phone that opens it


class Phones(Struct, frozen=True):
    """The invitation for phones, and those that have come. It is sent again at each change."""

    url: str
    seats: tuple[PhoneSeat, ...] = ()
    other_hosts: tuple[str, ...] = ()  # that the invitation could name instead
    is_staying: bool = False  # our own seat is over, and the program is open only for theirs


class Chat(Struct, frozen=True):
    """A line of chat, ours or another's."""

    name: str
    text: str


class Refused(Struct, frozen=True):
    """Says why the last command was refused. It changed nothing, and an open `Ask` still stands."""

    problem: Problem


class End(Struct, frozen=True):
    """A finished game's result and where it is saved. It comes right after the game's `Result`."""

    result: Result
    hash: str
    record: str
    all_time: tuple[AllTime, ...] = ()
    disputed: tuple[str, ...] = ()  # the names of those whom a minority went on without


# A `Start` may come again at any time, and the game is then told again from its beginning. It does
# after each change of roster, whose own `Out` and `Seated` follow the `CatchingUp(False)`.
# An `Ask` stands until `Answered`, `AutoChanged(True)`, or any `Start`, `Out` or `Result`.
Notice = (
    GameEvent | Ask | Listening | Status | ChooseTable | NeedPassword | Lobby | Fingerprint | CatchingUp
    | Shuffling | Answered | AutoChanged | Hint | Waiting | Voted | Chat | Refused | End
    | Lesson | RematchAnswers | Cautions | Split | NeedName | Finishing | SeatOffer
    | TableCode | PlayForcedChanged | BotPlaying | GameRunning | Knocks | Going | SeatHeld | Evening
    | Phones
)  # fmt: skip
