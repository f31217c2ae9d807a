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
    Charged,
    Committed,
    Deal,
    GameEvent,
    Out,
    Play,
    Result,
    Score,
    Seat,
    Seated,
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
    seated: tuple[Seated, ...] = ()
    late: int = 0  # how many of the last seats are latecomers'
    to_come: int = 0  # how many of those are still empty, in a story that is told again
    cut_sizes: tuple[int, ...] = ()  # the hand sizes, once a latecomer has changed them
    charged: tuple[Seat, ...] = ()  # who scores the open or coming round as a miss
    via: tuple[str | None, ...] = ()  # as in `Start`; ask `via_of`
    ends_early: bool = False  # all have agreed that no more rounds are played

    @classmethod
    def begin(cls, start: Start) -> "Game":
        game = cls(start.rules, start.players, start.owners, start.dealer, via=start.via)
        return replace(game, late=start.late, to_come=start.late, cut_sizes=start.hand_sizes)

    @property
    def hand_sizes(self) -> tuple[int, ...]:
        return self.cut_sizes or self.rules.hand_sizes(len(self.players))

    @property
    def seats(self) -> tuple[Seat, ...]:
        """The seats that are still in."""
        gone = {out.seat for out in self.out}
        return tuple(seat for seat in self.seats_so_far if seat not in gone)

    @property
    def seats_so_far(self) -> range:
        """The seats that are in or out, without those of latecomers who have yet to come."""
        return range(len(self.players) - self.to_come)

    @property
    def starters(self) -> int:
        """How many began the game. The order of its rounds follows from this number."""
        return len(self.players) - self.late

    @property
    def roster_changed(self) -> bool:
        """Whether anyone came late, retired or gave up a seat. Merely going out is no such change."""
        return bool(self.seated) or any(out.is_retired for out in self.out)

    @property
    def people(self) -> tuple[Seat, ...]:
        """The seats that are a person's, also while a bot holds one for them."""
        held = {each.seat for each in self.seated if each.how in ("bot", "stand-in")}
        return tuple(seat for seat in self.seats_so_far if self.owners[seat] is None or seat in held)

    @property
    def is_solo(self) -> bool:
        """Whether one person has had only bots to play against."""
        return len(self.people) < 2

    @property
    def late_seats(self) -> range:
        return range(self.starters, len(self.players))

    @property
    def order(self) -> tuple[Seat, ...]:
        """The seats that are still in, clockwise from the dealer of the open or coming round."""
        return clockwise(self.seats, self.deal_from)

    @property
    def totals(self) -> tuple[int, ...]:
        totals = self.sheet[-1].totals if self.sheet else (0,) * len(self.players)
        new = {each.seat: each.total for each in self.seated if each.round > len(self.sheet)}
        return tuple(new.get(seat, total) for seat, total in enumerate(totals)) if new else totals

    @property
    def is_played_out(self) -> bool:
        return len(self.sheet) == len(self.hand_sizes)

    @property
    def is_over(self) -> bool:
        return self.is_played_out or self.ends_early or len(self.seats) < MIN_SEATS

    def without_their_bots(self, seats: tuple[Seat, ...]) -> tuple[Seat, ...]:
        """These seats, less the bots whose owner is among them."""
        return tuple(seat for seat in seats if self.owners[seat] not in seats)

    def knockouts_after(self, round_number: int) -> int:
        """How many of those still in must go when that round is scored, so that the next hand fits."""
        later = self.hand_sizes[round_number:]
        return max(0, len(self.seats) - len(DECK) // later[0]) if later else 0

    def rounds_scored(self, seat: Seat) -> int:
        return sum(score.bids[seat] is not None for score in self.sheet)

    def bids_made(self, seat: Seat) -> int:
        return sum(score.made(seat) for score in self.sheet)

    def merit(self, seat: Seat) -> tuple[int, int]:
        """The seat's total and its number of bids made.

        A knockout takes the lowest, and a lot breaks ties.
        """
        return self.totals[seat], self.bids_made(seat)

    def via_of(self, seat: Seat) -> str | None:
        """For a seat that is played on a phone, the name of the person whose laptop runs it."""
        return self.via[seat] if seat < len(self.via) else None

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
                sheet, dealer = (*self.sheet, event), self._next_dealer(event)
                return replace(self, sheet=sheet, round=None, deal_from=dealer, charged=())
            case Out():
                return replace(self, out=(*self.out, event), round=None)
            case Charged():
                return replace(self, charged=tuple(sorted({*self.charged, event.seat})))
            case Seated():
                return (self._with_new_seat() if event.how == "late" else self)._with_holder(event)
            case Result():
                return replace(self, result=event, round=None, ends_early=event.early)
            case _:
                assert_never(event)

    def _with_new_seat(self) -> "Game":
        if self.to_come:
            return replace(self, to_come=self.to_come - 1)
        played, fits = len(self.sheet), len(DECK) // (len(self.seats) + 1)
        return replace(
            self,
            players=(*self.players, ""),
            owners=(*self.owners, None),
            sheet=tuple(score.for_seats(len(self.players) + 1) for score in self.sheet),
            late=self.late + 1,
            cut_sizes=(*self.hand_sizes[:played], *(min(size, fits) for size in self.hand_sizes[played:])),
        )

    def _with_holder(self, event: Seated) -> "Game":
        at = event.seat
        via = tuple(event.via if seat == at else self.via_of(seat) for seat in range(len(self.players)))
        return replace(
            self,
            players=(*self.players[:at], event.name, *self.players[at + 1 :]),
            owners=(*self.owners[:at], event.owner, *self.owners[at + 1 :]),
            out=tuple(out for out in self.out if out.seat != at),
            seated=(*self.seated, event),
            via=via if self.via or event.via else (),
        )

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
