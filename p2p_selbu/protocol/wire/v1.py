"""The house rules and the steps of version 1 of the protocol. This is released, and never changes.

Every table id hashes the rules' bytes. They are kept apart from `HouseRules`, so that a new rule there
changes no stored record.
"""

from typing import Annotated, Literal

import msgspec

PHASES = frozenset(["charter", "lot", "shuffle", "shares", "commit", "reveal", "adjust", "play", "seal"])


class RulesV1(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A map with all of these keys, in this order."""

    rounds: Literal["up-down", "down-up"] | None
    max_cards: Annotated[int, msgspec.Meta(le=10)]
    trump: Literal["one", "none", "setesdal"]
    scoring: Literal["standard", "zero-five", "squares"]
    made: Annotated[tuple[int, ...], msgspec.Meta(max_length=11)] | None
    missed: Annotated[tuple[int, ...], msgspec.Meta(max_length=10)] | None
    opp_ned: bool
    vri_points: int
    knockout: bool
    hints: bool
    turn_seconds: int | None
