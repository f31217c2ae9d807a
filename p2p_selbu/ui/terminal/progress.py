"""One line on a terminal's standard error that counts up while a long job runs."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from p2p_selbu.ui.texts import Texts

_BAR_CELLS = 20


@contextmanager
def meter(key: str, texts: Texts) -> Iterator[Callable[[int, int], None]]:
    """Show a progress line with the text `key`, and wipe it at the end. Gives `progress(done, of)`."""
    shown = ""

    def show(line: str) -> None:
        nonlocal shown
        if line != shown and sys.stderr.isatty():
            print(f"\r{' ' * len(shown)}\r{line}", end="", file=sys.stderr, flush=True)
            shown = line

    def progress(done: int, of: int) -> None:
        bar = ("#" * (_BAR_CELLS * done // max(1, of))).ljust(_BAR_CELLS, "-")
        show(texts(key, done=done, of=of, percent=100 * done // max(1, of), bar=f"[{bar}]"))

    try:
        yield progress
    finally:
        show("")
