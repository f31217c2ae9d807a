"""What everybody held, worked out afterwards: in a finished round every card has been played."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from p2p_selbu.game.cards import Card
from p2p_selbu.game.events import Deal, GameEvent, Play, Score, Seat
from p2p_selbu.game.view import View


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


def as_seen(view: View, dealt: Mapping[Seat, tuple[Card, ...]]) -> View:
    """The view as its seat really saw it: in a forehead round, with the others' cards and not its own."""
    if not (view.game.round and view.game.round.is_forehead):
        return view
    others = {seat: hand[0] for seat, hand in dealt.items() if seat != view.seat}
    return replace(view, hand=(), foreheads=tuple(map(others.get, range(len(view.game.players)))))
