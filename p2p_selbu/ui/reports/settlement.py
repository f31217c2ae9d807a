"""Reports who pays whom: for `selbu-p2p settle`, and as the evening's running score on the screens."""

import json
import sys
from collections.abc import Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

from p2p_selbu.client.notices import Evening
from p2p_selbu.game import settlement
from p2p_selbu.store.history import stats
from p2p_selbu.store.history.evening import disputes, to_settle
from p2p_selbu.store.history.index import PastGame
from p2p_selbu.ui.reports import league
from p2p_selbu.ui.reports.disputes import notes
from p2p_selbu.ui.terminal.columns import aligned
from p2p_selbu.ui.texts import Texts


def show(home: Path, texts: Texts, *, rate: Decimal, since: datetime | None, as_json: bool) -> None:
    found, same, complaints = league.read(home, texts)
    for complaint in complaints:
        print(complaint, file=sys.stderr)
    games = to_settle(found.games, since)
    balances = settlement.best_first(settlement.in_ore(stats.points_won(games, same), Fraction(rate)))
    noted = list(notes(disputes(found, since), texts))
    if as_json:
        print(json.dumps(_as_json(games, balances) | {"notes": noted}))
        return
    if games:
        print(*_lines(games, balances, rate, texts), sep="\n")
    elif since:
        print(texts("settle.none-since", since=format(since, texts("describe.date-format"))))
    else:
        print(texts("settle.none"))
    for note in noted:
        print(note)


def score_line(evening: Evening, texts: Texts) -> str:
    """Give the running score in one line: `The evening after 2 games: Ola +44, Kari -11, Per -33.`"""
    scores = ", ".join(f"{name} {league.signed(points, texts)}" for name, points in evening.points)
    return texts("settle.running", count=evening.games, scores=scores)


def evening_lines(evening: Evening, texts: Texts) -> list[str]:
    """Give the running score, who pays whom at a krone a point, any disputes, and how to change the rate."""
    return [
        score_line(evening, texts),
        *payment_lines(evening.payments, texts),
        *notes(evening.disputes, texts),
        *([texts("settle.other-rate")] if evening.payments else []),
    ]


def payment_lines(payments: Sequence[settlement.Payment], texts: Texts) -> list[str]:
    """Give a line for each payment, or one line that says that there is none."""
    return [
        texts(
            "settle.pays", payer=each.payer, payee=each.payee, amount=_kroner(Decimal(each.ore) / 100, texts)
        )
        for each in payments
    ] or [texts("settle.even")]


def _lines(games: Sequence[PastGame], balances: dict[str, int], rate: Decimal, texts: Texts) -> Iterator[str]:
    first, last = (texts.when(past.started) for past in (games[0], games[-1]))
    shown = _kroner(rate, texts, ".2f" if rate == round(rate, 2) else "f")
    yield texts("settle.heading", count=len(games), first=first, last=last, rate=shown)
    rows = [
        ("", name, _kroner(Decimal(ore) / 100, texts, "+.2f" if ore else ".2f"))
        for name, ore in balances.items()
    ]
    yield from aligned(rows, left=(1,))
    yield from payment_lines(settlement.payments(balances), texts)


def _kroner(amount: Decimal, texts: Texts, form: str = ".2f") -> str:
    return format(amount, form).replace(".", texts("describe.decimal-sign"))


def _as_json(games: Sequence[PastGame], balances: dict[str, int]) -> dict[str, object]:
    return {
        "games": [past.hash for past in games],
        "balances": {name: ore / 100 for name, ore in balances.items()},
        "payments": [
            {"from": each.payer, "to": each.payee, "amount": each.ore / 100}
            for each in settlement.payments(balances)
        ],
    }
