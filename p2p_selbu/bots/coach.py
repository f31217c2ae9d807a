"""Hints during a game, and the costliest moves after it, judged by what the player could see.

The judge is the strong bot. It is imported when first asked, because it loads numpy.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

from p2p_selbu.bots import blunders
from p2p_selbu.bots.compact_view import CompactView
from p2p_selbu.bots.reasons import Reason, reason
from p2p_selbu.game import hindsight
from p2p_selbu.game.cards import Card
from p2p_selbu.game.events import Adjusted, Bid, Bids, Deal, GameEvent, Play, Score, Seat, Seated, Start
from p2p_selbu.game.holders import first_names
from p2p_selbu.game.state import Game
from p2p_selbu.game.view import Move, View
from p2p_selbu.text import same_name

MISTAKES_EACH = 3
_CANDIDATES_EACH = 5
_LEAST_COST = 0.08  # of the points at stake in a bid; less is within the judge's own error
_QUICK, _THOROUGH = 2_000, 10_000  # imagined cards


@dataclass(frozen=True, slots=True)
class Advice:
    """A hint: the move that the strong bot would make."""

    move: Move
    chance: float  # of making the bid, from 0 to 1, if every later hint is followed too
    reason: Reason


@dataclass(frozen=True, slots=True)
class Mistake:
    """A move that was made, and a better one."""

    index: int  # of the Bid, Bids, Adjusted or Play among the events
    round: int
    seat: Seat
    move: Move
    better: Move
    cost: float  # in expected points
    reason: Reason | None = None  # for the better move, worded for whoever had to choose


@dataclass(frozen=True, slots=True)
class _Decision:
    """A move from a finished game, with what its player could see."""

    index: int
    round: int
    seat: Seat
    view: View
    position: CompactView
    choice: int


def hint(view: View, rng: Random) -> Advice:
    from p2p_selbu.bots.strong import search

    position = CompactView.of(view)
    best = search.choose(position, rng)
    # Fresh deals, since those that picked the move would overrate it.
    chance, move = search.weigh(position, (best,), rng, _THOROUGH)[best].chance, position.as_move(best)
    return Advice(move, chance, reason(view, move))


def review(
    events: Sequence[GameEvent], progress: Callable[[int, int], None] | None = None
) -> tuple[Mistake, ...]:
    """Find each player's few costliest moves, in the order played.

    Every choice is first judged quickly. Some of those that look worst were only unlucky in the guessed
    deals, so they are judged again, at length and on fresh deals, and only that verdict counts.
    """
    decisions = [decision for decision in _decisions(events) if len(decision.position.legal) > 1]
    seats = sorted({decision.seat for decision in decisions})
    mistakes: list[Mistake] = []
    done, total = 0, len(decisions) + len(seats)

    def advance() -> None:
        nonlocal done
        done += 1
        if progress:
            progress(done, total)

    for seat in seats:
        candidates = []
        for decision in (decision for decision in decisions if decision.seat == seat):
            if quick := _judge(decision, _QUICK):
                candidates.append((quick.cost, decision))
            advance()
        candidates.sort(key=lambda candidate: -candidate[0])
        found = filter(None, (_judge(decision, _THOROUGH) for _, decision in candidates[:_CANDIDATES_EACH]))
        mistakes += sorted(found, key=lambda mistake: -mistake.cost)[:MISTAKES_EACH]
        advance()
    return tuple(sorted(mistakes, key=lambda mistake: (mistake.index, mistake.seat)))


def made_by(name: str | None, mistakes: Sequence[Mistake], events: Sequence[GameEvent]) -> list[Mistake]:
    """Pick the mistakes that were made under this name, the costliest first."""
    names, made = dict(enumerate(first_names(events))), []
    for index, event in enumerate(events):
        if isinstance(event, Seated):
            names[event.seat] = event.name
        made += [each for each in mistakes if each.index == index and same_name(names[each.seat], name or "")]
    return sorted(made, key=lambda mistake: -mistake.cost)


def _judge(decision: _Decision, work: int) -> Mistake | None:
    from p2p_selbu.bots.strong import aims, search

    position, choice = decision.position, decision.choice
    others = blunders.distinct(position, (choice, *blunders.sensible(position)))[1:]
    if position.bids and others:
        if _cannot_matter(position):
            return None
        others = tuple(search.preferences(position, others))[:2]
    if not others:
        return None
    outlooks = search.weigh(position, (choice, *others), Random(f"{decision.index}/{work}"), work)
    own = outlooks[choice]
    # Points given up to take more from the rivals are not lost.
    costs = {m: min(outlooks[m].points - own.points, outlooks[m].worth - own.worth) for m in others}
    better = max(others, key=costs.__getitem__)
    if costs[better] < _LEAST_COST * aims.stake(position):
        return None
    move = position.as_move
    why = reason(decision.view, move(better))
    return Mistake(
        decision.index, decision.round, decision.seat, move(choice), move(better), costs[better], why
    )


def _cannot_matter(position: CompactView) -> bool:
    """Whether the seat is bust, and scores the same whatever it does."""
    rules = position.rules
    return position.is_bust and not rules.missed and not rules.vri_points and rules.scoring != "tricks"


def _decisions(events: Sequence[GameEvent]) -> Iterator[_Decision]:
    """Every move of the scored rounds, with the position that it was chosen in."""
    dealt = hindsight.hands(events)
    game: Game | None = None
    pending: list[tuple[int, Game, Seat, Move]] = []
    for index, event in enumerate(events):
        if isinstance(event, Start):
            game = Game.begin(event)
        assert game is not None
        match event:
            case Bids() if game.rules.bidding == "together":
                pending += [(index, game, s, bid) for s, bid in enumerate(event.bids) if bid is not None]
            case Bid() | Adjusted():
                pending.append((index, game, event.seat, event.bid))
            case Play() if game.round and not game.round.is_forehead:
                pending.append((index, game, event.seat, event.card))
            case Score():
                counted = (move for move in pending if move[2] not in event.charged)
                yield from (_decision(*move, dealt[event.round]) for move in counted)
            case Deal():
                pending = []
        game = game.after(event)


def _decision(
    index: int, game: Game, seat: Seat, move: Move, dealt: dict[Seat, tuple[Card, ...]]
) -> _Decision:
    round_ = game.round
    assert round_ is not None
    if not round_.bids and round_.bidder is None:
        game = replace(game, round=replace(round_, committed=frozenset()))
    gone = {play.card for trick in round_.taken for play in trick.plays}
    view = View(game, seat, tuple(card for card in dealt[seat] if card not in gone))
    seen, choice = hindsight.as_seen(view, dealt), move.number if isinstance(move, Card) else move
    return _Decision(index, round_.number, seat, seen, CompactView.of(seen), choice)
