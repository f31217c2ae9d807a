"""Reports who pays whom: for `selbu-p2p settle`, and as the evening's running score on the screens."""

import json
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

from p2p_selbu.client.notices import Evening, Status
from p2p_selbu.game import settlement
from p2p_selbu.store import tonight
from p2p_selbu.store.history import bill, evening, stats
from p2p_selbu.ui.reports import disputes, league
from p2p_selbu.ui.terminal.columns import aligned
from p2p_selbu.ui.texts import Texts


def show(home: Path, texts: Texts, *, rate: Decimal | None, since: datetime | None, as_json: bool) -> None:
    """Print the evening's bill, or this laptop's sum of its games since a date."""
    found, same, complaints = league.read(home, texts)
    for complaint in [*complaints, *map(texts.problem, () if since else tonight.FILE.problems(home))]:
        print(complaint, file=sys.stderr)
    own, now, left_out = tonight.read(home), int(time.time()), []
    if since:
        found = found.since(since)
        result = bill.own(found.games, same)
        finished = {past.table for past in found.endings if stats.is_settled(past.game)}
        disputed = tuple(found.disputes(past for past in found.games if past.table in finished))
    else:
        result = evening.to_settle(own, found, same, now)
        disputed = evening.disputes(own, found, result, now)
        left_out = evening.left_out(own, found, result, now)
    noted = [
        *disputes.notes(disputed, texts),
        *_sentences((*result.notes, *(() if rate else result.stake_notes)), texts),
        *(
            texts(
                "settle.left-out",
                when=texts.when(past.started),
                names=[past.game.players[s] for s in past.game.people],
            )
            for past in left_out
        ),
    ]
    if result.missing:
        noted[:0] = texts("settle.missing", count=len(result.missing)), texts("settle.missing-advice")
    balances = result.balances(Fraction(rate) if rate else None)
    if as_json:
        games = [past.hash for past in result.settled]
        more = {"notes": noted, "missing": result.missing, "agreed": result.is_agreed}
        print(
            json.dumps(
                {"games": games, **money_json(balances.items(), settlement.payments(balances)), **more}
            )
        )
        return
    if result.won:
        noted[:0] = _lines(result, balances, rate, texts)
    elif since:
        noted.insert(0, texts("settle.none-since", since=format(since, texts("describe.date-format"))))
    elif not result.missing:
        noted.insert(0, texts("settle.none-tonight" if result.is_agreed else "settle.none"))
    print(*noted, sep="\n")


def evening_lines(evening: Evening, texts: Texts) -> list[str]:
    """Give all that a screen says of the evening."""
    paid, noted = payment_lines(evening, texts), note_lines(evening, texts)
    return [score_line(evening, texts), *paid, *noted, *hint_lines(evening, texts)]


def score_line(evening: Evening, texts: Texts) -> str:
    """Give the running score, `The evening after 2 games: Ola +4, Kari -4.`, or say what is missing."""
    if evening.missing:
        return texts("settle.missing", count=evening.missing)
    in_kroner = [
        f"{name} {texts('settle.kroner', amount=_signed(ore, texts))}" for name, ore in evening.kroner
    ]
    scores = in_kroner or [f"{name} {league.signed(points, texts)}" for name, points in evening.points]
    return texts(
        "settle.running-own" if evening.is_own else "settle.running", count=evening.games, scores=scores
    )


def payment_lines(evening: Evening, texts: Texts) -> list[str]:
    """Say who owes whom: in kroner if a game has a stake, or else in points."""
    if evening.missing:
        return []
    if evening.kroner:
        return _payments(evening.due, texts)
    return [
        texts("settle.owes", payer=each.payer, payee=each.payee, count=each.ore / 100, points=points)
        for each in evening.payments
        for points in [_amount(Decimal(each.ore) / 100, texts, "f")]
    ] or [texts("settle.even")]


def note_lines(evening: Evening, texts: Texts) -> list[str]:
    return [*disputes.notes(evening.disputes, texts), *_sentences(evening.notes, texts)]


def mark_lines(evening: Evening, texts: Texts) -> list[str]:
    """Give one short line in place of the notes, for a screen with no room for them."""
    if evening.disputes:
        return [texts("dispute.evening")]
    return [texts("settle.has-notes")] if evening.notes else []


def hint_lines(evening: Evening, texts: Texts) -> list[str]:
    return [texts("settle.for-money")] if evening.payments and not evening.kroner else []


def money_json(ore: Iterable[tuple[str, int]], payments: Iterable[settlement.Payment]) -> dict[str, object]:
    return {"balances": {name: won / 100 for name, won in ore}, "payments": payments_json(payments)}


def payments_json(payments: Iterable[settlement.Payment]) -> list[dict[str, object]]:
    return [{"from": each.payer, "to": each.payee, "amount": each.ore / 100} for each in payments]


def _lines(result: bill.Bill, balances: dict[str, int], rate: Decimal | None, texts: Texts) -> Iterator[str]:
    games = result.settled
    stakes = (
        [rate]
        if rate
        else sorted({each for past in games if (each := past.game.rules.kroner)} or {Decimal(1)})
    )
    shown = texts.listed(_amount(each, texts, ".2f" if each == round(each, 2) else "f") for each in stakes)
    if not result.is_agreed:
        yield texts("settle.own")
    first, last = (texts.when(past.started) for past in (games[0], games[-1]))
    yield texts("settle.heading", count=len(games), first=first, last=last, rate=shown)
    yield from aligned([("", name, _signed(ore, texts)) for name, ore in balances.items()], left=(1,))
    yield from _payments(settlement.payments(balances), texts)


def _payments(payments: Sequence[settlement.Payment], texts: Texts) -> list[str]:
    return [
        texts(
            "settle.pays", payer=each.payer, payee=each.payee, amount=_amount(Decimal(each.ore) / 100, texts)
        )
        for each in payments
    ] or [texts("settle.even")]


def _sentences(notes: Iterable[Status], texts: Texts) -> list[str]:
    return [texts(note.key, **note.facts) for note in notes]


def _signed(ore: int, texts: Texts) -> str:
    return _amount(Decimal(ore) / 100, texts, "+.2f" if ore else ".2f")


def _amount(amount: Decimal, texts: Texts, form: str = ".2f") -> str:
    return format(amount, form).replace(".", texts("describe.decimal-sign"))
