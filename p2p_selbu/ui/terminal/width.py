"""Measures and cuts text in terminal cells, so that no name or chat line can upset the layout."""

import unicodedata
from functools import lru_cache

from rich.cells import get_character_cell_size

_MAX_CELL = 4  # a letter and its accents; a taller pile would spill into the rows around it


@lru_cache(maxsize=1024)
def cells(text: str) -> tuple[str, ...]:
    """Split text into one string for each terminal cell. A wide character is followed by an empty one.

    Joiners, variation selectors and skin tones are dropped: terminals disagree on how wide they
    make an emoji, and agree on its parts.
    """
    found: list[str] = []
    for character in text:
        size = get_character_cell_size(character)
        if size:
            found += [character, ""][:size]
        elif found and _is_accent(character):
            base = -1 if found[-1] else -2
            found[base] = (found[base] + character)[:_MAX_CELL]
    return tuple(found)


def width(text: str) -> int:
    is_latin = max(text, default="") < "\u0300" and text.isprintable()  # one cell for each letter
    return len(text) if is_latin else len(cells(text))


def fit(text: str, room: int) -> str:
    """Cut the text short with an ellipsis, if it needs more than `room` cells."""
    if width(text) <= room:
        return text
    return _split(text, room - 1)[0].rstrip() + "…" if room > 0 else ""


def pad(text: str, room: int) -> str:
    cut = fit(text, room)
    return cut + " " * (room - width(cut))


def first_fitting(room: int, *wordings: str) -> str:
    """Pick the first wording that fits in `room` cells, or else the last one cut short."""
    return next((text for text in wordings if width(text) <= room), fit(wordings[-1], room))


def wrap(text: str, room: int) -> list[str]:
    room = max(room, 2)
    if width(text) <= room:
        return [text]
    lines = [""]
    for word in text.split(" "):
        if lines[-1] and width(lines[-1]) + 1 + width(word) <= room:
            lines[-1] += " " + word
            continue
        if not lines[-1]:
            lines.pop()
        while width(word) > room:
            head, word = _split(word, room)
            lines.append(head)
        lines.append(word)
    return lines


def _split(text: str, room: int) -> tuple[str, str]:
    parts = cells(text)
    if not parts[room]:
        room -= 1
    return "".join(parts[:room]), "".join(parts[room:])


def _is_accent(character: str) -> bool:
    is_mark = unicodedata.category(character) in ("Mn", "Mc")
    return is_mark and not unicodedata.name(character, "").startswith("VARIATION SELECTOR")
