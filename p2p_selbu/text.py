"""Make typed text comparable, and other people's text harmless on a terminal."""

import unicodedata

MAX_NAME = 24
MAX_CHAT = 400

# Controls, format characters (the direction overrides among them) and stray surrogates.
_UNSAFE = frozenset({"Cc", "Cf", "Cs"})
_JOINER = "\u200d"  # holds emoji and several scripts together
_PLAIN_LETTERS = str.maketrans({"æ": "ae", "ø": "o", "ö": "o", "ä": "ae"})


def clean(text: str) -> str:
    """One line in composed form, with single spaces and nothing that a terminal would obey."""
    kept = (c for c in text if c.isspace() or c == _JOINER or unicodedata.category(c) not in _UNSAFE)
    return unicodedata.normalize("NFC", " ".join("".join(kept).split()).strip(_JOINER + " "))


def same_name(first: str, second: str) -> bool:
    return clean(first).casefold() == clean(second).casefold()


def fold(text: str) -> str:
    """Lower case with the accents gone, as on a keyboard without æøå: `Sjøbæp` gives `sjobaep`."""
    letters = unicodedata.normalize("NFKD", clean(text).casefold().translate(_PLAIN_LETTERS))
    return "".join(c for c in letters if not unicodedata.combining(c))
