"""Collects the errors that the program catches and logs, so that none goes unnoticed."""

import logging
from contextlib import contextmanager


class _Collector(logging.Handler):
    def __init__(self):
        super().__init__(logging.ERROR)
        self.records = []

    def emit(self, record):
        self.records.append(record)


@contextmanager
def logged_errors():
    """Gives a list, which gains each error's record."""
    logger, collector = logging.getLogger("p2p_selbu"), _Collector()
    logger.addHandler(collector)
    try:
        yield collector.records
    finally:
        logger.removeHandler(collector)


@contextmanager
def raising_logged_errors():
    """Raises the first such error at the end of the block, as if it had not been caught."""
    with logged_errors() as records:
        yield
    for record in records:
        raise record.exc_info[1] if record.exc_info else AssertionError(record.getMessage())


def plant(monkeypatch, owner, name, when=lambda *arguments: True):
    """Makes this function or method raise an error that nobody expects, for those arguments."""
    real = getattr(owner, name)

    def faulty(*arguments, **options):
        if when(*arguments):
            raise ZeroDivisionError
        return real(*arguments, **options)

    monkeypatch.setattr(owner, name, faulty)
