"""Hints during a game, and the costliest moves after it, judged by what the player could see."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

from p2p_selbu.bots.deals import guess_hands
from p2p_selbu.bots.position import Position
from p2p_selbu.bots.thumb import Thumb
from p2p_selbu.game import hindsight
from p2p_selbu.game.events import Adjusted, Bids, Deal, GameEvent, Play, Seat, Start
from p2p_selbu.game.state import Game
from p2p_selbu.game.view import Move, View

_MISTAKES_EACH = 3
_LEAST_COST = 1.0


@dataclass(frozen=True, slots=True)
class Advice:
    move: Move
    chance: float  # of making the bid, from 0 to 1


@dataclass(frozen=True, slots=True)
class Mistake:
    index: int  # of the Bids, Adjusted or Play among the events
    round: int
    seat: Seat
    move: Move
    better: Move
    cost: float  # in expected points


def hint(view: View, rng: Random) -> Advice:
    position = Position.of(view)
    outlooks = _weigh(position, rng)
    best = max(outlooks, key=outlooks.__getitem__)
    return Advice(best, outlooks[best][1])


def review(
    events: Sequence[GameEvent], progress: Callable[[int, int], None] | None = None
) -> tuple[Mistake, ...]:
    """Each player's few costliest moves, in the order played."""
    decisions = list(_decisions(events))
    found: dict[Seat, list[Mistake]] = {}
    for done, (index, view, move) in enumerate(decisions, 1):
        assert view.seat is not None and view.game.round is not None
        outlooks = _weigh(Position.of(view), Random(index))
        best = max(outlooks, key=outlooks.__getitem__)
        if (cost := outlooks[best][0] - outlooks[move][0]) >= _LEAST_COST:
            mistake = Mistake(index, view.game.round.number, view.seat, move, best, cost)
            found.setdefault(view.seat, []).append(mistake)
        if progress:
            progress(done, len(decisions))
    worst = [m for own in found.values() for m in sorted(own, key=lambda m: -m.cost)[:_MISTAKES_EACH]]
    return tuple(sorted(worst, key=lambda mistake: (mistake.index, mistake.seat)))


def _weigh(position: Position, rng: Random) -> dict[Move, tuple[float, float]]:
    thumb, me, deals = Thumb(position), position.me, 40
    guesses = [guess_hands(position, rng) for _ in range(deals)]
    outlooks = {}
    for move in position.legal:
        bids = list(position.bids) or [position.cards // position.seats] * position.seats
        if position.is_bidding:
            bids[me] = move
        took = [thumb.play_out(h, bids, first=None if position.is_bidding else move)[me] for h in guesses]
        points = sum(position.rules.points(bids[me], tricks) for tricks in took)
        outlooks[position.as_move(move)] = points / deals, took.count(bids[me]) / deals
    return outlooks


def _decisions(events: Sequence[GameEvent]) -> Iterator[tuple[int, View, Move]]:
    """Every move of the scored rounds, with the view that it was chosen from."""
    dealt = hindsight.hands(events)
    start = events[0]
    assert isinstance(start, Start)
    game = Game.begin(start)
    views: dict[Seat, View] = {}
    for index, event in enumerate(events):
        match event:
            case Deal():
                hands = dealt.get(event.round, {})
                views = {s: View(game, s).after(replace(event, hand=hand)) for s, hand in hands.items()}
            case Bids():
                yield from ((index, views[s], bid) for s in views if (bid := event.bids[s]) is not None)
            case Adjusted() if views:
                yield index, views[event.seat], event.bid
            case Play() if views:
                yield index, views[event.seat], event.card
        game = game.after(event)
        if isinstance(event, Bids | Adjusted | Play) or (views and game.round and game.round.bids):
            views = {seat: view.after(event) for seat, view in views.items()}
