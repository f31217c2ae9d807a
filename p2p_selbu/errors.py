"""The one kind of error that is meant for the person at the keyboard."""

from collections.abc import Iterator


class Problem(Exception):
    """Something went wrong for a reason that we can name.

    The words are not here: `key` picks a text in `ui/texts`, and `facts` fill its blanks, so that
    the layers below the screen need not know which language is spoken.
    """

    def __init__(self, key: str, /, **facts: object) -> None:
        super().__init__(key, facts)
        self.key = key
        self.facts = facts


def first_cause(error: BaseException) -> BaseException:
    """Of the errors in a group, the one worth telling: Ctrl-C, else a `Problem`, else any real error."""
    return min(
        _leaves(error),
        key=lambda each: [not isinstance(each, kind) for kind in (KeyboardInterrupt, Problem, Exception)],
    )


def _leaves(error: BaseException) -> Iterator[BaseException]:
    if isinstance(error, BaseExceptionGroup):
        for inner in error.exceptions:
            yield from _leaves(inner)
    elif isinstance(error.__cause__, KeyboardInterrupt):
        # Python 3.11 wraps a Ctrl-C that lands while a class is being defined.
        yield error.__cause__
    else:
        yield error
