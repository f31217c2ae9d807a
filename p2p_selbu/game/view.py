"""What one seat can see: the public game and its own hand. Screens and bots get nothing more."""

from dataclasses import dataclass, replace
from typing import Literal

from p2p_selbu.errors import CommandRefused
from p2p_selbu.game import engine
from p2p_selbu.game.cards import Card
from p2p_selbu.game.events import Deal, GameEvent, Out, Play, Result, Seat, Start
from p2p_selbu.game.state import Game
from p2p_selbu.game.trick import legal_cards

Move = int | Card  # a bid, an adjusted bid, or a card


@dataclass(frozen=True, slots=True)
class Ask:
    """A choice that a seat must make now."""

    what: Literal["bid", "adjust", "card"]
    legal: tuple[Move, ...]


@dataclass(frozen=True, slots=True)
class View:
    """The public game, and one seat's hand."""

    game: Game
    seat: Seat | None  # None for a spectator
    hand: tuple[Card, ...] = ()  # sorted, and not yet played
    foreheads: tuple[Card | None, ...] = ()  # by seat: the others' cards in a forehead round, until they fall

    @classmethod
    def begin(cls, start: Start) -> "View":
        return cls(Game.begin(start), start.seat)

    def after(self, event: GameEvent) -> "View":
        hand, foreheads = self.hand, self.foreheads
        match event:
            case Start():
                return View.begin(event)
            case Deal():
                hand, foreheads = event.hand or (), event.foreheads
            case Play():
                hand = tuple(card for card in hand if card != event.card)
                foreheads = tuple(None if card == event.card else card for card in foreheads)
            case Out() | Result():
                hand, foreheads = (), ()
        return replace(self, game=self.game.after(event), hand=hand, foreheads=foreheads)

    @property
    def ask(self) -> Ask | None:
        """The choice that this seat owes now, if any."""
        round_ = self.game.round
        if round_ is None or self.seat not in round_.seats:
            return None
        if self.seat not in round_.committed and round_.bidder in (None, self.seat):
            return Ask("bid", round_.legal_bids)
        if self.seat == round_.adjuster:
            return Ask("adjust", round_.legal_adjustments)
        if self.seat == round_.turn and not round_.is_forehead:
            return Ask("card", legal_cards(self.hand, round_.led))
        return None

    def check(self, move: Move) -> None:
        """Raise a `Problem` that says why, unless the move answers `ask`."""
        ask, round_ = self.ask, self.game.round
        if ask is None or round_ is None or self.seat is None:
            raise CommandRefused("move.not-your-turn")
        if not isinstance(move, Card):
            if ask.what == "card":
                raise CommandRefused("move.card-wanted")
            if ask.what == "bid":
                engine.check_bid(round_, move)
            else:
                engine.adjust(self.game, self.seat, move)
        elif ask.what != "card":
            raise CommandRefused("move.bid-wanted")
        elif move not in self.hand:
            raise CommandRefused("move.not-held", card=move)
        elif move not in ask.legal:
            raise CommandRefused("move.follow-suit", suit=round_.led, legal=ask.legal)
