"""The commands that only read: tables, rules, history, replay and verify."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from p2p_selbu.cli import console
from p2p_selbu.cli.grammar import Given
from p2p_selbu.game.events import Result
from p2p_selbu.ui.encoding import mend
from p2p_selbu.ui.meter import meter
from p2p_selbu.ui.texts import Texts

if TYPE_CHECKING:
    from p2p_selbu.store.records import Record


def tables(given: Given, texts: Texts) -> None:
    import trio

    from p2p_selbu.net.discovery import find_tables
    from p2p_selbu.ui import json_events
    from p2p_selbu.ui.plain import words

    found = trio.run(lambda: find_tables(until_first=False))
    if given.json:
        console.use_utf8()
        print(json_events.line({"tables": [json_events.found_table(table) for table in found]}))
        return
    for table in found:
        print(words.found_table(table, texts))
    if not found:
        print(texts("cli.no-tables"))


def rules(given: Given, texts: Texts) -> None:
    from p2p_selbu.ui import rulebook

    print(rulebook.explain(mend(" ".join(given.words)), texts) if given.words else rulebook.page(texts))


def history(given: Given, texts: Texts) -> None:
    from p2p_selbu.store.home import find_home
    from p2p_selbu.ui import league

    league.show(find_home(given.home), texts, as_json=given.json, as_csv=given.csv)


def replay(given: Given, texts: Texts) -> None:
    record = _read(given, texts)
    screen = given.ui or console.usual_screen()
    if screen == "tui":
        from p2p_selbu.ui.tui import app

        app.replay(record.events, texts)
    elif screen == "plain":
        from p2p_selbu.ui import replay

        replay.run(record.events, texts, step=console.is_terminal())
    else:
        from p2p_selbu.ui import json_events

        console.use_utf8()
        for event in json_events.with_open_hands(record.events):
            print(json_events.line(event))
        _print_end(record, given)


def verify(given: Given, texts: Texts) -> None:
    from p2p_selbu.ui import describe

    record = _read(given, texts)
    if given.json:
        _print_end(record, given)
        return
    game = record.game
    print(texts("cli.sound", count=len(game.sheet), players=texts.listed(game.players)))
    print(texts("cli.house-rules", rules="; ".join(describe.house_rules(game.rules, texts))))
    for out in game.out:
        print(describe.out(out, game, texts))
    if record.disputed:
        print(texts("record.disputed", names=texts.listed(record.disputed)))
    for line in describe.ending(game, texts):
        print(line)
    print(texts("cli.hash", hash=record.hash))


def _read(given: Given, texts: Texts) -> "Record":
    from p2p_selbu.store import records

    with meter("cli.checking", texts) as progress:
        return records.read(Path(given.words[0]), progress)


def _print_end(record: "Record", given: Given) -> None:
    from p2p_selbu.ui import json_events

    result = record.events[-1]
    assert isinstance(result, Result)
    end = json_events.end(result, record.hash, str(Path(given.words[0]).absolute()))
    game = record.game
    console.use_utf8()
    outs = [json_events.out(out) for out in game.out]
    print(json_events.line(end | {"players": game.players, "out": outs, "disputed": record.disputed}))


BY_COMMAND: dict[str, Callable[[Given, Texts], None]] = {
    report.__name__: report for report in (tables, rules, history, replay, verify)
}
