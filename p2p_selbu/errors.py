"""The errors that are meant for the person at the keyboard. Code tells them apart by class, never by key."""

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


class InvalidInput(Problem):
    """An option, an address, a typed line or a JSON line that makes no sense."""


class AmbiguousCard(InvalidInput):
    """What was typed fits several cards, which are in the fact `cards`."""


class CommandRefused(Problem):
    """A command that is not allowed now. Nothing has changed."""


class Unreachable(Problem):
    """No table answered there, or the link to it was lost."""


class PortClosed(Unreachable):
    """The machine is there, and nothing listens on that port."""


class FrameTooBig(Problem):
    """The other end of a link announced a frame that is over the limit."""


class JoinRefused(Problem):
    """A table answered and said no: it is full or has started, or the version or the password differs."""


class GameStarted(JoinRefused):
    """The table's game has started, and no seat there is ours."""


class PasswordNeeded(JoinRefused):
    """The password was missing or wrong, so it is worth asking for."""


class StorageError(Problem):
    """The home, a journal, a record or the history cannot be read or written."""


class JournalInUse(StorageError):
    """Another running program has that journal."""


class NothingToResume(Problem):
    """The home holds no unfinished game of this person's."""


class GameAborted(Problem):
    """The game cannot go on here: it is called off or deserted, or the input has ended."""


def first_cause(error: BaseException) -> BaseException:
    """Pick the error in a group that is worth telling: Ctrl-C, else a `Problem`, else any real error."""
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
