"""Consoles that do not speak UTF-8: read what they send, and write what they can show."""

import codecs
import unicodedata

SPELL_OUT = "selbu-spell-out"  # an `errors` handler for encoding

_STAND_INS = {
    "♣": "C", "♦": "D", "♥": "H", "♠": "S", "æ": "ae", "ø": "o", "Æ": "Ae", "Ø": "O",
    "«": '"', "»": '"', "“": '"', "”": '"', "‘": "'", "’": "'", "–": "-", "—": "-", "−": "-",
    "─": "-", "│": "|", "·": "-", "×": "x", "✕": "x", "→": "->",
}  # fmt: skip


def mend(text: str) -> str:
    """Text with undecoded bytes in it, read as UTF-8 after all or else as Western Windows text."""
    if not is_garbled(text):
        return text
    try:
        data = text.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:  # half a UTF-16 pair, from Windows
        return text.encode("utf-8", "replace").decode()
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


def is_garbled(text: str) -> bool:
    return any("\ud800" <= character <= "\udfff" for character in text)


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return "".join(map(_stand_in, error.object[error.start : error.end])), error.end


def _stand_in(character: str) -> str:
    unaccented = unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode()
    return _STAND_INS.get(character, unaccented or "?")


codecs.register_error(SPELL_OUT, _spell_out)
