"""The command `settle`, and the dates that it takes, as people type them."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Annotated

from p2p_selbu.cli import console
from p2p_selbu.cli.options import CommonOptions, JsonOption
from p2p_selbu.errors import InvalidInput
from p2p_selbu.ui.options.house_rules import Option
from p2p_selbu.ui.options.values import kroner, tidy
from p2p_selbu.ui.texts.words import meanings, pattern


def read_date(flag: str, text: str) -> datetime:
    """Reads a local date: `2026-12-24`, `24.12.26`, `24. des`, `Dec 24 2026`, `i går 18:00` or `aug`."""
    at_the_end = re.compile(rf"(?:^|,? |t)(?:{pattern('date.at')} ?)?(\d\d?):(\d\d)(?::\d\d)?$")
    clock, typed = at_the_end.search(tidy(text)), at_the_end.sub("", tidy(text))
    with suppress(ValueError, OverflowError):
        day = date.today() if clock and not typed else _day(flag, text, typed)
        return datetime.combine(day, time(int(clock[1]), int(clock[2])) if clock else time())
    raise InvalidInput("settle.not-a-date", option=flag, text=text)


def _day(flag: str, text: str, typed: str) -> date:
    today = date.today()
    for word, days in meanings("days-ago").items():
        if word.replace(" ", "") == typed.replace(" ", ""):
            return today - timedelta(int(days))
    parts = re.split(r"[-./, ]+", re.sub(rf"(?<=\d){pattern('date.ordinals')}\b", "", typed))
    years = [part for part in parts if re.fullmatch(r"\d{4}", part)]
    if len(parts) - len(years) < 2 and (years or typed.isalpha()):  # a year or a month, from its first day
        parts = ["1", next((part for part in parts if part not in years), "1"), *years]
    elif len(parts) == 1:
        return date.fromisoformat(typed)
    elif len(parts[0]) == 4 and parts[0].isdigit() and len(parts) == 3:
        parts.reverse()
    elif parts[0].isalpha():
        parts[:2] = parts[1], parts[0]
    elif "/" in typed and parts[1].isdigit():
        first, second = int(parts[0]), int(parts[1])
        if first != second and max(first, second) <= 12:
            raise InvalidInput("settle.day-or-month", option=flag, text=text)
        parts[:2] = str(max(first, second)), str(min(first, second))
    day, month, *year = parts
    named = (number for start, number in meanings("month").items() if month.startswith(start))
    number = int(next(named, month))
    if not year:  # the last time that the day came round
        return date(today.year - ((number, int(day)) > (today.month, today.day)), number, int(day))
    [digits] = year
    return date(int(digits) + (2000 if len(digits) == 2 else 0), number, int(day))


SinceOption = Annotated[datetime | None, Option("--since", "DATE", read_date)]


@console.printing()
def settle(
    *,
    rate: Annotated[Decimal | None, Option("--rate", "KR", kroner)] = None,
    since: SinceOption = None,
    json: JsonOption = False,
    common: CommonOptions,
) -> None:
    from p2p_selbu.ui.reports import settlement

    settlement.show(common.folder(), common.texts(), rate=rate, since=since, as_json=json)
