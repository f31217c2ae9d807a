"""What each version of the protocol can do. Other code asks this table, and compares no version numbers.

A released row never changes. Every table id hashes the bytes of its rules, so their shapes are kept apart
from `HouseRules`: a new rule there changes no stored record, and needs a new row here.
"""

from dataclasses import fields
from typing import Annotated, Literal, NamedTuple

import msgspec

from p2p_selbu.game.rules import HouseRules


class RulesV1(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The house rules of version 1: a map with all of these keys, in this order."""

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


class RulesV2(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The house rules of version 2: a map with all of these keys, in this order."""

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


class RulesV3(RulesV2, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The house rules of version 3: those of version 2, where `vri_points` may be nil, and then the stake."""

    vri_points: int | None  # type: ignore[assignment]
    stake: int | None


class Version(NamedTuple):
    """The abilities of a table of one protocol version, and of a program that speaks no later one."""

    rules: type[msgspec.Struct]
    phases: frozenset[str]
    is_release_1: bool = False  # the "old release" of frames, texts and JSON lines
    can_change_roster: bool = True  # it has musters, knocks and replies, and a game can have several tables
    hashes_disputes: bool = True  # an epoch's hash covers whose removal is disputed
    charges_owners: bool = True  # the owner of a bot that goes out scores a made bid as a miss
    has_rematch_polls: bool = True  # after a game, everyone answers polls and gives a name in their own
    shares_evening: bool = True  # it has the appended fields: lasting keys, tonight's games and a club
    can_finish_early: bool = True  # a muster can end the game, or give a held seat to another key


_FIRST_PHASES = frozenset(
    ["charter", "lot", "shuffle", "shares", "commit", "reveal", "adjust", "play", "seal"]
)
_LATER_PHASES = _FIRST_PHASES | {"muster", "key", "show", "bid", "open"}

VERSIONS = {
    1: Version(
        RulesV1,
        _FIRST_PHASES,
        is_release_1=True,
        can_change_roster=False,
        hashes_disputes=False,
        charges_owners=False,
        has_rematch_polls=False,
        shares_evening=False,
        can_finish_early=False,
    ),
    2: Version(RulesV2, _LATER_PHASES, shares_evening=False, can_finish_early=False),
    3: Version(RulesV3, _LATER_PHASES),
}


def newest() -> int:
    """Give the newest version that we speak. A table has its own, in its charter."""
    return max(VERSIONS)


def is_newest(version: int) -> bool:
    return version == newest()


def is_enough(version: int, needed: int) -> bool:
    """Whether a link or a journal of this version can serve a table that needs `needed`."""
    return version >= needed


def oldest_for(rules: HouseRules) -> int:
    """Give the oldest version that can carry these rules."""
    return min(version for version in VERSIONS if not unknown_rules(version, rules))


def unknown_rules(version: int, rules: HouseRules) -> list[str]:
    """List the fields of `rules` whose values a table of this version cannot have."""
    known = {field.name: field.type for field in msgspec.structs.fields(VERSIONS[version].rules)}

    def is_known(name: str, value: object) -> bool:
        try:
            carried = msgspec.convert(value, known[name]) if name in known else getattr(HouseRules(), name)
        except msgspec.ValidationError:
            return False
        return bool(value == carried)

    return [
        field.name for field in fields(HouseRules) if not is_known(field.name, getattr(rules, field.name))
    ]
