"""What the start menu needs of the program, and the choices that it can come back with."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from threading import Event
from typing import Literal, Protocol

from p2p_selbu.client.clubs import KnownClub
from p2p_selbu.client.notices import FoundTable
from p2p_selbu.client.preferences import Profile
from p2p_selbu.errors import Problem
from p2p_selbu.game.state import Game


@dataclass(frozen=True, slots=True)
class Resume:
    """An unfinished game, and the choice to carry on with it."""

    number: int  # as `resume --list --name NAME` counts
    started: float
    name: str
    players: tuple[str, ...]
    table: str = ""  # tells the game from the others when their numbers change
    is_old: bool = False  # and so it is not offered on the first page


@dataclass(frozen=True, slots=True)
class Replay:
    """A saved game, and the choice to see its replay."""

    path: Path
    started: float
    game: Game


@dataclass(frozen=True, slots=True)
class Join:
    """Go to the table with this address. If its game has started, the session asks what is wanted there."""

    address: str


@dataclass(frozen=True, slots=True)
class Practise:
    """Play alone against bots."""

    bots: int = 3
    level: str = "normal"
    max_cards: int = 5


@dataclass(frozen=True, slots=True)
class HostClub:
    """Open the table of the club with this label, with the rules that it last had."""

    label: str


Choice = Resume | Replay | Join | HostClub | Practise | Literal["host", "learn", "quit"]


@dataclass(frozen=True, slots=True)
class TableSearch:
    """A search of the LAN that goes on, on a thread of its own, until it is over."""

    show: Callable[[tuple[FoundTable, ...] | Problem], object]  # gets each new list, or why there is none
    is_over: Event = field(default_factory=Event)
    is_urgent: Event = field(default_factory=Event)  # set it to have the LAN asked again at once


class Launcher(Protocol):
    """The data folder and the LAN, as the start menu sees them. Any call may raise a `Problem`."""

    @property
    def profile(self) -> Profile: ...

    @property
    def is_first_run(self) -> bool: ...

    def remember(self, profile: Profile) -> None:
        """Make this the current `profile`, and save it. It holds even if it cannot be saved."""

    def unfinished(self) -> tuple[Resume, ...]:
        """List the unfinished games that no other program has open.

        Games with friends come first, then the newest. Old ones come last.
        """

    def forget(self, game: Resume) -> None:
        """Delete an unfinished game's journal, which gives up its seat for good."""

    def clubs(self) -> tuple[KnownClub, ...]:
        """List the clubs at whose tables this laptop has sat, the latest first."""

    def read_address(self, text: str) -> str: ...

    def watch_tables(self, search: TableSearch) -> None:
        """Run the search. It blocks until that is over."""

    def saved_games(self, progress: Callable[[int, int], None]) -> tuple[Replay, ...]:
        """List the finished games, newest first. It takes long if there are new files to check."""

    def read_date(self, text: str) -> datetime: ...

    def league(self, club: str | None, since: datetime | None) -> list[str]:
        """Give the lines that the `history` command prints."""
