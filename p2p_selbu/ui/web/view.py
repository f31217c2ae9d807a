"""Defines what a phone's page is sent and sends back. `page/types.js` has the same for the page.

A view is all that the page shows. Empty fields are left out of its JSON.
"""

from collections.abc import Sequence
from typing import Literal

import msgspec
from msgspec import Struct

Tone = Literal["", "main", "good", "bad", "quiet"]


class Choice(Struct, frozen=True):
    """What a tap sends. A move is `move:HT` or `move:2`, with the number of the question that it answers."""

    choice: str
    question: int = 0
    text: str = ""


class Button(Struct, frozen=True, omit_defaults=True):
    """Something to tap. It sends its `choice`, or else switches the page to its `language`."""

    label: str
    choice: str = ""
    about: str = ""
    tone: Tone = ""
    icon: str = ""  # drawn in place of the label
    badge: int = 0
    language: str = ""


class Line(Struct, frozen=True, omit_defaults=True):
    """A paragraph or a cell of a grid, with a bold `lead` before it and a small `note` after it."""

    text: str
    lead: str = ""
    note: str = ""
    tone: Tone = ""


class Option(Struct, frozen=True, omit_defaults=True):
    """A card or a bid. It can be chosen if it has a `confirm`, the label of the button that then plays it."""

    value: str  # `HT` or `2`, or `back` for a card that lies face down
    label: str
    confirm: str = ""
    mark: str = ""
    note: str = ""
    is_lit: bool = False  # it holds the trick, or is the hint


class Block(Struct, frozen=True, omit_defaults=True):
    """One part of a sheet. The first row of a grid is its heading."""

    heading: str = ""
    lines: Sequence[Line] = ()
    cards: Sequence[Option] = ()
    grid: Sequence[Sequence[Line]] = ()
    buttons: Sequence[Button] = ()
    switch: Sequence[Button] = ()  # a setting's values, of which the "main" one holds


class Field(Struct, frozen=True):
    """A line to type in, which is sent as the `text` of its button's choice."""

    name: str
    label: str
    limit: int
    button: Button


class Sheet(Struct, frozen=True, omit_defaults=True):
    """A page of text and buttons: the first screen, the lobby, the end, or any menu."""

    kind: str
    title: str
    blocks: Sequence[Block] = ()
    buttons: Sequence[Button] = ()
    field: Field | None = None
    intro: str = ""


class Place(Struct, frozen=True, omit_defaults=True):
    """One seat at the table, and what lies before it: a card, or a chip with a bid or the round's points."""

    name: str
    total: str
    label: str  # all of it in words, for a screen reader
    progress: str = ""
    words: str = ""
    flag: Line | None = None
    tone: Tone = ""  # "main" on its turn, then "good" while it has just its bid, or "bad" once bust
    dealer: str = ""
    card: Option | None = None
    chip: Line | None = None


class Table(Struct, frozen=True, omit_defaults=True):
    """A game under way. The viewer's seat comes first, and the others follow clockwise."""

    seats: Sequence[Place]
    hand_size: int  # how many cards to keep room for
    trumps: Sequence[Option] = ()
    facts: str = ""
    caption: str = ""
    shout: str = ""
    alerts: Sequence[Block] = ()
    need: str = ""
    prompt: Line | None = None
    confirm: str = ""  # the button's label until a move is chosen. Only on the viewer's turn
    hint: Button | None = None
    bids: Sequence[Option] = ()
    hand: Sequence[Option] = ()


class View(Struct, frozen=True, omit_defaults=True):
    """All that the page shows: a sheet or the table, and perhaps a dialog over it."""

    language: str
    title: str
    offline: str  # what to show if the laptop is lost
    question: int = 0
    tools: Sequence[Button] = ()
    sheet: Sheet | None = None
    table: Table | None = None
    dialog: Sheet | None = None
    close: Button | None = None  # closes the dialog
    toast: Line | None = None
    spoken: str = ""  # the latest move, for a screen reader


def encode(view: View) -> bytes:
    """Write a view as one line of JSON."""
    return msgspec.json.encode(view)
