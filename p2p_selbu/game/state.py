"""A game's public state: the score sheet, who is out, and the round on the table."""

from dataclasses import dataclass, replace
from typing import assert_never

from p2p_selbu.game.cards import DECK
from p2p_selbu.game.events import (
    Adjusted,
    Bid,
    Bids,
    BySeat,
    Call,
    Committed,
    Deal,
    GameEvent,
    Out,
    Play,
    Result,
    Score,
    Seat,
    Start,
    Trick,
)
from p2p_selbu.game.round import Round, Taken, clockwise
from p2p_selbu.game.rules import MIN_SEATS, HouseRules


@dataclass(frozen=True, slots=True)
class Game:
    """The public state of one game. `after` gives the state that follows some events."""

    rules: HouseRules
    players: tuple[str, ...]
    owners: BySeat
    deal_from: Seat  # the next dealer is the first seat still in, counting from here
    sheet: tuple[Score, ...] = ()
    out: tuple[Out, ...] = ()
    round: Round | None = None  # None between a score and the next deal
    titles: tuple[Call, ...] = ()
    result: Result | None = None

    @classmethod
    def begin(cls, start: Start) -> "Game":
        return cls(start.rules, start.players, start.owners, start.dealer)

    @property
    def hand_sizes(self) -> tuple[int, ...]:
        return self.rules.hand_sizes(len(self.players))

    @property
    def seats(self) -> tuple[Seat, ...]:
        """Those still in."""
        gone = {out.seat for out in self.out}
        return tuple(seat for seat in range(len(self.players)) if seat not in gone)

    @property
    def order(self) -> tuple[Seat, ...]:
        """Those still in, from the dealer of the open or coming round."""
        return clockwise(self.seats, self.deal_from)

    @property
    def totals(self) -> tuple[int, ...]:
        return self.sheet[-1].totals if self.sheet else (0,) * len(self.players)

    @property
    def is_played_out(self) -> bool:
        return len(self.sheet) == len(self.hand_sizes)

    @property
    def is_over(self) -> bool:
        return self.is_played_out or len(self.seats) < MIN_SEATS

    def knockouts_after(self, round_number: int) -> int:
        """How many of those still in must go when that round is scored, so that the next hand fits."""
        later = self.hand_sizes[round_number:]
        return max(0, len(self.seats) - len(DECK) // later[0]) if later else 0

    def bids_made(self, seat: Seat) -> int:
        return sum(score.made(seat) for score in self.sheet)

    def merit(self, seat: Seat) -> tuple[int, int]:
        """A knockout takes the seat with the least of this. A lot breaks ties."""
        return self.totals[seat], self.bids_made(seat)

    def why_out(self, seat: Seat) -> Out | None:
        return next((out for out in self.out if out.seat == seat), None)

    def after(self, *events: GameEvent) -> "Game":
        game = self
        for event in events:
            game = game._after(event)
        return game

    def _after(self, event: GameEvent) -> "Game":
        match event:
            case Start():
                return Game.begin(event)
            case Deal():
                dealt = Round(
                    event.round, event.cards, event.dealer, event.seats, event.trump, self.rules, event.shown
                )
                return replace(self, round=dealt)
            case Committed() | Bid() | Bids() | Adjusted() | Play() | Trick():
                return replace(self, round=self._round_after(event))
            case Call(term="perfect" | "anti-perfect" | "sjobaep"):
                return replace(self, titles=(*self.titles, event))
            case Call():
                return self
            case Score():
                return replace(
                    self, sheet=(*self.sheet, event), round=None, deal_from=self._next_dealer(event)
                )
            case Out():
                return replace(self, out=(*self.out, event), round=None)
            case Result():
                return replace(self, result=event, round=None)
            case _:
                assert_never(event)

    def _next_dealer(self, score: Score) -> Seat:
        left = self.order[0] + 1
        if self.rules.dealer == "left":
            return left
        return max(
            clockwise(self.seats, left),
            key=lambda seat: abs((score.tricks[seat] or 0) - (score.bids[seat] or 0)),
        )

    def _round_after(self, event: Committed | Bid | Bids | Adjusted | Play | Trick) -> Round:
        round_ = self.round
        assert round_ is not None
        match event:
            case Committed():
                return replace(round_, committed=round_.committed | {event.seat})
            case Bid():
                return round_.with_bid(event)
            case Bids():
                return round_.with_bids(event.bids)
            case Adjusted():
                return round_.with_adjustment(event.seat, event.bid)
            case Play():
                return replace(round_, trick=(*round_.trick, event))
            case Trick():
                return replace(round_, taken=(*round_.taken, Taken(round_.trick, event.winner)), trick=())
