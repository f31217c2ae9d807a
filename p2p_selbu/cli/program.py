"""Runs the program once, from the arguments to the exit status."""

import traceback
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from p2p_selbu import __version__, unforeseen
from p2p_selbu.cli import console, help_page, usage
from p2p_selbu.cli.app import COMMANDS
from p2p_selbu.cli.options import CommonOptions
from p2p_selbu.cli.usage import PROGRAM, WrongUsage
from p2p_selbu.errors import Problem, first_cause
from p2p_selbu.ui.texts import Texts

DONE, FAILED, WRONG_USAGE = 0, 1, 2


def run(arguments: Sequence[str]) -> int:
    console.prepare_streams()
    stop = console.StopSignals()
    home = usage.peek(arguments, "--home")
    texts = CommonOptions(home=Path(home) if home else None, lang=usage.language(arguments)).texts()
    has_untold_error = False

    def stray(error: BaseException) -> None:
        unforeseen.report(error, "running a thread or a finaliser", tells=False)
        _complain(_cause(error, texts))

    def tell_at_the_end() -> bool:
        nonlocal has_untold_error
        has_untold_error = True
        return True

    console.catch_stray_errors(stray)
    try:
        with unforeseen.telling(tell_at_the_end):
            _carry_out(arguments, texts)
    except (Exception, KeyboardInterrupt, BaseExceptionGroup) as error:
        first = first_cause(error)
        if isinstance(first, KeyboardInterrupt):
            from p2p_selbu.client.interface import Paused

            return DONE if isinstance(first, Paused) else stop.status
        if console.shows_tracebacks() and not isinstance(first, Problem):
            raise
        _complain(_cause(first, texts))
        console.wait_if_window_would_close(texts)
        return WRONG_USAGE if isinstance(first, WrongUsage) else FAILED
    finally:
        if has_untold_error:
            _complain(texts("log.unforeseen"))
        console.flush_streams()
    return DONE


def _carry_out(arguments: Sequence[str], texts: Texts) -> None:
    asked = usage.parse(COMMANDS, arguments)
    if asked.wants != "call":
        is_help = asked.wants == "help"
        with console.printing():
            print(help_page.page(asked.command, COMMANDS, texts) if is_help else f"{PROGRAM} {__version__}")
    elif log := asked.values.get("log"):
        from p2p_selbu.cli import log_file

        with log_file.writing(log, asked.command.name):
            asked.command.call(asked.values)
    else:
        asked.command.call(asked.values)


def _cause(error: BaseException, texts: Texts) -> str:
    if isinstance(error, Problem):
        with suppress(KeyError):  # a missing text is our fault, and is reported as one below
            return texts.problem(error)
    if isinstance(error, OSError) and error.strerror:
        where = f"{error.filename}: " if error.filename else ""
        return texts("cli.system-error", cause=where + error.strerror)
    places = [f"{Path(at.filename).name}:{at.lineno}" for at in traceback.extract_tb(error.__traceback__)]
    return texts("cli.internal-error", error=f"{type(error).__name__}: {error}", place=places[-1:] or "?")


def _complain(message: str) -> None:
    console.tell(f"{PROGRAM}: {' '.join(message.splitlines())}\n")
