"""Describes a club as this laptop remembers it, and finds the club that a typed name means."""

from collections.abc import Sequence
from dataclasses import dataclass

from p2p_selbu.errors import InvalidInput
from p2p_selbu.game.evening import MAX_CLUB_NAME, Club
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.text import find_name, read_name


@dataclass(frozen=True, slots=True)
class KnownClub:
    """A club at whose table someone on this laptop has sat."""

    club: Club
    label: str  # its name, with a number if a club with more games has the same
    rules: HouseRules  # of its last table
    people: tuple[str, ...]  # who sat there
    is_last: bool = False  # that was also the last table of all


def find_club(known: Sequence[KnownClub], typed: str) -> KnownClub | None:
    """Find the club with this label: as it is spelt, or else apart from accents."""
    found = find_name(read_name(typed), [each.label for each in known])
    return known[found[0]] if found else None


def check_club_name(typed: str) -> str:
    """Tidy a club's name. Raises `InvalidInput` if it is empty or too long."""
    if not 0 < len(name := read_name(typed)) <= MAX_CLUB_NAME:
        raise InvalidInput("lobby.club.bad-name", longest=MAX_CLUB_NAME)
    return name
