"""The commands that print a report: tables, rules, presets, history, replay and verify."""

import os
import re
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from p2p_selbu.cli import console
from p2p_selbu.cli.options import CommonOptions, JsonOption, UiOption
from p2p_selbu.cli.settle import SinceOption
from p2p_selbu.cli.usage import WrongUsage
from p2p_selbu.errors import Problem, StorageError
from p2p_selbu.text import read_name
from p2p_selbu.ui.options.house_rules import Option, rule_values
from p2p_selbu.ui.terminal.charset import mend
from p2p_selbu.ui.terminal.progress import meter
from p2p_selbu.ui.texts import Texts

if TYPE_CHECKING:
    from p2p_selbu.store.records import Record


@console.printing()
def tables(*, json: JsonOption = False, common: CommonOptions) -> None:
    import trio

    from p2p_selbu.net.discovery.lan import find_tables
    from p2p_selbu.ui.jsonl import writer
    from p2p_selbu.ui.plain import sentences

    texts = common.texts()
    found = trio.run(lambda: find_tables(until_first=False))
    if json:
        console.print_json({"tables": [writer.found_table(table) for table in found]})
        return
    for table in found:
        print(sentences.found_table(table, texts))
    if not found:
        print(texts("cli.no-tables"))


@console.printing()
def rules(words: Annotated[list[str] | None, typer.Argument()] = None, *, common: CommonOptions) -> None:
    from p2p_selbu.ui.reports import rulebook

    texts = common.texts()
    print(rulebook.explain(mend(" ".join(words)), texts) if words else rulebook.page(texts))


@console.printing()
def presets(*, json: JsonOption = False, common: CommonOptions) -> None:
    from p2p_selbu.store.home import real_path
    from p2p_selbu.ui import rules_text
    from p2p_selbu.ui.options.presets import Presets
    from p2p_selbu.ui.terminal.columns import packed

    texts, known = common.texts(), Presets(common.folder())
    listed, files = known.listed(), known.files()
    usable = {name: rules for name, rules in listed.items() if not isinstance(rules, Problem)}
    for problem in listed.values():
        if isinstance(problem, Problem):
            console.tell(texts.problem(problem) + "\n")
    if json:
        paths = {name: str(real_path(path)) for name, path in files.items()}
        rows = [
            {"name": name, "rules": rule_values(rules), "file": paths.get(name)}
            for name, rules in usable.items()
        ]
        console.print_json({"presets": rows})
        return
    for name, rules in usable.items():
        print(*packed(f"{name}:", rules_text.house_rules(rules, texts)), sep="\n")
        if name in files:
            print(f"    {texts.listed([files[name]])}")
    print(texts("preset.how", folder=known.folder))


@console.printing()
def history(
    names: Annotated[list[str] | None, typer.Argument()] = None,
    *,
    json: JsonOption = False,
    csv: Annotated[bool, Option("--csv")] = False,
    club: Annotated[str | None, Option("--club", "NAME", lambda _, text: mend(text))] = None,
    since: SinceOption = None,
    merge: Annotated[bool, Option("--merge")] = False,
    split: Annotated[bool, Option("--split")] = False,
    common: CommonOptions,
) -> None:
    chosen = [
        flag for flag, on in (("--json", json), ("--csv", csv), ("--merge", merge), ("--split", split)) if on
    ]
    if len(chosen) > 1:
        raise WrongUsage("cli.not-together", first=chosen[0], second=chosen[1])
    if (merge or split) and (club is not None or since):
        raise WrongUsage("cli.not-together", first=chosen[0], second="--since" if since else "--club")
    typed = [read_name(mend(name)) for name in names or ()]
    if club is not None:  # a name of several words, with no quotes
        club, typed = " ".join([club, *typed]), []
    if typed and not (merge or split):
        raise WrongUsage("cli.extra-word", word=typed[0], command="history")
    if (merge and len(typed) < 2) or (split and not typed):
        raise WrongUsage("cli.names-wanted")
    from p2p_selbu.store.history import names as spellings
    from p2p_selbu.ui.reports import league

    home, texts = common.folder(), common.texts()
    if merge:
        name = spellings.merge(home, typed, league.load(home, texts).games)
        print(texts("history.merged", names=typed, name=name))
    elif split:
        print(texts("history.split", names=spellings.split(home, " ".join(typed))))
    else:
        league.show(home, texts, as_json=json, as_csv=csv, club=club, since=since)


@console.printing()
def replay(
    game: Annotated[str | None, typer.Argument()] = None, *, ui: UiOption = None, common: CommonOptions
) -> None:
    if game == "":  # an empty variable in a script, most likely
        raise WrongUsage("cli.file-wanted", command="replay")
    texts = common.texts()
    from p2p_selbu.ui import describe

    file, rivals = _file_to_replay(game, common.folder(), texts)
    record = _read(file, texts)
    notes = [*describe.disputed(record.disputed, texts), *rivals]
    screen = ui or console.usual_screen()
    if screen == "tui":
        from p2p_selbu.ui.tui import app

        app.replay(record.events, texts, notes, _own_name(common))
    elif screen == "plain":
        from p2p_selbu.ui.reports import replay

        for note in notes:
            print(note)
        replay.run(record.events, texts, step=console.is_terminal(), reader=_own_name(common))
    else:
        from p2p_selbu.ui.jsonl import writer

        for note in rivals:
            console.tell(note + "\n")
        console.print_json(*writer.with_open_hands(record.events))
        _print_end(record, file)


@console.printing()
def verify(
    file: Annotated[str | None, typer.Argument()] = None, *, json: JsonOption = False, common: CommonOptions
) -> None:
    if not file:
        raise WrongUsage("cli.file-wanted", command="verify")
    from p2p_selbu.ui.reports import verification

    texts = common.texts()
    record = _read(Path(file), texts)
    if json:
        _print_end(record, Path(file))
    else:
        print(*verification.lines(record, texts), sep="\n")


def _own_name(common: CommonOptions) -> str | None:
    """Finds the name that this laptop's owner usually plays under."""
    from p2p_selbu.cli import remembered
    from p2p_selbu.store.players import login_name

    return remembered.recall(common.folder()).name or login_name()


def _file_to_replay(typed: str | None, home: Path, texts: Texts) -> tuple[Path, list[str]]:
    """Finds the file of that name, or else the game with that number in the history, or else the last.

    A game from the history comes with the sentence that names its other endings, if it has any.
    """
    number = re.fullmatch(r"#?(\d{1,9})\.?", typed or "")
    if typed and (not number or os.path.isfile(typed)):
        return Path(typed), []
    from p2p_selbu.store.history.games import last_played
    from p2p_selbu.store.home import records_folder
    from p2p_selbu.ui.reports import disputes, league

    found = league.load(home, texts)
    if not found.games:
        raise StorageError("history.empty", folder=records_folder(home))
    if number and not 1 <= int(number[1]) <= len(found.games):
        raise StorageError("history.no-such-game", number=int(number[1]), count=len(found.games))
    past = found.games[int(number[1]) - 1] if number else last_played(home, found, time.time())
    rivals = [note for each in found.disputes([past]) for note in disputes.rivals(each, texts)]
    return found.paths[past.hash], rivals


def _read(file: Path, texts: Texts) -> "Record":
    from p2p_selbu.store import records

    with meter("cli.checking", texts) as progress:
        return records.read(file, progress)


def _print_end(record: "Record", file: Path) -> None:
    from p2p_selbu.store.home import real_path
    from p2p_selbu.ui.reports import verification

    console.print_json(verification.as_json(record, str(real_path(file.absolute()))))
