"""Reads text that may not be UTF-8, and spells out what a console cannot show."""

import codecs
import math
import unicodedata

SPELL_OUT = "selbu-spell-out"  # an `errors` handler for encoding

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # the first that fits is taken
_STAND_INS = {
    "♣": "C", "♦": "D", "♥": "H", "♠": "S", "æ": "ae", "ø": "o", "Æ": "Ae", "Ø": "O",
    "«": '"', "»": '"', "“": '"', "”": '"', "‘": "'", "’": "'", "–": "-", "—": "-", "−": "-",
    "─": "-", "│": "|", "·": "-", "×": "x", "✕": "x", "→": "->",
}  # fmt: skip


def decode(data: bytes) -> str:
    """Reads bytes as UTF-8, as UTF-16 with a byte order mark, or as Western Windows text."""
    from charset_normalizer import from_bytes

    # Its threshold would refuse short texts with few letters, and a `coding:` line is not to be obeyed.
    readings = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    # Not `best()`, which goes by looks, and takes good UTF-8 such as "2 €" for Windows text.
    text = min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding), default=None)
    return data.decode(errors="replace") if text is None else str(text)


def mend(text: str) -> str:
    """Decodes text anew if it has undecoded bytes in it, as arguments and typed lines may."""
    if not is_garbled(text):
        return text
    try:
        return decode(text.encode("utf-8", "surrogateescape"))
    except UnicodeEncodeError:  # half a UTF-16 pair, from Windows
        return text.encode("utf-8", "replace").decode()


def is_garbled(text: str) -> bool:
    return any("\ud800" <= character <= "\udfff" for character in text)


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return "".join(map(_stand_in, error.object[error.start : error.end])), error.end


def _stand_in(character: str) -> str:
    unaccented = unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode()
    return _STAND_INS.get(character, unaccented or "?")


codecs.register_error(SPELL_OUT, _spell_out)
