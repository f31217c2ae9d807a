"""Table talk: when words such as ryk, vri and metthet are called."""

from collections.abc import Iterable, Sequence

from p2p_selbu.game.events import Call, Score, Seat
from p2p_selbu.game.round import Round


def after_trick(round_: Round) -> list[Call]:
    before = round_.after_tricks(len(round_.taken) - 1)
    fresh = [seat for seat in _bust(round_) if not before.is_bust(seat)]
    calls = [Call("ryk", seat) for seat in fresh]
    if fresh and fresh == [on_the_vri(round_)]:
        calls.append(Call("vri", fresh[0]))
    if _metthet(round_) and not _metthet(before):
        calls.append(Call("metthet"))
    if _likevekt(round_) and not _likevekt(before):
        calls.append(Call("likevekt"))
    return calls


def at_score(round_: Round, charged: Sequence[Seat] = ()) -> list[Call]:
    """The calls at the end of a round: stå, flat-out and perfect vri.

    The charged score a miss whatever they did, so they get neither a stå nor a perfect vri.
    """
    if made := [seat for seat in round_.seats if round_.needs(seat) == 0]:
        return [Call("staa", seat) for seat in made if seat not in charged]
    vri = perfect_vri(round_)
    return [Call("flat-out")] + ([] if vri is None or vri in charged else [Call("perfect-vri", vri)])


def at_end(sheet: Sequence[Score], seats: Iterable[Seat]) -> list[Call]:
    calls = []
    for seat in seats:
        made = sum(score.made(seat) for score in sheet)
        if made in (0, len(sheet)):
            calls.append(Call("perfect" if made else "anti-perfect", seat))
    return calls


def on_the_vri(round_: Round) -> Seat | None:
    """The seat that went bust first, alone, with tricks left."""
    for count in range(1, min(len(round_.taken), round_.cards - 1) + 1):
        if bust := _bust(round_.after_tricks(count)):
            return bust[0] if len(bust) == 1 else None
    return None


def perfect_vri(round_: Round) -> Seat | None:
    """In a finished round, the seat on the vri if everybody missed."""
    return on_the_vri(round_) if len(_bust(round_)) == len(round_.seats) else None


def is_sjobaep(seat: Seat, named_by: Iterable[Seat], seats: Iterable[Seat]) -> bool:
    others = set(seats) - {seat}
    return 2 * len(others.intersection(named_by)) > len(others)


def _bust(round_: Round) -> list[Seat]:
    return [seat for seat in round_.seats if round_.is_bust(seat)]


def _is_under_way(round_: Round) -> bool:
    return 0 < len(round_.taken) < round_.cards


def _metthet(round_: Round) -> bool:
    return _is_under_way(round_) and sum(round_.needs(seat) != 0 for seat in round_.seats) <= 1


def _likevekt(round_: Round) -> bool:
    bust = _bust(round_)
    needed = sum(round_.needs(seat) for seat in round_.seats if seat not in bust)
    return _is_under_way(round_) and len(bust) == 1 and needed == round_.tricks_left
