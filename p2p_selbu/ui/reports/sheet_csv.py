"""Score sheets for a spreadsheet: one table, with a row for each player in each round."""

import csv
import io
import re
from collections.abc import Iterable

from p2p_selbu.game.state import Game
from p2p_selbu.ui.texts import Texts

_COLUMNS = ("game", "started", "round", "cards", "player", "bid", "tricks", "points", "total")
# What a spreadsheet would run as a formula, or turn into a number, a date or a truth value.
_NOT_TEXT = re.compile(
    r"[=+\-@＝＋－＠]|[\d\s.,:/%()$€£e+-]*$(?<=[\d%)])|(true|false|sann|usann)$", re.IGNORECASE
)
# A spreadsheet that expects the other delimiter cuts a name at it, whatever the quotes say.
_FORMULA_AFTER_DELIMITER = re.compile(r"(?<=[,;])(?=[ \"]*[=+\-@＝＋－＠])")


def export(games: Iterable[tuple[str, Game]], texts: Texts) -> bytes:
    """The file's bytes, from each game's start time as text and its final state."""
    out = io.StringIO()
    # Where the comma is the decimal sign, spreadsheets expect semicolons.
    delimiter = ";" if texts.language == "nb" else ","
    writer = csv.writer(out, delimiter=delimiter, lineterminator="\r\n")
    writer.writerow(texts(f"history.csv.{column}") for column in _COLUMNS)
    for number, (started, game) in enumerate(games, 1):
        names = [_as_text(name) for name in game.players]
        for score, cards in zip(game.sheet, game.hand_sizes, strict=False):
            entries = zip(names, score.bids, score.tricks, score.points, score.totals, strict=True)
            writer.writerows(
                (number, started, score.round, cards, name, bid, *outcome)
                for name, bid, *outcome in entries
                if bid is not None
            )
    return out.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles æøå


def _as_text(name: str) -> str:
    return ("'" if _NOT_TEXT.match(name) else "") + _FORMULA_AFTER_DELIMITER.sub("'", name)
