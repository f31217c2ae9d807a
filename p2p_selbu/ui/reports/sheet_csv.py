"""Score sheets for a spreadsheet: one table, with a row for each player in each round."""

import csv
import io
import re
from collections.abc import Iterable

from p2p_selbu.game.state import Game
from p2p_selbu.text import fold
from p2p_selbu.ui.texts import Texts
from p2p_selbu.ui.texts.words import meanings, words

_COLUMNS = ("game", "started", "round", "cards", "player", "bid", "tricks", "points", "total")
# What starts a formula or an error value, and the apostrophe, which a spreadsheet would swallow.
_SPECIAL_STARTS = tuple("=+-−@#'")
# A spreadsheet that expects the other delimiter cuts a name at it, whatever the quotes say.
_FORMULA_AFTER_DELIMITER = re.compile(r"(?<=[,;])(?=[ \"]*[=+\-@＝＋－＠])")


def export(games: Iterable[tuple[str, Game]], texts: Texts) -> bytes:
    """Make the CSV file's bytes, from each game's start time as text and its final state."""
    out = io.StringIO()
    writer = csv.writer(out, delimiter=texts("history.csv.delimiter"), lineterminator="\r\n")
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
    return ("'" if _would_convert(name) else "") + _FORMULA_AFTER_DELIMITER.sub("'", name)


def _would_convert(name: str) -> bool:
    """Whether a spreadsheet would take this name for a formula, a truth value, a number or a date.

    Examples are `=1+1`, `SANN`, `007`, `kr 5,-` and `Jan 2`, which is the second Jan at a table.
    """
    plain = fold(name)
    calendar = *meanings("month"), *words("spreadsheet.weekdays")
    value_words = words("spreadsheet.units") | {word[:end] for word in calendar for end in (3, 4, None)}
    is_value = any(map(str.isdigit, plain)) and value_words.issuperset(re.findall(r"[^\W\d_]+", plain))
    return is_value or plain.startswith(_SPECIAL_STARTS) or plain in words("spreadsheet.truths")
