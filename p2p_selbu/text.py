"""Make typed text comparable, and other people's text harmless on a terminal."""

import re
import unicodedata
from collections.abc import Sequence

MAX_NAME = 24
MAX_CHAT = 400

# Controls, format characters (the direction overrides among them) and stray surrogates.
_UNSAFE = frozenset({"Cc", "Cf", "Cs"})
_JOINER = "\u200d"  # holds emoji and several scripts together
# Letters and symbols that are drawn as nothing: the Hangul fillers, empty Braille, an empty notehead.
_BLANKS = dict.fromkeys(map(ord, "\u115f\u1160\u3164\uffa0\u2800\U0001d159"), " ")
_DOUBLE_QUOTES = '"“”„«»'
QUOTES = _DOUBLE_QUOTES + "'‘’‚‹›`´"
_PLAIN_LETTERS = str.maketrans({"æ": "ae", "ø": "o", "ö": "o", "ä": "ae"})


def clean(text: str) -> str:
    """Make text safe to print: one composed line, with single spaces and nothing that a terminal obeys."""
    kept = (c for c in text if c.isspace() or c == _JOINER or unicodedata.category(c) not in _UNSAFE)
    return unicodedata.normalize("NFC", " ".join("".join(kept).split()).strip(_JOINER + " "))


def read_name(text: str) -> str:
    """Tidy a typed name: take off the quotes around it, and give "" if none of it can be seen."""
    name = clean(text.translate(_BLANKS))
    while len(name) > 1 and name[0] in QUOTES and name[-1] in QUOTES:
        name = name[1:-1].strip()
    # Half a pair is a slip. A single quote may be an apostrophe, as in `Lars'`.
    if len(re.findall(f"[{_DOUBLE_QUOTES}]", name)) == 1:
        name = name.strip(_DOUBLE_QUOTES)
    return clean(name) if any(unicodedata.category(c)[0] in "LNPS" for c in name) else ""


def name_key(name: str) -> str:
    """Give what is compared of a name. Upper and lower case do not count, but accents do."""
    return clean(name).casefold()


def same_name(first: str, second: str) -> bool:
    return name_key(first) == name_key(second)


def find_name(name: str, names: Sequence[str]) -> list[int]:
    """List the places of the names that this one may mean: as it is spelt, or else apart from accents."""
    alike = [place for place, each in enumerate(names) if fold(each) == fold(name)]
    return [place for place in alike if same_name(names[place], name)] or alike


def fold(text: str) -> str:
    """Put text in lower case without accents, as on a keyboard without æøå: `Sjøbæp` gives `sjobaep`."""
    letters = unicodedata.normalize("NFKD", name_key(text).translate(_PLAIN_LETTERS))
    return "".join(c for c in letters if not unicodedata.combining(c))


def bare_letters(text: str) -> str:
    """Keep only the letters and digits, so that æ, ø and å equal ae, oe and aa, and also a, o and a."""
    letters = "".join(filter(str.isalnum, fold(text)))
    return letters.replace("aa", "a").replace("ae", "a").replace("oe", "o")
