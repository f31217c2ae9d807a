"""Reports errors that nobody foresaw while others' bytes were judged, so that the caller can go on.

Each is a fault in this program. It is logged as an error, which fails any test, and the player is told.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from p2p_selbu.errors import Problem

LOGGER = "p2p_selbu"

_listeners: list[Callable[[], bool]] = []


def report(error: BaseException, doing: str, *, tells: bool = True) -> None:
    """Log the error, and have the player told. `doing` completes "while …", and must hold no secret."""
    import logging  # late, since `--help` and `history` do without it

    logger = logging.getLogger(LOGGER)
    if not logger.handlers:
        logger.addHandler(logging.NullHandler())  # or Python would print the traceback across the screen
    logger.error("unforeseen error while %s", doing, exc_info=error)
    if tells:
        any(tell() for tell in _listeners[::-1])


@contextmanager
def contained(doing: str, *foreseen: type[Exception]) -> Iterator[None]:
    """End the block at an unforeseen error, and report it. A `Problem` and the `foreseen` are raised."""
    try:
        yield
    except Exception as error:
        if isinstance(error, (Problem, *foreseen)):
            raise
        report(error, doing)


@contextmanager
def telling(tell: Callable[[], bool]) -> Iterator[None]:
    """Call `tell` at each report, from any thread. If it gives False, the block around this one tells too."""
    _listeners.append(tell)
    try:
        yield
    finally:
        _listeners.remove(tell)
