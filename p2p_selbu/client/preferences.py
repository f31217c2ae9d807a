"""What is remembered about a person: the name, the language, and how they like the table shown."""

from dataclasses import dataclass, field
from typing import Literal

from p2p_selbu.errors import InvalidInput
from p2p_selbu.text import MAX_NAME, read_name

Pace = Literal["slow", "normal", "fast"]
PACES: dict[Pace, float] = {"slow": 1.6, "normal": 1.0, "fast": 0.45}  # the factor on every pause


@dataclass(frozen=True, slots=True)
class Preferences:
    """The pace, and whether the only card that may be played is played without asking."""

    pace: Pace = "normal"
    play_forced: bool = False


@dataclass(frozen=True, slots=True)
class Profile:
    """The choices that last from one run to the next."""

    name: str | None = None  # None: the login name
    language: str | None = None  # None: the system's
    preferences: Preferences = field(default_factory=Preferences)


def check_name(typed: str) -> str:
    """Tidy the name that a person has typed. Raises `InvalidInput` if it is empty or too long."""
    if not (name := read_name(typed)):
        raise InvalidInput("start.name.empty")
    if len(name) > MAX_NAME:
        raise InvalidInput("start.name.too-long", longest=MAX_NAME)
    return name
