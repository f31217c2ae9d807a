"""Every text that a player reads, in each language. What they type is in `words/`.

The catalogues are the TOML files in this folder, one for each topic. An entry is a key with the
languages side by side, and its `{blanks}` are filled with facts, never parsed as markup:

    "move.not-held".en = "You do not hold {card}."
    "move.not-held".nb = "Du har ikke {card}."

A fact named `count` that is 1 picks the entry `<key>.one`, where there is one. A list named `names` is
joined as in a sentence, with `and`. A text that a language lacks is shown in English.

May import `game`, `store` and the shared basics, and nothing else of `ui`.
"""

import locale
import os
import sys
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path

from p2p_selbu.errors import Problem
from p2p_selbu.game.cards import TEN, Card, Suit
from p2p_selbu.text import clean
from p2p_selbu.ui.texts.words import FALLBACK, LANGUAGES, words

Language = str  # one of `LANGUAGES`


@cache
def catalogue(topic: str = "*") -> dict[str, dict[str, str]]:
    """Load the texts of one topic's file, or of all the files."""
    paths = sorted(Path(__file__).parent.glob(f"{topic}.toml"))
    if topic == "*":
        return {key: entry for path in paths for key, entry in catalogue(path.stem).items()}
    return tomllib.loads(paths[0].read_text(encoding="utf-8")) if paths else {}


def system_language() -> Language:
    """Find the language of the system's locale, or English if we do not have it."""
    names = (os.environ.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG"))
    name = next(filter(None, names), "")
    if not name and sys.platform == "win32":
        name = locale.getlocale()[0] or ""
    fitting = (each for each in LANGUAGES if name.lower().startswith(tuple(words("language.locales", each))))
    return next(fitting, FALLBACK)


def rank_label(rank: int) -> str:
    return str(rank) if rank <= TEN else "JQKA"[rank - TEN - 1]


def card_label(card: Card) -> str:
    return card.suit.symbol + rank_label(card.rank)


@dataclass(frozen=True)
class Texts:
    """Gives the text for a key in one language, with its blanks filled."""

    language: Language

    def __call__(self, key: str, /, **facts: object) -> str:
        # Most keys begin with their file's name, so `--help` reads one file and not all.
        own = catalogue(key.partition(".")[0])
        entries = own if key in own else catalogue()
        entry = entries.get(f"{key}.one", entries[key]) if facts.get("count") == 1 else entries[key]
        if isinstance(names := facts.get("names"), tuple | list):
            facts["names"] = self.listed(names)
        text = entry.get(self.language, entry[FALLBACK])
        return text.format_map({name: self._fact(fact) for name, fact in facts.items()})

    def problem(self, problem: Problem) -> str:
        return self(problem.key, **problem.facts)

    def suit(self, suit: Suit) -> str:
        return self(f"suit.{suit.name.lower()}")

    def when(self, timestamp: float) -> str:
        """Write a timestamp as the local date and time, to the minute."""
        return format(datetime.fromtimestamp(timestamp), self("describe.date-format"))

    def listed(self, items: Iterable[object]) -> str:
        """Join items as in a sentence: `Kari, Ola and Per`."""
        *most, last = [self._fact(item) for item in items] or [""]
        return self("list.and", most=", ".join(most), last=last) if most else last

    def _fact(self, fact: object) -> str:
        match fact:
            case Card():
                return card_label(fact)
            case Suit():
                return self.suit(fact)
            case Path():
                from p2p_selbu.store.home import real_path  # late, since `--help` shows no path

                fact = real_path(fact)
            case Problem():
                return self.problem(fact)
            case tuple() | list():
                return ", ".join(map(self._fact, fact))
        text = str(fact)
        # File names and mistyped lines end up in messages too, and may hold anything.
        return text if text.isprintable() else clean(text)
