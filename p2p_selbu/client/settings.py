"""The settings that a session starts with, from the command line or the start menu."""

from collections.abc import Callable, Mapping, MutableMapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from p2p_selbu.game.rules import HouseRules

if TYPE_CHECKING:  # `--help` loads this module, and needs no msgspec
    from p2p_selbu.game.evening import Club, GameName


@dataclass(frozen=True, slots=True)
class Phone:
    """Says that a seat is played on a phone, and is run by this laptop."""

    id: str  # the phone's lasting key follows from it
    via: bytes  # the lasting key of the laptop's own person
    folder: Path | None = None  # for its journals, in place of the home


@dataclass(frozen=True, slots=True, kw_only=True)
class SessionSettings:
    """Who we are and how we take part, at any table."""

    home: Path
    name: str | None = None  # None: the login name
    usual_name: str | None = None  # for a new seat, in place of the login name
    listen: str | None = None  # as typed; None: all interfaces
    bot: str | None = None  # the level of a bot that plays this seat
    plays_forced: bool = False  # whether the only legal card is played without asking
    patience: float = 120
    password: str | None = None
    interactive: bool = False  # whether the screen can answer `NeedPassword` and `ChooseTable`
    phone: Phone | None = None
    # The seed of our lasting key, from an earlier table. With None it follows from the name or the phone.
    lasting: bytes | None = field(default=None, repr=False)
    # Once we are stopped: whether the system did it, as for a restart, and not the person.
    is_shutting_down: Callable[[], bool] = field(default=lambda: False, compare=False)
    # Work that one seat has done for all whose settings derive from these: checked messages and saved games.
    shared: MutableMapping[bytes, Any] = field(default_factory=WeakValueDictionary, compare=False, repr=False)

    @property
    def journal_home(self) -> Path:
        """The folder whose journals may be this seat's. A phone's seat has one of its own."""
        return (self.phone and self.phone.folder) or self.home


@dataclass(frozen=True, slots=True, kw_only=True)
class TableSettings:
    """The table that a host opens."""

    rules: HouseRules
    players: int | None = None  # start by itself with this many
    bots: int = 0
    bot_level: str = "normal"
    kept_bots: tuple[str, ...] = ()  # the levels of the bots that stay for a rematch
    club: "Club | None" = None
    new_evening: bool = False  # an earlier game is settled with this one only if it is ticked in
    ticks: Mapping["GameName", bool] = field(default_factory=dict)  # the games that the host put in or out

    @property
    def bot_levels(self) -> tuple[str, ...]:
        return self.kept_bots + (self.bot_level,) * self.bots
