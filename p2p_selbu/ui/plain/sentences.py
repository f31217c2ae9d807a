"""Puts cards, hands and the table into words. A screen reader makes little of ♥ or of columns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from p2p_selbu.client.notices import FoundTable
from p2p_selbu.errors import Problem
from p2p_selbu.game.cards import TEN, Card
from p2p_selbu.game.events import Out, Play, Score, Seat
from p2p_selbu.game.round import Round
from p2p_selbu.game.standings import in_danger, ranking
from p2p_selbu.game.trick import is_doske
from p2p_selbu.game.view import Ask, Move, View
from p2p_selbu.ui import describe
from p2p_selbu.ui.texts import Texts


def rank(card: Card, texts: Texts) -> str:
    return str(card.rank) if card.rank <= TEN else texts(f"plain.rank.{card.rank}")


def move(move: Move, texts: Texts) -> str:
    return (
        texts("plain.card", suit=move.suit, rank=rank(move, texts)) if isinstance(move, Card) else str(move)
    )


def either(moves: Iterable[Move], texts: Texts) -> str:
    *most, last = (move(each, texts) for each in moves)
    return texts("plain.or", most=most, last=last) if most else last


def by_suit(cards: Iterable[Card], texts: Texts) -> str:
    """List cards suit by suit, as in `clubs 7, king; hearts 2`."""
    return "; ".join(
        f"{texts.suit(suit)} {', '.join(rank(card, texts) for card in same)}"
        for suit, same in groupby(sorted(cards), key=lambda card: card.suit)
    )


def problem(problem: Problem, texts: Texts) -> str:
    """Give a problem's text, with any cards in it spelled out."""

    def spoken(fact: object) -> object:
        if isinstance(fact, Card):
            return move(fact, texts)
        if isinstance(fact, tuple) and fact and all(isinstance(each, Card) for each in fact):
            return either(fact, texts)
        return fact

    return texts(problem.key, **{name: spoken(fact) for name, fact in problem.facts.items()})


def trump(round_: Round, texts: Texts) -> str:
    match round_.trump:
        case (under, over):
            return texts("plain.trump.two", under=under.suit, over=over.suit)
        case (only,):
            return texts("plain.trump", suit=only.suit)
    if round_.shown:
        return texts("plain.trump.picture", card=move(round_.shown[0], texts))
    return texts("plain.trump.none")


def needs(round_: Round, seat: Seat, texts: Texts) -> str:
    if round_.is_bust(seat):
        return texts("plain.needs.bust")
    count = round_.needs(seat)
    return texts("plain.needs", count=count) if count else texts("plain.needs.none")


def found_table(table: FoundTable, texts: Texts) -> str:
    notes = describe.found_notes(table, texts)
    return texts("plain.found", host=table.host, notes=notes, address=table.addresses[0])


@dataclass(frozen=True, slots=True)
class Sentences:
    """Describes the game in sentences, as one seat sees it."""

    view: View
    texts: Texts

    @property
    def round(self) -> Round:
        assert self.view.game.round is not None
        return self.view.game.round

    def name(self, seat: Seat) -> str:
        return self.view.game.players[seat]

    def names(self, seats: Iterable[Seat]) -> str:
        return describe.names(seats, self.view.game, self.texts, self.view.seat)

    def about(self, seat: Seat, key: str, /, **facts: object) -> str:
        """Fill in a sentence about a seat. The reader's own seat gets the entry `<key>.you`."""
        return describe.about(seat, key, self.view.game, self.texts, self.view.seat, **facts)

    def heading(self) -> str:
        round_, rounds = self.round, len(self.view.game.hand_sizes)
        size = self.texts("plain.round", round=round_.number, rounds=rounds, count=round_.cards)
        deals, leads = self.about(round_.dealer, "plain.deals"), self.about(round_.order[0], "plain.leads")
        if round_.rules.lead == "highest-bid":
            leads = self.texts("plain.leads.highest-bid")
        return f"{size} {deals} {leads}"

    def hand(self, *, with_doske: bool = True) -> list[str]:
        lines = [trump(self.round, self.texts)]
        if self.view.hand:
            lines.append(self.texts("plain.hand", cards=by_suit(self.view.hand, self.texts)))
        foreheads = dict(enumerate(self.view.foreheads))
        seen = [Play(seat, card) for seat in self.round.order if (card := foreheads.get(seat)) is not None]
        if seen:
            lines.append(self.texts("plain.foreheads", cards=self.plays(seen)))
        elif self.round.is_forehead and not self.round.bids:
            lines.append(self.texts("plain.foreheads.unseen"))
        doske = [card for card in self.view.hand if is_doske(card, self.round.trump)]
        if doske and with_doske:
            lines.append(self.texts("plain.doske", cards=by_suit(doske, self.texts)))
        return lines

    def bids(self) -> list[str]:
        bids = [f"{self._who(seat)} {self.round.bid(seat)}" for seat in self.round.order]
        return [self.texts("plain.bids", bids=bids), self.balance()]

    def balance(self) -> str:
        return describe.balance(self.round, self.texts)

    def tally(self) -> str:
        counts = [
            self.texts(
                "plain.tricks-of-bid",
                name=self._who(seat),
                tricks=self.round.tricks(seat),
                bid=self.round.bid(seat),
            )
            for seat in self.round.order
        ]
        return self.texts("plain.tally", counts=counts)

    def plays(self, plays: Sequence[Play]) -> str:
        return ", ".join(f"{self._who(play.seat)} {move(play.card, self.texts)}" for play in plays)

    def question(self, ask: Ask) -> list[str]:
        round_, seat, texts = self.view.game.round, self.view.seat, self.texts
        assert round_ is not None and seat is not None
        seconds = self.view.game.rules.turn_seconds
        clock = f" {texts('plain.ask.clock', count=seconds)}" if seconds else ""
        if ask.what == "bid":
            key = "plain.ask.bid" if round_.hooked_bid is None else "plain.ask.bid.hooked"
            return [*self._heard(), texts(key, cards=round_.cards, bid=round_.hooked_bid) + clock]
        if ask.what == "adjust":
            return [texts("plain.ask.adjust", bid=round_.bid(seat), legal=either(ask.legal, texts)) + clock]
        if not round_.trick:
            choice = texts("plain.ask.lead")
        elif any(card.suit == round_.led for card in self.view.hand):
            choice = texts("plain.ask.follow", legal=either(ask.legal, texts))
        else:
            choice = texts("plain.ask.void", suit=round_.led)
        lines = [texts("plain.hand", cards=by_suit(self.view.hand, texts))]
        return [*lines, f"{trump(round_, texts)} {needs(round_, seat, texts)}", choice + clock]

    def points(self, score: Score) -> str:
        points = [f"{self._who(seat)} {gain}" for seat, gain in enumerate(score.points) if gain is not None]
        return self.texts("plain.points", round=score.round, points=points)

    def standings(self) -> str:
        game = self.view.game
        totals = [f"{self._who(seat)} {game.totals[seat]}{self._if_out(seat)}" for _, seat in ranking(game)]
        return self.texts("plain.standings", totals=totals)

    def danger(self) -> list[str]:
        danger = in_danger(self.view.game)
        return [describe.danger(danger, self.view.game, self.texts, self.view.seat)] if danger else []

    def sheet(self) -> list[str]:
        """Give the score sheet as a sentence for each round, since columns make no sense read aloud."""
        game = self.view.game
        lines = []
        for score, size in zip(game.sheet, game.hand_sizes, strict=False):
            changes = (each for each in game.seated if each.round == score.round and each.how != "moved")
            lines += [describe.seated(each, game, self.texts, self.view.seat) for each in changes]
            entries = " ".join(
                self._entry(score, seat) for seat, bid in enumerate(score.bids) if bid is not None
            )
            lines.append(self.texts("plain.sheet.round", round=score.round, count=size, entries=entries))
        return [
            *(lines or [self.texts("plain.sheet.empty")]),
            *describe.early(game, self.texts),
            self.standings(),
        ]

    def _entry(self, score: Score, seat: Seat) -> str:
        outcome = "charged" if seat in score.charged else "made" if score.made(seat) else "missed"
        return self.texts(
            f"plain.sheet.{outcome}",
            name=self._who(seat, capital=True),
            bid=score.bids[seat],
            tricks=score.tricks[seat],
            points=self.texts("describe.end.total", count=score.points[seat]),
            total=score.totals[seat],
        )

    def chart(self) -> list[str]:
        """Give a line for each seat, with its place in the standings after each round."""
        game = self.view.game
        places: dict[Seat, list[int | None]] = {seat: [] for seat in range(len(game.players))}
        for played, score in enumerate(game.sheet, 1):
            gone = tuple(Out(seat, "left") for seat, bid in enumerate(score.bids) if bid is None)
            for place, seat in ranking(replace(game, sheet=game.sheet[:played], out=gone, seated=())):
                places[seat] += [] if score.bids[seat] is None else [place]
        return [
            self.texts("plain.chart", name=self._who(seat, capital=True), places=places[seat] or "-")
            for seat in places
        ]

    def seating(self) -> str:
        game = self.view.game
        seats = [
            f"{seat + 1} {name}{self._if_you(seat)}{self._if_out(seat) or self._if_held(seat)}"
            for seat, name in enumerate(game.players)
        ]
        return " ".join([self.texts("plain.seating", seats=seats), *describe.phone_seats(game, self.texts)])

    def pos(self) -> list[str]:
        seat = self.view.seat
        if seat is None or seat not in self.round.seats:
            return []
        pos, anti = self.name(self.round.pos(seat)), self.name(self.round.anti_pos(seat))
        return [self.texts("plain.pos.both" if pos == anti else "plain.pos", pos=pos, anti=anti)]

    def table(self) -> list[str]:
        """Describe all that the full screen keeps on view: the seats, the standings and the open round."""
        round_ = self.view.game.round
        lines = [self.seating(), self.standings(), *self.danger()]
        if round_ is None:
            return lines
        lines += [*self.pos(), self.heading(), *self.hand()]
        if not round_.bids:
            return [*lines, *self._heard(), *self.yet_to_bid(round_.order)]
        lines += [self.balance(), self.tally()]
        if round_.trick:
            lines.append(self.texts("plain.on-the-table", plays=self.plays(round_.trick)))
        due = round_.turn if round_.adjuster is None else round_.adjuster
        return lines if due is None else [*lines, self.about(due, "plain.turn")]

    def yet_to_bid(self, seats: Iterable[Seat]) -> list[str]:
        late = [self._who(seat) for seat in seats if seat not in self.round.committed]
        return [self.texts("plain.yet-to-bid", names=self.texts.listed(late))] if late else []

    def _heard(self) -> list[str]:
        bids = [f"{self._who(each.seat)} {each.bid}" for each in self.round.heard]
        return [self.texts("plain.bids-so-far", bids=bids)] if bids else []

    def _who(self, seat: Seat, *, capital: bool = False) -> str:
        you = self.texts("describe.you")
        return self.name(seat) if seat != self.view.seat else you.capitalize() if capital else you

    def _if_you(self, seat: Seat) -> str:
        return f" ({self.texts('describe.you')})" if seat == self.view.seat else ""

    def _if_held(self, seat: Seat) -> str:
        return f" ({self.texts('plain.held')})" if describe.is_held(self.view.game, seat) else ""

    def _if_out(self, seat: Seat) -> str:
        out = self.view.game.why_out(seat)
        return f" ({describe.why_out(out, self.texts)})" if out else ""
