"""The rules of some well-known tables, by name."""

from dataclasses import replace

from p2p_selbu.game.rules import HouseRules

# Knockouts, and an order of rounds that turns with the size of the table, are Selbu's own.
_OTHER_GAME = HouseRules(knockout=False, rounds="down-up")

PRESETS = {
    "selbu": HouseRules(),
    "setesdal": HouseRules(trump="setesdal"),
    "bondebridge": _OTHER_GAME.changed(rounds="up-down", trump="pictures-none", opp_ned=True, mover="first"),
    "plump": _OTHER_GAME.changed(
        middle="each", bidding="hook", trump="none", lead="highest-bid", scoring="zero-five"
    ),
    "oh-hell": _OTHER_GAME.changed(middle="once", bidding="hook", scoring="tricks"),
}
# As release 2.0 had them. Games that were played so keep their names.
EARLIER_PRESETS = {
    "bondebridge": PRESETS["bondebridge"].changed(knockout=True, rounds=None),
    "plump": PRESETS["plump"].changed(knockout=True),
    "oh-hell": PRESETS["oh-hell"].changed(knockout=True),
}


def is_other_game(rules: HouseRules) -> bool:
    """Whether the rules bid as bondebridge, Plump or Oh Hell do, and like them knock nobody out."""
    games = {(each.knockout, each.bidding, each.mover) for each in PRESETS.values() if not each.knockout}
    return (rules.knockout, rules.bidding, rules.mover) in games


def as_chosen(rules: HouseRules, seats: int) -> HouseRules:
    """Give a started game's rules with the order of the rounds open again, if it was only the default."""
    # A game does not say whether its order was chosen. The other games' presets choose theirs, at any table.
    is_chosen = any(
        each.rounds == rules.rounds
        and getattr(each, rule) == getattr(rules, rule) != getattr(HouseRules(), rule)
        for each in PRESETS.values()
        for rule in ("middle", "bidding", "mover")
    )
    unsettled = replace(rules, rounds=None)
    return unsettled if unsettled.for_seats(seats) == rules and not is_chosen else rules
