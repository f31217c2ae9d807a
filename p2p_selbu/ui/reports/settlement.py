"""`selbu-p2p settle`: who pays whom for the last evening, or for all games since a date."""

import json
import sys
from collections.abc import Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

from p2p_selbu.game import settlement
from p2p_selbu.store.history import stats
from p2p_selbu.store.history.index import PastGame
from p2p_selbu.ui.reports import league
from p2p_selbu.ui.terminal.columns import aligned
from p2p_selbu.ui.texts import Texts


def show(home: Path, texts: Texts, *, rate: Decimal, since: datetime | None, as_json: bool) -> None:
    found, same, complaints = league.read(home, texts)
    for complaint in complaints:
        print(complaint, file=sys.stderr)
    games = [
        past for past in found.games if stats.result(past.game).complete and not stats.is_practice(past.game)
    ]
    if since:
        games = [past for past in games if datetime.fromtimestamp(past.started) >= since]
    else:
        games = games[settlement.evening_start([past.started for past in games]) :]
    balances = settlement.in_ore(stats.points_won(games, same), Fraction(rate))
    balances = dict(sorted(balances.items(), key=lambda item: (-item[1], item[0])))
    if as_json:
        print(json.dumps(_as_json(games, balances)))
    elif games:
        print(*_lines(games, balances, rate, texts), sep="\n")
    else:
        print(texts("settle.none-since", since=f"{since:%Y-%m-%d %H:%M}") if since else texts("settle.none"))


def _lines(games: Sequence[PastGame], balances: dict[str, int], rate: Decimal, texts: Texts) -> Iterator[str]:
    def kroner(amount: Decimal, form: str = ".2f") -> str:
        return format(amount, form).replace(".", texts("describe.decimal-sign"))

    first, last = (league.when(past.started) for past in (games[0], games[-1]))
    shown = kroner(rate, ".2f" if rate == round(rate, 2) else "f")
    yield texts("settle.heading", count=len(games), first=first, last=last, rate=shown)
    rows = [
        ("", name, kroner(Decimal(ore) / 100, "+.2f" if ore else ".2f")) for name, ore in balances.items()
    ]
    yield from aligned(rows, left=(1,))
    payments = settlement.payments(balances)
    for each in payments:
        yield texts("settle.pays", payer=each.payer, payee=each.payee, amount=kroner(Decimal(each.ore) / 100))
    if not payments:
        yield texts("settle.even")


def _as_json(games: Sequence[PastGame], balances: dict[str, int]) -> dict[str, object]:
    return {
        "games": [past.hash for past in games],
        "balances": {name: ore / 100 for name, ore in balances.items()},
        "payments": [
            {"from": each.payer, "to": each.payee, "amount": each.ore / 100}
            for each in settlement.payments(balances)
        ],
    }
