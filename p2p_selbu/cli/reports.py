"""The commands that only read: tables, rules, history, replay and verify."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from p2p_selbu.cli import console
from p2p_selbu.cli.options import Home, Json, Lang, Ui
from p2p_selbu.cli.usage import WrongUsage
from p2p_selbu.ui.terminal.charset import mend
from p2p_selbu.ui.terminal.progress import meter
from p2p_selbu.ui.texts import Texts

if TYPE_CHECKING:
    from p2p_selbu.store.records import Record


File = Annotated[Path, typer.Argument(metavar="FILE", parser=Path)]


@console.printing()
def tables(*, json: Json = False, home: Home = None, lang: Lang = None) -> None:
    import trio

    from p2p_selbu.net.discovery.lan import find_tables
    from p2p_selbu.ui.jsonl import writer
    from p2p_selbu.ui.plain import words

    texts = console.texts(lang)
    found = trio.run(lambda: find_tables(until_first=False))
    if json:
        console.use_utf8()
        print(writer.line({"tables": [writer.found_table(table) for table in found]}))
        return
    for table in found:
        print(words.found_table(table, texts))
    if not found:
        print(texts("cli.no-tables"))


@console.printing()
def rules(
    words: Annotated[list[str] | None, typer.Argument(metavar="[WORD...]")] = None,
    *,
    home: Home = None,
    lang: Lang = None,
) -> None:
    from p2p_selbu.ui.reports import rulebook

    texts = console.texts(lang)
    print(rulebook.explain(mend(" ".join(words)), texts) if words else rulebook.page(texts))


@console.printing()
def history(
    *,
    json: Json = False,
    csv: Annotated[bool, typer.Option("--csv")] = False,
    home: Home = None,
    lang: Lang = None,
) -> None:
    if json and csv:
        raise WrongUsage("cli.not-together", first="--json", second="--csv")
    from p2p_selbu.store.home import find_home
    from p2p_selbu.ui.reports import league

    league.show(find_home(home), console.texts(lang), as_json=json, as_csv=csv)


@console.printing()
def replay(file: File, *, ui: Ui = None, home: Home = None, lang: Lang = None) -> None:
    texts = console.texts(lang)
    record = _read(file, texts)
    screen = ui or console.usual_screen()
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
        _print_end(record, file)


@console.printing()
def verify(file: File, *, json: Json = False, home: Home = None, lang: Lang = None) -> None:
    from p2p_selbu.ui import describe

    texts = console.texts(lang)
    record = _read(file, texts)
    if json:
        _print_end(record, file)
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


def _read(file: Path, texts: Texts) -> "Record":
    from p2p_selbu.store import records

    with meter("cli.checking", texts) as progress:
        return records.read(file, progress)


def _print_end(record: "Record", file: Path) -> None:
    from p2p_selbu.ui.jsonl import writer

    game = record.game
    assert game.result
    end = writer.end(game.result, record.hash, str(file.absolute()))
    console.use_utf8()
    outs = [writer.out(out) for out in game.out]
    print(writer.line(end | {"players": game.players, "out": outs, "disputed": record.disputed}))
