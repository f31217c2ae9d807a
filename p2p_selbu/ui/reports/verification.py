"""What `selbu-p2p verify` says of a sound record."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from p2p_selbu.game.events import Charged, GameEvent, Score
from p2p_selbu.game.holders import Holder, holders
from p2p_selbu.ui import describe
from p2p_selbu.ui.jsonl import writer
from p2p_selbu.ui.terminal.columns import aligned
from p2p_selbu.ui.texts import Texts

if TYPE_CHECKING:
    from p2p_selbu.store.records import Record


def lines(record: "Record", texts: Texts) -> Iterator[str]:
    game = record.game
    yield texts("cli.sound", count=len(game.sheet), players=texts.listed(game.players))
    yield texts("cli.house-rules", rules="; ".join(describe.house_rules(game.rules, texts, game.starters)))
    if game.roster_changed:
        yield texts("record.holders")
        yield from aligned([*_rows(holders(record.events), texts)], left=range(4))
    yield from (describe.out(out, game, texts) for out in game.out)
    for number, charged in _charges(record.events):
        yield texts("replay.in-round", round=number, remark=describe.charged(charged, game, texts))
    if record.disputed:
        yield texts("record.disputed", names=texts.listed(record.disputed))
    yield from describe.ending(game, texts)
    yield texts("cli.hash", hash=record.hash)


def as_json(record: "Record", path: str) -> writer.Object:
    """The game's `end` event, and what else the record shows."""
    game = record.game
    assert game.result
    return writer.end(game.result, record.hash, path) | {
        "players": game.players,
        "out": [writer.out(out) for out in game.out],
        "disputed": record.disputed,
        "holders": [
            {
                "seat": each.seat,
                "name": each.name,
                "how": each.how or "start",
                "run_by": each.run_by,
                "rounds": each.rounds,
            }
            for each in holders(record.events)
        ],
        "charged": [
            {"round": number, "seat": each.seat, "bot": each.bot} for number, each in _charges(record.events)
        ],
    }


def _rows(held: Sequence[Holder], texts: Texts) -> Iterator[tuple[str, ...]]:
    for seat, of_seat in groupby(held, key=lambda holder: holder.seat):
        for place, each in enumerate(of_seat):
            how = each.how or ("first-bot" if each.run_by else "first")
            yield (
                "",
                "" if place else texts("record.seat", seat=seat),
                _span(each.rounds, texts),
                texts(f"record.holder.{how}", name=each.name, run_by=each.run_by),
            )


def _span(rounds: Sequence[int], texts: Texts) -> str:
    if not rounds:
        return texts("record.rounds.none")
    return texts("record.rounds", count=len(rounds), first=rounds[0], last=rounds[-1])


def _charges(events: Sequence[GameEvent]) -> Iterator[tuple[int, Charged]]:
    """Each with the number of the round that was dealt again."""
    number = 1
    for event in events:
        if isinstance(event, Score):
            number = event.round + 1
        elif isinstance(event, Charged):
            yield number, event
