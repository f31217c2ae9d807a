"""Who held which seat when, from a game's events."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from p2p_selbu.game.events import GameEvent, How, Score, Seat, Seated, Start


@dataclass(frozen=True, slots=True)
class Holder:
    """A person or a bot, for as long as it held one seat."""

    seat: Seat
    name: str  # the seat's, at the time
    how: How | None  # None for one who was there from the start
    run_by: str | None  # for a bot, the name of the person who ran it
    rounds: tuple[int, ...] = ()  # those that it finished


def first_names(events: Sequence[GameEvent]) -> tuple[str, ...]:
    """By seat, the name of its first holder. A retold `Start` has that of the last."""
    assert isinstance(events[0], Start)
    givers = {each.seat: each.before for each in reversed(events) if isinstance(each, Seated) and each.before}
    return tuple(givers.get(seat) or name for seat, name in enumerate(events[0].players))


def holders(events: Sequence[GameEvent]) -> list[Holder]:
    """List everyone who has held a seat, seat by seat and oldest first."""
    start, names = events[0], first_names(events)
    assert isinstance(start, Start)
    by_seat = {
        seat: [Holder(seat, names[seat], None, None if owner is None else names[owner])]
        for seat, owner in enumerate(start.owners[: len(names) - start.late])
    }
    arrivals: list[Seated] = []
    for event in (*events, None):
        if isinstance(event, Seated):
            arrivals.append(event)
            continue
        # A bot may be seated just before the person who runs it.
        now = {seat: held[-1].name for seat, held in by_seat.items()} | {e.seat: e.name for e in arrivals}
        for each in arrivals:
            run_by = None if each.owner is None else now[each.owner]
            by_seat.setdefault(each.seat, []).append(Holder(each.seat, each.name, each.how, run_by))
        arrivals = []
        if isinstance(event, Score):
            for seat, held in by_seat.items():
                if event.bids[seat] is not None:
                    held[-1] = replace(held[-1], rounds=(*held[-1].rounds, event.round))
    return [holder for seat in sorted(by_seat) for holder in by_seat[seat]]
