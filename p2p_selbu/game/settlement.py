"""Who pays whom after an evening. Only people pay and win, and money is counted in whole øre."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import floor
from typing import TypeVar

from p2p_selbu.game.events import Seat
from p2p_selbu.game.state import Game

EVENING_GAP = 8 * 3600  # the seconds without play after which an evening is over

_Amount = TypeVar("_Amount", int, Fraction)


@dataclass(frozen=True, slots=True)
class Payment:
    """One person pays another."""

    payer: str
    payee: str
    ore: int


def last_evening(starts: Mapping[str, int], now: int) -> list[str]:
    """Pick the newest run of games with less than eight hours between their starts, oldest first.

    A run that begins after `now` is picked only if they all do.
    """
    runs: list[list[str]] = []
    for game in sorted(starts, key=starts.__getitem__):
        if not runs or starts[game] - starts[runs[-1][-1]] >= EVENING_GAP:
            runs.append([])
        runs[-1].append(game)
    return ([run for run in runs if starts[run[0]] <= now] or runs or [[]])[-1]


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


def in_ore(kroner: Mapping[str, Fraction]) -> dict[str, int]:
    """Round what each person has won or owes to whole øre.

    Those nearest the next øre are rounded up, until the sum is zero again.
    """
    exact = {name: won * 100 for name, won in kroner.items()}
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
