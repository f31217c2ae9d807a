"""What is remembered about a person."""

from dataclasses import dataclass, field

from p2p_selbu.client.preferences import Preferences


@dataclass(frozen=True, slots=True)
class Profile:
    """The choices that last from one run to the next."""

    name: str | None = None  # None: the login name
    language: str | None = None  # None: the system's
    preferences: Preferences = field(default_factory=Preferences)
