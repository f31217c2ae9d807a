"""The moves of a game. Each takes the state and gives the events that follow, or a `Problem`.

The engine sees no hands. That a card is held and follows suit is `View.check`'s business for our
own seats, and is proved to the referee by the others.
"""

from collections.abc import Mapping, Sequence

from p2p_selbu.errors import CommandRefused
from p2p_selbu.game import talk
from p2p_selbu.game.cards import Card
from p2p_selbu.game.events import (
    Adjusted,
    Bid,
    Bids,
    BySeat,
    Charged,
    Deal,
    GameEvent,
    Out,
    Play,
    Result,
    Score,
    Seat,
    Trick,
)
from p2p_selbu.game.round import Round, balance
from p2p_selbu.game.state import Game
from p2p_selbu.game.trick import Trump, trump_of


def deal(game: Game, shown: Trump) -> Deal:
    """Make the event that deals the next round. `shown` are the cards that `draw_trump` turned up."""
    number = len(game.sheet) + 1
    trump = trump_of(game.rules.trump, number, shown)
    return Deal(number, game.hand_sizes[number - 1], game.order[0], game.seats, trump, shown=shown)


def check_bid(round_: Round, bid: int) -> None:
    if bid == round_.hooked_bid:
        raise CommandRefused("move.hooked", bid=bid, cards=round_.cards)
    if bid not in round_.legal_bids:
        raise CommandRefused("move.bid-range", bid=bid, cards=round_.cards)


def bid_in_turn(game: Game, seat: Seat, bid: int) -> list[GameEvent]:
    round_ = _open_round(game)
    if seat != round_.bidder:
        raise CommandRefused("move.not-your-turn")
    check_bid(round_, bid)
    game = game.after(made := Bid(seat, bid))
    if (round_ := _open_round(game)).bidder is not None:
        return [made]
    return [made, reveal(game, {each.seat: each.bid for each in round_.heard})]


def reveal(game: Game, bids: Mapping[Seat, int]) -> Bids:
    round_ = _open_round(game)
    for seat in round_.seats:
        check_bid(round_, bids[seat])
    by_seat = _by_seat(game, bids)
    return Bids(by_seat, balance(by_seat, round_.cards))


def adjust(game: Game, seat: Seat, bid: int) -> Adjusted:
    round_ = _open_round(game)
    if seat != round_.adjuster:
        raise CommandRefused("move.not-your-turn")
    if bid not in round_.legal_adjustments:
        raise CommandRefused("move.adjust-by-one", bid=round_.bid(seat), legal=round_.legal_adjustments)
    return Adjusted(seat, bid)


def play(game: Game, seat: Seat, card: Card) -> list[GameEvent]:
    if seat != _open_round(game).turn:
        raise CommandRefused("move.not-your-turn")
    events: list[GameEvent] = [Play(seat, card)]
    round_ = _open_round(game.after(*events))
    if round_.trick_is_full:
        events.append(Trick(round_.winning.seat))
        events += talk.after_trick(_open_round(game.after(*events)))
    return events


def play_foreheads(game: Game, cards: Mapping[Seat, Card]) -> list[GameEvent]:
    """Play every card of a forehead round, in the usual order, once the bids are in."""
    events: list[GameEvent] = []
    while (seat := _open_round(game).turn) is not None:
        events += (played := play(game, seat, cards[seat]))
        game = game.after(*played)
    return events


def score(game: Game, unlucky: Sequence[Seat]) -> list[GameEvent]:
    """Score a played round, with its calls and knockouts.

    `unlucky` is the round's lot: the first in it loses a tie for last place.
    """
    round_ = _open_round(game)
    tricks = {seat: round_.tricks(seat) for seat in round_.seats}
    points = {seat: game.rules.points(round_.bid(seat), tricks[seat]) for seat in round_.seats}
    if (vri := talk.perfect_vri(round_)) is not None and not game.rules.vri_off:
        points[vri] = game.rules.vri_score(tricks[vri])
    charged = tuple(seat for seat in game.charged if seat in round_.seats)
    for seat in charged:
        points[seat] = game.rules.miss_points(round_.bid(seat), tricks[seat])
    totals = tuple(total + points.get(seat, 0) for seat, total in enumerate(game.totals))
    scored = Score(
        round_.number, round_.bids, _by_seat(game, tricks), _by_seat(game, points), totals, charged
    )
    return [scored, *talk.at_score(round_, charged), *_knockouts(game.after(scored), unlucky)]


def charge(game: Game, outs: Sequence[Out]) -> list[Charged]:
    """Charge each owner who stays while their bot is put out.

    A bot cannot crash alone, so its owner has forced the redeal.
    """
    staying = game.after(*outs).seats
    owners = ((game.owners[out.seat], out.seat) for out in outs)
    return [Charged(owner, bot) for owner, bot in owners if owner is not None and owner in staying]


def finish(game: Game) -> list[GameEvent]:
    """The titles and the result of a game that `is_over`. One that ends early gives no titles."""
    totals = game.totals
    if not (game.is_played_out or game.ends_early):
        return [Result(totals, (), (None,) * len(totals), 0, complete=False)]
    best = max(totals[seat] for seat in game.seats)
    ranked = [*game.seats, *(out.seat for out in game.out if out.why == "knockout")]
    differences = {seat: max(0, best - totals[seat]) for seat in ranked}
    winners = tuple(seat for seat in game.seats if totals[seat] == best)
    margin = sum(differences.values())
    result = Result(
        totals, winners, _by_seat(game, differences), margin, complete=True, early=game.ends_early
    )
    if game.ends_early:
        return [result]
    return [*talk.at_end(game.sheet, (seat for seat in game.seats if seat not in game.late_seats)), result]


def _knockouts(game: Game, unlucky: Sequence[Seat]) -> list[Out]:
    last_first = sorted(game.seats, key=lambda seat: (game.merit(seat), unlucky.index(seat)))
    return [Out(seat, "knockout") for seat in last_first[: game.knockouts_after(len(game.sheet))]]


def _by_seat(game: Game, values: Mapping[Seat, int]) -> BySeat:
    return tuple(values.get(seat) for seat in range(len(game.players)))


def _open_round(game: Game) -> Round:
    assert game.round is not None
    return game.round
