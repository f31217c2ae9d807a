"""The list of unfinished games: printed by `resume --list`, offered as a choice, and cut by `--forget`."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from p2p_selbu.cli import console
from p2p_selbu.errors import GameAborted, InvalidInput, JournalInUse
from p2p_selbu.session import journal_lease
from p2p_selbu.store.journal import lookup
from p2p_selbu.store.journal.file import JournalFile
from p2p_selbu.store.journal.lookup import UnfinishedGame
from p2p_selbu.ui import typed
from p2p_selbu.ui.options.values import whole_number
from p2p_selbu.ui.terminal.columns import packed
from p2p_selbu.ui.texts import Texts


@console.printing()
def show(home: Path, name: str | None, texts: Texts, *, as_json: bool) -> None:
    games, problems = lookup.unfinished(home, name)
    for problem in problems:
        console.tell(texts.problem(problem) + "\n")
    if as_json:
        console.print_json({"games": list(map(_as_json, games))})
        return
    if games:
        print(*_lines(games, texts), texts("cli.resume-how"), texts("forget.how"), sep="\n")
    else:
        print(texts("resume.nobody", name=name, home=home) if name else texts("resume.nothing", home=home))
    if lobbies := lookup.lobby_keys(home, name):
        print(texts("forget.lobbies-kept", count=len(lobbies)))


@console.printing()
def forget_game(home: Path, name: str | None, number: int, texts: Texts) -> None:
    """Deletes our seat in the game with this number."""
    game = next((game for game in lookup.unfinished(home, name)[0] if game.number == number), None)
    if game is None:
        raise InvalidInput("resume.no-such-game", number=number)
    if not game.only_phones:
        lookup.named_seat(home, game.table, name).close()  # so that nobody says yes and is then refused
    elif game.in_use:
        raise JournalInUse("phones.in-use")
    print(*_lines([game], texts), sep="\n")
    _confirm(texts)
    journal_lease.forget_game(home, game.table, name)
    print(texts("forget.done"))


@console.printing()
def forget_lobbies(home: Path, name: str | None, texts: Texts) -> None:
    """Deletes all our places in lobbies."""
    if paths := lookup.lobby_keys(home, name):
        _confirm(texts)
    for path in paths:
        journal_lease.forget(JournalFile(path))
    print(texts("forget.lobbies-done", count=len(paths)))


def _confirm(texts: Texts) -> None:
    """Asks a person on a terminal, and raises unless they say yes."""
    if console.is_terminal():
        print(texts("forget.warning"))
        with suppress(EOFError):
            if typed.yes_or_no(input(texts("forget.ask") + " ")):
                return
        raise GameAborted("forget.kept")


def choose(home: Path, name: str | None, texts: Texts) -> int | None:
    """Asks which game to carry on with. None if there is nothing to choose between."""
    free = [game for game in lookup.unfinished(home, name)[0] if not game.in_use]
    usual = lookup.usual(free)
    if usual is None or len(lookup.current(free)) < 2:
        return None
    print(*_lines(free, texts), sep="\n")
    while True:
        try:
            line = input(texts("cli.resume-which", number=usual.number) + " ")
        except EOFError:
            print()
            raise GameAborted("cli.resume-none-chosen") from None
        with suppress(InvalidInput):
            number = whole_number("", line.strip().removeprefix("#") or str(usual.number))
            if any(game.number == number for game in free):
                return number


def _lines(games: Sequence[UnfinishedGame], texts: Texts) -> list[str]:
    lines = []
    first_old = next((game for game in games if game.is_old), None)
    for game in games:
        lines += [texts("forget.old-games")] * (game is first_old)
        you = texts("cli.resume-you")
        items = [f"{name} ({you})" if name in game.yours else name for name in game.players]
        items += [texts("cli.resume-practice")] * game.is_practice + [texts("cli.resume-open")] * game.in_use
        items += [texts("phones.only-left")] * bool(game.only_phones)
        lines += packed(f"{game.number}  {texts.when(game.played)} ", items)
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
        "old": game.is_old,
    }
