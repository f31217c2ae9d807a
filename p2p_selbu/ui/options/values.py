"""Reads the values of options as people type them: in any language or case, or pasted from a chat.

Each reader takes the option's flag, for its error message, and the text. The command line, the lobby's
`set` and the rules editor all read with these.
"""

import math
import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from functools import cache

from p2p_selbu.bots.levels import LEVELS
from p2p_selbu.errors import InvalidInput
from p2p_selbu.game.rules import LISTED_TRUMPS, SHOWN_TRUMPS
from p2p_selbu.text import QUOTES, fold
from p2p_selbu.ui.texts import Language
from p2p_selbu.ui.texts.words import LANGUAGES, meanings, pattern, words

ValueReader = Callable[[str, str], object]  # the flag, and its value as typed

DASHES = "-‐‑‒–—―−﹘﹣－"
_DURATION = re.compile(r"(\d{1,9}(?:\.\d{1,9})?) ?([a-z]+)\.? ?")


def tidy(text: str) -> str:
    """Put text in lower case with plain letters and dashes, and strip quotes or a full stop around it."""
    plain = re.sub(f"[{DASHES}]", "-", unicodedata.normalize("NFKC", text.strip(QUOTES)))
    return fold(plain).lstrip(QUOTES + " ").rstrip(QUOTES + " .,!")


def bare(text: str) -> str:
    """Keep only the letters and digits, so that `Up/Down`, `up_down` and `updown` are one word."""
    return re.sub(r"[-_/&+,:> ]", "", tidy(text))


@cache
def spellings(place: str, *names: str) -> dict[str, str]:
    """Map every spelling of these names to the name: its own, and its words in that `place`.

    The spellings are as `bare` leaves them.
    """
    others = {bare(word): name for name in names for word in words(f"{place}.{name}")}
    return others | {bare(name): name for name in names}


def choice(*choices: str) -> Callable[[str, str], str]:
    def read(flag: str, text: str) -> str:
        if (chosen := spellings("choice", *choices).get(bare(text))) is None:
            raise InvalidInput("option.not-a-choice", option=flag, text=text, choices=choices)
        return chosen

    return read


level = choice(*LEVELS)
_trump_kind = choice(*SHOWN_TRUMPS, "none", "rotating")
_listed_trump = choice(*LISTED_TRUMPS)
TRUMPS = (*SHOWN_TRUMPS, "rotating", *LISTED_TRUMPS)


def language(flag: str, text: str) -> Language:
    """Read a language from its name, its code, or a locale such as `nb_NO.UTF-8`."""
    word = re.split(r"[-_.@ ]", tidy(text))[0]
    for code in LANGUAGES:
        if word == code or word in words("language.names", code):
            return code
    raise InvalidInput("option.not-a-choice", option=flag, text=text, choices=LANGUAGES)


def switch(flag: str, text: str) -> bool:
    states = {"1": "on", "0": "off"} | meanings("switch")
    if tidy(text) not in states:
        raise InvalidInput("option.not-on-or-off", option=flag, text=text)
    return states[tidy(text)] == "on"


def whole_number(flag: str, text: str) -> int:
    if re.fullmatch(r"[-+]?\d{1,3}[.,]\d{3}", tidy(text)):
        raise InvalidInput("option.thousands", option=flag, text=text)
    counted = pattern("around.counted")
    number = re.fullmatch(rf"([-+]?(?:\d{{1,18}}|\d{{1,3}} \d{{3}}))(?:[.,]0)?(?: ?{counted})?", tidy(text))
    if not number:
        raise InvalidInput("option.not-whole", option=flag, text=text)
    return int(number[1].replace(" ", ""))


def between(low: int, high: int) -> ValueReader:
    def read(flag: str, text: str) -> int:
        if not low <= (value := whole_number(flag, text)) <= high:
            raise InvalidInput("rules.out-of-range", option=flag, value=value, low=low, high=high)
        return value

    return read


def seconds(flag: str, text: str) -> float:
    """Read a duration as seconds: `90`, `90s`, `1,5 min`, `1m 30s` or `1:30`."""
    typed = re.sub(r"^(\d+):([0-5]\d)$", r"\1m\2s", tidy(text).replace(",", "."))
    units = {word: int(length) for word, length in meanings("seconds").items()}
    parts = _DURATION.findall(typed)
    try:
        is_duration = parts and not _DURATION.sub("", typed)
        value = sum(float(count) * units[unit] for count, unit in parts) if is_duration else float(typed)
    except (ValueError, KeyError):
        value = math.nan
    if not 0 <= value < math.inf:
        raise InvalidInput("option.not-seconds", option=flag, text=text)
    return value


def whole_seconds(flag: str, text: str) -> int:
    value = round(seconds(flag, text), 6)
    if value % 1:
        raise InvalidInput("option.not-whole", option=flag, text=text)
    return int(value)


def kroner(flag: str, text: str) -> Decimal:
    """Read an amount of kroner: `2`, `0,50`, `kr 2,-` or `50 øre`."""
    before, after = pattern("money.before"), f"{pattern('money.whole')}|{pattern('money.hundredth')}"
    number = r"\d{1,6}(?:\.\d{1,6})?|\.\d{1,6}"
    amount = re.fullmatch(rf"(?:{before}\.? ?)?({number})(?:\.-)? ?({after})?", tidy(text).replace(",", "."))
    if not amount or not Decimal(amount[1]):
        raise InvalidInput("settle.not-a-rate", option=flag, text=text)
    if re.fullmatch(r"[1-9]\d{0,2}\.\d00", amount[1]):
        raise InvalidInput("option.thousands", option=flag, text=text)
    return Decimal(amount[1]) / (100 if amount[2] in words("money.hundredth") else 1)


def stake(flag: str, text: str) -> int | None:
    """Read a stake as øre a point: `2`, `50 øre`, `1 kr a point`. A stake of 0 is no stake."""
    amount = re.sub(rf" ?(?:/|\b{pattern('money.per')} ) ?{pattern('money.point')}$", "", tidy(text))
    if re.fullmatch(r"(?:[a-z]+\.? ?)?0+(?:[.,](?:0+|-))? ?[a-z]*", amount):
        return None
    try:
        ore = kroner(flag, amount) * 100
    except InvalidInput as problem:
        raise InvalidInput(problem.key, option=flag, text=text) from None
    if ore % 1:
        raise InvalidInput("option.not-whole-ore", option=flag, text=text)
    return int(ore)


def points(flag: str, text: str) -> tuple[int, ...]:
    """Read a `--made` or `--missed` list: `10,15`, `-5, -15`, `10; 15`, `[10 15]` or `10 og 15`."""
    typed = re.sub(rf" ?(?:[;/]|,? {pattern('around.and')} ) ?", ",", tidy(text).strip("[]() "))
    if re.search(r"\d ?- \d|\d-\d", typed):
        raise InvalidInput("option.dash-in-list", option=flag, text=text)
    if re.search(r"\d[, ]0\d\d\b", typed):
        raise InvalidInput("option.thousands", option=flag, text=text)
    items = typed.replace("- ", "-").removesuffix(",").split(",")
    numbers = [number for item in items for number in item.split() or [""]]
    # `int` alone would read the slip `1_0` as ten.
    if not all(re.fullmatch(r"[+-]?\d{1,40}", number) for number in numbers):
        raise InvalidInput("rules.list-unreadable", option=flag, text=text)
    return tuple(map(int, numbers))


def trump(flag: str, text: str) -> str:
    """Read a kind of trump, or the suits round by round: `spades`, `kløver, ingen`, `♣ ♦ ♥ ♠`."""
    with suppress(InvalidInput):
        kind = _trump_kind(flag, text)
        return "clubs,diamonds,hearts,spades" if kind == "rotating" else kind
    no_trump = rf"\b{pattern('around.without')}[ -]{pattern('around.trump')}\b"
    typed = re.sub(no_trump, "none", tidy(text).replace("\ufe0f", ""))
    parts = re.findall(r"[♣♦♥♠]|[^♣♦♥♠,;/>\[\] -]+", typed) or [""]
    try:
        return ",".join(_listed_trump(flag, word) for word in parts if word not in words("around.and"))
    except InvalidInput:
        raise InvalidInput("option.not-a-trump", option=flag, text=text, choices=TRUMPS) from None


def club_name(flag: str, text: str) -> str | None:
    """Read a club's name. `none` gives None."""
    from p2p_selbu.client.clubs import check_club_name  # late, since `--help` needs no msgspec

    return None if tidy(text) in words("value.none") else check_club_name(text)


def or_none(read: ValueReader) -> ValueReader:
    """Wrap a reader so that it also takes `none` or `off`, which gives None.

    That takes back a rule that came with `--again` or was set in the lobby.
    """
    return lambda flag, text: (
        None if tidy(text) in words("value.none") | words("switch.off") else read(flag, text)
    )
