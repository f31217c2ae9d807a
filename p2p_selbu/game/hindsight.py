"""What everybody held, worked out afterwards: in a finished round every card has been played."""

from collections.abc import Iterable

from p2p_selbu.game.cards import Card
from p2p_selbu.game.events import Deal, GameEvent, Play, Score, Seat


def hands(events: Iterable[GameEvent]) -> dict[int, dict[Seat, tuple[Card, ...]]]:
    """The sorted hands as dealt, by round number, for each round that was scored."""
    rounds = {}
    played: dict[Seat, list[Card]] = {}
    for event in events:
        match event:
            case Deal():
                played = {seat: [] for seat in event.seats}
            case Play():
                played[event.seat].append(event.card)
            case Score():
                rounds[event.round] = {seat: tuple(sorted(cards)) for seat, cards in played.items()}
    return rounds
