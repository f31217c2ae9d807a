"""The commands that only read: tables, rules, history, replay and verify."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from p2p_selbu.cli import console
from p2p_selbu.cli.app import Given
from p2p_selbu.game.events import Result
from p2p_selbu.ui.terminal.charset import mend
from p2p_selbu.ui.terminal.progress import meter
from p2p_selbu.ui.texts import Texts

if TYPE_CHECKING:
    from p2p_selbu.store.records import Record


def tables(given: Given, texts: Texts) -> None:
    import trio

    from p2p_selbu.net.discovery.lan import find_tables
    from p2p_selbu.ui.jsonl import writer
    from p2p_selbu.ui.plain import words

    found = trio.run(lambda: find_tables(until_first=False))
    if given.json:
        console.use_utf8()
        print(writer.line({"tables": [writer.found_table(table) for table in found]}))
        return
    for table in found:
        print(words.found_table(table, texts))
    if not found:
        print(texts("cli.no-tables"))


def rules(given: Given, texts: Texts) -> None:
    from p2p_selbu.ui.reports import rulebook

    print(rulebook.explain(mend(" ".join(given.words)), texts) if given.words else rulebook.page(texts))


def history(given: Given, texts: Texts) -> None:
    from p2p_selbu.store.home import find_home
    from p2p_selbu.ui.reports import league

    league.show(find_home(given.home), texts, as_json=given.json, as_csv=given.csv)


def replay(given: Given, texts: Texts) -> None:
    record = _read(given, texts)
    screen = given.ui or console.usual_screen()
    if screen == "tui":
        from p2p_selbu.ui.tui import app

        app.replay(record.events, texts)
    elif screen == "plain":
        from p2p_selbu.ui.reports import replay

        replay.run(record.events, texts, step=console.is_terminal())
    else:
        from p2p_selbu.ui.jsonl import writer

        console.use_utf8()
        for event in writer.with_open_hands(record.events):
            print(writer.line(event))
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
    from p2p_selbu.ui.jsonl import writer

    result = record.events[-1]
    assert isinstance(result, Result)
    end = writer.end(result, record.hash, str(Path(given.words[0]).absolute()))
    game = record.game
    console.use_utf8()
    outs = [writer.out(out) for out in game.out]
    print(writer.line(end | {"players": game.players, "out": outs, "disputed": record.disputed}))


BY_COMMAND: dict[str, Callable[[Given, Texts], None]] = {
    report.__name__: report for report in (tables, rules, history, replay, verify)
}
