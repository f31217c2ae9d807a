"""The house rules that a table agrees on, and the hand sizes and points that follow from them."""

from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, Literal

from p2p_selbu.errors import InvalidInput
from p2p_selbu.game.cards import DECK, Suit

MIN_SEATS = 2
MAX_SEATS = 10
MAX_CLASSIC_SEATS = 5
USUAL_CARDS = 10  # the largest hand by default, and the largest that anyone is knocked out for
MAX_CARDS = 13
MAX_TRUMP_LIST = 32
MAX_POINTS = 10_000
MAX_TURN_SECONDS = 3600
MAX_STAKE = 1_000_000  # øre a point

Rounds = Literal["up-down", "down-up", "down", "up"]
Middle = Literal["twice", "once", "each"]
Bidding = Literal["together", "in-turn", "hook"]
Mover = Literal["highest", "first"]
Lead = Literal["first", "highest-bid"]
Dealer = Literal["left", "worst-miss"]
Scoring = Literal["standard", "zero-five", "squares", "tricks"]

# The trump rules that show cards, and how many each shows. Any other is a list of `LISTED_TRUMPS`.
SHOWN_TRUMPS = {"one": 1, "setesdal": 2, "pictures-none": 1}
LISTED_TRUMPS = {**{suit.name.lower(): suit for suit in Suit}, "none": None}


@dataclass(frozen=True, slots=True, kw_only=True)
class HouseRules:
    """The rules of one table. The defaults are plain Selbu-whist."""

    rounds: Rounds | None = None  # None until the number of seats decides it
    max_cards: int = USUAL_CARDS
    trump: str = "one"  # one of `SHOWN_TRUMPS`, or a list such as "clubs,none"
    scoring: Scoring = "standard"
    made: tuple[int, ...] | None = None
    missed: tuple[int, ...] | None = None
    opp_ned: bool = False
    vri_points: int | None = 0  # None: a perfect vri scores as any other miss
    knockout: bool = True
    hints: bool = False
    turn_seconds: int | None = None
    bidding: Bidding = "together"
    mover: Mover = "highest"
    forehead: bool = False
    middle: Middle = "twice"
    lead: Lead = "first"
    dealer: Dealer = "left"
    stake: int | None = None  # øre a point

    @property
    def kroner(self) -> Decimal | None:
        """The stake in kroner a point."""
        return None if self.stake is None else Decimal(self.stake) / 100

    @property
    def vri_off(self) -> bool:
        return self.vri_points is None

    def check(self) -> None:
        """Raise a `Problem` that names the first value which makes no sense."""
        _check_range("--max-cards", self.max_cards, 1, MAX_CARDS)
        _check_range("--vri-points", self.vri_points or 0, 0, MAX_POINTS)
        if self.stake is not None and not 1 <= self.stake <= MAX_STAKE:
            raise InvalidInput("rules.stake-out-of-range", high=MAX_STAKE // 100)
        if self.turn_seconds is not None:
            _check_range("--turn-seconds", self.turn_seconds, 1, MAX_TURN_SECONDS)
        lists = ("--made", self.made, MAX_CARDS + 1), ("--missed", self.missed, MAX_CARDS)
        for option, values, longest in lists:
            if values is not None and not 1 <= len(values) <= longest:
                raise InvalidInput("rules.list-length", option=option, longest=longest)
            for value in values or ():
                _check_range(option, value, -MAX_POINTS, MAX_POINTS)
        listed = self.trump.split(",")
        if self.trump not in SHOWN_TRUMPS and not LISTED_TRUMPS.keys() >= set(listed):
            raise InvalidInput("rules.no-such-trump", text=self.trump)
        if len(listed) > MAX_TRUMP_LIST:
            raise InvalidInput("rules.long-trump-list", longest=MAX_TRUMP_LIST)
        if self.bidding == "hook" and self.opp_ned:
            raise InvalidInput("rules.hook-and-opp-ned")

    def changed(self, **fields: Any) -> "HouseRules":
        """These rules with some fields changed. Raises a `Problem` if the result makes no sense."""
        if "scoring" in fields:
            # Lists left over from before would hide the scoring that was just asked for.
            fields = {"made": None, "missed": None} | fields
        rules = replace(self, **fields)
        rules.check()
        return rules

    def for_seats(self, seats: int) -> "HouseRules":
        """The same rules, with the order of the rounds chosen for this many seats if it was left open."""
        usual: Rounds = "up-down" if seats <= MAX_CLASSIC_SEATS else "down-up"
        return replace(self, rounds=self.rounds or usual)

    def hand_sizes(self, seats: int) -> tuple[int, ...]:
        """The cards in each round of a game that starts with this many seats."""
        fits = min(self.max_cards, len(DECK) // seats)
        top = max(fits, min(self.max_cards, USUAL_CARDS)) if self.knockout else fits
        times = {"twice": 2, "once": 1, "each": seats}[self.middle]
        match self.for_seats(seats).rounds:
            case "up":
                return tuple(range(1, top + 1))
            case "down":
                return tuple(range(fits, 0, -1))
            case "up-down":
                return (*range(1, top), *[top] * times, *range(top - 1, 0, -1))
            case _:
                return (*range(fits, 1, -1), *[1] * times, *range(2, top + 1))

    def is_forehead(self, cards: int) -> bool:
        """Whether in a round of this size each seat sees every card but its own."""
        return self.forehead and cards == 1

    def vri_score(self, tricks: int) -> int:
        """What a perfect vri scores in place of its miss. Points for tricks taken are kept."""
        return (self.vri_points or 0) + (0 if self.missed else self._for_tricks(tricks))

    def points(self, bid: int, tricks: int) -> int:
        """What a seat scores for this bid and these tricks, unless it has a perfect vri."""
        if tricks != bid:
            return self.miss_points(bid, tricks)
        if self.made:
            return _from_list(self.made, bid)
        if self.scoring == "squares":
            return 10 + bid * bid
        return 5 if self.scoring == "zero-five" and bid == 0 else 10 + bid

    def miss_points(self, bid: int, tricks: int) -> int:
        """What a miss scores. A bid that was made, and is charged as a miss, counts as one trick off."""
        off = max(1, abs(tricks - bid))
        return _from_list(self.missed, off - 1) if self.missed else self._for_tricks(tricks)

    def _for_tricks(self, tricks: int) -> int:
        return tricks if self.scoring == "tricks" else 0


def _from_list(values: tuple[int, ...], place: int) -> int:
    if place < len(values):
        return values[place]
    step = values[-1] - values[-2] if len(values) > 1 else 0
    return values[-1] + step * (place - len(values) + 1)


def _check_range(option: str, value: int, low: int, high: int) -> None:
    if not low <= value <= high:
        raise InvalidInput("rules.out-of-range", option=option, value=value, low=low, high=high)
