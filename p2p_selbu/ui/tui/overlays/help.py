"""The help page: how to play, the keys, the marks on the table, and the glossary."""

from collections.abc import Sequence
from functools import lru_cache, partial

from p2p_selbu.ui.terminal.width import pad, width, wrap
from p2p_selbu.ui.texts import Texts
from p2p_selbu.ui.tui.draw import inks, marks
from p2p_selbu.ui.tui.draw.canvas import Line
from p2p_selbu.ui.tui.overlays.panels import Page

_KEYS = {
    "live": (
        ("0–9", "bid"), ("2–10 J Q K A", "rank"), ("{suits}", "suit"), ("← →", "point"), ("Enter", "choose"),
        ("Space", "skip"), ("End", "catch-up"), ("l", "last"), ("p  g", "scores"), ("/  n", "chat"),
        ("i", "hint"), ("b", "auto"), ("v", "vote"), ("w", "knock"), ("f", "finish"), ("s", "settle"),
        ("m", "phones"), ("Esc", "menu"), ("Ctrl-C", "interrupt"),
    ),
    "replay": (
        ("← →", "step"), ("↑ ↓", "round"), ("Space", "run"), ("m  b", "mistakes"), ("p  g", "scores"),
        ("Home End", "ends"),
    ),
}  # fmt: skip
_ROSTER = "late", "going", "lost"


def help_page(topic: str, texts: Texts) -> Page:
    return Page(texts("tui.title.help"), partial(_lines, topic, texts))


@lru_cache(maxsize=2)
def _lines(topic: str, texts: Texts, room: int) -> list[Line]:
    from p2p_selbu.ui.reports import rulebook

    steps = [(name, text) for name, _, text in (step.partition(": ") for step in rulebook.how_to_play(texts))]
    sections = {
        "play": steps,
        "keys": [
            (cap.format(suits=texts("tui.suit-keys")), texts(f"tui.help.{name}"))
            for cap, name in _KEYS[topic]
        ],
        "roster": [(texts(f"tui.help.{name}.name"), texts(f"tui.help.{name}")) for name in _ROSTER],
        "marks": marks.explained(texts),
        "glossary": rulebook.glossary(texts),
    }
    lines: list[Line] = []
    for name, entries in sections.items():
        heading = texts(f"tui.help.heading.{name}") + " "
        lines += [
            [(heading, inks.STRONG), ("─" * (room - width(heading)), inks.FAINT)],
            *_entries(entries, room),
            (),
        ]
    return lines[:-1]


def _entries(entries: Sequence[tuple[str, str]], room: int) -> list[Line]:
    margin = min(14, max(width(name) for name, _ in entries)) + 2
    lines: list[Line] = []
    for name, text in entries:
        if width(name) > margin - 2:
            lines.append([(name, inks.GOLD)])
            name = ""
        for place, line in enumerate(wrap(text, room - margin)):
            lines.append([(pad("" if place else name, margin), inks.GOLD), (line, inks.TEXT)])
    return lines
