"""The house rules as version 1 of the protocol packs them. This is released, and never changes.

Every table id hashes these bytes. They are kept apart from `HouseRules`, so that a new rule there
changes no stored record.
"""

from typing import Literal

import msgspec


class RulesV1(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A map with all of these keys, in this order."""

    rounds: Literal["up-down", "down-up"] | None
    max_cards: int
    trump: Literal["one", "none", "setesdal"]
    scoring: Literal["standard", "zero-five", "squares"]
    made: tuple[int, ...] | None
    missed: tuple[int, ...] | None
    opp_ned: bool
    vri_points: int
    knockout: bool
    hints: bool
    turn_seconds: int | None
