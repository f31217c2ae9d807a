"""The words that people type, read from one TOML file for each language in this folder.

A file here is what makes a language exist. Each of its tables is a place where words are typed, and
each entry lists the words for one meaning, so the key `suit.clubs` names this entry:

    [suit]
    clubs = "kløver, kl"

Every language's words are understood, whichever language the screen shows. May import only `text`.
"""

import re
import tomllib
from functools import cache
from pathlib import Path

from p2p_selbu.text import fold

_FOLDER = Path(__file__).parent
FALLBACK = "en"  # for whatever another language lacks
LANGUAGES = tuple(dict.fromkeys([FALLBACK, *sorted(path.stem for path in _FOLDER.glob("[!.]*.toml"))]))


@cache
def words(key: str, language: str | None = None) -> frozenset[str]:
    """Give the words for one meaning, as `fold` leaves them.

    They are every language's, unless one is named.
    """
    return frozenset(map(fold, _as_written(key, language)))


@cache
def meanings(place: str, language: str | None = None) -> dict[str, str]:
    """Map each word in one table of the files to the name of the entry that lists it."""
    names = dict.fromkeys(name for each in LANGUAGES for name in tables(each).get(place, ()))
    return {word: name for name in names for word in words(f"{place}.{name}", language)}


@cache
def pattern(key: str) -> str:
    """Make a regular expression for any of a meaning's words, as written or folded, the longest first.

    A `*` in a phrase stands for a name, and becomes a group. At the end, the name may be left out.
    """
    phrases = sorted({*_as_written(key, None), *words(key)}, key=lambda each: -len(each.partition("*")[0]))
    escaped = (re.sub(r"\\ \\\*$", r"\\b(.*)", re.escape(each)).replace(r"\*", "(.+)") for each in phrases)
    return f"(?:{'|'.join(escaped)})"


@cache
def tables(language: str) -> dict[str, dict[str, str]]:
    """Load one language's file of words, as it is written."""
    return tomllib.loads((_FOLDER / f"{language}.toml").read_text(encoding="utf-8"))


def _as_written(key: str, language: str | None) -> list[str]:
    place, _, name = key.partition(".")
    lists = (tables(each).get(place, {}).get(name, "") for each in ([language] if language else LANGUAGES))
    return [word.strip() for listed in lists for word in listed.split(",") if word.strip()]
