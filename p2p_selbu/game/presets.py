"""The rules of some well-known tables, by name."""

from dataclasses import replace

from p2p_selbu.game.rules import HouseRules

PRESETS = {
    "selbu": HouseRules(),
    "setesdal": HouseRules(trump="setesdal"),
    "bondebridge": HouseRules(trump="pictures-none", opp_ned=True, mover="first"),
    "plump": HouseRules(
        rounds="down-up", middle="each", bidding="hook", trump="none", lead="highest-bid", scoring="zero-five"
    ),
    "oh-hell": HouseRules(rounds="down-up", middle="once", bidding="hook", scoring="tricks"),
}


def as_chosen(rules: HouseRules, seats: int) -> HouseRules:
    """Give a started game's rules with the order of the rounds open again, if it was only the default."""
    # A game does not say whether its order was chosen. Plump and Oh Hell choose theirs, at any table.
    is_chosen = any(
        each.rounds == rules.rounds and (each.middle == rules.middle or each.bidding == rules.bidding)
        for each in PRESETS.values()
    )
    unsettled = replace(rules, rounds=None)
    return unsettled if unsettled.for_seats(seats) == rules and not is_chosen else rules
