"""The list of unfinished games: printed by `resume --list`, and offered to a person who has several."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from p2p_selbu.cli import console
from p2p_selbu.errors import GameAborted, InvalidInput
from p2p_selbu.store.journal import lookup
from p2p_selbu.store.journal.lookup import UnfinishedGame
from p2p_selbu.ui.jsonl import writer
from p2p_selbu.ui.option_values import whole_number
from p2p_selbu.ui.terminal.columns import packed
from p2p_selbu.ui.texts import Texts


@console.printing()
def show(home: Path, name: str | None, texts: Texts, *, as_json: bool) -> None:
    games, problems = lookup.unfinished(home, name)
    for problem in problems:
        console.tell(texts.problem(problem) + "\n")
    if as_json:
        console.use_utf8()
        print(writer.line({"games": list(map(_as_json, games))}))
    elif games:
        print(*_lines(games, texts), texts("cli.resume-how"), sep="\n")
    else:
        print(texts("resume.nobody", name=name, home=home) if name else texts("resume.nothing", home=home))


def choose(home: Path, name: str | None, texts: Texts) -> int | None:
    """Asks which game to carry on with. None if there is nothing to choose between."""
    free = [game for game in lookup.unfinished(home, name)[0] if not game.in_use]
    usual = lookup.usual(free)
    if usual is None or len(free) < 2:
        return None
    print(*_lines(free, texts), sep="\n")
    while True:
        try:
            typed = input(texts("cli.resume-which", number=usual.number) + " ")
        except EOFError:
            print()
            raise GameAborted("cli.resume-none-chosen") from None
        with suppress(InvalidInput):
            number = whole_number("", typed.strip().removeprefix("#") or str(usual.number))
            if any(game.number == number for game in free):
                return number


def _lines(games: Sequence[UnfinishedGame], texts: Texts) -> list[str]:
    lines = []
    for game in games:
        you = texts("cli.resume-you")
        items = [f"{name} ({you})" if name in game.yours else name for name in game.players]
        items += [texts("cli.resume-practice")] * game.is_practice + [texts("cli.resume-open")] * game.in_use
        lines += packed(f"{game.number}  {datetime.fromtimestamp(game.played):%Y-%m-%d %H:%M} ", items)
    return lines


def _as_json(game: UnfinishedGame) -> dict[str, object]:
    return {
        "number": game.number,
        "table": game.table,
        "players": game.players,
        "yours": game.yours,
        "started": game.started,
        "played": game.played,
        "practice": game.is_practice,
        "in_use": game.in_use,
    }
