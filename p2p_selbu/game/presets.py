"""The rules of some well-known tables, by name."""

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
