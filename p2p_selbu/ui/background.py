"""Runs a screen's slow work on a thread of its own, so that no failure in it closes the screen."""

import threading
from collections.abc import Callable

from p2p_selbu import unforeseen
from p2p_selbu.errors import Problem


class Abandoned(Exception):
    """Stops work in the background that nobody is waiting for any more."""


def in_background(work: Callable[[], object], failed: Callable[[Problem], object]) -> None:
    """Start the work on a daemon thread. If it fails, `failed` is called on that thread."""

    def guarded() -> None:
        try:
            work()
        except Abandoned:
            pass
        except Problem as problem:
            failed(problem)
        except Exception as error:
            unforeseen.report(error, "working in the background", tells=False)
            failed(Problem("log.background"))

    threading.Thread(target=guarded, daemon=True).start()
