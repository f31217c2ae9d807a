"""The values of options, as people type them: in either language, in any case, and as pasted from a chat.

Each reader takes the option's flag, for its error message, and the text. The command line, the lobby's
`set` and the rules editor all read with these.
"""

import math
import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress

from p2p_selbu.bots.levels import LEVELS
from p2p_selbu.errors import InvalidInput
from p2p_selbu.game.rules import LISTED_TRUMPS, SHOWN_TRUMPS
from p2p_selbu.text import QUOTES, fold
from p2p_selbu.ui.texts import Language

ValueReader = Callable[[str, str], object]  # the flag, and its value as typed

DASHES = "-‐‑‒–—―−﹘﹣－"
YES = ("yes", "y", "on", "true", "ja", "j", "pa", "paa", "sann")
NO = ("no", "n", "off", "false", "nei", "av", "usann")

# Other words for a choice, as `bare` leaves them. A choice is found among its own option's choices only.
_OTHER_WORDS = {
    "none": "ingen intet uten utentrumf ingentrumf notrump notrumps grand nt no nei off av",
    "one": "1 en ei ett entrumf entrumffarge onetrump onetrumpsuit vanlig standard normal",
    "setesdal": "setesdalen setesdalsvri setesdalsvrien setesdaltwist",
    "up-down": "oppned oppogned oppsaned upanddown upthendown",
    "down-up": "nedopp nedogopp nedsaopp downandup downthenup",
    "pictures-none": "pictures picturenone bilder bilderingen bildekort bildekortingen",
    "rotating": "rotate rotation roterende roter rullerende",
    "clubs": "club c klover kloever k ♣",
    "diamonds": "diamond d ruter r ♦",
    "hearts": "heart h hjerter hjarter ♥",
    "spades": "spade s spar ♠",
    "together": "atonce secret sammen samtidig skjult hemmelig",
    "in-turn": "turn turns inturns open ettertur itur patur tur apen apent",
    "hook": "hooked krok kroken",
    "highest": "highestbid highestbidder hoyest hoyeste hoyestemelding",
    "highest-bid": "highest highestbidder hoyest hoyeste hoyestemelding",
    "first": "firstseat forst forste forhand",
    "twice": "2 two to toganger",
    "once": "1 one en engang",
    "each": "every hver alle",
    "left": "venstre",
    "worst-miss": "worst verst verste storstebom verstebom storsteryk versteryk",
    "up": "opp",
    "down": "ned",
    "tricks": "stikk",
    "standard": "vanlig normal klassisk classic default",
    "zero-five": "nullfem 05 zero5 null5",
    "squares": "square squared kvadrat kvadrater iannen",
    "easy": "lett enkel nybegynner beginner",
    "normal": "vanlig middels medium",
    "strong": "sterk vanskelig hard",
    "sjobaep": "sjobap sjoebaep",
    "tui": "full fullscreen fullskjerm",
    "plain": "text tekst enkel lines linjer",
    "json": "jsonl jsonlines",
    "slow": "sakte rolig langsom langsomt treg tregt",
    "fast": "quick rask raskt fort kjapp kjapt",
}
_LANGUAGES: dict[Language, str] = {
    "en": "en eng english engelsk",
    "nb": "nb no nn nob nor norsk norwegian bokmal bokmaal nynorsk",
}
_COUNTED = r"(?: ?(?:cards?|kort|points?|poeng|p|players?|spillere?|bots?|boter|stk))?"
_UNITS = {1: "s sec secs second seconds sek sekund sekunder", 60: "m min mins minute minutes minutt minutter",
          3600: "h hour hours t time timer"}  # fmt: skip
_DURATION = re.compile(r"(\d{1,9}(?:\.\d{1,9})?) ?([a-z]+)\.? ?")


def tidy(text: str) -> str:
    """In lower case with plain letters and dashes, and without the quotes or the full stop around it."""
    plain = re.sub(f"[{DASHES}]", "-", unicodedata.normalize("NFKC", text.strip(QUOTES)))
    return fold(plain).lstrip(QUOTES + " ").rstrip(QUOTES + " .,!")


def bare(text: str) -> str:
    """The letters and digits alone, so that `Up/Down`, `up_down` and `updown` are one word."""
    return re.sub(r"[-_/&+,:> ]", "", tidy(text))


def choice(*choices: str) -> Callable[[str, str], str]:
    meanings = {word: each for each in choices for word in _OTHER_WORDS.get(each, "").split()}
    meanings |= {each.replace("-", ""): each for each in choices}

    def read(flag: str, text: str) -> str:
        if bare(text) not in meanings:
            raise InvalidInput("option.not-a-choice", option=flag, text=text, choices=choices)
        return meanings[bare(text)]

    return read


level = choice(*LEVELS)
_trump_kind = choice(*SHOWN_TRUMPS, "none", "rotating")
_listed_trump = choice(*LISTED_TRUMPS)


def language(flag: str, text: str) -> Language:
    """A language's name, its code, or a locale such as `nb_NO.UTF-8`."""
    word = re.split(r"[-_.@ ]", tidy(text))[0]
    for code, words in _LANGUAGES.items():
        if word in words.split():
            return code
    raise InvalidInput("option.not-a-choice", option=flag, text=text, choices=tuple(_LANGUAGES))


def switch(flag: str, text: str) -> bool:
    if tidy(text) not in (*YES, "1", *NO, "0"):
        raise InvalidInput("option.not-on-or-off", option=flag, text=text)
    return tidy(text) in (*YES, "1")


def whole_number(flag: str, text: str) -> int:
    if re.fullmatch(r"[-+]?\d{1,3}[.,]\d{3}", tidy(text)):
        raise InvalidInput("option.thousands", option=flag, text=text)
    number = re.fullmatch(rf"([-+]?(?:\d{{1,18}}|\d{{1,3}} \d{{3}}))(?:[.,]0)?{_COUNTED}", tidy(text))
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
    """`90`, `90s`, `1,5 min`, `1m 30s` or `1:30`."""
    typed = re.sub(r"^(\d+):([0-5]\d)$", r"\1m\2s", tidy(text).replace(",", "."))
    units = {word: length for length, words in _UNITS.items() for word in words.split()}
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


def points(flag: str, text: str) -> tuple[int, ...]:
    """A `--made` or `--missed` list: `10,15`, `-5, -15`, `10; 15`, `[10 15]` or `10 og 15`."""
    typed = re.sub(r" ?(?:[;/]|,? (?:og|and) ) ?", ",", tidy(text).strip("[]() "))
    if re.search(r"\d ?- \d|\d-\d", typed):
        raise InvalidInput("option.dash-in-list", option=flag, text=text)
    if re.search(r"\d[, ]0\d\d\b", typed):
        raise InvalidInput("option.thousands", option=flag, text=text)
    items = typed.replace("- ", "-").removesuffix(",").split(",")
    words = [word for item in items for word in item.split() or [""]]
    # `int` alone would read the slip `1_0` as ten.
    if not all(re.fullmatch(r"[+-]?\d{1,40}", word) for word in words):
        raise InvalidInput("rules.list-unreadable", option=flag, text=text)
    return tuple(map(int, words))


def trump(flag: str, text: str) -> str:
    """A kind of trump, or the suits round by round: `spades`, `kløver, ingen`, `♣ ♦ ♥ ♠`."""
    with suppress(InvalidInput):
        kind = _trump_kind(flag, text)
        return "clubs,diamonds,hearts,spades" if kind == "rotating" else kind
    typed = re.sub(r"\b(no|uten|ingen)[ -]trum[pf]s?\b", "none", tidy(text).replace("\ufe0f", ""))
    words = re.findall(r"[♣♦♥♠]|[^♣♦♥♠,;/>\[\] -]+", typed)
    try:
        return ",".join(_listed_trump(flag, word) for word in words or [""] if word not in ("og", "and"))
    except InvalidInput:
        raise InvalidInput("option.not-a-trump", option=flag, text=text) from None


def or_none(read: ValueReader) -> ValueReader:
    """Lets `none` take back a rule that came with `--again` or was set in the lobby."""
    words = ("none", "ingen", "uten", *NO)
    return lambda flag, text: None if tidy(text) in words else read(flag, text)
