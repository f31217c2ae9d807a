"""Who pays whom after an evening. Only people pay and win, and money is counted in whole øre."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import floor
from typing import TypeVar

from p2p_selbu.game.events import Seat
from p2p_selbu.game.state import Game

EVENING_GAP = 8 * 3600  # seconds from one game's start to the next that make a new evening

_Amount = TypeVar("_Amount", int, Fraction)


@dataclass(frozen=True, slots=True)
class Payment:
    """One person pays another."""

    payer: str
    payee: str
    ore: int


def evening_start(starts: Sequence[int]) -> int:
    """The index at which the last evening begins among these start times, which are in rising order."""
    gaps = (at for at in range(1, len(starts)) if starts[at] - starts[at - 1] >= EVENING_GAP)
    return max(gaps, default=0)


def points_won(game: Game) -> dict[Seat, Fraction]:
    """What each person has won in a finished game, or owes if it is negative. The sum is zero.

    A seat is settled once, with its last person, also if a bot held it for them.
    """
    people = game.people
    gone = {out.seat for out in game.out if out.why != "knockout"}
    stayed = [seat for seat in people if seat not in gone]
    # As in the game itself, the knocked-out cannot win while another person is still in.
    contenders = [seat for seat in stayed if seat in game.seats] or stayed
    if not contenders:
        return dict.fromkeys(people, Fraction(0))
    best = max(game.totals[seat] for seat in contenders)
    owed = {
        seat: _behind_when_gone(game, seat, people) if seat in gone else max(0, best - game.totals[seat])
        for seat in people
    }
    winners = [seat for seat in contenders if game.totals[seat] == best]
    share = Fraction(sum(owed.values()), len(winners))
    return {seat: share if seat in winners else Fraction(-owed[seat]) for seat in people}


def _behind_when_gone(game: Game, seat: Seat, people: Sequence[Seat]) -> int:
    """How far the seat was behind the best person after its last round, or on coming if it had none."""
    came = {each.seat: each.round for each in game.seated if each.how == "late"}
    finished = (score.round for score in game.sheet if score.bids[seat] is not None)
    if not (last := max(finished, default=came.get(seat, 1) - 1)):
        return 0
    score = game.sheet[last - 1]
    best = max((score.totals[each] for each in people if score.bids[each] is not None), default=None)
    return 0 if best is None else max(0, best - game.totals[seat])


def in_ore(points: Mapping[str, Fraction], rate: Fraction) -> dict[str, int]:
    """Turn points into whole øre, at `rate` kroner a point.

    Those nearest the next øre are rounded up, until the sum is zero again.
    """
    exact = {name: won * rate * 100 for name, won in points.items()}
    ore = {name: floor(amount) for name, amount in exact.items()}
    for name in sorted(ore, key=lambda name: (ore[name] - exact[name], name))[: -sum(ore.values())]:
        ore[name] += 1
    return ore


def best_first(won: Mapping[str, _Amount]) -> dict[str, _Amount]:
    return dict(sorted(won.items(), key=lambda item: (-item[1], item[0])))


def payments(balances: Mapping[str, int]) -> list[Payment]:
    """List the payments that settle these balances.

    The largest debt goes to the largest claim. Each payment clears someone, and the last clears two.
    """
    left, found = dict(sorted(balances.items())), []
    while any(left.values()):
        payer, payee = min(left, key=left.__getitem__), max(left, key=left.__getitem__)
        found.append(Payment(payer, payee, ore := min(-left[payer], left[payee])))
        left[payer] += ore
        left[payee] -= ore
    return found
