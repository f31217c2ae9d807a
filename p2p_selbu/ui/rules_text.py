"""Puts house rules, a stake and the length of a game into short phrases, for every screen and report."""

import math
from collections.abc import Sequence
from dataclasses import replace

from p2p_selbu.game.cards import DECK
from p2p_selbu.game.presets import EARLIER_PRESETS, PRESETS
from p2p_selbu.game.rules import LISTED_TRUMPS, MIN_SEATS, SHOWN_TRUMPS, HouseRules
from p2p_selbu.ui.options.house_rules import Rule, in_order
from p2p_selbu.ui.texts import Texts

# Guesses, for telling how long a game takes: to deal, bid and score a round, and to play one card.
_ROUND_SECONDS, _PERSON_SECONDS, _BOT_SECONDS = 20, 4.5, 1.3


def house_rules(rules: HouseRules, texts: Texts, seats: int | None = None) -> list[str]:
    """List in short phrases the preset, if one matches, and all that differs from plain Selbu-whist.

    For a game that has started, give its `seats`: by then the usual order of the rounds is filled in.
    """
    usual = HouseRules().for_seats(seats) if seats else HouseRules()
    name = preset_name(rules, seats)
    phrases = [texts(f"describe.preset.{name}")] if name else []
    for rule in in_order("rounds", "middle", "max_cards", "trump", "bidding", "lead", "dealer"):
        if getattr(rules, rule.field) != getattr(usual, rule.field) and (
            rules.rounds or rule.name != "rounds"
        ):
            phrases += _phrases(rule, rules, texts)
    return phrases or [texts("describe.preset.selbu")]


def _phrases(rule: Rule, rules: HouseRules, texts: Texts) -> list[str]:
    """Describe a rule that is not as usual. Only one that depends on other rules needs a case of its own."""
    match rule.name, getattr(rules, rule.field):
        case "middle", _ if rules.rounds in ("up", "down"):
            return []
        case "trump", kind:
            return [_trump(kind, texts)]
        case "scoring", kind if rules.made or (kind == "tricks" and rules.missed):
            return []  # with points of its own for a miss, what is left of `tricks` is 10 + bid
        case "made", points if rules.scoring == "tricks" and not rules.missed:
            return [texts("rules.made.is", points=_points(points)), texts("rules.scoring.is.tricks-missed")]
        case "opp_ned", _ if rules.mover == "first":
            return [texts("rules.opp-ned.is.first")]
        case "mover", _:
            return []
        case "vri_points", None:
            return [texts("rules.vri-points.is.off")]
        case "stake", ore:
            return [texts("rules.stake.is", amount=stake(ore, texts))]
        case _, str(choice):
            return [texts(f"{rule.key}.is.{choice}")]
        case _, tuple(points):
            return [texts(f"{rule.key}.is", points=_points(points))]
    return [texts(f"{rule.key}.is", count=getattr(rules, rule.field))]


def preset_name(rules: HouseRules, seats: int | None = None) -> str | None:
    """Find the built-in preset that these rules match, if any. Hints, a clock and a stake do not count."""
    game = replace(rules, hints=False, turn_seconds=None, stake=None)
    for name, preset in (*PRESETS.items(), *(EARLIER_PRESETS.items() if seats else ())):
        if game == preset or (seats and game == preset.for_seats(seats)):
            return name
    return None


def stake(ore: int, texts: Texts) -> str:
    """Write a stake in kroner: `2 kr`, or `0.50 kr`."""
    decimals = f"{texts('describe.decimal-sign')}{ore % 100:02}" if ore % 100 else ""
    return f"{ore // 100}{decimals} kr"


def length(rules: HouseRules, bots: Sequence[str | None], texts: Texts) -> str:
    """Estimate the game's length in words: `20 rounds, about 40 minutes`.

    `bots` is as in a lobby: a level for each bot, None for each person.
    """
    people = bots.count(None) + max(0, MIN_SEATS - len(bots))
    seats = max(MIN_SEATS, len(bots))
    sizes = rules.hand_sizes(seats)
    card_seconds = (people * _PERSON_SECONDS + (seats - people) * _BOT_SECONDS) / seats
    seconds = sum(_ROUND_SECONDS + size * min(seats, len(DECK) // size) * card_seconds for size in sizes)
    minutes = math.ceil(seconds / 60)
    time = texts("describe.minutes", count=minutes if minutes < 15 else 5 * round(minutes / 5))
    return texts("describe.length", count=len(sizes), time=time)


def _trump(rule: str, texts: Texts) -> str:
    if rule in (*SHOWN_TRUMPS, "none"):
        return texts(f"rules.trump.is.{rule}")
    suits = [LISTED_TRUMPS[word] for word in rule.split(",")]
    listed = [texts("rules.trump.is.none") if suit is None else texts.suit(suit) for suit in suits]
    return texts("rules.trump.is.listed", count=len(listed), suits="/".join(listed))


def _points(values: tuple[int, ...]) -> str:
    return "/".join(map(str, values)) + ("/…" if len(values) > 1 else "")
