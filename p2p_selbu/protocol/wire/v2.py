"""What version 2 has: more house rules, bids in turn, forehead rounds and changes of roster."""

from typing import Annotated, Literal

import msgspec

from p2p_selbu.protocol.wire import v1

PHASES = v1.PHASES | {"muster", "key", "show", "bid", "open"}


class RulesV2(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A map with all of these keys, in this order."""

    rounds: Literal["up-down", "down-up", "down", "up"] | None
    max_cards: Annotated[int, msgspec.Meta(le=13)]
    trump: str
    scoring: Literal["standard", "zero-five", "squares", "tricks"]
    made: Annotated[tuple[int, ...], msgspec.Meta(max_length=14)] | None
    missed: Annotated[tuple[int, ...], msgspec.Meta(max_length=13)] | None
    opp_ned: bool
    vri_points: int
    knockout: bool
    hints: bool
    turn_seconds: int | None
    bidding: Literal["together", "in-turn", "hook"]
    mover: Literal["highest", "first"]
    forehead: bool
    middle: Literal["twice", "once", "each"]
    lead: Literal["first", "highest-bid"]
    dealer: Literal["left", "worst-miss"]
