"""How a person likes the table shown. Only their own screen knows of this."""

from dataclasses import dataclass
from typing import Literal

Pace = Literal["slow", "normal", "fast"]
PACES: dict[Pace, float] = {"slow": 1.6, "normal": 1.0, "fast": 0.45}  # the factor on every pause


@dataclass(frozen=True, slots=True)
class Preferences:
    """The pace, and whether the only card that may be played is played without asking."""

    pace: Pace = "normal"
    play_forced: bool = False
