"""What `selbu-p2p verify` says of a sound record."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING, TypeVar

from p2p_selbu.game.events import Charged, GameEvent, Out, Start
from p2p_selbu.game.holders import Holder, first_names, holders
from p2p_selbu.game.state import Game
from p2p_selbu.ui import describe, rules_text
from p2p_selbu.ui.jsonl import writer
from p2p_selbu.ui.terminal.columns import aligned
from p2p_selbu.ui.texts import Texts

if TYPE_CHECKING:
    from p2p_selbu.store.records import Record

_E = TypeVar("_E")


def lines(record: "Record", texts: Texts) -> Iterator[str]:
    game = record.game
    yield texts("cli.sound", count=len(game.sheet), players=texts.listed(game.players))
    yield texts("cli.house-rules", rules="; ".join(rules_text.house_rules(game.rules, texts, game.starters)))
    if game.roster_changed:
        yield texts("record.holders")
        yield from aligned([*_rows(holders(record.events), texts)], left=range(4))
    # A seat that a bot held may be back in the game. Its runner has cheated all the same.
    for out, then in _with_games(record.events, Out):
        if out in game.out or out.why == "cheated":
            yield describe.out(out, then, texts)
    for charged, then in _with_games(record.events, Charged):
        yield texts(
            "replay.in-round", round=len(then.sheet) + 1, remark=describe.seat_change(charged, then, texts)
        )
    if record.disputed:
        yield texts("record.disputed", names=record.disputed)
    yield from describe.ending(game, texts)
    yield texts("cli.hash", hash=record.hash)


def as_json(record: "Record", path: str) -> writer.Object:
    """Describe a verified record as JSON: the game's `end` event, and what else the record shows."""
    game = record.game
    assert game.result
    return writer.end(game.result, record.hash, path) | {
        "players": game.players,
        "out": [writer.out(out) for out in game.out],
        "cheats": [
            {"round": len(then.sheet) + 1, **writer.out(each)}
            for each, then in _with_games(record.events, Out)
            if each.why == "cheated"
        ],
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
            {"round": len(then.sheet) + 1, "seat": each.seat, "bot": each.bot}
            for each, then in _with_games(record.events, Charged)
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


def _with_games(events: Sequence[GameEvent], kind: type[_E]) -> Iterator[tuple[_E, Game]]:
    """Yield the events of one kind, each with the game and its seats' names as they stood just before."""
    assert isinstance(events[0], Start)
    game = Game.begin(replace(events[0], players=first_names(events)))
    for event in events[1:]:
        if isinstance(event, kind):
            yield event, game
        game = game.after(event)
